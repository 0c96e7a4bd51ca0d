//! Running the program in an empty folder.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A file under the repository's `datasets/`, such as `cases/no_split.csv`.
pub fn datasets(path: &str) -> String {
    format!("{}/../../datasets/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A temporary working folder.
pub struct Folder(tempfile::TempDir);

/// What a run of the program gave.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_treebench"));
        command.args(args).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        let output = self.command(args).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Runs a call that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Outcome {
        let outcome = self.run(args);
        assert_eq!(outcome.status, Some(0), "{args:?}: {}", outcome.stderr);
        outcome
    }

    /// Runs a call that must exit with `status` and say `message` on stderr.
    #[track_caller]
    pub fn fails(&self, args: &[&str], status: i32, message: &str) {
        let outcome = self.run(args);
        assert!(outcome.status == Some(status) && outcome.stderr.contains(message), "{args:?}: {outcome:?}");
    }
}
