//! Adding operators to a graph.

use std::collections::BTreeSet;

use tree_core::data::UNSEEN;
use tree_core::{Error, Feature, Result};

use super::proto::{self, Attribute, DOUBLE, Graph, INT64, ML, STRING, Tensor, ValueInfo};

/// A graph under construction, whose own values are named so that no column clashes with them.
pub struct Builder<'a> {
    pub graph: Graph,
    columns: BTreeSet<&'a str>,
}

impl<'a> Builder<'a> {
    pub fn new(features: &'a [Feature]) -> Result<Self> {
        let columns: BTreeSet<&str> = features.iter().map(|feature| &*feature.name).collect();
        if columns.contains("") {
            return Err(Error::model("ONNX inputs need names, but a column has none; name it and fit again"));
        }
        let input =
            |f: &Feature| ValueInfo::rows(&f.name, if f.names().is_some() { STRING } else { DOUBLE }, None);
        let graph = Graph {
            name: "treebench".into(),
            input: features.iter().map(input).collect(),
            ..Graph::default()
        };
        Ok(Self { graph, columns })
    }

    fn unclaimed(&self, mut name: String) -> String {
        while self.columns.contains(&*name) {
            name.push('_');
        }
        name
    }

    pub fn op(
        &mut self,
        op: &str,
        inputs: &[&str],
        attributes: impl IntoIterator<Item = Attribute>,
    ) -> String {
        let output = self.unclaimed(format!("{op}_{}", self.graph.node.len()));
        self.graph.node.push(proto::Node {
            input: inputs.iter().map(|&input| input.to_owned()).collect(),
            output: vec![output.clone()],
            op_type: op.to_owned(),
            attribute: attributes.into_iter().collect(),
            domain: if matches!(op, "LabelEncoder" | "TreeEnsembleRegressor") { ML } else { "" }.to_owned(),
        });
        output
    }

    pub fn constant(&mut self, mut tensor: Tensor) -> String {
        let name = self.unclaimed(format!("constant_{}", self.graph.initializer.len()));
        tensor.name.clone_from(&name);
        self.graph.initializer.push(tensor);
        name
    }

    pub fn output(&mut self, name: &str, value: &str, element: i32, width: Option<usize>) {
        let name = self.unclaimed(name.to_owned());
        self.graph.output.push(ValueInfo::rows(&name, element, width));
        let (input, op_type) = (vec![value.to_owned()], "Identity".to_owned());
        self.graph.node.push(proto::Node { input, output: vec![name], op_type, ..proto::Node::default() });
    }

    /// Joins columns into a matrix of doubles, with categories as their codes.
    pub fn cells(&mut self, features: impl Iterator<Item = &'a Feature>) -> Result<String> {
        let axis = self.constant(Tensor::ints(&[1]));
        let mut columns = Vec::new();
        for feature in features {
            let (name, mut column) = (&feature.name, feature.name.clone());
            if let Some(categories) = feature.names() {
                if categories.iter().any(String::is_empty) {
                    return Err(Error::model(format!(
                        "column {name:?} has the empty string as a category, which ONNX inputs use for a missing value; rename it"
                    )));
                }
                let attributes = [
                    Attribute::strings("keys_strings", categories.iter().map(String::as_str).chain([""])),
                    Attribute::floats(
                        "values_floats",
                        (0..categories.len()).map(|code| code as f32).chain([f32::NAN]),
                    ),
                    Attribute::float(
                        "default_float",
                        if feature.is_categorical() { UNSEEN as f32 } else { f32::NAN },
                    ),
                ];
                column = self.op("LabelEncoder", &[name], attributes);
                column = self.op("Cast", &[&column], [Attribute::int("to", DOUBLE.into())]);
            }
            columns.push(self.op("Unsqueeze", &[&column, &axis], []));
        }
        Ok(self.op(
            "Concat",
            &columns.iter().map(String::as_str).collect::<Vec<_>>(),
            [Attribute::int("axis", 1)],
        ))
    }

    /// Runs one tree, and gives a vector of its answers' numbers.
    pub fn answer_numbers(&mut self, cells: &str, tree: Vec<Attribute>) -> String {
        let numbers = self.op("TreeEnsembleRegressor", &[cells], tree);
        let numbers = self.op("Cast", &[&numbers], [Attribute::int("to", INT64.into())]);
        self.vector(&numbers)
    }

    /// A matrix of one column, as a vector.
    pub fn vector(&mut self, column: &str) -> String {
        let axis = self.constant(Tensor::ints(&[1]));
        self.op("Squeeze", &[column, &axis], [])
    }
}
