//! The search for one node's box: a few moves for each goal, and the choice among the goals' boxes.

use std::cmp::Reverse;

use tree_core::tree::Condition;
use tree_grow::{Node, NodeClasses, NodeResponse, Scratch};

use super::axis::{Axis, Keep};
use super::moves::{Members, Move, Profile, Residuals, Tally, total};

/// Only this many of a node's heaviest classes each get a box, which keeps the time level in the number of classes.
const MOST_CLASSES: usize = 16;
const MOST_MOVES: usize = 8;
/// A blurred side gives way to an exact one that gains this many more bits, summed over the rows.
const SHARP_BITS: f64 = 10.0;

/// A box of the node's rows.
#[derive(Clone)]
struct Cell {
    /// Each side's axis, and what it keeps.
    sides: Vec<(usize, Keep)>,
    /// The number of sides that exclude each row.
    misses: Vec<u8>,
}

/// The rows that a box is meant to gather.
#[derive(Clone, Copy)]
enum Goal {
    Class(u32),
    /// Those above the mean if the sign is 1, and those below it if -1.
    Sign(i64),
}

/// A box, what it was made for, and the fall in impurity that it gives.
struct Proposal {
    cell: Cell,
    goal: Goal,
    gain: f64,
}

pub(super) struct Search<'a> {
    node: &'a Node<'a>,
    axes: Vec<Axis>,
    bound_penalty: f64,
    row_weight: f64,
    profile: Profile,
}

impl<'a> Search<'a> {
    pub fn new(node: &'a Node<'a>, axes: Vec<Axis>, bound_penalty: f64, row_weight: f64) -> Self {
        Self { node, axes, bound_penalty, row_weight, profile: Profile::default() }
    }

    /// The sides and the gain of the best box, the first goal's on a tie; `None` if none divides the rows.
    pub fn best_box(mut self, scratch: &mut Scratch) -> Option<(Vec<Condition>, f64)> {
        let tie = self.node.tie();
        let proposals = self.goals().into_iter().filter_map(|goal| self.propose(goal));
        let mut best =
            proposals.reduce(|best, next| if next.gain > best.gain + tie { next } else { best })?;
        for side in 0..best.cell.sides.len() {
            best = self.sharpened(&best, side, scratch).unwrap_or(best);
        }
        let conditions = best.cell.sides.iter().map(|(axis, keep)| self.axes[*axis].condition(keep));
        Some((conditions.collect(), best.gain))
    }

    fn goals(&self) -> Vec<Goal> {
        let NodeResponse::Classes(NodeClasses { totals, .. }) = self.node.response else {
            return vec![Goal::Sign(1), Goal::Sign(-1)];
        };
        let mut classes: Vec<u32> = (0..totals.len() as u32).collect();
        classes.sort_by_key(|&class| Reverse(totals[class as usize]));
        classes.truncate(MOST_CLASSES);
        classes.sort_unstable();
        classes.into_iter().map(Goal::Class).collect()
    }

    /// Makes the worthiest move even at a loss, and then while it is worth anything.
    fn propose(&mut self, goal: Goal) -> Option<Proposal> {
        let mut cell = Cell { sides: Vec::new(), misses: vec![0; self.node.rows.weights().len()] };
        let (residuals, mut last_moved) = (self.residuals(goal), None);
        for _ in 0..MOST_MOVES {
            let inside = self.members(&cell, goal);
            let cost = (self.bound_penalty, residuals.deviation(&inside));
            let mut best: Option<(usize, Move)> = None;
            for (at, axis) in self.axes.iter().enumerate().filter(|(at, _)| Some(*at) != last_moved) {
                let side = cell.sides.iter().position(|side| side.0 == at);
                let widened = side.map(|side| self.members(&self.without(cell.clone(), side), goal));
                self.profile.load(axis, widened.as_ref().unwrap_or(&inside), &residuals);
                let found =
                    self.profile.best_move(axis, side.map(|side| &cell.sides[side].1), &residuals, cost);
                let floor = best.as_ref().map(|best| best.1.worth).or(last_moved.map(|_| 0.0));
                if let Some(found) = found.filter(|found| floor.is_none_or(|floor| found.worth > floor)) {
                    best = Some((at, found));
                }
            }
            let Some((at, Move { keep, .. })) = best else { break };
            if let Some(side) = cell.sides.iter().position(|side| side.0 == at) {
                cell = self.without(cell, side);
            }
            if let Some(keep) = keep {
                cell = self.with(cell, at, keep);
            }
            last_moved = Some(at);
        }
        last_moved.map(|_| Proposal { gain: self.gain(&cell), cell, goal })
    }

