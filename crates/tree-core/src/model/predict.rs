//! Predicting rows, a block at a time.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::bytewise::BytewiseTrees;
use crate::data::{Block, ClassId, Dataset, Input, Value};
use crate::model::{Aggregate, Combination, Model};
use crate::tree::{AnyTree, NodeId};
use crate::{Error, Result};

/// Cells in a block: it stays in the second-level cache while an ensemble's trees take turns.
const BLOCK_CELLS: usize = 1 << 16;
/// Below this many rows times trees, handing work to other threads costs more than it saves.
const PARALLEL_WALKS: usize = 1 << 14;

/// From this many rows on, a sum of trees is quicker over bytes.
const BYTEWISE_ROWS: usize = 128;

/// Classes and probabilities for the same rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// Each row's class.
    pub classes: Vec<ClassId>,
    /// One row per row, and one column per class.
    pub probabilities: Array2<f64>,
}

/// What the trees share while they predict one block.
#[derive(Default)]
pub(crate) struct Scratch {
    nodes: Vec<NodeId>,
    quantiles: Vec<f64>,
    pending: Vec<(NodeId, f64)>,
}

impl Model {
    /// Each row's class, as a position in the [`schema`](Self::schema)'s. A table's columns and categories are matched
    /// by name. An array's cells follow the schema, as they did in training; in standard layout they are read in place.
    pub fn predict(&self, rows: impl Input) -> Result<Vec<ClassId>> {
        let n_classes = self.classes()?.len();
        self.map_blocks(self.schema.align(&rows)?.view(), 1, |block, classes: &mut [ClassId]| {
            if let Some(tree) = self.single_tree() {
                tree.route(block, self.width(), classes);
                return tree.answers().classify(classes);
            }
            let mut probabilities = vec![0.0; classes.len() * n_classes];
            self.fill_predictions(block, &mut probabilities);
            classes
                .iter_mut()
                .zip(probabilities.chunks_exact(n_classes))
                .for_each(|(class, row)| *class = self.decide(row));
        })
    }

    /// Each row's probability for each class.
    pub fn predict_proba(&self, rows: impl Input) -> Result<Array2<f64>> {
        let (n_classes, rows) = (self.classes()?.len(), self.schema.align(&rows)?);
        let values =
            self.map_blocks(rows.view(), n_classes, |block, values| self.fill_predictions(block, values))?;
        Ok(Array2::from_shape_vec((rows.nrows(), n_classes), values).expect("one slot per row and class"))
    }

    /// Classes and probabilities, without walking an ensemble twice.
    pub fn predict_both(&self, rows: impl Input) -> Result<Prediction> {
        let rows = self.schema.align(&rows)?;
        let probabilities = self.predict_proba(rows.view())?;
        let classes = match (self.single_tree(), probabilities.as_slice()) {
            (None, Some(values)) => {
                values.chunks_exact(probabilities.ncols()).map(|row| self.decide(row)).collect()
            }
            _ => self.predict(rows.view())?,
        };
        Ok(Prediction { classes, probabilities })
    }

    /// Classes and probabilities for the rows of a data set.
    pub fn predict_dataset(&self, data: &Dataset) -> Result<Prediction> {
        self.predict_both(data)
    }

    /// Each row's number, if the target is one.
    pub fn predict_values(&self, rows: impl Input) -> Result<Vec<f64>> {
        self.check_is_regression()?;
        self.map_blocks(self.schema.align(&rows)?.view(), 1, |block, values| {
            self.fill_predictions(block, values)
        })
    }

    /// The node where each row stops in each tree, blending aside.
    pub fn apply(&self, rows: impl Input) -> Result<Array2<NodeId>> {
        let (n_trees, rows) = (self.trees.len(), self.schema.align(&rows)?);
        let nodes = self.map_blocks(rows.view(), n_trees, |block, nodes: &mut [NodeId]| {
            let mut own = vec![0; nodes.len() / n_trees];
            for (member, tree) in self.trees.iter().enumerate() {
                tree.route(block, self.width(), &mut own);
                nodes.chunks_exact_mut(n_trees).zip(&own).for_each(|(slots, &node)| slots[member] = node);
            }
        })?;
        Ok(Array2::from_shape_vec((rows.nrows(), n_trees), nodes).expect("one slot per row and tree"))
    }

