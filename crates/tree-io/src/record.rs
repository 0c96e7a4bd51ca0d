//! What every format is read into: headings, and batches of records that threads can take apart.

use std::fmt;
use std::iter::Peekable;
use std::ops::Range;

use tree_core::Result;

/// Rows that show how a file writes its numbers and dates.
pub(crate) const SAMPLE_ROWS: usize = 1000;
/// Cells in a batch, for formats in which a few bytes can stand for many.
pub(crate) const BATCH_CELLS: usize = 1 << 17;

pub(crate) type Batches<'a> = Box<dyn Iterator<Item = Result<Box<dyn Batch>>> + Send + 'a>;
pub(crate) type Visit<'a> = dyn FnMut(Record<'_>) -> Result<()> + 'a;

pub(crate) struct RawTable<'a> {
    pub headings: Vec<Heading>,
    pub batches: Peekable<Batches<'a>>,
    /// Whether the names are the file's own.
    pub has_header: bool,
    /// The character between cells, in a CSV file.
    pub delimiter: Option<u8>,
    pub notices: Vec<String>,
}

pub(crate) struct Heading {
    pub name: String,
    pub declared: Declared,
}

/// What a file says of a column's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Declared {
    Nothing,
    /// Row numbers or names, which are no feature.
    Index,
    Numbers,
    /// Its cells are seconds since 1970.
    Dates,
    /// Names or dates, but not numbers.
    Text,
    Names,
}

pub(crate) trait Batch: Send + Sync {
    /// Visits each record in order. Each has a cell for every heading.
    fn each(&self, visit: &mut Visit<'_>) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub place: Place,
    pub text: &'a str,
    pub spans: &'a [Span],
}

/// A [`Cell`] whose text is a range of its record's, so that one buffer serves all records.
#[derive(Clone)]
pub(crate) enum Span {
    Empty,
    Text(Range<usize>),
    Number(f64),
}

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Empty,
    Text(&'a str),
    Number(f64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Line(usize),
    #[cfg(feature = "parquet")]
    Row(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            #[cfg(feature = "parquet")]
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

impl Span {
    /// Adds `cell` to a record's text.
    pub fn append(text: &mut String, cell: &str) -> Self {
        text.push_str(cell);
        if cell.is_empty() { Self::Empty } else { Self::Text(text.len() - cell.len()..text.len()) }
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub fn cell(&self, column: usize) -> Cell<'a> {
        match &self.spans[column] {
            Span::Empty => Cell::Empty,
            Span::Text(range) => Cell::Text(&self.text[range.clone()]),
            Span::Number(number) => Cell::Number(*number),
        }
    }

    /// A cell's text, or nothing if it has none.
    pub fn text(&self, column: usize) -> &'a str {
        if let Cell::Text(text) = self.cell(column) { text } else { "" }
    }

    pub fn is_empty_from(&self, column: usize) -> bool {
        self.spans[column..].iter().all(|span| matches!(span, Span::Empty))
    }
}

impl<'a> RawTable<'a> {
    pub fn new(headings: Vec<Heading>, batches: Batches<'a>) -> Self {
        Self { headings, batches: batches.peekable(), has_header: true, delimiter: None, notices: Vec::new() }
    }

    /// The text in each column's first cells. Faults are left for the scan to report.
    pub fn sample(&mut self) -> Vec<Vec<String>> {
        let (mut columns, mut rows) = (vec![Vec::new(); self.headings.len()], 0);
        if let Some(Ok(batch)) = self.batches.peek() {
            let _ = batch.each(&mut |record| {
                rows += 1;
                for (at, column) in columns.iter_mut().enumerate().take_while(|_| rows <= SAMPLE_ROWS) {
                    if let Cell::Text(text) = record.cell(at) {
                        column.push(text.to_owned());
                    }
                }
                Ok(())
            });
        }
        columns
    }
}
