//! Steps many rows together through a tree of thresholds and equalities. It has no branches, so that
//! the rows' memory accesses overlap.

use super::lookup::Lookup;
use super::{Kind, Splits};
use crate::{Block, NodeId, Router, Value};

/// Rows in flight: few enough to stay in the first-level cache.
const BATCH: usize = 128;
/// Rows that step side by side in registers.
const LANES: usize = 4;
/// Steps between two checks for rows that have arrived.
const STRIDE: u32 = 4;

pub(super) fn route(splits: &Splits, block: Block<'_>, width: usize, answers: &mut [NodeId]) {
    match block {
        Block::F32(cells) => route_cells(splits, cells, width, answers),
        Block::F64(cells) => route_cells(splits, cells, width, answers),
        Block::I32(cells) => route_cells(splits, cells, width, answers),
    }
}

fn route_cells<T: Value>(splits: &Splits, cells: &[T], width: usize, answers: &mut [NodeId]) {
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
    let has_thresholds = splits.has(Kind::AtMost) || splits.has(Kind::AtMostOrGap);
    let mut met_gap = false;
    for (cells, answers) in cells.chunks(BATCH * width).zip(answers.chunks_mut(BATCH)) {
        if !has_thresholds {
            descend::<T, false, true, true>(splits, cells, width, answers);
        } else if splits.has(Kind::Equal) {
            descend::<T, true, true, true>(splits, cells, width, answers);
        } else if met_gap || descend::<T, true, false, false>(splits, cells, width, answers).is_none() {
            met_gap = true;
            descend::<T, true, false, true>(splits, cells, width, answers);
        }
    }
}

/// Without `GAPS`, each step is shorter, and the result is `None` if a gap may have been met.
#[inline(never)]
fn descend<T: Value, const AT_MOST: bool, const EQUAL: bool, const GAPS: bool>(
    splits: &Splits,
    cells: &[T],
    width: usize,
    answers: &mut [NodeId],
) -> Option<()> {
    let nodes = &splits.nodes[..];
    assert!(nodes.len() == splits.n_children + 1 && !splits.has(Kind::Listed), "the tree must be whole");
    assert!(splits.last_feature < width && answers.len() * width <= cells.len(), "rows must be whole");
    // A NaN among the cells read shows in these sums, at less cost than testing each. One per lane keeps them apart.
    let mut sums = [0.0; LANES];
    let mut step = |at: NodeId, row: *const T, lane: usize| {
        // SAFETY: `push` numbers children up to `n_children` and leads a leaf back to itself, so in a whole tree
        // every step ends on a node. Its feature is within the row, and the row within `cells`, as asserted above.
        // Checked indexing makes prediction about 1.5 times slower.
        let (node, cell): (_, f64) = unsafe {
            let node = nodes.get_unchecked(at as usize);
            (node, (*row.add(node.feature())).into())
        };
        if !GAPS {
            sums[lane] += cell;
        }
        node.next::<AT_MOST, EQUAL, GAPS>(cell)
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
            kept += usize::from(!nodes[at as usize].is(Kind::Leaf));
        }
        moving = kept;
    }
    (!sums.iter().sum::<f64>().is_nan()).then_some(())
}
