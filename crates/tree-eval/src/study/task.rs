//! A data set with its folds.

use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use tree_core::data::Target;
use tree_core::file::atomic;
use tree_core::{Dataset, Error, Feature, Result};
use tree_io::escape_formula;

use super::storage::{DataCache, Storage};
use crate::digest::digest;
use crate::measures::Scoring;
use crate::resampling::{Folds, Resampling, UNTESTED};
use crate::results::{DatasetInfo, table};

/// A named data set, divided once for all learners.
#[derive(Clone)]
pub struct Task {
    pub(super) info: DatasetInfo,
    pub(super) storage: Storage,
    pub(super) folds: Folds,
    /// Each row's number in its source.
    pub(super) row_numbers: Vec<u32>,
    /// The seed of inner folds and outside learners.
    pub(super) seed: u32,
}

impl std::fmt::Debug for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info.fmt(f)
    }
}

impl Task {
    /// Divides `data`, less its rows of weight 0. Rows with equal `groups` stay together: in inner folds, and in a
    /// learner's own validation, too.
    pub fn new(name: &str, data: Dataset, groups: Option<Vec<u32>>, resampling: &Resampling) -> Result<Self> {
        let given = resampling.file.as_ref().map(|path| Folds::read(path, name, &data)).transpose();
        given
            .and_then(|given| Self::divide(name, data, groups, resampling, given))
            .map_err(|error| error.at(name))
    }

    /// A task that brings its own `folds`. `origin` says in a few words where they come from.
    pub fn with_folds(
        name: &str,
        data: Dataset,
        groups: Option<Vec<u32>>,
        resampling: &Resampling,
        folds: Folds,
        origin: &str,
    ) -> Result<Self> {
        if folds.assignments()[0].len() != data.n_rows() {
            return Err(Error::data(format!("{name}: the folds are those of other rows")));
        }
        let mut task =
            Self::divide(name, data, groups, resampling, Some(folds)).map_err(|error| error.at(name))?;
        task.info.own_folds = Some(origin.to_owned());
        Ok(task)
    }

    fn divide(
        name: &str,
        data: Dataset,
        groups: Option<Vec<u32>>,
        resampling: &Resampling,
        given: Option<Folds>,
    ) -> Result<Self> {
        // Tie each row to its time or its group, and drop those that have no weight.
        let mut data = resampling.relate_rows(data, groups)?;
        let kept: Vec<usize> =
            (0..data.n_rows()).filter(|&row| data.weights().is_none_or(|own| own[row] > 0.0)).collect();
        if kept.len() < data.n_rows() {
            data = data.select(&kept);
        }

        // Divide them, and describe the outcome.
        let folds =
            given.map_or_else(|| Folds::of(&data, resampling), |given| given.fitted_to(&data, &kept))?;
        let schema = data.schema();
        let mut class_counts = vec![0; schema.classes.len()];
        data.labels().iter().for_each(|&label| class_counts[label as usize] += 1);
        let assignments = folds.assignments().iter().map(|own| hash(own.iter().map(|&fold| fold.into())));
        let notices =
            [rare_classes(&schema.classes, &class_counts, folds.n_folds()), folds.notice_of_copies(&data)];
        let info = DatasetInfo {
            name: name.to_owned(),
            data_hash: hash_data(&data),
            folds_hash: digest(assignments.chain([resampling.seed.to_le_bytes().to_vec()])),
            rows: data.n_rows(),
            features: schema.features.len(),
            target: schema.target.clone(),
            classes: schema.classes.clone(),
            class_counts,
            positive: None,
            costs: None,
            own_folds: None,
            repeats: folds.n_repeats(),
            folds: folds.n_folds(),
            notices: notices.into_iter().flatten().collect(),
        };
        let row_numbers = (0..data.n_rows()).map(|row| data.row_number(row)).collect();
        Ok(Self { info, storage: Storage::Held(Arc::new(data)), folds, row_numbers, seed: resampling.seed })
    }

    /// Names the positive class, and the costs that price every learner's mistakes; see [`Scoring::new`]. A numeric label
    /// has neither, and is left as it is.
    pub fn with_scoring(mut self, positive: Option<&str>, costs: Option<&str>) -> Result<Self> {
        let info = &mut self.info;
        if !info.classes.is_empty() {
            let scoring =
                Scoring::new(&info.classes, positive, costs).map_err(|error| error.at(&info.name))?;
            (info.positive, info.costs) = (scoring.positive, costs.map(str::to_owned));
        }
        Ok(self)
    }

