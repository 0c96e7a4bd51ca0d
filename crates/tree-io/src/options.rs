//! What a user can say about a file.

/// How to read a table. The default works everything out from the file, and refuses what is ambiguous.
///
/// An item of a list may hold several names or spellings, with commas between.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The label column. Without it: the column named `class` in any letter case, else the last.
    pub target: Option<String>,
    /// Columns to read as names, whatever they look like.
    pub categorical: Vec<String>,
    /// Columns to read as numbers, whatever they look like.
    pub numeric: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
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
    /// Whether a comma is the decimal mark, and not a point.
    pub decimal_comma: Option<bool>,
    /// Whether `01/02/2024` is in February, and not in January.
    pub day_first: Option<bool>,
}

impl ReadOptions {
    /// These options, with the spellings of a missing value that `model` was trained with.
    pub(crate) fn for_model(&self, model: &tree_core::Model) -> Self {
        Self { missing: [&self.missing, model.missing_spellings()].concat(), ..self.clone() }
    }
}
