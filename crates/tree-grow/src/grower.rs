//! The loop over nodes, with its stack and its parallel tasks.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use tree_core::data::Sample;
use tree_core::params::CommonParams;
use tree_core::tree::{Count, UnprunedTree};
use tree_core::{Criterion, Result, Seed};

use crate::frame::Frame;
use crate::impurity::Impurity;
use crate::node::Labels;
use crate::partition::Partition;
use crate::pieces::{Address, Piece, assemble};
use crate::scratch::ScratchPool;
use crate::tables::Layout;
use crate::{Node, NodeRows, RowOrder, Scratch, Split};

/// A smaller subtree is not worth a task of its own.
const TASK_CELLS: usize = 1 << 14;
/// A smaller fit is not worth waking another thread.
const PARALLEL_CELLS: usize = 1 << 16;

/// A learner's rule for dividing nodes.
pub trait Splitter: Sync {
    /// What a node inherits from the splits above it; usually `()`.
    type Path: Clone + Default + Send;

    /// The order of rows within children, for tie rules that depend on it.
    fn row_order(&self) -> RowOrder {
        RowOrder::Stable
    }

    /// Whether a node with these counts is a leaf. Pure nodes, and those that the shared limits stop, always are.
    fn stop(&self, _counts: &[Count]) -> bool {
        false
    }

    /// The node's split, or `None` for a leaf. Its children inherit `path` as this leaves it.
    fn split(&self, node: &Node<'_>, path: &mut Self::Path, scratch: &mut Scratch) -> Option<Split>;
}

/// What stays the same for all nodes of one tree.
pub(crate) struct Fit<'a> {
    pub sample: &'a Sample<'a>,
    pub common: &'a CommonParams,
    pub impurity: Impurity,
    pub least_leaf: i64,
    pub features_per_split: usize,

    pub parallel: bool,
    pub layout: Layout,
    pub pool: ScratchPool,
    #[cfg(test)]
    pub forced: Option<crate::cuts::Strategy>,
}

impl<'a> Fit<'a> {
    pub fn new(sample: &'a Sample<'a>, common: &'a CommonParams, criterion: Criterion) -> Self {
        let (n_features, threads) = (sample.set().n_features(), rayon::current_num_threads());
        let features_per_split = common.max_features.of(n_features);
        // A forest with enough members already keeps every thread busy.
        let parallel =
            threads > common.trees.unwrap_or(1) && sample.rows().len() * n_features >= PARALLEL_CELLS;
        Self {
            sample,
            common,
            impurity: Impurity::new(criterion, sample),
            least_leaf: common.least_leaf_ticks(sample),
            features_per_split,

            parallel,
            layout: Layout::new(sample, features_per_split == n_features, parallel),
            pool: ScratchPool::default(),
            #[cfg(test)]
            forced: None,
        }
    }

    pub fn grow<S: Splitter>(&self, splitter: &S) -> Result<UnprunedTree> {
        let grower = Grower { fit: self, splitter, n_pieces: AtomicU32::new(1), pieces: Mutex::default() };
        let rows = self.sample.rows().to_vec();
        let frame = Arc::new(Frame::new(self.sample));
        let root = Pending {
            frame,
            rows: 0..rows.len(),
            depth: 0,
            seed: self.sample.seed(),
            path: S::Path::default(),
            tables: Vec::new(),
        };
        if self.parallel {
            rayon::scope(|scope| grower.grow_piece(0, rows, root, Some(scope)));
        } else {
            grower.grow_piece(0, rows, root, None);
        }
        let mut pieces = grower.pieces.into_inner().unwrap_or_else(PoisonError::into_inner);
        pieces.sort_unstable_by_key(|(number, _)| *number);
        Ok(assemble(pieces.into_iter().map(|(_, piece)| piece).collect::<Result<_>>()?))
    }
}

/// Grows a tree on the current rayon pool, under the size limits and `max_features` of `shared`.
/// Gains are measured in `criterion`.
pub fn grow(
    sample: &Sample<'_>,
    common: &CommonParams,
    criterion: Criterion,
    splitter: &impl Splitter,
) -> Result<UnprunedTree> {
    Fit::new(sample, common, criterion).grow(splitter)
}

struct Pending<'a, P> {
    frame: Arc<Frame<'a>>,
    rows: Range<usize>,
    depth: usize,
    seed: Seed,
    path: P,
    /// Empty unless the parent handed them down.
    tables: Vec<i64>,
}

