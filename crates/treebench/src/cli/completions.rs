//! `treebench completions`

use clap::CommandFactory;

use super::{Cli, output};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:
  treebench completions bash > ~/.local/share/bash-completion/completions/treebench")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "treebench", &mut script);
    Ok(output::print(script)?)
}
