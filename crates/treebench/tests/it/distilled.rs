//! What `teacher` and `search` promise, beyond the contract that all learners keep.

use ndarray::Array2;
use tree_core::data::Target;
use tree_core::train::{FitOptions, growth_groups};
use tree_core::tree::{NodeId, Rule, Values};
use tree_core::{Cancel, Dataset, ErrorKind, Feature, Learner, Model, Schema, Seed};
use tree_export::{Format, ShowOptions, show};
use treebench::registry;

use crate::contract::{accuracy, assert_valid, changed, fit, mixed, numeric, predictions, trees};

fn learner(spec: &str) -> Box<dyn Learner> {
    registry().parse(spec).unwrap()
}

/// Each learner with a teacher, and `distilled`.
fn taught(settings: &[(&str, &str)]) -> Vec<Box<dyn Learner>> {
    let all = trees().into_iter().chain([learner("distilled")]);
    all.map(|own| own.with(&[&[("teacher", "forest"), ("max_size", "12")], settings].concat()).unwrap())
        .collect()
}

/// Five uniform columns, and what `target` makes of a row and a random number.
fn uniform(seed: u64, n_rows: usize, target: impl Fn(&[f64], f64) -> f64) -> (Vec<f64>, Vec<f64>) {
    let mut random = Seed::new(seed);
    let cells: Vec<f64> = (0..5 * n_rows).map(|_| random.uniform()).collect();
    let targets = cells.chunks(5).map(|row| target(row, random.uniform())).collect();
    (cells, targets)
}

fn classes(seed: u64, n_rows: usize, is_positive: impl Fn(&[f64], f64) -> bool) -> Dataset {
    let (cells, labels) = uniform(seed, n_rows, |row, draw| is_positive(row, draw).into());
    numeric(5, cells, labels.into_iter().map(|label| label as u32).collect())
}

fn numbers(seed: u64, n_rows: usize) -> Dataset {
    let (cells, targets) = uniform(seed, n_rows, |row, draw| 1e6 + 40.0 * (row[0] + row[1] * row[2] + draw));
    let rows = Array2::from_shape_vec((n_rows, 5), cells).unwrap();
    Dataset::with_target(Schema::numeric(5, Vec::new()), rows, Target::Numbers(targets), None).unwrap()
}

fn squared_error(model: &Model, data: &Dataset) -> f64 {
    let Target::Numbers(targets) = data.target() else { panic!("the target is a class") };
    model.predict_values(data).unwrap().iter().zip(targets).map(|(a, b)| (a - b) * (a - b)).sum()
}

#[test]
fn a_teacher_makes_small_trees_more_accurate() {
    let slanted = |seed, n_rows| classes(seed, n_rows, |row, draw| row[0] + row[1] + 0.6 * draw > 1.3);
    let (test, test_numbers) = (slanted(99, 3000), numbers(99, 3000));
    for (plain, taught) in [
        ("cart:max_size=31", "distilled"),
        ("asymtree", "asymtree:teacher=auto"),
        ("cart", "cart:teacher=boost"),
    ] {
        let [plain, taught] = [plain, taught].map(|spec| {
            let mean = |score: &dyn Fn(u64) -> f64| (0..3).map(score).sum::<f64>() / 3.0;
            let error = |seed| squared_error(&fit(&*learner(spec), &numbers(seed, 150)), &test_numbers);
            (mean(&|seed| accuracy(&fit(&*learner(spec), &slanted(seed, 150)), &test)), mean(&error))
        });
        assert!(taught.0 > plain.0 + 0.01 && taught.1 < 0.95 * plain.1, "{plain:?} {taught:?}");
    }
}

