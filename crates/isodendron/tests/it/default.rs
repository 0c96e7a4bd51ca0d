//! What the default form promises, under both of its tie rules.

use isodendron::ndarray::{Array1, Array2, ArrayView1, Axis, array};
use isodendron::{Fraction, Isodendron, Learner, MaxFeatures, Ties};
use tree_core::tree::{Condition, Test, Values};
use tree_core::{ClassWeight, Dataset, Feature, Model, Schema, Seed};

use crate::{on_threads, test_at, tests};

fn learners() -> [Isodendron; 2] {
    [Isodendron::default(), Isodendron::default().ties(Ties::Spread)]
}

/// Numbers with few and many values, and two categorical columns; all with missing values.
pub fn table(seed: u64, n_rows: usize) -> Dataset {
    let mut random = Seed::new(seed);
    let cell = |(_, at): (_, usize)| match random.below(12) {
        0 => f64::NAN,
        _ => random.below([3, 20, 100_000, 2, 70][at]) as f64,
    };
    let rows = Array2::from_shape_fn((n_rows, 5), cell);
    let mut schema = Schema::numeric(3, ["a", "b", "c"].map(String::from).to_vec());
    schema
        .features
        .extend([2, 70].map(|n| Feature::categorical(format!("c{n}"), (0..n).map(|c| format!("{c:02}")))));
    Dataset::new(schema, rows, (0..n_rows).map(|_| random.below(3) as u32).collect(), None).unwrap()
}

pub fn weighted(data: &Dataset, weight: impl Fn(usize) -> f64) -> Dataset {
    let weights = (0..data.n_rows()).map(weight).collect();
    Dataset::new(data.schema().clone(), data.rows().to_owned(), data.labels().to_vec(), Some(weights))
        .unwrap()
}

#[test]
fn row_order_threads_and_repeats_for_weights_change_nothing() {
    for (learner, n_rows) in
        learners().into_iter().flat_map(|learner| [(learner.clone(), 200), (learner, 9000)])
    {
        let data = table(1, n_rows);
        let bytes = |data: &Dataset| learner.fit_dataset(data).unwrap().to_bytes().unwrap();
        let repeated: Vec<usize> = (0..n_rows).chain((0..n_rows).filter(|row| row % 3 > 0)).rev().collect();
        let expected = on_threads(1, || bytes(&weighted(&data, |row| if row % 3 > 0 { 2.0 } else { 1.0 })));
        assert!(on_threads(8, || bytes(&data.select(&repeated))) == expected);

        let uneven = weighted(&data, |row| 0.1 + row as f64 / 7.0);
        assert!(bytes(&uneven) == bytes(&uneven.select(&Vec::from_iter((0..n_rows).rev()))));
    }
}

#[test]
fn labels_and_class_weights_decide_only_where_growth_stops() {
    let (data, other) = (table(2, 400), table(3, 400));
    let relabelled =
        Dataset::new(data.schema().clone(), data.rows().to_owned(), other.labels().to_vec(), None);
    for learner in learners().map(|learner| learner.max_depth(3)) {
        let expected = tests(&learner.fit_dataset(&data).unwrap());
        assert_eq!(tests(&learner.fit_dataset(relabelled.as_ref().unwrap()).unwrap()), expected);
        let learner = learner.class_weight(ClassWeight::Given(vec![("a".into(), 0.0), ("b".into(), 9.5)]));
        assert_eq!(tests(&learner.fit_dataset(&data).unwrap()), expected);
        let stopped = learner.p_min(Fraction::new(4, 5).unwrap()).fit_dataset(&data).unwrap();
        assert_eq!((stopped.size().nodes, stopped.predict(data.rows()).unwrap()[0]), (1, 1));
    }
}

#[test]
fn units_change_nothing() {
    let data = table(4, 300);
    for learner in learners() {
        let answers = |factor: f64| {
            let rows = &data.rows() * factor;
            learner.fit(&rows, data.labels()).unwrap().predict_proba(&(&rows + factor)).unwrap()
        };
        assert_eq!(answers(1.0), answers(2f64.powi(-40)));
    }
}

#[test]
fn missing_values_are_tested_and_otherwise_take_the_heavier_side() {
    let incomplete =
        Isodendron::default().fit(&array![[1.0], [2.0], [f64::NAN], [f64::NAN]], &[0, 0, 1, 1]).unwrap();
    assert_eq!(tests(incomplete.model()), [Some(Test::If(Condition::is_missing(0))), None, None]);

    let schema =
        Schema { features: vec![Feature::categorical("c", ["p", "q"])], ..table(0, 1).schema().clone() };
    let data = Dataset::new(schema, array![[0.0], [0.0], [1.0]], vec![0, 0, 1], None).unwrap();
    let model = Isodendron::default().fit_dataset(&data).unwrap();
    assert_eq!(model.predict(array![[f64::NAN], [1.0]].view()).unwrap(), [0, 1]);
}

