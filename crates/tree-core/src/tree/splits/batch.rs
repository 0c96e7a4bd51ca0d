//! Steps many rows together through a tree of thresholds and equalities. It has no branches, so that the rows'
//! memory accesses overlap.

use std::ops::AddAssign;

use super::lookup::Lookup;
use super::{Kind, SplitNode, Splits};
use crate::data::{Block, Value};
use crate::tree::{NodeId, Router};

/// Rows in flight: few enough to stay in the first-level cache.
const BATCH: usize = 64;
/// Rows that step side by side in registers.
const LANES: usize = 4;
/// Steps between two checks for rows that have arrived.
const STRIDE: u32 = 4;

pub(super) fn route(splits: &Splits, block: Block<'_>, width: usize, answers: &mut [NodeId]) {
    match block {
        Block::F32(cells) => route_cells(splits, cells, width, answers, |cells, answers| {
            match splits.short_nodes.get_or_init(|| splits.nodes.iter().map(ShortNode::new).collect()) {
                Some(nodes) => descend_complete_rows(splits, nodes, cells, width, answers),
                None => descend_complete_rows(splits, &splits.nodes, cells, width, answers),
            }
        }),
        Block::F64(cells) => route_cells(splits, cells, width, answers, |cells, answers| {
            descend_complete_rows(splits, &splits.nodes, cells, width, answers)
        }),
        Block::I32(cells) => route_cells(splits, cells, width, answers, |cells, answers| {
            descend_complete_rows(splits, &splits.nodes, cells, width, answers)
        }),
    }
}

/// `try_quickly` routes a batch through a tree of thresholds alone, unless it meets a missing value.
fn route_cells<T: Value>(
    splits: &Splits,
    cells: &[T],
    width: usize,
    answers: &mut [NodeId],
    try_quickly: impl Fn(&[T], &mut [NodeId]) -> bool,
) {
    // Tables pay only once they have served about as many rows as the tree has nodes.
    if splits.has(Kind::Listed)
        && (splits.lookup.get().is_some() || answers.len() >= splits.nodes.len().min(1024))
    {
        return splits.lookup.get_or_init(|| Lookup::new(splits)).route(splits, cells, width, answers);
    }
    if splits.has(Kind::Listed) || answers.len() < LANES {
        for (row, answer) in cells.chunks_exact(width).zip(answers) {
            *answer = splits.walk(0, row, |_| {});
        }
        return;
    }
    let mut is_quick = !splits.has(Kind::Equal);
    for (cells, answers) in cells.chunks(BATCH * width).zip(answers.chunks_mut(BATCH)) {
        is_quick = is_quick && try_quickly(cells, answers);
        if !is_quick {
            descend(splits, &splits.nodes, cells, width, answers, |node, cell, _| node.next(cell.into()));
        }
    }
}

/// A form of node that leads only to nodes of its tree, and reads only that tree's features.
trait BatchNode {
    /// The type in which cells are compared.
    type Number: Copy + Default + AddAssign + Into<f64>;

    fn feature(&self) -> usize;

    fn is_leaf(&self, at: NodeId) -> bool;

    /// The next node after a threshold. A missing value is above nothing, so it may go the wrong way but stays at a leaf.
    fn past_threshold(&self, cell: Self::Number) -> NodeId;
}

impl BatchNode for SplitNode {
    type Number = f64;

    #[inline(always)]
    fn feature(&self) -> usize {
        self.feature()
    }

    #[inline(always)]
    fn is_leaf(&self, at: NodeId) -> bool {
        self.first_child == at
    }

    #[inline(always)]
    fn past_threshold(&self, cell: f64) -> NodeId {
        self.first_child + NodeId::from(cell > self.operand)
    }
}

/// A node in 8 bytes, for single-precision cells. Its threshold is rounded down, which changes no such cell's way.
#[derive(Clone, Debug)]
pub(super) struct ShortNode {
    threshold: f32,
    first_child: u16,
    feature: u16,
}

