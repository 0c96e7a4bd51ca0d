//! What one learner's predictions on one data set show, pooled over folds and repeats.

use std::collections::BTreeMap;

use tree_core::data::ClassId;
use tree_eval::Record;
use tree_eval::measures::{MOST_CLASSES_KEPT, Predictions};

/// A curve is sampled at this many steps, about one per two pixels.
const STEPS: usize = 100;
/// The most rows that a scatter plot draws.
const MOST_DOTS: usize = 400;
const CALIBRATION_BINS: usize = 10;
const LEAST_BIN_ROWS: f64 = 20.0;

/// A row's predictions, and its position among them.
type Row<'a> = (&'a Predictions, usize);

#[derive(Debug, Default)]
pub struct Diagnostics {
    /// The number of rows per true and predicted class.
    pub confusion: BTreeMap<(ClassId, ClassId), usize>,
    /// False and true positive rates. With no positive class, the mean of the curves of each against the rest.
    pub roc: Vec<(f64, f64)>,
    /// Recall and precision, likewise.
    pub precision_recall: Vec<(f64, f64)>,
    /// The true and the predicted value of a numeric label, for evenly spaced rows of the first repeat.
    pub values: Vec<(f64, f64)>,
    /// Mean probability and observed frequency per bin: of the positive class, or else of the
    /// predicted one.
    pub calibration: Vec<(f64, f64)>,
}

impl Diagnostics {
    /// Without a `positive` class, the second of two is taken.
    pub fn new(records: &[Record], classes: usize, positive: Option<ClassId>) -> Self {
        if classes == 0 {
            return Self { values: sampled_values(records), ..Self::default() };
        }
        let positive = positive.or((classes == 2).then_some(1)).filter(|_| classes <= MOST_CLASSES_KEPT);
        let predictions = records.iter().map(|record| &record.predictions);
        let rows: Vec<Row<'_>> =
            predictions.flat_map(|fold| (0..fold.truth.len()).map(move |at| (fold, at))).collect();
        let mut confusion = BTreeMap::new();
        for &(fold, at) in &rows {
            *confusion.entry((fold.truth[at], fold.predicted[at])).or_default() += 1;
        }
        let all = 0..if classes <= MOST_CLASSES_KEPT { classes as ClassId } else { 0 };
        let positives = positive.map_or(all, |class| class..class + 1);
        let rankings: Vec<Corners> = positives.filter_map(|class| corners(&rows, class, classes)).collect();
        let mut roc = mean_curve(&rankings, true_positive_rate);
        if !roc.is_empty() {
            roc.insert(0, (0.0, 0.0));
        }
        let (precision_recall, calibration) =
            (mean_curve(&rankings, precision), calibration(&rows, classes, positive));
        Self { confusion, roc, precision_recall, calibration, values: Vec::new() }
    }
}

fn sampled_values(records: &[Record]) -> Vec<(f64, f64)> {
    let folds = || records.iter().filter(|record| record.repeat == 0).map(|record| &record.predictions);
    let step = folds().map(|fold| fold.rows.len()).sum::<usize>().div_ceil(MOST_DOTS).max(1);
    let pairs =
        folds().flat_map(|fold| fold.true_values.iter().copied().zip(fold.predicted_values.iter().copied()));
    pairs.step_by(step).collect()
}

/// The weight of the negative and of the positive rows at or above each probability, from none to all.
type Corners = Vec<[f64; 2]>;

/// The mean of each class's `height` from 0 to 1, at the steps where it bends.
fn mean_curve(rankings: &[Corners], height: fn(&Corners, f64) -> f64) -> Vec<(f64, f64)> {
    if rankings.is_empty() {
        return Vec::new();
    }
    let mean =
        |x: f64| rankings.iter().map(|corners| height(corners, x)).sum::<f64>() / rankings.len() as f64;
    let points: Vec<(f64, f64)> =
        (0..=STEPS).map(|step| step as f64 / STEPS as f64).map(|x| (x, mean(x))).collect();
    let bends = |&step: &usize| {
        step % STEPS == 0 || (points[step - 1].1 + points[step + 1].1 - 2.0 * points[step].1).abs() > 1e-9
    };
    (0..=STEPS).filter(bends).map(|step| points[step]).collect()
}

