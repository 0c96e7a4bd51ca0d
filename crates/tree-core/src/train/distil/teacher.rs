//! Fitting the model that a tree is taught by.

use std::ops::RangeInclusive;

use ndarray::Array2;
use rayon::prelude::*;

use crate::Result;
use crate::data::{Columns, Response, Sample, TrainSet};
use crate::model::Model;
use crate::params::{AutoOr, MaxFeatures, RowCount, Teacher};
use crate::train::validation::{Dealer, Fold};
use crate::train::{FitOptions, Learner};
use crate::tree::Moments;

/// With this many rows, a small tree learns as much from their own labels.
const ENOUGH_ROWS: f64 = 30_000.0;
/// A forest has this many trees on up to `FULL_ROWS` rows. On more it has fewer, which are each less noisy.
const TREES: RangeInclusive<f64> = 30.0..=100.0;
const FULL_ROWS: f64 = 5000.0;
/// Its nodes are split down to this share of the rows, which is far finer than a small tree can follow.
const FINEST_SHARE: f64 = 0.001;
/// The automatic teacher is tried on up to this many folds,
const MOST_FOLDS: usize = 3;
/// and dropped if it trails a single tree by this many standard errors.
const STANDARD_ERRORS: f64 = 2.0;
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
    dealer: &Dealer<'_>,
) -> Result<Option<FittedTeacher>> {
    let (set, n_rows) = (set.over(sample.columns().clone()), sample.n_counted_rows());
    let options = FitOptions { cancel: sample.cancel().clone(), ..FitOptions::default() };
    let mut tree = student.teacher_trees();
    tree.common_mut().seed = student.common().seed;
    let forest = |n_trees| forest_of(&*tree, n_trees, set.schema().is_regression());
    let teacher = match student.common().distillation.teacher {
        Teacher::None => return Ok(None),
        Teacher::Auto if n_rows >= ENOUGH_ROWS => return Ok(None),
        Teacher::Auto if is_outdone(&*forest(*TREES.start()), &*tree, &set, dealer, &options)? => {
            return Ok(None);
        }
        Teacher::Forest | Teacher::Auto => {
            forest((TREES.end() * FULL_ROWS / n_rows).clamp(*TREES.start(), *TREES.end()))
        }
        Teacher::Boost => {
            tree.common_mut().ensemble.boosting.rounds = Some(AutoOr::Auto);
            tree
        }
    };
    Ok(Some(FittedTeacher { model: teacher.train(&set, &options)? }))
}

/// Whether one pruned `tree` predicts held-out rows clearly better than `forest`. The forest has then mostly learnt
/// noise, and would pass it on.
fn is_outdone(
    forest: &dyn Learner,
    tree: &dyn Learner,
    set: &TrainSet,
    dealer: &Dealer<'_>,
    options: &FitOptions,
) -> Result<bool> {
    let of_fold = |fold: &Fold<'_>| -> Result<Vec<(f64, i64)>> {
        let weights =
            fold.train.without_class_weights().weights().iter().map(|&weight| weight as f64).collect();
        let train = set.reweighted(weights)?;
        let errors = |learner: &dyn Learner| {
            FittedTeacher { model: learner.train(&train, options)? }.squared_errors(&fold.held_out)
        };
        let excesses = errors(forest)?.into_iter().zip(errors(tree)?).map(|(forest, tree)| forest - tree);
        Ok(excesses
            .zip(fold.held_out.without_class_weights().weighted_rows().map(|(_, weight)| weight))
            .collect())
    };
    let mut folds = dealer.folds();
    folds.truncate(MOST_FOLDS);
    let excesses: Vec<_> = folds.par_iter().map(of_fold).collect::<Result<_>>()?;
    let Moments { weight, mean, squared_error } = Moments::of(excesses.iter().flatten().copied(), 1.0);
    let n_rows: f64 = folds.iter().map(|fold| fold.held_out.n_counted_rows()).sum();
    Ok(mean > STANDARD_ERRORS * (squared_error / weight / n_rows).sqrt())
}

fn forest_of(tree: &dyn Learner, n_trees: f64, is_regression: bool) -> Box<dyn Learner> {
    let mut forest = tree.boxed();
    let common = forest.common_mut();
    (common.ensemble.trees, common.regularisation.shrink) = (Some(n_trees as usize), AutoOr::Fixed(0.0));
    common.growth.max_features = if is_regression { MaxFeatures::Share(0.5) } else { MaxFeatures::Sqrt };
    common.growth.min_samples_split = RowCount::Share(FINEST_SHARE);
    forest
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

    /// The squared error on each row of `sample`; for classes, that of their probabilities.
    fn squared_errors(&self, sample: &Sample<'_>) -> Result<Vec<f64>> {
        let predictions = self.predict(sample.columns(), sample.rows())?;
        let error = |(own, &row): (&[f64], &u32)| match sample.response() {
            Response::Classes { labels, .. } => {
                own.iter().map(|p| p * p).sum::<f64>() + 1.0 - 2.0 * own[labels[row as usize] as usize]
            }
            Response::Numbers(numbers) => (own[0] - numbers[row as usize]).powi(2),
        };
        Ok(predictions.chunks_exact(sample.n_outputs()).zip(sample.rows()).map(error).collect())
    }

    /// Each column's share of what the model has learnt.
    pub fn importances(&self) -> Vec<f64> {
        self.model.feature_importances()
    }
}
