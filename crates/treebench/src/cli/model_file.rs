//! Saving a model without losing another file.

use std::path::Path;

use isodendron::isod;
use tree_core::{Error, Model, Result};

/// Refuses to replace a file that holds anything but a model.
pub fn check_replaceable(path: &Path, overwrite: bool) -> Result<()> {
    let has_content = path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0);
    if has_content && !overwrite && !treebench::is_model_file(path) {
        let fault = "the file exists, and is not a model; choose another name, or pass --overwrite";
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
