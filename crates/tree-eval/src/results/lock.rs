//! Keeps different studies out of one folder, while the shards of one study share it.
//!
//! The operating system drops a lock when its process ends, so a killed run leaves none behind. On a file system
//! that has no locks, as on some clusters, runs go ahead unchecked.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use tree_core::{Error, Result};

/// The right to read and replace a folder's manifest. One run has it at a time.
pub(super) struct Claim {
    folder: PathBuf,
    _lock: File,
}

/// Held by every run that is writing to the folder.
pub(super) struct Presence {
    _lock: File,
}

impl Claim {
    /// Waits for the claim. The locks are files in `folder`, which is made if need be.
    pub fn wait_for(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)
            .map_err(|cause| Error::io(folder, format_args!("cannot create: {cause}")))?;
        let lock = open(&folder.join(".claim"))?;
        let _ = lock.lock();
        Ok(Self { folder: folder.to_owned(), _lock: lock })
    }

    /// Joins the runs that are in the folder. Only the same study may join any.
    pub fn enter(&self, is_same_study: bool) -> Result<Option<Presence>> {
        let lock = open(&self.folder.join(".running"))?;
        if !is_same_study && matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        let _ = lock.unlock().and_then(|()| lock.lock_shared());
        Ok(Some(Presence { _lock: lock }))
    }
}

fn open(path: &Path) -> Result<File> {
    let file = File::options().read(true).append(true).create(true).open(path);
    file.map_err(|cause| Error::io(path, format_args!("cannot create: {cause}")))
}