    /// A row as the trees see it, following [`tree_schema`](Self::tree_schema).
    pub fn encode_row(&self, row: &[f64]) -> Result<Vec<f64>> {
        self.check_width(row.len())?;
        Ok(self.encoder().map_or_else(|| row.to_vec(), |encoder| encoder.encode_row(|at| row[at]).collect()))
    }

    /// The nodes of one of the [`trees`](Self::trees) where an encoded row stops, with their shares: one node, unless
    /// the model blends.
    pub fn reached_nodes(&self, member: usize, encoded_row: &[f64]) -> Vec<(NodeId, f64)> {
        let tree = &*self.trees[member];
        let Some(blend) = &self.blend else { return vec![(tree.path(encoded_row).1, 1.0)] };
        let (mut nodes, quantiles) = (Vec::new(), &mut vec![f64::NAN; encoded_row.len()]);
        blend.spread((member, tree), (encoded_row, quantiles), &mut Vec::new(), |node, share| {
            nodes.push((node, share))
        });
        nodes
    }

    pub(super) fn classes(&self) -> Result<&[String]> {
        if self.schema.is_regression() {
            return Err(Error::usage("the model predicts a number, and has no classes; ask for its values"));
        }
        Ok(&self.schema.classes)
    }

    pub(super) fn check_is_regression(&self) -> Result<()> {
        if self.schema.is_regression() {
            return Ok(());
        }
        Err(Error::usage(
            "the model predicts classes, and not a number; ask for its classes or probabilities",
        ))
    }

    /// The tree, if a single node decides each row, and its own rule names the class.
    fn single_tree(&self) -> Option<&dyn AnyTree> {
        match &self.trees[..] {
            _ if self.operating_point.is_some() => None,
            [tree] if self.blend.is_none() && self.combination.aggregate == Aggregate::Mean => Some(&**tree),
            _ => None,
        }
    }

    fn width(&self) -> usize {
        self.tree_schema().features.len()
    }

    fn check_width(&self, found: usize) -> Result<()> {
        match self.schema.features.len() {
            needed if needed == found => Ok(()),
            needed => {
                Err(Error::data(format!("rows have {found} columns, but the model was fitted on {needed}")))
            }
        }
    }

