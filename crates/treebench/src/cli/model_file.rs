//! Saving in isodendron's format.

use std::path::Path;

use isodendron::isod;
use tree_core::{Error, Model, Result};

pub fn save_isod(model: &Model, path: &Path, overwrite: bool) -> Result<()> {
    if path.exists() && !overwrite {
        return Err(Error::io(path, "the file exists; pass --overwrite to replace it"));
    }
    isod::save(model, path, overwrite)
}
