//! From probabilities to a class, where the most probable is not the one wanted.

use std::collections::BTreeMap;

use crate::data::ClassId;
use crate::model::Model;
use crate::params::{Costs, Setting, Spec, Threshold};
use crate::tree::{AnyTree, NodeId, most_probable};
use crate::{Error, Result};

/// What a model's `threshold` or `costs` come to among its classes.
#[derive(Clone, Debug, PartialEq)]
pub enum OperatingPoint {
    /// Of two classes, `class` is predicted if its probability is at least `at_least`.
    Threshold {
        /// The class.
        class: ClassId,
        /// The least probability.
        at_least: f64,
    },
    /// The first class of least expected cost is predicted.
    Costs(CostMatrix),
}

/// The cost of each kind of mistake.
#[derive(Clone, Debug, PartialEq)]
pub struct CostMatrix {
    /// Of any mistake on a row of each class.
    pub by_class: Vec<f64>,
    /// The exceptions, by true and predicted class.
    pub by_mistake: BTreeMap<(ClassId, ClassId), f64>,
}

impl CostMatrix {
    /// Refuses costs that name anything but `classes`.
    pub fn new(costs: &Costs, classes: &[String]) -> Result<Self> {
        let mut matrix = Self { by_class: vec![1.0; classes.len()], by_mistake: BTreeMap::new() };
        for (key, cost) in &costs.0 {
            // A label may hold the sign itself, as ">50K" does.
            let pair = |(at, _)| position(classes, &key[..at]).zip(position(classes, &key[at + 1..]));
            match (position(classes, key), key.match_indices('>').find_map(pair)) {
                (Some(class), _) => matrix.by_class[class as usize] = *cost,
                (None, Some(mistake)) if mistake.0 != mistake.1 => {
                    _ = matrix.by_mistake.insert(mistake, *cost)
                }
                (None, Some(_)) => {
                    return Err(Error::usage(format!("costs prices {key:?}, which is no mistake")));
                }
                (None, None) => return Err(unknown("costs", key, classes)),
            }
        }
        Ok(matrix)
    }

    /// The cost of predicting `predicted` for a row of the class `truth`, which may be one that the model never met.
    pub fn of(&self, truth: ClassId, predicted: ClassId) -> f64 {
        let usual =
            if truth == predicted { 0.0 } else { self.by_class.get(truth as usize).copied().unwrap_or(1.0) };
        self.by_mistake.get(&(truth, predicted)).copied().unwrap_or(usual)
    }

    /// A prediction saves its own probability times its cost `by_class`. These are the further terms, which exports
    /// add in the same order: the predicted class, the class whose probability counts, and its factor.
    pub fn further_savings(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.by_mistake.iter().map(|(&(truth, predicted), cost)| {
            (predicted as usize, truth as usize, self.by_class[truth as usize] - cost)
        })
    }

    fn cheapest(&self, probabilities: &[f64]) -> ClassId {
        let mut savings: Vec<f64> =
            probabilities.iter().zip(&self.by_class).map(|(p, cost)| p * cost).collect();
        for (predicted, truth, factor) in self.further_savings() {
            savings[predicted] += probabilities[truth] * factor;
        }
        most_probable(&savings)
    }
}

impl OperatingPoint {
    /// The one that a learner's settings ask for, if any.
    pub(crate) fn of(spec: &Spec, classes: &[String]) -> Result<Option<Self>> {
        let (mut threshold, mut costs) = (None::<Threshold>, Costs::default());
        for (key, setting) in [("threshold", &mut threshold as &mut dyn Setting), ("costs", &mut costs)] {
            let text = spec.get(key).unwrap_or("none");
            setting.read(text).map_err(|expected| Error::usage(format!("{key}={text}: use {expected}")))?;
        }
        let fault = match (threshold, costs.0.is_empty(), classes.len()) {
            (None, true, _) => return Ok(None),
            (_, _, 0) => "threshold and costs need classes, but the target is a number; drop them".to_owned(),
            (None, false, _) => return Ok(Some(Self::Costs(CostMatrix::new(&costs, classes)?))),
            (Some(_), false, _) => "threshold and costs both choose the class; keep one".to_owned(),
            (Some(Threshold { class, at_least }), true, 2) => {
                let named = |name: String| {
                    position(classes, &name).ok_or_else(|| unknown("threshold", &name, classes))
                };
                return Ok(Some(Self::Threshold { class: class.map_or(Ok(1), named)?, at_least }));
            }
            (Some(_), true, count) => format!("threshold needs two classes, not {count}; use costs"),
        };
        Err(Error::usage(fault))
    }
}

fn position(classes: &[String], name: &str) -> Option<ClassId> {
    classes.iter().position(|class| class == name).map(|at| at as ClassId)
}

fn unknown(key: &str, name: &str, classes: &[String]) -> Error {
    Error::usage(format!("{key} names {name:?}, but the classes are {classes:?}"))
}

impl Model {
    /// How the class is chosen, if it is not the most probable.
    pub fn operating_point(&self) -> Option<&OperatingPoint> {
        self.operating_point.as_ref()
    }

    /// The class that is predicted for these probabilities.
    pub(crate) fn decide(&self, probabilities: &[f64]) -> ClassId {
        match &self.operating_point {
            None => most_probable(probabilities),
            Some(OperatingPoint::Costs(costs)) => costs.cheapest(probabilities),
            &Some(OperatingPoint::Threshold { class, at_least }) => {
                if probabilities[class as usize] >= at_least { class } else { 1 - class }
            }
        }
    }

    /// The class that a node of one of the model's trees would give alone. The node must hold probabilities.
    pub fn class_at(&self, tree: &dyn AnyTree, at: NodeId) -> ClassId {
        if self.operating_point.is_none() {
            return tree.answers().class(at);
        }
        let mut probabilities = vec![0.0; self.schema.n_outputs()];
        tree.answers().add_value(at, 1.0, &mut probabilities);
        self.decide(&probabilities)
    }
}
