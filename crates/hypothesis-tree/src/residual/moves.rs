//! The best side that one axis offers a box.

use std::hint::select_unpredictable as select;

use super::axis::{Axis, Keep};
use crate::kadane::Kadane;
use tree_core::internal::histogram::accumulate;

/// What some rows add up to: their amount, and their weight. A row's *amount* is its weight if it is of the class in hand,
/// or its weight times its scaled target.
pub(super) type Tally = [i64; 2];

pub(super) fn total(tallies: impl Iterator<Item = Tally>) -> Tally {
    tallies.fold([0; 2], |sum, tally| [sum[0] + tally[0], sum[1] + tally[1]])
}

/// The residuals in one node: each row's amount, less its share of the node's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Residuals {
    pub node: Tally,
    /// The fixed-point weight of one row.
    pub row_weight: f64,
    /// The fewest weight that the inside or the outside of a box may have.
    pub least: i64,
}

impl Residuals {
    /// The sum, times the node's weight so that whole counts give whole numbers and ties are exact.
    #[inline]
    fn sum(&self, [own, all]: Tally) -> f64 {
        own as f64 * self.node[1] as f64 - all as f64 * self.node[0] as f64
    }

    /// The root of the summed squares of the residuals of `members`, on the same scale.
    pub fn deviation(&self, members: &Members) -> f64 {
        let ([own, all], up, down) =
            (members.total, (self.node[1] - self.node[0]) as f64, self.node[0] as f64);
        let squares = match members.squares {
            Some(squares) => squares,
            None => own as f64 * up * up + (all - own) as f64 * down * down,
        };
        (squares * self.row_weight).sqrt()
    }

    /// One row's squared residual, times its weight.
    pub fn square(&self, tally: Tally) -> f64 {
        self.sum(tally) * self.sum(tally) / tally[1] as f64
    }

    #[inline]
    fn allows(&self, inside: i64) -> bool {
        (inside >= self.least) & (self.node[1] - inside >= self.least)
    }
}

/// A new side for a box, with what it gains over the present one after costs. `None` drops the side.
pub(super) struct Move {
    pub keep: Option<Keep>,
    pub worth: f64,
}

/// The rows in a box.
pub(super) struct Members {
    /// What each row adds to its bin.
    pub rows: Vec<(u32, Tally)>,
    /// Whether the box is the whole node. The bins know its weight, so only the amounts are listed.
    pub is_whole: bool,
    pub total: Tally,
    /// For numbers, the sum of their [`Residuals::square`]s. For a class that follows from the total.
    pub squares: Option<f64>,
}

/// Sums along one axis, over the rows that meet the box's other sides.
#[derive(Default)]
pub(super) struct Profile {
    tallies: Vec<Tally>,
    /// The blurred residuals below each edge.
    below: Vec<f64>,
    /// The weight below each edge.
    weight_below: Vec<i64>,
}

impl Profile {
    /// Replaces the sums by those of `members`.
    pub fn load(&mut self, axis: &Axis, members: &Members, residuals: &Residuals) {
        let Self { tallies, below, weight_below } = self;
        tallies.clear();
        tallies.extend(axis.bins.iter().map(|bin| [0, if members.is_whole { bin.weight } else { 0 }]));
        accumulate(tallies, &members.rows, |_, (row, tally)| (axis.rows[row as usize] as usize, tally));
        if axis.is_categorical() {
            return;
        }
        below.resize(axis.edges.len(), 0.0);
        weight_below.resize(axis.edges.len(), 0);
        // A row counts on the far side of an edge with `exp(-distance / blur) / 2`. One pass each way carries that.
        let (mut sum, mut weight, mut carried) = (0.0, 0, 0.0);
        let above = below[1..].iter_mut().zip(&mut weight_below[1..]).zip(&axis.edges[1..]);
        for (((below, weight_below), edge), &tally) in above.zip(&*tallies) {
            let own = residuals.sum(tally);
            (sum, weight, carried) = (sum + own, weight + tally[1], carried + own);
            (*below, *weight_below) = (sum - carried * (edge.decay / 2.0), weight);
            carried *= edge.decay * edge.decay;
        }
        if axis.is_blurred {
            for ((below, edge), &tally) in
                below.iter_mut().zip(&axis.edges).zip(&tallies[..axis.n_values]).rev()
            {
                carried += residuals.sum(tally);
                *below += carried * (edge.decay / 2.0);
                carried *= edge.decay * edge.decay;
            }
        }
    }

