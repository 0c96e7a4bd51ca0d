//! The search among the two-way splits of greatest gain, on histograms.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{mask32x16, prelude::*, u32x16};
use rayon::prelude::*;

use super::bins::{Binned, BinnedColumn, REAL, Sides, TARGETS, WEIGHT};
use super::frontier::Frontier;
use super::lesson::Lesson;
use super::scan::{PARTS, scan};
use super::scope::Scope;
use crate::data::{FEW_CATEGORIES, directions};
use crate::{Result, Seed};

/// With many classes, this many of the heaviest each order a column's categories.
const ORDERING_CLASSES: usize = 4;
/// What the gains of a column's best, second and third cut count for, when candidates are chosen.
const NOVELTY: [f32; PARTS] = [1.0, 0.7, 0.49];
/// A greedy split must gain this share of what the last conditions within the budget do.
const LEAST_SHARE_OF_MARGIN: f64 = 0.5;
/// A node is searched only if this many times the least gain is left to be gained in it.
const LEAST_ROOM: f64 = 3.0;

/// The best tree of every size that the search finds.
pub(super) fn search(lesson: &Lesson, scope: &Scope) -> Result<Frontier> {
    let binned = Binned::new(lesson);
    if binned.columns.is_empty() {
        return Ok(Frontier::default());
    }
    let alone = |row: usize| lesson.weights[row] * lesson.score(1.0, lesson.target(row).iter().copied());
    let best_scores: Vec<f64> = (0..lesson.n_rows()).map(alone).collect();
    let root = Node::new(&binned, lesson.all_rows(), binned.histogram(&lesson.all_rows()), 0);
    let greedy_scope = Scope { width: 1, ..scope.clone() };
    let mut search = Search {
        lesson,
        binned: &binned,
        scope: &greedy_scope,
        best_scores,
        least_gain: 0.0,
        explored: Mutex::default(),
    };
    search.least_gain = search.room(&root.rows, search.score(&root.sums)) * 1e-3 / scope.max_size as f64;
    let greedy = search.explore(&root)?;

    // What the greedy tree's last conditions gain tells which nodes are not worth searching.
    let last = scope.max_size / 4;
    let marginal = (greedy.greatest_gain() - greedy.gain(scope.max_size - last)) / last as f64;
    (search.scope, search.least_gain) = (scope, search.least_gain.max(LEAST_SHARE_OF_MARGIN * marginal));
    search.explored = Mutex::default();
    Ok(greedy.or(search.explore(&root)?))
}

struct Search<'a> {
    lesson: &'a Lesson,
    binned: &'a Binned<'a>,
    scope: &'a Scope,
    /// Each row's score in a leaf of its own.
    best_scores: Vec<f64>,
    /// Where only one split is tried, it must gain this much.
    least_gain: f64,
    /// By depth and rows. The same splits in another order lead to the same node.
    explored: Mutex<HashMap<(usize, u64), Frontier>>,
}

struct Node {
    rows: Vec<u32>,
    histogram: Vec<i32>,
    sums: Vec<i32>,
    depth: usize,
}

impl Node {
    fn new(binned: &Binned<'_>, rows: Vec<u32>, histogram: Vec<i32>, depth: usize) -> Self {
        let mut sums = vec![0; binned.width];
        let bins = histogram.chunks_exact(binned.width).take(binned.columns[0].bins.end);
        bins.for_each(|bin| add(&mut sums, bin));
        Self { rows, histogram, sums, depth }
    }
}

/// The first `n_first` bins of a column, in some order, against the rest.
#[derive(Clone, Copy)]
struct Cut {
    column: usize,
    order: Order,
    n_first: usize,
    /// The fall in squared error, in the units of the sums.
    gain: f32,
}

#[derive(Clone, Copy)]
enum Order {
    MissingLast,
    MissingFirst,
    /// By the mean of the sums at this position.
    ByMean(usize),
}

