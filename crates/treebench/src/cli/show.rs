//! `treebench show`

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tree_export::{Depth, Format, ShowOptions};

use super::output;

/// Print a model as a tree, rules, JSON or a drawing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench show penguins.model
  treebench show penguins.model --format svg > penguins.svg
  treebench show forest.model --tree 7 --depth 3")]
pub struct Args {
    /// A model that `treebench fit` saved, or an .isod file
    model: PathBuf,
    /// The form to print
    #[arg(long, default_value = "text")]
    #[arg(value_parser = PossibleValuesParser::new(["text", "rules", "json", "dot", "svg"]).try_map(|word| word.parse::<Format>()))]
    format: Format,
    /// An ensemble's member, from 0 [default: all for rules and json, else the first]
    #[arg(long, value_name = "N")]
    tree: Option<usize>,
    /// Where text and drawings fold: a number of levels, "all", or "auto" to fold only large trees
    #[arg(long, alias = "max-depth", value_name = "N", default_value = "auto")]
    depth: Depth,
}

pub fn run(Args { model, format, tree, depth }: Args) -> anyhow::Result<()> {
    let (loaded, mut out) =
        (treebench::load_model(&model)?, BufWriter::with_capacity(1 << 16, output::Results));
    let emit = |piece: &str| Ok::<_, anyhow::Error>(out.write_all(piece.as_bytes())?);
    let shown = tree_export::show_in_pieces(&loaded, format, &ShowOptions { tree, depth }, emit);
    shown.with_context(|| model.display().to_string())?;
    Ok(out.flush()?)
}
