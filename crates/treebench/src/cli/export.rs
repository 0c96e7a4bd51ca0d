//! `treebench export`

use std::path::PathBuf;

use tree_core::{Error, FeatureKind, Model};
use tree_export::SqlOptions;

use super::{fit, model_file, output};

/// Write a model in another program's format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench export penguins.model --format onnx --out penguins.onnx
  treebench export churn.model --format sql --table customers --keep id --out churn.sql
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
    /// The table that SQL reads [default: data]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Columns that SQL passes on before the prediction, such as a key
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// Replace an existing .isod file, or a file of another kind
    #[arg(long, alias = "force")]
    overwrite: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For onnxruntime and its likes; takes the original columns by name
    Onnx,
    /// The original isodendron's file
    Isod,
    /// One SELECT, for SQLite, DuckDB and PostgreSQL
    Sql,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if !matches!(args.format, Format::Sql) && (args.table.is_some() || !args.keep.is_empty()) {
        return Err(Error::usage("--table and --keep are for --format sql; leave them out").into());
    }
    let model = treebench::load_model(&args.model)?;
    fit::check_destination(&args.out, &args.model)?;
    Ok(match args.format {
        Format::Onnx => {
            let bytes = tree_export::to_onnx(&model).map_err(|error| error.at(args.model.display()))?;
            model_file::save_export(&bytes, &args.out, "onnx", args.overwrite)
        }
        Format::Sql => {
            let options =
                SqlOptions { table: args.table.unwrap_or(SqlOptions::default().table), keep: args.keep };
            let query =
                tree_export::to_sql(&model, &options).map_err(|error| error.at(args.model.display()))?;
            name_columns_in_seconds(&model);
            model_file::save_export(query.as_bytes(), &args.out, "sql", args.overwrite)
        }
        Format::Isod => model_file::save_isod(&model, &args.out, args.overwrite),
    }?)
}

/// Databases share no arithmetic on dates, and SQLite would compare their text with a number in silence.
fn name_columns_in_seconds(model: &Model) {
    for feature in &model.schema().features {
        let unit = match feature.kind {
            FeatureKind::Date => "seconds since 1970",
            FeatureKind::Time => "seconds",
            _ => continue,
        };
        output::notice(format!("the query reads {:?} as {unit}; convert it in a view", feature.name));
    }
}
