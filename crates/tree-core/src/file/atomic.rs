//! Writing a file so that it is either whole or untouched.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

/// Writes `bytes` to `path`, replacing any file there only once they are all on disk.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Like [`write()`], for contents that `fill` makes bit by bit. The file is not buffered.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    // Renaming over a link or a device would replace it, and not what it leads to.
    let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = std::fs::metadata(path).ok();
    let written = match existing {
        Some(existing) if !existing.is_file() => File::create(path).and_then(|mut file| fill(&mut file)),
        _ => stage(&target, fill).and_then(|file| {
            existing.map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))?;
            file.persist(&target).map(drop).map_err(|failure| failure.error)
        }),
    };
    written.map_err(|cause| Error::io(path, format_args!("cannot write: {}", cause.kind())))
}

/// Like [`write()`], but fails if `path` exists.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = stage(path, |file| file.write_all(bytes))
        .and_then(|file| file.persist_noclobber(path).map_err(|failure| failure.error));
    written.map(drop).map_err(|cause| Error::io(path, format_args!("cannot write: {}", cause.kind())))
}

fn stage(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opening the file ourselves gives it the user's usual permissions, and not a temporary file's.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
    Ok(file)
}
