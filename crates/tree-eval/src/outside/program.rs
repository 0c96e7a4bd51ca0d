//! Outside learners that are programs: a folder of files goes in, and a file of probabilities comes back.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use ndarray::{Array2, ArrayView2};
use serde_json::{Map, Value, json};
use tree_core::{Cancel, Error, ErrorKind, Result};

use super::learner::{Answer, Details, Job, Outside};
use crate::digest::digest;

const PROTOCOL: u32 = 1;
/// Libraries that take their number of threads from these would otherwise each take every core.
const THREAD_VARIABLES: [&str; 3] = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"];
/// How much of the end of a failed program's output is shown.
const TAIL_BYTES: u64 = 600;

/// A command that is run once per fit, with a job's folder as its last argument.
/// `docs/outside-learners.md` describes the files.
#[derive(Clone, Debug)]
pub struct Program {
    command: Vec<String>,
    directory: PathBuf,
    parameters: Map<String, Value>,
    title: String,
    fingerprint: String,
}

impl Program {
    /// The Python source that runs a scikit-learn-style class.
    pub const SKLEARN_ADAPTER: &str = include_str!("sklearn_adapter.py");

    /// A program and its arguments, to be run in `directory` with no shell. The contents of any file that they
    /// name are part of its [fingerprint](Outside::fingerprint).
    pub fn new(command: Vec<String>, parameters: Map<String, Value>, directory: &Path) -> Result<Self> {
        if command.is_empty() {
            return Err(Error::usage("the command is empty; give a program and its arguments"));
        }
        let directory =
            std::path::absolute(directory.join(".")).map_err(|cause| Error::io(directory, cause))?;
        let files = command.iter().map(|word| directory.join(word)).filter(|path| path.is_file());
        let fingerprint = digest(files.filter_map(|path| fs::read(path).ok()));
        Ok(Self { title: command.join(" "), command, directory, parameters, fingerprint })
    }

    /// A class with scikit-learn's `fit` and `predict_proba`, such as `sklearn.tree.DecisionTreeClassifier`, run by
    /// the interpreter `python`. It fails if the class cannot be made with `parameters`.
    pub fn sklearn(
        python: &str,
        class: &str,
        parameters: Map<String, Value>,
        directory: &Path,
    ) -> Result<Self> {
        let command = [python, "-c", Self::SKLEARN_ADAPTER, class].map(String::from).to_vec();
        let program = Self::new(command, parameters, directory)?;
        let parameters = Value::from(program.parameters.clone()).to_string();
        let output = program.execute(&["--describe".as_ref(), parameters.as_ref()], &Cancel::default())?;
        let (version, code) =
            output.lines().last().and_then(|line| line.split_once('\t')).unwrap_or_default();
        Ok(Self {
            title: format!("{class} {version}").trim().to_owned(),
            fingerprint: code.to_owned(),
            ..program
        })
    }

    /// Runs the command to its end, and gives the end of what it printed.
    fn execute(&self, arguments: &[&std::ffi::OsStr], cancel: &Cancel) -> Result<String> {
        let name = Path::new(&self.command[0]);
        let cannot_run = |cause| Error::io(name, format_args!("cannot run: {cause}"));
        let mut log = tempfile::tempfile().map_err(cannot_run)?;
        // Platforms differ on which directory a relative program is found from.
        let program = if name.components().count() > 1 { self.directory.join(name) } else { name.to_owned() };
        let mut command = Command::new(program);
        command.args(&self.command[1..]).args(arguments).current_dir(&self.directory).stdin(Stdio::null());
        command.envs(THREAD_VARIABLES.map(|variable| (variable, rayon::current_num_threads().to_string())));
        command.stdout(log.try_clone().map_err(cannot_run)?).stderr(log.try_clone().map_err(cannot_run)?);
        let status = wait(&mut command, cancel).map_err(cannot_run)?;
        cancel.check()?;
        let output = tail(&mut log).map_err(cannot_run)?;
        if status.success() {
            return Ok(output);
        }
        let last_line = output.lines().last().unwrap_or("it printed nothing").trim();
        Err(Error::io(name, format_args!("{status}: {last_line}")))
    }

