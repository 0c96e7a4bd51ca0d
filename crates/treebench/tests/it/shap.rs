//! SHAP values against Shapley's own formula, and their sums against the model.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use tree_core::model::{Aggregate, Link, ShapExplainer};
use tree_core::tree::{AnyTree, Fallback, NodeId, Rule, Test};
use tree_core::{Dataset, Model};

use crate::rules::{LEARNERS, fit, hard_rows, load, mixed_table, outputs, specs};
use crate::support::Folder;

/// A row of which only the columns in the bit set `known` can be seen.
struct Glimpse<'a> {
    model: &'a Model,
    encoded: &'a [f64],
    known: usize,
}

impl Glimpse<'_> {
    /// Adds `share` of the tree's expected value below `at`.
    fn add_expected(&self, tree: &dyn AnyTree, at: NodeId, share: f64, sum: &mut [f64]) {
        let Rule::Test(test) = tree.rule(at) else { return tree.answers().add_value(at, share, sum) };
        let source = |feature| self.model.encoder().map_or(feature, |encoder| encoder.source(feature));
        let (children, cover) = (tree.children(at), |node| tree.answers().cover(node));
        let part = |child| cover(child) / children.clone().map(cover).sum::<f64>();
        if let Test::Multiway(split) = &*test {
            if self.known >> source(split.feature) & 1 == 0 && !children.is_empty() {
                return children
                    .clone()
                    .for_each(|child| self.add_expected(tree, child, share * part(child), sum));
            }
            return match test.branch(|feature| self.encoded[feature]) {
                Some(branch) => self.add_expected(tree, children.start + branch as NodeId, share, sum),
                None => tree.answers().add_value(
                    if split.fallback == Fallback::Root { 0 } else { at },
                    share,
                    sum,
                ),
            };
        }
        let mut passes = BTreeMap::new();
        for condition in test.conditions() {
            *passes.entry(source(condition.feature)).or_insert(true) &=
                condition.holds(self.encoded[condition.feature]);
        }
        let unknown = part(children.start).powf(1.0 / passes.len() as f64);
        let chance = |(column, &passes): (&usize, &bool)| {
            if self.known >> column & 1 == 1 { f64::from(passes) } else { unknown }
        };
        let inside: f64 = passes.iter().map(chance).product();
        self.add_expected(tree, children.start, share * inside, sum);
        self.add_expected(tree, children.start + 1, share * (1.0 - inside), sum);
    }

    /// The expected outputs before any link, of which the explained ones are the last.
    fn worth(&self) -> Vec<f64> {
        let (trees, combination) = (self.model.trees(), self.model.combination());
        let is_sum = combination.aggregate == Aggregate::Sum;
        let mut sums =
            if is_sum { combination.base.clone() } else { vec![0.0; self.model.schema().n_outputs()] };
        for (member, tree) in trees.iter().enumerate() {
            match is_sum {
                true => self.add_expected(&**tree, 0, 1.0, &mut sums[member % combination.base.len()..][..1]),
                false => self.add_expected(&**tree, 0, 1.0 / trees.len() as f64, &mut sums),
            }
        }
        sums
    }
}

fn check_by_brute_force(model: &Model, rows: ArrayView2<'_, f64>) {
    let explainer = ShapExplainer::new(model).unwrap();
    let (values, n) = (explainer.values(rows).unwrap(), rows.ncols());
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    for (row, values) in rows.outer_iter().zip(values.outer_iter()) {
        let encoded = &model.encode_row(&row.to_vec()).unwrap();
        let worths: Vec<_> = (0..1 << n).map(|known| Glimpse { model, encoded, known }.worth()).collect();
        for ((column, output), value) in values.indexed_iter() {
            let worth = |known: usize| worths[known][worths[0].len() - values.ncols() + output];
            let term = |known: usize| {
                let size = known.count_ones() as usize;
                (worth(known | 1 << column) - worth(known)) * factorial(size) * factorial(n - size - 1)
                    / factorial(n)
            };
            let expected: f64 = (0..1 << n).filter(|known| known >> column & 1 == 0).map(term).sum();
            assert!((value - expected).abs() < 1e-12, "{model:?}: {value} for {expected} in {row}");
            assert!((explainer.base()[output] - worth(0)).abs() < 1e-12, "{model:?}");
        }
    }
}

