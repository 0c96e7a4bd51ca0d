//! A child process that cannot outlive us, and neither can its own children or its folder.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tree_core::{Cancel, Error, Result};

/// Libraries that take their number of threads from these would otherwise each take every core.
const THREAD_VARIABLES: [&str; 7] = [
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
];
/// How much of the end of a failed program's output is searched for its last line.
const TAIL_BYTES: u64 = 600;
/// How often a wait asks whether it has been cancelled.
pub(super) const POLL: Duration = Duration::from_millis(2);

/// A program with its arguments, and the folder to run it in.
#[derive(Clone, Debug)]
pub(super) struct Invocation {
    pub words: Vec<String>,
    pub directory: PathBuf,
}

impl Invocation {
    pub fn new(words: Vec<String>, directory: &Path) -> Result<Self> {
        if words.is_empty() {
            return Err(Error::usage("the command is empty; give a program and its arguments"));
        }
        let directory =
            std::path::absolute(directory.join(".")).map_err(|cause| Error::io(directory, cause))?;
        Ok(Self { words, directory })
    }

    /// The command, held to the threads of the current pool.
    pub fn command(&self) -> Command {
        // Platforms differ on which directory a relative program is found from.
        let name = Path::new(&self.words[0]);
        let mut command =
            Command::new(if name.components().count() > 1 { self.directory.join(name) } else { name.into() });
        command.args(&self.words[1..]).current_dir(&self.directory);
        command.envs(THREAD_VARIABLES.map(|variable| (variable, rayon::current_num_threads().to_string())));
        command
    }

    pub fn cannot_run(&self, cause: io::Error) -> Error {
        Error::io(Path::new(&self.words[0]), format_args!("cannot run: {cause}"))
    }

    /// The error of a process that ended badly, with the last line that it printed.
    pub fn failure(&self, status: ExitStatus, process: &mut Process) -> Error {
        let output = process.tail().unwrap_or_default();
        let last_line = output.trim().lines().last().unwrap_or("it printed nothing").trim();
        Error::io(Path::new(&self.words[0]), format_args!("{status}: {last_line}"))
    }
}

/// Ends a process group and deletes a folder, when it is dropped or when we die.
///
/// No code of ours runs after SIGKILL, so a shell does this: it leads the group, and waits on a pipe that the system
/// closes for us. Windows has no such groups, and there it does nothing.
#[derive(Debug)]
pub(super) struct Guard(Option<Child>);

impl Guard {
    #[cfg(unix)]
    pub fn new(folder: Option<&Path>) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        const SCRIPT: &str =
            r#"trap '' HUP INT TERM; read -r _; kill -s TERM 0; rm -rf -- "$@"; kill -s KILL 0"#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "treebench-guard"]).args(folder).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Some).map(Self)
    }

    #[cfg(not(unix))]
    pub fn new(_: Option<&Path>) -> io::Result<Self> {
        Ok(Self(None))
    }

    /// Ends the group now, and waits until that is done.
    pub fn release(&mut self) {
        let Some(mut shell) = self.0.take() else { return };
        // A line, as a forked copy of this process may be holding the pipe open.
        let _ = shell.stdin.take().map(|mut pipe| io::Write::write_all(&mut pipe, b"\n"));
        let _ = shell.wait();
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.release();
    }
}

/// A running program, whose errors go to a log.
#[derive(Debug)]
pub(super) struct Process {
    pub child: Child,
    log: File,
}

impl Process {
    /// Starts `command` in the guard's group. Its standard streams are pipes if it `is_piped`; otherwise it reads
    /// nothing, and prints to the log.
    pub fn start(mut command: Command, guard: &Guard, is_piped: bool) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let (stdin, stdout) = if is_piped {
            (Stdio::piped(), Stdio::piped())
        } else {
            (Stdio::null(), log.try_clone()?.into())
        };
        #[cfg(unix)]
        if let Some(leader) = &guard.0 {
            std::os::unix::process::CommandExt::process_group(&mut command, leader.id() as i32);
        }
        Ok(Self { child: command.stdin(stdin).stdout(stdout).stderr(log.try_clone()?).spawn()?, log })
    }

    /// Waits until it ends, or `cancel` says to kill it.
    pub fn wait(&mut self, cancel: &Cancel) -> io::Result<ExitStatus> {
        while self.child.try_wait()?.is_none() {
            match cancel.check() {
                Ok(()) => std::thread::sleep(POLL),
                Err(_) => self.child.kill()?,
            }
        }
        self.child.wait()
    }

    pub fn clear_log(&mut self) -> io::Result<()> {
        self.log.set_len(0).and_then(|()| self.log.rewind())
    }

    fn tail(&mut self) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.log.seek(io::SeekFrom::Start(self.log.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        (&self.log).take(TAIL_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
