//! Python environments that tasks set up for themselves.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The interpreter of the virtual environment `target/python/NAME`, with `packages` (pip requirements) installed.
/// The variable `PYTHON` names the interpreter that creates it.
pub fn environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = crate::in_repository("target/python").join(name);
    let (system, own) =
        if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let (interpreter, record, wanted) = (folder.join(own), folder.join("installed.txt"), packages.join("\n"));
    if !interpreter.exists() || std::fs::read_to_string(&record).ok().as_ref() != Some(&wanted) {
        eprintln!("installing {} in {}", packages.join(", "), folder.display());
        let system = std::env::var_os("PYTHON").unwrap_or(system.into());
        run(Command::new(system).args(["-m", "venv", "--clear"]).arg(&folder))?;
        run(Command::new(&interpreter).args(["-m", "pip", "install", "--quiet"]).args(packages))?;
        std::fs::write(record, wanted)?;
    }
    Ok(interpreter)
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(std::io::stderr()).status();
    let status =
        status.with_context(|| format!("cannot start {command:?}; install Python 3, or set PYTHON"))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}
