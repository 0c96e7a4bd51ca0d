//! The parameters that buy accuracy at a small size with training time.

use crate::{Error, Result};

/// A search takes time in proportion to the cube of its width.
const WIDEST_SEARCH: usize = 32;

crate::choices! {
    /// The model whose predictions a single tree is grown on.
    pub enum Teacher {
        /// None: the tree learns from the labels.
        None = "none",
        /// A forest.
        Forest = "forest",
        /// Gradient boosting.
        Boost = "boost",
        /// What suits the table, which is no teacher if it has rows enough.
        Auto = "auto",
    }
}

/// How a single tree is improved on the greedy one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DistillationParams {
    /// The model that labels further rows.
    pub teacher: Teacher,
    /// The splits that are tried at the root; 1 is greedy.
    pub search: usize,
}

impl DistillationParams {
    pub(super) const OFF: Self = Self { teacher: Teacher::None, search: 1 };

    /// Whether there is a teacher or a search.
    pub(crate) fn is_on(&self) -> bool {
        *self != Self::OFF
    }

    pub(super) fn check(&self) -> Result<()> {
        if (1..=WIDEST_SEARCH).contains(&self.search) {
            return Ok(());
        }
        Err(Error::usage(format!("search={}: use a number from 1 to {WIDEST_SEARCH}", self.search)))
    }
}
