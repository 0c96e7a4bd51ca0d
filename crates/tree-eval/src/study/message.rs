//! A task as a message to a worker that runs the same release. It is not a saved format.

use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tree_core::data::Target;
use tree_core::{Dataset, Error, Feature, FeatureKind, Result, Schema};

use super::storage::Storage;
use super::task::Task;
use crate::resampling::{Folds, time_ranks};
use crate::results::DatasetInfo;

#[derive(Serialize, Deserialize)]
struct Column(String, #[serde(with = "Kind")] FeatureKind);

#[derive(Serialize, Deserialize)]
#[serde(remote = "FeatureKind")]
enum Kind {
    Numeric,
    Date,
    Time,
    Ordered(Vec<String>),
    Categorical(Vec<String>),
}

/// All of a task but its cells, which follow as little-endian doubles.
#[derive(Serialize, Deserialize)]
struct Head {
    info: DatasetInfo,
    columns: Vec<Column>,
    target: Target,
    weights: Option<Vec<f64>>,
    row_numbers: Vec<u32>,
    groups: Option<Vec<u32>>,
    /// Only the order of times matters, and JSON has no infinity.
    time_ranks: Option<Vec<u32>>,
    folds: Folds,
    seed: u32,
}

impl Task {
    /// The task as a message to a worker that runs the same release.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let data = self.load()?;
        let column = |feature: &Feature| Column(feature.name.clone(), feature.kind.clone());
        let head = Head {
            info: self.info.clone(),
            columns: data.schema().features.iter().map(column).collect(),
            target: data.target().clone(),
            weights: data.weights().map(<[f64]>::to_vec),
            row_numbers: self.row_numbers.clone(),
            groups: data.groups().map(<[u32]>::to_vec),
            time_ranks: data.times().map(time_ranks),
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
        let rows = Array2::from_shape_vec((head.row_numbers.len(), head.columns.len()), cells.collect());
        let feature = |Column(name, kind)| Feature { name, kind };
        let schema = Schema {
            features: head.columns.into_iter().map(feature).collect(),
            target: head.info.target.clone(),
            classes: head.info.classes.clone(),
        };
        let mut data = Dataset::with_target(schema, rows.map_err(|_| damaged())?, head.target, head.weights)?
            .with_row_numbers(head.row_numbers.clone())?;
        data = head.groups.into_iter().try_fold(data, Dataset::with_groups)?;
        let times = head.time_ranks.map(|ranks| ranks.into_iter().map(f64::from).collect());
        let storage = Storage::Held(Arc::new(times.into_iter().try_fold(data, Dataset::with_times)?));
        Ok(Self {
            info: head.info,
            storage,
            folds: head.folds,
            row_numbers: head.row_numbers,
            seed: head.seed,
        })
    }
}
