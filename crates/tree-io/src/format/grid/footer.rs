//! The end of a table: totals and notes.

use tree_core::{Error, Result};

use super::header::Header;
use super::row::{Row, holds_values, is_word};
use crate::record::{Cell, Place, RowBatch, Skipped};
use crate::value::name;

/// Rows at the end that are looked at.
const TAIL_ROWS: usize = 60;
#[rustfmt::skip]
const TOTALS: [&str; 20] = [
    "total", "totals", "subtotal", "sum", "sums", "average", "avg", "mean", "median", "gesamt", "summe", "gesamtergebnis", "totale",
    "totaal", "totalt", "suma", "итого", "合计", "总计", "合計",
];
/// Words that may stand beside one of [`TOTALS`].
const QUALIFIERS: [&str; 7] = ["grand", "overall", "all", "rows", "records", "général", "general"];
const NOTE_WORDS: [&str; 9] =
    ["source", "sources", "note", "notes", "generated", "exported", "printed", "copyright", "quelle"];

/// The rows at the end of the last batch that are not data, from the top. `given` is their number, if it is known.
pub(super) fn find(
    grid: &(dyn RowBatch + 'static),
    header: &Header,
    given: Option<usize>,
) -> Result<Vec<Skipped>> {
    let mut rows = last_rows(grid, header, given.unwrap_or(0).saturating_add(TAIL_ROWS));
    let mut footer = Vec::new();
    while let Some(row) = rows.pop().filter(|_| given.is_none_or(|given| footer.len() < given)) {
        if row.is_empty() {
            continue;
        }
        let what = match given {
            Some(_) => "a footer",
            None if header.names.len() == 1 || rows.is_empty() => break,
            None if is_totals(&row, grid) => "a totals row",
            None if is_note(&row, &rows, header.names.len()) => "a note",
            None => break,
        };
        footer.push(Skipped { what, place: Place::Line(row.line) });
    }
    if let Some(given) = given.filter(|&given| footer.len() < given) {
        return Err(Error::usage(format!(
            "--skip-footer {given}: too many rows for a footer; remove them from the file"
        )));
    }
    footer.reverse();
    Ok(footer)
}

fn last_rows(grid: &(dyn RowBatch + 'static), header: &Header, count: usize) -> Vec<Row> {
    let (mut n_records, mut rows) = (0usize, Vec::new());
    grid.first(usize::MAX, |_| n_records += 1);
    grid.first(usize::MAX, |record| {
        n_records -= 1;
        if n_records < count && record.place.number() >= header.first_data_line {
            rows.push(Row::new(record));
        }
    });
    rows
}

/// Whether `row` has only values, beside a word such as `Total` that its column holds nowhere else.
fn is_totals(row: &Row, grid: &(dyn RowBatch + 'static)) -> bool {
    let says_total = |cell: &str| {
        let words = name::words(cell);
        let is_among = |list: &[&str], word: &String| list.contains(&word.as_str());
        words.iter().any(|word| is_among(&TOTALS, word))
            && words.iter().all(|word| is_among(&TOTALS, word) || is_among(&QUALIFIERS, word))
    };
    let words: Vec<(usize, &String)> =
        row.cells.iter().enumerate().filter(|(_, cell)| is_word(cell)).collect();
    let Some(&(at, word)) = words.first().filter(|_| words.iter().all(|(_, cell)| says_total(cell))) else {
        return false;
    };
    let mut count = 0;
    grid.first(usize::MAX, |record| {
        count += usize::from(
            at < record.spans.len() && matches!(record.cell(at), Cell::Text(text) if text == word),
        );
    });
    count == 1
}

/// Whether `row` is prose, and neither a row that was cut short nor one of mostly missing values.
fn is_note(row: &Row, above: &[Row], width: usize) -> bool {
    let first = row.cell(0);
    if !is_word(first) || above.iter().any(|other| other.cell(0) == first) {
        return false;
    }
    let is_announced = first.starts_with(['#', '*', '©', '`', '('])
        || name::words(first).first().is_some_and(|word| NOTE_WORDS.contains(&word.as_str()));
    let is_phrase = first.contains([' ', ':']);
    let is_misshapen = row.cells.len() != width || holds_values(above, 0);
    match row.filled().count() {
        1 if is_misshapen => {
            is_announced || is_phrase || holds_values(above, 0) || is_set_apart(row, above, width)
        }
        1 => is_phrase && (is_announced || is_set_apart(row, above, width)),
        // A sentence may have any number of commas.
        _ if is_announced => is_misshapen || (first.contains(':') && is_set_apart(row, above, width)),
        _ => is_misshapen && (is_phrase || row.filled().count() < width) && is_set_apart(row, above, width),
    }
}

/// Whether a blank line divides `row`, and any other sparse rows just above it, from the table.
fn is_set_apart(row: &Row, above: &[Row], width: usize) -> bool {
    let mut line = row.line;
    for other in above.iter().rev() {
        if other.is_empty() || other.line + 1 < line {
            return true;
        } else if other.filled().count() >= width {
            break;
        }
        line = other.line;
    }
    false
}