#[test]
fn values_are_shapleys_for_every_kind_of_tree() {
    for data in [0, 2, 3].map(mixed_table) {
        let boosted = LEARNERS.map(|name| format!("{name}:rounds=2"));
        for spec in specs(&data).into_iter().chain(boosted).chain(["distilled:max_size=7".into()]) {
            let model = fit(&spec, &data);
            check_by_brute_force(&model, hard_rows(&model, &data).slice(s![..;17, ..]));
        }
    }
    let boxes = fit("hypothesis-tree", &mixed_table(2));
    let tree = &boxes.trees()[0];
    let is_wide = |at| tree.rule(at).features().windows(2).any(|pair| pair[0] != pair[1]);
    assert!((0..tree.n_nodes() as NodeId).any(is_wide), "no box has several columns");
}

fn check_sums(model: &Model, rows: ArrayView2<'_, f64>) {
    let (explainer, link) = (ShapExplainer::new(model).unwrap(), model.combination().link);
    let sums = explainer.values(rows).unwrap().sum_axis(Axis(1)) + ndarray::aview1(explainer.base());
    for (sums, expected) in sums.outer_iter().zip(outputs(model, rows).outer_iter()) {
        let mut own = vec![0.0; if link == Link::Logistic { 2 } else { sums.len() }];
        link.apply(&sums.to_vec(), &mut own);
        assert!(own.iter().rev().zip(expected.iter().rev()).all(|(a, b)| (a - b).abs() < 1e-9), "{model:?}");
    }
}

#[test]
fn values_add_up_on_every_bundled_set() {
    treebench_datasets::ALL.par_iter().chain(treebench_datasets::REGRESSION).for_each(|set| {
        let data = load(set.name);
        for spec in specs(&data).into_iter().chain(["boost:rounds=5".into()]) {
            let model = fit(&spec, &data);
            check_sums(
                &model,
                hard_rows(&model, &data).slice(s![..;-data.n_rows().div_ceil(40).cast_signed(), ..]),
            );
        }
    });
}

#[test]
fn a_path_of_120_columns_loses_no_digits() {
    let rows = Array2::from_shape_fn((240, 120), |(row, column)| f64::from(row == column));
    let labels: Vec<bool> = (0..240).map(|row| row < 120).collect();
    let model = fit("cart:preset=published", &Dataset::from_labels(&rows, &labels, None).unwrap());
    assert_eq!(model.size().depth, 120);
    assert!((ShapExplainer::new(&model).unwrap().base()[0] - 0.5).abs() < 1e-12);
    check_sums(&model, rows.view());
}

#[test]
fn the_commands_print_and_draw_the_values() {
    let folder = Folder::new();
    folder.ok(&["fit", "iris", "--learner", "forest:trees=5", "--out", "m"]);
    let printed = folder.ok(&["predict", "m", "iris", "--shap"]).stdout;
    let lines: Vec<Vec<&str>> = printed.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        (lines.len(), &lines[0][..4], lines[450][0]),
        (451, &["row", "class", "prediction", "base"][..], "149")
    );
    let total: f64 = lines[450][3..].iter().map(|cell| cell.parse::<f64>().unwrap()).sum();
    let probabilities = folder.ok(&["predict", "m", "iris", "--proba"]).stdout;
    assert!((total - probabilities.trim().rsplit(',').next().unwrap().parse::<f64>().unwrap()).abs() < 1e-12);

    assert!(folder.ok(&["explain", "m", "iris", "--row", "149"]).stdout.contains("Pushed up by:"));
    assert!(
        folder.ok(&["explain", "m", "iris", "--row", "149", "--format", "svg"]).stdout.contains("this row")
    );
    assert!(folder.ok(&["explain", "m", "iris"]).stdout.lines().nth(1).unwrap().contains("petal"));
    assert_eq!(
        folder.ok(&["explain", "m", "iris", "--format", "svg"]).stdout.matches("<circle").count(),
        600
    );
}

#[test]
fn what_cannot_be_exact_is_refused_by_name() {
    let folder = Folder::new();
    for (learner, reason) in
        [("cart:trees=2,blend=0.03", "blends"), ("hypothesis-tree:preset=published,trees=2", "nearness")]
    {
        folder.ok(&["fit", "iris", "--learner", learner, "--out", "m"]);
        folder.fails(&["predict", "m", "iris", "--shap"], 1, reason);
        folder.fails(&["explain", "m", "iris"], 1, reason);
        assert!(
            folder.ok(&["explain", "m", "iris", "--row", "0"]).stdout.contains("SHAP values cannot be exact")
        );
    }
}
