//! Printed rules and explanations say what the model does.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use tree_core::data::{Preprocessing, UNSEEN};
use tree_core::train::FitOptions;
use tree_core::tree::{Rule, Values};
use tree_core::{Dataset, Feature, Model, Schema, Seed};
use tree_export::{Answer, Format, Prediction, ShowOptions, explain, show};
use treebench::registry;

use crate::rule_reader::{self, Cell};
use crate::support::datasets;

pub const LEARNERS: [&str; 5] = ["isodendron", "hypothesis-tree", "asymtree", "multiway-id3", "cart"];

/// A bundled set or a file.
pub fn load(data: &str) -> Dataset {
    treebench::load(data, &Default::default()).unwrap().dataset
}

pub fn fit(spec: &str, data: &Dataset) -> Model {
    let options = FitOptions { preprocessing: Preprocessing::Adapt, ..FitOptions::default() };
    registry().parse(spec).unwrap().train(&data.train_set().unwrap(), &options).unwrap()
}

/// The forms that have exact rules: every default, forests of them, boosting, and the presets that need an encoding.
pub fn specs(data: &Dataset) -> Vec<String> {
    let others = [
        "isodendron:preset=published",
        "multiway-id3:preset=published",
        "multiway-id3:preset=published,unseen=node",
        "majority",
    ];
    let forms = LEARNERS.iter().flat_map(|name| [name.to_string(), format!("{name}:trees=2,max_depth=4")]);
    let forms = forms.chain(["boost:rounds=2,max_depth=3".to_owned()]);
    forms.chain(others.map(String::from).into_iter().filter(|_| !data.schema().is_regression())).collect()
}

/// The data's rows, then copies in which cells are missing values, unseen, infinite, or on or beside a threshold.
pub fn hard_rows(model: &Model, data: &Dataset) -> Array2<f64> {
    let features = &model.schema().features;
    let mut odd: Vec<Vec<f64>> = (features.iter())
        .map(|f| if f.is_categorical() { vec![UNSEEN] } else { vec![f64::INFINITY, f64::NEG_INFINITY] })
        .collect();
    let tree = &model.trees()[0];
    for at in (0..tree.n_nodes() as u32).filter(|_| model.encoder().is_none()) {
        let Rule::Test(test) = tree.rule(at) else { continue };
        for condition in test.conditions() {
            if let Values::Range { above, at_most } = condition.values {
                odd[condition.feature]
                    .extend(above.into_iter().chain(at_most).flat_map(|t| [t, t.next_up()]));
            }
        }
    }
    let (mut random, mut rows) = (Seed::new(7), data.rows_for(model.schema()).unwrap().into_owned());
    for _ in 0..100 {
        let mut row = rows.row(random.below(data.n_rows())).to_owned();
        for (cell, odd) in row.iter_mut().zip(&odd) {
            *cell = [f64::NAN, odd[random.below(odd.len())], *cell, *cell][random.below(4)];
        }
        rows.push_row(row.view()).unwrap();
    }
    rows
}

fn named(schema: &Schema, row: ArrayView1<'_, f64>) -> Vec<Cell> {
    let cell = |(feature, &cell): (&Feature, &f64)| match feature.categories() {
        _ if cell.is_nan() => Cell::Missing,
        Some(_) if cell == UNSEEN => Cell::Name("never met".into()),
        Some(names) => Cell::Name(names[cell as usize].clone()),
        None => Cell::Number(cell),
    };
    schema.features.iter().zip(row).map(cell).collect()
}

/// Each row's probabilities, or its number.
pub fn outputs(model: &Model, rows: ArrayView2<'_, f64>) -> Array2<f64> {
    match model.schema().is_regression() {
        true => Array1::from(model.predict_values(rows).unwrap()).insert_axis(Axis(1)),
        false => model.predict_proba(rows).unwrap(),
    }
}

/// What the rules that hold for a row come to together.
fn combined(model: &Model, base: &[f64], answers: &[&rule_reader::Rule]) -> Vec<f64> {
    let numbers = answers.iter().map(|rule| rule.class.parse::<f64>().unwrap());
    if !base.is_empty() {
        let (mut scores, mut outputs) = (base.to_vec(), vec![0.0; model.schema().n_outputs()]);
        numbers.enumerate().for_each(|(member, number)| scores[member % base.len()] += number);
        model.combination().link.apply(&scores, &mut outputs);
        return outputs;
    }
    if model.schema().is_regression() {
        return vec![numbers.sum::<f64>() / answers.len() as f64];
    }
    let sum = |class| answers.iter().filter_map(|rule| rule.probabilities.get(class)).sum::<f64>();
    model.schema().classes.iter().map(|class| sum(class) / answers.len() as f64).collect()
}

