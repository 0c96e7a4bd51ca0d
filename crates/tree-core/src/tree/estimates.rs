//! The usual leaf values: class frequencies or means, with hierarchical shrinkage.

use std::sync::OnceLock;

use crate::data::{ClassId, Schema};
use crate::tree::{
    ClassCounts, Criterion, Exemplar, LeafDistribution, Moments, Node, NodeId, NodeStats, Stats,
};
use crate::{Error, Result};

/// Past this many nodes times classes, values are worked out per prediction and not kept.
const LARGEST_CACHE: usize = 1 << 17;
/// Nor are more kept than this many per class count, so that memory stays in proportion to the model's file.
const CACHED_PER_COUNT: usize = 64;
/// If they are not, a node with one in this many of the classes keeps what it inherits, which spares the long counts above it.
const CLASSES_PER_COUNT: usize = 4;
const FEW_OUTPUTS: usize = 8;

/// The saved form of [`Estimates`] of classes: counts, shrinkage, and whether the criterion is entropy.
pub type StoredCounts = (Vec<Vec<(ClassId, f64)>>, f64, bool);

/// Predicts each node's class frequencies or mean, shrunk towards its ancestors' (Agarwal et al., ICML 2022).
/// The predicted class is the most probable, and the first of those on a tie.
#[derive(Clone, Debug)]
pub struct Estimates {
    stats: NodeStats,
    parents: Vec<NodeId>,
    n_outputs: usize,
    shrink: f64,
    criterion: Criterion,
    /// Empty, or the weight that shrinkage reads in place of each node's own.
    evidence: Vec<f64>,
    /// Empty, or one slot per node.
    exemplars: Vec<Option<Exemplar>>,
    /// Empty, or each node's value as a teacher gave it.
    taught: Vec<f64>,
    cache: OnceLock<Vec<f64>>,
    inherited: OnceLock<Inherited>,
    classes: OnceLock<Vec<ClassId>>,
}

/// For some nodes, the part of their value that comes from their ancestors.
#[derive(Clone, Debug, Default)]
struct Inherited {
    /// Each node's position among those, if it is one.
    places: Vec<Option<u32>>,
    values: Vec<f64>,
}

/// How much of the step from a node's mean to its child's is kept, given the weight behind the node.
#[inline]
pub(crate) fn trust(shrink: f64, evidence: f64) -> f64 {
    if shrink == 0.0 { 1.0 } else { 1.0 / (1.0 + shrink / evidence) }
}

impl Estimates {
    /// The values of `nodes`, whose statistics these are. A node with no rows predicts as its parent does.
    pub fn new(
        nodes: &[impl Node],
        stats: NodeStats,
        n_outputs: usize,
        shrink: f64,
        criterion: Criterion,
    ) -> Self {
        let mut parents = vec![0; nodes.len()];
        for (node, at) in nodes.iter().zip(0..) {
            node.children().for_each(|child| parents[child as usize] = at);
        }
        let (evidence, exemplars, taught, cache, inherited, classes) = Default::default();
        Self {
            stats,
            parents,
            n_outputs,
            shrink,
            criterion,
            evidence,
            exemplars,
            taught,
            cache,
            inherited,
            classes,
        }
    }

    /// Sets the weight that shrinkage reads in place of each node's own; see [`UnprunedTree::evidence`].
    ///
    /// [`UnprunedTree::evidence`]: super::UnprunedTree::evidence
    pub fn with_evidence(self, evidence: Vec<f64>) -> Self {
        Self { evidence, ..self }
    }

    /// See [`with_evidence`](Self::with_evidence); empty if there is none.
    pub fn evidence(&self) -> &[f64] {
        &self.evidence
    }

    /// Adds a training row to stand for some nodes; `exemplars` has a slot for each.
    pub fn with_exemplars(self, exemplars: Vec<Option<Exemplar>>) -> Self {
        Self { exemplars, ..self }
    }

    /// Replaces each node's value by a teacher's. The statistics stay those of the real rows.
    pub(crate) fn with_taught_values(self, taught: Vec<f64>) -> Self {
        Self { taught, ..self }
    }

    fn trust(&self, at: NodeId) -> f64 {
        trust(self.shrink, self.evidence.get(at as usize).copied().unwrap_or_else(|| self.cover(at)))
    }