    /// Writes each row's probabilities, or its number, over the zeros in `predictions`.
    fn fill_predictions(&self, block: Block<'_>, predictions: &mut [f64]) {
        let (mut scratch, n_outputs) = (Scratch::default(), self.schema.n_outputs());
        let Combination { base, aggregate, link } = &self.combination;
        if *aggregate == Aggregate::Mean {
            (0..self.trees.len()).for_each(|member| self.add_tree(member, block, &mut scratch, predictions));
            if self.trees.len() > 1 {
                predictions.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64);
            }
            return;
        }
        // Each score has a run of slots, one per row.
        let n_rows = predictions.len() / n_outputs;
        let mut scores: Vec<f64> = base.iter().flat_map(|&base| std::iter::repeat_n(base, n_rows)).collect();
        let bytewise = (n_rows >= BYTEWISE_ROWS && self.blend.is_none()).then(|| {
            self.bytewise.get_or_init(|| BytewiseTrees::new(&self.trees, self.tree_schema())).as_ref()
        });
        match bytewise.flatten() {
            Some(trees) => trees.add_to(block, self.width(), &mut scores),
            None => (0..self.trees.len()).for_each(|member| {
                self.add_tree(
                    member,
                    block,
                    &mut scratch,
                    &mut scores[member % base.len() * n_rows..][..n_rows],
                )
            }),
        }
        let mut own = base.clone();
        for (row, prediction) in predictions.chunks_exact_mut(n_outputs).enumerate() {
            own.iter_mut().zip(scores[row..].iter().step_by(n_rows)).for_each(|(own, score)| *own = *score);
            link.apply(&own, prediction);
        }
    }

    /// Adds one tree's values to `sums`, which has a row of them for each row of `block`.
    pub(crate) fn add_tree(&self, member: usize, block: Block<'_>, scratch: &mut Scratch, sums: &mut [f64]) {
        let (tree, width) = (&*self.trees[member], self.width());
        let n_values = if self.combination.aggregate == Aggregate::Sum { 1 } else { self.schema.n_outputs() };
        let Scratch { nodes, quantiles, pending } = scratch;
        if let (Some(blend), Block::F64(cells)) = (&self.blend, block) {
            quantiles.resize(cells.len(), f64::NAN);
            let (rows, distribution) =
                (cells.chunks_exact(width).zip(quantiles.chunks_exact_mut(width)), tree.answers());
            for (row, sum) in rows.zip(sums.chunks_exact_mut(n_values)) {
                blend.spread((member, tree), row, pending, |node, share| {
                    distribution.add_value(node, share, sum)
                });
            }
        } else {
            nodes.resize(sums.len() / n_values, 0);
            tree.route(block, width, nodes);
            tree.answers().add_values(nodes, n_values, sums);
        }
    }

    /// The number of rows in a block.
    pub(crate) fn block_rows(&self) -> usize {
        let rows = BLOCK_CELLS / self.width().max(self.schema.n_outputs());
        // Bytes are tested in whole runs of rows, and take little room.
        if self.combination.aggregate == Aggregate::Sum && rows >= 16 {
            rows.next_multiple_of(1024)
        } else {
            rows.max(1)
        }
    }

    /// Gives `predict` the rows in encoded blocks, each with `per_row` output slots per row.
    pub(super) fn map_blocks<T: Value, O: Clone + Default + Send>(
        &self,
        rows: ArrayView2<'_, T>,
        per_row: usize,
        predict: impl Fn(Block<'_>, &mut [O]) + Sync,
    ) -> Result<Vec<O>> {
        self.check_width(rows.ncols())?;
        let mut output = vec![O::default(); rows.nrows() * per_row];
        let parallel = rows.nrows() * self.trees.len() >= PARALLEL_WALKS && rayon::current_num_threads() > 1;
        let workers = if parallel { rayon::current_num_threads() } else { 1 };
        let block_rows = self.block_rows().min(rows.nrows().div_ceil(workers)).max(1);
        let predict_block = |(index, slots): (usize, &mut [O])| {
            let start = index * block_rows;
            let rows = rows.slice_axis(Axis(0), (start..start + slots.len() / per_row).into());
            if let Some(encoder) = self.encoder() {
                let mut cells = Vec::with_capacity(rows.nrows() * self.width());
                rows.outer_iter().for_each(|row| cells.extend(encoder.encode_row(|at| row[at].into())));
                predict(Block::F64(&cells), slots);
            } else if self.blend.is_some() {
                predict(Block::F64(&rows.iter().map(|&cell| cell.into()).collect::<Vec<f64>>()), slots);
            } else if let Some(cells) = rows.as_slice() {
                predict(T::block(cells), slots);
            } else {
                let mut cells = Array2::default(rows.dim());
                cells
                    .columns_mut()
                    .into_iter()
                    .zip(rows.columns())
                    .for_each(|(mut to, from)| to.assign(&from));
                predict(T::block(cells.as_slice().expect("a new array is in standard layout")), slots);
            }
        };
        if parallel {
            output.par_chunks_mut(block_rows * per_row).enumerate().for_each(predict_block);
        } else {
            output.chunks_mut(block_rows * per_row).enumerate().for_each(predict_block);
        }
        Ok(output)
    }
}
