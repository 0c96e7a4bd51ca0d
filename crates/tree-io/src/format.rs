//! File formats. Each is read into a [`RawTable`].

mod arff;
mod csv;
#[cfg(feature = "parquet")]
mod parquet;
mod text;

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use tree_core::{Error, Result};

use self::text::Chunks;
use crate::options::ReadOptions;
use crate::record::RawTable;
use crate::source::{Reader, Source, unreadable};

/// The first bytes of files that are given by mistake.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a zip archive or an Excel workbook; unpack it, or save it as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (b"BZh9", "compressed with bzip2; unpack it"),
    (b"\xfd7zXZ", "compressed with xz; unpack it"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it"),
    (b"TREEBNCH", "a model, where data is needed; check the order of the arguments"),
    (b"[{\"", "JSON; convert it to CSV"),
];

/// Opens the table. A first row that holds any of the `expected` names is its header.
pub(crate) fn open<'a>(source: &'a Source, options: &ReadOptions, expected: &[&str]) -> Result<RawTable<'a>> {
    let (mut start, mut reader) = source.reader().and_then(peek).map_err(unreadable)?;
    let is_packed = start.starts_with(b"\x1f\x8b");
    if is_packed {
        (start, reader) = peek(Box::new(MultiGzDecoder::new(reader))).map_err(unreadable)?;
    }
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(Error::data(format!("this is {what}")));
    }
    if start.starts_with(b"PAR1\x15") {
        #[cfg(feature = "parquet")]
        return parquet::table(source, reader, is_packed);
        #[cfg(not(feature = "parquet"))]
        return Err(Error::data("this is Parquet; build with the `parquet` feature to read it"));
    }
    let mut chunks = Chunks::new(reader, options.encoding.as_deref())?;
    let head = chunks.head(options.skip_lines.unwrap_or(0))?;
    if arff::begins(&head.text) || source.to_string().to_lowercase().ends_with(".arff") {
        arff::table(head, chunks)
    } else {
        csv::table(head, chunks, options, expected)
    }
}

/// The first bytes, and a reader that still begins with them.
fn peek(mut reader: Reader<'_>) -> io::Result<(Vec<u8>, Reader<'_>)> {
    let mut start = Vec::new();
    reader.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}
