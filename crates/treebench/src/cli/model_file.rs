//! Opening the `MODEL` of a command.

use std::path::Path;

use tree_core::{Model, Result};

pub fn load(path: &Path) -> Result<Model> {
    Model::load(path, treebench::registry())
}