impl Search<'_> {
    fn explore(&self, node: &Node) -> Result<Frontier> {
        self.scope.cancel.check()?;
        let cuts = self.best_cuts(node, self.scope.width_at(node.depth));
        let frontiers: Result<Vec<_>> = match node.depth {
            0 => cuts.par_iter().map(|cut| self.follow(node, cut)).collect(),
            _ => cuts.iter().map(|cut| self.follow(node, cut)).collect(),
        };
        Ok(frontiers?.into_iter().reduce(Frontier::or).unwrap_or_default())
    }

    /// The best subtrees that start with `cut`.
    fn follow(&self, node: &Node, cut: &Cut) -> Result<Frontier> {
        let column = &self.binned.columns[cut.column];
        let (sides, first) = self.sides(node, cut);
        let second: Vec<i32> = node.sums.iter().zip(&first).map(|(all, first)| all - first).collect();
        let scores = [self.score(&first), self.score(&second)];
        let gain = scores[0] + scores[1] - self.score(&node.sums) - self.chance_gain(node, column);
        if gain < self.least_gain && self.scope.width_at(node.depth) == 1 {
            return Ok(Frontier::default());
        }

        let may_open = [&first, &second].map(|sums| {
            node.depth + 1 < self.scope.max_depth
                && f64::from(sums[REAL]) * self.binned.unit >= self.scope.min_split_rows
        });
        let rows = if may_open.contains(&true) {
            partition(&node.rows, &column.bin_of_row, &sides)
        } else {
            Default::default()
        };
        let is_open = [0, 1].map(|side| {
            may_open[side] && self.room(&rows[side], scores[side]) > LEAST_ROOM * self.least_gain
        });
        let mut children = self.explore_children(node, rows, is_open)?;
        let (test, is_swapped) = self.binned.test(column, &sides, first[WEIGHT] <= second[WEIGHT]);
        if is_swapped {
            children.reverse();
        }
        Ok(Frontier::of_split(&test, gain, &children, self.scope.max_size - node.depth))
    }

    /// The frontiers of those of a node's children that are open.
    fn explore_children(
        &self,
        node: &Node,
        rows: [Vec<u32>; 2],
        is_open: [bool; 2],
    ) -> Result<[Frontier; 2]> {
        let explored = || self.explored.lock().unwrap_or_else(PoisonError::into_inner);
        let keys = rows.each_ref().map(|rows| (node.depth + 1, fingerprint(rows)));
        let mut known = [0, 1].map(|side| {
            if is_open[side] { explored().get(&keys[side]).cloned() } else { Some(Frontier::default()) }
        });
        if known.iter().any(Option::is_none) {
            let smaller = usize::from(rows[1].len() < rows[0].len());
            let mut histograms = [Vec::new(), Vec::new()];
            histograms[smaller] = self.binned.histogram(&rows[smaller]);
            if known[1 - smaller].is_none() {
                let rest = node.histogram.iter().zip(&histograms[smaller]).map(|(all, own)| all - own);
                histograms[1 - smaller] = rest.collect();
            }
            for (side, (rows, histogram)) in rows.into_iter().zip(histograms).enumerate() {
                if known[side].is_none() {
                    let frontier = self.explore(&Node::new(self.binned, rows, histogram, node.depth + 1))?;
                    explored().insert(keys[side], frontier.clone());
                    known[side] = Some(frontier);
                }
            }
        }
        Ok(known.map(Option::unwrap_or_default))
    }

    fn score(&self, sums: &[i32]) -> f64 {
        let targets = sums[TARGETS..].iter().map(|&sum| f64::from(sum));
        self.lesson.score(sums[WEIGHT].into(), targets) * self.binned.unit
    }

    /// The most that any subtree could gain on rows with this score.
    fn room(&self, rows: &[u32], score: f64) -> f64 {
        // Separate sums need not wait for one another.
        let (mut sums, (groups, rest)) = ([0.0; 4], rows.as_chunks::<4>());
        for group in groups {
            sums = std::array::from_fn(|at| sums[at] + self.best_scores[group[at] as usize]);
        }
        let rest = rest.iter().map(|&row| self.best_scores[row as usize]);
        (rest.chain(sums).sum::<f64>() - score).max(1e-9)
    }

    /// What grouping many categories gains by chance: a real row's share of the loss for each past the first few.
    fn chance_gain(&self, node: &Node, column: &BinnedColumn) -> f64 {
        if !column.is_categorical || column.bins.len() <= FEW_CATEGORIES {
            return 0.0;
        }
        let n_present =
            self.bins(node, column).chunks_exact(self.binned.width).filter(|bin| bin[WEIGHT] > 0).count();
        let n_real = (f64::from(node.sums[REAL]) * self.binned.unit).max(1.0);
        let per_row = self.room(&node.rows, self.score(&node.sums)) / n_real;
        let share = |&sum: &i32| f64::from(sum) / f64::from(node.sums[WEIGHT]);
        let shares = node.sums[TARGETS..].iter().map(share).filter(|_| self.lesson.has_classes());
        n_present.saturating_sub(FEW_CATEGORIES) as f64 * per_row / directions(shares)
    }

    fn bins<'n>(&self, node: &'n Node, column: &BinnedColumn) -> &'n [i32] {
        &node.histogram[column.bins.start * self.binned.width..column.bins.end * self.binned.width]
    }

    /// Up to `count` cuts, the best first. A column's further cuts are like its best, so they count for less.
    fn best_cuts(&self, node: &Node, count: usize) -> Vec<Cut> {
        let least = |amount: f64| ((amount / self.binned.unit).ceil() as i32).max(1);
        let least = [least(self.scope.min_leaf_rows), least(self.scope.min_leaf_weight)];
        let (mut cuts, mut order, mut running) = (Vec::new(), Vec::new(), Vec::new());
        let groupings = self.groupings(node);
        for (at, column) in self.binned.columns.iter().enumerate() {
            let mut best = [Cut { column: at, order: Order::MissingLast, n_first: 0, gain: 0.0 }; PARTS];
            let has_missing = node.histogram[(column.bins.end - 1) * self.binned.width + WEIGHT] > 0;
            let cuttings = &[Order::MissingLast, Order::MissingFirst][..=usize::from(has_missing)];
            for &by in if column.is_categorical { &groupings } else { cuttings } {
                self.arrange(node, column, by, &mut order);
                let found = scan(self.bins(node, column), &order, &node.sums, least, &mut running);
                for (best, (gain, n_first)) in
                    best.iter_mut().zip(found).filter(|(best, own)| own.0 > best.gain)
                {
                    *best = Cut { column: at, order: by, n_first, gain };
                }
            }
            best.sort_by(|a, b| b.gain.total_cmp(&a.gain));
            let chance = (self.chance_gain(node, column) / self.binned.unit) as f32;
            let offered = best.into_iter().zip(NOVELTY).take(count);
            for cut in offered.map(|(cut, factor)| Cut { gain: (cut.gain - chance) * factor, ..cut }) {
                if cut.gain > cuts.get(count - 1).map_or(0.0, |last: &Cut| last.gain) {
                    cuts.truncate(count - 1);
                    cuts.insert(cuts.partition_point(|other| other.gain >= cut.gain), cut);
                }
            }
        }
        cuts
    }

    /// The orders in which categories are tried.
    fn groupings(&self, node: &Node) -> Vec<Order> {
        let mut outputs: Vec<usize> = (TARGETS..TARGETS + self.lesson.n_outputs).collect();
        outputs.sort_by_key(|&output| -node.sums[output]);
        outputs.truncate(if outputs.len() == 2 { 1 } else { ORDERING_CLASSES });
        outputs.into_iter().map(Order::ByMean).collect()
    }

    /// Lists a column's bins in an order. Categories that the node lacks are left out.
    fn arrange(&self, node: &Node, column: &BinnedColumn, by: Order, order: &mut Vec<u8>) {
        order.clear();
        order.extend((0..column.bins.len()).map(|bin| bin as u8));
        match by {
            Order::MissingLast => {}
            Order::MissingFirst => order.rotate_right(1),
            Order::ByMean(output) => {
                let sums = |bin: u8| &self.bins(node, column)[usize::from(bin) * self.binned.width..];
                let mean = |bin: u8| f64::from(sums(bin)[output]) / f64::from(sums(bin)[WEIGHT]);
                order.retain(|&bin| sums(bin)[WEIGHT] > 0);
                order.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
            }
        }
    }

    /// Each bin's side, and the sums of the first. Categories and missing values that the node lacks take the heavier.
    fn sides(&self, node: &Node, cut: &Cut) -> (Sides, Vec<i32>) {
        let (column, width) = (&self.binned.columns[cut.column], self.binned.width);
        let (mut order, mut sides, mut first) = (Vec::new(), [false; 256], vec![0; width]);
        self.arrange(node, column, cut.order, &mut order);
        let sums = |bin: usize| &self.bins(node, column)[bin * width..][..width];
        for &bin in &order[..cut.n_first] {
            sides[usize::from(bin)] = true;
            add(&mut first, sums(bin.into()));
        }
        let missing = column.bins.len() - 1;
        let unordered = if column.is_categorical { 0 } else { missing };
        for bin in (unordered..=missing).filter(|&bin| sums(bin)[WEIGHT] == 0) {
            sides[bin] = first[WEIGHT] > node.sums[WEIGHT] - first[WEIGHT];
        }
        // Missing values alone against the rest are the same cut from the other end.
        if !column.is_categorical && !sides[0] {
            sides.iter_mut().for_each(|side| *side = !*side);
            first.iter_mut().zip(&node.sums).for_each(|(first, all)| *first = all - *first);
        }
        (sides, first)
    }
}

