//! Coarse bins of the columns that have many values. A large node keeps running sums over them, which its larger child
//! gets by subtraction. They rule out most columns before any of their rows are read.

use rayon::prelude::*;
use tree_core::data::{Code, Response, Sample};
use tree_core::internal::pages;
use tree_core::internal::radix::group_by_key;
use tree_core::train::GrowthLimits;
use tree_core::with_codes;

use super::frame::Frame;
use super::histograms::Layout;
use super::scale::{TargetScale, to_float, to_integer};
use crate::blocks::{Blocks, RowSet, Sums, add_sums};

/// The first bin holds the lowest value alone, since in sparse data that is most rows. The last holds missing values.
pub(crate) const N_BINS: usize = 256;
/// With fewer rows for each layer, reading a node's rows is as quick as reading its sums.
const ROWS_PER_LAYER: usize = 512;
/// Their bytes stay in the cache from one layer to the next.
const ROWS_AT_ONCE: usize = 1 << 13;
/// The shortlist costs about as much as searching two columns.
const LEAST_COLUMNS: usize = 5;

/// A node's sums have a *layer* for each class's weights, or for the weights, sums and squares of numbers.
pub(crate) struct CoarseBins {
    pub blocks: Blocks,
    pub n_columns: usize,
    /// A smaller node keeps no sums.
    pub least_rows: usize,
    /// For numbers: each row's sum, and its sum squared over its weight, rounded up.
    moments: [Vec<i64>; 2],
    /// What 1 stands for among those squares.
    pub square_unit: f64,
    is_parallel: bool,
}

impl CoarseBins {
    /// `None` if making the bins would not pay. Columns that have a histogram in `layout` need none.
    pub fn new(
        sample: &Sample<'_>,
        limits: &GrowthLimits,
        (layout, scale): (&Layout, TargetScale),
        is_parallel: bool,
    ) -> Option<Self> {
        let (columns, n_rows) = (sample.columns(), sample.rows().len());
        let has_bins = |feature: usize| !columns.is_categorical(feature) && !layout.keeps(feature);
        let n_columns = (0..columns.n_features()).filter(|&feature| has_bins(feature)).count();
        let pays = n_columns >= LEAST_COLUMNS
            && limits.features_per_split == columns.n_features()
            && limits.max_depth > 2
            && n_rows >= (8 * ROWS_PER_LAYER * n_layers(sample)).max(columns.n_rows() / 4);
        pays.then(|| Self::of(sample, has_bins, scale, is_parallel))
    }

    pub fn of(
        sample: &Sample<'_>,
        has_bins: impl Fn(usize) -> bool,
        scale: TargetScale,
        is_parallel: bool,
    ) -> Self {
        let columns = sample.columns();
        let n_bins = (0..columns.n_features()).map(|feature| has_bins(feature).then_some(N_BINS));
        let blocks = Blocks::new(columns.n_rows(), n_bins, &|feature, first_row, bins| {
            let column = sample.column(feature);
            with_codes!(column.codes(), codes => to_bins(&codes[first_row..], column.missing_code(), bins));
        });
        let (moments, square_unit) = match sample.response() {
            Response::Classes { .. } => Default::default(),
            Response::Numbers(numbers) => moments(numbers, sample.weights(), scale),
        };
        let n_columns = blocks.places.iter().flatten().count();
        Self {
            blocks,
            n_columns,
            least_rows: ROWS_PER_LAYER * n_layers(sample),
            moments,
            square_unit,
            is_parallel,
        }
    }

    /// The running sums of `rows`, one layer after another.
    pub fn sum(&self, sample: &Sample<'_>, frame: &Frame<'_>, rows: &[u32]) -> Vec<Sums> {
        if !self.is_parallel || rows.len() < 2 * ROWS_AT_ONCE {
            return self.sum_in_turn(sample, frame, rows);
        }
        let shares = rows.par_chunks(rows.len().div_ceil(rayon::current_num_threads()));
        let joined = |mut sums: Vec<Sums>, more: Vec<Sums>| {
            add_sums(&mut sums, &more, 1);
            sums
        };
        shares.map(|rows| self.sum_in_turn(sample, frame, rows)).reduce_with(joined).unwrap_or_default()
    }

