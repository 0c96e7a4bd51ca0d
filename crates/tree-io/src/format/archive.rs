//! Zip archives that hold one table.

use std::io::Cursor;

use tree_core::{Error, Result};
use zip::ZipArchive;

use crate::limits;
use crate::source::read_all;
use crate::wording::listed;

/// Entries that make an archive a workbook: xlsx, xlsb or ods.
const WORKBOOK_PARTS: [&str; 3] = ["xl/workbook.xml", "xl/workbook.bin", "content.xml"];
/// Parts of the names of files that describe a table.
const DOCUMENTS: [&str; 9] =
    ["readme", "license", "licence", "citation", ".names", ".md", ".pdf", ".htm", ".doc"];

pub(super) enum Archive {
    Workbook(Vec<u8>),
    File { name: String, bytes: Vec<u8> },
}

pub(super) fn open(bytes: Vec<u8>) -> Result<Archive> {
    let damaged = |cause| Error::data(format!("cannot read this zip archive or Excel workbook: {cause}"));
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).map_err(damaged)?;
    let (mut files, mut unpacked) = (Vec::new(), 0usize);
    for at in 0..archive.len() {
        let entry = archive.by_index_raw(at).map_err(damaged)?;
        unpacked = unpacked.saturating_add(usize::try_from(entry.size()).unwrap_or(usize::MAX));
        let name = entry.name().map_err(damaged)?;
        let is_hidden = |part: &str| part == "__MACOSX" || (part.starts_with('.') && part != ".");
        if entry.is_file() && !name.split('/').any(is_hidden) {
            files.push((at, name.into_owned()));
        }
    }
    limits::UNPACKED.check(unpacked)?;
    if files.iter().any(|(_, name)| WORKBOOK_PARTS.contains(&&**name)) {
        return Ok(Archive::Workbook(bytes));
    }
    let mut tables: Vec<_> = files
        .iter()
        .filter(|(_, name)| !DOCUMENTS.iter().any(|part| name.to_lowercase().contains(part)))
        .collect();
    if tables.is_empty() {
        tables.extend(&files);
    }
    match tables[..] {
        [(at, name)] => Ok(Archive::File {
            name: name.clone(),
            bytes: read_all(archive.by_index(*at).map_err(damaged)?)?,
        }),
        [] => Err(Error::data("this zip archive is empty")),
        _ => Err(Error::data(format!(
            "this zip archive holds {} files, where one table is needed: {}; unpack it, and name one",
            tables.len(),
            listed(tables.iter().map(|(_, name)| name))
        ))),
    }
}