#[inline(always)]
fn add(sums: &mut [i32], more: &[i32]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

crate::vectorized! {
    fn fingerprint(rows: &[u32]) -> u64 {
        rows.iter().fold(0, |sum: u64, &row| sum.wrapping_add(Seed::new(row.into()).bits()))
    }

    fn partition[simd](rows: &[u32], bin_of_row: &[u8], sides: &Sides) -> [Vec<u32>; 2] {
        let (mut first, mut second) = (vec![0; rows.len()], vec![0; rows.len()]);
        let ((vectors, rest), mut n_first, mut n_second) = (rows.as_chunks::<16>(), 0, 0);
        let goes_first = |row: u32| sides[usize::from(bin_of_row[row as usize])];
        for vector in vectors {
            let bits = vector.iter().rev().fold(0, |bits, &row| 2 * bits + u64::from(goes_first(row)));
            let (own, is_first) = (u32x16::load_array_ref(simd, vector), mask32x16::from_bitmask(simd, bits));
            own.compress(is_first).store_slice(&mut first[n_first..][..16]);
            own.compress(!is_first).store_slice(&mut second[n_second..][..16]);
            (n_first, n_second) = (n_first + bits.count_ones() as usize, n_second + 16 - bits.count_ones() as usize);
        }
        for &row in rest {
            (first[n_first], second[n_second]) = (row, row);
            (n_first, n_second) = (n_first + usize::from(goes_first(row)), n_second + usize::from(!goes_first(row)));
        }
        first.truncate(n_first);
        second.truncate(n_second);
        [first, second]
    }
}
