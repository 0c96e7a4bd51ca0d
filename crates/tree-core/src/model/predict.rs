//! Answering rows, a block at a time.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::data::{Block, ClassId, Dataset, Value};
use crate::model::Model;
use crate::tree::{AnyTree, NodeId, most_probable};
use crate::{Error, Result};

/// Cells in a block: it stays in the second-level cache while a forest's trees take turns.
const BLOCK_CELLS: usize = 1 << 16;
/// Below this many rows times trees, handing work to other threads costs more than it saves.
const PARALLEL_WALKS: usize = 1 << 14;

/// Classes and probabilities for the same rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// Each row's class.
    pub classes: Vec<ClassId>,
    /// One row per row, and one column per class.
    pub probabilities: Array2<f64>,
}

/// What the trees share while they answer one block.
#[derive(Default)]
pub(crate) struct Scratch {
    nodes: Vec<NodeId>,
    quantiles: Vec<f64>,
    pending: Vec<(NodeId, f64)>,
}

impl Model {
    /// Each row's class. Cells follow [`schema`](Self::schema); rows in standard layout are read in place.
    /// Training renumbers categories, so give a [`Dataset`] to [`predict_dataset`](Self::predict_dataset).
    pub fn predict<T: Value>(&self, rows: ArrayView2<'_, T>) -> Result<Vec<ClassId>> {
        let n_classes = self.schema.classes.len();
        self.map_blocks(rows, 1, |block, classes: &mut [ClassId]| {
            if let Some(tree) = self.single_tree() {
                tree.route(block, self.width(), classes);
                return tree.answers().classify(classes);
            }
            let mut sums = vec![0.0; classes.len() * n_classes];
            self.fill_probabilities(block, &mut sums);
            classes
                .iter_mut()
                .zip(sums.chunks_exact(n_classes))
                .for_each(|(class, sum)| *class = most_probable(sum));
        })
    }

    /// Each row's probability for each class.
    pub fn predict_proba<T: Value>(&self, rows: ArrayView2<'_, T>) -> Result<Array2<f64>> {
        let n_classes = self.schema.classes.len();
        let sums = self.map_blocks(rows, n_classes, |block, sums| self.fill_probabilities(block, sums))?;
        Ok(Array2::from_shape_vec((rows.nrows(), n_classes), sums).expect("one slot per row and class"))
    }

    /// Classes and probabilities, without walking a forest twice.
    pub fn predict_both<T: Value>(&self, rows: ArrayView2<'_, T>) -> Result<Prediction> {
        let probabilities = self.predict_proba(rows)?;
        let classes = match (self.single_tree(), probabilities.as_slice()) {
            (None, Some(sums)) => sums.chunks_exact(probabilities.ncols()).map(most_probable).collect(),
            _ => self.predict(rows)?,
        };
        Ok(Prediction { classes, probabilities })
    }

    /// Classes and probabilities for a table, whose columns and categories are matched to the model's by name.
    /// Classes are positions in the model's own [`schema`](Self::schema).
    pub fn predict_dataset(&self, data: &Dataset) -> Result<Prediction> {
        self.predict_both(data.rows_for(&self.schema)?.view())
    }

