//! Steps many rows together through a tree. The loop has no branch that depends on a cell, so the rows' memory
//! accesses overlap.

use crate::tree::NodeId;

/// Rows in flight: few enough to stay in the first-level cache.
pub(super) const BATCH: usize = 64;
/// Rows that step side by side in registers.
pub(super) const LANES: usize = 4;
/// Steps between two checks for rows that have arrived.
const STRIDE: u32 = 4;

/// A node in a form that suits stepping. A leaf leads to itself.
pub(super) trait BatchNode {
    fn feature(&self) -> usize;

    fn is_leaf(&self, at: NodeId) -> bool;
}

/// What stepping needs to know of a tree.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub n_nodes: usize,
    pub depth: u32,
    pub last_feature: usize,
}

/// Finds the leaf of each of up to [`BATCH`] rows. `next(node, cell, lane)` takes one step.
///
/// # Safety
/// `nodes` must not be empty, `next` must give positions in it, and no node may read past `shape.last_feature`.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) unsafe fn descend<N: BatchNode, T: Copy>(
    shape: Shape,
    nodes: &[N],
    (cells, width): (&[T], usize),
    leaves: &mut [NodeId],
    mut next: impl FnMut(&N, T, usize) -> NodeId,
) {
    let has_whole_rows = leaves.len().checked_mul(width).is_some_and(|needed| needed <= cells.len());
    assert!(has_whole_rows && shape.last_feature < width, "rows must be whole");
    let mut step = |at: NodeId, row: *const T, lane: usize| {
        // SAFETY: `at` is a node, as the caller promises. Its feature is within the row, and the row within `cells`,
        // as asserted above. Checked indexing makes prediction 12% slower on the medium workload.
        let (node, cell) = unsafe {
            let node = nodes.get_unchecked(at as usize);
            (node, *row.add(node.feature()))
        };
        next(node, cell, lane)
    };
    // The rows still moving, each with its node. Later slots hold stale but valid pairs.
    let (mut rows, mut places, mut starts) = ([0; BATCH], [0; BATCH], [cells.as_ptr(); BATCH]);
    for (row, (slot, start)) in rows.iter_mut().zip(&mut starts).enumerate().take(leaves.len()) {
        (*slot, *start) = (row as u8, start.wrapping_add(row * width));
    }
    // Few rows end above the level at which a balanced tree of this size would.
    let balanced_depth = shape.n_nodes.ilog2().next_multiple_of(2);
    let is_shallow = shape.depth <= balanced_depth + 2;
    let (mut moving, mut steps) = (leaves.len(), if is_shallow { shape.depth } else { balanced_depth });
    while moving > 0 {
        for _ in 0..std::mem::replace(&mut steps, STRIDE).div_ceil(2) {
            let groups = places.as_chunks_mut::<LANES>().0.iter_mut().zip(starts.as_chunks::<LANES>().0);
            for (places, starts) in groups.take(moving.div_ceil(LANES)) {
                let halfway: [NodeId; LANES] =
                    std::array::from_fn(|lane| step(places[lane], starts[lane], lane));
                *places = std::array::from_fn(|lane| step(halfway[lane], starts[lane], lane));
            }
        }
        if is_shallow {
            leaves.copy_from_slice(&places[..moving]);
            break;
        }
        let mut kept = 0;
        for slot in 0..moving.min(BATCH) {
            let (row, start, at) = (rows[slot], starts[slot], places[slot]);
            leaves[usize::from(row)] = at;
            (rows[kept % BATCH], starts[kept % BATCH], places[kept % BATCH]) = (row, start, at);
            kept += usize::from(!nodes[at as usize].is_leaf(at));
        }
        moving = kept;
    }
}
