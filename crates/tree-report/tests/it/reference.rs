//! Agreement with SciPy, scikit-posthocs and baycomp. `reference.py` makes the expected values.

use serde_json::{Value, json};
use tree_report::{Analysis, Options, Pair};

use crate::support::{analyse, read, wide};

fn cases(kind: &str) -> Vec<(String, Value)> {
    let all: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let with_table = |case: &Value| {
        let scores: Vec<Vec<f64>> = serde_json::from_value(case["scores"].clone()).unwrap();
        (wide(&scores, case["folds"].as_u64().map(|folds| folds as usize)), case.clone())
    };
    all[kind].as_array().unwrap().iter().map(with_table).collect()
}

#[track_caller]
fn assert_close(ours: &[f64], theirs: &Value, tolerance: f64) {
    let theirs: Vec<f64> = serde_json::from_value(theirs.clone()).unwrap();
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= tolerance), "{ours:?} is not {theirs:?}");
}

/// Our result for an expected pair, seen from the same side.
fn matching(analysis: &Analysis, expected: &Value) -> Pair {
    let [a, b] = [0, 1].map(|at| expected["learners"][at].to_string());
    analysis.pair(&a, &b).cloned().unwrap_or_else(|| {
        let mut pair = analysis.pair(&b, &a).unwrap().clone();
        pair.interval = pair.interval.map(|[low, high]| [-high, -low]);
        pair.effect_size = pair.effect_size.map(|size| -size);
        pair.odds.iter_mut().for_each(|odds| std::mem::swap(&mut odds.better, &mut odds.worse));
        pair
    })
}

fn assert_pairs(analysis: &Analysis, case: &Value, odds_tolerance: f64) {
    for expected in case["pairs"].as_array().unwrap() {
        let pair = matching(analysis, expected);
        let theirs = json!([expected["p"], expected["adjusted_p"], expected["effect_size"]]);
        assert_close(&[pair.p, pair.adjusted_p, pair.effect_size.unwrap()], &theirs, 1e-9);
        assert_close(&pair.interval.unwrap(), &expected["interval"], 1e-9);
        let odds = pair.odds.unwrap();
        assert_close(&[odds.better, odds.equivalent, odds.worse], &expected["odds"], odds_tolerance);
    }
}

#[test]
fn tests_over_data_sets() {
    for (table, case) in cases("many_sets") {
        let mut analysis = analyse(&table);
        // Three standard errors of the difference between 10,000 draws and baycomp's 50,000.
        assert_pairs(&analysis, &case, 0.0165);
        analysis.standings.sort_by(|a, b| a.learner.cmp(&b.learner));
        let ranks: Vec<f64> = analysis.standings.iter().map(|standing| standing.mean_rank).collect();
        assert_close(&ranks, &case["mean_ranks"], 1e-9);
        let test = analysis.friedman.unwrap();
        assert_close(
            &[test.chi_squared, test.chi_squared_p, test.f.unwrap(), test.p],
            &case["friedman"],
            1e-9,
        );
    }
}

#[test]
fn nemenyi() {
    for (table, case) in cases("many_sets") {
        let options = Options { nemenyi: true, ..Options::default() };
        let analysis = Analysis::new(&read(&table, None).unwrap(), options).unwrap();
        for expected in case["pairs"].as_array().unwrap() {
            let ours = [matching(&analysis, expected).adjusted_p, analysis.critical_difference.unwrap()];
            assert_close(&ours, &json!([expected["nemenyi_p"], case["critical_difference"]]), 1e-9);
        }
    }
}

#[test]
fn tests_over_folds() {
    for (table, case) in cases("one_set") {
        assert_pairs(&analyse(&table), &case, 1e-9);
    }
}
