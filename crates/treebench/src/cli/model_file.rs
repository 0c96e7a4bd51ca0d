//! Saving a model without losing another file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use isodendron::isod;
use tree_core::file::atomic;
use tree_core::{Error, Model, Result};

/// Refuses to replace a file that holds anything but a model.
pub fn check_replaceable(path: &Path, overwrite: bool) -> Result<()> {
    check_kind(path, "a model", || overwrite || treebench::is_model_file(path))
}

/// Writes `bytes`, but not over a file that neither has the format's `extension` nor starts as they do.
pub fn save_export(bytes: &[u8], path: &Path, extension: &str, overwrite: bool) -> Result<()> {
    let starts_alike = || {
        let mut start = [0; 4];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && bytes.starts_with(&start)
    };
    let has_extension = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    check_kind(path, &extension.to_uppercase(), || overwrite || has_extension || starts_alike())?;
    atomic::write(path, bytes)
}

fn check_kind(path: &Path, kind: &str, may_replace: impl Fn() -> bool) -> Result<()> {
    if path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) && !may_replace() {
        let fault = format!("the file exists, and is not {kind}; choose another name, or pass --overwrite");
        return Err(Error::usage(fault).at(path.display()));
    }
    Ok(())
}

pub fn save_isod(model: &Model, path: &Path, overwrite: bool) -> Result<()> {
    if path.exists() && !overwrite {
        return Err(Error::io(path, "the file exists; pass --overwrite to replace it"));
    }
    isod::save(model, path, overwrite)
}
