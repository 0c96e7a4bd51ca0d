//! `treebench report`

use std::path::PathBuf;

use tree_eval::Results;
use tree_report::Report;

use super::output;
use super::report_options::ReportOptions;

/// Merge saved results, then make tables, tests and plots; fits nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench report results --measure auc
  treebench report shard-* --out results")]
pub struct Args {
    /// Folders that `compare --out` wrote
    #[arg(required = true, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// Write the page, tables and figures to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The measure that decides the verdict [default: the study's first]
    #[arg(long, value_name = "NAME")]
    measure: Option<String>,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let options = args.report.checked()?;
    let mut results = Results::load(&args.sources)?;
    if let Some(measure) = args.measure.as_deref().map(str::parse).transpose()? {
        results.manifest.measures.retain(|&other| other != measure);
        results.manifest.measures.insert(0, measure);
    }
    let report = Report::new(&results, options)?;
    if let Some(folder) = &args.out {
        report.write(folder)?;
    }
    Ok(output::print(report.render(args.report.format))?)
}
