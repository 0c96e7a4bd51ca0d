//! Making rows like the real ones, for a teacher to label.
//!
//! A synthetic row starts at a real one and moves towards a neighbour, by a share of its own in each column, much as in
//! MUNGE (Bucilă, Caruana and Niculescu-Mizil, KDD 2006). It moves by ranks, so it holds only values that occur.

use std::ops::Range;

use super::lesson::Lesson;
use super::teacher::FittedTeacher;
use crate::data::{Columns, Sample};
use crate::{Result, Seed};

/// The rows to make.
const SYNTHETIC_ROWS: usize = 20_000;
/// A tiny table gets no more than this many for each real one.
const SYNTHETIC_PER_REAL: usize = 100;
/// A wide table gets fewer rows, to keep within this many cells.
const MOST_CELLS: usize = 4_000_000;
/// The distance between two categories, or a missing value and a value, in quantiles.
const MISMATCH: f32 = 0.4;
/// The synthetic rows together weigh as much as this many real ones, so the labels take over as a table grows.
const WORTH_IN_REAL_ROWS: f64 = 8000.0;
/// How densely rows are made where the teacher is sure; where it is torn between two classes, 0.7 is added.
const LEAST_DENSITY: f64 = 0.15;
/// How much of the way to its neighbour a row may go.
const SHARES: Range<f64> = -0.25..1.0;
/// A neighbour is the nearest of one in so many rows, up to a limit. That costs far less than the nearest of all.
const ROWS_PER_CANDIDATE: usize = 7;
const MOST_CANDIDATES: usize = 128;

/// Adds synthetic rows to the `real` ones, with the teacher's predictions as their targets.
pub(super) fn extend(real: Lesson, teacher: &FittedTeacher, sample: &Sample<'_>) -> Result<Lesson> {
    let (n_real, total) = (real.n_rows(), real.total_weight());
    let n_made =
        SYNTHETIC_ROWS.min(SYNTHETIC_PER_REAL * n_real).min(MOST_CELLS / real.columns.n_features().max(1));
    let densities = densities(&real, teacher)?;
    let starts =
        spread(densities.iter().zip(&real.weights).map(|(density, weight)| density * weight), n_made);

    // The first children of a seed belong to the trees.
    let seed = sample.seed().child(u32::MAX as usize - 1);
    let (neighbours, mut random) = (Neighbourhood::new(&real, &teacher.importances()), seed.child(0));
    let ends: Vec<usize> = starts.iter().map(|&start| neighbours.draw(start, &mut random)).collect();
    sample.cancel().check()?;
    let columns = between(&real.columns, &starts, &ends, seed.child(1));

    let made: Vec<u32> = (n_real as u32..columns.n_rows() as u32).collect();
    let (mean, deviation) = real.scale.unwrap_or((0.0, 1.0));
    let predictions = teacher.predict(&columns, &made)?.into_iter().map(|own| (own - mean) / deviation);
    let targets = real.targets.iter().copied().chain(predictions).collect();

    // Where rows were made densely, each weighs less.
    let real_share = total / (total + WORTH_IN_REAL_ROWS);
    let sparsities = starts.iter().map(|&start| densities[start].recip());
    let per_made = (1.0 - real_share) * total / sparsities.clone().sum::<f64>();
    let real_weights = real.weights.iter().map(|weight| weight * real_share);
    let weights = real_weights.chain(sparsities.map(|sparsity| sparsity * per_made)).collect();
    let real_rows = real.real_rows.iter().copied().chain(made.iter().map(|_| 0.0)).collect();
    Ok(Lesson { columns, weights, targets, real_rows, is_taught: true, ..real })
}

/// How densely to make rows around each real one: most where the teacher is in doubt about its class.
fn densities(real: &Lesson, teacher: &FittedTeacher) -> Result<Vec<f64>> {
    if !real.has_classes() {
        return Ok(vec![1.0; real.n_rows()]);
    }
    let doubt =
        |probabilities: &[f64]| (1.0 - probabilities.iter().map(|p| p * p).sum::<f64>()).max(0.0).sqrt();
    let predictions = teacher.predict(&real.columns, &real.all_rows())?;
    Ok(predictions.chunks_exact(real.n_outputs).map(|own| LEAST_DENSITY + doubt(own)).collect())
}

