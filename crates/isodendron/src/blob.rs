//! The original's binary form of a tree, version 3: a header, one record per node in preorder, and the leaves'
//! pairs of label and count. Every field is a little-endian 32-bit integer.

mod read;
mod write;

use tree_core::ndarray::ArrayView2;
use tree_core::tree::Router;
use tree_core::{Error, Result};

use crate::{Diagnostics, Update};

#[cfg(feature = "persist")]
pub(crate) use read::damaged;

const MAGIC: u32 = u32::from_le_bytes(*b"ISOD");
pub(crate) const VERSION: u32 = 3;
/// The header has this many fields, and so has each record.
const FIELDS: usize = 8;
const RECORD_BYTES: usize = 4 * FIELDS;
const PAIR_BYTES: usize = 8;

/// A blob whose header and length are valid. Records are checked as they are read, so no bytes can cause a crash or
/// an endless walk.
///
/// ```
/// use isodendron::{Blob, Isodendron, Learner, ndarray::array};
///
/// let model = Isodendron::published().fit(&array![[1], [2]], &[7, 8])?;
/// let bytes = Blob::encode(model.model())?;
/// assert_eq!(Blob::new(&bytes)?.decode()?.predict(&array![[2]])?[0], 8);
/// # Ok::<(), isodendron::tree_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Blob<'a> {
    n_features: usize,
    max_depth: u32,
    p_min: crate::Fraction,
    records: &'a [[u8; RECORD_BYTES]],
    pairs: &'a [[u8; PAIR_BYTES]],
}

/// What a blob records of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlobNode {
    /// Its position in preorder.
    pub index: u32,
    /// See [`Summary::rows`](crate::Summary::rows).
    pub rows: i32,
    /// The label that it predicts.
    pub mode: i32,
    /// See [`Summary::mode_rows`](crate::Summary::mode_rows).
    pub mode_rows: i32,
}

impl Blob<'_> {
    /// The number of columns.
    pub fn n_features(&self) -> usize {
        self.n_features
    }

    /// Calls `visit` with each row's number and leaf, on this thread.
    pub fn predict(&self, rows: ArrayView2<'_, i32>, mut visit: impl FnMut(usize, BlobNode)) -> Result<()> {
        /// Few enough for their leaves to stay in the cache.
        const BLOCK_ROWS: usize = 4096;
        if rows.ncols() != self.n_features {
            let (found, needed) = (rows.ncols(), self.n_features);
            return Err(Error::data(format!("rows have {found} columns, but the blob has {needed}")));
        }
        let rows = rows.as_standard_layout();
        let cells = rows.as_slice().expect("the layout is standard");
        // A few rows should not pay for reading the whole tree.
        if rows.nrows() < self.records.len() {
            let mut numbered = cells.chunks_exact(self.n_features).enumerate();
            return numbered.try_for_each(|(number, row)| self.walk(row).map(|leaf| visit(number, leaf)));
        }
        let (tests, records) = self.tree()?;
        let nodes: Vec<BlobNode> = records.iter().map(|record| record.node).collect();
        let mut leaves = [0; BLOCK_ROWS];
        for (cells, first) in cells.chunks(BLOCK_ROWS * self.n_features).zip((0..).step_by(BLOCK_ROWS)) {
            let leaves = &mut leaves[..cells.len() / self.n_features];
            tests.route(cells, self.n_features, leaves);
            leaves.iter().zip(first..).for_each(|(&leaf, number)| visit(number, nodes[leaf as usize]));
        }
        Ok(())
    }

    /// The bytes of the blob after an update. The diagnostics number nodes as the blob does.
    pub fn partial_fit(
        &self,
        update: Update,
        rows: ArrayView2<'_, i32>,
        labels: &[i32],
    ) -> Result<(Vec<u8>, Diagnostics)> {
        let (updated, mut diagnostics) = update.partial_fit(&self.decode()?, &rows, labels)?;
        if !diagnostics.emptied.is_empty() {
            let (_, records) = self.tree()?;
            diagnostics
                .emptied
                .iter_mut()
                .for_each(|leaf| leaf.node = records[leaf.node as usize].node.index);
            diagnostics.emptied.sort_unstable_by_key(|leaf| leaf.node);
        }
        Ok((Self::encode(updated.model())?, diagnostics))
    }
}
