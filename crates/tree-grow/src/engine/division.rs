//! A split that has been made, as a node's record keeps it.

use tree_core::data::{Sample, cut_between};
use tree_core::tree::{Condition, Test};

pub(super) enum Division {
    /// A cut between two codes. Their values are seldom in the cache, so they are looked up for all nodes together.
    Cut {
        feature: u32,
        codes: [u32; 2],
        missing_goes_left: bool,
    },
    Test(Box<Test>),
}

impl Division {
    #[inline]
    pub fn n_branches(&self) -> usize {
        if let Self::Test(test) = self { test.n_branches() } else { 2 }
    }

    pub fn is_multiway(&self) -> bool {
        matches!(self, Self::Test(test) if matches!(**test, Test::Multiway(_)))
    }

    /// The test that divides rows in the same way at prediction.
    #[inline]
    pub fn into_test(self, sample: &Sample<'_>) -> Test {
        match self {
            Self::Cut { feature, codes, missing_goes_left } => {
                let [low, high] = codes.map(|code| sample.column(feature as usize).value_of(code));
                Test::If(Condition::at_most(feature as usize, cut_between(low, high), missing_goes_left))
            }
            Self::Test(test) => *test,
        }
    }
}