    fn write_job(&self, job: &Job<'_>, folder: &Path) -> io::Result<()> {
        let mut parameters = self.parameters.clone();
        for (key, text) in job.settings {
            parameters.insert(key.clone(), text.parse().unwrap_or_else(|_| text.as_str().into()));
        }
        let columns: Vec<_> = job
            .schema
            .features
            .iter()
            .map(|f| json!({"name": f.name, "categories": f.categories()}))
            .collect();
        let description = json!({
            "protocol": PROTOCOL,
            "columns": columns,
            "classes": job.schema.classes,
            "weighted": job.weights.is_some(),
            "parameters": parameters,
            "seed": job.seed,
            "threads": rayon::current_num_threads(),
        });
        fs::write(folder.join("job.json"), description.to_string())?;
        let labels: Vec<f64> = job.labels.iter().map(|&label| label.into()).collect();
        let extras: Vec<&[f64]> = [Some(&labels[..]), job.weights].into_iter().flatten().collect();
        write_rows(&folder.join("train.csv"), job.train, &extras)?;
        write_rows(&folder.join("test.csv"), job.test, &[])
    }
}

impl Outside for Program {
    fn description(&self) -> String {
        let parameters: Vec<_> =
            self.parameters.iter().map(|(key, value)| format!("{key}={value}")).collect();
        if parameters.is_empty() {
            self.title.clone()
        } else {
            format!("{} with {}", self.title, parameters.join(", "))
        }
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn answer(&self, job: &Job<'_>) -> Result<Answer> {
        let folder = tempfile::tempdir().map_err(|cause| Error::io(&std::env::temp_dir(), cause))?;
        let folder = folder.path();
        self.write_job(job, folder).map_err(|cause| Error::io(folder, cause))?;
        self.execute(&[folder.as_os_str()], job.cancel)?;
        let fault = |file, cause: String| Error::new(ErrorKind::Io, format!("its {file}: {cause}"));
        let probabilities = read_rows(&folder.join("probabilities.csv"))
            .map_err(|cause| fault("probabilities.csv", cause))?;
        let details = match fs::read(folder.join("details.json")) {
            Ok(bytes) => {
                serde_json::from_slice(&bytes).map_err(|cause| fault("details.json", cause.to_string()))?
            }
            Err(_) => Details::default(),
        };
        Ok(Answer { probabilities, details })
    }
}

/// Runs `command` until it ends, or `cancel` says to kill it.
fn wait(command: &mut Command, cancel: &Cancel) -> io::Result<ExitStatus> {
    let mut child = command.spawn()?;
    while child.try_wait()?.is_none() {
        match cancel.check() {
            Ok(()) => std::thread::sleep(Duration::from_millis(2)),
            Err(_) => return child.kill().and_then(|()| child.wait()),
        }
    }
    child.wait()
}

fn tail(log: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    log.seek(io::SeekFrom::Start(log.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    log.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}

fn write_rows(path: &Path, rows: ArrayView2<'_, f64>, extra_columns: &[&[f64]]) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for (at, row) in rows.outer_iter().enumerate() {
        for (column, cell) in row.iter().chain(extra_columns.iter().map(|column| &column[at])).enumerate() {
            write!(file, "{}{cell}", if column == 0 { "" } else { "," })?;
        }
        writeln!(file)?;
    }
    file.flush()
}

fn read_rows(path: &Path) -> std::result::Result<Array2<f64>, String> {
    let reader = csv::ReaderBuilder::new().has_headers(false).trim(csv::Trim::All).from_path(path);
    let rows: csv::Result<Vec<Vec<f64>>> = reader.and_then(|reader| reader.into_deserialize().collect());
    let rows = rows.map_err(|cause| cause.to_string())?;
    let shape = (rows.len(), rows.first().map_or(0, Vec::len));
    Array2::from_shape_vec(shape, rows.concat()).map_err(|cause| cause.to_string())
}
