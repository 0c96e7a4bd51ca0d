//! Running work without the GIL, on as many threads as `n_jobs` asks for, until it ends or a signal comes.

use std::num::NonZero;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tree_core::{Cancel, Error, ErrorKind};

use crate::error::Result;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `work` on a pool that no other call is using, so that Python threads do not queue for each other.
/// Rayon's global pool must stay unused: the child of a fork would wait for its threads for ever.
pub fn run<T: Send>(
    py: Python<'_>,
    n_jobs: Option<isize>,
    work: impl FnOnce(&Cancel) -> tree_core::Result<T> + Send,
) -> Result<T> {
    let pool = take_pool(py, count(n_jobs)?)?;
    let (cancel, (sender, receiver)) = (&Cancel::default(), mpsc::channel());
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(cancel))));
            wait(receiver).inspect_err(|_| cancel.stop())
        })
    });
    idle_pools(py).push(pool);
    Ok(outcome?.expect("the scope passes on a panic")?)
}

/// The message, unless its sender is gone. A signal handler's exception ends the wait.
fn wait<T>(receiver: Receiver<T>) -> PyResult<Option<T>> {
    loop {
        match receiver.recv_timeout(SIGNAL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            outcome => return Ok(outcome.ok()),
        }
    }
}

/// As in scikit-learn: `None` is one thread, -1 is every core, and -2 all but one.
fn count(n_jobs: Option<isize>) -> Result<usize> {
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    match n_jobs.unwrap_or(1) {
        0 => Err(Error::usage("n_jobs=0: use a number of threads, or -1 for every core").into()),
        negative @ ..0 => Ok(cores().saturating_add_signed(negative + 1).max(1)),
        positive => Ok(positive.unsigned_abs()),
    }
}

fn take_pool(py: Python<'_>, threads: usize) -> Result<ThreadPool> {
    let mut idle = idle_pools(py);
    if let Some(at) = idle.iter().rposition(|pool| pool.current_num_threads() == threads) {
        return Ok(idle.remove(at));
    }
    let built = ThreadPoolBuilder::new().num_threads(threads).build();
    Ok(built
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot start {threads} threads: {cause}")))?)
}

/// Only a holder of the GIL takes this lock, so it is free whenever Python forks.
fn idle_pools(_: Python<'_>) -> MutexGuard<'static, Vec<ThreadPool>> {
    static IDLE: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());
    static OWNER: AtomicU32 = AtomicU32::new(0);
    let (mut idle, process) = (IDLE.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if OWNER.swap(process, Ordering::Relaxed) != process {
        // A fork copies the pools without their threads, so they can be neither used nor shut down.
        idle.drain(..).for_each(std::mem::forget);
    }
    idle
}
