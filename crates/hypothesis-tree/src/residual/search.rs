//! The search for one node's box: a few moves for each class, and the choice among the classes' boxes.

use std::cmp::Reverse;

use tree_core::Criterion;
use tree_core::tree::{Count, Test};
use tree_grow::{Node, Scratch};

use super::axis::{Axis, Keep};
use super::moves::{Members, Move, Profile, Residuals, total};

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

/// A box, the class that it was made for, and the entropy that it leaves.
struct Proposal {
    cell: Cell,
    class: u32,
    entropy: f64,
}

pub(super) struct Search<'a> {
    node: &'a Node<'a>,
    axes: Vec<Axis>,
    bound_penalty: f64,
    tick: f64,
    profile: Profile,
}

impl<'a> Search<'a> {
    pub fn new(node: &'a Node<'a>, axes: Vec<Axis>, bound_penalty: f64, tick: f64) -> Self {
        Self { node, axes, bound_penalty, tick, profile: Profile::default() }
    }

    /// The box of greatest entropy gain, the first class's on a tie; `None` if none divides the rows.
    pub fn best_box(mut self, scratch: &mut Scratch) -> Option<Test> {
        let class_ticks = self.node.class_ticks();
        let mut classes: Vec<u32> = (0..class_ticks.len() as u32).collect();
        classes.sort_by_key(|&class| Reverse(class_ticks[class as usize]));
        classes.truncate(MOST_CLASSES);
        classes.sort_unstable();
        let tie = self.node.tie() * self.node.rows.weight();
        let proposals = classes.into_iter().filter_map(|class| self.propose(class));
        let mut best =
            proposals.reduce(|best, next| if next.entropy < best.entropy - tie { next } else { best })?;
        for side in 0..best.cell.sides.len() {
            best = self.sharpened(&best, side, scratch).unwrap_or(best);
        }
        let conditions = best.cell.sides.iter().map(|(axis, keep)| self.axes[*axis].condition(keep));
        Some(Test::Inside(conditions.collect()))
    }

    /// Makes the worthiest move even at a loss, and then while it is worth anything.
    fn propose(&mut self, class: u32) -> Option<Proposal> {
        let mut cell = Cell { sides: Vec::new(), misses: vec![0; self.node.classes().len()] };
        let (residuals, mut last_moved) = (self.residuals(class), None);
        for _ in 0..MOST_MOVES {
            let inside = self.members(&cell, class);
            let cost = (self.bound_penalty, residuals.deviation(inside.total));
            let mut best: Option<(usize, Move)> = None;
            for (at, axis) in self.axes.iter().enumerate().filter(|(at, _)| Some(*at) != last_moved) {
                let side = cell.sides.iter().position(|side| side.0 == at);
                let widened = side.map(|side| self.members(&self.without(cell.clone(), side), class));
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
        last_moved.map(|_| Proposal { entropy: self.entropy(&cell), cell, class })
    }

    /// The box with one blurred side placed exactly, if the classes plainly change at an exact value.
    fn sharpened(&mut self, blurred: &Proposal, side: usize, scratch: &mut Scratch) -> Option<Proposal> {
        let (class, residuals) = (blurred.class, self.residuals(blurred.class));
        let feature = Some(&self.axes[blurred.cell.sides[side].0]).filter(|axis| axis.is_blurred)?.feature;
        let axis = Axis::new(&self.node.rows, feature, false, scratch)?;
        let widened = self.without(blurred.cell.clone(), side);
        let members = self.members(&widened, class);
        self.profile.load(&axis, &members, &residuals);
        let cost = (self.bound_penalty, residuals.deviation(members.total));
        let keep = self.profile.best_move(&axis, None, &residuals, cost)?.keep?;
        self.axes.push(axis);
        let mut cell = self.with(widened, self.axes.len() - 1, keep);
        cell.sides[side..].rotate_right(1);
        let entropy = self.entropy(&cell);
        let isolates_class = || self.members(&cell, class).total == [residuals.node[0]; 2];
        let gained = blurred.entropy - entropy;
        (gained > SHARP_BITS || (gained > 0.0 && isolates_class())).then_some(Proposal {
            cell,
            class,
            entropy,
        })
    }

    fn residuals(&self, class: u32) -> Residuals {
        let node = [self.node.class_ticks()[class as usize], self.node.rows.total_ticks()];
        Residuals { node, unit: self.tick.recip(), least: self.node.rows.least_leaf_ticks() }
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

    fn members(&self, cell: &Cell, class: u32) -> Members {
        let (mut rows, mut kept, is_whole) = (vec![(0, [0; 2]); cell.misses.len()], 0, cell.sides.is_empty());
        let labelled = self.node.classes().iter().zip(self.node.rows.ticks());
        for ((row, &misses), (&label, &ticks)) in (0..).zip(&cell.misses).zip(labelled) {
            rows[kept] = (row, [ticks * i64::from(label == class), if is_whole { 0 } else { ticks }]);
            kept += usize::from(if is_whole { label == class } else { misses == 0 });
        }
        rows.truncate(kept);
        let total = if is_whole { self.residuals(class).node } else { total(rows.iter().map(|row| row.1)) };
        Members { rows, is_whole, total }
    }

    /// The entropy inside and outside a box, in bits summed over the rows.
    fn entropy(&self, cell: &Cell) -> f64 {
        let mut parts = vec![[0; 2]; self.node.class_ticks().len()];
        for ((&class, ticks), &misses) in
            self.node.classes().iter().zip(self.node.rows.ticks()).zip(&cell.misses)
        {
            parts[class as usize][usize::from(misses > 0)] += ticks;
        }
        let cost = |part: usize| {
            let counts = (0..)
                .zip(&parts)
                .map(|(class, ticks)| Count { class, weight: ticks[part] as f64 * self.tick });
            Criterion::Entropy.cost(&counts.filter(|count| count.weight > 0.0).collect::<Vec<_>>())
        };
        cost(0) + cost(1)
    }
}
