//! Fitting the model that a tree is taught by.

use std::ops::RangeInclusive;

use ndarray::Array2;

use crate::Result;
use crate::data::{Columns, Sample, TrainSet};
use crate::model::Model;
use crate::params::{AutoOr, CommonParams, MaxFeatures, RowCount, Teacher};
use crate::train::{FitOptions, Learner};

/// With this many rows, a small tree learns as much from their own labels.
const ENOUGH_ROWS: f64 = 30_000.0;
/// A forest has this many trees on up to `FULL_ROWS` rows. On more it has fewer, which are each less noisy.
const TREES: RangeInclusive<f64> = 30.0..=100.0;
const FULL_ROWS: f64 = 5000.0;
/// Its nodes are split down to this share of the rows, which is far finer than a small tree can follow.
const FINEST_SHARE: f64 = 0.001;
/// Rows are copied out for prediction in blocks of about this many cells.
const BLOCK_CELLS: usize = 1 << 20;

pub(super) struct FittedTeacher {
    model: Model,
}

/// Fits the teacher that `student` asks for, if any, on the sample's columns and without class weights.
pub(super) fn fit(
    student: &dyn Learner,
    set: &TrainSet,
    sample: &Sample<'_>,
) -> Result<Option<FittedTeacher>> {
    let mut teacher = student.teacher_trees();
    let common = teacher.common_mut();
    common.seed = student.common().seed;
    match student.common().distillation.teacher {
        Teacher::None => return Ok(None),
        Teacher::Auto if sample.n_counted_rows() >= ENOUGH_ROWS => return Ok(None),
        Teacher::Boost => common.ensemble.boosting.rounds = Some(AutoOr::Auto),
        Teacher::Forest | Teacher::Auto => {
            make_forest(common, sample.n_counted_rows(), set.schema().is_regression())
        }
    }
    let options = FitOptions { cancel: sample.cancel().clone(), ..FitOptions::default() };
    Ok(Some(FittedTeacher { model: teacher.train(&set.over(sample.columns().clone()), &options)? }))
}

fn make_forest(common: &mut CommonParams, n_rows: f64, is_regression: bool) {
    common.ensemble.trees =
        Some((TREES.end() * FULL_ROWS / n_rows).clamp(*TREES.start(), *TREES.end()) as usize);
    common.growth.max_features = if is_regression { MaxFeatures::Share(0.5) } else { MaxFeatures::Sqrt };
    common.growth.min_samples_split = RowCount::Share(FINEST_SHARE);
}

impl FittedTeacher {
    /// For each of `rows`, a probability per class or one number.
    pub fn predict(&self, columns: &Columns, rows: &[u32]) -> Result<Vec<f64>> {
        let (width, mut predictions) = (columns.n_features(), Vec::new());
        for block in rows.chunks(BLOCK_CELLS.div_ceil(width.max(1))) {
            let cells = Array2::from_shape_vec((block.len(), width), columns.cells(block));
            let cells = cells.expect("there is a cell for each row and column");
            match self.model.schema().is_regression() {
                true => predictions.extend(self.model.predict_values(&cells)?),
                false => predictions.extend(self.model.predict_proba(&cells)?),
            }
        }
        Ok(predictions)
    }

    /// Each column's share of what the model has learnt.
    pub fn importances(&self) -> Vec<f64> {
        self.model.feature_importances()
    }
}
