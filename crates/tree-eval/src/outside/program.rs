//! Outside learners that are programs: a folder of files goes in, and a file of probabilities comes back.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use ndarray::{Array2, ArrayView2};
use serde_json::{Map, Value, json};
use tree_core::{Error, ErrorKind, Result};

use super::learner::{Answer, Details, Job, Outside, with_parameters};
use super::process::{Guard, Invocation, Process};
use crate::digest::digest;
use crate::measures::TaskKind;

const PROTOCOL: u32 = 1;

/// A command that is run once per fit, with a job's folder as its last argument.
/// `docs/outside-learners.md` describes the files.
#[derive(Clone, Debug)]
pub struct Program {
    invocation: Invocation,
    parameters: Map<String, Value>,
    fingerprint: String,
}

impl Program {
    /// A program and its arguments, to be run in `directory` with no shell. The contents of any file that they
    /// name are part of its [fingerprint](Outside::fingerprint).
    pub fn new(command: Vec<String>, parameters: Map<String, Value>, directory: &Path) -> Result<Self> {
        let invocation = Invocation::new(command, directory)?;
        let files =
            invocation.words.iter().map(|word| invocation.directory.join(word)).filter(|path| path.is_file());
        let fingerprint = digest(files.filter_map(|path| fs::read(path).ok()));
        Ok(Self { invocation, parameters, fingerprint })
    }

    /// Runs the command to its end.
    fn execute(&self, job: &Job<'_>, folder: &Path, guard: &Guard) -> Result<()> {
        let cannot_run = |cause| self.invocation.cannot_run(cause);
        let mut command = self.invocation.command();
        command.arg(folder);
        let mut process = Process::start(command, guard, false).map_err(cannot_run)?;
        let status = process.wait(job.cancel).map_err(cannot_run)?;
        job.cancel.check()?;
        if status.success() { Ok(()) } else { Err(self.invocation.failure(status, &mut process)) }
    }

    fn write_job(&self, job: &Job<'_>, folder: &Path) -> io::Result<()> {
        let columns: Vec<_> = job
            .schema
            .features
            .iter()
            .map(|f| json!({"name": f.name, "categories": f.categories()}))
            .collect();
        let description = json!({
            "protocol": PROTOCOL,
            "task": job.task(),
            "columns": columns,
            "classes": job.schema.classes,
            "weighted": job.weights.is_some(),
            "parameters": job.parameters(&self.parameters),
            "seed": job.seed,
            "threads": rayon::current_num_threads(),
        });
        fs::write(folder.join("job.json"), description.to_string())?;
        let targets = job.targets();
        let extras: Vec<&[f64]> = [Some(&targets[..]), job.weights].into_iter().flatten().collect();
        write_rows(&folder.join("train.csv"), job.train, &extras)?;
        write_rows(&folder.join("test.csv"), job.test, &[])
    }
}

impl Outside for Program {
    fn description(&self) -> String {
        with_parameters(&self.invocation.words.join(" "), &self.parameters)
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn answer(&self, job: &Job<'_>) -> Result<Answer> {
        let folder = tempfile::tempdir().map_err(|cause| Error::io(&std::env::temp_dir(), cause))?;
        let folder = folder.path();
        let guard = Guard::new(Some(folder)).map_err(|cause| self.invocation.cannot_run(cause))?;
        self.write_job(job, folder).map_err(|cause| Error::io(folder, cause))?;
        self.execute(job, folder, &guard)?;
        let fault = |file, cause: String| Error::new(ErrorKind::Io, format!("its {file}: {cause}"));
        let read = |file| read_rows(&folder.join(file)).map_err(|cause| fault(file, cause));
        let details = match fs::read(folder.join("details.json")) {
            Ok(bytes) => {
                serde_json::from_slice(&bytes).map_err(|cause| fault("details.json", cause.to_string()))?
            }
            Err(_) => Details::default(),
        };
        Ok(match job.task() {
            TaskKind::Classification => {
                Answer { probabilities: read("probabilities.csv")?, details, ..Answer::default() }
            }
            TaskKind::Regression => Answer {
                values: read("predictions.csv")?.into_iter().collect(),
                details,
                ..Answer::default()
            },
        })
    }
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
