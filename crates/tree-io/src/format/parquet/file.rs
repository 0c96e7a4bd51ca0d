//! Decoding one file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef, TimeUnit};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::reader::ChunkReader;
use tree_core::Result;

use crate::format::guard::guarded;
use crate::source::unreadable;

const FORMAT: &str = "Parquet file";

pub(super) struct ParquetFile {
    storage: Storage,
    metadata: ArrowReaderMetadata,
}

/// A path is opened anew for each reading, as a folder may have more files than a process may keep open.
enum Storage {
    Path(PathBuf),
    Bytes(Bytes),
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(unreadable)?;
        Ok(Self { metadata: guarded(FORMAT, || metadata(&file))?, storage: Storage::Path(path.to_owned()) })
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Result<Self> {
        let bytes = Bytes::from(bytes);
        Ok(Self { metadata: guarded(FORMAT, || metadata(&bytes))?, storage: Storage::Bytes(bytes) })
    }

    pub fn schema(&self) -> &SchemaRef {
        self.metadata.schema()
    }

    pub fn n_rows(&self) -> usize {
        usize::try_from(self.metadata.metadata().file_metadata().num_rows()).unwrap_or(0)
    }

    /// A batch of one row, if any column is ordered. It has the writer's own dictionaries, which a batch that spans
    /// two row groups does not.
    pub fn first_row(&self) -> Result<Option<RecordBatch>> {
        if self.schema().flattened_fields().iter().any(|field| field.dict_is_ordered() == Some(true)) {
            self.batches(1)?.next().transpose()
        } else {
            Ok(None)
        }
    }

    pub fn batches(
        &self,
        batch_rows: usize,
    ) -> Result<impl Iterator<Item = Result<RecordBatch>> + Send + use<>> {
        let mut reader = Some(match &self.storage {
            Storage::Path(path) => self.reader(File::open(path).map_err(unreadable)?, batch_rows)?,
            Storage::Bytes(bytes) => self.reader(bytes.clone(), batch_rows)?,
        });
        Ok(std::iter::from_fn(move || {
            // A reader that has failed is not asked again.
            let mut own = reader.take()?;
            let batch = guarded(FORMAT, || own.next().transpose()).transpose()?;
            reader = batch.is_ok().then_some(own);
            Some(batch)
        }))
    }

    fn reader(
        &self,
        input: impl ChunkReader + 'static,
        batch_rows: usize,
    ) -> Result<ParquetRecordBatchReader> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(input, self.metadata.clone());
        guarded(FORMAT, || builder.with_batch_size(batch_rows).build())
    }
}

/// The footer. INT96 timestamps are read as microseconds, since nanoseconds end in the year 2262.
fn metadata(input: &impl ChunkReader) -> std::result::Result<ArrowReaderMetadata, ParquetError> {
    let found = ArrowReaderMetadata::load(input, ArrowReaderOptions::new())?;
    let mut is_int96 =
        found.parquet_schema().columns().iter().map(|column| column.physical_type() == Type::INT96);
    if !is_int96.clone().any(|holds| holds) {
        return Ok(found);
    }
    let fields: Vec<_> = found.schema().fields().iter().map(|field| widened(field, &mut is_int96)).collect();
    let schema = Schema::new_with_metadata(fields, found.schema().metadata().clone());
    ArrowReaderMetadata::try_new(
        Arc::clone(found.metadata()),
        ArrowReaderOptions::new().with_schema(schema.into()),
    )
}

/// `is_int96` has an item for each leaf column, in the order of this walk.
fn widened(field: &FieldRef, is_int96: &mut dyn Iterator<Item = bool>) -> FieldRef {
    let kind = match field.data_type() {
        DataType::Struct(members) => {
            DataType::Struct(members.iter().map(|own| widened(own, is_int96)).collect())
        }
        DataType::List(item) => DataType::List(widened(item, is_int96)),
        DataType::LargeList(item) => DataType::LargeList(widened(item, is_int96)),
        DataType::FixedSizeList(item, length) => DataType::FixedSizeList(widened(item, is_int96), *length),
        DataType::Map(entries, is_sorted) => DataType::Map(widened(entries, is_int96), *is_sorted),
        _ if is_int96.next() == Some(true) => DataType::Timestamp(TimeUnit::Microsecond, None),
        other => other.clone(),
    };
    Arc::new(Field::clone(field).with_data_type(kind))
}
