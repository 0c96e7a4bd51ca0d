//! Printed rules and explanations say what the model does.

use ndarray::{Array2, ArrayView1};
use rayon::prelude::*;
use tree_core::data::{Preprocessing, UNSEEN};
use tree_core::train::FitOptions;
use tree_core::tree::{Rule, Values};
use tree_core::{Dataset, Feature, Model, Schema, Seed};
use tree_export::{Format, ShowOptions, explain, show};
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

/// The forms that have exact rules: every default, forests of them, and the presets that need an encoding.
fn specs() -> Vec<String> {
    let others = [
        "isodendron:preset=published",
        "multiway-id3:preset=published",
        "multiway-id3:preset=published,unseen=node",
        "majority",
    ];
    let forms = LEARNERS.iter().flat_map(|name| [name.to_string(), format!("{name}:trees=2,max_depth=4")]);
    forms.chain(others.map(String::from)).collect()
}

/// The data's rows, then copies in which cells are missing values, unseen, infinite, or on or beside a threshold.
fn hard_rows(model: &Model, data: &Dataset) -> Array2<f64> {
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

fn check_rules(spec: &str, data: &Dataset) {
    let model = fit(spec, data);
    let (schema, rows) = (model.schema(), hard_rows(&model, data));
    let columns: Vec<&str> = schema.features.iter().map(|feature| &*feature.name).collect();
    let trees = rule_reader::read(&show(&model, Format::Rules, &ShowOptions::default()).unwrap(), &columns);
    let expected = model.predict_both(rows.view()).unwrap();
    for (at, row) in rows.outer_iter().enumerate() {
        let (cells, class) = (named(schema, row), &schema.classes[expected.classes[at] as usize]);
        let answers: Vec<_> =
            trees.iter().map(|rules| rules.iter().find(|r| r.holds(&cells)).unwrap()).collect();
        let sum = |class| answers.iter().filter_map(|rule| rule.probabilities.get(class)).sum::<f64>();
        let mean: Vec<f64> = schema.classes.iter().map(|class| sum(class) / trees.len() as f64).collect();
        assert_eq!(mean, expected.probabilities.row(at).to_vec(), "{spec}: {cells:?}");
        assert!(trees.len() > 1 || answers[0].class == *class, "{spec}: {cells:?}");
        if at + 30 < rows.nrows() {
            continue;
        }
        let rivals = trees[0].iter().filter(|rule| rule.holds(&cells) && !rule.is_chained).count();
        assert!(rivals <= 1, "{spec}: rules overlap at {cells:?}");
        let explanation = explain(&model, &row.to_vec()).unwrap();
        assert_eq!(explanation.prediction, *class);
        for (path, rule) in explanation.paths.iter().zip(answers) {
            assert!(
                path.conditions.iter().chain(&path.outside).chain(&path.no_branch).all(|check| check.holds)
            );
            assert!(path.class == rule.class && (path.node == rule.node || path.no_branch.is_some()));
        }
    }
}

#[test]
fn rules_give_the_models_answers_on_every_bundled_set() {
    treebench_datasets::ALL.par_iter().for_each(|set| {
        let data = load(set.name);
        specs().iter().for_each(|spec| check_rules(spec, &data));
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
        specs().iter().for_each(|spec| check_rules(spec, &data));
    }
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
    specs().iter().for_each(|spec| check_rules(spec, &data));
}
