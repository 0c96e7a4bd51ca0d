//! Sizes past which work is refused rather than attempted.

use crate::{Error, Result};

/// The greatest allowed number of something.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// What is counted, in the plural.
    pub what: &'static str,
    /// The greatest allowed count.
    pub most: usize,
    /// What a user can do about it.
    pub remedy: &'static str,
}

impl Limit {
    /// Refuses a count past the limit.
    pub fn check(self, count: usize) -> Result<()> {
        if count <= self.most {
            return Ok(());
        }
        Err(Error::data(format!(
            "{count} {} are past the limit of {}; {}",
            self.what, self.most, self.remedy
        )))
    }
}

/// Training rows.
pub const ROWS: Limit = Limit { what: "rows", most: 1_000_000_000, remedy: "train on a sample" };
/// Training rows under boosting, whose fixed-point gradients would become too coarse.
pub const BOOSTED_ROWS: Limit = Limit { what: "boosted rows", most: 50_000_000, remedy: "train on a sample" };
/// Feature columns, also after one-hot encoding.
pub const COLUMNS: Limit = Limit { what: "columns", most: 1_000_000, remedy: "leave some columns out" };
/// Distinct labels.
pub const CLASSES: Limit =
    Limit { what: "classes", most: 65_535, remedy: "check that the right column is the label" };
/// Distinct labels under `teacher` or `search`, which keep a probability for each in every row.
pub const DISTILLED_CLASSES: Limit =
    Limit { what: "classes", most: 256, remedy: "grow the tree without a teacher or a search" };
/// Distinct values of one categorical column. Every code up to here is exact as an `f32`.
pub const CATEGORIES: Limit = Limit { what: "categories", most: 16_000_000, remedy: "leave the column out" };
/// Members of a forest, or rounds of boosting.
pub const TREES: Limit = Limit { what: "trees", most: 100_000, remedy: "ask for fewer" };
/// Bins of one column.
pub const BINS: Limit = Limit { what: "bins", most: 100_000, remedy: "ask for fewer" };
/// Cells that one-hot encoding may add to a training set.
pub const ONE_HOT_CELLS: Limit = Limit {
    what: "one-hot cells",
    most: 500_000_000,
    remedy: "leave id-like columns out, or use preset=default, which takes categories as they are",
};
