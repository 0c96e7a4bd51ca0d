//! Exact path-dependent SHAP values (Lundberg et al. 2018).
//!
//! The players are the caller's columns. Where a column is unknown, a row takes every branch of a test on it, in
//! proportion to the branches' covers. If each column is known with probability `t`, the expected prediction is a
//! polynomial in `t`, and a Shapley value is the integral from 0 to 1 of its slope in one column (Owen 1972).
//! Gauss-Legendre quadrature gives that integral exactly, and stays accurate in deep trees.

mod edges;
mod output_edges;
mod quadrature;
mod sweep;

use std::ops::Range;

use ndarray::{Array2, Array3, Axis};

use self::edges::Edges;
use self::output_edges::OutputEdges;
use self::sweep::{LANES, Lanes, Sweep};
use crate::data::{Block, Input, Value};
use crate::model::{Aggregate, Model};
use crate::tree::NodeId;
use crate::{Error, Result};

/// Works out a model's SHAP values. For each row they add up, with the [`base`](Self::base), to the model's output
/// before any link: a number, a probability, or a boosted model's score.
pub struct ShapExplainer<'a> {
    model: &'a Model,
    trees: Vec<Edges>,
    base: Vec<f64>,
}

impl<'a> ShapExplainer<'a> {
    /// Refuses a model whose values cannot be exact: one that blends, or routes by nearness.
    pub fn new(model: &'a Model) -> Result<Self> {
        if model.blend.is_some() {
            return Err(Error::model(
                "SHAP values cannot be exact for a model that blends; fit it with blend=0",
            ));
        }
        edges::check_size(model)?;
        let trees = model.trees.iter().map(|tree| Edges::new(model, &**tree)).collect::<Result<_>>()?;
        let base = match (model.combination.aggregate, model.schema.n_outputs()) {
            (Aggregate::Sum, _) => model.combination.base.clone(),
            (Aggregate::Mean, 2) => vec![0.0],
            (Aggregate::Mean, n_outputs) => vec![0.0; n_outputs],
        };
        let mut explainer = Self { model, trees, base };
        for member in 0..model.trees.len() {
            let mut mean = vec![0.0; explainer.n_values()];
            for (node, share) in explainer.trees[member].leaves() {
                model.trees[member].answers().add_value(node, share * explainer.tree_weight(), &mut mean);
            }
            for output in 0..explainer.base.len() {
                explainer.base[output] += explainer.slot(member, output).map_or(0.0, |slot| mean[slot]);
            }
        }
        Ok(explainer)
    }

    /// Each output when no cell is known. Numbers have one output, and so have two classes.
    pub fn base(&self) -> &[f64] {
        &self.base
    }

    /// The class of each output: the second of two, or else all. A number has none.
    pub fn classes(&self) -> &'a [String] {
        let classes = &self.model.schema.classes;
        &classes[classes.len().saturating_sub(self.base.len())..]
    }

    /// The values by row, column and output.
    pub fn values(&self, rows: impl Input) -> Result<Array3<f64>> {
        self.values_for(rows, 0..self.base.len())
    }

    /// The values of one output, by row and column.
    pub fn values_of(&self, rows: impl Input, output: usize) -> Result<Array2<f64>> {
        if output >= self.base.len() {
            return Err(Error::usage(format!(
                "there is no output {output}; the model has {}",
                self.base.len()
            )));
        }
        Ok(self.values_for(rows, output..output + 1)?.remove_axis(Axis(2)))
    }

    fn values_for(&self, rows: impl Input, outputs: Range<usize>) -> Result<Array3<f64>> {
        let (rows, n_columns) = (self.model.schema.align(&rows)?, self.model.schema.features.len());
        let values =
            self.model.map_blocks(rows.view(), n_columns * outputs.len(), |block, values| match block {
                Block::F32(cells) => self.fill(&self.in_lanes(cells), outputs.clone(), values),
                Block::F64(cells) => self.fill(&self.in_lanes(cells), outputs.clone(), values),
                Block::I32(cells) => self.fill(&self.in_lanes(cells), outputs.clone(), values),
            })?;
        Ok(Array3::from_shape_vec((rows.nrows(), n_columns, outputs.len()), values)
            .expect("each has one slot"))
    }

    /// Rows go through each tree in groups, a row to each lane of the processor's vectors.
    fn in_lanes<T: Value>(&self, cells: &[T]) -> Vec<Lanes> {
        let width = self.model.tree_schema().features.len();
        let mut columns = vec![Lanes::default(); (cells.len() / width).div_ceil(LANES) * width];
        for (row, cells) in cells.chunks_exact(width).enumerate() {
            columns[row / LANES * width..]
                .iter_mut()
                .zip(cells)
                .for_each(|(own, &cell)| own.0[row % LANES] = cell.into());
        }
        columns
    }

    fn fill(&self, columns: &[Lanes], outputs: Range<usize>, values: &mut [f64]) {
        let (width, n_columns) = (self.model.tree_schema().features.len(), self.model.schema.features.len());
        let mut sums = vec![vec![Lanes::default(); columns.len() / width * n_columns]; outputs.len()];
        let (mut by_output, mut sweep, mut node_values) =
            (OutputEdges::default(), Sweep::default(), vec![0.0; self.n_values()]);
        for (member, edges) in self.trees.iter().enumerate() {
            let with_slot = |(output, sums)| Some((self.slot(member, output)?, sums));
            let (slots, sums): (Vec<_>, Vec<&mut Vec<_>>) =
                outputs.clone().zip(&mut sums).filter_map(with_slot).unzip();
            if slots.is_empty() {
                continue;
            }
            let values_of = |node: NodeId, own: &mut [f64]| {
                self.model.trees[member].answers().add_value(node, 1.0, &mut node_values);
                for (own, &slot) in own.iter_mut().zip(&slots) {
                    *own = self.tree_weight() * std::mem::take(&mut node_values[slot]);
                }
            };
            for (kept, sums) in by_output.of(edges, slots.len(), values_of).iter().zip(sums) {
                sweep.prepare(edges, kept);
                for (columns, sums) in columns.chunks_exact(width).zip(sums.chunks_exact_mut(n_columns)) {
                    sweep.add_values(edges, kept, columns, sums);
                }
            }
        }
        for (row, values) in values.chunks_exact_mut(n_columns * outputs.len()).enumerate() {
            for (at, values) in (row / LANES * n_columns..).zip(values.chunks_exact_mut(outputs.len())) {
                values.iter_mut().zip(&sums).for_each(|(value, sums)| *value = sums[at].0[row % LANES]);
            }
        }
    }

    fn is_sum(&self) -> bool {
        self.model.combination.aggregate == Aggregate::Sum
    }

    /// How many numbers a node holds.
    fn n_values(&self) -> usize {
        if self.is_sum() { 1 } else { self.model.schema.n_outputs() }
    }

    /// Which of a member's numbers counts towards an output, if any does.
    fn slot(&self, member: usize, output: usize) -> Option<usize> {
        match self.is_sum() {
            true => (member % self.base.len() == output).then_some(0),
            false => Some(self.n_values() - self.base.len() + output),
        }
    }

    fn tree_weight(&self) -> f64 {
        if self.is_sum() { 1.0 } else { (self.trees.len() as f64).recip() }
    }
}
