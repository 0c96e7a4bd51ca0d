//! `treebench report`

use std::path::{Path, PathBuf};

use tree_core::{Error, Result};
use tree_eval::{Existing, Measure, Results};
use tree_io::{ReadOptions, Source};
use tree_report::{Options, Report, ScoreTable};

use super::output;
use super::report_options::ReportOptions;

/// Merge saved results, then make tables, tests and plots; fits nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench report results --measure auc
  treebench report results --control mine --learner mine --learner cart
  treebench report shard-* --out results
  treebench report their-scores.csv --measure error --out report")]
pub struct Args {
    /// Folders that `compare --out` wrote, or one table of scores made elsewhere
    #[arg(required = true, value_name = "DIR|FILE")]
    sources: Vec<PathBuf>,
    /// Write the merged results, the page, tables and figures to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace another study or report in that folder
    #[arg(long, requires = "out")]
    overwrite: bool,
    /// The measure that decides the verdict [default: the study's first, or a table's accuracy]
    #[arg(long, value_name = "NAME")]
    measure: Option<String>,
    /// Report only this learner, and the baseline; repeat it for more
    #[arg(long, value_name = "NAME")]
    learner: Vec<String>,
    /// Report only this data set; repeat it for more
    #[arg(long, value_name = "NAME")]
    dataset: Vec<String>,
    /// Which of a table's scores are better [default: lower for errors, losses and times]
    #[arg(long, value_name = "WHICH", value_parser = ["higher", "lower"])]
    better: Option<String>,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let options = args.report.checked()?;
    let results;
    let report = match &args.sources[..] {
        [file] if file.exists() && !file.is_dir() => args.report_of_table(file, options)?,
        _ => {
            results = args.merged()?;
            Report::new(&results, options)?
        }
    };
    if let Some(folder) = &args.out {
        report.write(folder)?;
        output::notice(format_args!("wrote {}", folder.join("report.html").display()));
    }
    Ok(output::print(report.render(args.report.format))?)
}

impl Args {
    fn merged(&self) -> Result<Results> {
        if let Some(file) = self.sources.iter().find(|source| source.is_file()) {
            return Err(Error::usage("a table of scores cannot be merged; name it alone").at(file.display()));
        }
        let measure = self.measure.as_deref().map(str::parse).transpose()?;
        let all = Results::load(&self.sources)?;
        if self.better.is_some() {
            return Err(Error::usage(
                "--better is for a table of scores; a study's measures know their direction",
            ));
        }
        let selected = all.manifest.select(&self.learner, &self.dataset)?;
        let tasks = selected.task_kinds();
        measure.iter().try_for_each(|measure: &Measure| measure.check_suits(&tasks))?;
        self.report.control.iter().try_for_each(|name| selected.check_learner(name))?;
        // What is saved is the whole study; the choices below only shape the report.
        if let Some(folder) = &self.out {
            all.save(folder, if self.overwrite { Existing::Overwrite } else { Existing::Refuse })?;
        }
        let mut results = Results::new(selected, all.records);
        let manifest = &mut results.manifest;
        manifest.control = self.report.control.clone().or(manifest.control.take());
        if let Some(measure) = measure {
            manifest.measures.retain(|&other| other != measure);
            manifest.measures.insert(0, measure);
        }
        Ok(results)
    }

    fn report_of_table(&self, file: &Path, options: Options) -> Result<Report<'static>> {
        let files = self.out.iter().flat_map(|folder| Report::FILES.map(|name| folder.join(name)));
        if let Some(taken) = files.filter(|_| !self.overwrite).find(|path| path.exists()) {
            return Err(Error::io(&taken, "exists; choose another folder, or pass --overwrite"));
        }
        let reading = ReadOptions { header: Some(true), ..ReadOptions::default() };
        let (header, rows) = tree_io::read_cells(&Source::File(file.into()), &reading)?;
        let higher_is_better = self.better.as_ref().map(|which| which == "higher");
        let scores = ScoreTable::from_cells(&header, &rows, self.measure.as_deref(), higher_is_better);
        let mut scores =
            scores.map_err(|error| error.at(file.display()))?.select(&self.learner, &self.dataset)?;
        if let Some(control) = &self.report.control {
            scores = scores.with_control(control)?;
        }
        Report::of_scores(scores, options)
    }
}
