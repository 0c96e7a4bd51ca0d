//! Finding the table in a grid of cells, as CSV files and sheets hold them: its header, and the rows that are not data.

mod footer;
mod header;
mod row;

use std::sync::Arc;

use tree_core::{Error, Result};

use self::header::Header;
#[cfg(feature = "excel")]
pub(super) use self::row::HEAD_ROWS;
pub(super) use self::row::{Row, first_rows, is_value, usual_width};
use crate::options::ReadOptions;
use crate::record::{Batch, Cell, RawTable, Record, RowBatch, Skipped, Visit};
use crate::wording::counted;

/// The table in `head` and the batches after it, whose records may have any width. The last batch must hold any
/// footer whole.
pub(super) fn table<'a>(
    head: Box<dyn RowBatch>,
    rest: impl Iterator<Item = Result<Box<dyn RowBatch>>> + Send + 'a,
    options: &ReadOptions,
    expected: &[&str],
) -> Result<RawTable<'a>> {
    let (header, notices) = Header::find(first_rows(&*head), options, expected)?;
    let (headings, has_header, header) = (header.headings(), header.row.is_some(), Arc::new(header));
    let (mut grids, given_footer) = (std::iter::once(Ok(head)).chain(rest).peekable(), options.skip_footer);
    let batches = std::iter::from_fn(move || {
        let (grid, is_last) = (grids.next()?, grids.peek().is_none());
        Some(grid.and_then(|grid| {
            let footer = if is_last { footer::find(&*grid, &header, given_footer)? } else { Vec::new() };
            Ok(Batch::ByRow(Box::new(Body { grid, header: Arc::clone(&header), footer })))
        }))
    });
    // With --no-header, the user counts on one prediction for each line.
    let has_spacing = options.header != Some(false);
    Ok(RawTable { has_header, has_spacing, notices, ..RawTable::new(headings, batches) })
}

/// The records between the header and the footer, which must have the header's width.
struct Body {
    grid: Box<dyn RowBatch>,
    header: Arc<Header>,
    footer: Vec<Skipped>,
}

impl Body {
    /// Files that were joined end to end have a header each.
    fn repeats_header(&self, record: Record<'_>) -> bool {
        let is_name = |(at, name): (usize, &String)| match record.cell(at) {
            Cell::Text(text) => text == name,
            other => other.to_text() == *name,
        };
        // Names that are numbers can be a row of data too.
        self.header.row.as_ref().is_some_and(|row| {
            row.cells.len() > 1
                && record.spans.len() >= row.cells.len()
                && row.cells.iter().enumerate().all(is_name)
                && !row.filled().all(|name| is_value(name))
        })
    }
}

impl RowBatch for Body {
    fn each(&self, visit: &mut Visit<'_>) -> Result<Vec<Skipped>> {
        let (width, mut skipped) = (self.header.names.len(), Vec::new());
        let lines =
            self.header.first_data_line..self.footer.first().map_or(usize::MAX, |row| row.place.number());
        self.grid.each(&mut |record| {
            let found = record.spans.len();
            if !lines.contains(&record.place.number()) || (found < width && record.is_empty_from(0)) {
                Ok(())
            } else if self.repeats_header(record) {
                skipped.push(Skipped { what: "a repeated header", place: record.place });
                Ok(())
            } else if found >= width && record.is_empty_from(width) {
                visit(record)
            } else {
                Err(Error::data(format!(
                    "the row has {}, but the table has {}; mend the row, or pass --delimiter, --skip-lines or --skip-footer if the table was misjudged",
                    counted(found, "cell"),
                    counted(width, "column"),
                ))
                .at(record.place))
            }
        })?;
        skipped.extend_from_slice(&self.footer);
        Ok(skipped)
    }
}
