//! Class counts of every node, kept sparsely, and what follows from them.

use crate::data::ClassId;
use crate::tree::NodeId;
use crate::{Error, Result};

/// The training weight of one class at one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    /// The class.
    pub class: ClassId,
    /// Its number of rows, or their total weight.
    pub weight: f64,
}

/// The weight of all classes together.
pub fn total_weight(counts: &[Count]) -> f64 {
    counts.iter().map(|count| count.weight).sum()
}

/// The weight outside the heaviest class.
pub fn errors(counts: &[Count]) -> f64 {
    total_weight(counts) - counts.iter().map(|count| count.weight).fold(0.0, f64::max)
}

crate::choices! {
    /// A measure of how mixed the classes are.
    pub enum Criterion {
        /// One less the sum of the squared class shares.
        Gini = "gini",
        /// Shannon entropy, in bits.
        Entropy = "entropy",
    }
}

impl Criterion {
    /// The impurity of a node with these counts; 0 if it is empty.
    pub fn impurity(self, counts: &[Count]) -> f64 {
        let total = total_weight(counts);
        let term = |share: f64| match self {
            Self::Gini => share * (1.0 - share),
            Self::Entropy => 0.0 - share * libm::log2(share),
        };
        counts.iter().fold(0.0, |sum, count| sum + term(count.weight / total))
    }

    /// Impurity times weight, which adds up over nodes.
    pub fn cost(self, counts: &[Count]) -> f64 {
        self.impurity(counts) * total_weight(counts)
    }
}

/// For each node in turn, its classes of positive weight, ascending.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassCounts {
    ends: Vec<usize>,
    counts: Vec<Count>,
}

impl ClassCounts {
    /// Adds the next node.
    pub fn push(&mut self, counts: impl IntoIterator<Item = Count>) {
        self.counts.extend(counts);
        self.ends.push(self.counts.len());
    }

    /// One node's counts.
    #[inline]
    pub fn of(&self, at: NodeId) -> &[Count] {
        let start = if at == 0 { 0 } else { self.ends[at as usize - 1] };
        &self.counts[start..self.ends[at as usize]]
    }

    /// The number of nodes.
    pub fn n_nodes(&self) -> usize {
        self.ends.len()
    }

    /// The form in which counts are saved: per node, its pairs of class and weight.
    pub fn store(&self) -> Vec<Vec<(ClassId, f64)>> {
        let pairs = |at| self.of(at).iter().map(|count| (count.class, count.weight)).collect();
        (0..self.n_nodes() as NodeId).map(pairs).collect()
    }

    /// Rebuilds saved counts, refusing any that do not suit the tree.
    pub fn restore(stored: Vec<Vec<(ClassId, f64)>>, n_nodes: usize, n_classes: usize) -> Result<Self> {
        let sound = |pairs: &Vec<(ClassId, f64)>| {
            pairs.is_sorted_by(|a, b| a.0 < b.0)
                && pairs
                    .iter()
                    .all(|&(class, weight)| (class as usize) < n_classes && weight > 0.0 && weight < 1e300)
        };
        if stored.len() != n_nodes || !stored.iter().all(sound) {
            return Err(Error::model("the class counts do not fit the tree"));
        }
        let mut counts = Self::default();
        for pairs in stored {
            counts.push(pairs.into_iter().map(|(class, weight)| Count { class, weight }));
        }
        Ok(counts)
    }
}
