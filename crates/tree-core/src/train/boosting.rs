//! Gradient boosting (Friedman 2001), with Newton steps.
//!
//! A `Booster` runs the rounds: the `Objective` gives [`Gradients`], a [`StepGrower`] fits a tree to them, and the
//! scores move. `recipe.rs` decides how many boosters there are, and with what settings.

mod booster;
mod elementary;
mod gradients;
mod mixture;
mod objective;
mod recipe;
mod residual_grower;
mod step;
mod stopping;

use std::sync::Arc;

use super::validation::Dealer;
use crate::data::Sample;
use crate::model::{Aggregate, Combination};
use crate::params::AutoOr;
use crate::tree::AnyTree;
use crate::{Learner, Result, Schema, limits};
use booster::Task;
pub use gradients::{Gradients, unpack};
use objective::Objective;
use residual_grower::ResidualGrower;
pub use step::{BoostedTree, CutChoice, Round, StepGrower, StepNode, StepShape};

/// Takes a learner's position, its trees, and how they are combined.
pub(super) type Assemble<'a> = dyn FnMut(usize, Vec<Arc<dyn AnyTree>>, Combination) -> Result<()> + 'a;

/// Boosts `learners`, which differ at most in a fixed number of rounds.
pub(super) fn boost<'a>(
    learners: &[&dyn Learner],
    (schema, sample): (&Schema, &Sample<'a>),
    dealer: &(dyn Fn() -> &'a Dealer<'a> + Sync),
    progress: &super::Progress,
    assemble: &mut Assemble<'_>,
) -> Result<()> {
    let (learner, common) = (learners[0], learners[0].common());
    limits::BOOSTED_ROWS.check(sample.columns().n_rows())?;
    let objective = Objective::new(sample, &common.ensemble.boosting)?;
    let trends = step::trends(&common.ensemble.boosting.monotone, schema, objective.n_scores())?;
    let own_grower = learner.step_grower(sample);
    let has_own_grower = own_grower.is_some();
    let grower = own_grower.unwrap_or_else(|| Box::new(ResidualGrower::new(learner, sample)));
    let task = Task {
        common,
        sample,
        objective: &objective,
        grower: &*grower,
        has_own_grower,
        trends: &trends,
        progress,
    };

    let rounds_of =
        |learner: &&dyn Learner| learner.common().ensemble.boosting.rounds.and_then(AutoOr::fixed);
    let boosters = match learners.iter().filter_map(rounds_of).max() {
        Some(rounds) => vec![recipe::with_fixed_rounds(&task, rounds)?],
        None => recipe::with_early_stopping(&task, dealer())?,
    };
    let combination =
        Combination { base: objective.base(), aggregate: Aggregate::Sum, link: objective.link() };
    let trees: Vec<Arc<dyn AnyTree>> = boosters
        .into_iter()
        .flat_map(|(steps, share)| steps.into_iter().map(move |step| (step, share)))
        .map(|(step, share)| step.into_tree(share * objective.scale()))
        .collect::<Result<_>>()?;
    for (member, learner) in learners.iter().enumerate() {
        let n_trees = rounds_of(learner).map_or(trees.len(), |rounds| rounds * objective.n_scores());
        assemble(member, trees[..n_trees].to_vec(), combination.clone())?;
    }
    Ok(())
}
