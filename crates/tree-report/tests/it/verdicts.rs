//! What the verdict claims, and when it holds back.

use tree_report::{Analysis, Options};

use crate::support::{analyse, read, wide};

/// Every set puts the learners in the same order.
fn unanimous(sets: usize, learners: usize) -> String {
    let row = |set: usize| (0..learners).map(|at| 0.9 - at as f64 * (0.05 + 0.001 * set as f64)).collect();
    wide(&(0..sets).map(row).collect::<Vec<_>>(), None)
}

#[track_caller]
fn assert_says(analysis: &Analysis, words: &str) {
    assert!(analysis.verdict.join(" ").contains(words), "{:?}", analysis.verdict);
}

#[test]
fn too_few_sets_are_called_so_and_enough_are_enough() {
    for (learners, needed) in [(2, 6), (5, 9), (6, 10), (7, 10)] {
        let few = analyse(&unanimous(needed - 1, learners));
        assert_eq!(few.too_few_sets.unwrap().needed, needed);
        assert_eq!(few.too_few_sets.unwrap().smallest_p, few.pairs[0].adjusted_p);
        assert_says(&few, "too little data to tell");
        let enough = analyse(&unanimous(needed, learners));
        assert!(enough.too_few_sets.is_none() && enough.pairs.iter().all(|pair| pair.winner.is_some()));
        assert_says(&enough, if learners == 2 { "0 significantly better than 1" } else { "Next comes 1." });
    }
}

#[test]
fn two_sets_that_agree_are_weak_evidence() {
    assert!((analyse(&unanimous(2, 3)).friedman.unwrap().p - 1.0 / 6.0).abs() < 1e-15);
}

#[test]
fn equivalence_is_told_from_ignorance() {
    let noisy = |noise: f64| {
        let row = |set: i32| vec![0.8, 0.8 + noise * f64::from(set - 10) / 10.0];
        analyse(&wide(&(0..21).map(row).collect::<Vec<_>>(), None))
    };
    assert_says(&noisy(0.005), "is equivalent to");
    assert_says(&noisy(0.0), "On every data set, 0 ties with 1");
    assert_says(&noisy(0.15), "does not make them equal");
}

#[test]
fn a_failure_ranks_last_and_a_gap_leaves_the_set_out() {
    let analysis = analyse("dataset,a,b\nx,0.9,0.1\ny,failed,0.2\nz,failed,0.3\nw,,0.4");
    assert_eq!(analysis.datasets, ["x", "y", "z"]);
    assert_eq!((analysis.standings[1].learner.as_str(), analysis.standings[1].mean), ("a", None));
    assert_eq!(analysis.pairs[0].wins_ties_losses, [2, 0, 1]);
    assert_says(&analysis, "Fits failed for a on 2 data sets");
    assert_says(&analysis, "leave out w");
}

#[test]
fn one_split_or_two_small_folds_prove_nothing() {
    assert_says(&analyse("dataset,a,b\nx,0.9,0.1"), "too little data to tell");
    assert_says(&analyse("fold,a,b\n0,0.9,0.88\n1,0.8,0.78"), "too little data to tell");
    assert_says(&analyse("fold,a,b\n0,1,0.5\n1,1,0.5\n2,1,0.5"), "a significantly better than b");
}

#[test]
fn means_that_differ_by_rounding_are_tied() {
    assert_says(&analyse("fold,a,b\n0,0.1,0.3\n1,0.2,0.2\n2,0.3,0.1"), "a and b share");
}

#[test]
fn options_out_of_range_are_refused() {
    let scores = read(&unanimous(2, 2), None).unwrap();
    for (alpha, rope) in [(5.0, None), (f64::NAN, None), (0.0, None), (0.05, Some(-1.0))] {
        assert!(Analysis::new(&scores, Options { alpha, rope, nemenyi: false }).is_err());
    }
}

#[test]
fn a_control_is_corrected_for_its_own_pairs_and_leads_the_verdict() {
    let scores = read(&unanimous(8, 7), None).unwrap();
    assert!(Analysis::new(&scores, Options::default()).unwrap().too_few_sets.is_some());
    let analysis = Analysis::new(&scores.with_control("2").unwrap(), Options::default()).unwrap();
    assert_eq!(analysis.pairs.len(), 6);
    assert!(analysis.pairs.iter().all(|pair| pair.first == "2" && pair.adjusted_p == 6.0 / 128.0));
    assert_says(&analysis, "2 is number 3 of 7");
    assert_says(&analysis, "2 significantly better than 3, 4, 5 and 6");
    assert_says(&analysis, "2 is significantly worse than 0 and 1");
}

#[test]
fn the_baseline_changes_no_other_test() {
    let with_baseline = unanimous(8, 5).replacen(",4", ",majority", 1);
    for nemenyi in [false, true] {
        let options = Options { nemenyi, ..Options::default() };
        let [with, without] = [&with_baseline, &unanimous(8, 4)]
            .map(|text| Analysis::new(&read(text, None).unwrap(), options).unwrap());
        assert_eq!(with.friedman.as_ref().unwrap().p, without.friedman.unwrap().p);
        for pair in &without.pairs {
            assert_eq!(with.pair(&pair.first, &pair.second).unwrap().adjusted_p, pair.adjusted_p);
        }
        assert_says(&with, "every learner significantly better than the baseline");
    }
}

#[test]
fn runners_up_with_one_rank_are_all_named() {
    let row = |set: i32| vec![0.9, 0.7 + 0.01 * f64::from(set % 2), 0.705, 0.5];
    assert_says(&analyse(&wide(&(0..12).map(row).collect::<Vec<_>>(), None)), "Next come 1 and 2");
}

#[test]
fn identical_learners_are_equivalent_with_no_margin() {
    let scores = read(&wide(&vec![vec![0.8, 0.8]; 9], None), None).unwrap();
    let analysis = Analysis::new(&scores, Options { rope: Some(0.0), ..Options::default() }).unwrap();
    assert_eq!(analysis.pairs[0].odds.unwrap().equivalent, 1.0);
}

#[test]
fn the_units_of_one_data_set_change_no_test_of_rmse() {
    let analysis = |unit: f64| {
        let row = |set: i32| {
            [1.0, 1.1 - 0.03 * f64::from(set)].map(|rmse| rmse * if set == 7 { unit } else { 1.0 }).to_vec()
        };
        let scores = read(&wide(&(0..8).map(row).collect::<Vec<_>>(), None), Some("rmse")).unwrap();
        serde_json::to_string(&Analysis::new(&scores, Options::default()).unwrap()).unwrap()
    };
    assert_eq!(analysis(1.0), analysis(1024.0 * 1024.0));
}
