use ndarray::Array2;
use serde::Deserialize;
use tree_core::{Dataset, Schema, Seed};
use tree_eval::measures::score_values;
use tree_eval::{Measure, Resampling, Scores, Task};

use crate::cases;

/// Rows whose two columns hold their times.
fn timed(times: &[f64], values: Vec<f64>) -> Dataset {
    let rows = Array2::from_shape_fn((times.len(), 2), |(row, _)| times[row]);
    Dataset::regression(Schema::numeric(2, Vec::new()), rows, values, None).unwrap()
}

#[test]
fn folds_and_measures_are_those_of_scikit_learn() {
    #[derive(Debug, Deserialize)]
    struct Case {
        values: Vec<f64>,
        groups: Option<Vec<u32>>,
        times: Vec<f64>,
        resampling: Resampling,
        splits: Vec<[Vec<usize>; 2]>,
        predicted: Vec<f64>,
        weights: Vec<f64>,
        scores: Scores,
    }
    for case in cases::<Case>(include_str!("../fixtures/regression.jsonl")) {
        let task =
            Task::new("set", timed(&case.times, case.values.clone()), case.groups.clone(), &case.resampling)
                .unwrap();
        let (folds, n_folds) = (task.folds(), task.folds().n_folds());
        let splits = (0..folds.n_repeats() * n_folds).map(|at| folds.split(at / n_folds, at % n_folds));
        assert_eq!(
            splits.map(|split| [split.train, split.test]).collect::<Vec<_>>(),
            case.splits,
            "{case:?}"
        );
        let scores = score_values(&case.values, &case.predicted, Some(&case.weights));
        for measure in [Measure::Rmse, Measure::Mae, Measure::R2] {
            assert!(
                (scores.get(measure).unwrap() - case.scores.get(measure).unwrap()).abs() < 1e-11,
                "{case:?}"
            );
        }
    }
}

#[test]
fn r2_is_undefined_for_a_constant_label() {
    let scores = score_values(&[0.1; 3], &[0.1, 0.1, 0.4], None);
    assert_eq!((scores.get(Measure::R2), scores.get(Measure::Mae).is_some()), (None, true));
}

#[test]
fn folds_by_time_train_on_the_past_however_times_tie() {
    let (mut random, mut divided) = (Seed::new(4), 0);
    for _ in 0..300 {
        let (n_rows, folds) = (5 + random.below(40), 2 + random.below(4));
        let times: Vec<f64> = (0..n_rows).map(|_| (random.below(4) * random.below(4)) as f64).collect();
        let resampling = Resampling { folds, time: Some("x0".into()), ..Resampling::default() };
        let Ok(task) = Task::new("set", timed(&times, times.clone()), None, &resampling) else { continue };
        divided += 1;
        assert_eq!((task.info().features, task.data().times()), (1, Some(&times[..])));
        for split in (0..folds).map(|fold| task.folds().split(0, fold)) {
            assert!(!split.train.is_empty() && !split.test.is_empty());
            assert!(split.test.iter().all(|&later| split.train.iter().all(|&row| times[row] < times[later])));
        }
    }
    assert!(divided > 200, "{divided}");
}