/// `count` positions, each as often as its share of the `amounts` says.
fn spread(amounts: impl Iterator<Item = f64> + Clone, count: usize) -> Vec<usize> {
    let (total, mut reached, mut positions) = (amounts.clone().sum::<f64>(), 0.0, Vec::with_capacity(count));
    for (position, amount) in amounts.enumerate() {
        reached += amount;
        positions.resize((reached / total * count as f64).round() as usize, position);
    }
    positions
}

/// The real rows, and then one on the way from each of `starts` to its end.
fn between(real: &Columns, starts: &[usize], ends: &[usize], seed: Seed) -> Columns {
    real.with_codes(real.n_rows() + starts.len(), |feature| {
        let (column, mut random) = (real.get(feature), seed.child(feature));
        let (codes, missing) = (column.codes(), column.missing_code());
        let is_categorical = real.is_categorical(feature);
        let made = starts.iter().zip(ends).map(move |(&start, &end)| {
            let (from, to) = (codes.get(start), codes.get(end));
            let share = SHARES.start + (SHARES.end - SHARES.start) * random.uniform();
            if is_categorical || from == missing || to == missing {
                return if share < 0.5 { from } else { to };
            }
            let rank = f64::from(from) + share * (f64::from(to) - f64::from(from));
            ((rank + 0.5) as u32).min(missing - 1)
        });
        (0..real.n_rows()).map(|row| codes.get(row)).chain(made)
    })
}

/// The real rows as points, one axis after another.
struct Neighbourhood {
    axes: Vec<Axis>,
    n_rows: usize,
}

struct Axis {
    /// Each row's quantile. Categories and missing values are further apart than any two quantiles.
    positions: Vec<f32>,
    /// It rises with the column's importance. Neighbours then differ freely in the columns that do not matter.
    weight: f32,
    /// The greatest distance.
    reach: f32,
}

impl Neighbourhood {
    fn new(real: &Lesson, importances: &[f64]) -> Self {
        let (n_rows, total) = (real.n_rows(), real.total_weight());
        let axis = |(feature, importance): (usize, &f64)| {
            let (column, is_categorical) = (real.columns.get(feature), real.columns.is_categorical(feature));
            let mut places = vec![0.0; column.values().len() + 1];
            (0..n_rows).for_each(|row| places[column.codes().get(row) as usize] += real.weights[row] / total);
            let mut below = 0.0;
            for (place, code) in places.iter_mut().zip(0..) {
                below += *place;
                let is_ordered = !is_categorical && code < column.missing_code();
                *place = if is_ordered { below - *place / 2.0 } else { f64::from(code) + 2.0 };
            }
            let positions = (0..n_rows).map(|row| places[column.codes().get(row) as usize] as f32).collect();
            let reach = if is_categorical || column.has_missing() { MISMATCH } else { 1.0 };
            Axis { positions, weight: importance.sqrt() as f32, reach }
        };
        let axes =
            importances.iter().enumerate().filter(|(_, importance)| **importance > 0.0).map(axis).collect();
        Self { axes, n_rows }
    }

    /// A row near `start`. The rows are in the order of their hashes, so any run of them is a random sample.
    fn draw(&self, start: usize, random: &mut Seed) -> usize {
        let first = random.below(self.n_rows);
        let distances =
            &mut [0.0; MOST_CANDIDATES][..(self.n_rows / ROWS_PER_CANDIDATE).clamp(1, MOST_CANDIDATES)];
        add_distances(&self.axes, start, first, distances);
        let row = |candidate: usize| (first + candidate) % self.n_rows;
        if let Some(own) = distances.get_mut((start + self.n_rows - first) % self.n_rows) {
            *own = f32::INFINITY;
        }
        // The bits of numbers that are not negative are in their order, and quicker to compare.
        let least = distances.iter().map(|distance| distance.to_bits()).min();
        row(distances.iter().position(|distance| Some(distance.to_bits()) == least).unwrap_or(0))
    }
}

crate::vectorized! {
    /// Adds the squared distances from the row `start` to those from `first` on, going round at the end.
    fn add_distances(axes: &[Axis], start: usize, first: usize, distances: &mut [f32]) {
        for Axis { positions, weight, reach } in axes {
            let (own, unwrapped) = (positions[start], distances.len().min(positions.len() - first));
            let (early, late) = distances.split_at_mut(unwrapped);
            for (distances, positions) in [(early, &positions[first..]), (late, &positions[..])] {
                for (distance, position) in distances.iter_mut().zip(positions) {
                    let apart = (position - own).abs();
                    let apart = if apart < *reach { apart } else { *reach };
                    *distance += weight * apart * apart;
                }
            }
        }
    }
}
