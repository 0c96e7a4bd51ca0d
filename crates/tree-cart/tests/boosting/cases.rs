//! What boosting promises beyond the plain algorithm.

use tree_cart::Cart;
use tree_core::data::Target;
use tree_core::ndarray::{Array2, array, s};
use tree_core::params::Trend;
use tree_core::{Dataset, Feature, Learner, Schema, Seed, Table};

use crate::{dataset, fit, outputs};

fn uniform(random: &mut Seed, n_rows: usize, n_columns: usize) -> Array2<f64> {
    Array2::from_shape_fn((n_rows, n_columns), |_| random.uniform())
}

/// Noisy waves with missing values, and a target with `n_classes`.
fn waves(seed: u64, n_rows: usize, n_classes: usize) -> (Array2<f64>, Dataset) {
    let mut random = Seed::new(seed);
    let mut rows = uniform(&mut random, n_rows, 8);
    let mut target = |row: usize| {
        let signal =
            ((9.0 * rows[(row, 0)]).sin() + rows[(row, 1)] * rows[(row, 2)] + 1.0 + random.uniform()) / 4.0;
        if n_classes == 0 { signal } else { (signal * n_classes as f64).floor() }
    };
    let target: Vec<f64> = (0..n_rows).map(&mut target).collect();
    rows.column_mut(2).mapv_inplace(|cell| if random.below(9) == 0 { f64::NAN } else { cell });
    (rows.clone(), dataset(rows, &target, n_classes, None))
}

#[test]
fn threads_that_share_a_tree_do_not_alter_it() {
    let (rows, data) = waves(1, 40_000, 2);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| outputs(&fit("rounds=3,subsample=0.9,max_features=0.8", &data), &rows))
    });
    assert!(one == three);
}

#[test]
fn batches_are_predicted_as_single_rows_are() {
    for (n_classes, settings) in
        [(0, "rounds=30"), (2, "rounds=9,max_depth=11"), (3, "rounds=9,max_bins=none")]
    {
        let (model, rows) = (fit(settings, &waves(2, 3000, n_classes).1), waves(3, 5000, n_classes).0);
        let batch = outputs(&model, &rows);
        let singly = (0..5000).flat_map(|row| outputs(&model, &rows.slice(s![row..=row, ..]).to_owned()));
        assert!(singly.eq(batch), "{settings}");
    }
}

#[test]
fn fewer_rounds_are_the_first_of_more() {
    let (rows, data) = waves(4, 300, 0);
    let [few, more] =
        ["rounds=3,subsample=0.5", "rounds=8,subsample=0.5"].map(|settings| fit(settings, &data));
    assert_eq!(few.apply(&rows).unwrap(), more.apply(&rows).unwrap().slice(s![.., ..3]));
}

#[test]
fn a_rising_column_never_lowers_the_prediction() {
    for (n_classes, rounds) in [(0, "auto"), (2, "40")] {
        let (rows, data) = waves(5, 800, n_classes);
        let name = &data.schema().features[0].name;
        let curves = |monotone: &str| {
            let model = fit(&format!("rounds={rounds},monotone={monotone}"), &data);
            let grid = Array2::from_shape_fn((50 * 40, 8), |(row, column)| match column {
                0 => (row % 50) as f64 / 50.0,
                _ => rows[(row / 50, column)],
            });
            let last: Vec<f64> =
                outputs(&model, &grid).chunks(n_classes.max(1)).map(|own| own[own.len() - 1]).collect();
            let steps = || last.chunks(50).flat_map(|curve| curve.windows(2));
            [steps().any(|pair| pair[0] < pair[1]), steps().any(|pair| pair[0] > pair[1])]
        };
        let moves =
            ["none".to_owned(), format!("{name}:+"), format!("{name}:-")].map(|monotone| curves(&monotone));
        assert_eq!(moves, [[true, true], [true, false], [false, true]]);
    }
}

#[test]
fn a_trend_holds_in_every_category_seen_or_not() {
    for second in [1.0, f64::NAN] {
        let features = vec![Feature::numeric("x"), Feature::categorical("kind", ["p", "q", "unseen"])];
        let rows = [0.0, 0.0, 0.0, second, 1.0, 0.0, 1.0, second].repeat(20);
        let (rows, target) =
            (Array2::from_shape_vec((80, 2), rows).unwrap(), [0.0, 6.0, 10.0, 4.0].repeat(20));
        let data = Dataset::with_target(
            Schema::with_features(features, Vec::new()),
            rows,
            Target::Numbers(target),
            None,
        );
        let model = fit("rounds=60,monotone=x:+", &data.unwrap());
        for kind in [0.0, 1.0, 2.0, f64::NAN] {
            let pair = outputs(&model, &array![[0.0, kind], [1.0, kind]]);
            assert!(pair[0] <= pair[1], "{kind}: {pair:?}");
        }
    }
}

