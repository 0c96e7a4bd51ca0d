//! File formats. Each is told from its content, and read into a [`RawTable`].

mod archive;
mod arff;
#[cfg(feature = "arrow")]
mod arrow;
mod csv;
mod foreign;
mod grid;
#[cfg(any(feature = "excel", feature = "parquet"))]
mod guard;
mod json_lines;
#[cfg(feature = "parquet")]
mod parquet;
mod text;
#[cfg(feature = "excel")]
mod workbook;

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use foldhash::{HashMap, HashSet};
use tree_core::{Error, Result};

use self::archive::Archive;
#[cfg(feature = "arrow")]
pub use self::arrow::TYPE_KEY as ARROW_TYPE_KEY;
use self::text::{Chunk, Chunks};
use crate::options::ReadOptions;
use crate::record::RawTable;
use crate::source::{Reader, Source, read_all, unreadable};
use crate::wording::quoted;

/// Layers of compression, as in a gzip file inside a zip archive.
const MOST_LAYERS: usize = 3;

/// What a source holds once it is unpacked.
enum Content<'a> {
    Text(Chunk, Chunks<'a>),
    Workbook(Vec<u8>),
    #[cfg_attr(not(feature = "arrow"), allow(dead_code))]
    Table(RawTable<'a>),
}

/// Opens the table in `source`. A first row that holds any of the `expected` names is its header.
pub(crate) fn open<'a>(source: &'a Source, options: &ReadOptions, expected: &[&str]) -> Result<RawTable<'a>> {
    let mut notices = Vec::new();
    let mut table = match content(source, options, &mut notices)? {
        #[cfg(feature = "excel")]
        Content::Workbook(bytes) => workbook::table(&bytes, options, expected)?,
        #[cfg(not(feature = "excel"))]
        Content::Workbook(_bytes) => return Err(needs_feature("a workbook", "excel")),
        _ if options.sheet.is_some() => {
            return Err(Error::usage("this is no workbook, so --sheet has no meaning"));
        }
        Content::Table(table) => table,
        Content::Text(head, chunks) => {
            notices.extend(chunks.notice());
            if arff::begins(&head.text) || source.to_string().to_lowercase().ends_with(".arff") {
                arff::table(head, chunks)?
            } else if json_lines::begins(&head.text) {
                json_lines::table(head, chunks)?
            } else {
                foreign::check_text(&head.text)?;
                csv::table(head, chunks, options, expected)?
            }
        }
    };
    table.notices.extend(notices);
    number_repeated_names(&mut table);
    Ok(table)
}

/// The number of rows, if `source` is ARFF. Sparse rows are far quicker to count than to read.
pub(crate) fn count_sparse_rows(source: &Source, options: &ReadOptions) -> Result<Option<usize>> {
    match content(source, options, &mut Vec::new())? {
        Content::Text(head, chunks) if arff::begins(&head.text) => arff::count_rows(head, chunks).map(Some),
        _ => Ok(None),
    }
}

fn content<'a>(source: &'a Source, options: &ReadOptions, notices: &mut Vec<String>) -> Result<Content<'a>> {
    let mut reader: Reader<'a> = match source {
        #[cfg(feature = "arrow")]
        Source::Arrow { batches, schema, .. } => return arrow::table(schema, batches).map(Content::Table),
        #[cfg(feature = "parquet")]
        Source::File(path) if path.is_dir() => return parquet::folder::table(path).map(Content::Table),
        #[cfg(not(feature = "parquet"))]
        Source::File(path) if path.is_dir() => return Err(needs_feature("a folder", "parquet")),
        _ => source.reader().map_err(unreadable)?,
    };
    for layer in 0..=MOST_LAYERS {
        let start;
        (start, reader) = peek(reader).map_err(unreadable)?;
        reader = match start[..] {
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(reader)),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => match archive::open(read_all(reader)?)? {
                Archive::Workbook(bytes) => return Ok(Content::Workbook(bytes)),
                Archive::File { name, bytes } => {
                    notices.push(format!("the table is {}, from the archive", quoted(&name)));
                    Box::new(Cursor::new(bytes))
                }
            },
            [0xd0, 0xcf, 0x11, 0xe0, ..] => return read_all(reader).map(Content::Workbook),
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1', 0x15, ..] => {
                return match source {
                    Source::File(path) if layer == 0 && path.is_file() => parquet::file_table(path),
                    // Parquet is read from its end.
                    _ => parquet::bytes_table(read_all(reader)?),
                }
                .map(Content::Table);
            }
            #[cfg(not(feature = "parquet"))]
            [b'P', b'A', b'R', b'1', 0x15, ..] if layer < MOST_LAYERS => {
                return Err(needs_feature("Parquet", "parquet"));
            }
            _ => {
                foreign::check_bytes(&start)?;
                let mut chunks = Chunks::new(reader, options.encoding.as_deref())?;
                return Ok(Content::Text(chunks.head(options.skip_lines.unwrap_or(0))?, chunks));
            }
        };
    }
    Err(Error::data(format!("this is packed more than {MOST_LAYERS} times over; unpack it")))
}

#[cfg(not(all(feature = "excel", feature = "parquet")))]
fn needs_feature(what: &str, feature: &str) -> Error {
    Error::data(format!("this is {what}; build with the `{feature}` feature to read it"))
}

/// The first bytes, and a reader that still begins with them.
fn peek(mut reader: Reader<'_>) -> io::Result<(Vec<u8>, Reader<'_>)> {
    let mut start = Vec::new();
    reader.by_ref().take(512).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

/// Renames a second `x` to `x.1`, and so on, as pandas does.
fn number_repeated_names(table: &mut RawTable<'_>) {
    let taken: HashSet<String> = table.headings.iter().map(|heading| heading.name.clone()).collect();
    let (mut last_numbers, mut renamed) = (HashMap::default(), Vec::new());
    for heading in &mut table.headings {
        let Some(number) = last_numbers.get_mut(&heading.name) else {
            last_numbers.insert(heading.name.clone(), 0usize);
            continue;
        };
        let numbered = |number: usize| format!("{}.{number}", heading.name);
        *number =
            (*number + 1..).find(|&next| !taken.contains(&numbered(next))).expect("the numbers never end");
        heading.name = numbered(*number);
        renamed.push(&*heading.name);
    }
    if !renamed.is_empty() {
        table
            .notices
            .push(format!("repeated column names are numbered: {}", crate::wording::listed(renamed)));
    }
}
