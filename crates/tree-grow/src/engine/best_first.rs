//! Growing to a number of leaves, always by the split that lowers impurity most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tree_core::Result;

use super::Splitter;
use super::division::Division;
use super::expand::{Expander, Pending, WorkerBuffers};
use super::subtree::{Address, Subtree};
use crate::Scratch;

/// A leaf, and the split that it would take.
struct Leaf<'a, P> {
    node: Pending<'a, P>,
    at: u32,
    split: Option<(Division, Vec<Pending<'a, P>>)>,
}

pub(super) fn grow<S: Splitter>(
    expander: &Expander<'_, S>,
    max_leaves: usize,
    buffers: &mut WorkerBuffers,
) -> Result<Subtree> {
    let (mut rows, mut subtree) = (expander.context.sample.rows().to_vec(), Subtree::default());
    // Each leaf that can be split, by its gain. Of equal gains, the first in breadth-first order comes first.
    let (mut leaves, mut queue) = (Vec::new(), BinaryHeap::new());
    let (mut new, mut n_leaves) = (vec![Pending::root(expander.context)], 1);
    expander.context.scratch.lend(|scratch| -> Result<()> {
        loop {
            for node in new.drain(..) {
                let (leaf, gain) = examine(
                    expander,
                    node,
                    &mut rows,
                    &mut subtree,
                    n_leaves < max_leaves,
                    (buffers, scratch),
                )?;
                subtree.link(leaf.node.link, Address { subtree: 0, node: leaf.at });
                // The bits of non-negative floats order as the floats do.
                let order = Reverse((leaf.node.depth, leaf.node.rows.start));
                queue.extend(
                    leaf.split.as_ref().map(|_| (gain.max(0.0).abs().to_bits(), order, leaves.len())),
                );
                leaves.push(leaf);
            }
            let Some((_, _, best)) = queue.pop() else { return Ok(()) };
            let leaf = &mut leaves[best];
            if let Some((division, children)) =
                leaf.split.take_if(|(_, children)| n_leaves + children.len() <= max_leaves + 1)
            {
                n_leaves = n_leaves + children.len() - 1;
                leaf.node.rows.start = children.last().map_or(leaf.node.rows.start, |child| child.rows.end);
                new = children;
                subtree.split(leaf.at, division, new.iter_mut().map(|child| &mut child.link));
            }
        }
    })?;
    for Leaf { node, at, .. } in leaves {
        expander.stop(&node, &rows[node.rows.clone()], &mut subtree, at);
    }
    Ok(subtree)
}

/// Records a node as a leaf, and finds its split and what that would gain.
fn examine<'a, S: Splitter>(
    expander: &Expander<'a, S>,
    mut node: Pending<'a, S::Path>,
    rows: &mut [u32],
    subtree: &mut Subtree,
    has_room: bool,
    (buffers, scratch): (&mut WorkerBuffers, &mut Scratch),
) -> Result<(Leaf<'a, S::Path>, f64)> {
    let (range, mut children) = (node.rows.clone(), Vec::new());
    let (at, may_split) = expander.open(&mut node, &rows[range.clone()], subtree, buffers);
    let cost = expander.cost(subtree, at, buffers);
    let division = match may_split && has_room {
        true => expander.split(&mut node, &mut rows[range], (buffers, scratch), &mut children)?,
        false => None,
    };
    let mut trial = Subtree::default();
    let child_cost = |child: &mut Pending<'a, S::Path>| {
        let rows = &rows[child.rows.clone()];
        let (at, _) = expander.open(child, rows, &mut trial, buffers);
        expander.cost(&trial, at, buffers)
    };
    let gain = cost - children.iter_mut().map(child_cost).sum::<f64>();
    Ok((Leaf { node, at, split: division.map(|division| (division, children)) }, gain))
}
