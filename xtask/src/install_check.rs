//! Installs treebench in every way that a user can, outside the checkout, and runs what was installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::command::output;
use crate::{in_repository, python};

/// Each learner's crate and type.
const LEARNERS: [(&str, &str); 5] = [
    ("asymtree", "AsymTree"),
    ("hypothesis-tree", "HypothesisTree"),
    ("isodendron", "Isodendron"),
    ("multiway-id3", "MultiwayId3"),
    ("tree-cart", "Cart"),
];
const BUILD_LIMIT: Duration = Duration::from_secs(30);

/// Install the last commit in every way that a user can, and run a comparison with each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask install-check
  cargo xtask install-check --only pip-git,sdist --debug")]
pub struct Args {
    /// The parts to run [default: all]
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    only: Vec<Part>,
    /// Build without optimising, which is quicker
    #[arg(long)]
    debug: bool,
    /// The build folder that all parts share
    #[arg(long, value_name = "DIR", default_value_os_t = in_repository("target/install-check"))]
    target_dir: PathBuf,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// cargo install from a git URL
    CargoGit,
    /// cargo install from the crates of `cargo package --workspace`
    CargoPackage,
    /// pip install from a git URL
    PipGit,
    /// pip install from a wheel
    Wheel,
    /// pip install from a source distribution
    Sdist,
    /// A new project on each learner crate alone, built from nothing on two cores
    OneCrate,
}

pub fn run(args: Args) -> Result<()> {
    let target_dir = std::path::absolute(&args.target_dir)?;
    for part in if args.only.is_empty() { Part::value_variants() } else { &args.only } {
        let (folder, start) = (tempfile::tempdir()?, Instant::now());
        let site = Site { folder: folder.path(), target_dir: &target_dir, debug: args.debug };
        site.check(*part).with_context(|| format!("{part:?} failed"))?;
        println!("{part:?}: ok, {:.0} s", start.elapsed().as_secs_f64());
    }
    Ok(())
}

/// A temporary folder to install in. Its `source` is a clone, and so lacks whatever is not committed.
struct Site<'a> {
    folder: &'a Path,
    target_dir: &'a Path,
    debug: bool,
}

impl Site<'_> {
    fn check(&self, part: Part) -> Result<()> {
        output(self.command("git").args(["clone", "--quiet"]).arg(in_repository("")).arg("source"))?;
        let source = self.folder.join("source").display().to_string().replace('\\', "/");
        let url = format!("file:///{}", source.trim_start_matches('/'));
        match part {
            Part::CargoGit => self.cargo_install(&["--git", &url, "treebench"]),
            Part::CargoPackage => self.install_packaged(),
            Part::PipGit => self.pip_install(Path::new(&format!("git+{url}"))),
            Part::Wheel => self.pip_install(&self.distribution("--wheel")?),
            Part::Sdist => self.pip_install(&self.distribution("--sdist")?),
            Part::OneCrate => LEARNERS.iter().try_for_each(|(name, learner)| self.alone(name, learner, &url)),
        }
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder).env("CARGO_TARGET_DIR", self.target_dir).env_remove("PYTHONPATH");
        command.envs(self.debug.then_some(("MATURIN_PEP517_ARGS", "--profile dev")));
        command
    }

    fn cargo_install(&self, from: &[&str]) -> Result<()> {
        let mut install = self.command("cargo");
        output(install.args(["install", "--root", "."]).args(from).args(self.debug.then_some("--debug")))?;
        compared(self.command(self.folder.join("bin/treebench")).args(["compare", "iris", "penguins"]))
    }

    /// The other packaged crates stand in for the registry. Installing builds them all, which verifies them.
    fn install_packaged(&self) -> Result<()> {
        let package = ["package", "--workspace", "--no-verify", "--target-dir", "../packed"];
        output(self.command("cargo").args(package).current_dir(self.folder.join("source")))?;
        let version = format!("-{}", env!("CARGO_PKG_VERSION"));
        let mut patches = "[patch.crates-io]\n".to_owned();
        for entry in fs::read_dir(self.folder.join("packed/package"))? {
            let archive = entry?.path();
            let file = archive.file_name().unwrap_or_default().to_string_lossy();
            if let Some(name) = file.strip_suffix(&format!("{version}.crate")) {
                output(self.command("tar").arg("-xzf").arg(&archive))?;
                patches += &format!("{name}.path = \"{name}{version}\"\n");
            }
        }
        fs::remove_dir_all(self.folder.join("source"))?;
        fs::create_dir(self.folder.join(".cargo"))?;
        fs::write(self.folder.join(".cargo/config.toml"), patches)?;
        self.cargo_install(&["--path", &format!("treebench{version}")])
    }

    fn distribution(&self, kind: &str) -> Result<PathBuf> {
        let python = python::environment("build", &["build"])?;
        output(self.command(python).args(["-m", "build", kind, "--outdir", "dist", "source"]))?;
        fs::remove_dir_all(self.folder.join("source"))?;
        Ok(fs::read_dir(self.folder.join("dist"))?.next().context("nothing was built")??.path())
    }

    fn pip_install(&self, requirement: &Path) -> Result<()> {
        let python = python::create(&self.folder.join("environment"))?;
        output(self.command(&python).args(["-m", "pip", "install", "--no-compile"]).arg(requirement))?;
        let script = "import treebench; print(treebench.compare(['iris', 'penguins']))";
        compared(self.command(&python).args(["-X", "utf8", "-c", script]))
    }

    fn alone(&self, name: &str, learner: &str, url: &str) -> Result<()> {
        let (project, library) = (self.folder.join(format!("on-{name}")), name.replace('-', "_"));
        output(self.command("cargo").args(["new", "--quiet", "--vcs", "none"]).arg(&project))?;
        let cargo = |arguments: &[&str]| {
            output(
                self.command("cargo").args(arguments).current_dir(&project).env("CARGO_TARGET_DIR", "target"),
            )
        };
        let main = format!(
            "use {library}::{{Learner, ndarray::array}};
            fn main() {{
                let rows = array![[1.0], [2.0], [8.0], [9.0]];
                let model = {library}::{learner}::default().fit(&rows, &[0, 0, 1, 1]).unwrap();
                assert_eq!(model.predict(&rows).unwrap(), array![0, 0, 1, 1]);
            }}"
        );
        fs::write(project.join("src/main.rs"), main)?;
        cargo(&["add", "--quiet", "--git", url, name])?;
        cargo(&["fetch", "--quiet"])?;
        let tree = cargo(&["tree", "--prefix", "none"])?;
        for used in tree.lines().filter_map(|line| line.split(' ').next()) {
            ensure!(
                used == name || LEARNERS.iter().all(|(other, _)| *other != used),
                "{name} pulls in {used}"
            );
        }
        let start = Instant::now();
        cargo(&["build", "--quiet", "--jobs", "2"])?;
        let time = start.elapsed();
        println!("a new project on {name} builds in {:.1} s", time.as_secs_f64());
        cargo(&["run", "--quiet"])?;
        ensure!(time < BUILD_LIMIT, "the limit is {BUILD_LIMIT:?}");
        Ok(())
    }
}

fn compared(command: &mut Command) -> Result<()> {
    let report = output(command)?;
    let is_whole =
        ["penguins", "Verdict"].iter().all(|part| report.contains(part)) && !report.contains("failed");
    ensure!(is_whole, "{command:?} printed:\n{report}");
    Ok(())
}
