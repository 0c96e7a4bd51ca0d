//! Finding out whether a tree's small leaves are signal or noise, by holding some rows back.
//!
//! No count inside a grown tree tells the two apart: a chess endgame and a medical survey give trees of the same
//! shape, yet pruning costs the first ten points of accuracy and earns the second three.

use super::learner::erased::AnyGrown;
use crate::data::{Block, Code, Sample};
use crate::params::{AutoOr, Preset};
use crate::train::AnyLearner;
use crate::{Result, Seed, with_codes};

/// A trial uses at most this many distinct rows, or one in `LEAST_SHARE` if that is more.
const MOST_ROWS: usize = 24_000;
const LEAST_SHARE: usize = 8;

/// The verdict for each of `learners`, whose trees are all cut back from that of `loosest`. It is false for those that
/// do not leave their whole finish to be chosen.
pub(crate) fn have_clean_labels(
    loosest: &dyn AnyLearner,
    learners: &[&dyn AnyLearner],
    sample: &Sample<'_>,
) -> Result<Vec<bool>> {
    let asks = |learner: &&dyn AnyLearner| {
        let common = learner.common();
        // A learner that does not prune by default still has its shrinkage chosen.
        let usual_prune = learner.reset_to(Preset::Default).common().prune;
        (common.shrink, common.trees) == (AutoOr::Auto, None)
            && [AutoOr::Auto, usual_prune].contains(&common.prune)
            && learner.has_effect("prune")
    };
    let trial = if learners.iter().any(asks) { Trial::grow(loosest, sample)? } else { None };
    let verdict = |learner| match &trial {
        Some(trial) if asks(learner) => trial.finds_clean_labels(*learner, sample),
        _ => Ok(false),
    };
    learners.iter().map(verdict).collect()
}

/// A tree grown on two thirds of some rows, and the third that it has not seen.
struct Trial<'a> {
    sample: Sample<'a>,
    grown: AnyGrown,
    held_back: Vec<u32>,
}

impl<'a> Trial<'a> {
    /// `None` if there are too few rows to hold any back.
    fn grow(learner: &dyn AnyLearner, whole: &Sample<'a>) -> Result<Option<Self>> {
        let lots = draw_lots(whole);
        let mut distinct: Vec<u32> = whole.rows().iter().map(|&row| lots[row as usize]).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let used = distinct.len().min(MOST_ROWS.max(distinct.len() / LEAST_SHARE));
        if used < 3 {
            return Ok(None);
        }
        let held = distinct[used - used / 3]..=distinct[used - 1];
        let sample = whole
            .drawn(lots.iter().map(|lot| u32::from(lot < held.start())).collect())
            .with_clean_labels(true);
        let held_back =
            whole.rows().iter().copied().filter(|&row| held.contains(&lots[row as usize])).collect();
        Ok(Some(Self { grown: learner.grow_any(&sample)?, sample, held_back }))
    }

    /// Whether the light finish gives the held-back rows a Brier score no higher than the firm one.
    fn finds_clean_labels(&self, learner: &dyn AnyLearner, whole: &Sample<'_>) -> Result<bool> {
        let set = whole.set();
        let mut cells = Vec::with_capacity(self.held_back.len() * set.n_features());
        self.held_back.iter().for_each(|&row| cells.extend(set.row(row as usize)));
        let loss = |clean| -> Result<i128> {
            let tree = learner.finish_any(&self.grown, &self.sample.clone().with_clean_labels(clean))?;
            let (mut nodes, mut errors) = (vec![0; self.held_back.len()], vec![0.0; set.n_classes()]);
            tree.route(Block::F64(&cells), set.n_features(), &mut nodes);
            let row_loss = |(&node, &row): (_, &u32)| {
                errors.fill(0.0);
                errors[set.labels()[row as usize] as usize] = -1.0;
                tree.answers().add_proba(node, 1.0, &mut errors);
                // Whole numbers add up alike in any order of rows.
                let brier = errors.iter().map(|error| error * error).sum::<f64>() * f64::from(1 << 30);
                i128::from(brier as i64) * i128::from(whole.ticks()[row as usize])
            };
            Ok(nodes.iter().zip(&self.held_back).map(row_loss).sum())
        };
        Ok(loss(true)? <= loss(false)?)
    }
}

/// A random number per row that depends on its ranks alone. Order and units thus change nothing, and the copies of
/// a row stay together.
fn draw_lots(sample: &Sample<'_>) -> Vec<u32> {
    fn stir<C: Code>(codes: &[C], lots: &mut [u32]) {
        let stirred = |lot: u32, code: u32| (lot.rotate_left(15) ^ code).wrapping_mul(0x9E37_79B1);
        lots.iter_mut().zip(codes).for_each(|(lot, &code)| *lot = stirred(*lot, code.into()));
    }
    let set = sample.set();
    let mut lots = vec![0; set.n_rows()];
    // Columns that no split can use must not change the model by their presence.
    let varies = |&feature: &usize| {
        set.column(feature).values().len() + usize::from(set.column(feature).has_missing()) > 1
    };
    for feature in (0..set.n_features()).filter(varies).filter(|&feature| !sample.is_id_like(feature)) {
        with_codes!(set.column(feature).codes(), codes => stir(codes, &mut lots));
    }
    lots.iter_mut().for_each(|lot| *lot = Seed::new((*lot).into()).below(u32::MAX as usize) as u32);
    lots
}
