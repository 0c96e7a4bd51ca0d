//! One pass over a tree's edges, for a group of rows at once.
//!
//! On a path, let `z` be the product of the shares of one column's edges, and `o` be 1 if the row passes them all and
//! else 0. The column's factor in the chance of reaching a leaf is `q = z (1 - t) + o t`, and its slope is that chance
//! times `g = (o - z) / q`. Going down, an edge replaces its column's factor. Coming back up, it credits the column with
//! the change in `g` times the expected value below it; along a path these changes add up to the last `g`.
//!
//! At an edge a row passes, fails for the first time, or has failed before. So the arithmetic is done once per tree for
//! those three cases, and rows only select among the results.

use std::array::from_fn;

use super::edges::{Edge, Edges, Gate};
use super::output_edges::Kept;
use super::quadrature::gauss_legendre;
use crate::tree::Condition;

/// The rows in a group.
pub const LANES: usize = 32;

/// A number for each row. Unaligned, every vector would straddle two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

/// All ones or all zeros for each row.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Mask([u64; LANES]);

/// A number for each of the three cases, held so that selecting one takes two masked exclusive ors.
#[derive(Clone, Copy)]
struct Cases([u64; 3]);

impl Cases {
    fn new(passes: f64, fails_here: f64, failed_before: f64) -> Self {
        let [passes, here, before] = [passes, fails_here, failed_before].map(f64::to_bits);
        Self([before, before ^ here, here ^ passes])
    }

    #[inline(always)]
    fn select(self, passed_before: u64, passes: u64) -> f64 {
        f64::from_bits(self.0[0] ^ (self.0[1] & passed_before) ^ (self.0[2] & passes))
    }
}

/// What an edge does at one point of the quadrature. At a leaf, both are multiplied out with its value.
#[derive(Clone, Copy)]
struct Step {
    factor: Cases,
    credit: Cases,
}

/// The numbers of one tree, and the state of the path.
#[derive(Default)]
pub struct Sweep {
    /// The quadrature's points and weights.
    points: Vec<(f64, f64)>,
    /// By edge and point.
    steps: Vec<Step>,
    /// By depth and point: the chance of getting there, and the expected value gathered below.
    chances: Vec<Lanes>,
    values: Vec<Lanes>,
    /// By depth: the rows that passed the edge, and all above it on the same column.
    passed: Vec<Mask>,
    /// By depth: the edge taken.
    path: Vec<usize>,
}

impl Sweep {
    /// Gets ready for the edges of `tree` that one output keeps.
    pub fn prepare(&mut self, tree: &Edges, kept: &[Kept]) {
        let n_points = tree.path_columns.div_ceil(2);
        if self.points.len() != n_points {
            self.points = gauss_legendre(n_points);
        }
        self.chances.resize((tree.depth + 1) * n_points, Lanes::default());
        self.chances[..n_points].fill(Lanes([1.0; LANES]));
        self.values.resize(self.chances.len(), Lanes::default());
        self.passed.resize(tree.depth + 1, Mask([u64::MAX; LANES]));
        self.path.resize(tree.depth + 1, 0);
        self.steps.clear();
        let mut shares = vec![1.0; tree.depth + 1];
        for kept in kept {
            let edge = &tree.edges[kept.edge];
            let (before, value) = (shares[edge.earlier], kept.value());
            let z = before * edge.share;
            shares[edge.depth] = z;
            self.steps.extend(self.points.iter().map(|&(t, weight)| {
                let (per_old, new) = ((before * (1.0 - t) + t).recip(), z * (1.0 - t) + t);
                let old_slope = (1.0 - before) * per_old;
                let mut factors = [new * per_old, z * (1.0 - t) * per_old, edge.share];
                let mut credits =
                    [(1.0 - z) / new, (t - 1.0).recip()].map(|slope| (slope - old_slope) * weight);
                if let Some(value) = value {
                    factors = factors.map(|factor| factor * value);
                    credits = from_fn(|case| credits[case] * factors[case]);
                }
                Step {
                    factor: Cases::new(factors[0], factors[1], factors[2]),
                    credit: Cases::new(credits[0], credits[1], 0.0),
                }
            }));
        }
    }

    /// Adds the tree's SHAP values to `sums`, by the caller's column. `columns` are those that the tree reads.
    pub fn add_values(&mut self, tree: &Edges, kept: &[Kept], columns: &[Lanes], sums: &mut [Lanes]) {
        sweep(self, &tree.edges, kept, columns, sums);
    }
}