    /// Its description in the manifest.
    pub fn info(&self) -> &DatasetInfo {
        &self.info
    }

    /// Frees its rows. Whenever they are needed and `cache` lacks them, `read_again` must make the same task.
    pub fn release(
        mut self,
        cache: &DataCache,
        read_again: impl Fn() -> Result<Self> + Send + Sync + 'static,
    ) -> Self {
        let DatasetInfo { name, data_hash, .. } = self.info.clone();
        let read = move || match read_again()? {
            task if task.info.data_hash == data_hash => task.load(),
            _ => Err(Error::data(format!("{name} has changed since the study began; run it again"))),
        };
        self.storage = Storage::Released {
            cache: cache.clone(),
            key: self.info.data_hash.clone(),
            read: Arc::new(read),
        };
        self
    }

    /// The rows, read again if they were [released](Self::release).
    pub fn load(&self) -> Result<Arc<Dataset>> {
        self.storage.load()
    }

    /// The rows.
    ///
    /// # Panics
    /// If they were [released](Self::release); [`load`](Self::load) gives them then.
    pub fn data(&self) -> &Dataset {
        match &self.storage {
            Storage::Held(data) => data,
            Storage::Released { .. } => panic!("the rows of {} were released", self.info.name),
        }
    }

    /// Their division.
    pub fn folds(&self) -> &Folds {
        &self.folds
    }
}

fn rare_classes(classes: &[String], counts: &[usize], n_folds: usize) -> Option<String> {
    const NAMED: usize = 5;
    let rare: Vec<_> = classes.iter().zip(counts).filter(|(_, count)| **count < n_folds).collect();
    let mut names: Vec<_> =
        rare.iter().take(NAMED).map(|(name, count)| format!("{name:?} ({count})")).collect();
    names.extend((rare.len() > NAMED).then(|| format!("and {} more", rare.len() - NAMED)));
    let subject = if rare.len() == 1 { "a class has" } else { "some classes have" };
    (!rare.is_empty()).then(|| {
        format!("{subject} too few rows to be tested in each of {n_folds} folds: {}", names.join(", "))
    })
}

fn hash_data(data: &Dataset) -> String {
    let schema = data.schema();
    let column = |feature: &Feature| {
        digest([&feature.name].into_iter().chain(feature.categories().unwrap_or_default()))
    };
    // Missing values may have any of NaN's bit patterns.
    let bits = |cell: &f64| if cell.is_nan() { u64::MAX } else { cell.to_bits() };
    let groups = data.groups().into_iter().flatten().map(|&group| group.into());
    digest([
        digest(schema.features.iter().map(column)).into_bytes(),
        digest(&schema.classes).into_bytes(),
        hash(data.rows().iter().map(bits)),
        match data.target() {
            Target::Classes(labels) => hash(labels.iter().map(|&label| label.into())),
            Target::Numbers(numbers) => hash(numbers.iter().map(bits)),
        },
        hash(data.weights().into_iter().flatten().map(bits)),
        hash((0..data.n_rows()).map(|row| data.row_number(row).into())),
        hash(groups.chain(data.times().into_iter().flatten().map(bits))),
    ])
}

fn hash(words: impl Iterator<Item = u64>) -> Vec<u8> {
    let mut hasher = Sha256::new();
    words.for_each(|word| hasher.update(word.to_le_bytes()));
    hasher.finalize().to_vec()
}

/// Writes `folds.csv`.
pub(crate) fn write_folds(folder: &Path, tasks: &[Task]) -> Result<()> {
    atomic::write_with(&folder.join("folds.csv"), |file| {
        let mut table = table(file, "dataset,repeat,fold,row".split(','))?;
        for task in tasks {
            let name = escape_formula(&task.info.name);
            for (repeat, folds) in task.folds.assignments().iter().enumerate() {
                for (row, fold) in folds.iter().enumerate().filter(|(_, fold)| **fold != UNTESTED) {
                    table.serialize((&name, repeat, fold, task.row_numbers[row]))?;
                }
            }
        }
        table.flush()
    })
}
