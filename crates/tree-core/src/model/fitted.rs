//! A fitted model: its trees, how they are combined, and all that it needs to read rows.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::bytewise::BytewiseTrees;

use crate::data::{Encoder, Feature, Schema};
use crate::model::{Blend, Combination, OperatingPoint};
use crate::params::Spec;
use crate::tree::{AnyTree, NodeId};
use crate::{Error, Result};

const WEIGHT_SCALE: &str = "weight_scale";

/// The result of fitting. Clones share their trees.
#[derive(Clone)]
pub struct Model {
    pub(crate) origin: Arc<Origin>,
    pub(crate) schema: Arc<Schema>,
    pub(crate) encoder: Option<Arc<Encoder>>,
    pub(crate) blend: Option<Blend>,
    pub(crate) trees: Vec<Arc<dyn AnyTree>>,
    pub(crate) combination: Combination,
    pub(crate) operating_point: Option<OperatingPoint>,
    /// A quicker form of a sum of trees, made when a batch first needs it.
    pub(crate) bytewise: Arc<OnceLock<Option<BytewiseTrees>>>,
    pub(crate) out_of_bag_score: Option<f64>,
    pub(crate) missing_spellings: Vec<String>,
    pub(crate) metadata: BTreeMap<String, String>,
}

/// What made a model, as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The learner, its preset, and the parameters that differ from that.
    pub spec: Spec,
    /// The learner, its preset, and every parameter that had an effect.
    pub full_spec: Spec,
    /// Whether the trees are of the learner's own kind, which only its crate can load.
    pub(crate) has_own_tree_kind: bool,
}

/// How large a model is. An ensemble's counts are summed, and its depth is its deepest tree's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// All nodes.
    pub nodes: usize,
    /// Nodes where training rows stop: leaves, or clusters that compete with their children.
    pub leaves: usize,
    /// The most edges from the root to a node.
    pub depth: usize,
    /// The conditions that a reader must take in; see [`Test::size`](crate::tree::Test::size).
    pub conditions: usize,
}

impl Model {
    /// The mean of `trees`, which read rows as they are given.
    pub(crate) fn new(origin: Arc<Origin>, schema: Arc<Schema>, trees: Vec<Arc<dyn AnyTree>>) -> Self {
        let (encoder, blend, combination, out_of_bag_score, missing_spellings, metadata) = Default::default();
        Self {
            origin,
            schema,
            encoder,
            blend,
            trees,
            combination,
            operating_point: None,
            bytewise: Arc::default(),
            out_of_bag_score,
            missing_spellings,
            metadata,
        }
    }

    /// A model of one tree that was not fitted here, such as one read from another program's file.
    pub fn from_tree(origin: Origin, schema: Schema, tree: Box<dyn AnyTree>) -> Result<Self> {
        schema.check()?;
        Ok(Self::new(origin.into(), Arc::new(schema), vec![tree.into()]))
    }

    /// This model after learning more: the same columns, with other trees and perhaps more classes.
    pub fn updated(
        &self,
        origin: Origin,
        classes: Vec<String>,
        trees: Vec<Box<dyn AnyTree>>,
    ) -> Result<Self> {
        if trees.len() != self.trees.len() {
            return Err(Error::usage("an update must keep the number of trees"));
        }
        let schema = Schema { classes, ..Schema::clone(&self.schema) };
        schema.check()?;
        Ok(Self {
            operating_point: OperatingPoint::of(&origin.full_spec, &schema.classes)?,
            origin: origin.into(),
            encoder: self.encoder().map(|encoder| Arc::new(encoder.with_classes(schema.classes.clone()))),
            schema: Arc::new(schema),
            blend: self.blend.as_ref().map(|blend| Blend::new(blend.width, blend.knots.clone(), trees.len())),
            trees: trees.into_iter().map(Arc::from).collect(),
            out_of_bag_score: None,
            bytewise: Arc::default(),
            ..self.clone()
        })
    }

