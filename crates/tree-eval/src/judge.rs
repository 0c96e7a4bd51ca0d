//! From a fitted model and test rows to scores and predictions.

use std::ops::Range;
use std::time::Instant;

use ndarray::{ArrayView2, Axis};
use tree_core::model::Prediction;
use tree_core::tree::{AnyTree, NodeId, Rule, Step};
use tree_core::{Dataset, Model, Result};

use crate::quality::Losses;
use crate::{MOST_CLASSES_KEPT, Measure, Predictions, Scores, Truth};

/// With many classes, the most probabilities that are held at once.
const BLOCK_CELLS: usize = 1 << 22;

/// Every measure of quality, the time that `answer` took, and what a record keeps of its answers.
pub(crate) fn judge(
    test: &Dataset,
    answer: impl Fn(Range<usize>) -> Result<Prediction>,
) -> Result<(Scores, Predictions)> {
    let (truth, n_rows, n_classes) = (Truth::of(test), test.n_rows(), test.schema().classes.len());
    let keeps_all = n_classes <= MOST_CLASSES_KEPT;
    let block_rows = if keeps_all { n_rows } else { BLOCK_CELLS / n_classes };
    let blocks = || (0..n_rows).step_by(block_rows).map(|start| start..n_rows.min(start + block_rows));
    let mut kept = Predictions {
        rows: (0..n_rows).map(|row| test.row_number(row)).collect(),
        truth: test.labels().to_vec(),
        weights: test.weights().map(<[f64]>::to_vec),
        ..Predictions::default()
    };
    let (mut losses, mut seconds, mut only_block) = (Losses::new(&truth), 0.0, None);
    for block in blocks() {
        let start = Instant::now();
        let Prediction { classes, probabilities } = answer(block.clone())?;
        seconds += start.elapsed().as_secs_f64();
        losses.add(probabilities.view());
        if keeps_all {
            kept.probabilities.extend(&probabilities);
        } else {
            for ((row, &label), &class) in probabilities.outer_iter().zip(&kept.truth[block]).zip(&classes) {
                kept.probabilities.extend([row[label as usize], row[class as usize]]);
            }
        }
        kept.predicted.extend(classes);
        only_block = (n_rows <= block_rows).then_some(probabilities);
    }
    let mut scores = truth.score_classes(&kept.predicted);
    let mut ranking = losses.finish(&mut scores);
    for block in blocks() {
        let again = || answer(block).map(|prediction| prediction.probabilities);
        ranking.add(only_block.take().map_or_else(again, Ok)?.view());
    }
    ranking.finish(&mut scores);
    scores.set(Measure::PredictSeconds, seconds);
    Ok((scores, kept))
}

/// [`judge`] for a model, where `rows` are the cells of `test` as the model reads them.
pub(crate) fn judge_model(
    model: &Model,
    rows: ArrayView2<'_, f64>,
    test: &Dataset,
) -> Result<(Scores, Predictions)> {
    judge(test, |block| model.predict_both(rows.slice_axis(Axis(0), block.into())))
}

/// Adds those of the `wanted` measures that describe the model itself.
pub(crate) fn describe(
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
    let intervals = |at| if let Rule::Contest(intervals) = tree.rule(at) { intervals.len() } else { 0 };
    let cost = |at: NodeId| match tree.rule(at) {
        Rule::Leaf => 0,
        Rule::Test(_) => 1,
        Rule::Contest(own) => {
            tree.children(at).map(intervals).sum::<usize>() + if at == 0 { own.len() } else { 0 }
        }
    };
    (0..tree.n_nodes() as NodeId).map(cost).collect()
}