/// Tied rows give a slope.
fn true_positive_rate(corners: &Corners, false_positive_rate: f64) -> f64 {
    let [negatives, positives] = corners[corners.len() - 1];
    let x = negatives * false_positive_rate;
    let next = corners.partition_point(|corner| corner[0] <= x).max(1);
    let [x0, y0] = corners[next - 1];
    corners.get(next).map_or(y0, |[x1, y1]| y0 + (y1 - y0) * (x - x0) / (x1 - x0)) / positives
}

/// That of the first threshold to reach `recall`. These are the steps whose area is the average precision.
fn precision(corners: &Corners, recall: f64) -> f64 {
    let needed = corners[corners.len() - 1][1] * recall;
    let [negatives, positives] =
        corners[corners.partition_point(|corner| corner[1] < needed || corner[1] == 0.0)];
    positives / (negatives + positives)
}

/// `None` unless there are rows of `class`, and others.
fn corners(rows: &[Row<'_>], class: ClassId, classes: usize) -> Option<Corners> {
    // Per row: its probability, whose bits sort as it does, and its weight as a negative and as a positive.
    let entry = |&(fold, at): &Row<'_>| {
        let mut weights = [0.0; 2];
        weights[usize::from(fold.truth[at] == class)] = fold.weight(at) as f32;
        Some(((fold.probability(at, class, classes)?.abs() as f32).to_bits(), weights))
    };
    let mut entries: Vec<(u32, [f32; 2])> = rows.iter().filter_map(entry).collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    let mut seen = [0.0; 2];
    let mut corners = vec![seen];
    for tied in entries.chunk_by(|a, b| a.0 == b.0).rev() {
        tied.iter().for_each(|(_, weights)| seen = [0, 1].map(|side| seen[side] + f64::from(weights[side])));
        corners.push(seen);
    }
    seen.iter().all(|&weight| weight > 0.0).then_some(corners)
}

/// Bins have equal widths. One with too few rows to give a frequency joins the next.
fn calibration(rows: &[Row<'_>], classes: usize, positive: Option<ClassId>) -> Vec<(f64, f64)> {
    // Per bin: rows, their weight, and the weighted sums of probabilities and of hits.
    let add = |a: [f64; 4], b: [f64; 4]| std::array::from_fn(|at| a[at] + b[at]);
    let mut bins = [[0.0; 4]; CALIBRATION_BINS];
    for &(fold, at) in rows.iter().filter(|(fold, at)| fold.weight(*at) > 0.0) {
        let class = positive.unwrap_or(fold.predicted[at]);
        let Some(probability) = fold.probability(at, class, classes) else { continue };
        let bin = &mut bins[((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)];
        let weight = fold.weight(at);
        *bin = add(*bin, [1.0, weight, weight * probability, weight * f64::from(fold.truth[at] == class)]);
    }
    let mut joined: Vec<[f64; 4]> = Vec::new();
    for bin in bins.into_iter().filter(|bin| bin[0] > 0.0) {
        let small = joined.pop_if(|last| last[0] < (rows.len() as f64 / 10.0).min(LEAST_BIN_ROWS));
        joined.push(add(bin, small.unwrap_or_default()));
    }
    joined.iter().map(|[_, weight, probability, hits]| (probability / weight, hits / weight)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_two_classes(truth: &[ClassId], second: &[f64]) -> Diagnostics {
        let predictions = Predictions {
            truth: truth.to_vec(),
            predicted: second.iter().map(|&p| ClassId::from(p > 0.5)).collect(),
            probabilities: second.iter().flat_map(|&p| [1.0 - p, p]).collect(),
            ..Predictions::default()
        };
        Diagnostics::new(&[Record { predictions, ..Record::default() }], 2, None)
    }

    #[test]
    fn tied_rows_give_a_slope_and_one_bin_in_any_order() {
        for truth in [[0, 0, 1, 1], [0, 1, 0, 1]] {
            let diagnostics = of_two_classes(&truth, &[0.25, 0.5, 0.5, 0.75]);
            assert_eq!(diagnostics.roc, [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]);
            assert_eq!(
                diagnostics.precision_recall,
                [(0.0, 1.0), (0.5, 1.0), (0.51, 2.0 / 3.0), (1.0, 2.0 / 3.0)]
            );
            assert_eq!(diagnostics.calibration, [(0.25, 0.0), (0.5, 0.5), (0.75, 1.0)]);
            assert_eq!(diagnostics.confusion, [((0, 0), 2), ((1, 0), 1), ((1, 1), 1)].into());
        }
    }

    #[test]
    fn one_class_has_no_roc_curve() {
        assert!(of_two_classes(&[1, 1], &[0.2, 0.9]).roc.is_empty());
    }
}
