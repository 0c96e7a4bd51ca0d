//! The top of a table: any title, the header, and a row of units below it.

use std::collections::HashSet;

use tree_core::{Error, Result};

use super::row::{Row, holds_values, is_value, is_word, usual_width};
use crate::options::ReadOptions;
use crate::record::{Declared, Heading, Place};
use crate::value::missing;
use crate::wording::counted;

/// What pandas and readr call a first column that had no name.
const INDEX_NAMES: [&str; 3] = ["", "Unnamed: 0", "...1"];

pub(super) struct Header {
    /// The row of names, if there is one.
    pub row: Option<Row>,
    /// One per column; empty where the column has none.
    pub names: Vec<String>,
    pub first_data_line: usize,
}

impl Header {
    /// The header among a grid's first `rows`, and notices on what was guessed.
    pub fn find(mut rows: Vec<Row>, options: &ReadOptions, expected: &[&str]) -> Result<(Self, Vec<String>)> {
        let expected: HashSet<String> = expected.iter().map(|name| name.to_lowercase()).collect();
        let has_expected = |row: &Row| row.filled().any(|cell| expected.contains(&cell.to_lowercase()));
        let mut notices = Vec::new();

        // What stands above the table. Without a header, empty rows may be rows of missing values.
        if options.header != Some(false) {
            rows.drain(..rows.iter().take_while(|row| row.is_empty()).count());
        }
        let titles = if options.skip_lines.is_none() { title_rows(&rows, options, has_expected) } else { 0 };
        let mut body = rows.split_off(titles);
        let Some(first_line) = body.first().map(|row| row.line) else {
            return Err(Error::data("the file is empty; a header and at least one row are needed"));
        };
        if titles > 0 {
            let skipped = counted(first_line - 1, "line");
            notices.push(format!("skipped {skipped} above the table; --skip-lines sets the number"));
        }

        let has_header = match options.header {
            Some(given) => given,
            None => has_expected(&body[0]) || is_header(&body[0], &body[1..])?,
        };
        if !has_header {
            if options.header.is_none() {
                notices.push("the first row is read as data, and the columns are named x0, x1, ...; pass --header if it holds names".into());
            }
            let names = vec![String::new(); body[0].cells.len()];
            return Ok((Self { row: None, names, first_data_line: first_line }, notices));
        }
        let (row, mut first_data_line) = (body.remove(0), first_line + 1);
        if let Some((second, below)) = body.split_first()
            && is_subheading(second, below)
        {
            notices.push(format!("skipped {}, which is part of the header", Place::Line(second.line)));
            first_data_line = body.remove(0).line + 1;
        }
        Ok((Self { names: column_names(&row, &body), row: Some(row), first_data_line }, notices))
    }

    pub fn headings(&self) -> Vec<Heading> {
        let heading = |(at, name): (usize, &String)| {
            let is_index = self.row.is_some() && at == 0 && INDEX_NAMES.contains(&&**name);
            let declared = if is_index { Declared::Index } else { Declared::Nothing };
            Heading::new(if name.is_empty() { format!("x{at}") } else { name.clone() }, declared)
        };
        self.names.iter().enumerate().map(heading).collect()
    }
}

/// The header's cells, with one added for row numbers and without those of empty columns at the end.
fn column_names(header: &Row, body: &[Row]) -> Vec<String> {
    let mut names = header.cells.clone();
    // R's write.table and pandas' to_string give their row numbers no cell in the header.
    let has_row_number = |row: &Row| {
        row.cells.len() == names.len() + 1
            && row.cells[0].parse::<u64>().is_ok()
            && !row.cell(names.len()).is_empty()
    };
    let numbers: HashSet<&str> =
        body.iter().filter(|row| has_row_number(row)).map(|row| row.cell(0)).collect();
    if body.len() > 2 && numbers.len() == body.len() && (numbers.contains("0") || numbers.contains("1")) {
        names.insert(0, String::new());
    }
    let is_void =
        |at: usize, name: &String| name.is_empty() && body.iter().all(|row| row.cell(at).is_empty());
    while names.len() > 1 && is_void(names.len() - 1, &names[names.len() - 1]) {
        names.pop();
    }
    names
}

/// The number of rows above the table: comments, and rows that fill at most half of its width.
fn title_rows(rows: &[Row], options: &ReadOptions, has_expected: impl Fn(&Row) -> bool) -> usize {
    let (width, count) = usual_width(rows);
    let is_title = |row: &&Row| {
        let is_short = if options.header == Some(false) {
            row.cells.len() == 1
        } else {
            row.filled().count() * 2 <= width
        };
        is_short || row.cell(0).starts_with('#')
    };
    let titles = rows.iter().take_while(is_title).count();
    let Some(next) = rows.get(titles).filter(|_| count * 2 > rows.len() - titles) else { return 0 };
    // Rows with many missing values are sparse too, but no header follows them.
    let header_follows = has_expected(next)
        || (!next.filled().any(|cell| is_value(cell)) && !rows[..titles].iter().any(has_expected));
    if header_follows || rows[..titles].iter().all(|row| row.cells.len() == 1) { titles } else { 0 }
}

/// Whether `first` is unlike the rows below it.
fn is_header(first: &Row, body: &[Row]) -> Result<bool> {
    let (mut values, mut recurring, mut novel) = (Vec::new(), 0, 0);
    for (at, top) in first.cells.iter().enumerate().filter(|(_, top)| !missing::is_marker(top)) {
        let below: Vec<&str> =
            body.iter().map(|row| row.cell(at)).filter(|cell| !missing::is_marker(cell)).collect();
        if is_value(top) {
            values.push(top.parse::<i64>().ok());
        } else if holds_values(body, at) {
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
        // A header that is repeated further down recurs in every column.
        (0, ..) => Ok(recurring <= novel || is_only_repeated_whole(first, body)),
        (_, 0, _) if counts_up || (ascends && novel > 0) => Ok(true),
        (_, 0, 1..) if first.filled().collect::<HashSet<_>>().len() == first.cells.len() => {
            Err(Error::data("the first row could be names or data; pass --header or --no-header")
                .at(Place::Line(first.line)))
        }
        _ => Ok(false),
    }
}

/// Whether no cell of `first` recurs in its column, other than in a few copies of the whole row.
fn is_only_repeated_whole(first: &Row, body: &[Row]) -> bool {
    let others = || body.iter().filter(|row| row.cells != first.cells);
    first.cells.len() > 2
        && others().count() * 10 >= body.len() * 9
        && others().all(|row| row.cells.iter().zip(&first.cells).all(|(cell, top)| cell != top))
}

/// Whether the row below the names is a rule of dashes, or has words such as units above every column of values.
fn is_subheading(second: &Row, below: &[Row]) -> bool {
    let is_rule = |cell: &String| cell.len() > 2 && cell.bytes().all(|byte| b"-=+:".contains(&byte));
    if !second.is_empty() && second.filled().all(is_rule) {
        return true;
    }
    let mut above_values =
        (0..second.cells.len()).filter(|&at| holds_values(below, at)).map(|at| second.cell(at));
    let n_words =
        above_values.try_fold(0, |count, cell| (!is_value(cell)).then(|| count + usize::from(is_word(cell))));
    // A word that comes again in its column is data.
    let is_unique =
        |(at, cell): (usize, &String)| !is_word(cell) || below.iter().all(|row| row.cell(at) != cell);
    n_words >= Some(2) && second.cells.iter().enumerate().all(is_unique)
}
