//! Reading a results folder: `manifest.json`, and a journal of records per run in `records/`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tree_core::{Error, Result, limits};

use super::manifest::Manifest;
use super::merge::Results;
use super::record::Record;

/// The version of the folder's format. Every release reads all earlier ones.
pub(crate) const FORMAT: u32 = 2;
pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const RECORDS: &str = "records";

impl Results {
    /// Reads results folders, finished or not, and [merges](Self::merge) them.
    pub fn load(folders: &[impl AsRef<Path>]) -> Result<Self> {
        let mut merged: Option<Self> = None;
        for path in folders.iter().map(AsRef::as_ref) {
            let own = Self::new(read_manifest(path)?, read_records(&journals(path)?)?);
            merged = Some(match merged {
                Some(earlier) => earlier.merge(own).map_err(|error| error.at(path.display()))?,
                None => own,
            });
        }
        merged.ok_or_else(|| Error::usage("name at least one results folder"))
    }
}

pub(super) fn read_manifest(folder: &Path) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let path = folder.join(MANIFEST);
    let bytes = fs::read(&path).map_err(|cause| {
        Error::io(&path, format_args!("{cause}; name a folder that `compare --out` wrote"))
    })?;
    let fault = |what: String| Error::data(what).at(path.display());
    let foreign = |cause| fault(format!("not a treebench manifest: {cause}"));
    let Versioned { format } = serde_json::from_slice(&bytes).map_err(foreign)?;
    if format > FORMAT {
        return Err(fault(format!("written by a newer release, in format {format}; upgrade treebench")));
    }
    let manifest: Manifest = serde_json::from_slice(&bytes).map_err(foreign)?;
    let is_valid = manifest.datasets.iter().all(|info| {
        info.classes.len() == info.class_counts.len()
            && info.classes.len() <= limits::CLASSES.most
            && info.positive.is_none_or(|class| (class as usize) < info.classes.len())
            && (1..=crate::limits::SPLITS.most).contains(&info.repeats.saturating_mul(info.folds))
    });
    if !is_valid || manifest.datasets.is_empty() || manifest.learners.is_empty() {
        return Err(fault("damaged; run the study again".to_owned()));
    }
    Ok(manifest)
}

/// The journals with their lengths, oldest first.
pub(super) fn journals(folder: &Path) -> Result<Vec<(PathBuf, u64)>> {
    let path = folder.join(RECORDS);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let describe =
        |entry: io::Result<fs::DirEntry>| entry.and_then(|file| Ok((file.path(), file.metadata()?.len())));
    let files = fs::read_dir(&path).and_then(|entries| entries.map(describe).collect());
    let mut files: Vec<(PathBuf, u64)> = files.map_err(|cause| Error::io(&path, cause))?;
    files.retain(|(path, _)| number(path).is_some());
    files.sort();
    Ok(files)
}

/// The number of a journal, if `path` is one.
pub(super) fn number(path: &Path) -> Option<usize> {
    path.file_name()?.to_str()?.strip_suffix(".jsonl")?.parse::<u32>().ok().map(|number| number as usize)
}

/// Every whole record in `journals`. A line that a kill or a full disk cut short is no record.
pub(super) fn read_records(journals: &[(PathBuf, u64)]) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for (path, _) in journals {
        let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
        for line in BufReader::new(file).split(b'\n') {
            records.extend(serde_json::from_slice(&line.map_err(|cause| Error::io(path, cause))?).ok());
        }
    }
    Ok(records)
}
