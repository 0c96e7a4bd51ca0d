//! The few rows at each end of a grid that show its layout.

use std::collections::BTreeMap;

use crate::record::{Record, RowBatch};
use crate::value::amount::Amount;
use crate::value::{date, missing, number, time};

/// Rows that show the delimiter and the header.
pub(in crate::format) const HEAD_ROWS: usize = 200;

pub(in crate::format) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn new(record: Record<'_>) -> Self {
        let width = record.spans.len().min(tree_core::limits::COLUMNS.most + 2);
        Self { line: record.place.number(), cells: (0..width).map(|at| record.cell(at).to_text()).collect() }
    }

    pub fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub(in crate::format) fn first_rows(grid: &(dyn RowBatch + 'static)) -> Vec<Row> {
    let mut rows = Vec::new();
    grid.first(HEAD_ROWS, |record| rows.push(Row::new(record)));
    rows
}

/// The commonest width above 1, and the number of rows that have it.
pub(in crate::format) fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for row in rows.iter().filter(|row| row.cells.len() > 1) {
        *counts.entry(row.cells.len()).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((1, 0))
}

/// Whether `cell` is a number, an amount, a date or a time.
pub(in crate::format) fn is_value(cell: &str) -> bool {
    number::is_number(cell) || Amount::split(cell).is_some() || date::is_date(cell) || time::is_time(cell)
}

/// Whether `cell` is neither a value nor a missing one.
pub(super) fn is_word(cell: &str) -> bool {
    !missing::is_marker(cell) && !is_value(cell)
}

/// Whether most of the cells that `rows` have in `column` are values.
pub(super) fn holds_values(rows: &[Row], column: usize) -> bool {
    let cells = || rows.iter().map(|row| row.cell(column)).filter(|cell| !missing::is_marker(cell));
    cells().filter(|cell| is_value(cell)).count() * 2 > cells().count()
}
