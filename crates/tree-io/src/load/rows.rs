//! Reading rows for a model, in constant memory.

use foldhash::HashMap;
use ndarray::Array2;
use tree_core::{Error, Model, Result};

use crate::column::infer::Sample;
use crate::column::roles::model_columns;
use crate::column::scan::{Column, Part, Plan, Reading};
use crate::format;
use crate::options::ReadOptions;
use crate::record::RawTable;
use crate::source::Source;
use crate::value::name::composed;
use crate::wording::{counted, quoted};

/// Blocks of a file's rows, as a model reads them: columns are matched by name, and read with the model's types.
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
        let (features, options) = (&model.schema().features, options.for_model(model));
        let open = || {
            let names: Vec<&str> = features.iter().map(|feature| &*feature.name).collect();
            let mut table = format::open(source, &options, &names)?;
            let sample = Sample::new(&mut table, &options);
            let mut columns = Vec::new();
            for (feature, at) in features.iter().zip(model_columns(&table, model.schema(), &options)?) {
                let reading = match feature.categories() {
                    Some(names) => Reading::Codes(codes(names)),
                    None => Reading::Values(sample.notation(at, feature)?),
                };
                let (name, declared) = (feature.name.clone(), table.headings[at].declared);
                columns.push(Column { at, name, declared, reading, has_missing_markers: false });
            }
            let plan = Plan::new(columns, features.len(), &table, &options);
            Ok(Self { source, table, read: plan.empty_part(), plan })
        };
        open().map_err(|error: Error| error.at(source))
    }

    /// The next rows, or `None` at the end. Cells follow the model's schema.
    pub fn next_block(&mut self) -> Result<Option<Array2<f64>>> {
        let before = self.read.n_rows;
        let any =
            self.plan.scan_more(&mut self.table, &mut self.read).map_err(|error| error.at(self.source))?;
        let (shape, cells) =
            ((self.read.n_rows - before, self.plan.n_features), std::mem::take(&mut self.read.features));
        Ok(any.then(|| Array2::from_shape_vec(shape, cells).expect("a cell per row and feature")))
    }

    /// Lines for the user on the rows so far, with the count of unseen categories.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = self.table.notices.clone();
        if self.read.empty_rows > 0 {
            notices.push(format!("skipped {}", counted(self.read.empty_rows, "empty row")));
        }
        for (column, tally) in self.plan.columns.iter().zip(&self.read.tallies) {
            if let Some((text, seen)) = &tally.odd {
                let (cells, name, text) = (counted(seen.count, "cell"), quoted(&column.name), quoted(text));
                notices.push(format!(
                    "{cells} with a category unseen in training in column {name}, such as {text} in {}",
                    seen.first
                ));
            }
        }
        notices.iter().map(|notice| format!("{}: {notice}", self.source)).collect()
    }
}

/// Each category's code, also under the spellings that saving or reading a file may give it. Its own comes first.
fn codes(names: &[String]) -> HashMap<String, f64> {
    let mut codes: HashMap<String, f64> = names.iter().cloned().zip((0..).map(f64::from)).collect();
    for (name, code) in names.iter().zip((0..).map(f64::from)) {
        let others = match name.as_str() {
            "true" | "True" | "TRUE" => ["true", "True", "TRUE"].map(String::from).into(),
            "false" | "False" | "FALSE" => ["false", "False", "FALSE"].map(String::from).into(),
            // pandas writes integers as floats once their column has a missing value.
            _ if name.parse::<i32>().is_ok() => vec![format!("{name}.0")],
            _ => match name.strip_suffix(".0").filter(|whole| whole.parse::<i32>().is_ok()) {
                Some(whole) => vec![whole.to_owned()],
                None => vec![composed(name.trim()).into_owned()],
            },
        };
        for other in others {
            codes.entry(other).or_insert(code);
        }
    }
    codes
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