#[test]
fn many_columns_that_move_together_outvote_noise() {
    let mut random = Seed::new(6);
    let rows =
        Array2::from_shape_fn((200, 300), |(row, at)| (random.below(200) + at % 10 / 9 * 3 * row) as f64);
    let model = Isodendron::default().max_depth(1).fit(&rows, &Vec::from_iter(0..200)).unwrap();
    assert_eq!(test_at(model.model(), 0).unwrap().features().next().unwrap() % 10, 9);
}

#[test]
fn limits_pruning_and_forests_apply() {
    let data = table(5, 300);
    let leaves = |model: &Model| model.size().leaves;
    for learner in learners() {
        let fit = |learner: Isodendron| learner.fit_dataset(&data).unwrap();
        assert!(leaves(&fit(learner.clone().prune(1.0))) < leaves(&fit(learner.clone())) / 2);
        let stout = fit(learner.clone().min_samples_leaf(20));
        let rows = data.rows_for(stout.schema()).unwrap();
        let reached = stout.apply(rows.view()).unwrap();
        assert!(reached.iter().all(|leaf| reached.iter().filter(|other| *other == leaf).count() >= 20));
        let forest = fit(learner.trees(60).shrink(0.0).max_features(MaxFeatures::Sqrt));
        let predicted = forest.predict(rows.view()).unwrap();
        let right = predicted.iter().zip(data.labels()).filter(|(a, b)| a == b).count();
        assert!(right > 295, "{right}");
    }
}

fn quantiles(column: ArrayView1<'_, f64>) -> Array1<f64> {
    let share = |x: f64| column.iter().map(|&y| f64::from(y < x) + f64::from(y <= x)).sum::<f64>();
    column.mapv(|x| share(x) / (2 * column.len()) as f64)
}

/// Each column's evenness, and its merit under `ties`, in plain floating point.
fn offers(points: &Array2<f64>, ties: Ties) -> Vec<(usize, f64)> {
    let offer = |(feature, column): (usize, ArrayView1<'_, f64>)| {
        let sides = |cut: f64| (0..column.len()).partition::<Vec<_>, _>(|&row| column[row] <= cut);
        let mut cuts = column.to_vec();
        cuts.sort_by(|a, b| b.total_cmp(a));
        cuts.dedup();
        let (low, high) =
            cuts.into_iter().map(sides).max_by_key(|(low, high)| low.len().min(high.len())).unwrap();
        let mean = |rows: &[usize]| points.select(Axis(0), rows).sum_axis(Axis(0)) / rows.len().max(1) as f64;
        let apart = (mean(&low) - mean(&high)).pow2();
        let cohesion = (apart.sum() + apart[feature] / 2.0) * (low.len() * high.len()) as f64;
        (low.len().min(high.len()), if ties == Ties::Spread { column.var(0.0) } else { cohesion })
    };
    points.columns().into_iter().enumerate().map(offer).collect()
}

#[test]
fn every_split_is_the_best_by_a_plain_reckoning() {
    for (seed, ties) in (0..6).zip([Ties::Cohesion, Ties::Spread].into_iter().cycle()) {
        let mut random = Seed::new(seed);
        let rows = Array2::from_shape_fn((150, 10), |(row, at)| {
            (row % 4 * (at % 2) + random.below(2 + at * at)) as f64
        });
        let mut points = rows.clone();
        for mut column in points.columns_mut() {
            let quantiles = quantiles(column.view());
            column.assign(&(&quantiles / if ties == Ties::Spread { 1.0 } else { quantiles.std(0.0) }));
        }
        let model =
            Isodendron::default().ties(ties).max_depth(5).fit(&rows, &Vec::from_iter(0..150)).unwrap();
        let mut nodes = vec![Vec::from_iter(0..150)];
        for at in 0..model.model().size().nodes {
            let Some(Test::If(test)) = test_at(model.model(), at as u32) else { continue };
            assert!(matches!(test.values, Values::Range { .. }));
            let (low, high): (Vec<_>, Vec<_>) =
                nodes[at].iter().partition(|&&row| test.holds(rows[[row, test.feature]]));
            let offers = offers(&points.select(Axis(0), &nodes[at]), ties);
            let evenest = offers.iter().map(|offer| offer.0).max().unwrap();
            let (least, rounding) =
                if ties == Ties::Spread { (evenest, 1e-9) } else { ((4 * evenest).div_ceil(5), 0.01) };
            let (evenness, merit) = offers[test.feature];
            assert!(evenness == low.len().min(high.len()) && evenness >= least);
            assert!(
                offers.iter().all(|other| other.0 < least || other.1 <= merit * (1.0 + rounding)),
                "{seed}"
            );
            nodes.extend([low, high]);
        }
    }
}
