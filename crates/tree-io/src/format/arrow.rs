//! Arrow's record batches: what Parquet files and Python's frames are read through.

mod cells;
mod period;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use tree_core::{Error, Result};

use self::period::Period;
use crate::record::{BATCH_CELLS, Batch, Cells, ColumnBatch, Declared, Heading, RawTable};
use crate::value::{name, number};
use crate::wording::quoted;

/// The key in a field's metadata that overrules its type: `text` for a dictionary that merely stores plain text
/// compactly, and `unknown` for cells of mixed types, which are judged as those of a CSV file are.
pub const TYPE_KEY: &str = "treebench.type";

pub(super) fn table<'a>(schema: &Schema, batches: &'a [RecordBatch]) -> Result<RawTable<'a>> {
    let layout = Arc::new(Layout::new(schema, batches.first())?);
    let step = layout.batch_rows();
    let pieces = batches.iter().flat_map(move |batch| {
        (0..batch.num_rows())
            .step_by(step)
            .map(move |start| batch.slice(start, step.min(batch.num_rows() - start)))
    });
    let n_rows = batches.iter().map(RecordBatch::num_rows).sum();
    Ok(layout.table(pieces.map(Ok), n_rows))
}

/// The columns of a table. Each member of a struct is one, with a name such as `address.city`.
pub(super) struct Layout {
    headings: Vec<Heading>,
    leaves: Vec<Leaf>,
}

struct Leaf {
    /// The position of the field, and then that of the member in each struct on the way.
    path: Vec<usize>,
    period: Option<Period>,
}

impl Layout {
    /// The `first` batch holds the categories of ordered columns.
    pub fn new(schema: &Schema, first: Option<&RecordBatch>) -> Result<Self> {
        let index_names = pandas_index(schema);
        let (mut headings, mut leaves) = (Vec::new(), Vec::new());
        let top =
            schema.fields().iter().enumerate().map(|(at, field)| (field, field.name().clone(), vec![at]));
        let mut pending: Vec<_> = top.rev().collect();
        while let Some((field, name, path)) = pending.pop() {
            if let DataType::Struct(members) = field.data_type() {
                let members = members.iter().enumerate().rev();
                pending.extend(
                    members
                        .map(|(at, own)| (own, format!("{name}.{}", own.name()), [&*path, &[at]].concat())),
                );
                continue;
            }
            let leaf = Leaf { path, period: Period::of(field) };
            let mut heading =
                Heading::new(name::trim(&name), leaf.period.map_or(declared(field), Period::declared));
            if name.starts_with("__index_level_") || index_names.contains(&name) {
                heading.declared = Declared::Index;
            } else if let Some(first) = first.filter(|_| heading.declared == Declared::Ordered) {
                add_levels(&mut heading, &leaf.array(first)?)?;
            }
            headings.push(heading);
            leaves.push(leaf);
        }
        Ok(Self { headings, leaves })
    }

    /// The number of rows that suits one batch. Each column of a batch has a cost of its own, so it is not too few.
    pub fn batch_rows(&self) -> usize {
        BATCH_CELLS.div_ceil(self.leaves.len().max(1)).max(64)
    }

    pub fn table<'a>(
        self: Arc<Self>,
        batches: impl Iterator<Item = Result<RecordBatch>> + Send + 'a,
        n_rows: usize,
    ) -> RawTable<'a> {
        let (headings, mut next_row) = (self.headings.clone(), 0);
        let numbered = batches.map(move |batch| {
            let (batch, first_row) = (batch?, next_row);
            next_row += batch.num_rows();
            Ok(Batch::ByColumn(Box::new(Columns { batch, first_row, layout: Arc::clone(&self) })))
        });
        RawTable { n_rows: Some(n_rows), ..RawTable::new(headings, numbered) }
    }
}

fn declared(field: &Field) -> Declared {
    match (field.metadata().get(TYPE_KEY).map(String::as_str), field.data_type()) {
        (Some("text"), _) => Declared::Text,
        (Some("unknown"), _) | (_, DataType::Null) => Declared::Nothing,
        (_, DataType::Date32 | DataType::Date64 | DataType::Timestamp(..)) => Declared::Dates,
        (_, DataType::Time32(_) | DataType::Time64(_) | DataType::Duration(_)) => Declared::Times,
        (_, DataType::Dictionary(_, values)) if values.is_temporal() => {
            declared(&Field::new("", (**values).clone(), true))
        }
        (_, DataType::Dictionary(..)) if field.dict_is_ordered() != Some(true) => Declared::Names,
        (_, DataType::Dictionary(_, values)) if values.is_numeric() => Declared::Numbers,
        (_, DataType::Dictionary(..)) => Declared::Ordered,
        (_, DataType::Boolean) => Declared::Names,
        (_, kind) if kind.is_numeric() => Declared::Numbers,
        _ => Declared::Text,
    }
}

fn add_levels(heading: &mut Heading, array: &ArrayRef) -> Result<()> {
    let Some(values) = array.as_any_dictionary_opt().map(|dictionary| dictionary.values()) else {
        return Ok(());
    };
    let cells = cells::of(values).map_err(|cause| unreadable(heading, cause))?;
    let levels = cells.spans.iter().map(|span| name::composed(&span.of(&cells.text).to_text()).into_owned());
    let distinct: indexmap::IndexSet<String> =
        levels.filter(|level| !level.is_empty() && level != "?").collect();
    heading.levels = distinct.into_iter().collect();
    // Ascending numbers are their own order, and also place a level that training lacks.
    let numbers: Option<Vec<f64>> = heading.levels.iter().map(number::plain).collect();
    if numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b)) {
        heading.declared = Declared::Numbers;
    }
    Ok(())
}

/// The columns that pandas lists as its index.
fn pandas_index(schema: &Schema) -> Vec<String> {
    let notes =
        schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    let columns = notes.as_ref().and_then(|notes| notes["index_columns"].as_array());
    columns.into_iter().flatten().filter_map(|name| name.as_str().map(String::from)).collect()
}

fn unreadable(heading: &Heading, cause: impl std::fmt::Display) -> Error {
    Error::data(format!("cannot read column {}: {cause}; leave it out", quoted(&heading.name)))
}

impl Leaf {
    fn array(&self, batch: &RecordBatch) -> Result<ArrayRef> {
        let mut array = Arc::clone(batch.column(self.path[0]));
        for &member in &self.path[1..] {
            // A member of a missing struct is missing.
            let (_, members) = array.as_struct().flatten();
            array = Arc::clone(&members[member]);
        }
        Ok(array)
    }
}

struct Columns {
    batch: RecordBatch,
    first_row: usize,
    layout: Arc<Layout>,
}

impl ColumnBatch for Columns {
    fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.batch.num_rows()
    }

    fn column(&self, at: usize, n_rows: usize) -> Result<Cells> {
        let leaf = &self.layout.leaves[at];
        let array = leaf.array(&self.batch)?.slice(0, n_rows);
        let mut cells = cells::of(&array).map_err(|cause| unreadable(&self.layout.headings[at], cause))?;
        leaf.period.inspect(|period| period.convert(&mut cells));
        Ok(cells)
    }
}
