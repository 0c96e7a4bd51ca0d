//! One column of a node as a row of bins, with the edges between them where a bound can lie.

use tree_core::data::{FEW_CATEGORIES, cut_between};
use tree_core::tree::{Condition, Values};
use tree_grow::{NodeRows, Scratch};

/// A numeric column with no more distinct values than this is a scale of steps, and is not blurred.
const MOST_STEPS: usize = 20;
/// The blur is this many interquartile ranges wide, divided by the root of the node's rows.
const BLUR: f64 = 3.0;
/// Smaller nodes are blurred as if they had this many rows.
const FEWEST_BLURRED_ROWS: f64 = 50.0;
/// A bin spans at most this share of the blur, which hides anything finer.
const BIN_WIDTH: f64 = 0.5;
/// The most that empty space around a bound earns, in standard deviations of the residuals.
const CLEARANCE_REWARD: f64 = 0.3;
/// The empty space that earns half of it, in interquartile ranges.
const HALF_CLEARANCE: f64 = 0.25;

/// Neighbouring values, one category, or the missing values.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bin {
    low: f64,
    high: f64,
    pub weight: i64,
}

/// The border between two bins of numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    /// The share of the blur that survives from the middle of either bin to here.
    pub decay: f64,
    /// What a bound earns by lying here.
    pub reward: f64,
}

/// The bins that one side of a box keeps.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Keep {
    /// The numbers between two edges, and perhaps the missing values.
    Range { from: usize, to: usize, missing: bool },
    /// These bins of a categorical column.
    Set(Vec<bool>),
}

/// A column that can divide the node's rows.
#[derive(Debug)]
pub(super) struct Axis {
    pub feature: usize,
    /// Each row's bin.
    pub rows: Vec<u32>,
    /// Ascending; the missing values come last.
    pub bins: Vec<Bin>,
    /// The number of bins that hold values.
    pub n_values: usize,
    /// Edge `i` is below bin `i`, and the last is above all values. A categorical column has none.
    pub edges: Vec<Edge>,
    pub is_blurred: bool,
}

impl Axis {
    /// `None` if the column is constant in the node.
    pub fn new(node: &NodeRows<'_>, feature: usize, may_blur: bool, scratch: &mut Scratch) -> Option<Self> {
        let (column, weights, is_numeric) =
            (node.column(feature), node.weights(), !node.is_categorical(feature));
        let sorted = node.sorted(feature, scratch);
        let (mut last_code, _) = sorted.clone().next()?;
        if last_code == sorted.clone().next_back()?.0 {
            return None;
        }
        let spread = if may_blur && is_numeric { quartile_range(node, feature, sorted.clone()) } else { 0.0 };
        let is_blurred = spread > 0.0 && column.values().len() > MOST_STEPS;
        let blur = if is_blurred {
            spread * (BLUR / node.n_counted_rows().max(FEWEST_BLURRED_ROWS).sqrt())
        } else {
            0.0
        };

        // Looking the values up in a loop of their own lets the cache misses overlap.
        let values: Vec<f64> = sorted.clone().map(|(code, _)| column.value_of(code)).collect();
        let (mut rows, mut starts) = (vec![0; weights.len()], vec![(0, 0); weights.len() + 1]);
        let (mut last_bin, mut low, mut passed) = (0, values[0], 0);
        for ((at, &value), (code, row)) in values.iter().enumerate().zip(sorted) {
            let opens = (code != last_code) & (value.is_nan() | (value - low > BIN_WIDTH * blur));
            starts[last_bin + 1] = (at, passed);
            last_bin += usize::from(opens);
            low = if opens { value } else { low };
            (last_code, rows[row], passed) = (code, last_bin as u32, passed + weights[row]);
        }
        starts[last_bin + 1] = (values.len(), passed);
        let bin = |ends: &[(usize, i64)]| Bin {
            low: values[ends[0].0],
            high: values[ends[1].0 - 1],
            weight: ends[1].1 - ends[0].1,
        };
        let bins: Vec<Bin> = starts[..last_bin + 2].windows(2).map(bin).collect();
        let n_values = bins.len() - usize::from(low.is_nan());
        let edges = if is_numeric { edges(&bins[..n_values], spread, blur) } else { Vec::new() };
        Some(Self { feature, rows, bins, n_values, edges, is_blurred })
    }

