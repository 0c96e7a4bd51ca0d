//! The trees that make up a teacher.

use tree_core::data::{Sample, cut_between};
use tree_core::params::{AutoOr, CommonParams, Ensemble, Parameters};
use tree_core::train::{Grown, GrowthLimits, StepGrower, Workspace};
use tree_core::tree::{Condition, Test};
use tree_core::{Criterion, Learner, Preset, Result};

use crate::{BinaryRules, Candidate, Node, Offer, Scratch, Split};

/// For [`Learner::teacher_trees`]: extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). Their average changes
/// smoothly between the training rows, which is where a teacher is asked. Alone or boosted, they are CART's trees.
pub fn teacher_trees() -> Box<dyn Learner> {
    Box::new(RandomCuts::preset(Preset::Default))
}

#[derive(Clone, Debug)]
struct RandomCuts(CommonParams);

impl Learner for RandomCuts {
    fn name(&self) -> &'static str {
        "teacher"
    }

    fn about(&self) -> &'static str {
        "the best of one random cut per column"
    }

    fn preset(preset: Preset) -> Self {
        Self(CommonParams::new(preset))
    }

    fn common(&self) -> &CommonParams {
        &self.0
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.0
    }

    fn step_grower<'a>(&'a self, sample: &'a Sample<'_>) -> Option<Box<dyn StepGrower + 'a>> {
        Some(BinaryRules::new(Preset::Default).step_grower(&self.0, sample))
    }

    fn parameters(&mut self) -> Parameters<'_> {
        let mut all = self.0.parameters();
        all.boosting.with_own_grower();
        all
    }

    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown> {
        let rules =
            BinaryRules { criterion: AutoOr::Fixed(Criterion::Gini), ..BinaryRules::new(Preset::Default) };
        if self.0.ensemble.kind() == Ensemble::Single {
            return rules.grow_by_gain(&self.0, (sample, limits, workspace));
        }
        let exact = rules.search(&self.0);
        rules.grow(&self.0, (sample, limits, workspace), |node, scratch| {
            let offer = |feature, floor, scratch: &mut Scratch| match node.rows.is_categorical(feature) {
                true => exact.on_feature(node, feature, floor, scratch),
                false => random_cut(node, feature, scratch)
                    .unwrap_or_else(|| exact.on_feature(node, feature, floor, scratch)),
            };
            node.rows.search(scratch, node.tie(), node.impurity(), offer)
        })
    }
}

/// A cut anywhere within a numeric column's values at the node; `None` if it has fewer than two.
fn random_cut(node: &Node<'_>, feature: usize, scratch: &mut Scratch) -> Option<Offer> {
    let (column, codes) = (node.rows.column(feature), node.rows.codes(feature, scratch));
    let (values, missing) = (column.values(), column.missing_code());
    let present = codes.iter().filter(|&&code| code != missing);
    let (low, high) = present.fold((u32::MAX, 0), |(low, high), &code| (low.min(code), high.max(code)));
    let inner = (low < high).then(|| &values[low as usize + 1..high as usize])?;
    let share = node.rows.seed.child(feature).child(0).uniform();
    let drawn = values[low as usize] * (1.0 - share) + values[high as usize] * share;
    let last = low as usize + inner.partition_point(|&value| value <= drawn);
    let with_missing = |goes_first: bool| {
        let first_code = if goes_first { missing } else { u32::MAX };
        (node.gain_of(|row| codes[row] <= last as u32 || codes[row] == first_code), goes_first)
    };
    let mut best = with_missing(false);
    if column.has_missing() {
        best = Some(with_missing(true)).filter(|other| other.0 > best.0).unwrap_or(best);
    }
    let condition = Condition::at_most(feature, cut_between(values[last], values[last + 1]), best.1);
    Some(Offer::Best(Candidate { split: Split::Test(Test::If(condition)), gain: best.0, score: best.0 }))
}
