//! The training rows that stand for clusters.

use tree_core::{Exemplar, TrainSet};

/// A copy of one row of `set`.
pub(crate) fn exemplar(set: &TrainSet, row: u32) -> Exemplar {
    Exemplar { row: set.row_number(row as usize), values: set.row(row as usize).collect() }
}
