//! The measures of predicted classes and probabilities.

use ndarray::{ArrayView1, ArrayView2};
use tree_core::data::ClassId;
use tree_core::model::{CostMatrix, OperatingPoint, Prediction};
use tree_core::{Dataset, Model};

use super::measure::{Measure, Scores};
use super::scoring::Scoring;

/// The labels and weights of some test rows.
#[derive(Clone, Debug)]
pub struct TrueLabels<'a> {
    labels: &'a [ClassId],
    weights: Option<&'a [f64]>,
    /// The weight of each class.
    support: Vec<f64>,
    total: f64,
    /// The class that precision and recall are about. Without one, they are means over classes.
    positive: Option<usize>,
    costs: Option<&'a CostMatrix>,
}

impl<'a> TrueLabels<'a> {
    /// The labels and weights of `test`.
    pub fn of(test: &'a Dataset) -> Self {
        let (labels, weights) = (test.labels(), test.weights());
        let n_classes = test.schema().classes.len();
        let positive = (n_classes == 2).then_some(1);
        let mut actual =
            Self { labels, weights, support: vec![0.0; n_classes], total: 0.0, positive, costs: None };
        for (row, &label) in labels.iter().enumerate() {
            actual.support[label as usize] += actual.weight(row);
        }
        Self { total: actual.support.iter().sum(), ..actual }
    }

    /// Takes the positive class and the costs that `scoring` names.
    pub fn with_scoring(self, scoring: &'a Scoring) -> Self {
        let positive = scoring.positive.map(|class| class as usize).or(self.positive);
        Self { positive, costs: scoring.costs.as_ref().or(self.costs), ..self }
    }

    /// Takes the costs of `model`, unless some were named.
    pub fn or_costs_of(self, model: &'a Model) -> Self {
        match model.operating_point() {
            Some(OperatingPoint::Costs(costs)) => Self { costs: self.costs.or(Some(costs)), ..self },
            _ => self,
        }
    }

    /// Every [measure of quality](Measure::is_quality) for classes; the cost only if there are costs.
    ///
    /// # Panics
    /// If `prediction` has other rows or classes.
    pub fn score(&self, prediction: &Prediction) -> Scores {
        let (mut scores, mut losses) = (self.score_classes(&prediction.classes), Losses::new(self));
        losses.add(prediction.probabilities.view());
        let mut ranking = losses.finish(&mut scores);
        ranking.add(prediction.probabilities.view());
        ranking.finish(&mut scores);
        scores
    }

    /// The Brier score alone. A class past the last column of `probabilities` has a probability of 0.
    pub fn brier(&self, probabilities: ArrayView2<'_, f64>) -> f64 {
        probabilities.outer_iter().enumerate().map(|(row, own)| self.brier_share(row, own)).sum::<f64>()
            / self.total
    }

    /// What one row adds to the Brier score, before the division by the total weight.
    fn brier_share(&self, row: usize, probabilities: ArrayView1<'_, f64>) -> f64 {
        let label = self.labels[row] as usize;
        let errors = probabilities.iter().enumerate().map(|(class, p)| p - f64::from(class == label));
        let squares =
            errors.map(|error| error * error).sum::<f64>() + f64::from(label >= probabilities.len());
        self.weight(row) * squares / if self.support.len() == 2 { 2.0 } else { 1.0 }
    }

    /// How many classes have no row.
    pub fn absent_classes(&self) -> usize {
        self.support.iter().filter(|&&weight| weight == 0.0).count()
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The measures that need no probabilities.
    pub(crate) fn score_classes(&self, predicted: &[ClassId]) -> Scores {
        let (mut hits, mut predicted_weight) = (vec![0.0; self.support.len()], vec![0.0; self.support.len()]);
        for (row, (&label, &class)) in self.labels.iter().zip(predicted).enumerate() {
            predicted_weight[class as usize] += self.weight(row);
            hits[class as usize] += self.weight(row) * f64::from(label == class);
        }
        let classes =
            || (0..hits.len()).map(|class| (hits[class], self.support[class], predicted_weight[class]));
        let f1 =
            |(hits, support, predicted_weight): (f64, f64, f64)| 2.0 * hits / (support + predicted_weight);
        let present = || classes().filter(|class| class.1 > 0.0);
        let occurring = || classes().filter(|class| class.1 + class.2 > 0.0);
        let accuracy = hits.iter().sum::<f64>() / self.total;
        let chance = |a: &[f64], b: &[f64]| -> f64 {
            let (total_a, total_b): (f64, f64) = (a.iter().sum(), b.iter().sum());
            a.iter().zip(b).map(|(a, b)| (a / total_a) * (b / total_b)).sum()
        };
        let spread = (1.0 - chance(&predicted_weight, &predicted_weight))
            * (1.0 - chance(&self.support, &self.support));
        let mcc = if spread > 0.0 {
            (accuracy - chance(&predicted_weight, &self.support)) / spread.sqrt()
        } else {
            0.0
        };

        let mut scores = Scores::default();
        scores.set(Measure::Accuracy, accuracy);
        scores.set(Measure::BalancedAccuracy, mean(present().map(|(hits, support, _)| hits / support)));
        scores.set(Measure::F1Weighted, present().map(|class| class.1 * f1(class)).sum::<f64>() / self.total);
        scores.set(Measure::F1Macro, mean(occurring().map(f1)));
        scores.set(Measure::Mcc, mcc.clamp(-1.0, 1.0));
        // As in scikit-learn, a class that is never predicted has precision 0.
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        let (precision, recall) = match self.positive.and_then(|class| classes().nth(class)) {
            Some((hits, support, predicted)) => (share(hits, predicted), hits / support),
            None => (
                mean(occurring().map(|(hits, _, predicted)| share(hits, predicted))),
                mean(occurring().map(|(hits, support, _)| share(hits, support))),
            ),
        };
        scores.set(Measure::Precision, precision);
        scores.set(Measure::Recall, recall);
        if let Some(costs) = self.costs {
            let cost = |row: usize| self.weight(row) * costs.of(self.labels[row], predicted[row]);
            scores.set(Measure::Cost, (0..predicted.len()).map(cost).sum::<f64>() / self.total);
        }
        scores
    }
}

/// NaN if there are no values.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The first of two passes over the probabilities, which come a block of rows at a time so that many classes
/// need little memory.
pub(crate) struct Losses<'a> {
    actual: &'a TrueLabels<'a>,
    next_row: usize,
    log_loss: f64,
    brier: f64,
    /// Per class, the probability that each of its rows gave it, with the row's weight.
    positives: Vec<Vec<(f64, f64)>>,
}

