//! What nodes predict: capped class counts, and the lower median of the classes that tie for the most rows.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tree_core::data::ClassId;
use tree_core::limits::Limit;
use tree_core::tree::{
    ClassCounts, Count, Estimates, LeafDistribution, Node, NodeId, NodeStats, Router, Stats, StoredCounts,
    UnprunedTree, total_weight,
};
use tree_core::{Criterion, Error, Result, Schema};

use crate::Fraction;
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

/// The leaf values of an isodendron tree of classes. Probabilities come from the counts that were kept. The predicted class is
/// the [mode](Summary::mode) or, under shrinkage, the most probable.
#[derive(Clone, Debug)]
pub struct Modes {
    estimates: Estimates,
    summaries: Vec<Summary>,
    /// The summaries' modes again, packed for prediction.
    modes: Vec<ClassId>,
    pub(crate) weighing: Weighing,
    /// The `p_min` that the tree grew under, until it is saved. A blob records one above 1, which no spec can.
    pub(crate) p_min: Option<Fraction>,
}

impl Modes {
    pub(crate) fn new(
        nodes: &[impl Node],
        counts: ClassCounts,
        summaries: Vec<Summary>,
        weighing: Weighing,
        shrink: f64,
    ) -> Self {
        let estimates = Estimates::new(
            nodes,
            NodeStats::Classes(counts),
            weighing.class_factors.len(),
            shrink,
            Criterion::Gini,
        );
        Self::join(estimates, summaries, weighing)
    }

    fn join(estimates: Estimates, summaries: Vec<Summary>, weighing: Weighing) -> Self {
        Self {
            estimates,
            modes: summaries.iter().map(|summary| summary.mode).collect(),
            summaries,
            weighing,
            p_min: None,
        }
    }

    /// See [`Estimates::with_evidence`].
    pub(crate) fn with_evidence(self, evidence: Vec<f64>) -> Self {
        Self { estimates: self.estimates.with_evidence(evidence), ..self }
    }

    pub(crate) fn evidence(&self) -> &[f64] {
        self.estimates.evidence()
    }

    pub(crate) fn stopped_at(self, p_min: impl Into<Option<Fraction>>) -> Self {
        Self { p_min: p_min.into(), ..self }
    }

    /// The values of a new tree.
    pub(crate) fn fit(tree: &UnprunedTree, weighing: Weighing, cap: Option<usize>, shrink: f64) -> Self {
        let mut summaries = vec![Summary::default(); tree.n_nodes()];
        let mut counts = ClassCounts::default();
        for at in 0..tree.n_nodes() as NodeId {
            let (own, children) = (tree.stats.of(at).counts(), tree.children(at));
            let summary = Summary::of(own, summaries[at as usize].mode);
            counts.push(capped(own, cap.filter(|_| children.is_empty())).iter().copied());
            // A child whose classes all weigh nothing predicts as its parent does.
            children.chain([at]).for_each(|node| summaries[node as usize] = summary);
        }
        Self::new(tree.splits.nodes(), counts, summaries, weighing, shrink)
    }

    /// One node's summary.
    pub fn summary(&self, at: NodeId) -> Summary {
        self.summaries[at as usize]
    }
}

impl LeafDistribution for Modes {
    type Stored = (StoredCounts, Vec<Summary>, Weighing, Vec<f64>);

    fn class(&self, at: NodeId) -> ClassId {
        let mut nodes = [at];
        self.classify(&mut nodes);
        nodes[0]
    }

    fn classify(&self, nodes: &mut [NodeId]) {
        if self.shrink() > 0.0 {
            return self.estimates.classify(nodes);
        }
        nodes.iter_mut().for_each(|at| *at = self.modes[*at as usize]);
    }

    fn add_value(&self, at: NodeId, share: f64, sum: &mut [f64]) {
        self.estimates.add_value(at, share, sum);
    }

    fn add_values(&self, nodes: &[NodeId], n_classes: usize, sums: &mut [f64]) {
        self.estimates.add_values(nodes, n_classes, sums);
    }

    fn stats(&self, at: NodeId) -> Stats<'_> {
        self.estimates.stats(at)
    }

    fn cover(&self, at: NodeId) -> f64 {
        self.summaries[at as usize].rows
    }

    fn shrink(&self) -> f64 {
        self.estimates.shrink()
    }

    fn store(&self) -> Self::Stored {
        (self.estimates.store().0, self.summaries.clone(), self.weighing.clone(), self.evidence().to_vec())
    }

    fn restore(
        (counts, summaries, weighing, evidence): Self::Stored,
        nodes: &[impl Node],
        schema: &Schema,
    ) -> Result<Self> {
        let is_weight = |weight: &f64| (0.0..f64::INFINITY).contains(weight);
        let fits = |summary: &Summary| {
            (summary.mode as usize) < schema.classes.len()
                && [summary.rows, summary.mode_rows].iter().all(is_weight)
        };
        let is_valid = !schema.is_regression()
            && summaries.len() == nodes.len()
            && summaries.iter().all(fits)
            && weighing.class_factors.len() == schema.classes.len()
            && weighing
                .class_factors
                .iter()
                .chain([&weighing.scale, &weighing.new_class_factor])
                .all(is_weight);
        if !is_valid {
            return Err(Error::model("the nodes' summaries do not fit the tree"));
        }
        Ok(Self::join(
            Estimates::restore((counts, Vec::new(), evidence, Vec::new(), Vec::new()), nodes, schema)?,
            summaries,
            weighing,
        ))
    }
}
