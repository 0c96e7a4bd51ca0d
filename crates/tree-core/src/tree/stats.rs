//! What a node knows of its training rows: class counts, or moments. Pruning and shrinkage read nothing else.

use serde::{Deserialize, Serialize};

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

/// A summary of weighted numbers. Model files hold these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    /// Their number, or their total weight.
    pub weight: f64,
    /// Their weighted mean.
    pub mean: f64,
    /// The weighted sum of their squared distances from the mean.
    pub squared_error: f64,
}

impl Moments {
    /// Of numbers with fixed-point weights. The sums are integers, so the order of the numbers changes nothing, and
    /// they start from the least number, so a large offset costs no precision.
    #[inline]
    pub fn of(numbers: impl Iterator<Item = (f64, i64)> + Clone, quantum: f64) -> Self {
        const ONE: f64 = (1u64 << 62) as f64;
        let widen = |(low, high, total): (f64, f64, i64), (number, weight): (f64, i64)| {
            (
                if number < low { number } else { low },
                if number > high { number } else { high },
                total + weight,
            )
        };
        let (low, high, total) = numbers.clone().fold((f64::INFINITY, f64::NEG_INFINITY, 0), widen);
        let weight = total as f64 * quantum;
        if low >= high {
            return Self { weight, mean: if total > 0 { low + 0.0 } else { 0.0 }, squared_error: 0.0 };
        }
        let range = libm::scalbn(1.0, libm::ilogb(high - low).max(-1000) + 1);
        let (mut sum, mut squares, per_range) = (0, 0, range.recip());
        for (number, weight) in numbers {
            let along = (number - low) * per_range;
            sum += i128::from(weight) * i128::from((along * ONE) as i64);
            squares += i128::from(weight) * i128::from((along * along * ONE) as i64);
        }
        let [mean, square] = [sum, squares].map(|sum| sum as f64 / total as f64 / ONE);
        Self {
            weight,
            mean: low + mean * range,
            squared_error: (square - mean * mean).max(0.0) * range * range * weight,
        }
    }

    /// Of both sets of numbers together.
    pub fn merged(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if self.weight == 0.0 { other } else { self };
        }
        let (weight, apart) = (self.weight + other.weight, other.mean - self.mean);
        let shift = apart * (other.weight / weight);
        let squared_error = self.squared_error + other.squared_error + apart * shift * self.weight;
        Self { weight, mean: self.mean + shift, squared_error }
    }

    fn is_valid(&self) -> bool {
        (0.0..1e300).contains(&self.weight) && self.mean.abs() < 1e300 && self.squared_error >= 0.0
    }
}

crate::choices! {
    /// A measure of how mixed the classes are. For numbers, both stand for the squared error.
    #[derive(Default)]
    pub enum Criterion {
        /// One less the sum of the squared class shares.
        #[default]
        Gini = "gini",
        /// Shannon entropy, in bits.
        Entropy = "entropy",
    }
}

/// The statistics of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stats<'a> {
    /// The classes of positive weight, ascending.
    Classes(&'a [Count]),
    /// A numeric target's.
    Moments(Moments),
}

impl<'a> Stats<'a> {
    /// The number of rows, or their total weight.
    #[inline]
    pub fn weight(self) -> f64 {
        match self {
            Self::Classes(counts) => total_weight(counts),
            Self::Moments(moments) => moments.weight,
        }
    }

    /// The class counts; none for a numeric target.
    pub fn counts(self) -> &'a [Count] {
        if let Self::Classes(counts) = self { counts } else { &[] }
    }

    /// Impurity times weight, which adds up over nodes.
    pub fn cost(self, criterion: Criterion) -> f64 {
        let counts = match self {
            Self::Classes(counts) => counts,
            Self::Moments(moments) => return moments.squared_error,
        };
        let total = total_weight(counts);
        let term = |share: f64| match criterion {
            Criterion::Gini => share * (1.0 - share),
            Criterion::Entropy => 0.0 - share * libm::log2(share),
        };
        counts.iter().fold(0.0, |sum, count| sum + term(count.weight / total)) * total
    }

    /// The training error of a leaf: the weight outside the heaviest class, or the squared error.
    pub fn errors(self) -> f64 {
        match self {
            Self::Classes(counts) => {
                total_weight(counts) - counts.iter().map(|count| count.weight).fold(0.0, f64::max)
            }
            Self::Moments(moments) => moments.squared_error,
        }
    }

    /// What an error on one row typically costs: 1, or the target's variance.
    pub(crate) fn error_scale(self) -> f64 {
        if let Self::Moments(moments) = self { moments.squared_error / moments.weight } else { 1.0 }
    }

    /// Adds `share` times the node's own prediction, its class frequencies or its mean, to `sum`.
    #[inline]
    pub(crate) fn add_mean(self, share: f64, sum: &mut [f64]) {
        match self {
            Self::Classes(counts) => {
                let total = total_weight(counts);
                counts.iter().for_each(|count| sum[count.class as usize] += share * (count.weight / total));
            }
            Self::Moments(moments) => sum[0] += share * moments.mean,
        }
    }
}

