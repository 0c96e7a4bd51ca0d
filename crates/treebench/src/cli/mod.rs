//! The command line: one module per command, each with `Args` and `run`.

// These panic when the reader has gone; `output` has what to use.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod compare;
mod completions;
mod data_options;
mod evaluate;
mod explain;
mod export;
mod fit;
mod inspect;
mod learners;
mod model_file;
pub mod output;
mod predict;
mod related_rows;
mod report;
mod report_options;
mod show;
mod update;

use clap::{Parser, Subcommand};

/// Decision trees, boosting and small readable trees, compared fairly
#[derive(Parser)]
#[command(name = "treebench", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 1000)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const EXAMPLES: &str = "Examples:
  treebench compare iris wine
  treebench fit penguins --learner cart --out penguins.model
  treebench predict penguins.model new.csv";

#[derive(Subcommand)]
enum Command {
    Compare(Box<compare::Args>),
    Report(report::Args),

    Fit(fit::Args),
    Predict(predict::Args),
    Evaluate(evaluate::Args),

    Explain(explain::Args),
    Show(show::Args),
    Export(export::Args),
    Update(update::Args),
    Learners(learners::Args),
    Inspect(inspect::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build_global()?;
        match self.command {
            Command::Compare(args) => compare::run(*args),
            Command::Report(args) => report::run(args),

            Command::Fit(args) => fit::run(args),
            Command::Predict(args) => predict::run(args),
            Command::Evaluate(args) => evaluate::run(args),

            Command::Explain(args) => explain::run(args),
            Command::Show(args) => show::run(args),
            Command::Export(args) => export::run(args),
            Command::Update(args) => update::run(args),
            Command::Learners(args) => learners::run(args),
            Command::Inspect(args) => inspect::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
