//! Writing a results folder, without losing what it holds.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tree_core::file::atomic;
use tree_core::{Error, Result};

use super::load::{FORMAT, MANIFEST, RECORDS, journals, number, read_manifest, read_records};
use super::lock::{Claim, Presence};
use super::manifest::Manifest;
use super::merge::Results;
use super::record::Record;
use super::tables;

/// What is made from the records, here or by a report.
const DERIVED: [&str; 7] =
    ["scores.csv", "predictions.csv", "folds.csv", "report.html", "table.md", "table.tex", "figures.tex"];
/// A killed run loses no record that was appended, and a power cut those of about this long.
const SYNC_EVERY: Duration = Duration::from_secs(2);

/// What to do with a folder that holds results which are no part of the study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Fail, and change nothing.
    Refuse,
    /// Delete them, and keep those that are part of it.
    Overwrite,
}

/// A results folder that is being written.
pub(crate) struct Folder {
    path: PathBuf,
    /// This run's own journal. No two runs share one, so none appends to a torn line.
    journal: Option<(File, PathBuf)>,
    /// The length of each other journal when it was read.
    read: Vec<(PathBuf, u64)>,
    synced: Instant,
    _presence: Presence,
}

impl Folder {
    /// Makes `path` the folder of `manifest`, and gives the records of it that are there.
    pub fn claim(path: &Path, manifest: &Manifest, existing: Existing) -> Result<(Self, Vec<Record>)> {
        // A folder that is refused is left untouched, so look once before making the locks, and again under them.
        survey(path, manifest, existing)?;
        let claim = Claim::wait_for(&path.join(RECORDS))?;
        let (earlier, obstacle) = survey(path, manifest, existing)?;
        let is_same_study =
            earlier.as_ref().is_some_and(|earlier| obstacle.is_none() && manifest.loss_to(earlier).is_none());
        let presence = claim.enter(is_same_study)?.ok_or_else(|| {
            Error::io(path, "another study is running there; wait for it to end, or choose another folder")
        })?;

        // Keep the records that belong to this study, and write its manifest.
        let manifest = &Manifest { format: FORMAT, ..manifest.clone() };
        let (read, synced) = (journals(path)?, Instant::now());
        let mut folder = Self { path: path.to_owned(), journal: None, read, synced, _presence: presence };
        let records = Results::new(manifest.clone(), read_records(&folder.read)?).records;
        if earlier.as_ref() != Some(manifest) {
            atomic::write_with(&path.join(MANIFEST), |file| {
                writeln!(file, "{}", serde_json::to_string_pretty(manifest)?)
            })?;
        }

        // When overwriting, copy those records to a new journal, and only then delete the old files.
        if obstacle.is_some() {
            records.iter().try_for_each(|record| folder.append(record))?;
            folder.sync()?;
            let stale =
                folder.read.drain(..).map(|(journal, _)| journal).chain(DERIVED.map(|name| path.join(name)));
            for file in stale.chain(figures(path)).filter(|file| file.exists()) {
                fs::remove_file(&file).map_err(|cause| Error::io(&file, cause))?;
            }
        }
        Ok((folder, records))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn append(&mut self, record: &Record) -> Result<()> {
        self.write_line(record).map_err(|cause| self.cannot_save(&cause))?;
        if self.synced.elapsed() < SYNC_EVERY { Ok(()) } else { self.sync() }
    }

    fn write_line(&mut self, record: &Record) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let (file, _) = match &mut self.journal {
            Some(journal) => journal,
            none => {
                let latest = self.read.last().and_then(|(path, _)| number(path)).unwrap_or(0);
                none.insert(new_journal(&self.path.join(RECORDS), latest)?)
            }
        };
        file.write_all(&line)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.synced = Instant::now();
        self.journal
            .iter()
            .try_for_each(|(file, _)| file.sync_data())
            .map_err(|cause| self.cannot_save(&cause))
    }

    fn cannot_save(&self, cause: &io::Error) -> Error {
        let remedy = "what was saved before is safe, and the same command will go on from there";
        Error::io(&self.path, format_args!("cannot save a result: {cause}; {remedy}"))
    }

    /// The records of the journals that other runs have added to since the folder was claimed.
    pub fn newly_saved_by_others(&self) -> Result<Vec<Record>> {
        let mut grown = journals(&self.path)?;
        grown.retain(|other| {
            !self.read.contains(other) && self.journal.iter().all(|(_, own)| *own != other.0)
        });
        read_records(&grown)
    }
}

/// The manifest that `path` has, and what stands in the way of putting `manifest` there.
fn survey(
    path: &Path,
    manifest: &Manifest,
    existing: Existing,
) -> Result<(Option<Manifest>, Option<String>)> {
    // A shard that starts at the same time writes the manifest first, so it is looked for last.
    let stray = DERIVED.into_iter().find(|name| path.join(name).exists());
    let stray = stray.or((!journals(path)?.is_empty()).then_some(RECORDS));
    let earlier = path.join(MANIFEST).exists().then(|| read_manifest(path));
    let obstacle = match &earlier {
        Some(Ok(earlier)) => earlier.loss_to(manifest).map(|loss| format!("another study: {loss}")),
        Some(Err(error)) => Some(format!("a manifest that cannot be read ({error})")),
        None => stray.map(|name| format!("a {name} of unknown origin")),
    };
    match (obstacle, existing) {
        (Some(obstacle), Existing::Refuse) => {
            Err(Error::io(path, format_args!("holds {obstacle}; choose another folder, or pass --overwrite")))
        }
        (obstacle, _) => Ok((earlier.and_then(Result::ok), obstacle)),
    }
}

/// Refuses a results folder whose files would replace one of the study's `inputs`, under any name.
pub(crate) fn protect_inputs(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let written = DERIVED.into_iter().chain([MANIFEST]).map(|name| path.join(name));
    let mut written = written.chain(journals(path)?.into_iter().map(|(journal, _)| journal));
    match written.find(|file| file.canonicalize().is_ok_and(|file| inputs.contains(&file))) {
        Some(file) => Err(Error::io(
            &file,
            "the study reads this file, and its results would replace it; choose another folder",
        )),
        None => Ok(()),
    }
}

/// Creates the journal with the first free number past `taken`.
fn new_journal(folder: &Path, mut taken: usize) -> io::Result<(File, PathBuf)> {
    loop {
        taken += 1;
        let path = folder.join(format!("{taken:06}.jsonl"));
        match File::create_new(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (file, path)),
        }
    }
}

impl Results {
    /// Makes `path` a results folder of these results, with its tables. It may be one that they were loaded from.
    pub fn save(&self, path: &Path, existing: Existing) -> Result<()> {
        let (mut folder, saved) = Folder::claim(path, &self.manifest, existing)?;
        let saved: HashMap<_, _> = saved.iter().map(|record| (record.job(), record)).collect();
        let mut new = self.records.iter().filter(|record| saved.get(&record.job()) != Some(record));
        new.try_for_each(|record| folder.append(record))?;
        folder.sync()?;
        tables::write_results(path, self)
    }
}

/// The drawings that the folder's report holds word for word, and so not a user's own or edited ones; and
/// their PDF forms.
fn figures(folder: &Path) -> Vec<PathBuf> {
    let page = fs::read_to_string(folder.join("report.html")).unwrap_or_default();
    let is_figure = |file: &PathBuf| {
        file.extension().is_some_and(|ending| ending == "svg")
            && fs::read_to_string(file).is_ok_and(|svg| svg.starts_with("<svg") && page.contains(&svg))
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(is_figure).flat_map(|svg| [svg.with_extension("pdf"), svg]).collect()
}
