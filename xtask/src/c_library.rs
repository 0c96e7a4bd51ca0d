//! `cargo xtask c-header` and `cargo xtask c-check`

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{command, in_repository, python};

const ORIGINAL: &str = "isodendron==0.1.0";

fn in_crate(path: &str) -> PathBuf {
    in_repository("crates/isodendron-capi").join(path)
}

/// Write libisodendron's C header
#[derive(clap::Args)]
pub struct HeaderArgs {
    /// Only check that the committed header is up to date
    #[arg(long)]
    check: bool,
}

pub fn header(args: HeaderArgs) -> Result<()> {
    let config = cbindgen::Config::from_file(in_crate("cbindgen.toml")).map_err(anyhow::Error::msg)?;
    let (path, mut header) = (in_crate("include/isodendron.h"), Vec::new());
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(in_crate("src/lib.rs"))
        .generate()?
        .write(&mut header);
    if !args.check {
        return Ok(std::fs::write(path, header)?);
    }
    let is_current = std::fs::read_to_string(&path)?.lines().eq(str::from_utf8(&header)?.lines());
    ensure!(is_current, "{} is out of date; run `cargo xtask c-header`", path.display());
    Ok(())
}

/// Check libisodendron from C, and against the original package from PyPI
///
/// It builds the treebench program too, unless the variable TREEBENCH_BIN names one.
#[derive(clap::Args)]
pub struct CheckArgs {
    /// The Cargo profile to build with
    #[arg(long, default_value = "dev")]
    profile: String,
}

pub fn check(args: CheckArgs) -> Result<()> {
    header(HeaderArgs { check: true })?;
    let library =
        command::build("isodendron-capi", &args.profile, &format!("{DLL_PREFIX}isodendron{DLL_SUFFIX}"))?;
    let treebench = match std::env::var_os("TREEBENCH_BIN") {
        Some(built) => std::path::absolute(built)?,
        None => command::build("treebench", &args.profile, &format!("treebench{EXE_SUFFIX}"))?,
    };

    let program = library.with_file_name(format!("isodendron-c-check{EXE_SUFFIX}"));
    let mut compile = Command::new(std::env::var_os("CC").unwrap_or("cc".into()));
    compile.args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-I"]).arg(in_crate("include"));
    run(compile.arg(in_crate("tests/program.c")).arg(&library).arg("-o").arg(&program))?;
    run(&mut Command::new(program))?;

    let python = python::environment("isodendron-check", &[ORIGINAL, "pytest"])?;
    let pytest = |file: PathBuf| {
        let mut command = Command::new(&python);
        command
            .args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"])
            .arg(file)
            .env_remove("ISODENDRON_LIB");
        command
    };
    run(pytest(original_suite(&python)?).env("ISODENDRON_LIB", library))?;
    run(pytest(in_crate("tests/test_original.py")).env("TREEBENCH_BIN", treebench))
}

/// The original's tests, which only its source distribution has.
fn original_suite(python: &Path) -> Result<PathBuf> {
    let (folder, name) = (in_repository("target/python/isodendron-source"), ORIGINAL.replace("==", "-"));
    let suite = folder.join(&name).join("tests/test_isodendron.py");
    if !suite.exists() {
        let download =
            ["-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", "isodendron", ORIGINAL];
        run(Command::new(python).args(download).arg("--dest").arg(&folder))?;
        run(Command::new(python)
            .args(["-m", "tarfile", "--extract"])
            .arg(folder.join(name + ".tar.gz"))
            .arg(folder))?;
    }
    Ok(suite)
}

fn run(command: &mut Command) -> Result<()> {
    command::output(command.current_dir(in_repository(""))).map(|printed| print!("{printed}"))
}
