//! What one node says: a class, a number, or an amount that a boosted model adds to a score.

use serde::Serialize;
use tree_core::Model;
use tree_core::model::Aggregate;
use tree_core::tree::{AnyTree, NodeId, Stats};

use crate::parts::Named;
use crate::wording::{amount, label, number, rough, signed};

/// A node's answer, and the training rows behind it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// In a tree of classes.
    Class {
        /// The class that the node would predict alone.
        class: String,
        /// Its training rows.
        counts: Named<f64>,
        /// Its probabilities.
        probabilities: Named<f64>,
    },
    /// In a tree of numbers.
    Number {
        /// What the node predicts.
        value: f64,
        /// Its training rows.
        count: f64,
        /// The mean of their targets.
        mean: f64,
        /// The standard deviation of their targets.
        sd: f64,
    },
    /// In a boosted model.
    Score {
        /// What the node adds to the score.
        value: f64,
        /// Its training rows.
        count: f64,
    },
}

impl Answer {
    pub(crate) fn of(model: &Model, tree: &dyn AnyTree, at: NodeId) -> Self {
        let values = values(model, tree, at);
        match tree.answers().stats(at) {
            Stats::Classes(_) => Self::Class {
                class: model.schema().classes[model.class_at(tree, at) as usize].clone(),
                counts: Named::counts(model, tree, at),
                probabilities: Named::by_class(model, values),
            },
            Stats::Moments(moments) if is_boosted(model) => {
                Self::Score { value: values[0], count: moments.weight }
            }
            Stats::Moments(moments) => Self::Number {
                value: values[0],
                count: moments.weight,
                mean: moments.mean,
                sd: (moments.squared_error / moments.weight).max(0.0).sqrt(),
            },
        }
    }

    /// The number, unless the answer is a class.
    pub(crate) fn value(&self) -> Option<f64> {
        match self {
            Self::Class { .. } => None,
            Self::Number { value, .. } | Self::Score { value, .. } => Some(*value),
        }
    }

    /// The class or the rounded number, unquoted.
    pub(crate) fn headline(&self) -> String {
        match self {
            Self::Class { class, .. } => class.clone(),
            Self::Number { value, .. } => amount(*value),
            Self::Score { value, .. } => signed(*value),
        }
    }

    /// The probability of the class, such as `p 0.9`.
    pub(crate) fn confidence(&self) -> Option<String> {
        let Self::Class { class, probabilities, .. } = self else { return None };
        let own = probabilities.0.iter().find(|(name, _)| name == class);
        Some(format!("p {}", rough(own.map_or(0.0, |(_, probability)| *probability))))
    }

    /// The training rows in brief: `{a: 3, b: 1}`, or `mean 4.5, sd 0.2`.
    pub(crate) fn evidence(&self) -> Option<String> {
        match self {
            Self::Class { counts, .. } => Some(counts.text(rough)),
            Self::Number { mean, sd, .. } => Some(format!("mean {}, sd {}", amount(*mean), rough(*sd))),
            Self::Score { .. } => None,
        }
    }

    /// The weight of the training rows.
    pub(crate) fn count(&self) -> f64 {
        match self {
            Self::Class { counts, .. } => counts.total(),
            Self::Number { count, .. } | Self::Score { count, .. } => *count,
        }
    }

    /// All of it, to the last digit, as a rule ends.
    pub(crate) fn exact(&self) -> String {
        match self {
            Self::Class { class, counts, probabilities } => {
                format!("{}  counts {}  p {}", label(class), counts.text(number), probabilities.text(number))
            }
            &Self::Number { value, count, mean, sd } => {
                let [value, count, mean, sd] = [value, count, mean, sd].map(number);
                format!("{value}  count {count}  mean {mean}  sd {sd}")
            }
            Self::Score { value, count } => format!("{}  count {}", number(*value), number(*count)),
        }
    }
}

pub fn is_boosted(model: &Model) -> bool {
    model.combination().aggregate == Aggregate::Sum
}

/// A node's probabilities, or its one number.
pub fn values(model: &Model, tree: &dyn AnyTree, at: NodeId) -> Vec<f64> {
    let mut values = vec![0.0; if is_boosted(model) { 1 } else { model.schema().n_outputs() }];
    tree.answers().add_value(at, 1.0, &mut values);
    values
}
