//! The plain algorithm against a slow, obvious twin.

use tree_core::Seed;
use tree_core::ndarray::Array2;

use crate::{dataset, fit, outputs};

const ROUNDS: usize = 4;
const DEPTH: usize = 3;
const RATE: f64 = 0.3;

struct Case {
    rows: Array2<f64>,
    target: Vec<f64>,
    n_classes: usize,
    weights: Vec<f64>,
}

impl Case {
    /// Uneven weights keep unlike splits from tying.
    fn random(seed: u64, n_rows: usize, spreads: [usize; 4]) -> Self {
        let (mut random, n_classes) = (Seed::new(seed), [0, 2, 3][seed as usize % 3]);
        let mut rows = Array2::from_shape_fn((n_rows, 4), |(_, column)| random.below(spreads[column]) as f64);
        let target = (0..n_rows).map(|row| {
            let part = |column: usize| rows[(row, column)] / spreads[column] as f64;
            let signal = (part(0) + part(1) * part(2) + random.uniform()) / 3.0;
            if n_classes == 0 { signal } else { (signal * n_classes as f64).floor() }
        });
        let target = target.collect();
        if seed % 2 == 1 {
            rows.mapv_inplace(|cell| if random.below(7) == 0 { f64::NAN } else { cell });
        }
        let weights = (0..n_rows).map(|_| (4096 + random.below(4096)) as f64 / 4096.0).collect();
        Self { rows, target, n_classes, weights }
    }

    fn link(&self, scores: &[f64]) -> Vec<f64> {
        let scores = if self.n_classes == 2 { &[0.0, scores[0]] } else { scores };
        let total: f64 = scores.iter().map(|score| score.exp()).sum();
        scores.iter().map(|score| if self.n_classes == 0 { *score } else { score.exp() / total }).collect()
    }

    fn boost(&self) -> Vec<f64> {
        let all: Vec<usize> = (0..self.target.len()).collect();
        let mean = |value: &dyn Fn(f64) -> f64| {
            all.iter().map(|&row| self.weights[row] * value(self.target[row])).sum::<f64>()
                / self.weights.iter().sum::<f64>()
        };
        let log_share = |class: usize| mean(&|target| f64::from(target == class as f64)).ln();
        let base = match self.n_classes {
            0 => vec![mean(&|target| target)],
            2 => vec![log_share(1) - log_share(0)],
            many => (0..many).map(log_share).collect(),
        };
        let mut scores = vec![base.clone(); all.len()];
        for _ in 0..ROUNDS {
            let predictions: Vec<_> = scores.iter().map(|scores| self.link(scores)).collect();
            for (score, _) in base.iter().enumerate() {
                let derivatives = |&row: &usize| {
                    let class = score + usize::from(self.n_classes == 2);
                    let (own, target) = (predictions[row][class], self.target[row]);
                    let (error, spread) = (own - f64::from(target == class as f64), own * (1.0 - own));
                    match self.n_classes {
                        0 => [own - target, 1.0],
                        2 => [error, spread],
                        _ => [error, 2.0 * spread],
                    }
                    .map(|derivative| derivative * self.weights[row])
                };
                let derivatives: Vec<_> = all.iter().map(derivatives).collect();
                self.grow(&all, &derivatives, 0, &mut |row, value| scores[row][score] += RATE * value);
            }
        }
        scores.iter().flat_map(|scores| self.link(scores)).collect()
    }

    fn grow(&self, rows: &[usize], derivatives: &[[f64; 2]], depth: usize, add: &mut dyn FnMut(usize, f64)) {
        let sums =
            |rows: &[usize]| [0, 1].map(|half| rows.iter().map(|&row| derivatives[row][half]).sum::<f64>());
        let fall = |rows: &[usize]| sums(rows)[0].powi(2) / (sums(rows)[1] + 1.0);
        let (mut greatest, mut best) = (fall(rows) + 1e-9, None);
        for column in self.rows.columns().into_iter().filter(|_| depth < DEPTH) {
            let mut limits: Vec<f64> =
                rows.iter().map(|&row| column[row]).filter(|cell| !cell.is_nan()).collect();
            limits.sort_by(f64::total_cmp);
            limits.dedup();
            for (limit, missing_first) in limits.into_iter().flat_map(|limit| [(limit, false), (limit, true)])
            {
                let goes_first = |&row: &usize| column[row] <= limit || column[row].is_nan() && missing_first;
                let sides: [Vec<usize>; 2] = rows.iter().copied().partition(goes_first).into();
                let total = fall(&sides[0]) + fall(&sides[1]);
                if total > greatest && sides.iter().all(|side| sums(side)[1] >= 1.0) {
                    (greatest, best) = (total, Some(sides));
                }
            }
        }
        let [gradient, hessian] = sums(rows);
        match best {
            Some(sides) => sides.iter().for_each(|side| self.grow(side, derivatives, depth + 1, add)),
            None => rows.iter().for_each(|&row| add(row, -gradient / (hessian + 1.0))),
        }
    }

    fn assert_agrees(&self, bins: &str) {
        let data = dataset(self.rows.clone(), &self.target, self.n_classes, Some(self.weights.clone()));
        let settings = format!(
            "preset=published,rounds={ROUNDS},max_depth={DEPTH},learning_rate={RATE},max_bins={bins}"
        );
        let own = outputs(&fit(&settings, &data), &self.rows);
        let gap = own.iter().zip(self.boost()).map(|(own, twin)| (own - twin).abs()).fold(0.0, f64::max);
        assert!(gap < 1e-4, "{} classes, {} rows: {gap}", self.n_classes, self.target.len());
    }
}

#[test]
fn histograms_give_the_twins_trees() {
    (0..18)
        .for_each(|seed| Case::random(seed, 70 + 11 * seed as usize, [200, 2, 17, 40]).assert_agrees("255"));
}

#[test]
fn columns_that_share_a_byte_give_the_twins_trees() {
    (0..2).for_each(|seed| Case::random(seed, 8200, [5, 2, 3, 4]).assert_agrees("255"));
}

#[test]
fn columns_with_no_bins_give_the_twins_trees() {
    (0..4).for_each(|seed| Case::random(seed, 330, [100_000, 6, 5000, 3]).assert_agrees("none"));
}
