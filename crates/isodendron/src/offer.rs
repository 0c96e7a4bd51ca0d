//! The most even test that one column offers a node.

use tree_grow::MissingSide;

/// Each code in a node with its weight, ascending; so a missing value comes last.
pub(crate) type Totals = [(u32, i64)];

/// A test on a column's codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pick {
    /// This code, which may be the missing value's.
    Equal(u32),
    /// Codes up to this one.
    AtMost(u32, MissingSide),
}

/// A test with the weights of its sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Offer {
    pub feature: usize,
    pub pick: Pick,
    pub yes: i64,
    pub no: i64,
}

impl Offer {
    fn new(feature: usize, pick: Pick, yes: i64, total: i64) -> Self {
        Self { feature, pick, yes, no: total - yes }
    }

    /// The weight of the smaller side.
    pub fn evenness(&self) -> i64 {
        self.yes.min(self.no)
    }

    /// The most even equality, and on a tie the smaller value.
    pub fn equality(feature: usize, totals: &Totals, total: i64) -> Self {
        let offer = |&(code, weight): &(u32, i64)| Self::new(feature, Pick::Equal(code), weight, total);
        totals.iter().rev().map(offer).max_by_key(Self::evenness).expect("a node has rows")
    }

    /// The most even cut. On a tie, the test for missing values comes first, then the lower cut, then missing values going right.
    pub fn threshold(feature: usize, totals: &Totals, total: i64, missing_code: u32) -> Self {
        let (values, missing_weight) = match totals {
            [values @ .., (last, missing_weight)] if *last == missing_code => (values, *missing_weight),
            _ => (totals, 0),
        };
        let mut best = Self::new(feature, Pick::Equal(missing_code), missing_weight, total);
        let mut below = 0;
        for &(code, weight) in values {
            below += weight;
            for (left, side) in [(below, MissingSide::Right), (below + missing_weight, MissingSide::Left)] {
                let cut = Self::new(feature, Pick::AtMost(code, side), left, total);
                best = if cut.evenness() > best.evenness() { cut } else { best };
            }
            if 2 * below >= total {
                break;
            }
        }
        best
    }

    /// What [`threshold`](Self::threshold) gives for a column without missing values, by halving the range of `codes`.
    /// A few vector passes cost less than the sort that totals need.
    pub fn median(feature: usize, codes: &[u32], weights: &[i64], total: i64) -> Self {
        let cut = |code, left| Self::new(feature, Pick::AtMost(code, MissingSide::Right), left, total);
        let (light, heavy) = cuts_around_median(codes, weights, total);
        let (light, heavy) = (cut(light.0, light.1), cut(heavy.0, heavy.1));
        if heavy.evenness() > light.evenness() { heavy } else { light }
    }
}

tree_core::vectorized! {
    /// The last cut with less than half of the weight at or below it, and the next; each with that weight.
    fn cuts_around_median(codes: &[u32], weights: &[i64], total: i64) -> ((u32, i64), (u32, i64)) {
        let (mut low, high) = codes.iter().fold((u32::MAX, 0), |(low, high), &code| (low.min(code), high.max(code)));
        let (mut light, mut heavy) = ((0, 0), (high, total));
        while low < heavy.0 && 2 * heavy.1 > total {
            let middle = low.midpoint(heavy.0);
            let (mut last, mut next, mut left) = (0, u32::MAX, 0);
            for (&code, &weight) in codes.iter().zip(weights) {
                let is_left = u32::from(code <= middle).wrapping_neg();
                last = last.max(code & is_left);
                next = next.min(code | is_left);
                left += weight & i64::from(is_left.cast_signed());
            }
            (light, low, heavy) = if 2 * left < total { ((last, left), next, heavy) } else { (light, low, (last, left)) };
        }
        (light, heavy)
    }
}
