use multiway_id3::ndarray::{Array2, array};
use multiway_id3::{Criterion, Learner, MaxFeatures, Mode, MultiwayId3};
use tree_core::tree::{Rule, total_weight};
use tree_core::{Dataset, Model, Seed};

use crate::{predict, random_table, table};

fn fit(data: &Dataset) -> Model {
    MultiwayId3::default().fit_dataset(data).unwrap()
}

fn root_column(model: &Model) -> Option<usize> {
    if let Rule::Test(test) = model.trees()[0].rule(0) { test.features().next() } else { None }
}

/// A table whose cells `cell(row, column)` gives, and whose classes alternate.
fn alternating(categories: &[usize], n_rows: usize, mut cell: impl FnMut(usize, usize) -> usize) -> Dataset {
    let rows = Array2::from_shape_fn((n_rows, categories.len()), |(row, column)| cell(row, column) as f64);
    table(categories, rows, (0..n_rows as u32).map(|row| row % 2).collect(), None)
}

#[test]
fn gain_ratio_prefers_fewer_branches_among_splits_of_average_gain() {
    // The first column gains most, a whole bit, but spends three bits on its eight branches.
    let cells = |row| [row % 8, usize::from(row % 2 == 1 && row > 4), usize::from(row == 0 || row == 2)];
    let data = alternating(&[8, 2, 2], 32, |row, column| cells(row)[column]);
    assert_eq!(root_column(&fit(&data)), Some(1));
    let by_gain = MultiwayId3::default().criterion(Criterion::Entropy);
    assert_eq!(root_column(&by_gain.fit_dataset(&data).unwrap()), Some(0));
}

#[test]
fn a_cut_pays_for_its_threshold() {
    // Both columns part the classes, but the first has 39 thresholds to choose from.
    let data = alternating(&[0, 0], 40, |row, column| row % 2 * 100 + row * (1 - column));
    assert_eq!(root_column(&fit(&data)), Some(1));
}

#[test]
fn ids_and_many_meaningless_categories_are_never_split_on() {
    for criterion in [Criterion::GainRatio, Criterion::Entropy, Criterion::Gini] {
        let mut random = Seed::new(1);
        let data = alternating(&[4000, 400, 2], 4000, |row, column| match column {
            0 => row,
            1 => random.below(400),
            _ => (row + usize::from(random.below(10) < 4)) % 2,
        });
        let model = MultiwayId3::default().criterion(criterion).fit_dataset(&data).unwrap();
        assert_eq!((root_column(&model), model.size().leaves), (Some(2), 2));
    }
}

#[test]
fn many_categories_that_tell_the_class_are_used() {
    let data = alternating(&[10_000], 85_000, |row, _| row % 10_000);
    assert!(predict(&fit(&data), &data) == data.labels());
}

#[test]
fn branches_of_single_rows_are_a_last_resort() {
    let data = alternating(&[6, 2], 6, |row, column| [row, row / 3][column]);
    assert_eq!(root_column(&fit(&data)), Some(1));
    assert_eq!(root_column(&fit(&alternating(&[6], 6, |row, _| row))), Some(0));
}

#[test]
fn a_missing_value_has_its_own_branch_or_else_takes_the_heaviest() {
    let (missing, labels) = (f64::NAN, vec![0, 0, 1, 1, 1, 2, 2]);
    for (last, expected) in [(missing, 2), (2.0, 1)] {
        let rows = array![[0.0], [0.0], [1.0], [1.0], [1.0], [last], [last]];
        let model = fit(&table(&[3], rows, labels.clone(), None));
        assert_eq!(model.predict(array![[missing]].view()).unwrap(), [expected]);
    }
}

#[test]
fn an_interaction_is_found_behind_a_cut_that_gains_nothing() {
    let mut random = Seed::new(3);
    let rows = Array2::from_shape_fn((1000, 2), |_| random.below(1000) as f64);
    let labels = rows.outer_iter().map(|row| u32::from((row[0] < 500.0) != (row[1] < 500.0))).collect();
    let data = table(&[0, 0], rows, labels, None);
    let predicted = predict(&fit(&data), &data);
    assert!(predicted.iter().zip(data.labels()).filter(|(own, truth)| own != truth).count() < 10);
}

#[test]
fn without_pruning_a_tree_grows_until_it_is_pure() {
    let data = alternating(&[0], 200, |row, _| row);
    let unpruned = MultiwayId3::default().prune(0.0).shrink(0.0);
    assert_eq!(predict(&unpruned.fit_dataset(&data).unwrap(), &data), data.labels());
    assert!(fit(&data).size().leaves <= 4);
}

#[test]
fn every_split_has_two_branches_that_respect_the_least_leaf() {
    for case in 0..200 {
        let mut random = Seed::new(case);
        let (data, least) = (random_table(&mut random).0, 1 + random.below(4));
        let learner = MultiwayId3::default().min_samples_leaf(least).max_features(MaxFeatures::Count(2));
        let learner = learner.mode([Mode::Classic, Mode::Median, Mode::Binned][random.below(3)]).trees(2);
        for tree in learner.fit_dataset(&data).unwrap().trees() {
            for at in 0..tree.n_nodes() as u32 {
                assert_ne!(tree.children(at).len(), 1, "case {case}");
                assert!(
                    at == 0 || total_weight(tree.answers().stats(at).counts()) >= least as f64,
                    "case {case}"
                );
            }
        }
    }
}

#[test]
fn weights_equal_repeated_rows_in_any_order_and_unit() {
    for case in 0..200 {
        let mut random = Seed::new(case);
        let (data, categories) = random_table(&mut random);
        let rows = data.rows().mapv(|cell| if random.below(8) == 0 { f64::NAN } else { cell });
        let weights: Vec<usize> = (0..data.n_rows()).map(|_| 1 + random.below(2)).collect();
        let as_floats = weights.iter().map(|&weight| weight as f64).collect();
        let weighted = table(&categories, rows.clone(), data.labels().to_vec(), Some(as_floats));
        let scaled = Array2::from_shape_fn(rows.dim(), |(row, column)| {
            rows[[row, column]] * if categories[column] == 0 { 1.0 / 1024.0 } else { 1.0 }
        });
        let scaled = table(&categories, scaled, data.labels().to_vec(), None);
        let order: Vec<usize> = (0..data.n_rows()).rev().flat_map(|row| vec![row; weights[row]]).collect();
        let learner =
            MultiwayId3::default().mode([Mode::Classic, Mode::Median, Mode::Binned][random.below(3)]);
        let answers = |train: &Dataset, asked: &Dataset| {
            let model = learner.fit_dataset(train).unwrap();
            model.predict_proba(asked.rows_for(model.schema()).unwrap().view()).unwrap()
        };
        assert_eq!(answers(&weighted, &weighted), answers(&scaled.select(&order), &scaled), "case {case}");
    }
}
