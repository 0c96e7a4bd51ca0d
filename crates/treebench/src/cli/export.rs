//! `treebench export`

use std::path::PathBuf;

use tree_core::file::atomic;

use super::{fit, model_file};

/// Write a model in another program's format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench export penguins.model --format onnx --out penguins.onnx
  treebench export counts.model --format isod --out counts.isod --overwrite")]
pub struct Args {
    /// A model that `treebench fit` saved, or an .isod file
    model: PathBuf,
    /// The format to write
    #[arg(long, value_enum)]
    format: Format,
    /// Where to write it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace an existing .isod file
    #[arg(long, alias = "force")]
    overwrite: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For onnxruntime and its likes; takes the original columns by name
    Onnx,
    /// The original isodendron's file
    Isod,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = treebench::load_model(&args.model)?;
    fit::check_destination(&args.out, &args.model)?;
    Ok(match args.format {
        Format::Onnx => {
            let bytes = tree_export::to_onnx(&model).map_err(|error| error.at(args.model.display()))?;
            atomic::write(&args.out, &bytes)
        }
        Format::Isod => model_file::save_isod(&model, &args.out, args.overwrite),
    }?)
}
