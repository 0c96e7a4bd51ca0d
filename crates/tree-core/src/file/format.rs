//! The inside of a model file: a JSON header and a bincode body.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::atomic;
use super::envelope::{self, MAGIC, damaged};

use crate::data::{CategoryLists, Encoder, Feature, Recipe, Schema};
use crate::model::{Aggregate, Blend, Classifier, Combination, Model, OperatingPoint, Origin, Regressor};
use crate::params::Spec;
use crate::train::Registry;
use crate::tree::{Estimates, Splits, TreeKind};
use crate::{Error, Result};

/// The fields with defaults came with format 2.
#[derive(Serialize, Deserialize)]
struct Header {
    learner: String,
    parameters: Vec<(String, String)>,
    #[serde(default)]
    changed_parameters: Option<Vec<(String, String)>>,
    #[serde(default)]
    own_tree_kind: Option<bool>,
    target: String,
    classes: Vec<String>,
    columns: Vec<Feature>,
    #[serde(default)]
    combination: Combination,
    #[serde(rename = "out_of_bag_accuracy")]
    out_of_bag_score: Option<f64>,
    #[serde(rename = "gap_spellings")]
    missing_spellings: Vec<String>,
    #[serde(default)]
    metadata: BTreeMap<String, String>,
}

/// It holds no strings: bincode would allocate a string's claimed length before reading it.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    recipes: Option<Vec<Recipe>>,
    blend_knots: Option<Vec<Vec<(f64, f64)>>>,
    #[serde(borrow)]
    trees: Vec<&'a [u8]>,
    categories: Vec<(usize, CategoryLists)>,
}

/// The body and each tree have only gained lists at their ends, and those that a file leaves off are empty. An empty
/// list is one zero byte, and bytes past the last list are not read.
fn with_empty_lists(bytes: &[u8]) -> Vec<u8> {
    [bytes, &[0; 4]].concat()
}

