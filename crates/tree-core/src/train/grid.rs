//! Finding the settings that one grown tree can serve.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::data::TrainSet;
use crate::model::{Model, Origin};
use crate::train::{FitOptions, Learner};

/// Learners that one grown tree, or ensemble, can serve.
#[derive(Clone, Debug)]
pub struct GrowthGroup {
    positions: Vec<usize>,
    learners: Vec<Box<dyn Learner>>,
    /// For classes and for numbers. Spelling these out for every fold would take longer than pruning does.
    origins: [OnceLock<Vec<Arc<Origin>>>; 2],
}

/// Checks `learners`, and groups those that differ only in parameters that are
/// [applied after growth](crate::params::Parameter::is_after_growth).
pub fn growth_groups(learners: &[Box<dyn Learner>]) -> Result<Vec<GrowthGroup>> {
    let mut groups: Vec<GrowthGroup> = Vec::new();
    let mut by_growth = HashMap::new();
    for (position, learner) in learners.iter().enumerate() {
        learner.validate()?;
        let of_growth = learner.parameter_info().into_iter().filter(|info| !info.is_after_growth);
        let values: Vec<_> = of_growth.map(|info| (info.name, info.value)).collect();
        let at = *by_growth
            .entry((learner.name(), learner.common().preset.to_string(), values))
            .or_insert(groups.len());
        if at == groups.len() {
            groups.push(GrowthGroup {
                positions: Vec::new(),
                learners: Vec::new(),
                origins: Default::default(),
            });
        }
        groups[at].positions.push(position);
        groups[at].learners.push(learner.clone());
    }
    Ok(groups)
}

impl GrowthGroup {
    /// The members' positions in the list that was grouped.
    pub fn members(&self) -> impl ExactSizeIterator<Item = usize> {
        self.positions.iter().copied()
    }

    /// Fits every member, growing only once. Each model is exactly what fitting its learner alone gives, and is handed
    /// to `take` with the learner's position as soon as it is made.
    pub fn train(
        &self,
        set: &TrainSet,
        options: &FitOptions,
        mut take: impl FnMut(usize, Model) -> Result<()>,
    ) -> Result<()> {
        let learners: Vec<&dyn Learner> = self.learners.iter().map(|learner| &**learner).collect();
        let is_regression = set.schema().is_regression();
        let origins = self.origins[usize::from(is_regression)]
            .get_or_init(|| learners.iter().map(|learner| learner.origin(is_regression).into()).collect());
        super::fit::train_together(&learners, origins, set, options, &mut |member, model| {
            take(self.positions[member], model)
        })
    }
}
