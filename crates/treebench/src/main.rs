//! The `treebench` program.

#![deny(unsafe_code)]

mod cli;

use std::process::ExitCode;

use clap::Parser;
use tree_core::{Error, ErrorKind};

fn main() -> ExitCode {
    let Err(error) = cli::Cli::parse().run() else { return ExitCode::SUCCESS };
    if error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    cli::output::notice(format_args!("error: {error:#}"));
    match error.downcast_ref().map(Error::kind) {
        Some(ErrorKind::Usage) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}

/// A reader such as `head` that has seen enough is not a failure.
fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    cause.downcast_ref::<std::io::Error>().is_some_and(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}
