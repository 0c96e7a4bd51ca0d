//! Steps many rows together through a tree that tests categories. Each node's test becomes a small table of next
//! nodes, so that no branch has to be predicted.

use super::Splits;
use crate::data::{UNSEEN, Value};
use crate::tree::{Node, NodeId, Router, Test, Values};

const BATCH: usize = 64;
/// A test on later categories is left to the plain walk, which keeps the tables in proportion to the tree.
const SLOTS_PER_CATEGORY: usize = 64;

/// A node's table holds the next node for a missing value, for any other cell, and then for each case that it names: the
/// categories from 0, or the one interval of numbers.
#[derive(Clone, Debug)]
struct Entry {
    low: f64,
    high: f64,
    feature: u32,
    first_slot: usize,
    is_categorical: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Lookup {
    entries: Vec<Entry>,
    /// Where a table cannot say, it leads to its own node.
    slots: Vec<NodeId>,
}

impl Lookup {
    pub fn new(splits: &Splits) -> Self {
        let mut lookup = Self { entries: Vec::with_capacity(splits.nodes.len()), slots: Vec::new() };
        for (node, at) in splits.nodes.iter().zip(0..) {
            let test = splits.test(at);
            let first_slot = lookup.slots.len();
            match test.as_deref().and_then(|test| Some((test, entry_for(test, first_slot)?))) {
                Some((test, (entry, other, cases))) => {
                    let named = (0..cases).map(|case| entry.low + case as f64);
                    let next = |cell| {
                        test.branch(|_| cell).map_or(at, |branch| node.children().start + branch as NodeId)
                    };
                    lookup.slots.extend([f64::NAN, other].into_iter().chain(named).map(next));
                    lookup.entries.push(entry);
                }
                None => {
                    lookup.slots.extend([at; 2]);
                    lookup.entries.push(Entry {
                        low: 1.0,
                        high: 0.0,
                        feature: 0,
                        first_slot,
                        is_categorical: false,
                    });
                }
            }
        }
        lookup
    }

    #[inline(always)]
    fn next<T: Value>(&self, at: NodeId, row: &[T]) -> NodeId {
        let entry = &self.entries[at as usize];
        let cell: f64 = row[entry.feature as usize].into();
        let category = cell as i32;
        let is_named = (cell >= entry.low)
            & (cell <= entry.high)
            & (!entry.is_categorical | (f64::from(category) == cell));
        let case = category as usize & usize::from(entry.is_categorical).wrapping_neg();
        let slot =
            std::hint::select_unpredictable(is_named, case.wrapping_add(2), usize::from(!cell.is_nan()));
        self.slots[entry.first_slot + slot]
    }

    pub fn route<T: Value>(&self, splits: &Splits, cells: &[T], width: usize, answers: &mut [NodeId]) {
        for (cells, answers) in cells.chunks(BATCH * width).zip(answers.chunks_mut(BATCH)) {
            let mut slots: [(usize, NodeId); BATCH] = std::array::from_fn(|row| (row, 0));
            let mut moving = answers.len();
            while moving > 0 {
                let mut kept = 0;
                for slot in 0..moving {
                    let (row, at) = slots[slot];
                    let next = self.next(at, &cells[row * width..]);
                    (answers[row], slots[kept]) = (next, (row, next));
                    kept += usize::from(next != at);
                }
                moving = kept;
            }
            for (row, answer) in cells.chunks_exact(width).zip(answers) {
                *answer = splits.walk(*answer, row, |_| {});
            }
        }
    }
}

/// The entry, a cell that it does not name, and the number of cases that it does.
fn entry_for(test: &Test, first_slot: usize) -> Option<(Entry, f64, usize)> {
    let feature = test.features().next()? as u32;
    let numbers =
        |low, high, other| Some((Entry { low, high, feature, first_slot, is_categorical: false }, other, 1));
    let categories = |listed: &[u32]| {
        let cases = listed.last().map_or(0, |&last| last as usize + 1);
        let entry = Entry { low: 0.0, high: cases as f64 - 1.0, feature, first_slot, is_categorical: true };
        (cases <= SLOTS_PER_CATEGORY * listed.len()).then_some((entry, UNSEEN, cases))
    };
    match (test, test.conditions()) {
        (Test::Multiway(split), _) => categories(&split.categories),
        (_, [condition]) => match condition.values {
            Values::Range { above: None, at_most: Some(high) } => {
                numbers(f64::NEG_INFINITY, high, f64::INFINITY)
            }
            Values::Equal(value) => numbers(value, value, if value == 0.0 { 1.0 } else { 0.0 }),
            Values::OneOf(ref listed) | Values::NoneOf(ref listed) => categories(listed),
            Values::Range { .. } => None,
        },
        _ => None,
    }
}
