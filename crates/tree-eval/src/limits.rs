//! Sizes of a study past which it is refused rather than attempted.

use tree_core::limits::Limit;

/// Repeats times folds, on one data set.
pub const SPLITS: Limit = Limit { what: "splits", most: 100_000, remedy: "ask for fewer folds or repeats" };
/// Repeats times rows, on one data set.
pub const TESTED_ROWS: Limit =
    Limit { what: "rows over all repeats", most: 200_000_000, remedy: "ask for fewer repeats" };
/// Combinations of values in one grid.
pub const SETTINGS: Limit = Limit { what: "grid settings", most: 100_000, remedy: "try fewer values" };
