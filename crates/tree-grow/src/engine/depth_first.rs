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
        let (mut stack, mut children) = (vec![(None, root)], Vec::new());
        while let Some((link, mut node)) = stack.pop() {
            let rows = &mut all_rows[node.rows.clone()];
            let (at, may_split) = expander.open(&mut node, rows, &mut subtree, buffers);
            if let Some(link) = link {
                subtree.links[link] = Address { subtree: number, node: at };
            }
            let division = if may_split {
                expander.split(&mut node, rows, (buffers, scratch), &mut children)?
            } else {
                None
            };
            let first_kept = children.last().map_or(node.rows.start, |child| child.rows.end);
            expander.stop(&node.frame, &all_rows[first_kept..node.rows.end], &mut subtree, at);
            let Some(division) = division else { continue };

            let first_link = subtree.split(at, division);
            for (branch, mut child) in children.drain(..).enumerate().rev() {
                // The largest child stays with this task, so that a chain of splits is one loop.
                let is_task = 2 * child.rows.len() <= node.rows.len()
                    && child.rows.len() * expander.context.limits.features_per_split >= TASK_CELLS;
                let Some(scope) = scope.filter(|_| is_task) else {
                    stack.push((Some(first_link + branch), child));
                    continue;
                };
                let (number, rows) =
                    (self.n_started.fetch_add(1, Ordering::Relaxed), all_rows[child.rows].to_vec());
                subtree.links[first_link + branch] = Address { subtree: number, node: 0 };
                child.rows = 0..rows.len();
                scope.spawn(move |scope| self.run(number, rows, child, Some(scope)));
            }
        }
        Ok(subtree)
    }
}
