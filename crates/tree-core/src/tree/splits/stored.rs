//! The saved form of a node. Changing these types changes the model file format.

use serde::{Deserialize, Serialize};

use crate::tree::{Condition, Fallback, Multiway, Test, Values};

#[derive(Serialize, Deserialize)]
pub enum StoredNode {
    Leaf,
    If(StoredCondition),
    Inside(Vec<StoredCondition>),
    Multiway { feature: usize, categories: Vec<u32>, missing: Option<usize>, root_answers: bool },
}

#[derive(Serialize, Deserialize)]
pub struct StoredCondition {
    feature: usize,
    values: StoredValues,
    missing: bool,
}

#[derive(Serialize, Deserialize)]
enum StoredValues {
    Range(Option<f64>, Option<f64>),
    Equal(f64),
    OneOf(Vec<u32>),
    NoneOf(Vec<u32>),
}

impl From<Option<&Test>> for StoredNode {
    fn from(test: Option<&Test>) -> Self {
        match test.cloned() {
            None => Self::Leaf,
            Some(Test::If(condition)) => Self::If(condition.into()),
            Some(Test::Inside(conditions)) => Self::Inside(conditions.into_iter().map(Into::into).collect()),
            Some(Test::Multiway(Multiway { feature, categories, missing, fallback })) => {
                Self::Multiway { feature, categories, missing, root_answers: fallback == Fallback::Root }
            }
        }
    }
}

impl From<StoredNode> for Option<Test> {
    fn from(node: StoredNode) -> Self {
        Some(match node {
            StoredNode::Leaf => return None,
            StoredNode::If(condition) => Test::If(condition.into()),
            StoredNode::Inside(conditions) => Test::Inside(conditions.into_iter().map(Into::into).collect()),
            StoredNode::Multiway { feature, categories, missing, root_answers } => {
                let fallback = if root_answers { Fallback::Root } else { Fallback::Node };
                Test::Multiway(Multiway { feature, categories, missing, fallback })
            }
        })
    }
}

impl From<Condition> for StoredCondition {
    fn from(Condition { feature, values, missing }: Condition) -> Self {
        let values = match values {
            Values::Range { above, at_most } => StoredValues::Range(above, at_most),
            Values::Equal(value) => StoredValues::Equal(value),
            Values::OneOf(categories) => StoredValues::OneOf(categories),
            Values::NoneOf(categories) => StoredValues::NoneOf(categories),
        };
        Self { feature, values, missing }
    }
}

impl From<StoredCondition> for Condition {
    fn from(StoredCondition { feature, values, missing }: StoredCondition) -> Self {
        let values = match values {
            StoredValues::Range(above, at_most) => Values::Range { above, at_most },
            StoredValues::Equal(value) => Values::Equal(value),
            StoredValues::OneOf(categories) => Values::OneOf(categories),
            StoredValues::NoneOf(categories) => Values::NoneOf(categories),
        };
        Self { feature, values, missing }
    }
}
