//! What one learner's predictions on one data set show, pooled over folds and repeats.

use std::collections::BTreeMap;

use tree_core::data::ClassId;
use tree_eval::Record;
use tree_eval::measures::{MOST_CLASSES_KEPT, Predictions};

/// A ROC curve is sampled at this many steps, about one per two pixels.
const ROC_STEPS: usize = 100;
const CALIBRATION_BINS: usize = 10;
const LEAST_BIN_ROWS: f64 = 20.0;

/// A row's predictions, and its position among them.
type Row<'a> = (&'a Predictions, usize);

#[derive(Debug, Default)]
pub struct Diagnostics {
    /// The number of rows per true and predicted class.
    pub confusion: BTreeMap<(ClassId, ClassId), usize>,
    /// False and true positive rates. Past two classes, the mean of the curves of each against the rest.
    pub roc: Vec<(f64, f64)>,
    /// Mean probability and observed frequency per bin: of the second of two classes, or else of the
    /// predicted one.
    pub calibration: Vec<(f64, f64)>,
}

impl Diagnostics {
    pub fn new(records: &[Record], classes: usize) -> Self {
        let predictions = records.iter().map(|record| &record.predictions);
        let rows: Vec<Row<'_>> =
            predictions.flat_map(|fold| (0..fold.truth.len()).map(move |at| (fold, at))).collect();
        let mut confusion = BTreeMap::new();
        for &(fold, at) in &rows {
            *confusion.entry((fold.truth[at], fold.predicted[at])).or_default() += 1;
        }
        Self { confusion, roc: roc(&rows, classes), calibration: calibration(&rows, classes) }
    }
}

fn roc(rows: &[Row<'_>], classes: usize) -> Vec<(f64, f64)> {
    let positives = match classes {
        2 => 1..2,
        3..=MOST_CLASSES_KEPT => 0..classes,
        _ => 0..0,
    };
    let curves: Vec<Vec<f64>> =
        positives.filter_map(|class| true_rates(rows, class as ClassId, classes)).collect();
    if curves.is_empty() {
        return Vec::new();
    }
    let rate = |step: usize| curves.iter().map(|curve| curve[step]).sum::<f64>() / curves.len() as f64;
    let bends = |&step: &usize| {
        step % ROC_STEPS == 0 || (rate(step - 1) + rate(step + 1) - 2.0 * rate(step)).abs() > 1e-9
    };
    let points = (0..=ROC_STEPS).filter(bends).map(|step| (step as f64 / ROC_STEPS as f64, rate(step)));
    [(0.0, 0.0)].into_iter().chain(points).collect()
}

/// The true positive rate at each step of the false positive rate. Tied rows give a slope.
fn true_rates(rows: &[Row<'_>], class: ClassId, classes: usize) -> Option<Vec<f64>> {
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
    let [negatives, positives] = seen;
    let rate = |step: usize| {
        let x = negatives * step as f64 / ROC_STEPS as f64;
        let next = corners.partition_point(|corner| corner[0] <= x).max(1);
        let [x0, y0] = corners[next - 1];
        corners.get(next).map_or(y0, |[x1, y1]| y0 + (y1 - y0) * (x - x0) / (x1 - x0)) / positives
    };
    (negatives > 0.0 && positives > 0.0).then(|| (0..=ROC_STEPS).map(rate).collect())
}

/// Bins have equal widths. One with too few rows to give a frequency joins the next.
fn calibration(rows: &[Row<'_>], classes: usize) -> Vec<(f64, f64)> {
    // Per bin: rows, their weight, and the weighted sums of probabilities and of hits.
    let add = |a: [f64; 4], b: [f64; 4]| std::array::from_fn(|at| a[at] + b[at]);
    let mut bins = [[0.0; 4]; CALIBRATION_BINS];
    for &(fold, at) in rows.iter().filter(|(fold, at)| fold.weight(*at) > 0.0) {
        let class = if classes == 2 { 1 } else { fold.predicted[at] };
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
        Diagnostics::new(&[Record { predictions, ..Record::default() }], 2)
    }

    #[test]
    fn tied_rows_give_a_slope_and_one_bin_in_any_order() {
        for truth in [[0, 0, 1, 1], [0, 1, 0, 1]] {
            let diagnostics = of_two_classes(&truth, &[0.25, 0.5, 0.5, 0.75]);
            assert_eq!(diagnostics.roc, [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]);
            assert_eq!(diagnostics.calibration, [(0.25, 0.0), (0.5, 0.5), (0.75, 1.0)]);
            assert_eq!(diagnostics.confusion, [((0, 0), 2), ((1, 0), 1), ((1, 1), 1)].into());
        }
    }

    #[test]
    fn one_class_has_no_roc_curve() {
        assert!(of_two_classes(&[1, 1], &[0.2, 0.9]).roc.is_empty());
    }
}