    /// The box with one blurred side placed exactly, if the target plainly changes at an exact value.
    fn sharpened(&mut self, blurred: &Proposal, side: usize, scratch: &mut Scratch) -> Option<Proposal> {
        let (goal, residuals) = (blurred.goal, self.residuals(blurred.goal));
        let feature = Some(&self.axes[blurred.cell.sides[side].0]).filter(|axis| axis.is_blurred)?.feature;
        let axis = Axis::new(&self.node.rows, feature, false, scratch)?;
        let widened = self.without(blurred.cell.clone(), side);
        let members = self.members(&widened, goal);
        self.profile.load(&axis, &members, &residuals);
        let cost = (self.bound_penalty, residuals.deviation(&members));
        let keep = self.profile.best_move(&axis, None, &residuals, cost)?.keep?;
        self.axes.push(axis);
        let mut cell = self.with(widened, self.axes.len() - 1, keep);
        cell.sides[side..].rotate_right(1);
        let gain = self.gain(&cell);
        let isolates_class =
            || matches!(goal, Goal::Class(_)) && self.members(&cell, goal).total == [residuals.node[0]; 2];
        let bits = (self.node.information(gain) - self.node.information(blurred.gain))
            * self.node.rows.n_counted_rows();
        (bits > SHARP_BITS || (gain > blurred.gain + self.node.tie() && isolates_class()))
            .then_some(Proposal { cell, goal, gain })
    }

    fn residuals(&self, goal: Goal) -> Residuals {
        let amount = match (self.node.response, goal) {
            (NodeResponse::Classes(classes), Goal::Class(class)) => classes.totals[class as usize],
            (NodeResponse::Sums(sums), Goal::Sign(sign)) => sign * sums.total,
            _ => unreachable!("the goals come from the response"),
        };
        Residuals {
            node: [amount, self.node.rows.weight()],
            row_weight: self.row_weight,
            least: self.node.rows.least_leaf(),
        }
    }

    fn with(&self, mut cell: Cell, axis: usize, keep: Keep) -> Cell {
        cell.misses.iter_mut().zip(self.excluded(axis, &keep)).for_each(|(misses, more)| *misses += more);
        cell.sides.push((axis, keep));
        cell
    }

    fn without(&self, mut cell: Cell, side: usize) -> Cell {
        let (axis, keep) = cell.sides.remove(side);
        cell.misses.iter_mut().zip(self.excluded(axis, &keep)).for_each(|(misses, fewer)| *misses -= fewer);
        cell
    }

    /// For each row, 1 if a side excludes it.
    fn excluded(&self, axis: usize, keep: &Keep) -> impl Iterator<Item = u8> + use<'_> {
        let axis = &self.axes[axis];
        let bins: Vec<u8> = (0..axis.bins.len()).map(|bin| u8::from(!axis.keeps(keep, bin))).collect();
        axis.rows.iter().map(move |&bin| bins[bin as usize])
    }

    fn members(&self, cell: &Cell, goal: Goal) -> Members {
        let (weights, residuals) = (self.node.rows.weights(), self.residuals(goal));
        match (self.node.response, goal) {
            (NodeResponse::Classes(classes), Goal::Class(class)) => {
                let tally = |(&own, &weight): (&u32, &i64)| [weight * i64::from(own == class), weight];
                Members::new(cell, classes.of_row.iter().zip(weights).map(tally), residuals.node)
            }
            (NodeResponse::Sums(sums), Goal::Sign(sign)) => {
                let tallies = sums.pairs.iter().map(|&[weight, sum]| [sign * sum, weight]);
                let inside = tallies.clone().zip(&cell.misses).filter(|(_, misses)| **misses == 0);
                // Rounding to single precision hides the order in which the squares were added.
                let squares = inside.map(|(tally, _)| residuals.square(tally)).sum::<f64>();
                let squares = f64::from_bits((squares.to_bits() + (1 << 28)) >> 29 << 29);
                Members { squares: Some(squares), ..Members::new(cell, tallies, residuals.node) }
            }
            _ => unreachable!("the goals come from the response"),
        }
    }

    fn gain(&self, cell: &Cell) -> f64 {
        self.node.gain_of(|row| cell.misses[row] == 0)
    }
}

impl Members {
    /// The rows in `cell`, given each row's tally and the whole node's.
    fn new(cell: &Cell, tallies: impl Iterator<Item = Tally>, node: Tally) -> Self {
        let (mut rows, mut kept, is_whole) = (vec![(0, [0; 2]); cell.misses.len()], 0, cell.sides.is_empty());
        for ((row, &misses), [amount, weight]) in (0..).zip(&cell.misses).zip(tallies) {
            rows[kept] = (row, [amount, if is_whole { 0 } else { weight }]);
            kept += usize::from(if is_whole { amount != 0 } else { misses == 0 });
        }
        rows.truncate(kept);
        let total = if is_whole { node } else { total(rows.iter().map(|row| row.1)) };
        Self { rows, is_whole, total, squares: None }
    }
}
