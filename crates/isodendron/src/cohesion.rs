//! Scores a split by how alike it leaves the rows of each side, over all columns.
//!
//! Each row is a point: a numeric column is one axis, its quantile; a category is an axis of its own; and each column
//! has variance 1 in the whole sample. The score is the variance between the two sides. Coordinates and their sums
//! are integers, so the order of rows cannot matter.

use tree_core::Seed;
use tree_core::data::Sample;
use tree_grow::{MissingSide, NodeRows, Scratch};

use crate::offer::{Offer, Pick};
use crate::spread::Scale;

/// The coordinate that stands for 1. Those of rare values stop at 32.
const UNIT: f64 = 1024.0;
/// Further axes are added to these with random signs (a count sketch), which keeps the work linear in the columns.
const MOST_AXES: usize = 64;
/// A split's own axis counts this much more, so it decides between splits that part the rows alike.
const OWN_AXIS_BONUS: f64 = 0.5;
/// Heavier nodes' weights are rounded to this many bits, so that no sum overflows.
const WEIGHT_BITS: u32 = 32;
/// Rows whose points stay in the first-level cache.
const BLOCK_ROWS: usize = 128;
const LANES: usize = 8;

type Lanes = [i64; LANES];

/// One column's part of the points.
struct Axes {
    first: usize,
    /// The codes below this share the first axis. Each of the others has the next axis to itself.
    n_ordered: u32,
    coordinates: Vec<i16>,
}

impl Axes {
    fn new(sample: &Sample<'_>, feature: usize, scale: &Scale, first: usize) -> Self {
        let totals: Vec<_> = (0..).zip(sample.weight_per_code(feature)).collect();
        let n_codes = totals.len() - usize::from(!sample.column(feature).has_missing());
        let (mut coordinates, own_axis) = match scale {
            Scale::Unordered(diversity) => (Vec::new(), diversity.sqrt().recip()),
            Scale::Ordered(quantiles) => {
                let factor = UNIT / scale.spread(&totals).sqrt();
                // At 2, missing values in half of the rows have variance 1.
                (quantiles.iter().map(|quantile| (quantile * factor) as i16).collect(), 2.0)
            }
        };
        let n_ordered = coordinates.len() as u32;
        coordinates.resize(n_codes, (own_axis * UNIT) as i16);
        let mut axes = Self { first, n_ordered, coordinates };
        for code in 0..n_codes {
            let sign = if Seed::new(axes.axis(code as u32) as u64).below(2) == 0 { 1 } else { -1 };
            axes.coordinates[code] = axes.coordinates[code].saturating_mul(sign);
        }
        axes
    }

    fn axis(&self, code: u32) -> usize {
        self.first + code.saturating_sub(self.n_ordered.saturating_sub(1)) as usize
    }

    fn end(&self) -> usize {
        self.axis(self.coordinates.len() as u32 - 1) + 1
    }
}

/// The points of a sample's rows.
pub(crate) struct Cohesion {
    columns: Vec<Axes>,
    /// The axes, in runs of `LANES`.
    width: usize,
}

impl Cohesion {
    pub fn new(sample: &Sample<'_>, scales: impl Iterator<Item = Scale>) -> Self {
        let (mut columns, mut end) = (Vec::new(), 0);
        for (feature, scale) in scales.enumerate() {
            let axes = Axes::new(sample, feature, &scale, end);
            end = axes.end();
            columns.push(axes);
        }
        Self { columns, width: end.min(MOST_AXES).div_ceil(LANES) }
    }

