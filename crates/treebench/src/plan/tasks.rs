//! From a plan's data entries to tasks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_core::{Error, Result};
use tree_eval::resampling::Folds;
use tree_eval::study::DataCache;
use tree_eval::{Resampling, Task};
use tree_io::{Loaded, ReadOptions, Source, TaskKind};

use super::data::DataEntry;
use super::test_rows;
use crate::Located;

/// A study keeps about this many cells in memory, which is 128 MB, and reads the rest again when it needs them.
const HELD_CELLS: usize = 1 << 24;

/// What a plan says about all of its data sets.
#[derive(Clone)]
pub(super) struct Loader {
    pub task: Option<TaskKind>,
    pub resampling: Resampling,
    pub positive: Option<String>,
    pub costs: Option<String>,
}

impl Loader {
    /// The bundled sets themselves, even beside files of their names.
    pub fn bundled(&self, notice: &mut dyn FnMut(String)) -> Result<Vec<Task>> {
        let (sets, label) = match self.task {
            Some(TaskKind::Regression) => (treebench_datasets::REGRESSION, "target"),
            _ => (treebench_datasets::ALL, "class"),
        };
        notice(format!("using the {} bundled data sets, whose label is {label:?}", sets.len()));
        let task = |set| {
            let Located { source, options, .. } =
                crate::data::bundled(set, &self.options(&DataEntry::default()));
            let loaded = tree_io::read(&source, &options)?;
            self.divide(&loaded.name.clone(), Loaded { notices: Vec::new(), ..loaded }, None, notice)
        };
        sets.iter().map(task).collect()
    }

    /// A task per entry, and one per task of an OpenML suite. If they `may_release` their rows, the first few keep them.
    pub fn tasks(
        &self,
        entries: &[DataEntry],
        may_release: bool,
        notice: &mut dyn FnMut(String),
    ) -> Result<Vec<Task>> {
        let mut all = Vec::new();
        for entry in entries {
            let sources = crate::address::members(&entry.source, notice)?;
            all.extend(sources.into_iter().map(|source| DataEntry { source, ..entry.clone() }));
        }
        name_apart(&mut all);
        let (cache, mut held) = (DataCache::default(), 0);
        // A pipe can be read only once.
        let is_lasting =
            |path: &PathBuf| path != Path::new("-") && (!path.exists() || path.is_file() || path.is_dir());
        let may_release = may_release && all.len() > 1 && self.resampling.file.iter().all(is_lasting);
        let task = |entry: DataEntry| {
            let task = self.task(&entry, None, None, notice)?;
            let cells = task.info().rows * task.info().features;
            if !may_release
                || held + cells <= HELD_CELLS
                || !entry.test.iter().chain([&entry.source]).all(is_lasting)
            {
                held += cells;
                return Ok(task);
            }
            let loader = self.clone();
            Ok(task.release(&cache, move || loader.task(&entry, None, None, &mut |_| {})))
        };
        all.into_iter().map(task).collect()
    }

    /// The task of an entry. `table` and `test` stand in for its own sources.
    pub fn task(
        &self,
        entry: &DataEntry,
        table: Option<Source>,
        test: Option<Source>,
        notice: &mut dyn FnMut(String),
    ) -> Result<Task> {
        let options = self.options(entry);
        let locate = |source: Option<Source>, path: &Path| match source {
            Some(source) => Ok(Located { source, options: options.clone(), notices: Vec::new() }),
            None => crate::locate(path, &options),
        };
        let mut loaded = locate(table, &entry.source)?.load()?;
        let mut name = loaded.name.clone();
        let own_folds = if let Some(path) = &entry.test {
            let n_test = test_rows::append(&mut loaded, locate(test, path)?)?;
            let origin = format!("the test rows of {}", path.file_name().unwrap_or_default().display());
            Some((Folds::last_rows(loaded.dataset.n_rows(), n_test), origin))
        } else if let Some((id, folds)) = crate::address::own_folds(&entry.source, &loaded.dataset)? {
            name += &format!("-task-{id}");
            Some((folds, "the folds of its OpenML task".to_owned()))
        } else {
            None
        };
        self.divide(entry.name.as_ref().unwrap_or(&name), loaded, own_folds, notice)
    }

    fn options(&self, entry: &DataEntry) -> ReadOptions {
        self.resampling
            .read_options(ReadOptions { task: entry.read.task.or(self.task), ..entry.read.clone() })
    }

    fn divide(
        &self,
        name: &str,
        loaded: Loaded,
        own_folds: Option<(Folds, String)>,
        notice: &mut dyn FnMut(String),
    ) -> Result<Task> {
        let (Loaded { dataset, groups, notices, .. }, resampling) = (loaded, &self.resampling);
        notices.into_iter().for_each(&mut *notice);
        let task = match own_folds {
            Some(_) if resampling.file.is_some() => {
                return Err(Error::usage(format!(
                    "{name} brings its own folds; leave out the file of folds"
                )));
            }
            Some((folds, origin)) => {
                let usual = Resampling::default();
                if (resampling.folds, resampling.repeats, resampling.holdout)
                    != (usual.folds, usual.repeats, None)
                {
                    notice(format!("{name}: uses {origin}, and not the study's folds, repeats or holdout"));
                }
                Task::with_folds(name, dataset, groups, resampling, folds, &origin)?
            }
            None => Task::new(name, dataset, groups, resampling)?,
        };
        task.info().notices.iter().for_each(|text| notice(format!("{name}: {text}")));
        task.with_scoring(self.positive.as_deref(), self.costs.as_deref())
    }
}

/// Names the unnamed files that would share a name by as much of their paths as tells them apart.
fn name_apart(entries: &mut [DataEntry]) {
    let mut namesakes: HashMap<String, Vec<&mut DataEntry>> = HashMap::new();
    for entry in entries.iter_mut().filter(|entry| entry.name.is_none() && entry.source.exists()) {
        namesakes.entry(Source::File(entry.source.clone()).name()).or_default().push(entry);
    }
    for (stem, entries) in namesakes.into_iter().filter(|(_, entries)| entries.len() > 1) {
        let parts = |entry: &&mut DataEntry| {
            let path = std::path::absolute(&entry.source).unwrap_or_else(|_| entry.source.clone());
            path.iter().map(|part| part.to_string_lossy().into_owned()).collect::<Vec<_>>()
        };
        let paths: Vec<Vec<String>> = entries.iter().map(parts).collect();
        let names = |(depth, has_ending): (usize, bool)| {
            let name = |path: &Vec<String>| {
                let (file, folders) = path.split_last().unwrap_or((&stem, &[]));
                let last = if has_ending { file } else { &stem };
                [&folders[folders.len().saturating_sub(depth)..], std::slice::from_ref(last)]
                    .concat()
                    .join("/")
            };
            paths.iter().map(name).collect::<Vec<_>>()
        };
        let are_distinct = |names: &Vec<String>| (1..names.len()).all(|at| !names[..at].contains(&names[at]));
        let depths = 0..paths.iter().map(Vec::len).max().unwrap_or(0);
        let distinct = depths.flat_map(|depth| [(depth, false), (depth, true)]).map(names).find(are_distinct);
        entries
            .into_iter()
            .zip(distinct.unwrap_or_default())
            .for_each(|(entry, name)| entry.name = Some(name));
    }
}