    /// Adds the value of a node where not all are cached.
    fn add_uncached(&self, at: NodeId, share: f64, sum: &mut [f64]) {
        let build = || {
            let mut all = Inherited::default();
            for (&parent, at) in self.parents.iter().zip(0..).filter(|_| self.shrink > 0.0) {
                let is_kept =
                    at > 0 && self.stats.of(at).counts().len() * CLASSES_PER_COUNT >= self.n_outputs;
                let place = is_kept.then(|| {
                    let mut own = vec![0.0; self.n_outputs];
                    self.add_path((parent, self.trust(parent)), 1.0, &mut own, &all);
                    all.values.extend(own);
                    (all.values.len() / self.n_outputs - 1) as u32
                });
                all.places.push(place);
            }
            all
        };
        self.add_path((at, 0.0), share, sum, self.inherited.get_or_init(build));
    }

    /// Adds the nodes' own means from `at` up to the root, in shares that make `given` up to 1. So no probability is negative.
    fn add_path(
        &self,
        (mut at, mut given): (NodeId, f64),
        share: f64,
        sum: &mut [f64],
        inherited: &Inherited,
    ) {
        while given < 1.0 {
            let (parent, stats) = (self.parents[at as usize], self.stats.of(at));
            if !matches!(stats, Stats::Classes([]) | Stats::Moments(Moments { weight: 0.0, .. })) {
                let reached = if at == 0 { 1.0 } else { self.trust(parent).max(given) };
                stats.add_mean(share * (reached - given), sum);
                given = reached;
                if let Some(&Some(place)) = inherited.places.get(at as usize)
                    && reached == self.trust(parent)
                {
                    let rest = &inherited.values[place as usize * self.n_outputs..];
                    return sum.iter_mut().zip(rest).for_each(|(slot, value)| *slot += share * value);
                }
            } else if at == 0 {
                return sum
                    .iter_mut()
                    .for_each(|slot| *slot += share * (1.0 - given) / self.n_outputs as f64);
            }
            at = parent;
        }
    }

    /// Every node's value, where keeping them pays. Without shrinkage, the counts of many classes are sparse and
    /// quicker to add as they are.
    fn cache(&self) -> Option<&[f64]> {
        let build = || {
            if self.is_taught() {
                return self.taught.clone();
            }
            let mut values = vec![0.0; self.parents.len() * self.n_outputs];
            for (value, at) in values.chunks_exact_mut(self.n_outputs).zip(0..) {
                self.add_path((at, 0.0), 1.0, value, &Inherited::default());
            }
            values
        };
        let pays = match &self.stats {
            NodeStats::Classes(counts) if self.n_outputs > FEW_OUTPUTS && !self.is_taught() => {
                let most = LARGEST_CACHE.min(CACHED_PER_COUNT * counts.n_counts());
                self.shrink > 0.0 && self.parents.len() * self.n_outputs <= most
            }
            _ => true,
        };
        pays.then(|| &self.cache.get_or_init(build)[..])
    }
}

/// The first class of greatest probability.
pub fn most_probable(probabilities: &[f64]) -> ClassId {
    let better =
        |best: usize, class: usize| if probabilities[class] > probabilities[best] { class } else { best };
    (1..probabilities.len()).fold(0, better) as ClassId
}

/// A known width turns the loop over outputs into one vector addition.
fn add_cached<const WIDTH: usize>(values: &[f64], nodes: &[NodeId], sums: &mut [f64]) {
    let values = values.as_chunks::<WIDTH>().0;
    for (&at, sum) in nodes.iter().zip(sums.as_chunks_mut::<WIDTH>().0) {
        let own = values[at as usize];
        *sum = std::array::from_fn(|output| sum[output] + own[output]);
    }
}

impl LeafDistribution for Estimates {
    /// Then come the exemplars, the evidence, the moments and the taught values. Lists that do not apply are empty.
    type Stored = (StoredCounts, Vec<Option<Exemplar>>, Vec<f64>, Vec<Moments>, Vec<f64>);

    fn add_value(&self, at: NodeId, share: f64, sum: &mut [f64]) {
        let Some(cache) = self.cache() else { return self.add_uncached(at, share, sum) };
        let own = &cache[at as usize * self.n_outputs..][..self.n_outputs];
        sum.iter_mut().zip(own).for_each(|(slot, value)| *slot += share * value);
    }

    fn add_values(&self, nodes: &[NodeId], width: usize, sums: &mut [f64]) {
        match (width, self.cache()) {
            (1, Some(cache)) => add_cached::<1>(cache, nodes, sums),
            (2, Some(cache)) => add_cached::<2>(cache, nodes, sums),
            _ => nodes
                .iter()
                .zip(sums.chunks_exact_mut(width))
                .for_each(|(&at, sum)| self.add_value(at, 1.0, sum)),
        }
    }

