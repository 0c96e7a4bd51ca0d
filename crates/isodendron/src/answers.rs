//! What nodes answer: capped class counts, and the lower median of the classes that tie for the most rows.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tree_core::data::ClassId;
use tree_core::limits::Limit;
use tree_core::tree::{
    ClassCounts, Count, Frequencies, LeafDistribution, Node, NodeId, Router, UnprunedTree, total_weight,
};
use tree_core::{Criterion, Error, Result, Schema};

use crate::weighing::Weighing;

/// What a node knows of its rows, whatever the cap on its counts. Model files hold these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The number of rows, or their weight: the original's `N`.
    pub rows: f64,
    /// The number of classes: `K`.
    pub classes: u32,
    /// The class with most rows, or the lower median of those that tie.
    pub mode: ClassId,
    /// Its rows: `n_mode`.
    pub mode_rows: f64,
}

impl Summary {
    /// Of `counts`, which are ascending by class. If there are none, the mode is `otherwise`.
    pub(crate) fn of(counts: &[Count], otherwise: ClassId) -> Self {
        let mode_rows = counts.iter().map(|count| count.weight).fold(0.0, f64::max);
        let tied = || counts.iter().filter(|count| count.weight == mode_rows);
        let mode = tied().nth(tied().count().saturating_sub(1) / 2).map_or(otherwise, |count| count.class);
        Self { rows: total_weight(counts), classes: counts.len() as u32, mode, mode_rows }
    }
}

/// The first `cap` of `counts`, by falling weight and then by class.
pub(crate) fn heaviest(counts: &[Count], cap: usize) -> Vec<Count> {
    let mut counts = counts.to_vec();
    counts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    counts.truncate(cap);
    counts
}

/// What a leaf keeps of `counts`, ascending by class.
pub(crate) fn capped(counts: &[Count], cap: Option<usize>) -> Cow<'_, [Count]> {
    let Some(cap) = cap.filter(|&cap| cap < counts.len()) else { return counts.into() };
    let mut kept = heaviest(counts, cap);
    kept.sort_unstable_by_key(|count| count.class);
    kept.into()
}

/// One count per class of positive weight, ascending.
pub(crate) fn merged(mut counts: Vec<Count>) -> Vec<Count> {
    counts.sort_by_key(|count| count.class);
    let sum = |same: &[Count]| Count { weight: total_weight(same), ..same[0] };
    counts.chunk_by(|a, b| a.class == b.class).map(sum).filter(|count| count.weight > 0.0).collect()
}

/// Every node's counts, from the leaves'.
pub(crate) fn sum_upwards(nodes: &[impl Node], mut counts: Vec<Vec<Count>>) -> Result<Vec<Vec<Count>>> {
    // A chain of leaves with a class each needs the square of its length.
    const COUNTS: Limit = Limit { what: "class counts", most: 100_000_000, remedy: "lower max_depth" };
    let mut n_counts = 0;
    for (at, node) in nodes.iter().enumerate().rev() {
        let mut own = std::mem::take(&mut counts[at]);
        node.children().for_each(|child| own.extend(&counts[child as usize]));
        counts[at] = merged(own);
        n_counts += counts[at].len();
        COUNTS.check(n_counts)?;
    }
    Ok(counts)
}

/// The answers of an isodendron tree. Probabilities come from the counts that were kept. The predicted class is
/// the [mode](Summary::mode) or, under shrinkage, the most probable.
#[derive(Clone, Debug)]
pub struct Answers {
    frequencies: Frequencies,
    summaries: Vec<Summary>,
    /// The summaries' modes again, packed for prediction.
    modes: Vec<ClassId>,
    pub(crate) weighing: Weighing,
}

impl Answers {
    pub(crate) fn new(
        nodes: &[impl Node],
        counts: ClassCounts,
        summaries: Vec<Summary>,
        weighing: Weighing,
        shrink: f64,
    ) -> Self {
        let frequencies =
            Frequencies::new(nodes, counts, weighing.class_factors.len(), shrink, Criterion::Gini);
        Self::join(frequencies, summaries, weighing)
    }

    fn join(frequencies: Frequencies, summaries: Vec<Summary>, weighing: Weighing) -> Self {
        Self {
            frequencies,
            modes: summaries.iter().map(|summary| summary.mode).collect(),
            summaries,
            weighing,
        }
    }

    /// The answers of a new tree.
    pub(crate) fn fit(unpruned: &UnprunedTree, weighing: Weighing, cap: Option<usize>, shrink: f64) -> Self {
        let mut summaries = vec![Summary::default(); unpruned.n_nodes()];
        let mut counts = ClassCounts::default();
        for at in 0..unpruned.n_nodes() as NodeId {
            let (own, children) = (unpruned.counts.of(at), unpruned.children(at));
            let summary = Summary::of(own, summaries[at as usize].mode);
            counts.push(capped(own, cap.filter(|_| children.is_empty())).iter().copied());
            // A child whose classes all weigh nothing answers as its parent does.
            children.chain([at]).for_each(|node| summaries[node as usize] = summary);
        }
        Self::new(unpruned.splits.nodes(), counts, summaries, weighing, shrink)
    }

    /// One node's summary.
    pub fn summary(&self, at: NodeId) -> Summary {
        self.summaries[at as usize]
    }
}

impl LeafDistribution for Answers {
    type Stored = (<Frequencies as LeafDistribution>::Stored, Vec<Summary>, Weighing);

    fn class(&self, at: NodeId) -> ClassId {
        let mut nodes = [at];
        self.classify(&mut nodes);
        nodes[0]
    }

    fn classify(&self, nodes: &mut [NodeId]) {
        if self.shrink() > 0.0 {
            return self.frequencies.classify(nodes);
        }
        nodes.iter_mut().for_each(|at| *at = self.modes[*at as usize]);
    }

    fn add_proba(&self, at: NodeId, share: f64, sum: &mut [f64]) {
        self.frequencies.add_proba(at, share, sum);
    }

    fn add_probas(&self, nodes: &[NodeId], n_classes: usize, sums: &mut [f64]) {
        self.frequencies.add_probas(nodes, n_classes, sums);
    }

    fn counts(&self, at: NodeId) -> &[Count] {
        self.frequencies.counts(at)
    }

    fn shrink(&self) -> f64 {
        self.frequencies.shrink()
    }

    fn store(&self) -> Self::Stored {
        (self.frequencies.store(), self.summaries.clone(), self.weighing.clone())
    }

    fn restore(
        (frequencies, summaries, weighing): Self::Stored,
        nodes: &[impl Node],
        schema: &Schema,
    ) -> Result<Self> {
        let is_weight = |weight: &f64| (0.0..f64::INFINITY).contains(weight);
        let fits = |summary: &Summary| {
            (summary.mode as usize) < schema.classes.len()
                && [summary.rows, summary.mode_rows].iter().all(is_weight)
        };
        let sound = summaries.len() == nodes.len()
            && summaries.iter().all(fits)
            && weighing.class_factors.len() == schema.classes.len()
            && weighing
                .class_factors
                .iter()
                .chain([&weighing.scale, &weighing.new_class_factor])
                .all(is_weight);
        if !sound {
            return Err(Error::model("the nodes' summaries do not fit the tree"));
        }
        Ok(Self::join(Frequencies::restore(frequencies, nodes, schema)?, summaries, weighing))
    }
}