impl ShortNode {
    fn new(node: &SplitNode) -> Option<Self> {
        let nearest = node.operand as f32;
        let threshold = if f64::from(nearest) > node.operand { nearest.next_down() } else { nearest };
        Some(Self {
            threshold,
            first_child: node.first_child.try_into().ok()?,
            feature: node.feature().try_into().ok()?,
        })
    }
}

impl BatchNode for ShortNode {
    type Number = f32;

    #[inline(always)]
    fn feature(&self) -> usize {
        self.feature.into()
    }

    #[inline(always)]
    fn is_leaf(&self, at: NodeId) -> bool {
        NodeId::from(self.first_child) == at
    }

    #[inline(always)]
    fn past_threshold(&self, cell: f32) -> NodeId {
        NodeId::from(self.first_child) + NodeId::from(cell > self.threshold)
    }
}

/// Returns false if a missing value or an infinity may have been met. One shows in the sums of the cells read, at less cost than testing each.
#[inline(never)]
fn descend_complete_rows<N: BatchNode, T: Copy + Into<N::Number>>(
    splits: &Splits,
    nodes: &[N],
    cells: &[T],
    width: usize,
    answers: &mut [NodeId],
) -> bool {
    let mut sums = [N::Number::default(); LANES];
    descend(splits, nodes, cells, width, answers, |node, cell, lane| {
        sums[lane] += cell.into();
        node.past_threshold(cell.into())
    });
    sums.into_iter().all(|sum| sum.into().is_finite())
}

/// `nodes` are those of `splits`, in some form, and `next(node, cell, lane)` is one of that form's steps.
#[inline(always)]
fn descend<N: BatchNode, T: Copy>(
    splits: &Splits,
    nodes: &[N],
    cells: &[T],
    width: usize,
    answers: &mut [NodeId],
    mut next: impl FnMut(&N, T, usize) -> NodeId,
) {
    assert!(nodes.len() == splits.n_children + 1 && !splits.has(Kind::Listed), "the tree must be whole");
    assert!(splits.last_feature < width && answers.len() * width <= cells.len(), "rows must be whole");
    let mut step = |at: NodeId, row: *const T, lane: usize| {
        // SAFETY: `push` numbers children up to `n_children` and leads a leaf back to itself, so in a whole tree
        // every step ends on a node. Its feature is within the row, and the row within `cells`, as asserted above.
        // Checked indexing makes prediction 12% slower on the medium workload.
        let (node, cell) = unsafe {
            let node = nodes.get_unchecked(at as usize);
            (node, *row.add(node.feature()))
        };
        next(node, cell, lane)
    };
    // The rows still moving, each with its node. Later slots hold stale but valid pairs.
    let (mut rows, mut places, mut starts) = ([0; BATCH], [0; BATCH], [cells.as_ptr(); BATCH]);
    for (row, (slot, start)) in rows.iter_mut().zip(&mut starts).enumerate().take(answers.len()) {
        (*slot, *start) = (row as u8, start.wrapping_add(row * width));
    }
    // Few rows end above the level at which a balanced tree of this size would.
    let balanced_depth = nodes.len().ilog2().next_multiple_of(2);
    let is_shallow = splits.depth <= balanced_depth + 2;
    let (mut moving, mut steps) = (answers.len(), if is_shallow { splits.depth } else { balanced_depth });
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
            answers.copy_from_slice(&places[..moving]);
            break;
        }
        let mut kept = 0;

        for slot in 0..moving.min(BATCH) {
            let (row, start, at) = (rows[slot], starts[slot], places[slot]);
            answers[usize::from(row)] = at;
            (rows[kept % BATCH], starts[kept % BATCH], places[kept % BATCH]) = (row, start, at);
            kept += usize::from(!nodes[at as usize].is_leaf(at));
        }
        moving = kept;
    }
}
