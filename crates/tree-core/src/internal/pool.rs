//! Buffers that threads take turns with.

use std::sync::{Mutex, PoisonError};

/// Idle buffers. There are never more than were in use at once.
#[derive(Debug, Default)]
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    /// Runs `work` with an idle buffer, or a new one.
    pub fn lend<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffer = idle().pop().unwrap_or_default();
        let result = work(&mut buffer);
        idle().push(buffer);
        result
    }
}