#[test]
fn a_search_sees_past_a_greedy_trap() {
    // The last column hints at the class, which the first two decide together.
    let mut random = Seed::new(1);
    let row = |at: u32| [at & 1, at >> 1 & 1, (at ^ at >> 1 ^ u32::from(random.below(4) == 0)) & 1];
    let rows: Vec<[u32; 3]> = (0..400).map(row).chain([[0, 0, 0]; 40]).collect();
    let labels = rows.iter().map(|row| row[0] ^ row[1]).collect();
    let data = numeric(3, rows.as_flattened().iter().map(|&cell| cell.into()).collect(), labels);
    for spec in ["cart:", "cart:criterion=entropy,", "asymtree:", "multiway-id3:"] {
        let [greedy, searched] = [1, 4].map(|width| {
            accuracy(&fit(&*learner(&format!("{spec}max_size=3,prune=0,search={width}")), &data), &data)
        });
        assert!(greedy < 0.9 && searched == 1.0, "{spec} {greedy} {searched}");
    }
}

#[test]
fn counts_and_exemplars_are_of_real_rows_and_limits_hold_for_them() {
    let data = mixed(1, 200);
    let searched = ["hypothesis-tree", "cart"]
        .map(|name| learner(&format!("{name}:search=2,max_size=12,min_samples_leaf=8,max_depth=4")));
    for learner in taught(&[("min_samples_leaf", "8"), ("max_depth", "4")]).into_iter().chain(searched) {
        let model = fit(&*learner, &data);
        assert_valid(&model, &data);
        let (tree, size) = (&model.trees()[0], model.size());
        assert!((2..=12).contains(&size.conditions) && size.depth <= 4, "{model:?}");
        let leaves = model.apply(data.rows()).unwrap();
        for at in (0..tree.n_nodes() as NodeId).filter(|&at| tree.children(at).is_empty()) {
            let rows: Vec<usize> = (0..200).filter(|&row| leaves[(row, 0)] == at).collect();
            assert!(rows.len() >= 8 && tree.answers().cover(at) == rows.len() as f64, "{model:?}");
            let exemplar = tree.answers().exemplar(at);
            assert_eq!(
                exemplar.is_some_and(|own| rows.contains(&(own.row as usize))),
                learner.name() == "hypothesis-tree"
            );
        }
        let shown = show(&model, Format::Text, &ShowOptions::default()).unwrap();
        assert_eq!(shown.contains("a teacher's"), learner.spec().get("teacher").is_some(), "{shown}");
    }
}

#[test]
fn thresholds_are_short_and_no_two_sides_say_the_same() {
    let data = classes(2, 500, |row, draw| row[0] + row[1] * row[2] + 0.3 * draw > 0.9);
    for learner in taught(&[]) {
        let model = fit(&*learner, &data);
        let tree = &model.trees()[0];
        let mut digits = Vec::new();
        for at in 0..tree.n_nodes() as NodeId {
            let Rule::Test(test) = tree.rule(at) else { continue };
            for condition in test.conditions() {
                let Values::Range { above, at_most } = condition.values else { continue };
                digits.extend(above.into_iter().chain(at_most).map(|bound| bound.to_string().len() - 2));
            }
            let [first, second] = [0, 1].map(|child| {
                let mut value = [0.0; 2];
                tree.answers().add_value(tree.children(at).start + child, 1.0, &mut value);
                value[0]
            });
            let has_only_leaves = tree.children(at).all(|child| tree.children(child).is_empty());
            assert!(!has_only_leaves || (first - second).abs() > 0.001, "{model:?}");
        }
        digits.sort_unstable();
        assert!(digits[digits.len() / 2] <= 3 && digits[digits.len() - 1] <= 5, "{model:?}: {digits:?}");
    }
}

#[test]
fn row_order_does_not_matter_and_a_weight_equals_repeating_the_row() {
    let (train, test) = (mixed(3, 120), mixed(99, 300));
    let copies = |row: usize| [1, 2, 0, 1, 3][row % 5];
    let weighted = changed(&train, |cell| cell, Some((0..120).map(|row| copies(row) as f64).collect()));
    let repeated = train.select(&(0..120).rev().flat_map(|row| vec![row; copies(row)]).collect::<Vec<_>>());
    for learner in taught(&[]).into_iter().chain(["cart:search=4", "asymtree:search=2"].map(learner)) {
        let [weighted, repeated] =
            [&weighted, &repeated].map(|data| predictions(&fit(&*learner, data), &test));
        assert_eq!(weighted, repeated, "{}", learner.spec());
    }
}

