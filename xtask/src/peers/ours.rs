//! Our side, timed as the peers are: the best of two runs, or of all that begin within a second, from data in memory.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use tree_core::data::{ClassId, Target, Value};
use tree_core::model::ShapExplainer;
use tree_core::ndarray::{Array2, ArrayView2, s};
use tree_core::train::FitOptions;
use tree_core::{Cancel, Dataset, Learner, Model, Schema};
use tree_eval::resampling::Folds;
use tree_eval::{Entrant, Grid, Resampling, Study, Task, Tuning};
use treebench::registry;

use super::Timing;
use super::contests::{Contest, Work, Workload};

const BUDGET_SECONDS: f64 = 1.0;
/// The first run may pay for memory that the machine has not yet mapped.
const LEAST_RUNS: usize = 2;

/// The settings that describe the work, and not the learner.
const WORK_KEYS: [&str; 2] = ["explained", "task"];

pub fn time(contest: &Contest, folder: &Path, threads: usize) -> Result<Timing> {
    if contest.work == Work::ColdFit {
        return cold_fit(contest, folder, threads);
    }
    let settings = contest.settings.iter().filter_map(|setting| setting.split_once('='));
    let settings: Vec<_> = settings.filter(|(key, _)| !WORK_KEYS.contains(key)).collect();
    let learner = registry().parse(contest.learner)?.with(&settings)?;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| match &contest.workload {
        Workload::Files(files) => files.iter().try_fold(Timing::default(), |sum, file| {
            let own =
                on_dataset(contest.work, &*learner, &treebench::load(file, &Default::default())?.dataset)?;
            Ok(Timing { seconds: sum.seconds + own.seconds, ..own })
        }),
        made => {
            on_arrays(contest, &*learner, &folder.join(made.arrays().context("a workload has no name")?.1))
        }
    })
}

/// The median over several runs of the program, as each reports it.
fn cold_fit(contest: &Contest, folder: &Path, threads: usize) -> Result<Timing> {
    let program =
        crate::command::build("treebench", "release", &format!("treebench{}", std::env::consts::EXE_SUFFIX))?;
    let data =
        folder.join(contest.workload.arrays().context("a workload has no name")?.1).with_extension("csv");
    let run = |_| {
        let mut fit = Command::new(&program);
        fit.arg("fit").arg(&data).arg("--out").arg(data.with_extension("model"));
        fit.args(["--learner", contest.learner, "--format", "json", "--threads", &threads.to_string()]);
        let report: serde_json::Value = serde_json::from_str(&crate::command::output(&mut fit)?)?;
        let seconds = report["fit_seconds"].as_f64().context("the fit gave no time")?;
        Ok(Timing {
            seconds,
            accuracy: report["train_accuracy"].as_f64(),
            leaves: report["leaves"].as_f64(),
            loss: None,
        })
    };
    Timing::median(run)
}

/// The rows in the file that ends in `cells`, and their target from the files that begin with `prefix`.
fn read_arrays(stem: &Path, cells: &str, prefix: &str, is_regression: bool) -> Result<(Array2<f32>, Target)> {
    let words =
        |part: &str| std::fs::read(stem.with_extension(part)).map(|bytes| bytes.as_chunks::<4>().0.to_vec());
    let (cells, labels) = (words(cells)?, words(&format!("{prefix}labels.i32"))?);
    let shape = (labels.len(), cells.len() / labels.len());
    let target = match is_regression {
        true => Target::Numbers(
            words(&format!("{prefix}targets.f32"))?
                .into_iter()
                .map(|word| f32::from_le_bytes(word).into())
                .collect(),
        ),
        false => Target::Classes(labels.into_iter().map(ClassId::from_le_bytes).collect()),
    };
    Ok((Array2::from_shape_vec(shape, cells.into_iter().map(f32::from_le_bytes).collect())?, target))
}

fn on_arrays(contest: &Contest, learner: &dyn Learner, stem: &Path) -> Result<Timing> {
    let is_regression = contest.setting("task") == Some("regression");
    let (rows, target) = read_arrays(stem, "rows.f32", "", is_regression)?;
    let (test, truth) = read_arrays(stem, "test.f32", "test_", is_regression)?;
    let n_classes = if let Target::Classes(labels) = &target {
        labels.iter().max().map_or(0, |last| last + 1)
    } else {
        0
    };
    let schema = Schema::numeric(rows.ncols(), (0..n_classes).map(|class| class.to_string()).collect());
    let fit = || -> Result<_> {
        let (model, timing) = time_fit(learner, &schema, rows.view(), &target)?;
        let loss = Some(loss(&model, &test, &truth)?);
        Ok((model, Timing { loss, ..timing }))
    };
    match contest.work {
        Work::Fit => Ok(fit()?.1),
        Work::Predict => {
            let (model, fit) = fit()?;
            // Each side gives what its peers do: probabilities for boosting, and else classes.
            let predict = || match learner.common().ensemble.boosting.rounds {
                Some(_) => model.predict_proba(&test).map(drop),
                None => model.predict(&test).map(drop),
            };
            Ok(Timing { seconds: best(predict)?.1.seconds, ..fit })
        }
        Work::Shap => {
            let (model, explained) =
                (fit()?.0, contest.setting("explained").map_or(Ok(test.nrows()), str::parse)?);
            Ok(best(|| ShapExplainer::new(&model)?.values(test.slice(s![..explained, ..])))?.1)
        }
        Work::ReadCsv => Ok(best(|| treebench::load(stem.with_extension("csv"), &Default::default()))?.1),
        work => on_dataset(work, learner, &Dataset::with_target(schema, rows.mapv(f64::from), target, None)?),
    }
}