    /// The worthiest change to the side `present`. A bound costs `penalty` times `deviation`. Of equal moves the
    /// first wins: no side, open below, open above, two-sided, values alone, missing values alone.
    pub fn best_move(
        &self,
        axis: &Axis,
        present: Option<&Keep>,
        residuals: &Residuals,
        (penalty, deviation): (f64, f64),
    ) -> Option<Move> {
        let measure = |keep: Option<&Keep>| self.measure(axis, keep, residuals, deviation);
        let cost = |keep: Option<&Keep>| keep.map_or(0.0, |keep| penalty * deviation * axis.price(keep));
        let now = measure(present).0 - cost(present);
        let mut best: Option<Move> = None;
        let mut offer = |keep: Option<Keep>| {
            let (sum, inside) = measure(keep.as_ref());
            let worth = sum - cost(keep.as_ref()) - now;
            if residuals.allows(inside) && best.as_ref().is_none_or(|best| worth > best.worth) {
                best = Some(Move { keep, worth });
            }
        };
        if present.is_some() {
            offer(None);
        }
        if axis.is_categorical() {
            let mut kept: Vec<bool> = self.tallies.iter().map(|&tally| residuals.sum(tally) > 0.0).collect();
            // Where no category stands out, any division may still uncover an interaction.
            kept[0] |= !kept.contains(&true);
            let keep = Keep::Set(kept);
            let beats_chance = || measure(Some(&keep)).0 - measure(None).0 > deviation * axis.price(&keep);
            if !axis.has_many_categories() || beats_chance() {
                offer(Some(keep));
            }
            return best;
        }
        let missing_part = self.missing_part(axis);
        let missing = residuals.sum(missing_part) > 0.0;
        for (from, to) in
            self.best_ranges(axis, residuals, deviation, if missing { missing_part[1] } else { 0 })
        {
            if from < to {
                offer(Some(Keep::Range { from, to, missing }));
            }
        }
        if missing_part[1] > 0 {
            offer(Some(Keep::Range { from: 0, to: axis.n_values, missing: false }));
            offer(Some(Keep::Range { from: 0, to: 0, missing: true }));
        }
        best
    }

    fn missing_part(&self, axis: &Axis) -> Tally {
        self.tallies.get(axis.n_values).copied().unwrap_or_default()
    }

    /// The residuals that a side keeps, rewards included, and the weight.
    #[inline]
    fn measure(&self, axis: &Axis, keep: Option<&Keep>, residuals: &Residuals, deviation: f64) -> (f64, i64) {
        let (from, to, missing) = match keep {
            Some(&Keep::Range { from, to, missing }) => (from, to, missing),
            None if !axis.is_categorical() => (0, axis.n_values, true),
            _ => {
                let kept =
                    (0..self.tallies.len()).filter(|&bin| keep.is_none_or(|keep| axis.keeps(keep, bin)));
                let kept = total(kept.map(|bin| self.tallies[bin]));
                return (residuals.sum(kept), kept[1]);
            }
        };
        let missing_part = if missing { self.missing_part(axis) } else { [0; 2] };
        let rewards = (axis.edges[from].reward + axis.edges[to].reward) * deviation;
        let sum = self.below[to] - self.below[from] + rewards + residuals.sum(missing_part);
        (sum, self.weight_below[to] - self.weight_below[from] + missing_part[1])
    }

