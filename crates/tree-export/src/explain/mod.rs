//! Why a model answers one row as it does.

mod contributions;
mod display;

use serde::Serialize;
use tree_core::ndarray::{Axis, aview1};
use tree_core::tree::{AnyTree, NodeId, Rule, Test};
use tree_core::{Model, Result};

pub use self::contributions::{ColumnSummary, Contribution, Contributions, ShapSummary, summarize_shap};
use crate::answer::{self, Answer, is_boosted};
use crate::decode::{Clause, merge};
use crate::notes;
use crate::parts::{Cell, Exemplar, Named};
use crate::wording::{Wording, amount};

/// One prediction and its reasons. `Display` gives it as text, and `Serialize` as data.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The learner and its parameters.
    pub learner: String,
    /// The predicted class or number.
    pub prediction: Prediction,
    /// The model's probabilities, if it predicts classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probabilities: Option<Named<f64>>,
    /// For a forest of classes, how many trees' paths end in each class.
    pub votes: Option<Named<usize>>,
    /// How far each column pushed the row, where exact SHAP values can be had.
    pub contributions: Option<Contributions>,
    /// The row's way through each tree.
    pub paths: Vec<Path>,
    /// Why the probabilities are not simply the shares of the counts, and what else shapes the answer.
    pub notes: Vec<String>,
}

/// What a model predicts for one row. In JSON it is a string or a number.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Prediction {
    /// A class.
    Class(String),
    /// A number.
    Number(f64),
}

/// The class as it is spelled, or the number rounded for reading.
impl std::fmt::Display for Prediction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Class(class) => f.pad(class),
            Self::Number(value) => f.pad(&amount(*value)),
        }
    }
}

impl PartialEq<&str> for Prediction {
    fn eq(&self, name: &&str) -> bool {
        matches!(self, Self::Class(class) if class == name)
    }
}

/// A row's way through one tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Path {
    /// The conditions on the way, merged to one per column; for clusters that compete by nearness, the winner's box.
    pub conditions: Vec<Check>,
    /// What kept the row out of other clusters' boxes, merged likewise.
    pub outside: Vec<Check>,
    /// The condition that left the row without a branch, if one did.
    pub no_branch: Option<Check>,
    /// The node that answers.
    pub node: NodeId,
    /// What it says.
    #[serde(flatten)]
    pub answer: Answer,
    /// The training row that stands for it, if the learner keeps one.
    pub exemplar: Option<Exemplar>,
    /// If blending divides the row among several nodes, all of them, the greatest share first.
    pub blend: Vec<Share>,
}

/// A condition beside the row's value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// The column's name.
    pub column: String,
    /// The condition, as rules word it.
    pub condition: String,
    /// The row's cell.
    pub value: Cell,
    /// Whether the cell meets the condition. Only a box that won by nearness can have sides that it does not.
    pub holds: bool,
}

/// A node's part in a blended answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Share {
    /// The node.
    pub node: NodeId,
    /// Its part of the row, from 0 to 1.
    pub share: f64,
    /// What it says.
    #[serde(flatten)]
    pub answer: Answer,
}

/// Explains the prediction for `row`, whose cells follow [`Model::schema`].
pub fn explain(model: &Model, row: &[f64]) -> Result<Explanation> {
    let (encoded, rows) = (model.encode_row(row)?, aview1(row).insert_axis(Axis(0)));
    let paths: Vec<Path> =
        (0..model.trees().len()).map(|member| path(model, member, row, &encoded)).collect();
    let (prediction, probabilities, class) = if model.schema().is_regression() {
        (Prediction::Number(model.predict_values(rows)?[0]), None, 0)
    } else {
        let both = model.predict_both(rows)?;
        let class = both.classes[0] as usize;
        let probabilities = Named::by_class(model, both.probabilities);
        (Prediction::Class(model.schema().classes[class].clone()), Some(probabilities), class)
    };
    let contributions = Contributions::of(model, row, class);
    let mut notes = reasons(model, &paths);
    // A lone tree's path says all that is needed.
    notes.extend(contributions.as_ref().err().filter(|_| paths.len() > 1).map(|error| format!("{error}.")));
    Ok(Explanation {
        learner: notes::learner(model),
        prediction,
        probabilities,
        votes: has_votes(model).then(|| votes(model, &paths)),
        contributions: contributions.ok(),
        paths,
        notes,
    })
}

