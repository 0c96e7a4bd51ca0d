//! What every learner promises for a numeric target.

use ndarray::{Array2, array};
use tree_core::data::Target;
use tree_core::{Dataset, Model, Schema, Seed};
use treebench::registry;

const SUPERVISED: [&str; 4] = ["cart", "asymtree", "multiway-id3", "hypothesis-tree"];

fn fit(spec: &str, rows: &Array2<f64>, targets: Vec<f64>) -> tree_core::Result<Model> {
    let schema = Schema::numeric(rows.ncols(), Vec::new());
    let data = Dataset::with_target(schema, rows.clone(), Target::Numbers(targets), None)?;
    registry().parse(spec)?.train(&data.train_set()?, &Default::default())
}

fn predictions(spec: &str, rows: &Array2<f64>, targets: impl IntoIterator<Item = f64>) -> Vec<f64> {
    fit(spec, rows, targets.into_iter().collect()).unwrap().predict_values(rows).unwrap().to_vec()
}

#[test]
fn a_small_step_on_a_large_number_is_exact() {
    let rows = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
    let targets = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0].map(|step| 1e9 + step);
    for name in SUPERVISED.iter().chain(&["isodendron"]) {
        assert_eq!(predictions(&format!("{name}:prune=0,shrink=0"), &rows, targets), targets, "{name}");
    }
}

#[test]
fn every_form_learns_and_a_targets_units_change_only_its_values() {
    let mut random = Seed::new(1);
    let rows = Array2::from_shape_fn((400, 3), |_| random.uniform());
    let truth: Vec<f64> = rows.outer_iter().map(|row| 4.0 * row[0] + (6.0 * row[1]).sin()).collect();
    let targets: Vec<f64> = truth.iter().map(|truth| truth + random.uniform() - 0.5).collect();
    let forms = ["seed=1", "trees=5", "blend=0.03", "rounds=30,subsample=0.7"];
    for spec in
        SUPERVISED.iter().chain(&["isodendron"]).flat_map(|name| forms.map(|form| format!("{name}:{form}")))
    {
        let plain = predictions(&spec, &rows, targets.clone());
        let error = plain.iter().zip(&truth).map(|(own, truth)| (own - truth).powi(2)).sum::<f64>() / 400.0;
        assert!(error < 0.25, "{spec}: {error}");
        for factor in [2f64.powi(-40), 2f64.powi(40)] {
            let scaled = predictions(&spec, &rows, targets.iter().map(|target| target * factor));
            assert!(scaled.iter().zip(&plain).all(|(own, plain)| own / factor == *plain), "{spec}");
        }
    }
}

#[test]
fn boosted_trees_are_shallow_unless_told_otherwise() {
    let mut random = Seed::new(2);
    let rows = Array2::from_shape_fn((600, 2), |_| random.uniform());
    for name in SUPERVISED.iter().chain(&["isodendron"]) {
        let targets = rows.column(0).iter().map(|x| (30.0 * x).sin()).collect();
        assert!(
            fit(&format!("{name}:rounds=2,subsample=0.9"), &rows, targets).unwrap().size().depth <= 6,
            "{name}"
        );
    }
}

#[test]
fn missing_values_join_the_side_that_suits_them() {
    let rows = array![[1.0], [2.0], [3.0], [4.0], [f64::NAN], [f64::NAN]];
    let found = predictions("cart:preset=published,max_depth=1", &rows, [0.0, 0.0, 10.0, 10.0, 1.0, 1.0]);
    assert_eq!(found, [0.5, 0.5, 10.0, 10.0, 0.5, 0.5]);
}

#[test]
fn the_four_originals_say_that_they_only_classify() {
    for name in ["isodendron", "asymtree", "multiway-id3", "hypothesis-tree"] {
        let error =
            fit(&format!("{name}:preset=published"), &array![[1.0], [2.0]], vec![0.5, 1.5]).unwrap_err();
        assert!(error.to_string().contains("classif"), "{error}");
    }
}