    /// The best range open below, open above, and closed; an empty one where there is none.
    fn best_ranges(
        &self,
        axis: &Axis,
        residuals: &Residuals,
        deviation: f64,
        missing_part: i64,
    ) -> [(usize, usize); 3] {
        let (end, mut closed) = (axis.n_values, Kadane::new(f64::NEG_INFINITY, f64::INFINITY));
        let (mut to, mut from) = ((f64::NEG_INFINITY, 0), (f64::INFINITY, end));
        let (all, mut last_opening) = (self.weight_below[end], f64::INFINITY);
        let inner = self.below[1..end].iter().zip(&self.weight_below[1..]).zip(&axis.edges[1..]);
        for (((below, weight), edge), at) in inner.zip(1..) {
            let (opening, closing) = (below - edge.reward * deviation, below + edge.reward * deviation);
            to = select((closing > to.0) & residuals.allows(weight + missing_part), (closing, at), to);
            from = select(
                (opening < from.0) & residuals.allows(all - weight + missing_part),
                (opening, at),
                from,
            );
            closed.offer(at as u32 - 1, std::mem::replace(&mut last_opening, opening), closing);
        }
        let run = closed.best;
        [
            (0, to.1),
            (from.1, end),
            (run.first as usize, if run.first > 0 { run.last as usize + 1 } else { 0 }),
        ]
    }
}

#[cfg(test)]
mod tests {
    use tree_core::Seed;

    use super::super::axis::{Bin, Edge};
    use super::*;

    /// A range's worth, with every row's blurred share worked out on its own.
    fn worth(axis: &Axis, sums: &[f64], (from, to): (usize, usize), deviation: f64) -> f64 {
        let share_below = |bin: usize, edge: usize| {
            let between = if bin < edge { bin + 1..edge } else { edge + 1..bin + 1 };
            let passed: f64 = axis.edges[between].iter().map(|edge| edge.decay.powi(2)).product();
            let crossing = passed * axis.edges[edge].decay / 2.0;
            if bin < edge { 1.0 - crossing } else { crossing }
        };
        let kept = axis
            .rows
            .iter()
            .zip(sums)
            .map(|(&bin, sum)| sum * (share_below(bin as usize, to) - share_below(bin as usize, from)));
        let bounds = usize::from(from > 0) + usize::from(to < axis.n_values);
        kept.sum::<f64>()
            + deviation * (axis.edges[from].reward + axis.edges[to].reward - 0.1 * bounds as f64)
    }

    #[test]
    fn the_scan_finds_the_best_of_all_ranges() {
        for case in 0..300 {
            let mut random = Seed::new(case);
            let n_values = 2 + random.below(12);
            let mut edges = vec![Edge::default(); n_values + 1];
            edges[1..n_values].fill_with(|| Edge {
                decay: random.below(10) as f64 / 10.0,
                reward: random.below(4) as f64 / 10.0,
            });
            let (bins, rows) = (vec![Bin::default(); n_values], (0..60).map(|row| row % n_values as u32));
            let axis = Axis { feature: 0, rows: rows.collect(), bins, n_values, edges, is_blurred: true };
            let rows: Vec<_> = (0..60).map(|row| (row, [random.below(3) as i64, 2])).collect();
            let residuals =
                Residuals { node: total(rows.iter().map(|row| row.1)), row_weight: 1.0, least: 1 };
            let members =
                Members { rows: rows.clone(), is_whole: false, total: residuals.node, squares: None };
            let (deviation, mut profile) = (residuals.deviation(&members), Profile::default());
            profile.load(&axis, &members, &residuals);
            let found = profile.best_move(&axis, None, &residuals, (0.1, deviation)).unwrap();

            let sums: Vec<f64> = rows.iter().map(|row| residuals.sum(row.1)).collect();
            let ranges = (1..=n_values).flat_map(|to| (0..to).map(move |from| (from, to)));
            let worths =
                ranges.filter(|&range| range != (0, n_values)).map(|r| worth(&axis, &sums, r, deviation));
            assert!((found.worth - worths.fold(f64::MIN, f64::max)).abs() < 1e-6, "case {case}");
        }
    }
}
