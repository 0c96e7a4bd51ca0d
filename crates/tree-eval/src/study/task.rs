//! A data set with its folds.

use std::path::Path;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tree_core::data::ClassId;
use tree_core::file::atomic;
use tree_core::{Dataset, Error, Feature, FeatureKind, Result, Schema};
use tree_io::escape_formula;

use crate::digest::digest;
use crate::resampling::{Folds, Resampling, UNTESTED};
use crate::results::{DatasetInfo, table};

/// A named data set, divided once for all learners.
#[derive(Clone, Debug)]
pub struct Task {
    pub(crate) info: DatasetInfo,
    pub(crate) data: Dataset,
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) folds: Folds,
    /// The seed of inner folds and outside learners.
    pub(crate) seed: u32,
}

impl Task {
    /// Divides `data`, less its rows of weight 0. Rows with equal `groups` stay together, in inner folds too.
    pub fn new(name: &str, data: Dataset, groups: Option<Vec<u32>>, resampling: &Resampling) -> Result<Self> {
        Self::divide(name, data, groups, resampling).map_err(|error| error.at(name))
    }

    fn divide(name: &str, data: Dataset, groups: Option<Vec<u32>>, resampling: &Resampling) -> Result<Self> {
        if groups.as_ref().map_or(resampling.group.is_some(), |groups| groups.len() != data.n_rows()) {
            return Err(Error::data("grouped folds need one group per row"));
        }
        let (data, groups) = match data.weights().filter(|weights| weights.contains(&0.0)) {
            Some(weights) => {
                let kept: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
                (data.select(&kept), groups.map(|groups| pick(&groups, &kept)))
            }
            None => (data, groups),
        };
        let folds = match &resampling.file {
            Some(path) => Folds::read(path, name, &data)?,
            None => Folds::draw(data.labels(), groups.as_deref(), resampling)?,
        };
        if let Some(groups) = &groups {
            check_groups(groups, &folds, &data)?;
        }
        let schema = data.schema();
        let mut class_counts = vec![0; schema.classes.len()];
        data.labels().iter().for_each(|&label| class_counts[label as usize] += 1);
        let assignments = folds.assignments().iter().map(|own| hash(own.iter().map(|&fold| fold.into())));
        let info = DatasetInfo {
            name: name.to_owned(),
            data_hash: hash_data(&data, groups.as_deref()),
            folds_hash: digest(assignments.chain([resampling.seed.to_le_bytes().to_vec()])),
            rows: data.n_rows(),
            features: schema.features.len(),
            target: schema.target.clone(),
            classes: schema.classes.clone(),
            positive: None,
            own_folds: None,
            repeats: folds.n_repeats(),
            folds: folds.n_folds(),
            notices: rare_classes(&schema.classes, &class_counts, folds.n_folds()).into_iter().collect(),
            class_counts,
        };
        Ok(Self { info, data, groups, folds, seed: resampling.seed })
    }

    /// Names the class that precision and recall are about. A numeric label has none, and is left as it is.
    pub fn with_positive(mut self, class: &str) -> Result<Self> {
        let DatasetInfo { name, classes, positive, .. } = &mut self.info;
        *positive = classes.iter().position(|own| own == class).map(|at| at as ClassId);
        if positive.is_none() && !classes.is_empty() {
            let some = &classes[..classes.len().min(20)];
            return Err(Error::usage(format!(
                "{name} has no class {class:?} to be the positive one; it has {some:?}"
            )));
        }
        Ok(self)
    }

    /// Its description in the manifest.
    pub fn info(&self) -> &DatasetInfo {
        &self.info
    }

    /// The rows.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// Their division.
    pub fn folds(&self) -> &Folds {
        &self.folds
    }

