//! Choosing one learner's settings by cross-validation.

use tree_core::params::Spec;
use tree_core::{Cancel, Dataset, Error, Learner, Result};
use tree_eval::measures::{Scoring, TaskKind};
use tree_eval::tuning::{Axes, Best, Settings};
use tree_eval::{Grid, Measure, Tuning};

use crate::registry;

/// The outcome of [`tune`].
#[derive(Clone, Debug)]
pub struct Tuned {
    /// The best learner, not yet fitted.
    pub learner: Box<dyn Learner>,
    /// Its value of each parameter that was tuned.
    pub chosen: Settings,
    /// How many settings were tried.
    pub n_tried: usize,
    /// The measure that chose.
    pub measure: Measure,
    /// The best learner's mean over the folds. As the best of many it is a little too good.
    pub score: f64,
}

/// Tries the learner's ready grid on folds of `data`, leaving alone what `spec` sets. The positive class defaults
/// to that of the learner's threshold.
pub fn tune(spec: &Spec, data: &Dataset, tuning: &Tuning, cancel: &Cancel) -> Result<Tuned> {
    let task = TaskKind::of(&data.schema().classes);
    tuning.measures.iter().try_for_each(|measure| measure.check_suits(&[task]))?;
    let (learner, axes) = (registry().build(spec)?, ready_axes(spec)?);
    if axes.is_empty() {
        return Err(Error::usage(format!("{spec} has no parameter left to tune; fit it as it is")));
    }
    let grid = Grid::new(tuning.sample(Grid::product(&*learner, &axes)?.learners().to_vec()))?;
    let counted = data.weights().filter(|weights| weights.contains(&0.0)).map(|weights| {
        data.select(&(0..weights.len()).filter(|&row| weights[row] > 0.0).collect::<Vec<_>>())
    });
    let mut tuning = tuning.clone();
    let thresholded = learner.common().threshold.as_ref().and_then(|own| own.class.as_deref());
    let usual =
        Scoring::new(&data.schema().classes, thresholded, None).map_err(|error| error.at("threshold"))?;
    tuning.scoring.positive = tuning.scoring.positive.or(usual.positive);
    let Best { position, measure, score } =
        grid.best(counted.as_ref().unwrap_or(data), None, &tuning, learner.common().seed as u32, cancel)?;
    let learner = grid.learners()[position].clone();
    let mut chosen = learner.full_spec().settings;
    chosen.retain(|(key, _)| axes.iter().any(|(tuned, _)| tuned == key));
    Ok(Tuned { learner, chosen, n_tried: grid.learners().len(), measure, score })
}

/// The learner's ready grid, less the parameters that `spec` sets.
pub(crate) fn ready_axes(spec: &Spec) -> Result<Axes> {
    let free = registry().build(spec)?.grid().into_iter().filter(|(key, _)| spec.get(key).is_none());
    Ok(free.map(|(key, values)| (key.into(), values.iter().map(|&value| value.into()).collect())).collect())
}