#[test]
fn class_weights_multiply_the_teachers_odds() {
    let data = classes(4, 300, |row, draw| draw < 0.5 * row[0]);
    let share = |spec: &str| {
        let predicted = predictions(&fit(&*learner(spec), &data), &data).classes;
        predicted.iter().sum::<u32>() as f64 / 300.0
    };
    assert!(share("distilled") < 0.2 && share("distilled:class_weight=1:10") > 0.6);
    assert_eq!(share("distilled:class_weight=0:0"), 1.0);
}

#[test]
fn every_size_of_one_search_is_the_tree_of_that_size_alone() {
    let (set, options) = (numbers(5, 60).train_set().unwrap(), FitOptions::default());
    let sizes = [1, 2, 5, 31, 40];
    let grid = sizes.map(|size| learner(&format!("distilled:max_size={size}")));
    let [group] = &growth_groups(&grid).unwrap()[..] else { panic!("the sizes are fitted apart") };
    let check = |at: usize, shared: Model| {
        assert!((sizes[at].min(15)..=sizes[at]).contains(&shared.size().conditions), "{shared:?}");
        assert_eq!(shared.to_bytes()?, grid[at].train(&set, &options)?.to_bytes()?);
        Ok(())
    };
    group.train(&set, &options, check).unwrap();
}

#[test]
fn hundreds_of_meaningless_categories_do_no_harm() {
    let plain = classes(6, 3000, |row, draw| row[0] + 0.8 * draw > 0.9);
    let mut schema = plain.schema().clone();
    schema.features[4] = Feature::categorical("code", (0..300).map(|code| code.to_string()));
    let mut rows = plain.rows().to_owned();
    rows.column_mut(4).mapv_inplace(|cell| (cell * 300.0).floor());
    let coded = Dataset::new(schema, rows, plain.labels().to_vec(), None).unwrap();
    let (train, test): (Vec<usize>, Vec<usize>) = (0..3000).partition(|&row| row < 900);
    for spec in ["distilled", "cart:teacher=auto,max_size=31", "cart:search=4,max_size=31"] {
        let [before, after] = [&plain, &coded]
            .map(|data| accuracy(&fit(&*learner(spec), &data.select(&train)), &data.select(&test)));
        assert!(after > before - 0.025, "{spec}: {before} fell to {after}");
    }
}

#[test]
fn auto_has_no_teacher_on_a_large_table() {
    let data = classes(7, 31_000, |row, draw| row[0] + 0.2 * draw > 0.6);
    for name in ["cart", "isodendron"] {
        let [auto, none] = ["auto", "none"]
            .map(|teacher| fit(&*learner(&format!("{name}:max_size=3,teacher={teacher}")), &data));
        assert!(!auto.trees()[0].answers().is_taught());
        assert_valid(&auto, &data.select(&[0, 1]));
        assert_eq!(predictions(&auto, &data).classes, predictions(&none, &data).classes);
    }
}

#[test]
fn what_has_no_meaning_is_refused() {
    for spec in [
        "forest:teacher=auto",
        "boost:search=2",
        "isodendron:search=2",
        "hypothesis-tree:preset=published,teacher=auto",
        "distilled:shrink=3",
        "distilled:max_leaf_nodes=5",
        "cart:search=0",
        "cart:search=33",
        "cart:teacher=oracle",
    ] {
        assert_eq!(registry().parse(spec).unwrap_err().kind(), ErrorKind::Usage, "{spec}");
    }
    let many = numeric(1, (0..900).map(f64::from).collect(), (0..900).map(|row| row / 3).collect());
    assert!(learner("distilled").fit_dataset(&many).unwrap_err().to_string().contains("300 classes"));

    let options =
        FitOptions { cancel: Cancel::default().with_timeout(Default::default()), ..Default::default() };
    for spec in ["distilled", "cart:search=4,prune=0,shrink=0"] {
        let stopped = learner(spec).train(&mixed(8, 100).train_set().unwrap(), &options);
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
