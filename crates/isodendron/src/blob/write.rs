//! From a model to a blob's bytes.

use std::fmt::Display;

use tree_core::tree::{AnyTree, LeafDistribution, NodeId, Rule, Splits, Tree};
use tree_core::{Error, Model, Result};

use super::{Blob, FIELDS, MAGIC, RECORD_BYTES, VERSION};
use crate::integers::{equality, integer};
use crate::modes::heaviest;
use crate::update::{learner_of, trees_of};
use crate::{Isodendron, Modes};

fn unfit(what: impl Display, remedy: &str) -> Error {
    Error::model(format!("isodendron's own format cannot hold {what}; {remedy}"))
}

const USE_PUBLISHED: &str = "fit isodendron:preset=published on whole numbers without missing values";

impl Blob<'_> {
    /// The blob of one isodendron tree that tests integers for equality and has integer labels and counts.
    /// Any other model is refused, with the reason.
    pub fn encode(model: &Model) -> Result<Vec<u8>> {
        let (learner, tree) = sole_tree(model)?;
        if model.operating_point().is_some() {
            return Err(unfit("a threshold or costs", "fit the model without them"));
        }
        let label = |name: &String| {
            let label = name.parse().ok().filter(|label: &i32| label.to_string() == *name);
            label.ok_or_else(|| unfit(format_args!("the label {name:?}"), "use 32-bit integers as labels"))
        };
        let labels: Vec<i32> = model.schema().classes.iter().map(label).collect::<Result<_>>()?;
        let whole = |weight: f64| {
            integer(weight)
                .map(i32::cast_unsigned)
                .ok_or_else(|| unfit(format_args!("the count {weight}"), "counts must be 32-bit integers"))
        };

        let (modes, sizes) = (tree.distribution(), subtree_sizes(tree));
        let payload_start = (1 + tree.n_nodes()) * RECORD_BYTES;
        let mut fields: Vec<[u32; FIELDS]> = vec![[0; FIELDS]];
        let mut payload: Vec<u32> = Vec::new();
        let mut pending: Vec<NodeId> = vec![0];
        while let Some(at) = pending.pop() {
            let (is_leaf, first, second, equal_nodes) = match tree.rule(at) {
                Rule::Test(test) => {
                    let (feature, value) =
                        equality(&test).ok_or_else(|| unfit("thresholds", USE_PUBLISHED))?;
                    pending.extend(tree.children(at).rev());
                    (0, feature, value.cast_unsigned(), sizes[tree.children(at).start as usize])
                }
                _ => {
                    let (offset, counts) = (payload_start + 4 * payload.len(), modes.stats(at).counts());
                    for count in heaviest(counts, counts.len()) {
                        payload.extend([labels[count.class as usize].cast_unsigned(), whole(count.weight)?]);
                    }
                    (1, offset as u32, counts.len() as u32, 0)
                }
            };
            let summary = modes.summary(at);
            let (rows, mode_rows) = (whole(summary.rows)?, whole(summary.mode_rows)?);
            let mode = labels[summary.mode as usize].cast_unsigned();
            fields.push([is_leaf, first, second, rows, summary.classes, mode, mode_rows, equal_nodes]);
        }
        if i32::try_from(payload_start + 4 * payload.len()).is_err() {
            return Err(unfit("more than 2 GiB", "lower max_depth or max_targets"));
        }
        let p_min = modes.p_min.unwrap_or(learner.p_min);
        fields[0] = [
            MAGIC,
            VERSION,
            model.schema().features.len() as u32,
            tree.n_nodes() as u32,
            learner
                .common
                .growth
                .max_depth
                .limit()
                .and_then(|depth| depth.try_into().ok())
                .unwrap_or(u32::MAX),
            p_min.numerator,
            p_min.denominator,
            4 * payload.len() as u32,
        ];
        Ok(fields.as_flattened().iter().chain(&payload).flat_map(|field| field.to_le_bytes()).collect())
    }
}

/// Refuses whatever makes a model predict otherwise than by the mode of one leaf, reached by the cells as given.
fn sole_tree(model: &Model) -> Result<(Isodendron, &Tree<Splits, Modes>)> {
    let learner = learner_of(model).map_err(|_| unfit(&model.origin().spec.name, USE_PUBLISHED))?;
    let trees = trees_of(model).map_err(|_| unfit("a numeric target", USE_PUBLISHED))?;
    let prepared = model.tree_schema().features.iter().find(|feature| feature.is_categorical());
    Err(match (&trees[..], prepared) {
        (_, Some(column)) => {
            unfit(format_args!("the categories or bins of column {:?}", column.name), USE_PUBLISHED)
        }
        ([tree], _) if tree.distribution().shrink() > 0.0 => unfit("shrinkage", USE_PUBLISHED),
        _ if learner.common.blend > 0.0 => unfit("blending", "fit with blend=0"),
        ([tree], _) => return Ok((learner, tree)),
        _ => unfit("a forest", "fit with trees=none"),
    })
}

fn subtree_sizes(tree: &Tree<Splits, Modes>) -> Vec<u32> {
    let mut sizes = vec![1; tree.n_nodes()];
    for at in (0..sizes.len()).rev() {
        sizes[at] += tree.children(at as NodeId).map(|child| sizes[child as usize]).sum::<u32>();
    }
    sizes
}
