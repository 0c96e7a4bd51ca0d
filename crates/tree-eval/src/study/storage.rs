//! Where a task's rows are: in memory, or to be read when they are needed.

use std::sync::{Arc, Mutex, PoisonError};

use tree_core::{Dataset, Result};

/// Room for the rows of one released task, shared by all of a study's. Jobs come a data set at a time.
#[derive(Clone, Debug, Default)]
pub struct DataCache(Arc<Mutex<Option<Cached>>>);

/// Rows, with the key of their task.
type Cached = (String, Arc<Dataset>);

#[derive(Clone)]
pub(super) enum Storage {
    Held(Arc<Dataset>),
    Released { cache: DataCache, key: String, read: Arc<dyn Fn() -> Result<Arc<Dataset>> + Send + Sync> },
}

impl Storage {
    pub fn load(&self) -> Result<Arc<Dataset>> {
        match self {
            Self::Held(data) => Ok(Arc::clone(data)),
            Self::Released { cache, key, read } => {
                let mut slot = cache.0.lock().unwrap_or_else(PoisonError::into_inner);
                // Another task's rows are dropped before these are read.
                let kept = slot.take().filter(|(own, _)| own == key);
                let data = kept.map_or_else(|| read(), |(_, data)| Ok(data))?;
                *slot = Some((key.clone(), Arc::clone(&data)));
                Ok(data)
            }
        }
    }
}
