//! The model file: magic, version, a JSON header, a bincode body and a CRC-32 of all before it.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::data::{Encoder, Feature, FeatureKind, Recipe, Schema};
use crate::file::atomic;
use crate::model::{Blend, Model};
use crate::params::{Registry, Spec};
use crate::tree::{AnyTree, LeafDistribution, Router, Tree, check_shape};
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"TREEBNCH";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    learner: String,
    parameters: Vec<(String, String)>,
    target: String,
    classes: Vec<String>,
    columns: Vec<StoredColumn>,
    out_of_bag_accuracy: Option<f64>,
    #[serde(rename = "gap_spellings")]
    missing_spellings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum StoredColumn {
    Numeric { name: String },
    Date { name: String },
    Categorical { name: String, categories: Vec<String> },
}

/// It holds no strings: bincode would allocate a string's claimed length before reading it.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    encoder: Option<Vec<Recipe>>,
    blend_knots: Option<Vec<Vec<(f64, f64)>>>,
    #[serde(borrow)]
    trees: Vec<&'a [u8]>,
}

impl Model {
    /// The bytes of the model's file. The same fit always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Spec { name: learner, settings: parameters } = self.learner.full_spec();
        let Schema { features, target, classes } = Schema::clone(&self.schema);
        let columns = features.into_iter().map(|Feature { name, kind }| match kind {
            FeatureKind::Numeric => StoredColumn::Numeric { name },
            FeatureKind::Date => StoredColumn::Date { name },
            FeatureKind::Categorical(categories) => StoredColumn::Categorical { name, categories },
        });
        let out_of_bag_accuracy = self.out_of_bag_accuracy;
        let header = Header {
            learner,
            parameters,
            target,
            classes,
            columns: columns.collect(),
            out_of_bag_accuracy,
            missing_spellings: self.missing_spellings.clone(),
        };
        let header = serde_json::to_vec(&header).map_err(|cause| Error::model(cause.to_string()))?;
        let trees: Vec<Vec<u8>> = self.trees.iter().map(|tree| tree.to_bytes()).collect::<Result<_>>()?;
        let body = encode(&Body {
            encoder: self.encoder().map(|encoder| encoder.recipes.clone()),
            blend_knots: self.blend.as_ref().map(|blend| blend.knots.clone()),
            trees: trees.iter().map(Vec::as_slice).collect(),
        })?;
        let mut bytes =
            [MAGIC, &VERSION.to_le_bytes()[..], &(header.len() as u64).to_le_bytes(), &header, &body]
                .concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Reads a model whose learner is in `registry`. Every part is checked, so no input can cause a crash, an
    /// endless walk or an allocation out of proportion to its length.
    pub fn from_bytes(bytes: &[u8], registry: &Registry) -> Result<Self> {
        let (header, body) = open_envelope(bytes)?;
        let header: Header = serde_json::from_slice(header).map_err(damaged)?;
        let (body, _): (Body<'_>, _) =
            bincode::serde::borrow_decode_from_slice(body, CONFIG).map_err(damaged)?;
        let learner =
            registry.build(&Spec { name: header.learner, settings: header.parameters }).map_err(|cause| {
                Error::model(format!(
                    "{cause}; the model may come from a newer release, or from another program"
                ))
            })?;
        let features = header.columns.into_iter().map(|column| match column {
            StoredColumn::Numeric { name } => Feature::numeric(name),
            StoredColumn::Date { name } => Feature { name, kind: FeatureKind::Date },
            StoredColumn::Categorical { name, categories } => Feature::categorical(name, categories),
        });
        let schema = Schema { features: features.collect(), target: header.target, classes: header.classes };
        schema.check().map_err(damaged)?;
        let encoder =
            body.encoder.map(|recipes| Encoder::new(recipes, &schema)).transpose().map_err(damaged)?;
        let tree_schema = encoder.as_ref().map_or(&schema, Encoder::schema);
        let blend = body.blend_knots.map(|knots| Blend::new(learner.common(), knots));
        if blend.as_ref().is_some_and(|blend| !blend.is_valid(tree_schema.features.len())) {
            return Err(damaged("the quantiles for blending do not fit the columns"));
        }
        if body.trees.len() != learner.common().trees.unwrap_or(1) {
            return Err(damaged("it has the wrong number of trees"));
        }
        let load = |bytes: &&[u8]| (learner.kind().load)(bytes, tree_schema).map_err(damaged);
        let trees = body.trees.iter().map(load).collect::<Result<_>>()?;
        let (schema, encoder) = (Arc::new(schema), encoder.map(Arc::new));
        Ok(Self {
            learner,
            schema,
            encoder,
            blend,
            trees,
            out_of_bag_accuracy: header.out_of_bag_accuracy,
            missing_spellings: header.missing_spellings,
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

/// Checks magic, checksum and version, and returns the header and the body.
fn open_envelope(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    if !bytes.starts_with(MAGIC) {
        return Err(Error::model("this is not a treebench model; make one with `treebench fit`"));
    }
    let cut_short = || damaged("it is cut short");
    let (content, checksum) = bytes.split_last_chunk().ok_or_else(cut_short)?;
    if crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
        return Err(damaged("its checksum is wrong"));
    }
    let (version, rest) =
        content.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or_else(cut_short)?;
    match u32::from_le_bytes(*version) {
        VERSION => {}
        0 => return Err(damaged("its format version is 0")),
        newer => {
            return Err(Error::model(format!(
                "the model is in format {newer}, from a newer release; this one reads up to {VERSION}, so upgrade"
            )));
        }
    }
    let (length, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let length = usize::try_from(u64::from_le_bytes(*length)).map_err(damaged)?;
    rest.split_at_checked(length).ok_or_else(cut_short)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::model(format!("the model file is damaged ({cause}); restore it from a copy, or fit it again"))
}

const CONFIG: bincode::config::Configuration = bincode::config::standard();

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    bincode::serde::encode_to_vec(value, CONFIG).map_err(|cause| Error::model(cause.to_string()))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let decoded = bincode::serde::borrow_decode_from_slice(bytes, CONFIG);
    decoded.map(|(value, _)| value).map_err(|cause| Error::model(cause.to_string()))
}

pub(crate) type LoadTree = fn(&[u8], &Schema) -> Result<Arc<dyn AnyTree>>;

pub(crate) fn load_tree<R: Router, D: LeafDistribution>(
    bytes: &[u8],
    schema: &Schema,
) -> Result<Arc<dyn AnyTree>> {
    let (router, answers) = decode(bytes)?;
    let router = R::restore(router, schema)?;
    check_shape(router.nodes())?;
    let answers = D::restore(answers, router.nodes(), schema)?;
    Ok(Arc::new(Tree::new(router, answers)?))
}
