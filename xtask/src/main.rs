//! Project tasks, run with `cargo xtask`: one module per task, each with `Args` and `run`.

#![deny(unsafe_code)]

mod c_library;
mod command;
mod fetch;
mod install_check;
mod peers;
mod python;
mod reproduce;
mod table;

use std::path::{Path, PathBuf};

use clap::Parser;

/// Project tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    CHeader(c_library::HeaderArgs),
    CCheck(c_library::CheckArgs),
    Fetch(fetch::Args),
    InstallCheck(install_check::Args),
    Reproduce(reproduce::Args),
    Peers(peers::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::CHeader(args) => c_library::header(args),
        Task::CCheck(args) => c_library::check(args),
        Task::Fetch(args) => fetch::run(args),
        Task::InstallCheck(args) => install_check::run(args),
        Task::Reproduce(args) => reproduce::run(args),
        Task::Peers(args) => peers::run(args),
    }
}

/// A path inside the repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository").join(path)
}
