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