    /// The task as a message to a worker that runs the same release. It is not a saved format.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let data = &self.data;
        let column = |feature: &Feature| {
            (feature.name.clone(), feature.kind == FeatureKind::Date, feature.categories().map(<[_]>::to_vec))
        };
        let head = Head {
            info: self.info.clone(),
            columns: data.schema().features.iter().map(column).collect(),
            labels: data.labels().to_vec(),
            weights: data.weights().map(<[f64]>::to_vec),
            row_numbers: (0..data.n_rows()).map(|row| data.row_number(row)).collect(),
            groups: self.groups.clone(),
            folds: self.folds.clone(),
            seed: self.seed,
        };
        let mut bytes = serde_json::to_vec(&head).map_err(|cause| Error::data(cause.to_string()))?;
        bytes.extend(data.rows().iter().flat_map(|cell| cell.to_le_bytes()));
        Ok(bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::data("not a task of this release; install the same release on every worker");
        let mut stream = serde_json::Deserializer::from_slice(bytes).into_iter::<Head>();
        let head = stream.next().and_then(|head| head.ok()).ok_or_else(damaged)?;
        let cells = bytes[stream.byte_offset()..].as_chunks().0.iter().copied().map(f64::from_le_bytes);
        let rows = Array2::from_shape_vec((head.labels.len(), head.columns.len()), cells.collect());
        let feature = |(name, is_date, categories): (String, bool, Option<Vec<String>>)| {
            let plain = if is_date { FeatureKind::Date } else { FeatureKind::Numeric };
            Feature { name, kind: categories.map_or(plain, FeatureKind::Categorical) }
        };
        let schema = Schema {
            features: head.columns.into_iter().map(feature).collect(),
            target: head.info.target.clone(),
            classes: head.info.classes.clone(),
        };
        let data = Dataset::new(schema, rows.map_err(|_| damaged())?, head.labels, head.weights)?
            .with_row_numbers(head.row_numbers)?;
        Ok(Self { info: head.info, data, groups: head.groups, folds: head.folds, seed: head.seed })
    }
}

/// All of a task but its cells.
#[derive(Serialize, Deserialize)]
struct Head {
    info: DatasetInfo,
    /// Each column's name, whether it holds dates, and its categories.
    columns: Vec<(String, bool, Option<Vec<String>>)>,
    labels: Vec<ClassId>,
    weights: Option<Vec<f64>>,
    row_numbers: Vec<u32>,
    groups: Option<Vec<u32>>,
    folds: Folds,
    seed: u32,
}

pub(crate) fn pick(groups: &[u32], rows: &[usize]) -> Vec<u32> {
    rows.iter().map(|&row| groups[row]).collect()
}

/// Refuses folds, read from a file, that would leak a group from training to test.
fn check_groups(groups: &[u32], folds: &Folds, data: &Dataset) -> Result<()> {
    for own in folds.assignments() {
        let mut homes = std::collections::HashMap::new();
        if let Some(row) =
            (0..own.len()).find(|&row| *homes.entry(groups[row]).or_insert(own[row]) != own[row])
        {
            let row = data.row_number(row);
            return Err(Error::data(format!(
                "the folds divide the group of row {row}; keep each group in one fold"
            )));
        }
    }
    Ok(())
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

fn hash_data(data: &Dataset, groups: Option<&[u32]>) -> String {
    let schema = data.schema();
    let column = |feature: &Feature| {
        digest([&feature.name].into_iter().chain(feature.categories().unwrap_or_default()))
    };
    // Missing values may have any of NaN's bit patterns.
    let bits = |cell: &f64| if cell.is_nan() { u64::MAX } else { cell.to_bits() };
    digest([
        digest(schema.features.iter().map(column)).into_bytes(),
        digest(&schema.classes).into_bytes(),
        hash(data.rows().iter().map(bits)),
        hash(data.labels().iter().map(|&label| label.into())),
        hash(data.weights().into_iter().flatten().map(bits)),
        hash((0..data.n_rows()).map(|row| data.row_number(row).into())),
        hash(groups.into_iter().flatten().map(|&group| group.into())),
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
                    table.serialize((&name, repeat, fold, task.data.row_number(row)))?;
                }
            }
        }
        table.flush()
    })
}