    fn sum_in_turn(&self, sample: &Sample<'_>, frame: &Frame<'_>, rows: &[u32]) -> Vec<Sums> {
        let (len, weights) = (self.blocks.len, sample.weights());
        let (mut sums, mut part) =
            (vec![Sums::default(); n_layers(sample) * len], vec![Sums::default(); len]);
        let (mut sources, mut classes, mut bins, mut spare, mut ends): (Vec<_>, Vec<_>, _, _, _) =
            Default::default();
        for rows in rows.chunks(ROWS_AT_ONCE) {
            sources.clear();
            sources.extend(rows.iter().map(|&row| frame.source(row)));
            let mut add = |layer: usize, rows: &[u32], amounts: &[i64]| {
                self.blocks.sum(RowSet::Listed(rows), amounts, &mut bins, &mut part);
                add_sums(&mut sums[layer * len..], &part, 1);
            };
            if let Response::Classes { labels, n_classes } = sample.response() {
                classes.clear();
                classes.extend(sources.iter().map(|&row| labels[row as usize]));
                let grouped =
                    group_by_key(sources.iter().copied(), &classes, n_classes, &mut spare, &mut ends);
                let mut start = 0;
                for (class, &end) in ends.iter().enumerate() {
                    add(class, &grouped[std::mem::replace(&mut start, end)..end], weights);
                }
            } else {
                let layers = [weights, &self.moments[0], &self.moments[1]];
                layers.into_iter().enumerate().for_each(|(layer, amounts)| add(layer, &sources, amounts));
            }
        }
        sums
    }

    /// The sums of those children of a node with the sums `parent` that are large enough to gain by them.
    pub fn of_children(
        &self,
        mut parent: Vec<Sums>,
        (sample, frame): (&Sample<'_>, &Frame<'_>),
        children: [&[u32]; 2],
    ) -> [Vec<Sums>; 2] {
        let pays = |child: usize| children[child].len() >= self.least_rows;
        let (smaller, mut both) =
            (usize::from(children[1].len() < children[0].len()), <[Vec<_>; 2]>::default());
        if pays(1 - smaller) {
            let own = self.sum(sample, frame, children[smaller]);
            add_sums(&mut parent, &own, -1);
            both[1 - smaller] = parent;
            both[smaller] = if pays(smaller) { own } else { Vec::new() };
        }
        both
    }
}

/// The features that could hold a node's best cut.
pub(crate) struct Shortlist {
    /// A gain that the best cut, and all that tie with it, are sure to reach.
    pub floor: f64,
    /// For each feature, a gain that none of its cuts exceeds.
    pub ceilings: Vec<f64>,
}

impl Shortlist {
    #[inline]
    pub fn contains(&self, feature: usize) -> bool {
        self.ceilings[feature] >= self.floor
    }

    pub fn n_ruled_out(&self) -> usize {
        (0..self.ceilings.len()).filter(|&feature| !self.contains(feature)).count()
    }
}

fn n_layers(sample: &Sample<'_>) -> usize {
    if let Response::Classes { n_classes, .. } = sample.response() { n_classes } else { 3 }
}

fn moments(numbers: &[f64], weights: &[i64], scale: TargetScale) -> ([Vec<i64>; 2], f64) {
    let sums =
        pages::collect(numbers.iter().zip(weights).map(|(&number, &weight)| scale.sum(number, weight)));
    let squares =
        sums.iter().zip(weights).map(|(&sum, &weight)| to_float(sum).powi(2) / weight.max(1) as f64);
    let unit = squares.clone().sum::<f64>().max(1.0) / (1u64 << 50) as f64;
    let squares = pages::collect(squares.map(|square| to_integer(square * unit.recip()) + 1));
    ([sums, squares], unit)
}

tree_core::vectorized! {
    fn to_bins<C: Code>(codes: &[C], missing: u32, bins: &mut [u8]) {
        let per_code = (((N_BINS as u64 - 2) << 32) / u64::from(missing.max(N_BINS as u32))) as u32;
        for (bin, code) in bins.iter_mut().zip(codes.iter().map(|code| code.widen())) {
            let within = ((u64::from(code) * u64::from(per_code)) >> 32) as u32 + code.min(1);
            *bin = if code == missing { u8::MAX } else { within as u8 };
        }
    }
}