fn has_votes(model: &Model) -> bool {
    model.trees().len() > 1 && !is_boosted(model) && !model.schema().is_regression()
}

fn votes(model: &Model, paths: &[Path]) -> Named<usize> {
    let mut votes = vec![0.0; model.schema().classes.len()];
    for (tree, path) in model.trees().iter().zip(paths) {
        votes[model.class_at(&**tree, path.node) as usize] += 1.0;
    }
    Named(Named::by_class(model, votes).0.into_iter().map(|(class, n)| (class, n as usize)).collect())
}

fn path(model: &Model, member: usize, row: &[f64], encoded: &[f64]) -> Path {
    let tree = &*model.trees()[member];
    let (visited, node) = tree.path(encoded);
    let (mut met, mut outside, mut no_branch) = (Vec::new(), Vec::new(), None);
    for at in visited {
        let test = match tree.rule(at) {
            Rule::Test(test) => test,
            Rule::Nearest(sides) if at == node => {
                met = Clause::sides(model, &sides);
                continue;
            }
            _ => continue,
        };
        let failed = test.conditions().iter().find(|condition| !condition.holds(encoded[condition.feature]));
        match (&*test, failed.map(|condition| Clause::of(model, condition).negated())) {
            (Test::Multiway(split), _) => match test.branch(|feature| encoded[feature]) {
                Some(branch) => met.extend(Clause::branches(model, split).nth(branch)),
                None => no_branch = Some(Clause::no_branch(model, split)),
            },
            (_, None) => met.extend(test.conditions().iter().map(|condition| Clause::of(model, condition))),
            (Test::If(_), Some(denial)) => met.push(denial),
            (Test::Inside(_), Some(denial)) => outside.push(denial),
        }
    }
    let wording = Wording::exact(model.schema());
    let check = |clause: Clause| {
        let (feature, cell) = (&model.schema().features[clause.column], row[clause.column]);
        let (condition, holds) = (wording.clause(&clause), clause.set.contains(cell));
        Check {
            column: feature.name.clone(),
            condition,
            value: Cell::given(model, clause.column, cell),
            holds,
        }
    };
    let mut shares =
        Some(model.reached_nodes(member, encoded)).filter(|nodes| nodes.len() > 1).unwrap_or_default();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let share = |(node, share)| Share { node, share, answer: Answer::of(model, tree, node) };
    Path {
        conditions: merge(met).into_iter().map(check).collect(),
        outside: merge(outside).into_iter().map(check).collect(),
        no_branch: no_branch.map(check),
        node,
        answer: Answer::of(model, tree, node),
        exemplar: Exemplar::of(model, tree, node),
        blend: shares.into_iter().map(share).collect(),
    }
}

fn reasons(model: &Model, paths: &[Path]) -> Vec<String> {
    let (tree, path) = (&*model.trees()[0], &paths[0]);
    let mut reasons = Vec::new();
    if has_votes(model) {
        reasons.push(
            "The forest averages its trees' probabilities, so they may differ from the shares of the votes."
                .into(),
        );
    } else {
        reasons.extend(notes::on_ensemble(model));
    }
    if matches!(tree.rule(path.node), Rule::Nearest(_)) {
        reasons
            .push(format!("{}, and the winner answers with its label and its confidence.", notes::NEAREST));
    } else if let Some(shrinkage) = notes::on_estimates(model, tree) {
        reasons.push(shrinkage);
    } else if paths.len() == 1
        && path.answer.value().is_none()
        && !answers_with_shares(model, tree, path.node)
    {
        reasons.push(
            "Probabilities are the learner's own estimate for the node, not the counts' shares.".into(),
        );
    }
    if paths.iter().any(|path| !path.blend.is_empty()) {
        let width = model.blend_width().unwrap_or(0.0);
        reasons.push(format!(
            "The row is near a threshold, so nodes on both sides share the answer (blend={width})."
        ));
    }
    reasons.extend(notes::on_model(model));
    reasons
}

fn answers_with_shares(model: &Model, tree: &dyn AnyTree, at: NodeId) -> bool {
    let (counts, probabilities) = (tree.answers().stats(at).counts(), answer::values(model, tree, at));
    let total = tree_core::tree::total_weight(counts);
    total > 0.0
        && counts
            .iter()
            .all(|count| (probabilities[count.class as usize] - count.weight / total).abs() < 1e-9)
}