    /// The node that answers each row in each tree, blending aside.
    pub fn apply<T: Value>(&self, rows: ArrayView2<'_, T>) -> Result<Array2<NodeId>> {
        let n_trees = self.trees.len();
        let nodes = self.map_blocks(rows, n_trees, |block, nodes: &mut [NodeId]| {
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

    /// The nodes of one of the [`trees`](Self::trees) that answer an encoded row, with their shares: one node,
    /// unless the model blends.
    pub fn answering_nodes(&self, member: usize, encoded_row: &[f64]) -> Vec<(NodeId, f64)> {
        let tree = &*self.trees[member];
        let Some(blend) = &self.blend else { return vec![(tree.path(encoded_row).1, 1.0)] };
        let (mut nodes, quantiles) = (Vec::new(), &mut vec![f64::NAN; encoded_row.len()]);
        blend.spread((member, tree), (encoded_row, quantiles), &mut Vec::new(), |node, share| {
            nodes.push((node, share))
        });
        nodes
    }

    /// The tree, if a single node decides each row. Its own rule then names the class.
    fn single_tree(&self) -> Option<&dyn AnyTree> {
        match &self.trees[..] {
            [tree] if self.blend.is_none() => Some(&**tree),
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

    fn fill_probabilities(&self, block: Block<'_>, sums: &mut [f64]) {
        let mut scratch = Scratch::default();
        (0..self.trees.len()).for_each(|member| self.add_probabilities(member, block, &mut scratch, sums));
        if self.trees.len() > 1 {
            sums.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64);
        }
    }

    /// Adds one tree's answers to `sums`.
    pub(crate) fn add_probabilities(
        &self,
        member: usize,
        block: Block<'_>,
        scratch: &mut Scratch,
        sums: &mut [f64],
    ) {
        let (tree, width, n_classes) = (&*self.trees[member], self.width(), self.schema.classes.len());
        let Scratch { nodes, quantiles, pending } = scratch;
        if let (Some(blend), Block::F64(cells)) = (&self.blend, block) {
            quantiles.resize(cells.len(), f64::NAN);
            let (rows, answers) =
                (cells.chunks_exact(width).zip(quantiles.chunks_exact_mut(width)), tree.answers());
            for (row, sum) in rows.zip(sums.chunks_exact_mut(n_classes)) {
                blend.spread((member, tree), row, pending, |node, share| answers.add_proba(node, share, sum));
            }
        } else {
            nodes.resize(sums.len() / n_classes, 0);
            tree.route(block, width, nodes);
            tree.answers().add_probas(nodes, n_classes, sums);
        }
    }

    /// The number of rows in a block.
    pub(crate) fn block_rows(&self) -> usize {
        (BLOCK_CELLS / self.width().max(self.schema.classes.len())).max(1)
    }

    /// Gives `answer` the rows in encoded blocks, each with `per_row` output slots per row.
    fn map_blocks<T: Value, O: Clone + Default + Send>(
        &self,
        rows: ArrayView2<'_, T>,
        per_row: usize,
        answer: impl Fn(Block<'_>, &mut [O]) + Sync,
    ) -> Result<Vec<O>> {
        self.check_width(rows.ncols())?;
        let mut output = vec![O::default(); rows.nrows() * per_row];
        let parallel = rows.nrows() * self.trees.len() >= PARALLEL_WALKS && rayon::current_num_threads() > 1;
        let workers = if parallel { rayon::current_num_threads() } else { 1 };
        let block_rows = self.block_rows().min(rows.nrows().div_ceil(workers)).max(1);
        let answer_block = |(index, slots): (usize, &mut [O])| {
            let start = index * block_rows;
            let rows = rows.slice_axis(Axis(0), (start..start + slots.len() / per_row).into());
            if let Some(encoder) = self.encoder() {
                let mut cells = Vec::with_capacity(rows.nrows() * self.width());
                rows.outer_iter().for_each(|row| cells.extend(encoder.encode_row(|at| row[at].into())));
                answer(Block::F64(&cells), slots);
            } else if self.blend.is_some() {
                answer(Block::F64(&rows.iter().map(|&cell| cell.into()).collect::<Vec<f64>>()), slots);
            } else if let Some(cells) = rows.as_slice() {
                answer(T::block(cells), slots);
            } else {
                let mut cells = Array2::default(rows.dim());
                cells
                    .columns_mut()
                    .into_iter()
                    .zip(rows.columns())
                    .for_each(|(mut to, from)| to.assign(&from));
                answer(T::block(cells.as_slice().expect("a new array is in standard layout")), slots);
            }
        };
        if parallel {
            output.par_chunks_mut(block_rows * per_row).enumerate().for_each(answer_block);
        } else {
            output.chunks_mut(block_rows * per_row).enumerate().for_each(answer_block);
        }
        Ok(output)
    }
}
