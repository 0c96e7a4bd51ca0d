//! The usual answers: class frequencies, with hierarchical shrinkage.

use std::sync::OnceLock;

use crate::data::{ClassId, Schema};
use crate::tree::{ClassCounts, Count, Criterion, LeafDistribution, Node, NodeId, total_weight};
use crate::{Error, Result};

/// Past this many nodes times classes, probabilities are worked out per prediction and not kept.
const LARGEST_TABLE: usize = 1 << 22;
const FEW_CLASSES: usize = 8;

/// Answers each node's class frequencies, shrunk towards its ancestors' (Agarwal et al., ICML 2022).
/// The predicted class is the most probable, and the first of those on a tie.
#[derive(Clone, Debug)]
pub struct Frequencies {
    counts: ClassCounts,
    parents: Vec<NodeId>,
    n_classes: usize,
    shrink: f64,
    criterion: Criterion,
    table: OnceLock<Table>,
}

#[derive(Clone, Debug)]
struct Table {
    probabilities: Vec<f64>,
    classes: Vec<ClassId>,
}

impl Frequencies {
    /// The answers of `nodes`, whose counts these are. A node with no counts answers as its parent does.
    pub fn new(
        nodes: &[impl Node],
        counts: ClassCounts,
        n_classes: usize,
        shrink: f64,
        criterion: Criterion,
    ) -> Self {
        let mut parents = vec![0; nodes.len()];
        for (node, at) in nodes.iter().zip(0..) {
            node.children().for_each(|child| parents[child as usize] = at);
        }
        Self { counts, parents, n_classes, shrink, criterion, table: OnceLock::new() }
    }

    /// How far a child's estimate moves from this node's.
    fn trust(&self, at: NodeId) -> f64 {
        if self.shrink == 0.0 { 1.0 } else { 1.0 / (1.0 + self.shrink / total_weight(self.counts.of(at))) }
    }

    /// Adds the estimate as a blend of the frequencies along the path, which keeps every term non-negative.
    fn add_estimate(&self, mut at: NodeId, share: f64, sum: &mut [f64]) {
        let mut given = 0.0;
        while given < 1.0 {
            let parent = self.parents[at as usize];
            let counts = self.counts.of(at);
            if !counts.is_empty() {
                let reached = if at == 0 { 1.0 } else { self.trust(parent).max(given) };
                let (part, total) = (share * (reached - given), total_weight(counts));
                counts.iter().for_each(|count| sum[count.class as usize] += part * (count.weight / total));
                given = reached;
            } else if at == 0 {
                return sum
                    .iter_mut()
                    .for_each(|slot| *slot += share * (1.0 - given) / self.n_classes as f64);
            }
            at = parent;
        }
    }

    /// Every node's probabilities, where keeping them pays. Without shrinkage, the counts of many classes are sparse
    /// and quicker to add as they are.
    fn table(&self) -> Option<&Table> {
        let build = || {
            let mut probabilities = vec![0.0; self.parents.len() * self.n_classes];
            let estimate = |(row, at): (&mut [f64], NodeId)| {
                self.add_estimate(at, 1.0, row);
                most_probable(row)
            };
            let classes = probabilities.chunks_exact_mut(self.n_classes).zip(0..).map(estimate).collect();
            Table { probabilities, classes }
        };
        let pays = self.n_classes <= FEW_CLASSES
            || self.shrink > 0.0 && self.parents.len() * self.n_classes <= LARGEST_TABLE;
        pays.then(|| self.table.get_or_init(build))
    }
}

/// The first class of greatest probability.
pub fn most_probable(probabilities: &[f64]) -> ClassId {
    let better =
        |best: usize, class: usize| if probabilities[class] > probabilities[best] { class } else { best };
    (1..probabilities.len()).fold(0, better) as ClassId
}

impl LeafDistribution for Frequencies {
    /// Counts, shrinkage, and whether the criterion is entropy.
    type Stored = (Vec<Vec<(ClassId, f64)>>, f64, bool);

    fn class(&self, at: NodeId) -> ClassId {
        if let Some(table) = self.table() {
            return table.classes[at as usize];
        }
        let heaviest = self
            .counts
            .of(at)
            .iter()
            .reduce(|best, count| if count.weight > best.weight { count } else { best });
        heaviest.filter(|_| self.shrink == 0.0).map(|count| count.class).unwrap_or_else(|| {
            let mut estimate = vec![0.0; self.n_classes];
            self.add_estimate(at, 1.0, &mut estimate);
            most_probable(&estimate)
        })
    }

    fn classify(&self, nodes: &mut [NodeId]) {
        match self.table() {
            Some(table) => nodes.iter_mut().for_each(|at| *at = table.classes[*at as usize]),
            None => nodes.iter_mut().for_each(|at| *at = self.class(*at)),
        }
    }

    fn add_proba(&self, at: NodeId, share: f64, sum: &mut [f64]) {
        let Some(table) = self.table() else { return self.add_estimate(at, share, sum) };
        let own = &table.probabilities[at as usize * self.n_classes..];
        sum.iter_mut().zip(own).for_each(|(slot, probability)| *slot += share * probability);
    }

    fn add_probas(&self, nodes: &[NodeId], n_classes: usize, sums: &mut [f64]) {
        // A known length turns the loop over classes into one vector addition.
        if let (2, Some(table)) = (n_classes, self.table()) {
            let pairs = table.probabilities.as_chunks::<2>().0;
            for (&at, sum) in nodes.iter().zip(sums.as_chunks_mut::<2>().0) {
                let own = pairs[at as usize];
                *sum = [sum[0] + own[0], sum[1] + own[1]];
            }
            return;
        }
        nodes
            .iter()
            .zip(sums.chunks_exact_mut(n_classes))
            .for_each(|(&at, sum)| self.add_proba(at, 1.0, sum));
    }

    fn counts(&self, at: NodeId) -> &[Count] {
        self.counts.of(at)
    }

    fn shrink(&self) -> f64 {
        self.shrink
    }

    fn criterion(&self) -> Criterion {
        self.criterion
    }

    fn store(&self) -> Self::Stored {
        (self.counts.store(), self.shrink, self.criterion == Criterion::Entropy)
    }

    fn restore(
        (counts, shrink, entropy): Self::Stored,
        nodes: &[impl Node],
        schema: &Schema,
    ) -> Result<Self> {
        if !(0.0..f64::INFINITY).contains(&shrink) {
            return Err(Error::model("the shrinkage is not a finite, non-negative number"));
        }
        let counts = ClassCounts::restore(counts, nodes.len(), schema.classes.len())?;
        let criterion = if entropy { Criterion::Entropy } else { Criterion::Gini };
        Ok(Self::new(nodes, counts, schema.classes.len(), shrink, criterion))
    }
}
