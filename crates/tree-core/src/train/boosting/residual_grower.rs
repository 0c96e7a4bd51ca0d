//! Boosting any learner: its own tree is grown on the negative gradients as a numeric target, and each node then takes
//! a Newton step.

use super::{BoostedTree, Round, StepGrower, StepNode, unpack};
use crate::data::{Codes, Response, Sample};
use crate::internal::Pool;
use crate::internal::bytewise::WORD;
use crate::train::{Grown, GrowthLimits, Learner, Workspace};
use crate::tree::{NodeId, Router, RowsByNode, Splits, check_shape};
use crate::{Error, Result};

pub(super) struct ResidualGrower<'a> {
    learner: &'a dyn Learner,
    all_rows: Vec<u32>,
    workspaces: Pool<Workspace>,
}

impl<'a> ResidualGrower<'a> {
    pub fn new(learner: &'a dyn Learner, sample: &Sample<'_>) -> Self {
        Self {
            learner,
            all_rows: (0..sample.columns().n_rows() as u32).collect(),
            workspaces: Pool::default(),
        }
    }

    /// The tree, and the rows that stop at each of its nodes.
    fn grow_tree(
        &self,
        sample: &Sample<'_>,
        limits: &GrowthLimits,
        workspace: &mut Workspace,
    ) -> Result<(Splits, RowsByNode)> {
        // The grower knows only the leaves of the rows that it is given.
        workspace.leaf_of_row = (sample.rows().len() == self.all_rows.len()).then(Vec::new);
        let Grown::Unpruned(tree) = self.learner.grow(sample, limits, workspace)? else {
            return Err(Error::usage(format!(
                "{} makes finished trees, which cannot be boosted",
                self.learner.name()
            )));
        };
        check_shape(tree.splits.nodes())?;
        let rows = match workspace.leaf_of_row.take().filter(|leaves| !leaves.is_empty()) {
            Some(leaves) => RowsByNode::group(tree.n_nodes(), &self.all_rows, &leaves),
            None => RowsByNode::route(&tree.splits, sample.columns(), &self.all_rows),
        };
        Ok((tree.splits, rows))
    }
}

impl StepGrower for ResidualGrower<'_> {
    fn grow(&self, round: &Round<'_>, leaf_of_row: &mut Codes) -> Result<BoostedTree> {
        let Round { sample, in_sample, gradients, shape, .. } = *round;
        let draws: Vec<u32> =
            (0..self.all_rows.len()).map(|row| (in_sample[row / WORD] >> (row % WORD) & 1) as u32).collect();
        let residual = |(&packed, &weight): (&i64, &i64)| -f64::from(unpack(packed).0) / weight.max(1) as f64;
        let residuals: Vec<f64> = gradients.packed.iter().zip(sample.weights()).map(residual).collect();
        let drawn = sample.drawn(&draws).with_seed(round.seed).with_response(Response::Numbers(&residuals));
        let (splits, rows) =
            self.workspaces.lend(|workspace| self.grow_tree(&drawn, &shape.limits, workspace))?;

        let n_nodes = splits.nodes().len();
        let (mut nodes, mut sums, mut leaves) =
            (vec![StepNode::default(); n_nodes], vec![(0, 0); n_nodes], vec![0; draws.len()]);
        let step = |packed: i64| gradients.newton_step(packed, shape);
        for at in (0..n_nodes).rev() {
            let children = || splits.children(at as NodeId).map(|child| sums[child as usize]);
            let own = rows
                .of(at as NodeId)
                .iter()
                .filter(|&&row| draws[row as usize] > 0)
                .map(|&row| (gradients.packed[row as usize], 1));
            let (packed, count) = own.chain(children()).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
            let (value, fall) = step(packed);
            let gain = children().map(|child| step(child.0).1).sum::<f64>() - fall;
            (nodes[at], sums[at]) =
                (StepNode { value, gain: gain.max(0.0), cover: f64::from(count) }, (packed, count));
            rows.of(at as NodeId).iter().for_each(|&row| leaves[row as usize] = at as u32);
        }
        *leaf_of_row = Codes::U32(leaves);
        Ok(BoostedTree { splits, nodes, leaves: (0..n_nodes as NodeId).collect() })
    }
}
