//! Excel and OpenDocument workbooks.

use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible};
use jiff::SignedDuration;
use tree_core::{Error, Result};

use super::grid;
use super::guard::guarded;
use crate::options::ReadOptions;
use crate::record::{BATCH_CELLS, Cells, Place, RawTable, RowBatch, Skipped, Span, Visit};
use crate::wording::{listed, quoted};

const FORMAT: &str = "Excel workbook";

pub(super) fn table<'a>(bytes: &[u8], options: &ReadOptions, expected: &[&str]) -> Result<RawTable<'a>> {
    let (sheet, notice) = sheet(bytes, options.sheet.as_deref())?;
    let first_row = sheet.start().map_or(0, |(row, _)| row as usize);
    let (start, end) = (options.skip_lines.unwrap_or(0).saturating_sub(first_row), sheet.height());
    let step = BATCH_CELLS.div_ceil(sheet.width().max(1)).max(grid::HEAD_ROWS);
    let (sheet, n_batches) = (Arc::new(sheet), (end.saturating_sub(start) / step).max(1));
    // The last batch takes the remainder, so that it holds any footer whole.
    let batch = move |at: usize| {
        let rows = start + at * step..if at + 1 == n_batches { end } else { start + (at + 1) * step };
        Box::new(SheetRows { sheet: Arc::clone(&sheet), rows, first_row }) as Box<dyn RowBatch>
    };
    let mut table = grid::table(batch(0), (1..n_batches).map(batch).map(Ok), options, expected)?;
    table.notices.extend(notice);
    Ok(table)
}

/// The sheet with the `wanted` name or number, or else the first visible one that holds a table.
fn sheet(bytes: &[u8], wanted: Option<&str>) -> Result<(calamine::Range<Data>, Option<String>)> {
    let mut book = guarded(FORMAT, || calamine::open_workbook_auto_from_rs(Cursor::new(bytes)))
        .map_err(|_| Error::data("cannot read this Excel workbook: it is damaged, or has a password"))?;
    let sheets: Vec<_> =
        book.sheets_metadata().iter().filter(|own| own.typ == SheetType::WorkSheet).cloned().collect();
    let names = || listed(sheets.iter().map(|own| &own.name));
    let mut cells = |name: &str| guarded(FORMAT, || book.worksheet_range(name));
    if let Some(wanted) = wanted {
        let named = sheets.iter().find(|own| own.name.to_lowercase() == wanted.to_lowercase());
        let found = named.or_else(|| sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?));
        let lacking =
            || Error::usage(format!("--sheet: no sheet is named {}; there are {}", quoted(wanted), names()));
        return Ok((cells(&found.ok_or_else(lacking)?.name)?, None));
    }
    for own in sheets.iter().filter(|own| own.visible == SheetVisible::Visible) {
        let range = cells(&own.name)?;
        // A cover sheet has a title or a column of notes.
        if range.height() > 1 && range.width() > 1 {
            let notice = format!("the sheet is {}; --sheet names another of {}", quoted(&own.name), names());
            return Ok((range, (sheets.len() > 1).then_some(notice)));
        }
    }
    let first = sheets.first().ok_or_else(|| Error::data("the workbook has no sheet of cells"))?;
    Ok((cells(&first.name)?, None))
}

struct SheetRows {
    sheet: Arc<calamine::Range<Data>>,
    rows: Range<usize>,
    /// The number of empty rows above `sheet`.
    first_row: usize,
}

impl RowBatch for SheetRows {
    fn each(&self, visit: &mut Visit<'_>) -> Result<Vec<Skipped>> {
        let mut cells = Cells::default();
        for row in self.rows.clone() {
            cells.clear();
            for data in &self.sheet[row] {
                let range = match data {
                    Data::Float(number) => {
                        cells.spans.push(Span::Number(*number));
                        continue;
                    }
                    Data::String(text) => cells.store(text),
                    Data::DateTime(moment) => cells.store(&date_or_time(moment)),
                    Data::Error(_) | Data::Empty => 0..0,
                    other => cells.store(&other.to_string()),
                };
                cells.spans.push(Span::trimmed(&cells.text, range));
            }
            visit(cells.record(Place::Line(self.first_row + row + 1)))?;
        }
        Ok(Vec::new())
    }
}

/// ISO 8601. A sheet's columns have no types, so these cells are recognised from their text as in any other file.
fn date_or_time(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        return SignedDuration::from_millis((moment.as_f64() * 86_400_000.0).round() as i64).to_string();
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, milli) => {
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    }
}
