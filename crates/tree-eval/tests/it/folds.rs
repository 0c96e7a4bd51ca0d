use serde::Deserialize;
use tree_core::Seed;
use tree_eval::resampling::Folds;
use tree_eval::{Resampling, Task};

use crate::{cases, labelled};

fn tests_of(folds: &Folds) -> Vec<Vec<usize>> {
    let n_folds = folds.n_folds();
    (0..folds.n_repeats() * n_folds).map(|at| folds.split(at / n_folds, at % n_folds).test).collect()
}

#[test]
fn every_splitter_draws_the_rows_that_scikit_learn_draws() {
    #[derive(Debug, Deserialize)]
    struct Case {
        labels: Vec<u32>,
        groups: Option<Vec<u32>>,
        resampling: Resampling,
        tests: Vec<Vec<usize>>,
    }
    for case in cases::<Case>(include_str!("../fixtures/folds.jsonl")) {
        let folds = Folds::draw(&case.labels, case.groups.as_deref(), &case.resampling).unwrap();
        assert_eq!(tests_of(&folds), case.tests, "{case:?}");
    }
}

#[test]
fn no_fold_is_empty_and_no_group_is_divided() {
    let mut random = Seed::new(1);
    for seed in 0..300 {
        let (folds, n_rows) = (2 + random.below(5), 6 + random.below(20));
        let labels: Vec<u32> = (0..n_rows).map(|_| random.below(4) as u32).collect();
        let groups: Vec<u32> =
            (0..n_rows).map(|row| if row < 6 { row } else { random.below(2) } as u32).collect();
        let drawn =
            Folds::draw(&labels, Some(&groups), &Resampling { folds, seed, ..Default::default() }).unwrap();
        for split in (0..folds).map(|fold| drawn.split(0, fold)) {
            assert!(!split.test.is_empty());
            assert!(split.test.iter().all(|&a| split.train.iter().all(|&b| groups[a] != groups[b])));
        }
    }
}

fn read(text: &str, groups: Option<Vec<u32>>) -> Result<Vec<Vec<usize>>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let resampling = Resampling { file: Some(file.path().into()), ..Default::default() };
    let task = Task::new("four", labelled(&[0, 1, 0, 1], 2, None), groups, &resampling);
    task.map(|task| tests_of(task.folds())).map_err(|error| error.to_string())
}

#[test]
fn folds_are_read_from_a_file() {
    assert_eq!(read("fold\n1\n2\n2\n1\n", None).unwrap(), [[0, 3], [1, 2]]);
    assert_eq!(read("dataset,fold,row\nother,0,0\nfour,0,2\n", None).unwrap(), [[2]]);
    assert_eq!(read("repeat,fold,row\n0,0,2\n1,0,3\n", None).unwrap(), [[2], [3]]);
}

#[test]
fn unsound_files_of_folds_are_refused() {
    for (text, message) in [
        ("row\n1\n", "missing field `fold`"),
        ("fold\n0\nx\n", "line: 3"),
        ("fold\n0\n1\n", "more rows than there are lines"),
        ("fold\n0\n0\n0\n0\n", "no training row"),
        ("fold,row\n0,4\n", "has no row 4"),
        ("fold,row\n0,1\n1,1\n", "tested twice"),
        ("repeat,fold,row\n0,0,1\n1,1,1\n", "no test row"),
        ("dataset,fold\nother,0\n", "no line is about"),
    ] {
        let error = read(text, None).unwrap_err();
        assert!(error.contains(message), "{text:?}: {error}");
    }
    let error = read("fold\n0\n1\n0\n1\n", Some(vec![0, 0, 1, 1])).unwrap_err();
    assert!(error.contains("divide the group of row 1"), "{error}");
}

#[test]
fn rows_of_weight_zero_are_in_no_fold() {
    let data = labelled(&[0, 1, 0, 1, 0], 2, Some(vec![1.0, 1.0, 0.0, 2.0, 1.0]));
    let task = Task::new("five", data, None, &Resampling { folds: 2, ..Default::default() }).unwrap();
    assert_eq!(
        (0..task.info().rows).map(|row| task.data().row_number(row)).collect::<Vec<_>>(),
        [0, 1, 3, 4]
    );
}
