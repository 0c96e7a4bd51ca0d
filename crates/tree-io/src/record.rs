//! What every format is read into: headings, and batches of cells that threads can take apart.

use std::fmt;
use std::iter::Peekable;
use std::ops::Range;

use tree_core::{Error, Result};

use crate::value::name;

/// Cells in a batch, for formats in which a few bytes can stand for many.
pub(crate) const BATCH_CELLS: usize = 1 << 17;

pub(crate) type Batches<'a> = Box<dyn Iterator<Item = Result<Batch>> + Send + 'a>;
pub(crate) type Visit<'a> = dyn FnMut(Record<'_>) -> Result<()> + 'a;

/// A table whose cells have no meaning yet.
pub(crate) struct RawTable<'a> {
    pub headings: Vec<Heading>,
    pub batches: Peekable<Batches<'a>>,
    /// Whether the names are the file's own.
    pub has_header: bool,
    /// Whether empty rows may be mere spacing, as they are in spreadsheets and their exports.
    pub has_spacing: bool,
    /// Whether semicolons divide the cells, which hints at decimal commas.
    pub has_semicolons: bool,
    /// The number of rows, if the format states it.
    pub n_rows: Option<usize>,
    pub notices: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Heading {
    pub name: String,
    pub declared: Declared,
    /// The categories of a column that is [`Declared::Ordered`], from the lowest up.
    pub levels: Vec<String>,
}

/// What a file says of a column's type.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "arrow"), allow(dead_code, reason = "only Arrow has all the types"))]
pub(crate) enum Declared {
    Nothing,
    /// Row numbers or names, which are no feature.
    Index,
    Numbers,
    /// Its cells are seconds since 1970.
    Dates,
    /// Clock times or durations, in seconds.
    Times,
    /// Text, whose writer could have stored numbers instead.
    Text,
    Names,
    Ordered,
}

/// Consecutive rows.
pub(crate) enum Batch {
    ByRow(Box<dyn RowBatch>),
    #[cfg_attr(not(feature = "arrow"), allow(dead_code))]
    ByColumn(Box<dyn ColumnBatch>),
}

pub(crate) trait RowBatch: Send + Sync {
    /// Visits each record in order, and returns the rows that it passed over because they are not data.
    fn each(&self, visit: &mut Visit<'_>) -> Result<Vec<Skipped>>;
}

pub(crate) trait ColumnBatch: Send + Sync {
    /// The rows' positions in the table.
    fn rows(&self) -> Range<usize>;

    /// The cells of one column, in the batch's first `n_rows` rows.
    fn column(&self, at: usize, n_rows: usize) -> Result<Cells>;
}

/// A row that is not data.
#[derive(Clone, Copy)]
pub(crate) struct Skipped {
    /// What it is instead, with its article.
    pub what: &'static str,
    pub place: Place,
}

/// The cells of one row.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub place: Place,
    pub text: &'a str,
    pub spans: &'a [Span],
}

/// Cells that own their text: a row that is being put together, or a column.
#[derive(Default)]
pub(crate) struct Cells {
    pub text: String,
    pub spans: Vec<Span>,
    /// For a column that stores each distinct cell once: each row's position in `spans`.
    pub codes: Option<Vec<u32>>,
}

/// A [`Cell`] whose text is a range of a longer one, so that one buffer serves many cells.
#[derive(Clone)]
pub(crate) enum Span {
    Empty,
    Text(Range<usize>),
    Literal(Range<usize>),
    Number(f64),
}

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Empty,
    Text(&'a str),
    /// Text that its format marks as a value, even if it is `?` or empty.
    Literal(&'a str),
    Number(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// A line of text or a row of a sheet, from 1.
    Line(usize),
    /// A row of a table, from 0.
    Row(usize),
}

impl Place {
    pub fn number(self) -> usize {
        let (Self::Line(number) | Self::Row(number)) = self;
        number
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

impl Heading {
    pub fn new(name: impl Into<String>, declared: Declared) -> Self {
        Self { name: name.into(), declared, levels: Vec::new() }
    }
}

impl Span {
    /// The cell at `range` of `text`, less its padding.
    #[inline]
    pub fn trimmed(text: &str, range: Range<usize>) -> Self {
        let range = name::trimmed(text, range);
        if range.is_empty() { Self::Empty } else { Self::Text(range) }
    }

    #[inline]
    pub fn of<'a>(&self, text: &'a str) -> Cell<'a> {
        match self {
            Self::Empty => Cell::Empty,
            Self::Text(range) => Cell::Text(&text[range.clone()]),
            Self::Literal(range) => Cell::Literal(&text[range.clone()]),
            Self::Number(number) => Cell::Number(*number),
        }
    }
}

impl Cell<'_> {
    pub fn to_text(self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) | Self::Literal(text) => text.to_owned(),
            Self::Number(number) => number.to_string(),
        }
    }
}

impl Cells {
    pub fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
    }

    /// Stores `text`, and returns its range.
    pub fn store(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    /// The span of a row of a column.
    pub fn span(&self, row: usize) -> &Span {
        &self.spans[self.codes.as_ref().map_or(row, |codes| codes[row] as usize)]
    }

    pub fn record(&self, place: Place) -> Record<'_> {
        Record { place, text: &self.text, spans: &self.spans }
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub fn cell(&self, column: usize) -> Cell<'a> {
        self.spans[column].of(self.text)
    }

    pub fn is_empty_from(&self, column: usize) -> bool {
        self.spans[column..].iter().all(|span| matches!(span, Span::Empty))
    }
}

impl dyn RowBatch {
    /// Visits the first `count` records. Faults are left for a full reading to report.
    pub fn first(&self, count: usize, mut visit: impl FnMut(Record<'_>)) {
        let mut left = count;
        let _ = self.each(&mut |record| {
            // This error only ends the walk.
            left = left.checked_sub(1).ok_or_else(|| Error::data(""))?;
            visit(record);
            Ok(())
        });
    }
}

impl Batch {
    /// Visits the cells of the first `n_rows` rows, each with its column.
    pub fn first_cells(&self, n_rows: usize, width: usize, mut visit: impl FnMut(usize, Cell<'_>)) {
        match self {
            Self::ByRow(batch) => {
                batch.first(n_rows, |record| (0..width).for_each(|at| visit(at, record.cell(at))))
            }
            Self::ByColumn(batch) => {
                let n_rows = n_rows.min(batch.rows().len());
                for (at, cells) in (0..width).filter_map(|at| Some((at, batch.column(at, n_rows).ok()?))) {
                    (0..n_rows).for_each(|row| visit(at, cells.span(row).of(&cells.text)));
                }
            }
        }
    }
}

impl<'a> RawTable<'a> {
    pub fn new(headings: Vec<Heading>, batches: impl Iterator<Item = Result<Batch>> + Send + 'a) -> Self {
        Self {
            headings,
            batches: (Box::new(batches) as Batches<'a>).peekable(),
            has_header: true,
            has_spacing: false,
            has_semicolons: false,
            n_rows: None,
            notices: Vec::new(),
        }
    }
}
