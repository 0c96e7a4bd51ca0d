//! `treebench predict`

use std::path::PathBuf;

use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;
use tree_core::model::ShapExplainer;
use tree_core::{Error, Model, Result};
use tree_io::Rows;
use tree_io::escape_formula;

use super::data_options::DataOptions;
use super::output;

/// Cells of output that are held at once, however many classes there are.
const HELD_CELLS: usize = 1 << 20;

/// Print a model's prediction for each row, as CSV
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench predict penguins.model new.csv > predictions.csv
  treebench predict penguins.model new.csv --shap
  cat new.csv | treebench predict penguins.model - --proba")]
pub struct Args {
    /// A model that `treebench fit` saved
    model: PathBuf,
    /// A file, "-" for standard input, a bundled set, or openml:ID; columns are matched by name
    data: PathBuf,
    /// Add each class's probability, in columns named p_CLASS
    #[arg(long)]
    proba: bool,
    /// Add exact SHAP values: `base`, and a column per feature. With more than two classes, a line per row and class
    #[arg(long, conflicts_with = "proba")]
    shap: bool,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = treebench::load_model(&args.model)?;
    let printer = Printer::new(&model, &args)?;
    let data = treebench::locate(&args.data, &args.options.read_options())?;
    let mut rows = Rows::open(&data.source, &model, &data.options)?;
    let header = printer.header()?;
    let held_rows = HELD_CELLS.div_ceil(header.len() * printer.lines_per_row());
    // A file that is refused at its first rows leaves stdout empty.
    let (mut next, mut n_printed) = (rows.next_block()?, 0);
    output::print([header.join(&b','), vec![b'\n']].concat())?;
    while let Some(block) = next {
        for held in block.axis_chunks_iter(Axis(0), held_rows) {
            let share = held.nrows().div_ceil(rayon::current_num_threads());
            let shares: Vec<_> = held.axis_chunks_iter(Axis(0), share).enumerate().collect();
            let texts: Vec<_> = shares
                .into_par_iter()
                .map(|(at, rows)| printer.lines(rows, n_printed + at * share))
                .collect();
            for text in texts {
                output::print(text?)?;
            }
            n_printed += held.nrows();
        }
        next = rows.next_block()?;
    }
    data.notices.iter().chain(&rows.notices()).for_each(output::notice);
    Ok(())
}

/// Turns rows into lines of CSV.
struct Printer<'a> {
    model: &'a Model,
    /// Each class as a cell.
    labels: Vec<Vec<u8>>,
    proba: bool,
    shap: Option<ShapExplainer<'a>>,
}

impl<'a> Printer<'a> {
    fn new(model: &'a Model, args: &Args) -> anyhow::Result<Self> {
        let (schema, in_file) = (model.schema(), |error: Error| error.at(args.model.display()));
        if args.proba && schema.is_regression() {
            return Err(in_file(Error::usage(
                "the model predicts a number, and has no probabilities; drop --proba",
            ))
            .into());
        }
        let labels = schema
            .classes
            .iter()
            .map(|class| csv_cell(&escape_formula(class)))
            .collect::<anyhow::Result<_>>()?;
        let shap = args.shap.then(|| ShapExplainer::new(model)).transpose().map_err(in_file)?;
        Ok(Self { model, labels, proba: args.proba, shap })
    }

    fn lines_per_row(&self) -> usize {
        self.shap.as_ref().map_or(1, |shap| shap.base().len())
    }

    fn header(&self) -> anyhow::Result<Vec<Vec<u8>>> {
        let schema = self.model.schema();
        let own: &[&str] = match (&self.shap, self.lines_per_row()) {
            (None, _) => &["prediction"],
            (Some(_), 1) => &["prediction", "base"],
            (Some(_), _) => &["row", "class", "prediction", "base"],
        };
        let probabilities =
            schema.classes.iter().filter(|_| self.proba).map(|class| csv_cell(&format!("p_{class}")));
        let features = schema
            .features
            .iter()
            .filter(|_| self.shap.is_some())
            .map(|own| csv_cell(&escape_formula(&own.name)));
        own.iter().map(|name| csv_cell(name)).chain(probabilities).chain(features).collect()
    }

    /// The lines of `rows`, of which the first has the number `first_row`.
    fn lines(&self, rows: ArrayView2<'_, f64>, first_row: usize) -> Result<Vec<u8>> {
        let (mut classes, mut probabilities, mut numbers) = (Vec::new(), None, Vec::new());
        if self.labels.is_empty() {
            numbers = self.model.predict_values(rows)?;
        } else if self.proba {
            (classes, probabilities) =
                self.model.predict_both(rows).map(|both| (both.classes, Some(both.probabilities)))?;
        } else {
            classes = self.model.predict(rows)?;
        }
        let shap = self
            .shap
            .as_ref()
            .map(|shap| shap.values(rows).map(|values| (shap.base(), values)))
            .transpose()?;

        let (mut text, mut digits, n_lines) = (Vec::new(), zmij::Buffer::new(), self.lines_per_row());
        for (row, line) in (0..rows.nrows()).flat_map(|row| (0..n_lines).map(move |line| (row, line))) {
            if n_lines > 1 {
                text.extend([format!("{},", first_row + row).as_bytes(), &self.labels[line], b","].concat());
            }
            text.extend_from_slice(match classes.get(row) {
                Some(&class) => &self.labels[class as usize],
                None => digits.format(numbers[row]).as_bytes(),
            });
            let mut add = |&number: &f64| {
                text.push(b',');
                text.extend_from_slice(digits.format(number).as_bytes());
            };
            if let Some(probabilities) = &probabilities {
                probabilities.row(row).iter().for_each(&mut add);
            }
            if let Some((base, values)) = &shap {
                [&base[line]].into_iter().chain(values.slice(s![row, .., line])).for_each(&mut add);
            }
            text.push(b'\n');
        }
        Ok(text)
    }
}

/// `text`, quoted if CSV needs that.
fn csv_cell(text: &str) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([text])?;
    let mut line = writer.into_inner()?;
    line.pop();
    Ok(line)
}
