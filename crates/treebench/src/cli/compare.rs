//! `treebench compare`

use std::collections::HashSet;
use std::path::PathBuf;

use tree_core::{Cancel, Error};
use tree_eval::{Existing, Measure, Resampling, Run, Shard};
use tree_report::Report;
use treebench::{DataEntry, Plan};

use super::data_options::DataOptions;
use super::output;
use super::related_rows::RelatedRows;
use super::report_options::ReportOptions;

/// Cross-validate learners on data sets, and say which differences are real
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench compare
  treebench compare data/*.csv --repeats 3 --tune --out results
  treebench compare iris --learner cart --learner cart:max_depth=2
  treebench compare --study study.toml --out results --shard 2/8")]
pub struct Args {
    /// Files, names of bundled sets, openml:ID, openml-task:ID or openml-suite:ID [default: the bundled sets for classification, or those of --task]
    data: Vec<PathBuf>,
    /// A learner, as name or name:key=value,key=value; repeat it for more [default: all]
    #[arg(long, value_name = "SPEC")]
    learner: Vec<String>,
    /// A study file. Data and learners given here are added to its own, and other options override it
    #[arg(long, value_name = "STUDY.toml")]
    study: Option<PathBuf>,
    /// Fit on all of DATA, and test on the rows of this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folds", "repeats", "holdout", "folds_file"])]
    test: Option<PathBuf>,
    /// Also run each learner with settings chosen on inner folds
    #[arg(long)]
    tune: bool,
    /// Let tuning try at most this many settings of each learner
    #[arg(long, value_name = "N")]
    max_settings: Option<usize>,
    /// Run each learner at each of these limits on the conditions in a model
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    sizes: Vec<usize>,
    /// The class that precision and recall are about [default: the second of two]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
    /// What mistakes cost in every learner's measure `cost`, as yes:5 or yes>no:5;no>yes:2; others cost 1
    #[arg(long, value_name = "CLASS:COST;...", allow_hyphen_values = true)]
    costs: Option<String>,
    /// The measures to show; the first decides the verdict and tuning [default: accuracy,auc or r2,rmse,mae]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    measure: Vec<Measure>,
    /// Count a fit as failed if it takes longer, tuning included
    #[arg(long, value_name = "SECONDS")]
    fit_timeout: Option<f64>,
    /// Save results here as they finish, with a report; what is there already is not run again
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Delete the results in DIR that are no part of this study
    // Shards that share a folder would delete each other's results.
    #[arg(long, requires = "out", conflicts_with = "shard")]
    overwrite: bool,
    /// Run only the Ith of N parts, counting from 1; `report` merges them
    #[arg(long, value_name = "I/N", requires = "out")]
    shard: Option<Shard>,
    #[command(flatten)]
    resampling: ResamplingOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Resampling")]
struct ResamplingOptions {
    /// Folds, stratified by any classes [default: 5]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// How often the rows are divided anew [default: 1]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// Gives the same folds as scikit-learn's random_state [default: 42]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Test on this share of the rows, in place of folds
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    holdout: Option<f64>,
    /// Take the folds from a file like the folds.csv that --out writes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folds", "repeats", "holdout"])]
    folds_file: Option<PathBuf>,
    #[command(flatten)]
    related: RelatedRows,
}

impl ResamplingOptions {
    fn over(self, study: Resampling) -> Resampling {
        // A way of dividing that is chosen here replaces the study's.
        let is_chosen = self.folds.is_some() || self.holdout.is_some() || self.folds_file.is_some();
        let way = if is_chosen { Resampling::default() } else { study.clone() };
        self.related.over(Resampling {
            folds: self.folds.unwrap_or(way.folds),
            repeats: self.repeats.unwrap_or(if self.folds_file.is_some() { 1 } else { study.repeats }),
            seed: self.seed.unwrap_or(study.seed),
            holdout: self.holdout.or(way.holdout),
            file: self.folds_file.or(way.file),
            ..study
        })
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let options = args.report.checked()?;
    if args.data.is_empty() && args.reading.needs_data() {
        return Err(Error::usage(
            "the options for reading data apply to DATA on the command line; name some",
        )
        .into());
    }
    let mut plan = args.study.as_deref().map(Plan::read).transpose()?.unwrap_or_default();
    let read = args.reading.read_options();
    plan.data.extend(args.data.into_iter().map(|source| DataEntry {
        source,
        name: None,
        test: None,
        read: read.clone(),
    }));
    if let Some(test) = args.test {
        let [only] = &mut plan.data[..] else {
            let remedy = "name one, or give each its own `test` in a study file";
            return Err(Error::usage(format!("--test belongs to one data set; {remedy}")).into());
        };
        only.test = Some(test);
    }
    plan.saves_memory = true;
    plan.learners.extend(args.learner.iter().map(|spec| spec.as_str().into()));
    plan.resampling = args.resampling.over(plan.resampling);
    plan.task = args.reading.task.or(plan.task);
    plan.tune |= args.tune;
    plan.control = args.report.control.or(plan.control);
    plan.fit_timeout = args.fit_timeout.or(plan.fit_timeout);
    plan.tuning.max_settings = args.max_settings.or(plan.tuning.max_settings);
    plan.positive = args.positive.or(plan.positive);
    plan.costs = args.costs.or(plan.costs);
    if !args.sizes.is_empty() {
        plan.sizes = args.sizes;
    }
    if !args.measure.is_empty() {
        plan.measures = args.measure;
    }

    let study = plan.study(output::notice)?;
    let existing = if args.overwrite { Existing::Overwrite } else { Existing::Refuse };
    let mut run = match &args.out {
        Some(folder) => Run::in_folder(&study, folder, existing)?,
        None => Run::in_memory(&study)?,
    };
    tree_report::outlook(run.manifest(), options)?.into_iter().for_each(output::notice);
    execute(&mut run, study.jobs().count(), args.shard.unwrap_or(Shard::ALL))?;
    let results = run.finish()?;
    if let (Some(folder), missing @ 1..) = (&args.out, results.missing()) {
        let folder = folder.display();
        output::notice(format_args!(
            "{folder} lacks {missing} fits of other shards; merge them with `treebench report`"
        ));
        return Ok(());
    }
    let report = Report::new(&results, options)?;
    if let Some(folder) = &args.out {
        report.write(folder)?;
        output::notice(format_args!("wrote {}", folder.join("report.html").display()));
    }
    Ok(output::print(report.render(args.report.format))?)
}

/// Runs what is left of `shard`, showing progress and each learner's first failure on a data set.
fn execute(run: &mut Run<'_>, n_jobs: usize, shard: Shard) -> tree_core::Result<()> {
    let (pending, done) = (run.pending(shard), n_jobs - run.pending(Shard::ALL).len());
    if done > 0 {
        output::notice(format_args!("reusing {done} of {n_jobs} fits"));
    }
    let bar = output::progress("fitting", Some(pending.len() as u64));
    let mut failed = HashSet::new();
    run.execute(&pending, &Cancel::default(), |record| {
        bar.inc(1);
        if let Some(reason) = record.status.failure()
            && failed.insert((record.learner.clone(), record.dataset.clone()))
        {
            bar.suspend(|| {
                output::notice(format_args!("{} failed on {}: {reason}", record.learner, record.dataset))
            });
        }
    })
}
