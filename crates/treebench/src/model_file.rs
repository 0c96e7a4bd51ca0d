//! What `MODEL` stands for.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use isodendron::isod;
use tree_core::{Model, Result};

/// Reads treebench's own model file, or isodendron's.
pub fn load_model(path: &Path) -> Result<Model> {
    let mut magic = [0; isod::MAGIC.len()];
    // What is read from a pipe cannot be read again.
    let is_isod = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == *isod::MAGIC;
    if is_isod { isod::load(path) } else { Model::load(path, crate::registry()) }
}