pub fn check_rules(spec: &str, data: &Dataset) {
    let model = fit(spec, data);
    let (schema, rows) = (model.schema(), hard_rows(&model, data));
    let columns: Vec<&str> = schema.features.iter().map(|feature| &*feature.name).collect();
    let text = show(&model, Format::Rules, &ShowOptions::default()).unwrap();
    let (trees, base) = (rule_reader::read(&text, &columns), rule_reader::base(&text));
    let (expected, classes) = (outputs(&model, rows.view()), model.predict(rows.view()).unwrap_or_default());
    for (at, row) in rows.outer_iter().enumerate() {
        let (cells, class) =
            (named(schema, row), classes.get(at).map(|&class| &schema.classes[class as usize]));
        let answers: Vec<_> =
            trees.iter().map(|rules| rules.iter().find(|r| r.holds(&cells)).unwrap()).collect();
        assert_eq!(combined(&model, &base, &answers), expected.row(at).to_vec(), "{spec}: {cells:?}");
        assert!(trees.len() > 1 || class.is_none_or(|class| answers[0].class == *class), "{spec}: {cells:?}");
        if at + 30 < rows.nrows() {
            continue;
        }
        let rivals = trees[0].iter().filter(|rule| rule.holds(&cells) && !rule.is_chained).count();
        assert!(rivals <= 1, "{spec}: rules overlap at {cells:?}");
        let explanation = explain(&model, &row.to_vec()).unwrap();
        assert_eq!(
            explanation.prediction,
            class.cloned().map_or(Prediction::Number(expected[(at, 0)]), Prediction::Class)
        );
        for (path, rule) in explanation.paths.iter().zip(answers) {
            assert!(
                path.conditions.iter().chain(&path.outside).chain(&path.no_branch).all(|check| check.holds)
            );
            assert!(path.node == rule.node || path.no_branch.is_some());
            assert!(match &path.answer {
                Answer::Class { class, .. } => *class == rule.class,
                Answer::Number { value, .. } | Answer::Score { value, .. } =>
                    rule.class.parse() == Ok(*value),
            });
        }
    }
}

#[test]
fn rules_give_the_models_answers_on_every_bundled_set() {
    treebench_datasets::ALL.par_iter().for_each(|set| {
        let data = load(set.name);
        specs(&data).iter().for_each(|spec| check_rules(spec, &data));
    });
}

#[test]
fn rules_give_the_models_answers_on_awkward_inputs() {
    let cases = [
        "adjacent_floats",
        "export_escaping",
        "infinities",
        "missing_is_signal",
        "no_split",
        "unseen_category",
    ];
    for case in cases {
        let data = load(&datasets(&format!("cases/{case}.csv")));
        specs(&data).iter().for_each(|spec| check_rules(spec, &data));
    }
}

/// Numbers with missing values; and categories out of order, of which some are rare and one has no row.
pub fn mixed_table(n_classes: usize) -> Dataset {
    let mut random = Seed::new(5);
    let rows = Array2::from_shape_fn((240, 5), |(row, column)| match column {
        _ if random.below(12) == 0 => f64::NAN,
        0 if row < 20 => 5.0 + row as f64,
        0 | 1 => random.below(4) as f64,
        _ => random.below(9) as f64 / 4.0,
    });
    let signal = |row: ArrayView1<'_, f64>| {
        let is_inside = row[2] > 0.6 && row[3] < 1.3 && row[1] != 2.0;
        2.0 * f64::from(is_inside)
            + f64::from(row[0] == 1.0 || row[0] > 4.0)
            + f64::from(row[4] > 1.0) * random.uniform()
    };
    let numbers: Vec<f64> = rows.outer_iter().map(signal).collect();
    let mut features = vec![
        Feature::categorical("shop", (0..25).rev().map(|code| format!("s{code}"))),
        Feature::categorical("kind", ["d", "b", "c", "a"]),
    ];
    features.extend(["x", "y", "z"].map(Feature::numeric));
    let schema = Schema::with_features(features, (0..n_classes).map(|class| format!("c{class}")).collect());
    match n_classes {
        0 => Dataset::regression(schema, rows, numbers, None),
        _ => Dataset::new(
            schema,
            rows,
            numbers.iter().map(|&y| (y as usize * n_classes / 4) as u32).collect(),
            None,
        ),
    }
    .unwrap()
}

#[test]
fn rules_hold_for_numbers_pooled_categories_and_operating_points() {
    for data in [0, 2, 3].map(mixed_table) {
        assert!(fit("cart", &data).encoder().unwrap().category_map(0).unwrap().pool().is_some());
        specs(&data).iter().for_each(|spec| check_rules(spec, &data));
    }
    for (name, n_classes) in LEARNERS.into_iter().zip([0, 2, 3, 2, 0]) {
        check_rules(&format!("{name}:rounds=3"), &mixed_table(n_classes));
    }
    check_rules("cart:max_depth=2,threshold=0.1", &mixed_table(2));
    check_rules("isodendron:costs=c2:9", &mixed_table(3));
}

#[test]
fn no_name_can_pass_for_grammar() {
    let names = [
        "f",
        "single",
        "missing",
        "(missing)",
        "true",
        "inf",
        "NaN",
        "1",
        "-2.5",
        "",
        " ",
        "a, b}",
        "x or missing)",
        "\"\\",
        "a\nb",
        "# node 1",
        "tree",
        "é\u{2028}\u{7f}",
        "日本",
        "else",
    ];
    let mut random = Seed::new(3);
    let rows = Array2::from_shape_fn((400, names.len()), |(_, column)| {
        if random.below(10) == 0 {
            f64::NAN
        } else {
            random.below(names.len()) as f64 * [1.0, 1e-9][column % 2]
        }
    });
    let labels = (0..400).map(|_| random.below(names.len()) as u32).collect();
    let feature =
        |(at, name)| if at % 2 == 0 { Feature::categorical(name, names) } else { Feature::numeric(name) };
    let features = names.into_iter().enumerate().map(feature).collect();
    let schema = Schema { features, target: "class".into(), classes: names.map(String::from).into() };
    let data = Dataset::new(schema, rows, labels, None).unwrap();
    specs(&data).iter().for_each(|spec| check_rules(spec, &data));
}
