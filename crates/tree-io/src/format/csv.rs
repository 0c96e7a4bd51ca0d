//! CSV and its relatives, whitespace tables included.

mod delimiter;
mod split;

use tree_core::{Error, Result};

use self::split::{Delimiter, Records};
use super::grid;
use super::text::{Chunk, Chunks};
use crate::options::ReadOptions;
use crate::record::{RawTable, RowBatch};

pub(super) fn table<'a>(
    head: Chunk,
    mut chunks: Chunks<'a>,
    options: &ReadOptions,
    expected: &[&str],
) -> Result<RawTable<'a>> {
    if options.delimiter.is_some_and(|given| !given.is_ascii() || b"\"\r\n".contains(&given)) {
        return Err(Error::usage("the delimiter must be an ASCII character other than a quote"));
    }
    let delimiter = delimiter::choose(&head, options, expected);
    let head = Records::complete(head, &mut chunks, delimiter)?;
    let (width, _) = grid::usual_width(&grid::first_rows(&head));
    let checked = move |records: Records| {
        records.check_swallowed_rows(width)?;
        Ok(Box::new(records) as Box<dyn RowBatch>)
    };
    let rest = std::iter::from_fn(move || {
        let chunk = chunks.next()?;
        Some(chunk.and_then(|chunk| checked(Records::complete(chunk, &mut chunks, delimiter)?)))
    });
    let table = grid::table(checked(head)?, rest, options, expected)?;
    Ok(RawTable { has_semicolons: delimiter == Delimiter::Byte(b';'), ..table })
}
