//! The most even test that one column offers a node.

use tree_grow::Gaps;

/// Each code in a node with its weight, ascending; so a gap comes last.
pub(crate) type Totals = [(u32, i64)];

/// A test on a column's codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pick {
    /// This code, which may be the gap's.
    Equal(u32),
    /// Codes up to this one.
    AtMost(u32, Gaps),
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
        let offer = |&(code, ticks): &(u32, i64)| Self::new(feature, Pick::Equal(code), ticks, total);
        totals.iter().rev().map(offer).max_by_key(Self::evenness).expect("a node has rows")
    }

    /// The most even cut. On a tie, the test for gaps comes first, then the lower cut, then gaps going right.
    pub fn threshold(feature: usize, totals: &Totals, total: i64, gap_code: u32) -> Self {
        let (values, gaps) = match totals {
            [values @ .., (last, gaps)] if *last == gap_code => (values, *gaps),
            _ => (totals, 0),
        };
        let mut best = Self::new(feature, Pick::Equal(gap_code), gaps, total);
        let mut below = 0;
        for &(code, ticks) in values {
            below += ticks;
            for (left, side) in [(below, Gaps::Right), (below + gaps, Gaps::Left)] {
                let cut = Self::new(feature, Pick::AtMost(code, side), left, total);
                best = if cut.evenness() > best.evenness() { cut } else { best };
            }
            if 2 * below >= total {
                break;
            }
        }
        best
    }
}
