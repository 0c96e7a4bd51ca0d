//! `treebench explain`

use std::path::PathBuf;

use super::data_options::DataOptions;
use super::output::{self, Format};

/// Say why a model answers one row as it does
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench explain penguins.model penguins --row 0
  treebench explain heart.model new.csv --row 41 --format json")]
pub struct Args {
    /// A model that `treebench fit` saved, or an .isod file
    model: PathBuf,
    /// A file, "-" for standard input, a bundled set, or openml:ID; columns are matched by name
    data: PathBuf,
    /// The row, counted from 0, the header aside
    #[arg(long, value_name = "N")]
    row: usize,
    /// How to print the explanation; for a forest, json adds the path through every tree
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = treebench::load_model(&args.model)?;
    let data = treebench::locate(&args.data, &args.options.read_options())?;
    let (row, notices) = tree_io::read_row(&data.source, &model, &data.options, args.row)?;
    data.notices.iter().chain(&notices).for_each(output::notice);
    let explanation = tree_export::explain(&model, &row)?;
    Ok(output::print(match args.format {
        Format::Text => explanation.to_string(),
        Format::Json => serde_json::to_string_pretty(&explanation)? + "\n",
    })?)
}
