//! Routing. A tree that only asks `x == integer`, as the original's do, takes shorter steps than [`Splits`] can.

use std::hint::select_unpredictable;

use tree_core::data::Value;
use tree_core::tree::{Condition, Node, NodeId, Router, Rule, SplitNode, Splits, Step, Test, Values};
use tree_core::{Result, Schema};

/// Rows that step side by side, so that their memory accesses overlap.
const LANES: usize = 16;
/// Steps between two checks that some row is still moving.
const STRIDE: usize = 8;

/// The tests of an isodendron tree.
#[derive(Clone, Debug)]
pub struct Tests {
    splits: Splits,
    /// One per node, if every test is an [`equality`].
    equalities: Option<Vec<Equality>>,
    last_feature: u32,
}

/// A leaf leads to itself both ways.
#[derive(Clone, Copy, Debug)]
struct Equality {
    feature: u32,
    value: i32,
    /// The next node if the cell is equal, and if it is not.
    next: [NodeId; 2],
}

/// The number as a 32-bit integer, if it is one.
pub(crate) fn integer(number: f64) -> Option<i32> {
    (f64::from(number as i32) == number).then_some(number as i32)
}

/// The column and value of a test of the original's kind.
pub(crate) fn equality(test: &Test) -> Option<(u32, i32)> {
    match *test {
        Test::If(Condition { feature, values: Values::Equal(value), missing: false }) => {
            Some((feature as u32, integer(value)?))
        }
        _ => None,
    }
}

impl Tests {
    pub(crate) fn new(splits: Splits) -> Self {
        let nodes = splits.nodes();
        let convert = |(node, at): (&SplitNode, NodeId)| {
            let Some(test) = splits.test(at) else {
                return Some(Equality { feature: 0, value: 0, next: [at; 2] });
            };
            let ((feature, value), children) = (equality(&test)?, node.children());
            let next = [children.start, children.end - 1];
            (children.end as usize <= nodes.len()).then_some(Equality { feature, value, next })
        };
        let equalities: Option<Vec<_>> = nodes.iter().zip(0..).map(convert).collect();
        let last_feature = equalities.iter().flatten().map(|node| node.feature).max().unwrap_or(0);
        Self { splits, equalities: equalities.filter(|nodes| !nodes.is_empty()), last_feature }
    }
}

impl Router for Tests {
    type Node = SplitNode;
    type Stored = <Splits as Router>::Stored;

    fn nodes(&self) -> &[SplitNode] {
        self.splits.nodes()
    }

    fn step<T: Value>(&self, at: NodeId, row: &[T]) -> Step {
        self.splits.step(at, row)
    }

    fn rule(&self, at: NodeId) -> Rule<'_> {
        self.splits.rule(at)
    }

    fn route<T: Value>(&self, cells: &[T], width: usize, answers: &mut [NodeId]) {
        let Some(nodes) = &self.equalities else { return self.splits.route(cells, width, answers) };
        assert!((self.last_feature as usize) < width, "rows must be whole");
        let (groups, rest) = answers.as_chunks_mut::<LANES>();
        for (rows, places) in cells.chunks_exact(width * LANES).zip(&mut *groups) {
            *places = [0; LANES];
            while places.iter().any(|&at| nodes[at as usize].next[0] != at) {
                for _ in 0..STRIDE {
                    for (lane, at) in places.iter_mut().enumerate() {
                        // SAFETY: `new` checked that every link leads to a node, and each feature is within the row,
                        // as asserted. Checked indexing makes prediction 1.6 times slower.
                        let (node, cell): (_, f64) = unsafe {
                            let node = nodes.get_unchecked(*at as usize);
                            (node, (*rows.get_unchecked(lane * width + node.feature as usize)).into())
                        };
                        *at = select_unpredictable(cell == f64::from(node.value), node.next[0], node.next[1]);
                    }
                }
            }
        }
        self.splits.route(&cells[groups.len() * LANES * width..], width, rest);
    }

    fn store(&self) -> Self::Stored {
        self.splits.store()
    }

    fn restore(stored: Self::Stored, schema: &Schema) -> Result<Self> {
        Splits::restore(stored, schema).map(Self::new)
    }
}
