//! The measures that describe a model, and not its predictions.

use ndarray::ArrayView2;
use tree_core::data::Block;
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
    let encoded: Vec<_> =
        rows.outer_iter().map(|row| model.encode_row(&row.to_vec())).collect::<Result<_>>()?;
    let (cells, width) = (encoded.concat(), model.tree_schema().features.len());
    let mut stops = vec![0; rows.nrows()];
    let of_tree = |tree: &dyn AnyTree| {
        let costs = step_costs(tree);
        let walk = |row: &[f64]| {
            let down =
                |&at: &NodeId| if let Step::Down(child) = tree.step(at, row) { Some(child) } else { None };
            std::iter::successors(Some(0), down).map(|at| costs[at as usize]).sum::<usize>()
        };
        // Routing in batches is far quicker, and mostly a row's stop tells its path.
        let mut to_stop = costs.clone();
        for at in 0..tree.n_nodes() {
            tree.children(at as NodeId).for_each(|child| to_stop[child as usize] += to_stop[at]);
        }
        tree.route(Block::F64(&cells), width, &mut stops);
        let asks_tests = matches!(tree.rule(0), Rule::Test(_));
        let is_told = |stop: NodeId| asks_tests && stop != 0;
        stops
            .iter()
            .zip(&encoded)
            .map(|(&stop, row)| if is_told(stop) { to_stop[stop as usize] } else { walk(row) })
            .sum::<usize>()
    };
    Ok(model.trees().iter().map(|tree| &**tree).map(of_tree).sum::<usize>() as f64 / rows.nrows() as f64)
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
