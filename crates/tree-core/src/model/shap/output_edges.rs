//! The part of a tree that matters to one output. A subtree whose leaves agree on it can be one leaf, so a class costs
//! only as much as the nodes that its rows reach.

use super::edges::Edges;
use crate::tree::NodeId;

/// An edge that an output keeps.
#[derive(Clone, Copy)]
pub struct Kept {
    /// Its position among the tree's edges.
    pub edge: usize,
    /// NaN if the leaves below it differ.
    value: f64,
}

impl Kept {
    /// The output of every leaf below, if they agree. The path then ends here.
    #[inline(always)]
    pub fn value(self) -> Option<f64> {
        Some(self.value).filter(|value| !value.is_nan())
    }
}

#[derive(Default)]
pub struct OutputEdges {
    /// For each output, in depth-first order.
    kept: Vec<Vec<Kept>>,
    /// The edges whose parents are still to come, and for each a value per output, as in [`Kept`].
    waiting: Vec<usize>,
    values: Vec<f64>,
}

impl OutputEdges {
    /// The edges that each of `n_outputs` keeps. `values_of` writes the outputs of an answering node.
    pub fn of(
        &mut self,
        tree: &Edges,
        n_outputs: usize,
        mut values_of: impl FnMut(NodeId, &mut [f64]),
    ) -> &[Vec<Kept>] {
        self.kept.resize_with(n_outputs, Vec::new);
        self.kept.iter_mut().for_each(Vec::clear);
        self.waiting.clear();
        self.values.clear();
        for (at, edge) in tree.edges.iter().enumerate().rev() {
            if let Some(node) = edge.answer {
                self.values.resize(self.values.len() + n_outputs, 0.0);
                values_of(node, &mut self.values[self.waiting.len() * n_outputs..]);
            } else {
                let others = self.waiting.iter().rposition(|&other| tree.edges[other].depth <= edge.depth);
                self.join(others.map_or(0, |last| last + 1));
            }
            self.waiting.push(at);
        }
        if !self.waiting.is_empty() {
            self.join(0);
        }
        self.kept.iter_mut().for_each(|kept| kept.sort_unstable_by_key(|kept| kept.edge));
        &self.kept
    }

    /// Puts the values of a parent in place of those of its children, which wait from `first` on.
    fn join(&mut self, first: usize) {
        let n_outputs = self.kept.len();
        let (children, values) = (&self.waiting[first..], &mut self.values[first * n_outputs..]);
        for (output, kept) in self.kept.iter_mut().enumerate() {
            let own = (0..children.len()).map(|child| values[child * n_outputs + output]);
            if own.clone().any(|value| value != values[output]) {
                kept.extend(children.iter().zip(own).map(|(&edge, value)| Kept { edge, value }));
                values[output] = f64::NAN;
            }
        }
        self.waiting.truncate(first);
        self.values.truncate((first + 1) * n_outputs);
    }
}
