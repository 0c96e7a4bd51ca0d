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
        let deadline = self.deadline.into_iter().chain(Instant::now().checked_add(limit)).min();
        Self { stopped: Arc::clone(&self.stopped), deadline }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_deadline_does_not_replace_an_earlier_one() {
        let hour = Duration::from_secs(3600);
        assert!(Cancel::default().with_timeout(hour).check().is_ok());
        for later in [hour, Duration::MAX] {
            assert!(Cancel::default().with_timeout(Duration::ZERO).with_timeout(later).check().is_err());
        }
    }
}
