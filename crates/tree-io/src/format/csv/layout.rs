//! Finding the table in a CSV file: its delimiter, any title above it, and its header.

use std::collections::{BTreeMap, HashSet};

use tree_core::{Error, Result};

use super::split::Records;
use crate::format::text::Chunk;
use crate::options::ReadOptions;
use crate::record::{Declared, Heading, Place};
use crate::value::{date, missing, number};
use crate::wording::counted;

/// Of delimiters that do equally well, the later wins.
const DELIMITERS: [u8; 4] = *b",|;\t";
const ROWS: usize = 200;
/// What pandas and readr call a first column that had no name.
const INDEX_NAMES: [&str; 3] = ["", "Unnamed: 0", "...1"];

pub(crate) struct Layout {
    pub headings: Vec<Heading>,
    pub has_header: bool,
    pub first_data_line: usize,
    pub notices: Vec<String>,
}

struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

fn first_rows(records: &Records) -> Vec<Row> {
    let mut rows = Vec::new();
    // The error only ends the walk.
    let _ = records.each(|line, record| {
        let cells = record.spans.len().min(tree_core::limits::COLUMNS.most + 2);
        rows.push(Row { line, cells: (0..cells).map(|at| record.text(at).to_owned()).collect() });
        if rows.len() < ROWS { Ok(()) } else { Err(Error::data("")) }
    });
    rows
}

/// The commonest width above 1, and the number of rows that have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    rows.iter()
        .filter(|row| row.cells.len() > 1)
        .for_each(|row| *counts.entry(row.cells.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((1, 0))
}

/// The delimiter that gives the largest share of rows of one width, and then the fewest cells that hold another.
pub(crate) fn delimiter(head: &Chunk) -> u8 {
    let merit = |delimiter: &u8| {
        let rows = first_rows(&Records::trial(head, *delimiter));
        let cells = || rows.iter().flat_map(Row::filled);
        let plain = cells()
            .filter(|cell| !cell.bytes().any(|byte| DELIMITERS.contains(&byte)) || number::is_number(cell));
        (1000 * usual_width(&rows).1 / rows.len().max(1), 1000 * plain.count() / cells().count().max(1))
    };
    let present: Vec<u8> =
        DELIMITERS.into_iter().filter(|&byte| head.text.contains(char::from(byte))).collect();
    if let [only] = present[..] { only } else { present.into_iter().max_by_key(merit).unwrap_or(b',') }
}

impl Layout {
    pub fn of(head: &Records, options: &ReadOptions, expected: &[&str]) -> Result<Self> {
        let mut rows = first_rows(head);
        rows.drain(..rows.iter().take_while(|row| row.filled().next().is_none()).count());
        let expected: HashSet<String> = expected.iter().map(|name| name.to_lowercase()).collect();
        let expected_in =
            |row: &Row| row.filled().filter(|cell| expected.contains(&cell.to_lowercase())).count();
        let titles = if options.skip_lines.is_none() { title_rows(&rows, expected_in) } else { 0 };
        let Some((first, body)) = rows[titles..].split_first() else {
            return Err(Error::data("the file is empty; a header and at least one row are needed"));
        };
        let mut notices = Vec::new();
        if titles > 0 {
            let skipped = counted(first.line - 1, "line");
            notices.push(format!("skipped {skipped} above the table; --skip-lines sets the number"));
        }
        let has_header = match options.header {
            Some(given) => given,
            None => expected_in(first) > 0 || is_header(first, body)?,
        };
        let mut names = if has_header { first.cells.clone() } else { vec![String::new(); first.cells.len()] };
        // R's write.table gives its row numbers no cell in the header.
        let is_numbered = |(row, number): (&Row, usize)| {
            row.cells.len() == names.len() + 1
                && row.cells[0] == number.to_string()
                && !row.cell(names.len()).is_empty()
        };
        if has_header && body.len() > 2 && body.iter().zip(1..).all(is_numbered) {
            names.insert(0, String::new());
        }
        let is_void = |at| rows[titles..].iter().all(|row| row.cell(at).is_empty());
        while has_header && names.len() > 1 && names[names.len() - 1].is_empty() && is_void(names.len() - 1) {
            names.pop();
        }
        if !has_header && options.header.is_none() {
            notices.push("the first row is read as data, and the columns are named x0, x1, ...; pass --header if it holds names".into());
        }
        let heading = |(name, at): (String, usize)| {
            let is_index = has_header && at == 0 && INDEX_NAMES.contains(&&*name);
            let name = if name.is_empty() { format!("x{at}") } else { name };
            Heading { name, declared: if is_index { Declared::Index } else { Declared::Nothing } }
        };
        let headings = names.into_iter().zip(0..).map(heading).collect();
        Ok(Self { headings, has_header, first_data_line: first.line + usize::from(has_header), notices })
    }
}

/// The number of rows above the table: comments, and rows that fill at most half of its width.
fn title_rows(rows: &[Row], expected_in: impl Fn(&Row) -> usize) -> usize {
    let (width, count) = usual_width(rows);
    let is_title = |row: &&Row| row.filled().count() * 2 <= width || row.cells[0].starts_with('#');
    let titles = rows.iter().take_while(is_title).count();
    let Some(next) = rows.get(titles).filter(|_| count * 2 > rows.len() - titles) else { return 0 };
    // Rows with many missing values are sparse too, but no header follows them.
    let header_follows = expected_in(next) > 0
        || (!next.filled().any(|cell| is_value(cell))
            && rows[..titles].iter().all(|row| expected_in(row) == 0));
    if header_follows || rows[..titles].iter().all(|row| row.cells.len() == 1) { titles } else { 0 }
}

fn is_value(cell: &str) -> bool {
    number::is_number(cell) || date::is_date(cell)
}

/// Whether `first` is unlike the rows below it.
fn is_header(first: &Row, body: &[Row]) -> Result<bool> {
    let (mut values, mut recurring, mut novel) = (Vec::new(), 0, 0);
    for (at, top) in first.cells.iter().enumerate().filter(|(_, top)| !missing::is_marker(top)) {
        let below: Vec<&str> =
            body.iter().map(|row| row.cell(at)).filter(|cell| !missing::is_marker(cell)).collect();
        if is_value(top) {
            values.push(top.parse::<i64>().ok());
        } else if below.iter().filter(|cell| is_value(cell)).count() * 2 > below.len() {
            return Ok(true);
        } else if below.contains(&top.as_str()) {
            recurring += 1;
        } else if below.iter().collect::<HashSet<_>>().len() * 2 <= below.len() {
            novel += 1;
        }
    }
    // pandas numbers columns that have no names, and people name them by years.
    let counts_up = values.len() > 2 && values.iter().zip(0..).all(|(value, at)| *value == Some(at));
    let ascends = values.len() > 1 && values.is_sorted_by(|a, b| a.is_some() && a < b);
    match (values.len(), recurring, novel) {
        (0, ..) => Ok(recurring <= novel),
        (_, 0, _) if counts_up || (ascends && novel > 0) => Ok(true),
        (_, 0, 1..) if first.filled().collect::<HashSet<_>>().len() == first.cells.len() => {
            Err(Error::data("the first row could be names or data; pass --header or --no-header")
                .at(Place::Line(first.line)))
        }
        _ => Ok(false),
    }
}
