//! One Python process that serves many fits. `python/treebench_worker.py` is its other side.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, RecvTimeoutError};

use ndarray::{Array2, ArrayView2};
use serde::Deserialize;
use serde_json::{Value, json};
use tree_core::{Cancel, Error, Result};

use super::process::{Guard, Invocation, POLL, Process};

/// The names and sources of the Python modules that fit a scikit-learn-style estimator. Each imports the one before.
pub const PYTHON_ADAPTER: [(&str, &str); 2] = [
    ("treebench_libraries", include_str!("python/treebench_libraries.py")),
    ("treebench_adapter", include_str!("python/treebench_adapter.py")),
];
const SERVER: (&str, &str) = ("treebench_worker", include_str!("python/treebench_worker.py"));
/// Loads modules from its input, unbuffered so that it takes no more, and runs the last.
pub(super) const BOOTSTRAP: &str = "\
import json, sys, types
for name, source in json.loads(sys.stdin.buffer.raw.readline()):
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name, 'exec'), vars(module))
module.serve()";

#[derive(Debug)]
pub(super) struct Worker {
    requests: BufWriter<ChildStdin>,
    replies: BufReader<ChildStdout>,
    process: Process,
    guard: Guard,
    /// The size of the pool that it was started in, which its environment holds it to.
    pub threads: usize,
}

#[derive(Deserialize)]
struct Reply {
    shape: (usize, usize),
    #[serde(default)]
    value: Value,
    error: Option<String>,
}

/// The value and the table of a reply, or the exception that Python raised.
pub(super) type Outcome = std::result::Result<(Value, Array2<f64>), String>;

impl Worker {
    pub fn start(python: &Invocation) -> io::Result<Self> {
        let guard = Guard::new(None)?;
        let mut process = Process::start(python.command(), &guard, true)?;
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        // The buffer holds the modules until the first request, which is where a failure can be explained.
        let modules = json!([PYTHON_ADAPTER[0], PYTHON_ADAPTER[1], SERVER]).to_string();
        let mut requests = BufWriter::with_capacity(2 * modules.len(), stdin);
        writeln!(requests, "{modules}")?;
        Ok(Self {
            requests,
            replies: BufReader::new(stdout),
            process,
            guard,
            threads: rayon::current_num_threads(),
        })
    }

    /// Sends a request with its tables, and waits for the reply. After an error the worker is of no more use.
    pub fn ask(
        &mut self,
        python: &Invocation,
        mut request: Value,
        tables: &[ArrayView2<'_, f64>],
        cancel: &Cancel,
    ) -> Result<Outcome> {
        request["shapes"] = tables.iter().map(|table| json!(table.dim())).collect();
        self.process.clear_log().map_err(|cause| python.cannot_run(cause))?;
        let Self { requests, replies, process, guard, .. } = self;
        // Pipes block, so another thread talks while this one watches the clock.
        let (sender, receiver) = mpsc::channel();
        let outcome = std::thread::scope(|scope| {
            scope
                .spawn(move || sender.send(send(requests, &request, tables).and_then(|()| receive(replies))));
            loop {
                match receiver.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Timeout) if cancel.check().is_ok() => {
                        // A child of a dead worker may be holding the pipes open.
                        if !matches!(process.child.try_wait(), Ok(None)) {
                            guard.release();
                        }
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        let _ = process.child.kill();
                        guard.release();
                    }
                    received => break received.ok().and_then(io::Result::ok),
                }
            }
        });
        cancel.check()?;
        outcome.ok_or_else(|| match self.process.wait(cancel) {
            Ok(status) => python.failure(status, &mut self.process),
            Err(cause) => Error::model(cause.to_string()),
        })
    }
}

fn send(pipe: &mut impl Write, request: &Value, tables: &[ArrayView2<'_, f64>]) -> io::Result<()> {
    writeln!(pipe, "{request}")?;
    tables.iter().flatten().try_for_each(|cell| pipe.write_all(&cell.to_le_bytes()))?;
    pipe.flush()
}

fn receive(pipe: &mut BufReader<ChildStdout>) -> io::Result<Outcome> {
    // The interpreter, or a script around it, may have printed something while it started.
    let mut lines = pipe.by_ref().split(b'\n').map_while(io::Result::ok);
    let reply: Reply =
        lines.find_map(|line| serde_json::from_slice(&line).ok()).ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut bytes = vec![0; reply.shape.0 * reply.shape.1 * size_of::<f64>()];
    pipe.read_exact(&mut bytes)?;
    let cells = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let table = Array2::from_shape_vec(reply.shape, cells).map_err(io::Error::other)?;
    Ok(reply.error.map_or(Ok((reply.value, table)), Err))
}
