//! `preset=published` against the original's outputs, and against a literal reading of its rules.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use isodendron::ndarray::{Array2, array};
use isodendron::{Blob, Fraction, Isodendron, Learner, Numeric, Update};
use serde_json::{Value, from_value, json};
use tree_core::Seed;
use tree_core::tree::{Condition, Test, Values};

use crate::{in_datasets, on_threads, tests};

fn rows(value: &Value) -> Array2<i32> {
    let rows: Vec<Vec<i32>> = from_value(value.clone()).unwrap();
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn check_case(case: &Value) {
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let labels = |key: &str| from_value::<Vec<i32>>(case[key].clone()).unwrap();
    let (cap, (numerator, denominator)) =
        (number(&case["max_targets"]), from_value(case["p_min"].clone()).unwrap());
    let learner = Isodendron::published().max_depth(number(&case["max_deep"])).max_targets(cap);
    let learner = learner.p_min(Fraction::new(numerator, denominator).unwrap());
    let model = learner.fit(&rows(&case["X"]), &labels("y")).unwrap();
    let bytes = Blob::encode(model.model()).unwrap();
    assert_eq!(hex(&bytes), case["blob"]);
    let blob = Blob::new(&bytes).unwrap();
    assert_eq!(Blob::encode(blob.decode().unwrap().model()).unwrap(), bytes);
    if case["updated_blob"].is_null() {
        return;
    }
    let (more, more_labels) = (rows(&case["update_X"]), labels("update_y"));
    let (updated, found) = Update::default().partial_fit(&model, &more, &more_labels).unwrap();
    assert_eq!(hex(&Blob::encode(updated.model()).unwrap()), case["updated_blob"]);
    let from_blob = blob.partial_fit(Update::default().max_targets(cap), more.view(), &more_labels).unwrap();
    assert_eq!((hex(&from_blob.0).into(), &from_blob.1), (case["updated_blob"].clone(), &found));
    let diagnostics = json!({
        "puntos": found.rows, "hojas": found.leaves, "decayadas": found.decayed, "detalle": found.emptied,
        "vaciadas": found.emptied.len(), "anomalas": found.emptied.len(), "resta_maxima": found.largest_decay as u32,
    });
    assert_eq!(diagnostics, case["diagnostics"]);
}

#[test]
fn blobs_updates_and_diagnostics_are_the_originals() {
    let lines = std::fs::read_to_string(in_datasets("expected/isodendron.jsonl")).unwrap();
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 80);
    for threads in [1, 8] {
        on_threads(threads, || cases.iter().for_each(check_case));
    }
}

/// The tests of the tree, breadth first, counting every node afresh.
fn literal_tree(cells: &Array2<i32>, labels: &[i32], max_depth: usize) -> Vec<Option<Test>> {
    let mut nodes = VecDeque::from([(Vec::from_iter(0..labels.len()), 0)]);
    let mut tests = Vec::new();
    while let Some((rows, depth)) = nodes.pop_front() {
        let mut candidates = Vec::new();
        for feature in 0..cells.ncols() {
            let mut seen = BTreeMap::new();
            (0..)
                .zip(&rows)
                .for_each(|(at, &row)| seen.entry(cells[[row, feature]]).or_insert((0, at)).0 += 1);
            candidates.extend(seen.iter().map(|(&value, &(count, first))| {
                (count.min(rows.len() - count), seen.len(), Reverse(feature), Reverse(first), value)
            }));
        }
        let (score, _, Reverse(feature), _, value) = candidates.into_iter().max().unwrap();
        if score == 0 || depth == max_depth || rows.iter().all(|&row| labels[row] == labels[rows[0]]) {
            tests.push(None);
            continue;
        }
        let (mut equal, mut unequal) = (Vec::new(), VecDeque::new());
        for row in rows {
            if cells[[row, feature]] == value {
                equal.push(row);
                unequal.rotate_left(unequal.len().min(1));
            } else {
                unequal.push_back(row);
            }
        }
        nodes.extend([(equal, depth + 1), (unequal.into(), depth + 1)]);
        tests.push(Some(Test::If(Condition {
            feature,
            values: Values::Equal(value.into()),
            missing: false,
        })));
    }
    tests
}

#[test]
fn large_trees_follow_the_literal_rules_on_any_number_of_threads() {
    for (seed, n_rows, least_values) in [(0, 300, 2), (1, 500, 5), (2, 400, 300), (3, 14_000, 6)] {
        let mut random = Seed::new(seed);
        let cells =
            Array2::from_shape_fn((n_rows, 5), |(_, at)| random.below(least_values + at / 2) as i32 - 3);
        let labels: Vec<i32> = (0..n_rows).map(|_| random.below(3) as i32).collect();
        let expected = literal_tree(&cells, &labels, 9);
        for threads in [1, 8] {
            let model =
                on_threads(threads, || Isodendron::published().max_depth(9).fit(&cells, &labels).unwrap());
            assert!(tests(model.model()) == expected, "seed {seed}, {threads} threads");
        }
    }
}

#[test]
fn tied_classes_give_their_true_lower_median() {
    for (labels, mode) in
        [(&[0, 0, 1, 2, 2, 3, 3][..], 2), (&[0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 5], 3), (&[9, -1], -1)]
    {
        let model = Isodendron::published().fit(&Array2::<i32>::zeros((labels.len(), 1)), labels).unwrap();
        assert_eq!(model.predict(&array![[0]]).unwrap()[0], mode);
    }
}

#[test]
fn purity_is_an_exact_fraction() {
    let (cells, labels) = (array![[0], [1], [2]], [0, 0, 1]);
    let nodes = |text: &str| {
        let learner = (&Isodendron::published() as &dyn Learner).with(&[("p_min", text)]).ok()?;
        Some(learner.downcast::<Isodendron>()?.fit(&cells, &labels).unwrap().model().size().nodes)
    };
    assert_eq!(["2/3", "0.666666666", "0.666666667", "1", "0/1"].map(nodes), [1, 1, 5, 5, 1].map(Some));
    assert_eq!(["11/10", "1/0", "-1/2", "1.5", "", "half"].map(nodes), [None; 6]);
}

#[test]
fn other_numbers_are_refused_or_binned() {
    for odd in [0.5, f64::NAN, 3e9] {
        let cells = array![[odd], [1.0]];
        let refusal = Isodendron::published().fit(&cells, &[0, 1]).unwrap_err().to_string();
        assert!(refusal.contains("\"x0\"") && refusal.contains("numeric=bins"), "{refusal}");
        let model = Isodendron::published().numeric(Numeric::Bins).fit(&cells, &[0, 1]).unwrap();
        assert_eq!(model.predict(&cells).unwrap(), array![0, 1]);
    }
}

#[test]
fn an_id_column_makes_a_chain_on_a_small_stack() {
    let work = || {
        let cells = Array2::from_shape_fn((3000, 1), |(row, _)| row as i32);
        let labels = cells.column(0).mapv(|id| id % 2);
        let model = Isodendron::published().max_depth(None).fit(&cells, &labels).unwrap();
        assert!(model.model().size().depth > 2900);
        let bytes = Blob::encode(model.model()).unwrap();
        assert_eq!(Blob::new(&bytes).unwrap().decode().unwrap().predict(&cells).unwrap(), labels);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
