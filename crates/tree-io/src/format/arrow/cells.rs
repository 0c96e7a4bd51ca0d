//! From one Arrow array to cells.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, UInt32Type};
use arrow_array::{Array, ArrayRef};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, TimeUnit};

use crate::record::{Cells, Span};
use crate::value::{name, number};

type Result<T> = std::result::Result<T, ArrowError>;

/// Dates and times become seconds, other numbers `f64` if that keeps them exact, and anything else text.
pub(super) fn of(array: &ArrayRef) -> Result<Cells> {
    let kind = array.data_type();
    match kind {
        // A dictionary may serve far more rows than these.
        DataType::Dictionary(_, values) if array.as_any_dictionary().values().len() > array.len() => {
            of(&cast(array, values)?)
        }
        DataType::Dictionary(..) => coded(array),
        DataType::Date32 => seconds(array, 1, 86_400),
        DataType::Date64 => seconds(array, 1_000, 1),
        DataType::Timestamp(unit, _)
        | DataType::Duration(unit)
        | DataType::Time32(unit)
        | DataType::Time64(unit) => {
            let per_second = match unit {
                TimeUnit::Second => 1,
                TimeUnit::Millisecond => 1_000,
                TimeUnit::Microsecond => 1_000_000,
                TimeUnit::Nanosecond => 1_000_000_000,
            };
            seconds(array, per_second, 1)
        }
        _ if kind.is_floating() || kind.is_integer() => {
            let floats = cast(array, &DataType::Float64)?;
            let floats = floats.as_primitive::<Float64Type>();
            let is_exact =
                kind.is_floating() || floats.iter().flatten().all(|own| own.abs() < number::EXACT_BELOW);
            if is_exact { Ok(numbers(floats.iter())) } else { formatted(array) }
        }
        DataType::Utf8 => Ok(texts(array.as_string::<i32>())),
        DataType::LargeUtf8 => Ok(texts(array.as_string::<i64>())),
        DataType::Utf8View => Ok(texts(array.as_string_view())),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => {
            let bytes = cast(array, &DataType::LargeBinary)?;
            let text = |bytes: &[u8]| {
                str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string(), String::from)
            };
            Ok(texts(bytes.as_binary::<i64>().iter().map(|bytes| bytes.map(text))))
        }
        _ => formatted(&cast(array, &in_utc(kind))?),
    }
}

fn numbers(values: impl Iterator<Item = Option<f64>>) -> Cells {
    Cells { spans: values.map(|value| value.map_or(Span::Empty, Span::Number)).collect(), ..Cells::default() }
}

fn texts(values: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Cells {
    let mut cells = Cells::default();
    for value in values {
        let span = value.map_or(Span::Empty, |text| Span::Text(cells.store(name::trim(text.as_ref()))));
        cells.spans.push(span);
    }
    cells
}

fn seconds(array: &ArrayRef, ticks_per_unit: i64, seconds_per_unit: i64) -> Result<Cells> {
    let units = |ticks: i64| {
        (ticks / ticks_per_unit) as f64 + (ticks % ticks_per_unit) as f64 / ticks_per_unit as f64
    };
    let ticks = cast(array, &DataType::Int64)?;
    Ok(numbers(
        ticks.as_primitive::<Int64Type>().iter().map(|ticks| Some(units(ticks?) * seconds_per_unit as f64)),
    ))
}

/// The cells of a dictionary array, with an empty one added for the rows that are null.
fn coded(array: &ArrayRef) -> Result<Cells> {
    let dictionary = array.as_any_dictionary();
    let mut cells = of(dictionary.values())?;
    let (keys, null) = (cast(dictionary.keys(), &DataType::UInt32)?, cells.spans.len() as u32);
    let codes =
        keys.as_primitive::<UInt32Type>().iter().map(|key| key.map_or(null, |key| key.min(null))).collect();
    cells.spans.push(Span::Empty);
    Ok(Cells { codes: Some(codes), ..cells })
}

fn formatted(array: &ArrayRef) -> Result<Cells> {
    let (formatter, nulls) = (ArrayFormatter::try_new(array, &FormatOptions::new())?, array.logical_nulls());
    let text = |row: usize| {
        let is_null = nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
        (!is_null).then(|| formatter.value(row).try_to_string()).transpose()
    };
    Ok(texts((0..array.len()).map(text).collect::<Result<Vec<_>>>()?))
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
