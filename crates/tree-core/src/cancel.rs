//! Stopping long work from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind, Result};

/// A flag that learners poll as they work. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    stopped: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// A token that stops when this one does, and also once `limit` has passed.
    pub fn with_timeout(&self, limit: Duration) -> Self {
        Self { stopped: Arc::clone(&self.stopped), deadline: Instant::now().checked_add(limit) }
    }

    /// Asks all work that holds this token to stop.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    /// Fails if the work should stop.
    pub fn check(&self) -> Result<()> {
        if self.stopped.load(Ordering::Relaxed) {
            Err(Error::new(ErrorKind::Cancelled, "interrupted"))
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::new(ErrorKind::Cancelled, "timed out"))
        } else {
            Ok(())
        }
    }
}
