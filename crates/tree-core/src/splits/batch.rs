//! Steps many rows together without branches, so that their memory accesses overlap.

use super::{Kind, Splits};
use crate::{Block, NodeId, Router, Value};

/// Rows in flight: enough to hide latency, and few enough to stay in the first-level cache.
const BATCH: usize = 128;
/// Steps between two checks for rows that have arrived.
const STRIDE: usize = 4;
/// With fewer rows there is nothing to overlap.
const FEWEST_ROWS: usize = 8;

pub(super) fn route(splits: &Splits, block: Block<'_>, width: usize, answers: &mut [NodeId]) {
    match block {
        Block::F32(cells) => route_cells(splits, cells, width, answers),
        Block::F64(cells) => route_cells(splits, cells, width, answers),
        Block::I32(cells) => route_cells(splits, cells, width, answers),
    }
}

fn route_cells<T: Value>(splits: &Splits, cells: &[T], width: usize, answers: &mut [NodeId]) {
    if splits.has(Kind::Listed) || answers.len() < FEWEST_ROWS {
        for (row, answer) in cells.chunks_exact(width).zip(answers) {
            *answer = splits.walk(0, row, |_| {});
        }
        return;
    }
    let has_thresholds = splits.has(Kind::AtMost) || splits.has(Kind::AtMostOrGap);
    for (cells, answers) in cells.chunks(BATCH * width).zip(answers.chunks_mut(BATCH)) {
        match (has_thresholds, splits.has(Kind::Equal)) {
            (true, false) => descend::<T, true, false, true>(splits, cells, width, answers),
            (true, true) => descend::<T, true, true, true>(splits, cells, width, answers),
            (false, _) => descend::<T, false, true, false>(splits, cells, width, answers),
        }
    }
}

fn descend<T: Value, const AT_MOST: bool, const EQUAL: bool, const GAPS: bool>(
    splits: &Splits,
    cells: &[T],
    width: usize,
    answers: &mut [NodeId],
) {
    let mut rows: [u32; BATCH] = std::array::from_fn(|row| row as u32);
    let mut places = [0; BATCH];
    let mut moving = answers.len();
    while moving > 0 {
        for _ in 0..STRIDE {
            for (at, &row) in places[..moving].iter_mut().zip(&rows) {
                let node = &splits.nodes[*at as usize];
                *at = node.next::<AT_MOST, EQUAL, GAPS>(cells[row as usize * width + node.feature()].into());
            }
        }
        let mut kept = 0;
        for slot in 0..moving {
            let (row, at) = (rows[slot], places[slot]);
            answers[row as usize] = at;
            (rows[kept], places[kept]) = (row, at);
            kept += usize::from(!splits.nodes[at as usize].is(Kind::Leaf));
        }
        moving = kept;
    }
}