/// The log loss, or the root mean squared error.
fn loss(model: &Model, rows: &Array2<f32>, truth: &Target) -> Result<f64> {
    let n_rows = rows.nrows() as f64;
    Ok(match truth {
        Target::Numbers(numbers) => {
            (squared_error(model.predict_values(rows)?.iter(), numbers) / n_rows).sqrt()
        }
        Target::Classes(labels) => {
            let probabilities = model.predict_proba(rows)?;
            probabilities.outer_iter().zip(labels).map(|(row, &label)| -row[label as usize].ln()).sum::<f64>()
                / n_rows
        }
    })
}

fn squared_error<'a>(predicted: impl Iterator<Item = &'a f64>, numbers: &[f64]) -> f64 {
    predicted.zip(numbers).map(|(predicted, number)| (predicted - number).powi(2)).sum()
}

fn on_dataset(work: Work, learner: &dyn Learner, data: &Dataset) -> Result<Timing> {
    let (options, resampling) = (FitOptions::default(), Resampling::default());
    Ok(match work {
        Work::Fit => time_fit(learner, data.schema(), data.rows(), data.target())?.1,
        Work::FitFolds => {
            let folds = Folds::draw(data.labels(), None, &resampling)?;
            let parts: Vec<_> =
                (0..folds.n_folds()).map(|fold| data.select(&folds.split(0, fold).train)).collect();
            best(|| parts.iter().try_for_each(|part| learner.train(&part.train_set()?, &options).map(drop)))?
                .1
        }
        Work::SearchGrid => {
            let axes =
                [("max_depth", "2 3 4 5 6 8 10 12 16 none"), ("min_samples_leaf", "1 2 3 4 5 8 10 15 20 30")];
            let axes = axes
                .map(|(key, values)| (key.to_owned(), values.split(' ').map(String::from).collect()))
                .into();
            let search = || {
                let grid = Grid::product(learner, &axes)?;
                let chosen =
                    grid.choose(data, None, &Tuning::default(), resampling.seed, &Cancel::default())?;
                grid.learners()[chosen].train(&data.train_set()?, &options)
            };
            best(search)?.1
        }
        Work::Study => {
            let entrants =
                registry().learners().iter().map(|learner| Entrant::new(learner.name(), learner.clone()));
            let study = Study::new(
                vec![Task::new("data", data.clone(), None, &resampling)?],
                entrants.collect(),
                resampling,
            );
            best(|| study.run())?.1
        }
        Work::ColdFit | Work::Predict | Work::ReadCsv | Work::Shap => {
            bail!("this work needs a synthetic workload")
        }
    })
}

fn time_fit<T: Value>(
    learner: &dyn Learner,
    schema: &Schema,
    rows: ArrayView2<'_, T>,
    target: &Target,
) -> Result<(Model, Timing)> {
    let fit = || {
        learner
            .train(&learner.prepare_rows(schema.clone(), rows, target.clone(), None)?, &FitOptions::default())
    };
    let (model, timing) = best(fit)?;
    let accuracy = match target {
        Target::Classes(labels) => {
            model.predict(rows)?.iter().zip(labels).filter(|(a, b)| a == b).count() as f64
                / labels.len() as f64
        }
        Target::Numbers(numbers) => {
            let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
            1.0 - squared_error(model.predict_values(rows)?.iter(), numbers)
                / squared_error(std::iter::repeat(&mean), numbers)
        }
    };
    let leaves = Some(model.size().leaves as f64);
    Ok((model, Timing { accuracy: Some(accuracy), leaves, ..timing }))
}

fn best<T>(mut work: impl FnMut() -> tree_core::Result<T>) -> Result<(T, Timing)> {
    let (mut seconds, began) = (f64::INFINITY, Instant::now());
    let mut run = 0;
    loop {
        run += 1;
        let start = Instant::now();
        let value = work()?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        if run >= LEAST_RUNS && began.elapsed().as_secs_f64() >= BUDGET_SECONDS {
            return Ok((value, Timing { seconds, ..Timing::default() }));
        }
    }
}
