//! `treebench predict`

use std::path::PathBuf;

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use tree_core::Model;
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
  cat new.csv | treebench predict penguins.model - --proba")]
pub struct Args {
    /// A model that `treebench fit` saved
    model: PathBuf,
    /// A file, "-" for standard input, a bundled set, or openml:ID; columns are matched by name
    data: PathBuf,
    /// Add each class's probability, in columns named p_CLASS
    #[arg(long)]
    proba: bool,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = treebench::load_model(&args.model)?;
    let data = treebench::locate(&args.data, &args.options.read_options())?;
    let mut rows = Rows::open(&data.source, &model, &data.options)?;
    let classes = &model.schema().classes;
    let labels: Vec<Vec<u8>> =
        classes.iter().map(|class| csv_cell(&escape_formula(class))).collect::<Result<_, _>>()?;
    let mut header = vec![b"prediction".to_vec()];
    for class in classes.iter().filter(|_| args.proba) {
        header.push(csv_cell(&format!("p_{class}"))?);
    }
    // A file that is refused at its first rows leaves stdout empty.
    let mut next = rows.next_block()?;
    output::print([header.join(&b','), vec![b'\n']].concat())?;
    while let Some(block) = next {
        for held in block.axis_chunks_iter(Axis(0), HELD_CELLS.div_ceil(header.len())) {
            let share = held.nrows().div_ceil(rayon::current_num_threads());
            let shares: Vec<_> = held.axis_chunks_iter(Axis(0), share).collect();
            let texts: Vec<_> =
                shares.into_par_iter().map(|rows| lines(&model, rows, &labels, args.proba)).collect();
            for text in texts {
                output::print(text?)?;
            }
        }
        next = rows.next_block()?;
    }
    data.notices.iter().chain(&rows.notices()).for_each(output::notice);
    Ok(())
}

fn lines(
    model: &Model,
    rows: ArrayView2<'_, f64>,
    labels: &[Vec<u8>],
    proba: bool,
) -> tree_core::Result<Vec<u8>> {
    let (classes, probabilities) = if proba {
        model.predict_both(rows).map(|both| (both.classes, Some(both.probabilities)))?
    } else {
        (model.predict(rows)?, None)
    };
    let (mut text, mut digits) = (Vec::new(), zmij::Buffer::new());
    for (row, class) in classes.into_iter().enumerate() {
        text.extend_from_slice(&labels[class as usize]);
        for &probability in probabilities.iter().flat_map(|all| all.row(row)) {
            text.push(b',');
            text.extend_from_slice(digits.format(probability).as_bytes());
        }
        text.push(b'\n');
    }
    Ok(text)
}

/// `text`, quoted if CSV needs that.
fn csv_cell(text: &str) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([text])?;
    let mut line = writer.into_inner()?;
    line.pop();
    Ok(line)
}
