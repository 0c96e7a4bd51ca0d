//! From one Arrow array to cells. `arrow_cast` is built unoptimised, so only lists and other rare types go through it.

use std::borrow::Cow;
use std::cell::Cell;
use std::convert::identity;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType, Float16Type,
    Float32Type, Float64Type,
};
use arrow_array::{Array, ArrayAccessor, ArrayRef, ArrowPrimitiveType, downcast_integer_array};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, TimeUnit};

use crate::record::{Cells, Span};
use crate::value::{name, number};

type Result<T> = std::result::Result<T, ArrowError>;

const SECONDS_PER_DAY: f64 = 86_400.0;

/// Dates and times become seconds, other numbers `f64` if that keeps them exact, and anything else text.
pub(super) fn of(array: &ArrayRef) -> Result<Cells> {
    let rows = Rows { len: array.len(), nulls: array.logical_nulls(), keys: None };
    let Some(dictionary) = array.as_any_dictionary_opt() else { return rows.cells(array) };
    let values = dictionary.values();
    let rows = Rows { keys: (!values.is_empty()).then(|| dictionary.normalized_keys()), ..rows };
    // A dictionary may serve far more rows than these.
    if values.len() > array.len() {
        return rows.cells(values);
    }
    let mut cells = of(values)?;
    let codes = rows.positions().map(|at| at.unwrap_or(values.len()) as u32).collect();
    cells.spans.push(Span::Empty);
    Ok(Cells { codes: Some(codes), ..cells })
}

/// Where each row's value is in an array: at the row's own position, or at its key if the array is a dictionary.
struct Rows {
    len: usize,
    nulls: Option<NullBuffer>,
    keys: Option<Vec<usize>>,
}

impl Rows {
    fn positions(&self) -> impl Iterator<Item = Option<usize>> {
        let (nulls, keys) = (self.nulls.as_ref(), self.keys.as_deref());
        (0..self.len).map(move |row| {
            nulls.is_none_or(|nulls| nulls.is_valid(row)).then(|| keys.map_or(row, |keys| keys[row]))
        })
    }

    fn cells(&self, array: &ArrayRef) -> Result<Cells> {
        Ok(downcast_integer_array!(
            array => self.integers(|at| array.value(at) as f64, &|at| array.value(at).to_string()),
            DataType::Float16 => self.numbers::<Float16Type>(array, f64::from),
            DataType::Float32 => self.numbers::<Float32Type>(array, f64::from),
            DataType::Float64 => self.numbers::<Float64Type>(array, f64::from),
            DataType::Decimal32(..) => self.decimals::<Decimal32Type>(array),
            DataType::Decimal64(..) => self.decimals::<Decimal64Type>(array),
            DataType::Decimal128(..) => self.decimals::<Decimal128Type>(array),
            DataType::Decimal256(..) => self.decimals::<Decimal256Type>(array),
            DataType::Date32 => self.numbers::<Date32Type>(array, |days| f64::from(days) * SECONDS_PER_DAY),
            DataType::Date64 => self.seconds::<i64>(array, TimeUnit::Millisecond),
            DataType::Time32(unit) => self.seconds::<i32>(array, *unit),
            DataType::Time64(unit) => self.seconds::<i64>(array, *unit),
            DataType::Timestamp(unit, _) => self.seconds::<i64>(array, *unit),
            DataType::Duration(unit) => self.seconds::<i64>(array, *unit),
            DataType::Boolean => self.texts(array.as_boolean(), |holds| if holds { "true" } else { "false" }),
            DataType::Utf8 => self.texts(array.as_string::<i32>(), identity),
            DataType::LargeUtf8 => self.texts(array.as_string::<i64>(), identity),
            DataType::Utf8View => self.texts(array.as_string_view(), identity),
            DataType::Binary => self.texts(array.as_binary::<i32>(), escaped),
            DataType::LargeBinary => self.texts(array.as_binary::<i64>(), escaped),
            DataType::BinaryView => self.texts(array.as_binary_view(), escaped),
            DataType::FixedSizeBinary(_) => self.texts(array.as_fixed_size_binary(), escaped),
            _ => self.formatted(array)?,
        ))
    }

    fn numbers<T: ArrowPrimitiveType>(&self, array: &ArrayRef, number: impl Fn(T::Native) -> f64) -> Cells {
        let values: &[T::Native] = array.as_primitive::<T>().values();
        self.numbers_at(|at| number(values[at]))
    }

    fn numbers_at(&self, number: impl Fn(usize) -> f64) -> Cells {
        let spans = self.positions().map(|at| at.map_or(Span::Empty, |at| Span::Number(number(at))));
        Cells { spans: spans.collect(), ..Cells::default() }
    }

    fn integers(&self, number: impl Fn(usize) -> f64, text: &dyn Fn(usize) -> String) -> Cells {
        let cells = self.numbers_at(number);
        let is_rounded = |span: &Span| matches!(span, Span::Number(own) if own.abs() >= number::EXACT_BELOW);
        if cells.spans.iter().any(is_rounded) { self.texts_at(text) } else { cells }
    }

    fn seconds<T: ArrowNativeType + Into<i64>>(&self, array: &ArrayRef, unit: TimeUnit) -> Cells {
        let per_second = match unit {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1_000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => 1_000_000_000,
        };
        let data = array.to_data();
        let values = data.buffer::<T>(0);
        self.numbers_at(|at| {
            let ticks: i64 = values[at].into();
            (ticks / per_second) as f64 + (ticks % per_second) as f64 / per_second as f64
        })
    }

    fn decimals<T: DecimalType>(&self, array: &ArrayRef) -> Cells {
        let array = array.as_primitive::<T>();
        self.texts_at(|at| array.value_as_string(at))
    }

    fn texts<A: ArrayAccessor, T: AsRef<str>>(&self, array: A, text: impl Fn(A::Item) -> T) -> Cells {
        self.texts_at(|at| text(array.value(at)))
    }

    fn texts_at<T: AsRef<str>>(&self, text: impl Fn(usize) -> T) -> Cells {
        let mut cells = Cells::default();
        for at in self.positions() {
            let span = at.map_or(Span::Empty, |at| Span::Text(cells.store(name::trim(text(at).as_ref()))));
            cells.spans.push(span);
        }
        cells
    }

    fn formatted(&self, array: &ArrayRef) -> Result<Cells> {
        let array = arrow_cast::cast(array, &in_utc(array.data_type()))?;
        let (formatter, failure) = (ArrayFormatter::try_new(&array, &FormatOptions::new())?, Cell::new(None));
        let text = |at| formatter.value(at).try_to_string().map_err(|cause| failure.set(Some(cause)));
        let cells = self.texts_at(|at| text(at).unwrap_or_default());
        failure.into_inner().map_or(Ok(cells), Err)
    }
}

fn escaped(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string().into(), Cow::from)
}

/// `kind` with an offset in place of each named time zone, which the formatter has no table for.
fn in_utc(kind: &DataType) -> DataType {
    let member = |field: &FieldRef| Arc::new(Field::clone(field).with_data_type(in_utc(field.data_type())));
    match kind {
        DataType::Timestamp(unit, Some(_)) => DataType::Timestamp(*unit, Some("+00:00".into())),
        DataType::List(item) => DataType::List(member(item)),
        DataType::LargeList(item) => DataType::LargeList(member(item)),
        DataType::Map(entries, is_sorted) => DataType::Map(member(entries), *is_sorted),
        DataType::Struct(members) => DataType::Struct(members.iter().map(member).collect()),
        other => other.clone(),
    }
}
