//! The original's `.isod` file: magic, version, a little JSON and a [`Blob`].

use std::path::Path;

use serde::{Deserialize, Serialize};
use tree_core::file::atomic;
use tree_core::{Error, Learner, Model, Result, limits};

use crate::blob::{VERSION, damaged};
use crate::update::learner_of;
use crate::{Blob, Isodendron};

/// The first bytes of every `.isod` file.
pub const MAGIC: &[u8; 8] = b"ISODFILE";

#[derive(Serialize, Deserialize)]
struct Metadata {
    max_targets: Option<usize>,
    feature_names: Option<Vec<String>>,
    #[serde(skip_deserializing)]
    biblioteca: &'static str,
}

/// The bytes of a model's file; see [`Blob::encode`] for the models that have one.
pub fn to_bytes(model: &Model) -> Result<Vec<u8>> {
    let blob = Blob::encode(model)?;
    let names: Vec<String> = model.schema().features.iter().map(|feature| feature.name.clone()).collect();
    let metadata = Metadata {
        // The format cannot say that there is no cap, so it gets one that never binds.
        max_targets: Some(learner_of(model)?.max_targets.unwrap_or(limits::CLASSES.most)),
        feature_names: (!model.schema().is_unnamed()).then_some(names),
        // The release of the original library whose format this is.
        biblioteca: "0.1.0",
    };
    let json = serde_json::to_vec(&metadata).map_err(|cause| Error::model(cause.to_string()))?;
    Ok([MAGIC, &VERSION.to_le_bytes()[..], &(json.len() as u32).to_le_bytes(), &json, &blob].concat())
}

/// Reads a model, checking every part. Columns without names are called `x0`, `x1` and so on.
pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| Error::model("this is not an .isod file"))?;
    let cut_short = || damaged("it is cut short");
    let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let version = u32::from_le_bytes(*version);
    if version != VERSION {
        return Err(Error::model(format!(
            "the .isod file has version {version}, and only {VERSION} can be read"
        )));
    }
    let (length, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let (json, blob) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(cut_short)?;
    let Metadata { max_targets, feature_names, .. } = serde_json::from_slice(json).map_err(damaged)?;
    let (blob, published) = (Blob::new(blob)?, Isodendron::published());
    if feature_names.as_ref().is_some_and(|names| names.len() != blob.n_features()) {
        return Err(damaged("it has the wrong number of column names"));
    }
    let cap = max_targets.or(published.max_targets);
    blob.to_model(published.max_targets(cap), feature_names)
}

/// Writes a model's file atomically. An existing file is replaced only if `overwrite` is set.
pub fn save(model: &Model, path: impl AsRef<Path>, overwrite: bool) -> Result<()> {
    let write = if overwrite { atomic::write } else { atomic::write_new };
    write(path.as_ref(), &to_bytes(model)?)
}

/// Reads a model's file; see [`from_bytes`].
pub fn load(path: impl AsRef<Path>) -> Result<Model> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).map_err(|cause| Error::io(path, cause))?;
    from_bytes(&bytes).map_err(|error| error.at(path.display()))
}