/// The [`Stats`] of each node in turn.
#[derive(Clone, Debug, PartialEq)]
pub enum NodeStats {
    /// For classes.
    Classes(ClassCounts),
    /// For a numeric target.
    Moments(Vec<Moments>),
}

impl NodeStats {
    /// One node's.
    #[inline]
    pub fn of(&self, at: NodeId) -> Stats<'_> {
        match self {
            Self::Classes(counts) => Stats::Classes(counts.of(at)),
            Self::Moments(moments) => Stats::Moments(moments[at as usize]),
        }
    }

    /// Those of `nodes` alone, in that order.
    pub(crate) fn select(&self, nodes: &[NodeId]) -> Self {
        match self {
            Self::Classes(counts) => {
                let mut kept = ClassCounts::default();
                nodes.iter().for_each(|&at| kept.push(counts.of(at).iter().copied()));
                Self::Classes(kept)
            }
            Self::Moments(moments) => Self::Moments(nodes.iter().map(|&at| moments[at as usize]).collect()),
        }
    }

    /// Rebuilds saved moments, refusing any that do not suit the tree.
    pub(super) fn restore_moments(moments: Vec<Moments>, n_nodes: usize) -> Result<Self> {
        if moments.len() != n_nodes || !moments.iter().all(Moments::is_valid) {
            return Err(Error::model("the means do not fit the tree"));
        }
        Ok(Self::Moments(moments))
    }
}

/// For each node in turn, its classes of positive weight, ascending.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassCounts {
    ends: Vec<usize>,
    counts: Vec<Count>,
}

impl ClassCounts {
    /// No nodes yet, and room for so many with so many counts in all.
    pub fn with_capacity(n_nodes: usize, n_counts: usize) -> Self {
        Self { ends: Vec::with_capacity(n_nodes), counts: Vec::with_capacity(n_counts) }
    }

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

    /// The number of counts in all nodes together.
    pub(super) fn n_counts(&self) -> usize {
        self.counts.len()
    }

    /// The form in which counts are saved: per node, its pairs of class and weight.
    pub fn store(&self) -> Vec<Vec<(ClassId, f64)>> {
        let pairs = |at| self.of(at).iter().map(|count| (count.class, count.weight)).collect();
        (0..self.n_nodes() as NodeId).map(pairs).collect()
    }

    /// Rebuilds saved counts, refusing any that do not suit the tree.
    pub fn restore(stored: Vec<Vec<(ClassId, f64)>>, n_nodes: usize, n_classes: usize) -> Result<Self> {
        let is_valid = |pairs: &Vec<(ClassId, f64)>| {
            pairs.is_sorted_by(|a, b| a.0 < b.0)
                && pairs
                    .iter()
                    .all(|&(class, weight)| (class as usize) < n_classes && weight > 0.0 && weight < 1e300)
        };
        if stored.len() != n_nodes || !stored.iter().all(is_valid) {
            return Err(Error::model("the class counts do not fit the tree"));
        }
        let mut counts = Self::default();
        for pairs in stored {
            counts.push(pairs.into_iter().map(|(class, weight)| Count { class, weight }));
        }
        Ok(counts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moments(numbers: &[f64]) -> Moments {
        Moments::of(numbers.iter().map(|&number| (number, 2)), 0.5)
    }

    #[test]
    fn moments_survive_a_large_offset_and_any_order() {
        let expected = Moments { weight: 4.0, mean: 1e15 + 1.5, squared_error: 5.0 };
        assert_eq!(moments(&[0.0, 3.0, 1.0, 2.0].map(|number| number + 1e15)), expected);
        assert_eq!(moments(&[0.1, 0.7, 1e-9, 0.3]), moments(&[0.3, 1e-9, 0.1, 0.7]));
        assert_eq!(moments(&[0.1; 3]), Moments { weight: 3.0, mean: 0.1, squared_error: 0.0 });
    }

    #[test]
    fn merged_moments_are_those_of_the_union() {
        assert_eq!(moments(&[1.0, 3.0]).merged(moments(&[5.0, 7.0])), moments(&[1.0, 3.0, 5.0, 7.0]));
        assert_eq!(Moments::default().merged(moments(&[0.1])), moments(&[0.1]));
    }

    #[test]
    fn costs_are_the_textbook_impurities_times_weight() {
        let counts = [(0, 2.0), (3, 2.0), (4, 4.0)].map(|(class, weight)| Count { class, weight });
        let stats = Stats::Classes(&counts);
        assert_eq!(
            [stats.cost(Criterion::Gini), stats.cost(Criterion::Entropy), stats.errors()],
            [5.0, 12.0, 4.0]
        );
    }
}