    fn class(&self, at: NodeId) -> ClassId {
        if let Some(cache) = self.cache() {
            return most_probable(&cache[at as usize * self.n_outputs..][..self.n_outputs]);
        }
        let counts = self.stats.of(at).counts().iter();
        let heaviest = counts.reduce(|best, count| if count.weight > best.weight { count } else { best });
        heaviest.filter(|_| self.shrink == 0.0).map(|count| count.class).unwrap_or_else(|| {
            let mut estimate = vec![0.0; self.n_outputs];
            self.add_uncached(at, 1.0, &mut estimate);
            most_probable(&estimate)
        })
    }

    fn classify(&self, nodes: &mut [NodeId]) {
        let classes =
            self.classes.get_or_init(|| (0..self.parents.len() as NodeId).map(|at| self.class(at)).collect());
        nodes.iter_mut().for_each(|at| *at = classes[*at as usize]);
    }

    fn stats(&self, at: NodeId) -> Stats<'_> {
        self.stats.of(at)
    }

    fn shrink(&self) -> f64 {
        self.shrink
    }

    fn is_taught(&self) -> bool {
        !self.taught.is_empty()
    }

    fn criterion(&self) -> Criterion {
        self.criterion
    }

    fn exemplar(&self, at: NodeId) -> Option<&Exemplar> {
        self.exemplars.get(at as usize)?.as_ref()
    }

    fn store(&self) -> Self::Stored {
        let (counts, moments) = match &self.stats {
            NodeStats::Classes(counts) => (counts.store(), Vec::new()),
            NodeStats::Moments(moments) => (Vec::new(), moments.clone()),
        };
        let counts = (counts, self.shrink, self.criterion == Criterion::Entropy);
        (counts, self.exemplars.clone(), self.evidence.clone(), moments, self.taught.clone())
    }

    fn restore(stored: Self::Stored, nodes: &[impl Node], schema: &Schema) -> Result<Self> {
        let ((counts, shrink, is_entropy), exemplars, evidence, moments, taught) = stored;
        let is_weight = |weight: &f64| (0.0..f64::INFINITY).contains(weight);
        if !is_weight(&shrink)
            || ![0, nodes.len()].contains(&evidence.len())
            || !evidence.iter().all(is_weight)
        {
            return Err(Error::model("the shrinkage does not fit the tree"));
        }
        if ![0, nodes.len()].contains(&exemplars.len())
            || !exemplars.iter().flatten().all(|row| row.fits(schema))
        {
            return Err(Error::model("the exemplars do not fit the tree"));
        }
        let possible = if schema.is_regression() { -1e300..=1e300 } else { 0.0..=1.0 };
        if ![0, nodes.len() * schema.n_outputs()].contains(&taught.len())
            || !taught.iter().all(|value| possible.contains(value))
        {
            return Err(Error::model("the teacher's values do not fit the tree"));
        }
        let stats = match schema.is_regression() {
            true => NodeStats::restore_moments(moments, nodes.len())?,
            false => NodeStats::Classes(ClassCounts::restore(counts, nodes.len(), schema.classes.len())?),
        };
        let criterion = if is_entropy { Criterion::Entropy } else { Criterion::Gini };
        Ok(Self {
            evidence,
            exemplars,
            taught,
            ..Self::new(nodes, stats, schema.n_outputs(), shrink, criterion)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::tree::{Condition, Count, Router, Splits, Test};

    #[test]
    fn inherited_parts_give_the_values_of_the_whole_path() {
        const N_CLASSES: usize = 40;
        let mut splits = Splits::default();
        (0..127).for_each(|at| splits.push((at < 63).then(|| Test::If(Condition::at_most(0, 0.0, false)))));
        let (mut weights, mut random) = (vec![[0.0; N_CLASSES]; 127], Seed::new(0));
        for at in (1..127).rev() {
            if at >= 63 {
                weights[at][random.below(N_CLASSES)] = random.below(4) as f64;
            }
            weights[(at - 1) / 2] =
                std::array::from_fn(|class| weights[(at - 1) / 2][class] + weights[at][class]);
        }
        let mut counts = ClassCounts::default();
        for own in weights {
            counts.push(
                (0..).zip(own).filter(|own| own.1 > 0.0).map(|(class, weight)| Count { class, weight }),
            );
        }
        let estimates =
            Estimates::new(splits.nodes(), NodeStats::Classes(counts), N_CLASSES, 5.0, Criterion::Gini);
        for at in 0..127 {
            let [mut whole, mut short] = [[0.0; N_CLASSES]; 2];
            estimates.add_path((at, 0.0), 0.5, &mut whole, &Inherited::default());
            estimates.add_uncached(at, 0.5, &mut short);
            assert!(whole.iter().zip(short).all(|(whole, short)| (whole - short).abs() < 1e-15), "node {at}");
        }
        assert!(estimates.inherited.get().unwrap().places.iter().flatten().count() > 4);
    }
}
