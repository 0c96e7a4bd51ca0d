//! A split that has been made, as a subtree keeps it.

use tree_core::data::{Sample, cut_between};
use tree_core::tree::{Condition, Test};

/// A tag of its own keeps copies aligned. Tucked into the `bool`, it made each one stall.
#[repr(u32)]
pub(super) enum Division {
    /// A cut between two codes.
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

    /// The value at which a cut parts its codes; NaN for any other division.
    #[inline]
    pub fn threshold(&self, sample: &Sample<'_>) -> f64 {
        let Self::Cut { feature, codes, .. } = *self else { return f64::NAN };
        let [low, high] = codes.map(|code| sample.column(feature as usize).value_of(code));
        cut_between(low, high)
    }

    /// Takes out the test that divides rows in the same way at prediction, given the [`threshold`](Self::threshold).
    #[inline]
    pub fn take_test(&mut self, threshold: f64) -> Test {
        match self {
            &mut Self::Cut { feature, missing_goes_left, .. } => {
                Test::If(Condition::at_most(feature as usize, threshold, missing_goes_left))
            }
            Self::Test(test) => std::mem::replace(test, Test::Inside(Vec::new())),
        }
    }
}
