//! Stands in for `address.rs` in a build that cannot download.

use std::path::{Path, PathBuf};

use tree_core::{Dataset, Error, Result};
use tree_eval::resampling::Folds;
use tree_io::ReadOptions;

use crate::Located;

pub(crate) fn locate(source: &Path, _: &ReadOptions) -> Result<Option<Located>> {
    match source.to_string_lossy().split_once(':') {
        Some(("openml" | "openml-task" | "openml-suite", _)) => {
            Err(Error::usage("build with the `openml` feature to download it").at(source.display()))
        }
        _ => Ok(None),
    }
}

pub(crate) fn members(source: &Path, _: &mut dyn FnMut(String)) -> Result<Vec<PathBuf>> {
    Ok(vec![source.to_owned()])
}

pub(crate) fn own_folds(_: &Path, _: &Dataset) -> Result<Option<(u32, Folds)>> {
    Ok(None)
}