impl Model {
    /// The bytes of the model's file. The same fit always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Origin { spec, full_spec, has_own_tree_kind } = Origin::clone(&self.origin);
        let Schema { features, target, classes } = Schema::clone(&self.schema);
        let header = Header {
            learner: full_spec.name,
            parameters: full_spec.settings,
            changed_parameters: Some(spec.settings),
            own_tree_kind: Some(has_own_tree_kind),
            target,
            classes,
            columns: features,
            combination: self.combination.clone(),
            out_of_bag_score: self.out_of_bag_score,
            missing_spellings: self.missing_spellings.clone(),
            metadata: self.metadata.clone(),
        };
        let trees: Vec<Vec<u8>> = self.trees.iter().map(|tree| tree.to_bytes()).collect::<Result<_>>()?;
        let (categories, recipes) = self.encoder().map(Encoder::parts).unwrap_or_default();
        let body = Body {
            recipes,
            blend_knots: self.blend.as_ref().map(|blend| blend.knots.clone()),
            trees: trees.iter().map(Vec::as_slice).collect(),
            categories,
        };
        let header = serde_json::to_vec(&header).map_err(|cause| Error::model(cause.to_string()))?;
        let body = bincode::serde::encode_to_vec(body, bincode::config::standard());
        Ok(envelope::seal(&header, &body.map_err(|cause| Error::model(cause.to_string()))?))
    }

    /// Reads a model. Only a learner with its own [kind of tree](crate::Learner::tree_kind) has to be in `registry`. Every part
    /// is checked, so no input can cause a crash, an endless walk or an allocation out of proportion to its length.
    pub fn from_bytes(bytes: &[u8], registry: &Registry) -> Result<Self> {
        let (version, header, body) = envelope::open(bytes)?;
        let header: Header = serde_json::from_slice(header).map_err(damaged)?;
        let body = if version == 1 { Cow::Owned(with_empty_lists(body)) } else { body.into() };
        let (body, _): (Body<'_>, _) =
            bincode::serde::borrow_decode_from_slice(&body, bincode::config::standard()).map_err(damaged)?;
        let (origin, kind) = origin_of(&header, registry)?;

        let schema = Schema { features: header.columns, target: header.target, classes: header.classes };
        schema.check().map_err(damaged)?;
        let encoder = Encoder::new(body.categories, body.recipes, &schema).map_err(damaged)?;
        let mut tree_schema = Cow::Borrowed(encoder.as_ref().map_or(&schema, Encoder::schema));
        if body.trees.is_empty() || !header.combination.fits(&schema) {
            return Err(damaged("its trees cannot be combined as it says"));
        }
        if header.combination.aggregate == Aggregate::Sum {
            tree_schema.to_mut().classes.clear();
        }

        let width = origin.full_spec.get("blend").and_then(|width| width.parse().ok()).unwrap_or(0.0);
        let blend = body.blend_knots.map(|knots| Blend::new(width, knots, body.trees.len()));
        if blend.as_ref().is_some_and(|blend| !blend.is_valid(tree_schema.features.len())) {
            return Err(damaged("the quantiles for blending do not fit the columns"));
        }
        let load = |bytes: &&[u8]| (kind.load)(&with_empty_lists(bytes), &tree_schema).map_err(damaged);
        let trees = body.trees.iter().map(load).collect::<Result<_>>()?;
        Ok(Self {
            operating_point: OperatingPoint::of(&origin.full_spec, &schema.classes).map_err(damaged)?,
            origin: origin.into(),
            schema: Arc::new(schema),
            encoder: encoder.map(Arc::new),
            blend,
            trees,
            combination: header.combination,
            bytewise: Arc::default(),
            out_of_bag_score: header.out_of_bag_score,
            missing_spellings: header.missing_spellings,
            metadata: header.metadata,
        })
    }

    /// Writes the model's file atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        atomic::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a model's file; see [`from_bytes`](Self::from_bytes).
    pub fn load(path: impl AsRef<Path>, registry: &Registry) -> Result<Self> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|mut file| {
            // A data file given by mistake may be huge, so the magic comes first.
            file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            if bytes == MAGIC { file.read_to_end(&mut bytes) } else { Ok(0) }
        });
        read.map_err(|cause| Error::io(path, cause))?;
        Self::from_bytes(&bytes, registry).map_err(|error| error.at(path.display()))
    }
}

impl<L: Clone + std::fmt::Display> Classifier<L> {
    /// Writes the model's file atomically. [`Learner::load`](crate::Learner::load) reads it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.model().save(path)
    }
}

impl Regressor {
    /// Writes the model's file atomically. [`Learner::load`](crate::Learner::load) reads it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.model().save(path)
    }
}

/// What made a model, and the types of its trees. Format 1 records neither the kind nor the short spec, so they are
/// taken from the registry where it knows the learner.
fn origin_of(header: &Header, registry: &Registry) -> Result<(Origin, TreeKind)> {
    let name = &header.learner;
    let full_spec = Spec { name: name.clone(), settings: header.parameters.clone() };
    let own_kind =
        registry.find(name).and_then(|learner| learner.tree_kind(&full_spec, header.classes.is_empty()));
    let own_kind = own_kind.filter(|_| header.own_tree_kind != Some(false));
    if header.own_tree_kind == Some(true) && own_kind.is_none() {
        return Err(Error::model(format!(
            "the model's trees are of a kind that only the learner {name:?} knows; load it with that learner's crate"
        )));
    }
    let spec = match &header.changed_parameters {
        Some(settings) => Spec { name: name.clone(), settings: settings.clone() },
        None => registry.build(&full_spec).map_or_else(|_| full_spec.clone(), |learner| learner.spec()),
    };
    let origin = Origin { spec, full_spec, has_own_tree_kind: own_kind.is_some() };
    Ok((origin, own_kind.unwrap_or(TreeKind::of::<Splits, Estimates>())))
}
