//! Rows that lie far from all others in one column. Even splits on other columns would scatter them among the rest.

use tree_core::data::Sample;
use tree_grow::{MissingSide, NodeRows, Scratch, Split};

/// Fewer rows are stray values, not a cluster.
const LEAST_ROWS: f64 = 5.0;
/// With fewer values, the span of a column says little about how far apart is far.
const LEAST_VALUES: usize = 16;

/// The cuts that part islands from the other rows, in the order of their columns.
#[derive(Default)]
pub(crate) struct Islands {
    /// A feature, and its last code below the empty stretch.
    cuts: Vec<(usize, u32)>,
    least_weight: i64,
}

impl Islands {
    pub fn of(sample: &Sample<'_>) -> Self {
        let least_weight = (LEAST_ROWS * sample.row_weight()).ceil() as i64;
        let numeric = (0..sample.columns().n_features()).filter(|&at| !sample.columns().is_categorical(at));
        let cuts =
            numeric.filter_map(|feature| Some((feature, far_cut(sample, feature, least_weight)?))).collect();
        Self { cuts, least_weight }
    }

    /// The first cut after the `n_tried` that leaves enough of a node's rows on each side. Missing values join the
    /// heavier side.
    pub fn next_split(
        &self,
        rows: &NodeRows<'_>,
        n_tried: &mut usize,
        scratch: &mut Scratch,
    ) -> Option<Split> {
        self.cuts[*n_tried..].iter().find_map(|&(feature, last_below)| {
            *n_tried += 1;
            let (missing, mut sides, mut code) = (rows.column(feature).missing_code(), [0; 2], 0);
            for (&own, weight) in
                rows.codes(feature, scratch).iter().zip(rows.weights()).filter(|(own, _)| **own != missing)
            {
                sides[usize::from(own > last_below)] += weight;
                code = if own <= last_below { code.max(own) } else { code };
            }
            let missing_side = if sides[0] > sides[1] { MissingSide::Left } else { MissingSide::Right };
            let is_allowed = sides[0].min(sides[1]) >= self.least_weight.max(rows.least_leaf());
            is_allowed.then_some(Split::AtMost { feature, code, missing_side })
        })
    }
}

/// The code below an empty stretch that is longer than the span of the values on either side of it.
fn far_cut(sample: &Sample<'_>, feature: usize, least_weight: i64) -> Option<u32> {
    let (values, weights) = (sample.column(feature).values(), sample.weight_per_code(feature));
    let codes: Vec<usize> =
        (0..values.len()).filter(|&code| weights[code] > 0 && values[code].is_finite()).collect();
    let (low, high) = (values[*codes.first()?], values[*codes.get(LEAST_VALUES..)?.last()?]);
    let is_far = |&at: &usize| {
        let (below, above) = (values[codes[at - 1]], values[codes[at]]);
        above - below > (below - low).max(high - above)
    };
    let is_heavy = |codes: &[usize]| codes.iter().map(|&code| weights[code]).sum::<i64>() >= least_weight;
    let at = (1..codes.len()).find(is_far).filter(|&at| is_heavy(&codes[..at]) && is_heavy(&codes[at..]))?;
    Some(codes[at - 1] as u32)
}
