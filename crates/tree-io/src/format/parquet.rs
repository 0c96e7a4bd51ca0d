//! Parquet files.

mod file;
pub(super) mod folder;

use std::path::Path;
use std::sync::Arc;

use tree_core::Result;

use self::file::ParquetFile;
use super::arrow::Layout;
use crate::record::RawTable;

pub(super) fn file_table<'a>(path: &Path) -> Result<RawTable<'a>> {
    table(&ParquetFile::open(path)?)
}

pub(super) fn bytes_table<'a>(bytes: Vec<u8>) -> Result<RawTable<'a>> {
    table(&ParquetFile::of_bytes(bytes)?)
}

fn table<'a>(file: &ParquetFile) -> Result<RawTable<'a>> {
    let layout = Arc::new(Layout::new(file.schema(), file.first_row()?.as_ref())?);
    let batches = file.batches(layout.batch_rows())?;
    Ok(layout.table(batches, file.n_rows()))
}