    /// The learner and the parameters that made the model.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The columns that the model takes, with the categories numbered as the caller had them; and its classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether a cell is a category that no training row had.
    pub fn is_unseen(&self, feature: usize, cell: f64) -> bool {
        let Some(names) = self.schema.features[feature].categories().filter(|_| !cell.is_nan()) else {
            return false;
        };
        match self.encoder().and_then(|encoder| encoder.category_map(feature)) {
            Some(map) => map.code(cell).is_none(),
            None => !(0.0..names.len() as f64).contains(&cell),
        }
    }

    /// The columns that were passed over because no category had more than one row.
    pub fn passed_over(&self) -> impl Iterator<Item = &Feature> {
        let map = |at| self.encoder().and_then(|encoder| encoder.category_map(at));
        let features = self.schema.features.iter().enumerate();
        features
            .filter(move |&(at, _)| map(at).is_some_and(|map| map.pool() == Some(0)))
            .map(|(_, feature)| feature)
    }

    /// What is done to rows before the trees see them, if anything.
    pub fn encoder(&self) -> Option<&Encoder> {
        self.encoder.as_deref()
    }

    /// The columns that the trees' rules and exemplars refer to.
    pub fn tree_schema(&self) -> &Schema {
        self.encoder().map_or(&self.schema, Encoder::schema)
    }

    /// The one tree, or an ensemble's members.
    pub fn trees(&self) -> &[Arc<dyn AnyTree>] {
        &self.trees
    }

    /// How the trees' values become a prediction.
    pub fn combination(&self) -> &Combination {
        &self.combination
    }

    /// The width of soft routing, if the model blends.
    pub fn blend_width(&self) -> Option<f64> {
        self.blend.as_ref().map(|blend| blend.width)
    }

    /// A forest's accuracy on training rows, each predicted by the members that did not draw it. It is there if
    /// [`FitOptions::out_of_bag`](crate::train::FitOptions::out_of_bag) asked for it.
    pub fn out_of_bag_accuracy(&self) -> Option<f64> {
        self.out_of_bag_score.filter(|_| !self.schema.is_regression())
    }

    /// The same for a numeric target: the share of its variance that is explained.
    pub fn out_of_bag_r2(&self) -> Option<f64> {
        self.out_of_bag_score.filter(|_| self.schema.is_regression())
    }

    /// Records what stood for a missing value in the training file, such as `-999`, so that later files are read alike.
    pub fn with_missing_spellings(self, missing_spellings: Vec<String>) -> Self {
        Self { missing_spellings, ..self }
    }

    /// See [`with_missing_spellings`](Self::with_missing_spellings).
    pub fn missing_spellings(&self) -> &[String] {
        &self.missing_spellings
    }

    /// Adds a note that is saved with the model, such as how its training file was read.
    pub fn with_metadata(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// See [`with_metadata`](Self::with_metadata).
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    /// What the training rows' weights were multiplied by, if the target is a number. Later rows need the same.
    pub fn weight_scale(&self) -> f64 {
        self.metadata
            .get(WEIGHT_SCALE)
            .and_then(|scale| scale.parse().ok())
            .filter(|&scale| scale > 0.0)
            .unwrap_or(1.0)
    }

    pub(crate) fn set_weight_scale(&mut self, scale: f64) {
        if scale != 1.0 && self.schema.is_regression() {
            self.metadata.insert(WEIGHT_SCALE.to_owned(), scale.to_string());
        }
    }

    /// Counts nodes, leaves, levels and conditions.
    pub fn size(&self) -> Size {
        let mut size = Size::default();
        for tree in &self.trees {
            let (mut level, mut depth): (std::ops::Range<NodeId>, _) = (0..1, 0);
            while !level.is_empty() {
                size.depth = size.depth.max(depth);
                size.nodes += level.len();
                let mut end = level.end;
                for at in level.clone() {
                    let (children, rule) = (tree.children(at), tree.rule(at));
                    size.leaves += usize::from(children.is_empty() || rule.keeps_rows());
                    size.conditions += rule.size();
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
        write!(f, "Model({}, {:?})", self.origin.spec, self.size())
    }
}
