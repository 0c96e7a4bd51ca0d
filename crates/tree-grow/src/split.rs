//! How a node may be divided, and what a feature offers.

use tree_core::tree::Test;

/// Scores closer than this are equal, so that rounding never decides. Scores should be of the order of 1.
pub const TIE: f64 = 1e-12;

/// The side that a node's missing values take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingSide {
    /// With the low values.
    Left,
    /// With the high values.
    Right,
}

/// How a learner wants a node divided.
#[derive(Clone, Debug, PartialEq)]
pub enum Split {
    /// The cut above a code that occurs in the node, as in [`Cuts`](crate::Cuts). The threshold will lie midway to
    /// the node's next value. If the node has no missing values, later missing values will take the heavier side.
    AtMost {
        /// The numeric column.
        feature: usize,
        /// The last code on the left.
        code: u32,
        /// The side for missing values.
        missing_side: MissingSide,
    },
    /// Any test. Each of its branches must get a row; rows that have no branch stay behind.
    Test(Test),
}

/// The order of rows within the children of a two-way split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowOrder {
    /// As in the parent.
    Stable,
    /// As Lomuto's partition leaves them: each row of the first child swaps with the earliest row of the second.
    Lomuto,
}

/// A way to split a node.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// How rows are divided.
    pub split: Split,
    /// The fall in impurity.
    pub gain: f64,
    /// What the learner maximises; often the gain.
    pub score: f64,
}

/// What one feature offers a node.
#[derive(Clone, Debug)]
pub enum Offer {
    /// It cannot divide these rows, and does not count towards `max_features`.
    Unusable,
    /// It has no allowed split that reaches the floor.
    Beaten,
    /// Its best split.
    Best(Candidate),
}

impl Offer {
    /// The split on offer, if there is one.
    pub fn candidate(self) -> Option<Candidate> {
        if let Self::Best(candidate) = self { Some(candidate) } else { None }
    }
}