/// [`Sweep`]'s slices, which the compiler can then keep in registers.
struct Walk<'a> {
    n_points: usize,
    steps: &'a [Step],
    chances: &'a mut [Lanes],
    values: &'a mut [Lanes],
    passed: &'a mut [Mask],
    sums: &'a mut [Lanes],
}

impl Walk<'_> {
    /// Goes down `edge`, which is the `at`th of those kept. A leaf is credited at once.
    #[inline(always)]
    fn descend(&mut self, at: usize, edge: &Edge, is_leaf: bool, columns: &[Lanes]) {
        let mask = |holds: bool| u64::from(holds).wrapping_neg();
        let Mask(before) = self.passed[edge.earlier];
        let mut passes = before;
        match &edge.gate {
            &Gate::AtMost { feature, threshold, missing } => {
                let Lanes(cells) = columns[feature];
                for lane in 0..LANES {
                    passes[lane] &=
                        mask(cells[lane] <= threshold) | (mask(cells[lane].is_nan()) & mask(missing));
                }
            }
            Gate::Rest => {
                let Mask(sibling) = self.passed[edge.depth];
                for lane in 0..LANES {
                    passes[lane] &= !sibling[lane];
                }
            }
            Gate::All(conditions) => {
                let Mask(holding) = holding(conditions, columns);
                for lane in 0..LANES {
                    passes[lane] &= holding[lane];
                }
            }
        }
        self.passed[edge.depth] = Mask(passes);

        let n_points = self.n_points;
        let steps = self.steps[at * n_points..][..n_points].iter().zip((edge.depth - 1) * n_points..);
        if is_leaf {
            let Lanes(mut sum) = self.sums[edge.column];
            for (&step, point) in steps {
                let (Lanes(chances), Lanes(mut values)) = (self.chances[point], self.values[point]);
                for lane in 0..LANES {
                    values[lane] += chances[lane] * step.factor.select(before[lane], passes[lane]);
                    sum[lane] += chances[lane] * step.credit.select(before[lane], passes[lane]);
                }
                self.values[point] = Lanes(values);
            }
            self.sums[edge.column] = Lanes(sum);
            return;
        }
        for (&step, point) in steps {
            let Lanes(mut chances) = self.chances[point];
            for lane in 0..LANES {
                chances[lane] *= step.factor.select(before[lane], passes[lane]);
            }
            self.chances[point + n_points] = Lanes(chances);
            self.values[point + n_points] = Lanes([0.0; LANES]);
        }
    }

    /// Comes back up an inner edge.
    #[inline(always)]
    fn ascend(&mut self, at: usize, edge: &Edge) {
        let (Mask(before), Mask(passes)) = (self.passed[edge.earlier], self.passed[edge.depth]);
        let (n_points, Lanes(mut sum)) = (self.n_points, self.sums[edge.column]);
        for (&step, point) in
            self.steps[at * n_points..][..n_points].iter().zip((edge.depth - 1) * n_points..)
        {
            let (Lanes(below), Lanes(mut values)) = (self.values[point + n_points], self.values[point]);
            for lane in 0..LANES {
                values[lane] += below[lane];
                sum[lane] += below[lane] * step.credit.select(before[lane], passes[lane]);
            }
            self.values[point] = Lanes(values);
        }
        self.sums[edge.column] = Lanes(sum);
    }
}

/// The rows that meet every condition. Inlined, it would keep the other gates' masks out of registers.
#[inline(never)]
fn holding(conditions: &[Condition], columns: &[Lanes]) -> Mask {
    let holds = |lane: usize| conditions.iter().all(|own| own.holds(columns[own.feature].0[lane]));
    Mask(from_fn(|lane| u64::from(holds(lane)).wrapping_neg()))
}

crate::vectorized! {
    fn sweep(state: &mut Sweep, edges: &[Edge], kept: &[Kept], columns: &[Lanes], sums: &mut [Lanes]) {
        let Sweep { points, steps, chances, values, passed, path } = state;
        let mut walk = Walk { n_points: points.len(), steps, chances, values, passed, sums };
        for (at, own) in kept.iter().enumerate() {
            let edge = &edges[own.edge];
            walk.descend(at, edge, own.value().is_some(), columns);
            path[edge.depth] = at;
            let next_depth = kept.get(at + 1).map_or(1, |next| edges[next.edge].depth);
            for depth in (next_depth..edge.depth).rev() {
                walk.ascend(path[depth], &edges[kept[path[depth]].edge]);
            }
        }
    }
}
