//! The tables in `datasets/cases` that break other tree libraries.

use tree_core::train::FitOptions;
use tree_core::tree::{Condition, Rule, Test, Values};
use tree_core::{Dataset, Model};
use tree_io::ReadOptions;
use treebench::registry;

use crate::support::datasets;

const CART: &str = "cart:preset=published";
const DEFAULTS: [&str; 5] = ["isodendron", "hypothesis-tree", "asymtree", "multiway-id3", "cart"];

fn read(case: &str) -> Dataset {
    let weight = (case == "zero_weight").then(|| "weight".to_owned());
    let categorical = if case == "large_ids" { vec!["id".to_owned()] } else { Vec::new() };
    let options = ReadOptions { weight, categorical, ..Default::default() };
    treebench::load(datasets(&format!("cases/{case}.csv")), &options).unwrap().dataset
}

fn fit(spec: &str, case: &str) -> Model {
    let model =
        registry().parse(spec).unwrap().train(&read(case).train_set().unwrap(), &FitOptions::default());
    Model::from_bytes(&model.unwrap().to_bytes().unwrap(), registry()).unwrap()
}

#[track_caller]
fn assert_right(model: &Model, case: &str) {
    let data = read(case);
    let predicted = model.predict_dataset(&data).unwrap().classes;
    let spell = |classes: &[String], labels: &[u32]| {
        labels.iter().map(|&at| classes[at as usize].clone()).collect::<Vec<_>>()
    };
    assert_eq!(
        spell(&model.schema().classes, &predicted),
        spell(&data.schema().classes, data.labels()),
        "{model:?} on {case}"
    );
}

fn root(model: &Model) -> Condition {
    match model.trees()[0].rule(0) {
        Rule::Test(test) if matches!(*test, Test::If(_)) => test.conditions()[0].clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_learner_fits_the_separable_cases() {
    let cases = [
        "adjacent_floats",
        "float32_cast",
        "large_ids",
        "infinities",
        "missing_is_signal",
        "zero_gain",
        "none_is_category",
    ];
    for spec in DEFAULTS.into_iter().chain([CART]) {
        cases.into_iter().for_each(|case| assert_right(&fit(spec, case), case));
        for case in ["float32_cast", "missing_is_signal", "tied_splits", "zero_weight"] {
            assert_right(&fit(spec, case), &format!("{case}.test"));
        }
    }
}

#[test]
fn cuts_lie_where_they_should() {
    for (case, cut) in
        [("adjacent_floats", 1.0000000000000002), ("float32_cast", 1700000002.0), ("zero_weight", 6.0)]
    {
        assert_eq!(root(&fit(CART, case)).values, Values::Range { above: None, at_most: Some(cut) });
    }
    assert_eq!(root(&fit(CART, "missing_is_signal")), Condition::is_missing(0));
    for (case, leaves) in [("infinities", 4), ("missing_is_signal", 2), ("zero_gain", 4)] {
        assert_eq!(fit(CART, case).size().leaves, leaves, "{case}");
    }
}

#[test]
fn a_table_without_a_split_gives_one_leaf() {
    for spec in DEFAULTS.into_iter().chain([CART]) {
        let model = fit(spec, "no_split");
        let prediction = model.predict_both(ndarray::array![[6.0]].view()).unwrap();
        assert_eq!((model.size().leaves, model.feature_importances()), (1, vec![0.0]), "{spec}");
        assert_eq!(prediction.probabilities, ndarray::array![[0.5, 0.5]], "{spec}");
        assert_eq!(model.schema().classes[prediction.classes[0] as usize], "fig", "{spec}");
    }
}

#[test]
fn a_deep_chain_needs_no_stack() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(256 << 10).build().unwrap();
    pool.install(|| {
        let model = fit(CART, "deep_chain");
        assert_eq!(model.clone().size().depth, 2999);
        assert_right(&model, "deep_chain");
        assert_eq!(fit("asymtree:preset=published", "deep_chain").size().depth, 2999);
    });
}
