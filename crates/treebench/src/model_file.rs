//! What `MODEL` stands for.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use isodendron::isod;
use tree_core::{Model, Result};

/// Reads treebench's own model file, or isodendron's.
pub fn load_model(path: &Path) -> Result<Model> {
    if starts_with(path, isod::MAGIC) { isod::load(path) } else { Model::load(path, crate::registry()) }
}

/// Whether `path` starts as a file that [`load_model`] reads does.
pub fn is_model_file(path: &Path) -> bool {
    starts_with(path, isod::MAGIC) || starts_with(path, tree_core::file::MAGIC)
}

fn starts_with(path: &Path, magic: &[u8]) -> bool {
    let mut start = vec![0; magic.len()];
    // What is read from a pipe cannot be read again.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == magic
}