impl<'a> Losses<'a> {
    pub fn new(actual: &'a TrueLabels<'a>) -> Self {
        let positives = vec![Vec::new(); actual.support.len()];
        Self { actual, next_row: 0, log_loss: 0.0, brier: 0.0, positives }
    }

    pub fn add(&mut self, probabilities: ArrayView2<'_, f64>) {
        for row in probabilities.outer_iter() {
            let (label, weight) =
                (self.actual.labels[self.next_row] as usize, self.actual.weight(self.next_row));
            self.brier += self.actual.brier_share(self.next_row, row);
            self.log_loss -= weight * libm::log(row[label].clamp(f64::EPSILON, 1.0 - f64::EPSILON));
            self.positives[label].push((row[label], weight));
            self.next_row += 1;
        }
    }

    pub fn finish(self, scores: &mut Scores) -> Ranking<'a> {
        let (actual, is_binary) = (self.actual, self.positives.len() == 2);
        scores.set(Measure::LogLoss, self.log_loss / actual.total);
        scores.set(Measure::Brier, self.brier / actual.total);
        let classes =
            self.positives.into_iter().enumerate().skip(usize::from(is_binary && actual.positive == Some(1)));
        let present = classes.filter(|(class, _)| actual.support[*class] > 0.0);
        Ranking {
            actual,
            next_row: 0,
            curves: present.map(|(class, rows)| Curve::new(class, rows)).collect(),
        }
    }
}

/// The second pass, which places each row among the rows of every other class.
pub(crate) struct Ranking<'a> {
    actual: &'a TrueLabels<'a>,
    next_row: usize,
    curves: Vec<Curve>,
}

impl Ranking<'_> {
    pub fn add(&mut self, probabilities: ArrayView2<'_, f64>) {
        for row in probabilities.outer_iter() {
            let (label, weight) =
                (self.actual.labels[self.next_row] as usize, self.actual.weight(self.next_row));
            let others = self.curves.iter_mut().filter(|curve| curve.class != label);
            others.for_each(|curve| curve.add_negative(row, weight));
            self.next_row += 1;
        }
    }

    pub fn finish(self, scores: &mut Scores) {
        let areas = self
            .curves
            .iter()
            .map(|curve| curve.ordered / self.actual.support[curve.class] / curve.negatives);
        scores.set(Measure::Auc, mean(areas).clamp(0.0, 1.0));
        let wanted =
            self.curves.iter().filter(|curve| self.actual.positive.is_none_or(|class| class == curve.class));
        scores.set(Measure::AveragePrecision, mean(wanted.map(Curve::average_precision)).clamp(0.0, 1.0));
    }
}

/// One class against the rest.
struct Curve {
    class: usize,
    /// The distinct probabilities that its own rows gave it, descending.
    levels: Vec<f64>,
    /// The weight of its own rows above each level, and then of all.
    above: Vec<f64>,
    /// Per level, the weight of the other rows that reach it and no higher one; and then of those below all.
    reaching: Vec<f64>,
    /// The weight of the other rows.
    negatives: f64,
    /// The weight of the pairs that are in the right order, a tie counting as half.
    ordered: f64,
}

impl Curve {
    fn new(class: usize, mut positives: Vec<(f64, f64)>) -> Self {
        positives.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut levels, mut above) = (Vec::new(), vec![0.0]);
        for tied in positives.chunk_by(|a, b| a.0 == b.0) {
            above.push(above[levels.len()] + tied.iter().map(|row| row.1).sum::<f64>());
            levels.push(tied[0].0);
        }
        Self { class, reaching: vec![0.0; above.len()], levels, above, negatives: 0.0, ordered: 0.0 }
    }

    fn add_negative(&mut self, row: ArrayView1<'_, f64>, weight: f64) {
        let probability = row[self.class];
        let higher = self.levels.partition_point(|&level| level > probability);
        let not_lower = higher + usize::from(self.levels.get(higher) == Some(&probability));
        self.ordered += weight * (self.above[higher] + self.above[not_lower]) / 2.0;
        self.negatives += weight;
        self.reaching[higher] += weight;
    }

    fn average_precision(&self) -> f64 {
        let (mut false_positives, mut sum) = (0.0, 0.0);
        for (true_positives, reaching) in self.above.windows(2).zip(&self.reaching) {
            false_positives += reaching;
            let precision = true_positives[1] / (true_positives[1] + false_positives);
            sum += (true_positives[1] - true_positives[0]) * precision;
        }
        sum / self.above[self.levels.len()]
    }
}
