//! `treebench explain`

use std::path::PathBuf;

use ndarray::Array2;
use tree_core::{Model, Result, Seed};
use tree_io::Rows;

use super::data_options::DataOptions;
use super::output;

/// A summary of a larger table uses a sample of so many rows.
const SUMMARY_ROWS: usize = 1000;

/// Say why a model answers one row as it does, or which columns move its answers over many
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench explain penguins.model penguins --row 0
  treebench explain heart.model new.csv --row 41 --format json
  treebench explain heart.model new.csv --format svg > summary.svg")]
pub struct Args {
    /// A model that `treebench fit` saved, or an .isod file
    model: PathBuf,
    /// A file, "-" for standard input, a bundled set, or openml:ID; columns are matched by name
    data: PathBuf,
    /// The row, counted from 0, the header aside [default: sum up the SHAP values of up to 1,000 rows]
    #[arg(long, value_name = "N")]
    row: Option<usize>,
    /// How to print the explanation; for an ensemble, json adds the path through every tree
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: DataOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    /// A drawing of the SHAP values
    Svg,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = treebench::load_model(&args.model)?;
    let data = treebench::locate(&args.data, &args.options.read_options())?;
    let Some(row) = args.row else {
        let mut rows = Rows::open(&data.source, &model, &data.options)?;
        let sample = sample(&model, &mut rows)?;
        data.notices.iter().chain(&rows.notices()).for_each(output::notice);
        let summary = output::during("explaining", || tree_export::summarize_shap(&model, sample.view()))?;
        return Ok(output::print(match args.format {
            Format::Text => summary.to_string(),
            Format::Json => serde_json::to_string_pretty(&summary)? + "\n",
            Format::Svg => summary.to_svg(),
        })?);
    };
    let (row, notices) = tree_io::read_row(&data.source, &model, &data.options, row)?;
    data.notices.iter().chain(&notices).for_each(output::notice);
    let explanation = tree_export::explain(&model, &row)?;
    Ok(output::print(match args.format {
        Format::Text => explanation.to_string(),
        Format::Json => serde_json::to_string_pretty(&explanation)? + "\n",
        Format::Svg => explanation.to_svg()?,
    })?)
}

/// A reservoir sample, which is the same every time.
fn sample(model: &Model, rows: &mut Rows<'_>) -> Result<Array2<f64>> {
    let mut sample = Array2::zeros((0, model.schema().features.len()));
    let (mut random, mut n_seen) = (Seed::new(0), 0);
    while let Some(block) = rows.next_block()? {
        for row in block.outer_iter() {
            n_seen += 1;
            match random.below(n_seen) {
                _ if n_seen <= SUMMARY_ROWS => sample.push_row(row).expect("rows have the model's columns"),
                slot if slot < SUMMARY_ROWS => sample.row_mut(slot).assign(&row),
                _ => {}
            }
        }
    }
    Ok(sample)
}
