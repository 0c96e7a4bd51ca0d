//! Reading rows for a model, a block at a time.

use ndarray::Array2;
use tree_core::{Error, Model, Result};

use super::model_reader::ModelReader;
use crate::column::finder::model_columns;
use crate::column::plan::Plan;
use crate::column::remedy::Remedies;
use crate::column::sample::Sample;
use crate::column::scan::Part;
use crate::format;
use crate::options::ReadOptions;
use crate::record::RawTable;
use crate::source::Source;
use crate::wording::{counted, quoted};

/// Blocks of a table's rows, as a model reads them: columns are matched by name, and read with the model's types.
pub struct Rows<'a> {
    source: &'a Source,
    table: RawTable<'a>,
    plan: Plan,
    /// The tallies so far. Cells leave it with each block.
    read: Part,
}

impl<'a> Rows<'a> {
    /// Finds the model's columns in `source`. Options that choose or type columns have no effect.
    pub fn open(source: &'a Source, model: &Model, options: &ReadOptions) -> Result<Self> {
        Self::with_reader(source, &ModelReader::new(model), options)
    }

    /// Like [`open`](Self::open), for a model that reads many tables.
    pub fn with_reader(source: &'a Source, reader: &ModelReader, options: &ReadOptions) -> Result<Self> {
        let open = || {
            let names: Vec<&str> = reader.schema.features.iter().map(|feature| &*feature.name).collect();
            let mut table = format::open(source, options, &names)?;
            let sample = Sample::new(&mut table, options, Remedies { is_frame: source.is_frame() });
            let found =
                model_columns(&table, &reader.schema, &reader.conventions, options)?.into_iter().enumerate();
            let columns = found.map(|(position, at)| reader.column(position, at, &mut table, &sample));
            let missing = [&*options.missing, &reader.conventions.missing].concat();
            let mut plan = Plan::new(columns.collect::<Result<_>>()?, names.len(), &missing, sample.remedies);
            // In a table of features alone, an empty row is a row of missing values.
            plan.skips_empty_rows = table.has_spacing && table.headings.len() > names.len();
            Ok(Self { source, table, read: Part::new(&plan), plan })
        };
        open().map_err(|error: Error| error.at(source))
    }

    /// The next rows, or `None` at the end. Cells follow the model's schema.
    pub fn next_block(&mut self) -> Result<Option<Array2<f64>>> {
        let before = self.read.n_rows;
        Ok(self.scan_more()?.then(|| self.take_block(before)))
    }

    /// All the rows that are left.
    pub fn rest(&mut self) -> Result<Array2<f64>> {
        let before = self.read.n_rows;
        self.read.reserve(&self.plan, self.table.n_rows.unwrap_or(0).saturating_sub(before))?;
        while self.scan_more()? {}
        Ok(self.take_block(before))
    }

    /// Lines for the user on the rows so far, [`unseen`](Self::unseen) included.
    pub fn notices(&self) -> Vec<String> {
        let empty = (self.read.empty_rows > 0)
            .then(|| format!("skipped {}", counted(self.read.empty_rows, "empty row")));
        let notices = self.table.notices.iter().cloned().chain(empty).chain(self.read.notices());
        notices.map(|notice| format!("{}: {notice}", self.source)).chain(self.unseen()).collect()
    }

    /// A line for each column that has held categories which training did not have.
    pub fn unseen(&self) -> impl Iterator<Item = String> {
        self.plan.columns.iter().zip(&self.read.tallies).filter_map(|(column, tally)| {
            let (text, seen) = tally.odd.as_ref()?;
            let (cells, name, text) = (counted(seen.count, "cell"), quoted(&column.name), quoted(text));
            let (source, first) = (self.source, seen.first);
            Some(format!("{source}: {cells} with a category unseen in training in column {name}, such as {text} in {first}"))
        })
    }

    fn scan_more(&mut self) -> Result<bool> {
        self.read.scan_more(&self.plan, &mut self.table).map_err(|error| error.at(self.source))
    }

    fn take_block(&mut self, first_row: usize) -> Array2<f64> {
        let shape = (self.read.n_rows - first_row, self.plan.n_features);
        Array2::from_shape_vec(shape, std::mem::take(&mut self.read.features))
            .expect("a cell per row and feature")
    }
}

/// One row as `model` reads it, with notices on the file's layout. Rows count from 0, labelled or not.
pub fn read_row(
    source: &Source,
    model: &Model,
    options: &ReadOptions,
    row: usize,
) -> Result<(Vec<f64>, Vec<String>)> {
    let mut rows = Rows::open(source, model, options)?;
    while let Some(block) = rows.next_block()? {
        if row < rows.read.n_rows {
            let notices = rows.table.notices.iter().map(|notice| format!("{source}: {notice}")).collect();
            return Ok((block.row(block.nrows() - (rows.read.n_rows - row)).to_vec(), notices));
        }
    }
    let count = counted(rows.read.n_rows, "row");
    Err(Error::usage(format!("{source}: there is no row {row}; it has {count}, counted from 0")))
}
