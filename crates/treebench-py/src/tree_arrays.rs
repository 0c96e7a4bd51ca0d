//! A binary tree of cuts, as scikit-learn lays one out.

use pyo3::IntoPyObject;
use tree_core::Model;
use tree_core::model::Aggregate;
use tree_core::tree::{Condition, NodeId, Rule, Test, Values};

/// scikit-learn's marks for the children of a leaf, and for its feature and threshold.
const NO_CHILD: i64 = -1;
const UNDEFINED: i64 = -2;

/// One item per node, under the names of scikit-learn's fields.
#[derive(Default, IntoPyObject)]
pub struct TreeArrays {
    left_child: Vec<i64>,
    right_child: Vec<i64>,
    feature: Vec<i64>,
    threshold: Vec<f64>,
    missing_go_to_left: Vec<bool>,
    impurity: Vec<f64>,
    weighted_n_node_samples: Vec<f64>,
    value: Vec<Vec<f64>>,
}

/// `None` for an ensemble, and for a tree that has any other kind of test.
pub fn of(model: &Model) -> Option<TreeArrays> {
    let ([tree], None) = (model.trees(), model.encoder()) else { return None };
    if model.combination().aggregate == Aggregate::Sum {
        return None;
    }
    let (distribution, mut arrays) = (tree.answers(), TreeArrays::default());
    for at in 0..tree.n_nodes() as NodeId {
        let (left, right, feature, threshold, missing_goes_left) = match tree.rule(at) {
            Rule::Leaf => (NO_CHILD, NO_CHILD, UNDEFINED, UNDEFINED as f64, false),
            Rule::Test(test) => {
                let Test::If(condition) = &*test else { return None };
                let (threshold, yes_is_left) = as_cut(model, condition)?;
                let yes = i64::from(tree.children(at).start);
                let (left, right) = if yes_is_left { (yes, yes + 1) } else { (yes + 1, yes) };
                (left, right, condition.feature as i64, threshold, condition.missing == yes_is_left)
            }
            Rule::Nearest(_) => return None,
        };
        let (stats, mut probabilities) = (distribution.stats(at), vec![0.0; model.schema().n_outputs()]);
        distribution.add_value(at, 1.0, &mut probabilities);
        arrays.left_child.push(left);
        arrays.right_child.push(right);
        arrays.feature.push(feature);
        arrays.threshold.push(threshold);
        arrays.missing_go_to_left.push(missing_goes_left);
        arrays.impurity.push(stats.cost(distribution.criterion()) / stats.weight().max(f64::MIN_POSITIVE));
        arrays.weighted_n_node_samples.push(stats.weight());
        arrays.value.push(probabilities);
    }
    Some(arrays)
}

/// The threshold of a condition, and whether the values up to it answer yes.
fn as_cut(model: &Model, condition: &Condition) -> Option<(f64, bool)> {
    let threshold = match (model.schema().features[condition.feature].categories(), &condition.values) {
        (None, Values::Range { above: None, at_most }) => at_most.unwrap_or(f64::INFINITY),
        (None, Values::OneOf(_)) => f64::INFINITY,
        (Some(names), _) if names.iter().map(|name| name.to_lowercase()).eq(["false", "true"]) => {
            let divides = condition.holds(0.0) != condition.holds(1.0);
            return Some((if divides { 0.5 } else { f64::INFINITY }, condition.holds(0.0)));
        }
        _ => return None,
    };
    Some((threshold, condition.holds(threshold)))
}
