//! The options of every command that prints a report.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tree_core::Result;
use tree_core::params::Setting;
use tree_report::{Format, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportOptions {
    /// What to print
    #[arg(long, default_value = "table", value_parser = format())]
    pub format: Format,
    /// The accepted chance of a false alarm among all pairs of learners
    #[arg(long, value_name = "LEVEL", default_value_t = Options::default().alpha)]
    alpha: f64,
    /// Scores this close are practically equivalent [default: 0.01, for scores from -1 to 1]
    #[arg(long, value_name = "MARGIN")]
    rope: Option<f64>,
    /// Test only this learner against each of the others, which takes fewer data sets
    #[arg(long, value_name = "NAME", conflicts_with = "nemenyi")]
    pub control: Option<String>,
    /// Compare pairs with Nemenyi's test, in place of Wilcoxon's with Holm's correction
    #[arg(long)]
    nemenyi: bool,
}

impl ReportOptions {
    pub fn checked(&self) -> Result<Options> {
        let options = Options { alpha: self.alpha, rope: self.rope, nemenyi: self.nemenyi };
        options.check().map(|()| options)
    }
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["table", "markdown", "csv", "json"]).try_map(|word| {
        let mut format = Format::Table;
        format.read(&word).map(|()| format)
    })
}
