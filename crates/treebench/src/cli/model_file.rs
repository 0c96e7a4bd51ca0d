//! The `MODEL` of a command: treebench's own file, or isodendron's.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use isodendron::isod;
use tree_core::{Error, Model, Result};

pub fn load(path: &Path) -> Result<Model> {
    let mut magic = [0; isod::MAGIC.len()];
    // What is read from a pipe cannot be read again.
    let is_isod = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == *isod::MAGIC;
    if is_isod { isod::load(path) } else { Model::load(path, treebench::registry()) }
}

pub fn save_isod(model: &Model, path: &Path, overwrite: bool) -> Result<()> {
    if path.exists() && !overwrite {
        return Err(Error::io(path, "the file exists; pass --overwrite to replace it"));
    }
    isod::save(model, path, overwrite)
}
