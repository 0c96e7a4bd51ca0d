//! Columns with few values, laid out by row, so that one vector holds a row's codes in many of them.

use tree_core::Criterion;
use tree_core::data::{Response, Sample};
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
    pub n_cuts: usize,
}

impl FewValues {
    /// It is empty unless the Gini impurity of classes is wanted on all columns, and nearly all numeric ones have few values.
    pub fn new(sample: &Sample<'_>, limits: &GrowthLimits, criterion: Criterion) -> Self {
        let (columns, all) = (sample.columns(), 0..sample.columns().n_features());
        let (Response::Classes { n_classes, .. }, Criterion::Gini) = (sample.response(), criterion) else {
            return Self::default();
        };
        let numeric = all.clone().filter(|&feature| !columns.is_categorical(feature));
        let has_few = |&feature: &usize| {
            columns.get(feature).values().len() <= MOST_CUTS + 1 && !columns.get(feature).has_missing()
        };
        let features: Vec<usize> = numeric.clone().filter(has_few).collect();
        // Fractions in fixed point make every node too heavy.
        let has_light_rows =
            sample.total_weight() / sample.rows().len() as i64 <= HEAVIEST / ROWS_PER_CLASS as i64;
        if !has_light_rows
            || limits.features_per_split < all.len()
            || features.len() < LANES / 4
            || 4 * features.len() < 3 * numeric.count()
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
        let n_values = features.iter().map(|&feature| sample.column(feature).values().len()).max();
        Self { codes, n_cuts: n_values.unwrap_or(0).saturating_sub(1) }
    }
}
