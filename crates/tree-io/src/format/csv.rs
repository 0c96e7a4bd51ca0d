//! CSV and its relatives.

mod layout;
mod split;

use tree_core::{Error, Result};

use self::layout::Layout;
use self::split::Records;
use super::text::{Chunk, Chunks};
use crate::options::ReadOptions;
use crate::record::{Batch, RawTable, Visit};
use crate::wording::counted;

pub(crate) fn table<'a>(
    head: Chunk,
    mut chunks: Chunks<'a>,
    options: &ReadOptions,
    expected: &[&str],
) -> Result<RawTable<'a>> {
    let delimiter = options.delimiter.unwrap_or_else(|| layout::delimiter(&head));
    if !delimiter.is_ascii() {
        return Err(Error::usage("the delimiter must be an ASCII character"));
    }
    let head = Records::complete(head, &mut chunks, delimiter)?;
    let Layout { headings, has_header, first_data_line, mut notices } = Layout::of(&head, options, expected)?;
    notices.extend(chunks.notice());
    let width = headings.len();
    let rest = std::iter::from_fn(move || {
        let chunk = chunks.next_chunk().transpose()?;
        Some(chunk.and_then(|chunk| Records::complete(chunk, &mut chunks, delimiter)))
    });
    let batch = move |records| Box::new(Body { records, first_data_line, width }) as Box<dyn Batch>;
    let batches = std::iter::once(Ok(head)).chain(rest).map(move |records| records.map(batch));
    Ok(RawTable {
        has_header,
        delimiter: Some(delimiter),
        notices,
        ..RawTable::new(headings, Box::new(batches))
    })
}

/// Records below the header, which must have its width.
struct Body {
    records: Records,
    first_data_line: usize,
    width: usize,
}

impl Batch for Body {
    fn each(&self, visit: &mut Visit<'_>) -> Result<()> {
        self.records.each(|line, record| {
            let found = record.spans.len();
            if line < self.first_data_line || (found < self.width && record.is_empty_from(0)) {
                Ok(())
            } else if found >= self.width && record.is_empty_from(self.width) {
                visit(record)
            } else {
                Err(Error::data(format!(
                    "the row has {}, but the table has {}; mend the row, or pass --delimiter or --skip-lines if the table was misjudged",
                    counted(found, "cell"),
                    counted(self.width, "column"),
                ))
                .at(record.place))
            }
        })
    }
}