    /// The score of each of `offers`, over their columns.
    pub fn scores(&self, rows: &NodeRows<'_>, offers: &[Offer], scratch: &mut Scratch) -> Vec<f64> {
        let shift = (rows.weight().ilog2() + 1).saturating_sub(WEIGHT_BITS);
        let longest = rows.weights().len().min(BLOCK_ROWS);
        let mut buffer = vec![[0; LANES]; self.width * (offers.len() + 1 + longest)];
        let (sums, points) = buffer.split_at_mut(self.width * (offers.len() + 1));
        let mut sides = vec![0; offers.len() + 1];
        for block in rows.chunks(BLOCK_ROWS) {
            let points = &mut points[..self.width * block.weights().len()];
            points.fill([0; LANES]);
            for (offer, side) in offers.iter().zip(&mut sides) {
                let codes = block.codes(offer.feature, scratch);
                *side = place(&self.columns[offer.feature], offer.pick, codes, points.as_flattened_mut());
            }
            sides[offers.len()] = u128::MAX >> (BLOCK_ROWS - block.weights().len());
            for (point, &weight) in points.chunks_exact_mut(self.width).zip(block.weights()) {
                if weight > 1 {
                    point.as_flattened_mut().iter_mut().for_each(|x| *x *= ((weight - 1) >> shift) + 1);
                }
            }
            add_up(points, &sides, sums);
        }
        let (sums, whole) = sums.split_at(self.width * offers.len());
        let score = |(offer, side): (&Offer, &[Lanes])| {
            let axes = &self.columns[offer.feature];
            let own = if let Pick::Equal(code) = offer.pick { axes.axis(code) } else { axes.first };
            between(side, whole, own % MOST_AXES, offer.yes as f64, offer.no as f64)
        };
        offers.iter().zip(sums.chunks_exact(self.width)).map(score).collect()
    }
}

tree_core::vectorized! {
    /// Adds one column to the points, and returns a bit for each row that answers yes to `pick`.
    fn place(axes: &Axes, pick: Pick, codes: &[u32], points: &mut [i64]) -> u128 {
        for (point, &code) in points.chunks_exact_mut(points.len() / codes.len()).zip(codes) {
            point[axes.axis(code) % MOST_AXES] += i64::from(axes.coordinates[code as usize]);
        }
        let (low, high, missing) = match pick {
            Pick::Equal(code) => (code, code, code),
            Pick::AtMost(code, MissingSide::Right) => (0, code, code),
            Pick::AtMost(code, MissingSide::Left) => (0, code, axes.n_ordered),
        };
        let mut yes = 0;
        for (codes, half) in codes.chunks(64).zip([0, 64]) {
            let bit = |(&code, at): (&u32, u32)| u64::from((low <= code) & (code <= high) | (code == missing)) << at;
            yes |= u128::from(codes.iter().zip(0..).map(bit).fold(0, |all, bit| all | bit)) << half;
        }
        yes
    }

    /// Adds to each of `sums` the points whose bits are set in its side.
    fn add_up(points: &[Lanes], sides: &[u128], sums: &mut [Lanes]) {
        let width = sums.len() / sides.len();
        for (&side, sum) in sides.iter().zip(sums.chunks_exact_mut(width)) {
            for (run, sum) in sum.iter_mut().enumerate() {
                let mut total = *sum;
                for (mut bits, first) in [(side as u64, 0), ((side >> 64) as u64, 64)] {
                    while bits != 0 {
                        let point = &points[(first + bits.trailing_zeros() as usize) * width + run];
                        total = std::array::from_fn(|lane| total[lane] + point[lane]);
                        bits &= bits - 1;
                    }
                }
                *sum = total;
            }
        }
    }

    /// The variance between two sides, up to a factor that the whole node shares.
    fn between(side: &[Lanes], whole: &[Lanes], own_axis: usize, yes: f64, no: f64) -> f64 {
        let square = |side: i64, whole: i64| {
            let apart = side as f64 * no - (whole - side) as f64 * yes;
            apart * apart
        };
        let mut lanes = [0.0; LANES];
        for (side, whole) in side.iter().zip(whole) {
            lanes = std::array::from_fn(|lane| lanes[lane] + square(side[lane], whole[lane]));
        }
        let own = square(side.as_flattened()[own_axis], whole.as_flattened()[own_axis]);
        (lanes.iter().sum::<f64>() + OWN_AXIS_BONUS * own) / (yes * no)
    }
}
