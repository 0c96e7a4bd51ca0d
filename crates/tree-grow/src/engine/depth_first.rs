//! Growing to the limits, with a stack. Large subtrees become parallel tasks.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use tree_core::Result;
use tree_core::internal::Pool;

use super::Splitter;
use super::expand::{Expander, Pending, WorkerBuffers};
use super::subtree::{Address, Subtree};
use crate::Scratch;

/// A smaller subtree is not worth a task of its own.
const TASK_CELLS: usize = 1 << 14;

/// The subtree of each task, by its number.
pub(super) fn grow<S: Splitter>(
    expander: &Expander<'_, S>,
    workers: &Pool<WorkerBuffers>,
) -> Result<Vec<Subtree>> {
    let tasks = Tasks { expander, workers, n_started: AtomicU32::new(1), finished: Mutex::default() };
    let (rows, root) = (expander.context.sample.rows().to_vec(), Pending::root(expander.context));
    if expander.context.is_parallel {
        rayon::scope(|scope| tasks.run(0, rows, root, Some(scope)));
    } else {
        tasks.run(0, rows, root, None);
    }
    let mut finished = tasks.finished.into_inner().unwrap_or_else(PoisonError::into_inner);
    finished.sort_unstable_by_key(|(number, _)| *number);
    finished.into_iter().map(|(_, subtree)| subtree).collect()
}

struct Tasks<'t, 'a, S> {
    expander: &'t Expander<'a, S>,
    workers: &'t Pool<WorkerBuffers>,
    n_started: AtomicU32,
    finished: Mutex<Vec<(u32, Result<Subtree>)>>,
}

impl<'a, S: Splitter> Tasks<'_, 'a, S> {
    fn run<'s>(
        &'s self,
        number: u32,
        mut rows: Vec<u32>,
        root: Pending<'a, S::Path>,
        scope: Option<&rayon::Scope<'s>>,
    ) {
        let subtree = self.workers.lend(|buffers| {
            self.expander
                .context
                .scratch
                .lend(|scratch| self.grow_subtree(number, &mut rows, root, scope, (buffers, scratch)))
        });
        self.finished.lock().unwrap_or_else(PoisonError::into_inner).push((number, subtree));
    }

    fn grow_subtree<'s>(
        &'s self,
        number: u32,
        all_rows: &mut [u32],
        root: Pending<'a, S::Path>,
        scope: Option<&rayon::Scope<'s>>,
        (buffers, scratch): (&mut WorkerBuffers, &mut Scratch),
    ) -> Result<Subtree> {
        let (expander, mut subtree) = (self.expander, Subtree::default());
        let mut stack = vec![root];
        while let Some(mut node) = stack.pop() {
            let (rows, first_child) = (&mut all_rows[node.rows.clone()], stack.len());
            let (at, may_split) = expander.open(&mut node, rows, &mut subtree, buffers);
            subtree.link(node.link, Address { subtree: number, node: at });
            if may_split
                && let Some(division) = expander.split(&mut node, rows, (buffers, scratch), &mut stack)?
            {
                subtree.split(at, division, stack[first_child..].iter_mut().map(|child| &mut child.link));
            }
            let first_kept = stack[first_child..].last().map_or(node.rows.start, |child| child.rows.end);
            expander.stop(&node, &all_rows[first_kept..node.rows.end], &mut subtree, at);

            let Some(scope) = scope.filter(|_| self.is_worth_a_task(&node)) else { continue };
            // The largest child stays with this task, so that a chain of splits is one loop.
            let is_task = |child: &mut Pending<'a, S::Path>| {
                2 * child.rows.len() <= node.rows.len() && self.is_worth_a_task(child)
            };
            for mut child in stack.extract_if(first_child.., is_task) {
                let (number, rows) =
                    (self.n_started.fetch_add(1, Ordering::Relaxed), all_rows[child.rows].to_vec());
                subtree.link(child.link, Address { subtree: number, node: 0 });
                (child.link, child.rows) = (0, 0..rows.len());
                scope.spawn(move |scope| self.run(number, rows, child, Some(scope)));
            }
        }
        Ok(subtree)
    }

    fn is_worth_a_task(&self, node: &Pending<'a, S::Path>) -> bool {
        node.rows.len() * self.expander.context.limits.features_per_split >= TASK_CELLS
    }
}