struct Grower<'a, S> {
    fit: &'a Fit<'a>,
    splitter: &'a S,
    n_pieces: AtomicU32,
    pieces: Mutex<Vec<(u32, Result<Piece>)>>,
}

impl<'a, S: Splitter> Grower<'a, S> {
    fn grow_piece<'s>(
        &'s self,
        number: u32,
        mut rows: Vec<u32>,
        root: Pending<'a, S::Path>,
        scope: Option<&rayon::Scope<'s>>,
    ) {
        let piece = self.fit.pool.lend(|scratch| self.grow_nodes(number, &mut rows, root, scope, scratch));
        self.pieces.lock().unwrap_or_else(PoisonError::into_inner).push((number, piece));
    }

    fn grow_nodes<'s>(
        &'s self,
        number: u32,
        all_rows: &mut [u32],
        root: Pending<'a, S::Path>,
        scope: Option<&rayon::Scope<'s>>,
        scratch: &mut Scratch,
    ) -> Result<Piece> {
        let Fit { sample, common, layout, .. } = self.fit;
        let (mut piece, mut labels) = (Piece::default(), Labels::default());
        let (mut partition, mut pairs) = (Partition::default(), Vec::new());
        let mut stack = vec![(None, root)];
        while let Some((link, Pending { mut frame, rows: range, depth, seed, mut path, mut tables })) =
            stack.pop()
        {
            let rows = &mut all_rows[range.clone()];
            labels.load(&frame, rows, sample.set().n_classes());
            let total = labels.total_ticks();
            let (at, counts) = piece.add(labels.counts(sample.tick()));
            let is_leaf = counts.len() < 2
                || !common.may_split(depth, total as f64 * sample.tick())
                || self.splitter.stop(counts);
            if let Some(link) = link {
                piece.links[link] = Address { piece: number, node: at };
            }
            if is_leaf {
                continue;
            }
            sample.cancel().check()?;
            let has_grandchildren = common.may_split(depth + 1, f64::INFINITY);
            // A copy pays only if several levels will read it.
            if common.may_split(depth + 2, f64::INFINITY)
                && frame.is_too_sparse_for(rows.len(), self.fit.features_per_split)
            {
                frame = Arc::new(frame.compact(rows));
            }
            if tables.is_empty() {
                tables = layout.count(&frame, rows);
            }
            let (ticks, least_leaf) = (labels.ticks(rows.len()), self.fit.least_leaf);
            let node_rows = NodeRows {
                fit: self.fit,
                frame: &frame,
                rows,
                ticks,
                total,
                least_leaf,
                seed,
                tables: &tables,
            };
            let node = Node::new(node_rows, &labels, &mut pairs);
            let Some(split) = self.splitter.split(&node, &mut path, scratch) else { continue };
            let test = partition.assign(&node_rows, split, scratch);
            partition.arrange(rows, &test, self.splitter.row_order());
            let first_link = piece.split(at, test);
            let mut handed = match partition.ends[..] {
                [middle, end] if has_grandchildren && end == rows.len() => {
                    layout.hand_down(tables, &frame, rows.split_at(middle).into())
                }
                _ => Default::default(),
            }
            .into_iter();

            for (branch, &end) in partition.ends.iter().enumerate().rev() {
                let start = if branch == 0 { 0 } else { partition.ends[branch - 1] };
                let (frame, seed, path) = (Arc::clone(&frame), seed.child(branch), path.clone());
                let mut child = Pending {
                    frame,
                    rows: range.start + start..range.start + end,
                    depth: depth + 1,
                    seed,
                    path,
                    tables: handed.next_back().unwrap_or_default(),
                };
                // The largest child stays with this task, so that a chain of splits is one loop.
                let is_task = 2 * (end - start) <= rows.len()
                    && (end - start) * self.fit.features_per_split >= TASK_CELLS;
                match scope.filter(|_| is_task) {
                    None => stack.push((Some(first_link + branch), child)),
                    Some(scope) => {
                        let (number, rows) =
                            (self.n_pieces.fetch_add(1, Ordering::Relaxed), rows[start..end].to_vec());
                        piece.links[first_link + branch] = Address { piece: number, node: 0 };
                        child.rows = 0..rows.len();
                        scope.spawn(move |scope| self.grow_piece(number, rows, child, Some(scope)));
                    }
                }
            }
        }
        Ok(piece)
    }
}
