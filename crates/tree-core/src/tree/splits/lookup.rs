//! The form of a tree that tests categories. Each node's test becomes a small table of next nodes, so that no branch
//! has to be predicted.

use super::Splits;

use crate::data::UNSEEN;
use crate::tree::{NodeId, Test, Values};

/// A test on later categories is left to the plain walk, which keeps the tables in proportion to the tree.
const SLOTS_PER_CATEGORY: usize = 64;

/// A node's table holds the next entry for a missing value, for any other cell, and then for each case that it names:
/// the categories from 0, or the one interval of numbers.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    low: f64,
    high: f64,
    pub feature: u32,
    first_slot: usize,
    pub is_leaf: bool,
    is_categorical: bool,
}

/// One entry per node, and then a leaf per node for the rows that its table has no branch for.
#[derive(Clone, Debug)]
pub(super) struct Lookup {
    pub entries: Vec<Entry>,
    slots: Vec<NodeId>,
}

impl Lookup {
    pub fn new(splits: &Splits) -> Self {
        let n_nodes = splits.nodes.len() as NodeId;
        let mut lookup = Self { entries: Vec::with_capacity(2 * splits.nodes.len()), slots: Vec::new() };
        for at in 0..n_nodes {
            let test = splits.test(at);
            match test.as_deref().and_then(|test| Some((test, entry_for(test, lookup.slots.len())?))) {
                Some((test, (entry, other, cases))) => {
                    let named = (0..cases).map(|case| entry.low + case as f64);
                    let first_child = splits.children(at).start;
                    let next = |cell| {
                        test.branch(|_| cell).map_or(n_nodes + at, |branch| first_child + branch as NodeId)
                    };
                    lookup.slots.extend([f64::NAN, other].into_iter().chain(named).map(next));
                    lookup.entries.push(entry);
                }
                None => lookup.push_leaf(),
            }
        }
        (0..n_nodes).for_each(|_| lookup.push_leaf());
        lookup
    }

    fn push_leaf(&mut self) {
        let first_slot = self.slots.len();
        self.slots.extend([self.entries.len() as NodeId; 2]);
        self.entries.push(Entry {
            low: 1.0,
            high: 0.0,
            feature: 0,
            first_slot,
            is_leaf: true,
            is_categorical: false,
        });
    }

    #[inline(always)]
    pub fn next(&self, entry: &Entry, cell: f64) -> NodeId {
        // Adding this leaves a category in the low bits, in fewer steps than a cast.
        const INTEGER_BITS: f64 = (1u64 << 52) as f64;
        let shifted = cell + INTEGER_BITS;
        let is_named = (cell >= entry.low)
            & (cell <= entry.high)
            & (!entry.is_categorical | (shifted - INTEGER_BITS == cell));
        let case = shifted.to_bits() as u32 as usize & usize::from(entry.is_categorical).wrapping_neg();
        let slot =
            std::hint::select_unpredictable(is_named, case.wrapping_add(2), usize::from(!cell.is_nan()));
        self.slots[entry.first_slot + slot]
    }
}

/// The entry, a cell that it does not name, and the number of cases that it does.
fn entry_for(test: &Test, first_slot: usize) -> Option<(Entry, f64, usize)> {
    let feature = test.features().next()? as u32;
    let numbers = |low, high, other| {
        Some((Entry { low, high, feature, first_slot, is_leaf: false, is_categorical: false }, other, 1))
    };
    let categories = |listed: &[u32]| {
        let cases = listed.last().map_or(0, |&last| last as usize + 1);
        let entry = Entry {
            low: 0.0,
            high: cases as f64 - 1.0,
            feature,
            first_slot,
            is_leaf: false,
            is_categorical: true,
        };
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
