//! What a user can say about a file.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a data set's label is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    /// One of a list of classes.
    Classification,
    /// A number.
    Regression,
}

impl TaskKind {
    /// Both kinds, in the order that a report has them.
    pub const ALL: [Self; 2] = [Self::Classification, Self::Regression];

    /// The kind of a label with these `classes`. A numeric label has none.
    pub fn of(classes: &[String]) -> Self {
        if classes.is_empty() { Self::Regression } else { Self::Classification }
    }
}

impl fmt::Display for TaskKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Regression { "regression" } else { "classification" })
    }
}

/// How to read a table. The default works everything out from the file, and refuses what is ambiguous.
///
/// An item of a list may hold several names or spellings, with commas between.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The label column. Without it: the column named `class` in any letter case, else the last.
    pub target: Option<String>,
    /// What the label holds. Without it, that is told from the label's values and name.
    pub task: Option<TaskKind>,
    /// Columns to read as names, whatever they look like.
    pub categorical: Vec<String>,
    /// Columns to read as numbers, whatever they look like.
    pub numeric: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to use as features even if they are ids, or the table's index.
    pub keep: Vec<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// The column that names each row's group. It is not a feature.
    pub group: Option<String>,
    /// More spellings of a missing value.
    pub missing: Vec<String>,
    /// The character between cells.
    pub delimiter: Option<u8>,
    /// The text encoding, by its WHATWG label.
    pub encoding: Option<String>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The number of lines above the table.
    pub skip_lines: Option<usize>,
    /// The number of rows below the table, such as totals and notes.
    pub skip_footer: Option<usize>,
    /// A workbook's sheet, by its name or its number from 1.
    pub sheet: Option<String>,
    /// Whether a comma is the decimal mark, and not a point.
    pub decimal_comma: Option<bool>,
    /// Whether `01/02/2024` is in February, and not in January.
    pub day_first: Option<bool>,
}
