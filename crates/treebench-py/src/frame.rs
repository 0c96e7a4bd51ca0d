//! Frames on their way to the reader that files go through.

use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, LargeStringArray, RecordBatch,
    RecordBatchOptions, RecordBatchReader, make_array,
};
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};
use numpy::{PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use tree_core::Error;
use tree_io::{ARROW_TYPE_KEY, Source};

use crate::error::Result;

/// Python's `Frame`: the columns of an Arrow stream, if it has one, and then its own.
#[derive(FromPyObject)]
pub struct Frame<'py> {
    names: Vec<String>,
    stream: Option<Bound<'py, PyAny>>,
    columns: Vec<Column<'py>>,
}

/// Python's `Column`. pandas offers a stream only through pyarrow, and only if no column mixes types.
#[derive(FromPyObject)]
struct Column<'py> {
    kind: String,
    values: Values<'py>,
    texts: Vec<String>,
}

#[derive(FromPyObject)]
enum Values<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// NumPy's dates or durations. The least integer is a missing value.
    Ticks(PyReadonlyArray1<'py, i64>),
    /// Positions in `texts`. A negative one is a missing value.
    Codes(PyReadonlyArray1<'py, i32>),
}

impl Frame<'_> {
    /// The frame as a source that messages call `name`.
    pub fn source(&self, name: &str) -> Result<Source> {
        let (schema, mut batches) = match &self.stream {
            Some(stream) => imported(stream)?,
            None => (Schema::empty(), Vec::new()),
        };
        let own = self
            .columns
            .iter()
            .map(Column::array)
            .collect::<std::result::Result<Vec<_>, _>>()
            .map_err(fault)?;
        if self.stream.is_none() {
            let n_rows =
                RecordBatchOptions::new().with_row_count(Some(self.columns.first().map_or(0, Column::len)));
            batches.push(
                RecordBatch::try_new_with_options(Arc::new(Schema::empty()), Vec::new(), &n_rows)
                    .map_err(fault)?,
            );
        }
        let n_rows: usize = batches.iter().map(RecordBatch::num_rows).sum();
        if let Some((_, array)) = own.iter().find(|(_, array)| array.len() != n_rows) {
            return Err(Error::data(format!(
                "{name} has {n_rows} rows but {} labels; give one per row",
                array.len()
            ))
            .into());
        }
        let fields = schema
            .fields()
            .iter()
            .map(|field| Field::clone(field))
            .chain(own.iter().map(|(field, _)| field.clone()));
        let fields: Vec<Field> = fields.zip(&self.names).map(|(field, name)| field.with_name(name)).collect();
        let schema = Arc::new(Schema::new_with_metadata(fields, schema.metadata().clone()));
        let mut start = 0;
        for batch in &mut batches {
            let n_rows = batch.num_rows();
            let arrays = batch
                .columns()
                .iter()
                .cloned()
                .chain(own.iter().map(|(_, array)| array.slice(start, n_rows)));
            let options = RecordBatchOptions::new().with_row_count(Some(n_rows));
            *batch = RecordBatch::try_new_with_options(Arc::clone(&schema), arrays.collect(), &options)
                .map_err(fault)?;
            start += n_rows;
        }
        Ok(Source::Arrow { name: name.to_owned(), schema, batches })
    }
}

/// What an object offers through Arrow's C interface. No cell is copied.
fn imported(frame: &Bound<'_, PyAny>) -> Result<(Schema, Vec<RecordBatch>)> {
    let capsule = frame.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>().map_err(PyErr::from)?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: By Arrow's protocol, a capsule of this name holds an `ArrowArrayStream`. It is alive and ours alone, and
    // `from_raw` marks it as released, so the capsule does not release it again.
    let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) }.map_err(fault)?;
    Ok((Schema::clone(&reader.schema()), reader.collect::<std::result::Result<_, _>>().map_err(fault)?))
}

fn fault(cause: ArrowError) -> Error {
    Error::data(format!("cannot read the frame: {cause}"))
}

impl Column<'_> {
    fn len(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Ticks(values) => values.len(),
            Values::Codes(values) => values.len(),
        }
    }

    fn array(&self) -> std::result::Result<(Field, ArrayRef), ArrowError> {
        let array: ArrayRef = match &self.values {
            Values::Numbers(numbers) => Arc::new(Float64Array::from(numbers.as_array().to_vec())),
            Values::Ticks(ticks) => {
                let ticks = Int64Array::from_iter(
                    ticks.as_array().iter().map(|&own| (own != i64::MIN).then_some(own)),
                );
                make_array(ticks.into_data().into_builder().data_type(self.temporal_type()).build()?)
            }
            Values::Codes(codes) => {
                let codes =
                    Int32Array::from_iter(codes.as_array().iter().map(|&code| (code >= 0).then_some(code)));
                Arc::new(DictionaryArray::try_new(
                    codes,
                    Arc::new(LargeStringArray::from_iter_values(&self.texts)),
                )?)
            }
        };
        let field =
            Field::new("", array.data_type().clone(), true).with_dict_is_ordered(self.kind == "ordered");
        let hint = ["text", "unknown"]
            .contains(&&*self.kind)
            .then(|| (ARROW_TYPE_KEY.to_owned(), self.kind.clone()));
        Ok((field.with_metadata(std::collections::HashMap::from_iter(hint)), array))
    }

    /// From NumPy's name of it, such as `datetime64[ns]`.
    fn temporal_type(&self) -> DataType {
        let unit = match self.kind.split_once('[').map(|(_, unit)| unit) {
            Some("ns]") => TimeUnit::Nanosecond,
            Some("us]") => TimeUnit::Microsecond,
            Some("ms]") => TimeUnit::Millisecond,
            _ => TimeUnit::Second,
        };
        if self.kind.starts_with("datetime") {
            DataType::Timestamp(unit, None)
        } else {
            DataType::Duration(unit)
        }
    }
}
