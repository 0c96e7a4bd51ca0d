//! `treebench fit`

use std::path::{Path, PathBuf};
use std::time::Instant;

use ndarray::{Array2, ArrayView2};
use serde_json::json;
use tree_core::data::{Encoder, Preprocessing, Target, TrainSet};
use tree_core::train::FitOptions;
use tree_core::{Cancel, Dataset, Error, Model, Result};
use tree_eval::measures::{Scoring, score_values};
use tree_eval::resampling::Folds;
use tree_eval::{Measure, Resampling, Scores, Tuning};
use treebench::Tuned;

use super::data_options::DataOptions;
use super::model_file;
use super::output::{self, Format, readable};
use super::related_rows::RelatedRows;

const IMPORTANCES_SHOWN: usize = 10;
const IMPORTANCES_TITLE: &str =
    "most important features, by impurity (this favours columns with many values; `evaluate` does not)";

/// Train one learner and save the model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench fit penguins --learner cart --out penguins.model
  treebench fit churn.csv --learner forest:threshold=0.3 --tune --out churn.model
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
    /// Choose the parameters that SPEC leaves open by 5-fold cross-validation, then fit on all rows
    #[arg(long)]
    tune: bool,
    /// What tuning chooses by [default: accuracy, or r2]
    #[arg(long, value_name = "NAME", requires = "tune")]
    measure: Option<Measure>,
    /// The class that tuning's precision and recall are about [default: the threshold's, or the second of two]
    #[arg(long, value_name = "CLASS", requires = "tune", allow_hyphen_values = true)]
    positive: Option<String>,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten, next_help_heading = "Related rows, in tuning and in the learner's own validation")]
    related: RelatedRows,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut learner = treebench::registry().parse(&args.learner)?;
    check_destination(&args.out, &args.data)?;
    model_file::check_replaceable(&args.out, args.overwrite)?;
    let resampling = args.related.over(Resampling::default());
    let options = resampling.read_options(args.options.read_options());
    let loaded = output::during("reading", || treebench::load(&args.data, &options))?;
    loaded.notices.iter().for_each(output::notice);
    let (name, data) = (loaded.name, resampling.relate_rows(loaded.dataset, loaded.groups)?);
    let (n_rows, shape) = (data.n_rows(), output::shape(&data));
    let tuned = args.tune.then(|| tune(&args, &data)).transpose()?;
    learner = tuned.as_ref().map_or(learner, |tuned| tuned.learner.clone());

    let how = FitOptions { preprocessing: Preprocessing::Adapt, out_of_bag: true, ..FitOptions::default() };
    let (set, sorting) = output::during("sorting", || timed(|| learner.prepare(&data)))?;
    // The ranks hold all that the values did, and growing needs the room.
    drop(data);
    let (model, growing) =
        output::while_growing(how.progress.clone(), || timed(|| learner.train(&set, &how)))?;
    let fit_seconds = sorting + growing;
    let model = loaded.conventions.attach(model);
    model.passed_over().for_each(|feature| {
        output::notice(format!(
            "column {:?} is passed over, since none of its categories has more than one row",
            feature.name
        ));
    });
    model.save(&args.out)?;

    let scores = output::during("scoring", || training_scores(&model, &set))?;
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
            "train_accuracy": scores.get(Measure::Accuracy), "oob_accuracy": model.out_of_bag_accuracy(),
            "train_r2": scores.get(Measure::R2), "train_rmse": scores.get(Measure::Rmse), "oob_r2": model.out_of_bag_r2(),
            "tuned": tuned.as_ref().map(|tuned| serde_json::Value::from_iter(tuned.chosen.clone())),
            "tuning": tuned.map(|own| json!({"measure": own.measure, "score": own.score, "settings": own.n_tried})),
            "fit_seconds": fit_seconds, "importances": serde_json::Value::from_iter(importances),
        }));
    }
    let lines = [
        ("learner", Some(learner.spec().to_string())),
        ("tuned", tuned.as_ref().map(choice)),
        ("cross-validated", tuned.map(|own| format!("{} {}", own.measure.title(), readable(own.score)))),
        ("data", Some(format!("{name}: {shape}"))),
        ("encoding", Some(encoding.join(", ")).filter(|steps| !steps.is_empty())),
        ("size", Some(format!("nodes {}, leaves {}, depth {}", size.nodes, size.leaves, size.depth))),
        ("training accuracy", scores.get(Measure::Accuracy).map(readable)),
        ("training R²", scores.get(Measure::R2).map(readable)),
        ("training RMSE", scores.get(Measure::Rmse).map(readable)),
        ("out-of-bag accuracy", model.out_of_bag_accuracy().map(readable)),
        ("out-of-bag R²", model.out_of_bag_r2().map(readable)),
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
        output::print(format!("\n{IMPORTANCES_TITLE}\n{}", output::columns("  ", &shown)))?;
    }
    Ok(())
}

fn tune(args: &Args, data: &Dataset) -> Result<Tuned> {
    // Tuning has its own answer to a table that is too small for these folds.
    let folds = Folds::of(data, &Resampling::default()).ok();
    folds.and_then(|folds| folds.notice_of_copies(data)).into_iter().for_each(output::notice);
    let scoring = Scoring::new(&data.schema().classes, args.positive.as_deref(), None)?;
    let tuning = Tuning { measures: args.measure.into_iter().collect(), scoring, ..Tuning::default() };
    output::during("tuning", || treebench::tune(&args.learner.parse()?, data, &tuning, &Cancel::default()))
}

fn choice(tuned: &Tuned) -> String {
    let settings: Vec<_> = tuned.chosen.iter().map(|(key, value)| format!("{key}={value}")).collect();
    format!("{}: the best of {} settings", settings.join(","), tuned.n_tried)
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

/// The model's accuracy on its training rows, or its R² and RMSE.
fn training_scores(model: &Model, set: &TrainSet) -> Result<Scores> {
    let labels = match set.target() {
        Target::Classes(labels) => labels,
        Target::Numbers(actual) => {
            return Ok(score_values(
                actual,
                &in_blocks(set, |rows| model.predict_values(rows))?,
                set.weights(),
            ));
        }
    };
    let (mut right, mut all, mut scores) = (0.0, 0.0, Scores::default());
    for (row, (predicted, label)) in
        in_blocks(set, |rows| model.predict(rows))?.iter().zip(labels).enumerate()
    {
        let weight = set.weights().map_or(1.0, |weights| weights[row]);
        (right, all) = (right + weight * f64::from(predicted == label), all + weight);
    }
    scores.set(Measure::Accuracy, right / all);
    Ok(scores)
}

/// Predicts the training rows, which are rebuilt from their ranks a few at a time.
fn in_blocks<T>(set: &TrainSet, predict: impl Fn(ArrayView2<'_, f64>) -> Result<Vec<T>>) -> Result<Vec<T>> {
    const BLOCK_CELLS: usize = 1 << 18;
    let (columns, mut predictions) = (set.columns(), Vec::with_capacity(set.n_rows()));
    let block_rows = BLOCK_CELLS.div_ceil(columns.n_features());
    for start in (0..set.n_rows()).step_by(block_rows) {
        let shape = (block_rows.min(set.n_rows() - start), columns.n_features());
        let rows = Array2::from_shape_fn(shape, |(row, feature)| columns.get(feature).value(start + row));
        predictions.extend(predict(rows.view())?);
    }
    Ok(predictions)
}

/// What `work` gives, and the seconds that it takes.
fn timed<T>(work: impl FnOnce() -> tree_core::Result<T>) -> tree_core::Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}
