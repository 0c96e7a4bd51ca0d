//! Python environments that tasks set up for themselves.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::command::output;

/// The interpreter of the virtual environment `target/python/NAME`, with `packages` (pip requirements) installed.
pub fn environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = crate::in_repository("target/python").join(name);
    let (interpreter, record, wanted) =
        (interpreter(&folder), folder.join("installed.txt"), packages.join("\n"));
    if !interpreter.exists() || std::fs::read_to_string(&record).ok().as_ref() != Some(&wanted) {
        eprintln!("installing {} in {}", packages.join(", "), folder.display());
        create(&folder)?;
        output(Command::new(&interpreter).args(["-m", "pip", "install", "--quiet"]).args(packages))?;
        std::fs::write(record, wanted)?;
    }
    Ok(interpreter)
}

/// Makes `folder` an empty virtual environment, with the interpreter that the variable `PYTHON` names.
pub fn create(folder: &Path) -> Result<PathBuf> {
    let system =
        std::env::var_os("PYTHON").unwrap_or(if cfg!(windows) { "python" } else { "python3" }.into());
    output(Command::new(system).args(["-m", "venv", "--clear"]).arg(folder))
        .context("install Python 3, or set PYTHON")?;
    Ok(interpreter(folder))
}

fn interpreter(folder: &Path) -> PathBuf {
    folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
}
