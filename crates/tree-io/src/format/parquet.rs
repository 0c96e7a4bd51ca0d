//! Parquet, through Arrow.

use std::cell::Cell;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;
use tree_core::{Error, Result};

use crate::record::{BATCH_CELLS, Batch, Declared, Heading, Place, RawTable, Record, Span, Visit};
use crate::source::Source;
use crate::source::{Reader, unreadable};

/// Parquet is read from its end, so all but a plain file is taken into memory through `reader`.
pub(crate) fn table<'a>(source: &Source, mut reader: Reader<'_>, is_packed: bool) -> Result<RawTable<'a>> {
    match source {
        Source::File(path) if path.is_file() && !is_packed => open(File::open(path).map_err(unreadable)?),
        _ => {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map_err(unreadable)?;
            open(bytes::Bytes::from(bytes))
        }
    }
}

fn damaged(cause: impl Display) -> Error {
    Error::data(format!("cannot read this Parquet file: {cause}"))
}

/// The decoder panics on some damaged files. This makes that an error, and keeps the panic off stderr.
fn guarded<T, E: Display>(decode: impl FnOnce() -> std::result::Result<T, E>) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                report(info)
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(false);
    outcome.map_err(|_| damaged("it is damaged"))?.map_err(damaged)
}

fn open<'a>(file: impl ChunkReader + 'static) -> Result<RawTable<'a>> {
    let builder = guarded(|| ParquetRecordBatchReaderBuilder::try_new(file))?;
    let heading = |field: &arrow_schema::FieldRef| Heading {
        name: field.name().clone(),
        declared: match field.data_type() {
            _ if field.name().starts_with("__index_level_") => Declared::Index,
            DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => Declared::Dates,
            DataType::Boolean | DataType::Dictionary(..) => Declared::Names,
            kind if kind.is_numeric() || kind.is_temporal() => Declared::Numbers,
            _ => Declared::Text,
        },
    };
    let headings: Vec<Heading> = builder.schema().fields().iter().map(heading).collect();
    let batch_rows = BATCH_CELLS.div_ceil(headings.len().max(1));
    let (mut reader, mut next_row) = (Some(guarded(|| builder.with_batch_size(batch_rows).build())?), 0);
    let batches = std::iter::from_fn(move || {
        // A reader that has failed is not asked again.
        let mut own = reader.take()?;
        let batch = guarded(|| own.next().transpose()).transpose()?;
        Some(batch.map(|batch| {
            let first_row = next_row;
            (reader, next_row) = (Some(own), first_row + batch.num_rows());
            Box::new(Rows { batch, first_row }) as _
        }))
    });
    Ok(RawTable::new(headings, Box::new(batches)))
}

struct Rows {
    batch: RecordBatch,
    first_row: usize,
}

/// Dates as seconds, other numbers as `f64` if that keeps them exact, and anything else as it is.
fn as_numbers(column: &ArrayRef) -> std::result::Result<Option<Vec<f64>>, ArrowError> {
    let floats = |column: &dyn Array| -> std::result::Result<Vec<f64>, ArrowError> {
        Ok(cast(column, &DataType::Float64)?.as_primitive::<Float64Type>().values().to_vec())
    };
    let per_second = match column.data_type() {
        DataType::Date32 => {
            return Ok(Some(
                floats(&cast(column, &DataType::Int64)?)?.iter().map(|days| days * 86_400.0).collect(),
            ));
        }
        DataType::Date64 => 1_000,
        DataType::Timestamp(unit, _)
        | DataType::Duration(unit)
        | DataType::Time32(unit)
        | DataType::Time64(unit) => match unit {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1_000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => 1_000_000_000,
        },
        kind if kind.is_numeric() => {
            let is_exact = |numbers: &Vec<f64>| {
                !kind.is_integer()
                    || numbers.iter().all(|number| number.abs() < crate::value::number::EXACT_BELOW)
            };
            return Ok(Some(floats(column)?).filter(is_exact));
        }
        _ => return Ok(None),
    };
    let seconds = |ticks: &i64| (ticks / per_second) as f64 + (ticks % per_second) as f64 / per_second as f64;
    Ok(Some(
        cast(column, &DataType::Int64)?.as_primitive::<Int64Type>().values().iter().map(seconds).collect(),
    ))
}

impl Batch for Rows {
    fn each(&self, visit: &mut Visit<'_>) -> Result<()> {
        enum Cells<'a> {
            Numbers(Vec<f64>),
            Text(ArrayFormatter<'a>),
        }
        let mut columns = Vec::new();
        for column in self.batch.columns() {
            let cells = match as_numbers(column).map_err(damaged)? {
                Some(numbers) => Cells::Numbers(numbers),
                None => Cells::Text(ArrayFormatter::try_new(column, &FormatOptions::new()).map_err(damaged)?),
            };
            columns.push((cells, column.logical_nulls()));
        }
        let (mut text, mut cell, mut spans) = (String::new(), String::new(), Vec::new());
        for row in 0..self.batch.num_rows() {
            text.clear();
            spans.clear();
            for (cells, nulls) in &columns {
                spans.push(match cells {
                    _ if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => Span::Empty,
                    Cells::Numbers(numbers) => Span::Number(numbers[row]),
                    Cells::Text(formatter) => {
                        cell.clear();
                        formatter.value(row).write(&mut cell).map_err(damaged)?;
                        Span::append(&mut text, cell.trim())
                    }
                });
            }
            visit(Record { place: Place::Row(self.first_row + row), text: &text, spans: &spans })?;
        }
        Ok(())
    }
}
