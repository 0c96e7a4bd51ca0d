//! Export to ONNX.
//!
//! Each tree is one tree operator that gives the number of a row's answer, which is then looked up in a table of
//! doubles. Adding those in member order repeats the model's own arithmetic, so even tied forests agree with it.

mod builder;
mod combine;
mod lower;
mod proto;

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hasher};

use prost::Message;
use tree_core::data::ClassId;
use tree_core::limits::Limit;
use tree_core::tree::{AnyTree, NodeId};
use tree_core::{Model, Result};

use self::builder::Builder;
use self::lower::{Node, lower};
use self::proto::{Attribute, DOUBLE, Graph, ML, STRING, Tensor};
use crate::answer::{self, is_boosted};
use crate::notes;

const SMALLER: &str = "fit fewer or smaller trees";
/// The tree operator gives single-precision numbers.
const ANSWERS: Limit = Limit { what: "distinct answers", most: 1 << 24, remedy: SMALLER };
/// Protocol buffers hold no more.
const BYTES: Limit = Limit { what: "bytes of ONNX", most: i32::MAX as usize, remedy: SMALLER };

/// The bytes of an ONNX file that predicts exactly as `model` does.
///
/// It has one input per column, under the column's name: a vector of doubles in which NaN is a missing value, or for
/// categories a vector of strings in which `""` is a missing value. Its outputs are `label` and `probabilities`,
/// or for a number `prediction`. Models that blend, or that route by nearness, are refused.
pub fn to_onnx(model: &Model) -> Result<Vec<u8>> {
    notes::check_one_path(model, "ONNX")?;
    let (features, classes) = (&model.schema().features, &model.schema().classes);
    let trees: Vec<_> = model.trees().iter().map(|tree| lower(model, &**tree)).collect::<Result<_>>()?;
    let column = |node: &Node| if let Node::Compare { column, .. } = node { Some(*column) } else { None };
    let mut used: Vec<usize> =
        trees.iter().flatten().filter_map(column).collect::<BTreeSet<_>>().into_iter().collect();
    if used.is_empty() {
        // Even a lone leaf needs a column to count the rows by.
        used.push(0);
    }

    let mut builder = Builder::new(features)?;
    let cells = builder.cells(used.iter().map(|&column| &features[column]))?;
    let mut answers = Answers::default();
    let mut picks = Vec::new();
    for (tree, nodes) in model.trees().iter().zip(trees) {
        let attributes = tree_attributes(&nodes, &used, |at| answers.number(model, &**tree, at))?;
        picks.push(builder.answer_numbers(&cells, attributes));
    }
    let n_answers = answers.classes.len();
    let mut table = Tensor::doubles(answers.values);
    table.dims = vec![n_answers as i64, table.dims[0] / n_answers as i64];
    let table = builder.constant(table);
    let values: Vec<_> = picks.iter().map(|pick| builder.op("Gather", &[&table, pick], [])).collect();
    let prediction = builder.combined(model.combination(), &values);

    if classes.is_empty() {
        let prediction = builder.vector(&prediction);
        builder.output("prediction", &prediction, DOUBLE, None);
        return file(model, builder.graph);
    }
    let class = if picks.len() == 1 && !is_boosted(model) {
        let own_classes = builder.constant(Tensor::ints(&answers.classes));
        builder.op("Gather", &[&own_classes, &picks[0]], [])
    } else {
        builder.decided(model.operating_point(), &prediction)
    };
    let names = builder.constant(Tensor::strings(classes));
    let label = builder.op("Gather", &[&names, &class], []);
    builder.output("label", &label, STRING, None);
    builder.output("probabilities", &prediction, DOUBLE, Some(classes.len()));
    file(model, builder.graph)
}

fn file(model: &Model, graph: Graph) -> Result<Vec<u8>> {
    let classes = serde_json::Value::from(&model.schema().classes[..]).to_string();
    let properties = [("learner", notes::learner(model)), ("classes", classes)];
    let file = proto::Model {
        ir_version: 8,
        producer_name: "treebench".to_owned(),
        producer_version: env!("CARGO_PKG_VERSION").to_owned(),
        graph: Some(graph),
        opset_import: [("", 17), (ML, 3)]
            .map(|(domain, version)| proto::Opset { domain: domain.into(), version })
            .into(),
        metadata_props: properties.map(|(key, value)| proto::Property { key: key.into(), value }).into(),
    };
    BYTES.check(file.encoded_len())?;
    Ok(file.encode_to_vec())
}

/// The distinct answers of all trees. Without shrinkage most leaves are pure, so there are few.
#[derive(Default)]
struct Answers {
    /// The first answer of each class and hash, which spares a second copy of the values.
    numbers: HashMap<(ClassId, u64), usize>,
    classes: Vec<i64>,
    values: Vec<f64>,
}

impl Answers {
    fn number(&mut self, model: &Model, tree: &dyn AnyTree, at: NodeId) -> Result<usize> {
        let class = if is_boosted(model) { 0 } else { model.class_at(tree, at) };
        let values = answer::values(model, tree, at);
        let (mut hasher, next) = (DefaultHasher::new(), self.classes.len());
        values.iter().for_each(|value| hasher.write_u64(value.to_bits()));
        let first = *self.numbers.entry((class, hasher.finish())).or_insert(next);
        if self.values[first * values.len()..].starts_with(&values) {
            return Ok(first);
        }
        self.classes.push(class.into());
        self.values.extend(values);
        ANSWERS.check(self.classes.len())?;
        BYTES.check(size_of_val(&self.values[..]))?;
        Ok(next)
    }
}

fn tree_attributes(
    nodes: &[Node],
    used: &[usize],
    mut answer: impl FnMut(NodeId) -> Result<usize>,
) -> Result<Vec<Attribute>> {
    let (mut leaves, mut thresholds, mut modes) = (Vec::new(), Vec::new(), Vec::new());
    let mut fields: Vec<[usize; 4]> = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let (mode, threshold, own) = match *node {
            Node::Leaf(node) => {
                leaves.push((at, answer(node)?));
                ("LEAF", 0.0, [0; 4])
            }
            Node::Compare { column, at_most, missing, yes, no } => (
                "BRANCH_LEQ",
                at_most,
                [used.partition_point(|&other| other < column), missing.into(), yes, no],
            ),
        };
        modes.push(mode);
        thresholds.push(threshold);
        fields.push(own);
    }
    let field = |name, at: usize| Attribute::ints(name, fields.iter().map(|own| own[at]));
    Ok(vec![
        Attribute::int("n_targets", 1),
        Attribute::ints("nodes_treeids", nodes.iter().map(|_| 0)),
        Attribute::ints("nodes_nodeids", 0..nodes.len()),
        Attribute::strings("nodes_modes", modes.into_iter()),
        Attribute::tensor("nodes_values_as_tensor", Tensor::doubles(thresholds)),
        field("nodes_featureids", 0),
        field("nodes_missing_value_tracks_true", 1),
        field("nodes_truenodeids", 2),
        field("nodes_falsenodeids", 3),
        Attribute::ints("target_treeids", leaves.iter().map(|_| 0)),
        Attribute::ints("target_ids", leaves.iter().map(|_| 0)),
        Attribute::ints("target_nodeids", leaves.iter().map(|leaf| leaf.0)),
        Attribute::floats("target_weights", leaves.iter().map(|leaf| leaf.1 as f32)),
    ])
}