    pub fn is_categorical(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn has_many_categories(&self) -> bool {
        self.is_categorical() && self.bins.len() > FEW_CATEGORIES
    }

    #[inline]
    pub fn keeps(&self, keep: &Keep, bin: usize) -> bool {
        match keep {
            Keep::Range { from, to, missing } => {
                (*from..*to).contains(&bin) || (*missing && bin == self.n_values)
            }
            Keep::Set(kept) => kept[bin],
        }
    }

    /// What a side costs, in bounds. Choosing among categories gains by chance about what this many would.
    pub fn price(&self, keep: &Keep) -> f64 {
        let &Keep::Range { from, to, .. } = keep else {
            let roots: f64 = self.bins.iter().map(|bin| (bin.weight as f64).sqrt()).sum();
            let total: i64 = self.bins.iter().map(|bin| bin.weight).sum();
            return (roots / (total as f64).sqrt() / 2.0).max(1.0);
        };
        if from > 0 && to < self.n_values { 2.0 } else { 1.0 }
    }

    /// The side as a test on values. A category or missing value that the node has not seen joins its heavier part.
    pub fn condition(&self, keep: &Keep) -> Condition {
        let signed = |(at, bin): (usize, &Bin)| if self.keeps(keep, at) { bin.weight } else { -bin.weight };
        let is_heavier = self.bins.iter().enumerate().map(signed).sum::<i64>() > 0;
        let cut = |edge: usize| {
            (1..self.n_values)
                .contains(&edge)
                .then(|| cut_between(self.bins[edge - 1].high, self.bins[edge].low))
        };
        let values = match keep {
            Keep::Range { to: 0, .. } => Values::OneOf(Vec::new()),
            Keep::Range { from, to, .. } => Values::Range { above: cut(*from), at_most: cut(*to) },
            Keep::Set(kept) => {
                let lighter = self.bins[..self.n_values].iter().zip(kept).filter(|bin| *bin.1 != is_heavier);
                let listed = lighter.map(|(bin, _)| bin.low as u32).collect();
                if is_heavier { Values::NoneOf(listed) } else { Values::OneOf(listed) }
            }
        };
        let missing =
            if self.n_values < self.bins.len() { self.keeps(keep, self.n_values) } else { is_heavier };
        Condition { feature: self.feature, values, missing }
    }
}

/// The distance between the quartiles, which no outlier can inflate; 0 if it is not finite.
fn quartile_range(
    node: &NodeRows<'_>,
    feature: usize,
    sorted: impl DoubleEndedIterator<Item = (u32, usize)> + Clone,
) -> f64 {
    let (column, weights) = (node.column(feature), node.weights());
    let is_missing = |&(code, _): &(u32, usize)| code == column.missing_code();
    let missing_part: i64 = sorted.clone().rev().take_while(is_missing).map(|(_, row)| weights[row]).sum();
    let passes_quarter = || {
        let mut left = (node.weight() - missing_part) / 4;
        move |&(_, row): &(u32, usize)| {
            left -= weights[row];
            left < 0
        }
    };
    let value = |found: Option<(u32, usize)>| found.map_or(f64::NAN, |(code, _)| column.value_of(code));
    let lower = value(sorted.clone().find(passes_quarter()));
    let spread = value(sorted.rev().skip_while(is_missing).find(passes_quarter())) - lower;
    if spread.is_normal() { spread } else { 0.0 }
}

fn edges(bins: &[Bin], spread: f64, blur: f64) -> Vec<Edge> {
    let mut edges = vec![Edge::default(); bins.len() + 1];
    if spread > 0.0 {
        for (edge, pair) in edges[1..].iter_mut().zip(bins.windows(2)) {
            let clearance = pair[1].low - pair[0].high;
            let x = (pair[1].high - pair[0].low + clearance) / blur / 4.0;
            *edge = Edge {
                // `exp(-x)` by a short series, which is cheap and the same on every platform.
                decay: if x < 8.0 { 1.0 / (1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0)))) } else { 0.0 },
                reward: CLEARANCE_REWARD / (1.0 + HALF_CLEARANCE * spread / clearance),
            };
        }
    }
    edges
}