#[test]
fn a_quantile_has_its_share_below_it() {
    let mut random = Seed::new(6);
    let [(train, target), (test, truth)] = [0, 1].map(|_| {
        let rows = uniform(&mut random, 3000, 2);
        let target: Vec<f64> =
            rows.column(0).iter().map(|x| 5.0 * x + (1.0 + x) * random.uniform()).collect();
        (rows, target)
    });
    let model = fit("rounds=auto,loss=quantile,quantile=0.9", &dataset(train, &target, 0, None));
    let below = outputs(&model, &test).iter().zip(truth).filter(|(limit, truth)| truth <= limit).count();
    assert!((2600..2780).contains(&below), "{below}");
}

#[test]
fn settings_that_cannot_hold_are_refused() {
    let table = Table::new().column("x", [0, 1, 2]).unwrap().column("kind", ["p", "q", "p"]).unwrap();
    let rising = |name: &str| Cart::default().rounds(2).monotone(name, Trend::Rising);
    let faults = [
        (rising("x").quantile(0.5).fit_regressor(&table, &[0.0, 1.0, 2.0]).err(), "drop one"),
        (rising("kind").fit(&table, &[0, 1, 1]).err(), "no order"),
        (rising("x").fit(&table, &[0, 1, 2]).err(), "more than two classes"),
        (rising("y").fit(&table, &[0, 1, 1]).err(), "no such column"),
        (Cart::default().rounds(2).quantile(0.5).fit(&table, &[0, 1, 1]).err(), "numeric target"),
    ];
    for (error, cause) in faults {
        assert!(error.is_some_and(|error| error.to_string().contains(cause)), "{cause}");
    }
}

#[test]
fn a_class_of_one_row_is_trained_on() {
    let rows = Array2::from_shape_fn((101, 1), |(row, _)| row as f64);
    let data = dataset(rows, &(0..101).map(|row| f64::from(row / 50)).collect::<Vec<_>>(), 3, None);
    for seed in 0..8 {
        let found = outputs(&fit(&format!("rounds=auto,seed={seed}"), &data), &array![[10.0], [100.0]]);
        assert!(found.iter().all(|p| p.is_finite()) && found[5] > 2.0 * found[2], "{found:?}");
    }
}

#[test]
fn groups_keep_early_stopping_honest() {
    let mut random = Seed::new(7);
    let (people, strangers) = (uniform(&mut random, 60, 5), uniform(&mut random, 500, 5));
    let rows =
        Array2::from_shape_fn((600, 5), |(row, column)| people[(row / 10, column)] + 1e-4 * random.uniform());
    let data = dataset(rows, &(0..600).map(|row| f64::from(row / 10 % 2)).collect::<Vec<_>>(), 2, None);
    // The log loss to expect, since a stranger's label is a coin flip.
    let loss = |data: &Dataset| {
        outputs(&fit("rounds=auto", data), &strangers).iter().map(|p| -p.ln()).sum::<f64>() / 1000.0
    };
    assert!(loss(&data) > 1.0);
    assert!(loss(&data.with_groups((0..600).map(|row| row / 10).collect()).unwrap()) < 0.75);
}

#[test]
fn an_id_column_teaches_nothing() {
    let ids = (0..100).map(|row| format!("id {row}"));
    let table = Table::new().column("same", ["text"; 100]).unwrap().column("id", ids).unwrap();
    let data = Dataset::from_labels(&table, &(0..100).map(|row| row % 2).collect::<Vec<_>>(), None).unwrap();
    let found = outputs(&fit("rounds=auto", &data), &data.rows().to_owned());
    assert!(found.iter().all(|p| (p - 0.5).abs() < 0.05), "{found:?}");
}

#[test]
fn a_targets_offset_and_units_change_nothing_else() {
    let rows = Array2::from_shape_fn((60, 1), |(row, _)| row as f64);
    let predict = |change: fn(f64) -> f64| {
        let target: Vec<f64> = (0..60).map(|row| change(f64::from(row / 20))).collect();
        outputs(&fit("rounds=20", &dataset(rows.clone(), &target, 0, None)), &rows)
    };
    let plain = predict(|y| y);
    assert!(
        predict(|y| y * 2f64.powi(-40)).iter().zip(&plain).all(|(own, plain)| own * 2f64.powi(40) == *plain)
    );
    assert!(predict(|y| y + 1e9).iter().zip(&plain).all(|(own, plain)| (own - 1e9 - plain).abs() < 1e-5));
}
