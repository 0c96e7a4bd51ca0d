//! Updates of a numeric target: each node's moments decay, and are merged with those of the rows that arrive.

use tree_core::ndarray::{ArrayView1, ArrayView2};
use tree_core::tree::{
    AnyTree, Estimates, LeafDistribution, Moments, NodeId, NodeStats, Router, Splits, Stats, Tree,
};
use tree_core::{Error, Learner, Model, Result};

use super::{Diagnostics, EmptiedLeaf, HEAVIEST, too_heavy};
use crate::{Decay, Isodendron};

pub fn learn(
    learner: &Isodendron,
    model: &Model,
    rows: ArrayView2<'_, f64>,
    targets: &[f64],
    weights: Option<&[f64]>,
) -> Result<(Model, Diagnostics)> {
    let kept = match learner.decay {
        Decay::None => 1.0,
        Decay::Factor(factor) => factor,
        Decay::Stored => {
            return Err(Error::usage(
                "decay=stored lowers class counts, and a number has none; use none or a factor",
            ));
        }
    };
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row] * model.weight_scale());
    let arrivals: Vec<_> = (0..targets.len())
        .map(|row| Moments { weight: weight(row), mean: targets[row], squared_error: 0.0 })
        .collect();
    let mut diagnostics = Diagnostics {
        rows: arrivals.iter().filter(|row| row.weight > 0.0).count(),
        ..Diagnostics::default()
    };
    let (leaves, mut trees) = (model.apply(rows)?, Vec::new());
    for (tree, leaves) in model.trees().iter().zip(leaves.columns()) {
        let tree =
            tree.downcast().ok_or_else(|| Error::model("this model does not hold isodendron's means"))?;
        let estimates = absorb(tree, kept, &by_node(tree, leaves, &arrivals), &mut diagnostics)?;
        trees.push(Box::new(Tree::new(tree.router().clone(), estimates)?) as Box<dyn AnyTree>);
    }
    Ok((model.updated((learner as &dyn Learner).origin(true), Vec::new(), trees)?, diagnostics))
}

/// The moments of the rows that pass through each node.
fn by_node(tree: &Tree<Splits, Estimates>, leaves: ArrayView1<'_, NodeId>, rows: &[Moments]) -> Vec<Moments> {
    let mut moments = vec![Moments::default(); tree.n_nodes()];
    for (&leaf, &row) in leaves.iter().zip(rows) {
        moments[leaf as usize] = moments[leaf as usize].merged(row);
    }
    for at in (0..tree.n_nodes()).rev() {
        moments[at] =
            tree.children(at as NodeId).fold(moments[at], |sum, child| sum.merged(moments[child as usize]));
    }
    moments
}

/// The values of `tree` after each node has `kept` a share of its weight, and taken in its `arrivals`.
fn absorb(
    tree: &Tree<Splits, Estimates>,
    kept: f64,
    arrivals: &[Moments],
    diagnostics: &mut Diagnostics,
) -> Result<Estimates> {
    let (old, mut moments) = (tree.distribution(), Vec::with_capacity(arrivals.len()));
    for (&arrived, at) in arrivals.iter().zip(0..) {
        let before = if let Stats::Moments(own) = old.stats(at) { own } else { Moments::default() };
        let faded =
            Moments { weight: before.weight * kept, squared_error: before.squared_error * kept, ..before };
        let after = faded.merged(arrived);
        if after.weight >= HEAVIEST {
            return Err(too_heavy());
        }
        if tree.children(at).is_empty() {
            let decay = before.weight - faded.weight;
            diagnostics.leaves += 1;
            diagnostics.decayed += usize::from(decay > 0.0);
            diagnostics.largest_decay = diagnostics.largest_decay.max(decay);
            let emptied = EmptiedLeaf {
                node: at,
                rows_before: before.weight,
                counts_before: 0,
                decay,
                rows_after: 0.0,
            };
            diagnostics.emptied.extend((after.weight == 0.0).then_some(emptied));
        }
        moments.push(after);
    }
    if moments[0].weight == 0.0 {
        return Err(Error::data("the decay leaves no old rows, and no new row has a positive weight"));
    }
    Ok(Estimates::new(tree.router().nodes(), NodeStats::Moments(moments), 1, old.shrink(), old.criterion()))
}
