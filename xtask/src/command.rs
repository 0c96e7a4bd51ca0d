//! Running other programs.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// What `command` prints, if it succeeds. Its errors and progress are shown as they come.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(output.status.success(), "{command:?} failed ({}):\n{text}", output.status);
    Ok(text)
}

/// Builds a package, and returns the path of its `file`.
pub fn build(package: &str, profile: &str, file: &str) -> Result<PathBuf> {
    output(Command::new(env!("CARGO")).args(["build", "--package", package, "--profile", profile]))?;
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(crate::in_repository("")
        .join(target)
        .join(if profile == "dev" { "debug" } else { profile })
        .join(file))
}
