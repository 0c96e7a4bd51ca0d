//! `treebench fit`

use std::path::{Path, PathBuf};
use std::time::Instant;

use ndarray::Array2;
use serde_json::json;
use tree_core::data::{Encoder, Preprocessing, Target, TrainSet};
use tree_core::train::FitOptions;
use tree_core::{Error, Model, Result};

use super::data_options::DataOptions;
use super::model_file;
use super::output::{self, Format};

const IMPORTANCES_SHOWN: usize = 10;

/// Train one learner and save the model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench fit penguins --learner cart --out penguins.model
  treebench fit heart.csv --target disease --learner asymtree:lambda=0.5,max_depth=4 --out heart.model")]
pub struct Args {
    /// A file, "-" for standard input, a bundled set, or openml:ID
    data: PathBuf,
    /// NAME or NAME:key=value,key=value; `treebench learners` lists them
    #[arg(long, value_name = "SPEC")]
    learner: String,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Replace a file at --out even if it is not a model
    #[arg(long)]
    overwrite: bool,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let learner = treebench::registry().parse(&args.learner)?;
    check_destination(&args.out, &args.data)?;
    model_file::check_replaceable(&args.out, args.overwrite)?;
    let options = args.options.read_options();
    let loaded = output::during("reading", || treebench::load(&args.data, &options))?;
    loaded.notices.iter().for_each(output::notice);
    let (name, data) = (loaded.name, loaded.dataset);
    let (n_rows, shape) = (data.n_rows(), output::shape(&data));

    let how = FitOptions { preprocessing: Preprocessing::Adapt, out_of_bag: true, ..FitOptions::default() };
    let start = Instant::now();
    let set = output::during("sorting", || data.train_set())?;
    // The ranks hold all that the values did, and growing needs the room.
    drop(data);
    let model = output::during("fitting", || learner.train(&set, &how))?;
    let fit_seconds = start.elapsed().as_secs_f64();
    let model = loaded.conventions.attach(model);
    model.passed_over().for_each(|feature| {
        output::notice(format!(
            "column {:?} is passed over, since none of its categories has more than one row",
            feature.name
        ));
    });
    model.save(&args.out)?;

    let train_accuracy = output::during("scoring", || accuracy(&model, &set))?;
    let (schema, size) = (model.schema(), model.size());
    let encoding = model.encoder().map(Encoder::steps).unwrap_or_default();
    let names = schema.features.iter().map(|feature| &*feature.name);
    let mut importances: Vec<(&str, f64)> = names.zip(model.feature_importances()).collect();
    if args.format == Format::Json {
        return output::print_json(&json!({
            "dataset": name, "rows": n_rows, "features": schema.features.len(),
            "target": schema.target, "classes": schema.classes,
            "learner": args.learner, "preset": learner.common().preset.to_string(),
            "parameters": serde_json::Value::from_iter(learner.full_spec().settings), "encoding": encoding,
            "trees": model.trees().len(), "nodes": size.nodes, "leaves": size.leaves, "depth": size.depth,
            "train_accuracy": train_accuracy, "oob_accuracy": model.out_of_bag_accuracy(),
            "fit_seconds": fit_seconds, "importances": serde_json::Value::from_iter(importances),
        }));
    }
    let lines = [
        ("learner", Some(learner.spec().to_string())),
        ("data", Some(format!("{name}: {shape}"))),
        ("encoding", Some(encoding.join(", ")).filter(|steps| !steps.is_empty())),
        ("size", Some(format!("nodes {}, leaves {}, depth {}", size.nodes, size.leaves, size.depth))),
        ("training accuracy", Some(format!("{train_accuracy:.4}"))),
        ("out-of-bag accuracy", model.out_of_bag_accuracy().map(|accuracy| format!("{accuracy:.4}"))),
        ("fit time", Some(format!("{fit_seconds:.3} s"))),
        ("saved to", Some(args.out.display().to_string())),
    ];
    let lines: Vec<_> =
        lines.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).collect();
    output::print(output::columns("", &lines))?;
    importances.sort_by(|a, b| b.1.total_cmp(&a.1));
    let shown = importances.iter().take(IMPORTANCES_SHOWN).filter(|(_, share)| *share > 0.0);
    let shown: Vec<_> = shown.map(|(name, share)| [name.to_string(), format!("{share:.3}")]).collect();
    if !shown.is_empty() {
        output::print(format!("\nmost important features\n{}", output::columns("  ", &shown)))?;
    }
    Ok(())
}

/// Refuses, before any work, a destination that is the data itself or that cannot be written.
pub fn check_destination(out: &Path, data: &Path) -> Result<()> {
    if out.canonicalize().is_ok_and(|out| data.canonicalize().is_ok_and(|data| out == data)) {
        return Err(Error::usage(format!(
            "--out {} would overwrite the data; choose another name",
            out.display()
        )));
    }
    match out.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(Error::io(folder, "there is no such folder to save the model in")),
        None => Ok(()),
    }
}

/// The share of its training rows that `model` gets right, by weight.
fn accuracy(model: &Model, set: &TrainSet) -> Result<f64> {
    const BLOCK_CELLS: usize = 1 << 18;
    let Target::Classes(labels) = set.target() else { return Ok(f64::NAN) };
    let (mut right, mut all) = (0.0, 0.0);
    let block_rows = BLOCK_CELLS.div_ceil(set.columns().n_features());
    for (labels, start) in labels.chunks(block_rows).zip((0..).step_by(block_rows)) {
        let cell = |(row, feature)| set.columns().get(feature).value(start + row);
        let predicted =
            model.predict(Array2::from_shape_fn((labels.len(), set.columns().n_features()), cell).view())?;
        for ((predicted, label), row) in predicted.iter().zip(labels).zip(start..) {
            let weight = set.weights().map_or(1.0, |weights| weights[row]);
            (right, all) = (right + weight * f64::from(predicted == label), all + weight);
        }
    }
    Ok(right / all)
}
