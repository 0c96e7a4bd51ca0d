//! The results folder: `manifest.json`, and a journal of records per run in `records/`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tree_core::{Error, Result, limits};

use crate::{Manifest, Record};

/// The version of the folder's format. Every release reads all earlier ones.
pub(crate) const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest.json";
const RECORDS: &str = "records";

pub(crate) fn read_manifest(folder: &Path) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let path = folder.join(MANIFEST);
    let bytes = fs::read(&path).map_err(|cause| {
        Error::io(&path, format_args!("{}; name a folder that `compare --out` wrote", cause.kind()))
    })?;
    let fault = |what: String| Error::data(what).at(path.display());
    let foreign = |cause| fault(format!("not a treebench manifest: {cause}"));
    let Versioned { format } = serde_json::from_slice(&bytes).map_err(foreign)?;
    if format > FORMAT {
        return Err(fault(format!("written by a newer release, in format {format}; upgrade treebench")));
    }
    let manifest: Manifest = serde_json::from_slice(&bytes).map_err(foreign)?;
    let sound = manifest.datasets.iter().all(|info| {
        info.classes.len() == info.class_counts.len()
            && (1..=limits::CLASSES.most).contains(&info.classes.len())
            && (1..=crate::limits::SPLITS.most).contains(&info.repeats.saturating_mul(info.folds))
    });
    if !sound || manifest.datasets.is_empty() || manifest.learners.is_empty() || manifest.measures.is_empty()
    {
        return Err(fault("damaged; run the study again".to_owned()));
    }
    Ok(manifest)
}

/// The journals, oldest first.
fn journals(folder: &Path) -> Result<Vec<PathBuf>> {
    let path = folder.join(RECORDS);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(&path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| Error::io(&path, cause))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    Ok(paths)
}

/// Every whole record in the journals. A line that a kill or a full disk cut short is no record.
pub(crate) fn read_records(folder: &Path) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for path in journals(folder)? {
        let file = File::open(&path).map_err(|cause| Error::io(&path, cause))?;
        for line in BufReader::new(file).split(b'\n') {
            records.extend(serde_json::from_slice(&line.map_err(|cause| Error::io(&path, cause))?).ok());
        }
    }
    Ok(records)
}
