//! A fitted model: one tree or a forest, with all that it needs to read rows.

use std::fmt;
use std::sync::Arc;

use crate::data::{Encoder, Schema};
use crate::model::Blend;
use crate::train::AnyLearner;
use crate::tree::{AnyTree, NodeId, Rule};
use crate::{Error, Result};

/// The result of fitting. Clones share their trees.
#[derive(Clone)]
pub struct Model {
    pub(crate) learner: Box<dyn AnyLearner>,
    pub(crate) schema: Arc<Schema>,
    pub(crate) encoder: Option<Arc<Encoder>>,
    pub(crate) blend: Option<Blend>,
    pub(crate) trees: Vec<Arc<dyn AnyTree>>,
    pub(crate) out_of_bag_accuracy: Option<f64>,
    pub(crate) missing_spellings: Vec<String>,
}

/// How large a model is. A forest's nodes and leaves are summed, and its depth is its deepest tree's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// All nodes.
    pub nodes: usize,
    /// Nodes that answer training rows: leaves, or clusters that compete with their children.
    pub leaves: usize,
    /// The most edges from the root to a node.
    pub depth: usize,
}

impl Model {
    /// A model of one tree that was not fitted here, such as one read from another program's file.
    pub fn from_tree(learner: Box<dyn AnyLearner>, schema: Schema, tree: Box<dyn AnyTree>) -> Result<Self> {
        schema.check()?;
        let (schema, trees) = (Arc::new(schema), vec![tree.into()]);
        Ok(Self {
            learner,
            schema,
            encoder: None,
            blend: None,
            trees,
            out_of_bag_accuracy: None,
            missing_spellings: Vec::new(),
        })
    }

    /// This model after learning more: the same columns, with other trees and perhaps more classes.
    pub fn updated(
        &self,
        learner: Box<dyn AnyLearner>,
        classes: Vec<String>,
        trees: Vec<Box<dyn AnyTree>>,
    ) -> Result<Self> {
        if trees.len() != self.trees.len() {
            return Err(Error::usage("an update must keep the number of trees"));
        }
        let schema = Schema { classes, ..Schema::clone(&self.schema) };
        schema.check()?;
        let encoder =
            self.encoder().map(|encoder| Encoder::new(encoder.recipes.clone(), &schema)).transpose()?;
        Ok(Self {
            learner,
            schema: Arc::new(schema),
            encoder: encoder.map(Arc::new),
            blend: self.blend.as_ref().map(|blend| Blend::new(self.learner.common(), blend.knots.clone())),
            trees: trees.into_iter().map(Arc::from).collect(),
            out_of_bag_accuracy: None,
            missing_spellings: self.missing_spellings.clone(),
        })
    }

    /// The learner, with the parameters that made the model.
    pub fn learner(&self) -> &dyn AnyLearner {
        &*self.learner
    }

    /// The columns that the model takes, and its classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What is done to rows before the trees see them, if anything.
    pub fn encoder(&self) -> Option<&Encoder> {
        self.encoder.as_deref()
    }

    /// The columns that the trees' rules and exemplars refer to.
    pub fn tree_schema(&self) -> &Schema {
        self.encoder().map_or(&self.schema, Encoder::schema)
    }

    /// The one tree, or a forest's members.
    pub fn trees(&self) -> &[Arc<dyn AnyTree>] {
        &self.trees
    }

    /// A forest's accuracy on training rows, each judged by the members that did not draw it. It is there if
    /// [`FitOptions::out_of_bag`](super::FitOptions::out_of_bag) asked for it.
    pub fn out_of_bag_accuracy(&self) -> Option<f64> {
        self.out_of_bag_accuracy
    }

    /// Records what stood for a missing value in the training file, such as `-999`, so that later files are read alike.
    pub fn with_missing_spellings(self, missing_spellings: Vec<String>) -> Self {
        Self { missing_spellings, ..self }
    }

    /// See [`with_missing_spellings`](Self::with_missing_spellings).
    pub fn missing_spellings(&self) -> &[String] {
        &self.missing_spellings
    }

    /// Counts nodes, leaves and levels.
    pub fn size(&self) -> Size {
        let mut size = Size::default();
        for tree in &self.trees {
            let (mut level, mut depth): (std::ops::Range<NodeId>, _) = (0..1, 0);
            while !level.is_empty() {
                size.depth = size.depth.max(depth);
                size.nodes += level.len();
                let mut end = level.end;
                for at in level.clone() {
                    let children = tree.children(at);
                    size.leaves +=
                        usize::from(children.is_empty() || matches!(tree.rule(at), Rule::Contest(_)));
                    end += children.len() as NodeId;
                }
                (level, depth) = (level.end..end, depth + 1);
            }
        }
        size
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({}, {:?})", self.learner.spec(), self.size())
    }
}
