//! Columns with few values, laid out by row, so that one vector holds a row's codes in many of them.

use tree_core::Criterion;
use tree_core::data::{Columns, FEW_CATEGORIES, Response, Sample};
use tree_core::train::GrowthLimits;

use crate::LANES;
use crate::blocks::{by_row, copy_codes};
use crate::buffers::MOST_CUTS;

/// The square of a heavier node's weight would not fit 32 bits.
const HEAVIEST: i64 = 46_340;
/// With more rows for each class, subtracting histograms is quicker.
const ROWS_PER_CLASS: usize = 512;

#[derive(Default)]
pub(crate) struct FewValues {
    pub blocks: Vec<Block>,
    /// Each feature's position among the blocks' lanes.
    pub places: Vec<Option<usize>>,
    most_rows: usize,
}

/// Up to a vector's worth of columns.
pub(crate) struct Block {
    /// A vector for each row of the sample.
    pub codes: Vec<u8>,
    /// The most cuts of any of its columns. Parting one category from the others counts as a cut.
    pub n_cuts: usize,
    /// A bit for each lane whose column is categorical.
    pub categorical: u64,
}

impl FewValues {
    /// It is empty unless the Gini impurity of classes is wanted on all columns, and few numeric ones have many values.
    pub fn new(sample: &Sample<'_>, limits: &GrowthLimits, criterion: Criterion) -> Self {
        let (columns, all) = (sample.columns(), 0..sample.columns().n_features());
        let (Response::Classes { n_classes, .. }, Criterion::Gini) = (sample.response(), criterion) else {
            return Self::default();
        };
        let has_few = |&feature: &usize| match columns.is_categorical(feature) {
            true => n_cuts(columns, feature) <= FEW_CATEGORIES,
            false => n_cuts(columns, feature) <= MOST_CUTS && !columns.get(feature).has_missing(),
        };
        let features: Vec<usize> = all.clone().filter(has_few).collect();
        let n_other_numeric =
            all.clone().filter(|feature| !has_few(feature) && !columns.is_categorical(*feature)).count();
        // Fractions in fixed point make every node too heavy.
        let has_light_rows =
            sample.total_weight() / sample.rows().len() as i64 <= HEAVIEST / ROWS_PER_CLASS as i64;
        if !has_light_rows
            || limits.features_per_split < all.len()
            || features.len() < LANES / 4
            || features.len() < 3 * n_other_numeric
        {
            return Self::default();
        }
        Self {
            blocks: features.chunks(LANES).map(|features| Block::new(sample, features)).collect(),
            places: all.map(|feature| features.binary_search(&feature).ok()).collect(),
            most_rows: ROWS_PER_CLASS * n_classes,
        }
    }

    /// Whether a node of so many rows and this weight reads the blocks.
    #[inline]
    pub fn serves(&self, n_rows: usize, weight: i64) -> bool {
        n_rows <= self.most_rows && weight <= HEAVIEST
    }
}

impl Block {
    fn new(sample: &Sample<'_>, features: &[usize]) -> Self {
        let (columns, same) = (sample.columns(), std::array::from_fn(|code| code as u8));
        let parts: Vec<_> =
            features.iter().enumerate().map(|(lane, &feature)| (lane, feature, same)).collect();
        let codes = by_row(columns.n_rows(), LANES, &parts, &copy_codes(columns));
        let n_cuts = features.iter().map(|&feature| n_cuts(columns, feature)).max().unwrap_or(0);
        let categorical = features
            .iter()
            .rev()
            .fold(0, |bits, &feature| 2 * bits + u64::from(columns.is_categorical(feature)));
        Self { codes, n_cuts, categorical }
    }
}

fn n_cuts(columns: &Columns, feature: usize) -> usize {
    let n_codes = columns.get(feature).values().len() + usize::from(columns.get(feature).has_missing());
    n_codes.saturating_sub(usize::from(!columns.is_categorical(feature)))
}
