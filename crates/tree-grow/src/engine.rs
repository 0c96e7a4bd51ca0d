//! Growing a tree from a split rule: the order of nodes, the threads, and moving rows to children.

mod best_first;
mod depth_first;
mod division;
mod expand;
mod partition;
mod splitter;
mod subtree;
#[cfg(test)]
mod tests;

use tree_core::Result;
use tree_core::data::{Response, Sample};
use tree_core::internal::Pool;
use tree_core::train::{GrowthLimits, Workspace};
use tree_core::tree::{NodeId, UnprunedTree};

use crate::Scratch;
use crate::node::{Context, Frame};
use expand::{Expander, WorkerBuffers};
pub use splitter::Splitter;

/// What the engine keeps in a [`Workspace`] from one tree to the next.
#[derive(Default)]
struct Buffers {
    scratch: Pool<Scratch>,
    workers: Pool<WorkerBuffers>,
}

/// Grows a tree on the current rayon pool. It fills in the workspace's `leaf_of_row`, if that is asked for.
pub fn grow(
    sample: &Sample<'_>,
    limits: &GrowthLimits,
    splitter: &impl Splitter,
    workspace: &mut Workspace,
) -> Result<UnprunedTree> {
    let (buffers, leaf_of_row) = workspace.parts::<Buffers>();
    let context =
        Context::new(sample, limits, (splitter.criterion(), splitter.splits_by_gain()), &buffers.scratch);
    grow_in(&context, splitter, &buffers.workers, leaf_of_row)
}

fn grow_in(
    context: &Context<'_>,
    splitter: &impl Splitter,
    workers: &Pool<WorkerBuffers>,
    leaf_of_row: Option<&mut Vec<NodeId>>,
) -> Result<UnprunedTree> {
    // Means are taken from the true targets, once each row's leaf is known.
    let records_rows = leaf_of_row.is_some() || matches!(context.sample.response(), Response::Numbers(_));
    let expander = Expander { context, splitter, frame: Frame::new(context.sample), records_rows };
    let subtrees = match splitter.max_leaves() {
        Some(max_leaves) => vec![workers.lend(|buffers| best_first::grow(&expander, max_leaves, buffers))?],
        None => depth_first::grow(&expander, workers)?,
    };
    Ok(subtree::assemble(
        subtrees,
        context.sample,
        splitter.criterion(),
        leaf_of_row.unwrap_or(&mut Vec::new()),
    ))
}
