//! Our side, timed as the peers are: the best of the runs that begin within a second, from data in memory.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use tree_core::data::{ClassId, Target, TrainSet, Value};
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

pub fn time(contest: &Contest, folder: &Path, threads: usize) -> Result<Timing> {
    let settings = contest.settings.iter().filter_map(|setting| setting.split_once('='));
    let (explained, settings): (Vec<_>, Vec<_>) = settings.partition(|(key, _)| *key == "explained");
    let explained = explained.first().map_or(Ok(0), |(_, rows)| rows.parse())?;
    let learner = registry().parse(contest.learner)?.with(&settings)?;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| match &contest.workload {
        Workload::Synthetic(name) => on_synthetic(contest.work, &*learner, &folder.join(name), explained),
        Workload::Files(files) => files.iter().try_fold(Timing::default(), |sum, file| {
            let own =
                on_dataset(contest.work, &*learner, &treebench::load(file, &Default::default())?.dataset)?;
            Ok(Timing { seconds: sum.seconds + own.seconds, ..own })
        }),
    })
}

fn on_synthetic(work: Work, learner: &dyn Learner, stem: &Path, explained: usize) -> Result<Timing> {
    let words =
        |part| std::fs::read(stem.with_extension(part)).map(|bytes| bytes.as_chunks::<4>().0.to_vec());
    let labels: Vec<ClassId> = words("labels.i32")?.into_iter().map(ClassId::from_le_bytes).collect();
    let cells = |part| words(part).map(|words| words.into_iter().map(f32::from_le_bytes).collect::<Vec<_>>());
    let (rows, test) = (cells("rows.f32")?, cells("test.f32")?);
    let width = rows.len() / labels.len();
    let rows = Array2::from_shape_vec((labels.len(), width), rows)?;
    let test = Array2::from_shape_vec((test.len() / width, width), test)?;
    let classes = (0..=labels.iter().copied().max().unwrap_or(0)).map(|class| class.to_string()).collect();
    let schema = Schema::numeric(width, classes);
    match work {
        Work::Fit => Ok(time_fit(learner, &schema, rows.view(), &labels)?.1),
        Work::Predict => {
            let (model, fit) = time_fit(learner, &schema, rows.view(), &labels)?;
            Ok(Timing { seconds: best(|| model.predict(test.view()))?.1.seconds, ..fit })
        }
        Work::Shap => {
            let (model, _) = time_fit(learner, &schema, rows.view(), &labels)?;
            Ok(best(|| ShapExplainer::new(&model)?.values(test.slice(s![..explained, ..])))?.1)
        }
        Work::ReadCsv => Ok(best(|| treebench::load(stem.with_extension("csv"), &Default::default()))?.1),
        _ => on_dataset(work, learner, &Dataset::new(schema, rows.mapv(f64::from), labels, None)?),
    }
}

fn on_dataset(work: Work, learner: &dyn Learner, data: &Dataset) -> Result<Timing> {
    let (options, resampling) = (FitOptions::default(), Resampling::default());
    Ok(match work {
        Work::Fit => time_fit(learner, data.schema(), data.rows(), data.labels())?.1,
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
        Work::Predict | Work::ReadCsv | Work::Shap => bail!("this work needs a synthetic workload"),
    })
}

fn time_fit<T: Value>(
    learner: &dyn Learner,
    schema: &Schema,
    rows: ArrayView2<'_, T>,
    labels: &[ClassId],
) -> Result<(Model, Timing)> {
    let (model, timing) = best(|| {
        learner.train(
            &TrainSet::new(schema.clone(), rows, Target::Classes(labels.to_vec()), None)?,
            &FitOptions::default(),
        )
    })?;
    let data = Dataset::new(schema.clone(), rows.mapv(Into::into), labels.to_vec(), None)?;
    let right = model.predict_dataset(&data)?.classes.iter().zip(labels).filter(|(a, b)| a == b).count();
    let (accuracy, leaves) = (Some(right as f64 / labels.len() as f64), Some(model.size().leaves as f64));
    Ok((model, Timing { accuracy, leaves, ..timing }))
}

fn best<T>(mut work: impl FnMut() -> tree_core::Result<T>) -> Result<(T, Timing)> {
    let (mut seconds, began) = (f64::INFINITY, Instant::now());
    loop {
        let start = Instant::now();
        let value = work()?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        if began.elapsed().as_secs_f64() >= BUDGET_SECONDS {
            return Ok((value, Timing { seconds, ..Timing::default() }));
        }
    }
}
