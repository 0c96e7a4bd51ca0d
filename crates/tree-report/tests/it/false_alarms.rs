//! How often equally good learners are called different. Add `--nocapture` to see the rates.

use rayon::prelude::*;
use tree_core::Seed;
use tree_report::{Analysis, Options};

use crate::support::{read, uniform, wide};

const TRIALS: usize = 2000;

fn rate(title: &str, table: impl Fn(Seed) -> String + Sync) -> f64 {
    let has_alarm = |&trial: &usize| {
        let analysis =
            Analysis::new(&read(&table(Seed::new(trial as u64)), None).unwrap(), Options::default());
        analysis.unwrap().pairs.iter().any(|pair| pair.winner.is_some())
    };
    let rate = (0..TRIALS).into_par_iter().filter(has_alarm).count() as f64 / TRIALS as f64;
    println!("{title}: {rate}");
    rate
}

/// Two nearest-mean classifiers, each on its own one of two equally telling features, cross-validated on 100
/// rows.
fn cross_validated(mut random: Seed, repeats: usize) -> String {
    let mut feature = |class| (0..4).map(|_| uniform(&mut random)).sum::<f64>() + 0.6 * f64::from(class);
    let mut classes =
        [0, 1].map(|class| (0..50).map(|_| [feature(class), feature(class)]).collect::<Vec<_>>());
    let mut scores = Vec::new();
    for _ in 0..repeats {
        classes.iter_mut().for_each(|rows| (1..50).for_each(|at| rows.swap(at, random.below(at + 1))));
        for fold in 0..5 {
            let percent_right = |feature: usize| {
                let tested = classes.each_ref().map(|rows| &rows[10 * fold..][..10]);
                let sum = |rows: &[[f64; 2]]| rows.iter().map(|row| row[feature]).sum::<f64>();
                let means = [0, 1].map(|class| (sum(&classes[class]) - sum(tested[class])) / 40.0);
                let right = |class: usize| {
                    let is_nearer = |x: f64| (x - means[class]).abs() < (x - means[1 - class]).abs();
                    tested[class].iter().filter(|row| is_nearer(row[feature])).count()
                };
                5.0 * (right(0) + right(1)) as f64
            };
            scores.push(vec![percent_right(0), percent_right(1)]);
        }
    }
    wide(&scores, Some(5))
}

/// Whole percentages, so that there are ties.
fn over_sets(mut random: Seed, learners: usize) -> String {
    let mut row = |set: usize| (0..learners).map(|_| (60 + 2 * set + random.below(3 + set)) as f64).collect();
    wide(&(0..17).map(&mut row).collect::<Vec<_>>(), None)
}

#[test]
fn one_data_set() {
    for repeats in [1, 10] {
        assert!(rate(&format!("{repeats} x 5 folds"), |random| cross_validated(random, repeats)) < 0.06);
    }
}

#[test]
fn many_data_sets() {
    for learners in [2, 7] {
        let rate = rate(&format!("{learners} learners, 17 sets"), |random| over_sets(random, learners));
        assert!((0.005..0.06).contains(&rate));
    }
}
