//! The measures that describe a model, and not its predictions.

use ndarray::ArrayView2;
use tree_core::tree::{AnyTree, NodeId, Rule, Step};
use tree_core::{Model, Result};

use super::measure::{Measure, Scores};

/// Adds those of the `wanted` measures that describe the model itself.
pub(crate) fn measure_size(
    model: &Model,
    rows: ArrayView2<'_, f64>,
    wanted: &[Measure],
    scores: &mut Scores,
) -> Result<()> {
    let size = std::cell::LazyCell::new(|| model.size());
    for &measure in wanted {
        let value = match measure {
            Measure::Leaves => size.leaves as f64,
            Measure::Nodes => size.nodes as f64,
            Measure::Size => size.conditions as f64,
            Measure::Depth => size.depth as f64,
            Measure::Conditions => conditions(model, rows)?,
            Measure::ModelBytes => model.to_bytes()?.len() as f64,
            _ => continue,
        };
        scores.set(measure, value);
    }
    Ok(())
}

/// The mean number of conditions on a row's path, summed over a forest's trees.
fn conditions(model: &Model, rows: ArrayView2<'_, f64>) -> Result<f64> {
    let costs: Vec<_> = model.trees().iter().map(|tree| step_costs(&**tree)).collect();
    let mut total = 0;
    for row in rows.outer_iter() {
        let row = model.encode_row(&row.to_vec())?;
        for (tree, costs) in model.trees().iter().zip(&costs) {
            let mut step = Step::Down(0);
            while let Step::Down(at) = step {
                total += costs[at as usize];
                step = tree.step(at, &row);
            }
        }
    }
    Ok(total as f64 / rows.nrows() as f64)
}

/// What a step from each node checks: one test, or the intervals of the boxes that the row has not met yet.
fn step_costs(tree: &dyn AnyTree) -> Vec<usize> {
    let intervals = |at| if let Rule::Nearest(intervals) = tree.rule(at) { intervals.len() } else { 0 };
    let cost = |at: NodeId| match tree.rule(at) {
        Rule::Leaf => 0,
        Rule::Test(_) => 1,
        Rule::Nearest(own) => {
            tree.children(at).map(intervals).sum::<usize>() + if at == 0 { own.len() } else { 0 }
        }
    };
    (0..tree.n_nodes() as NodeId).map(cost).collect()
}
