//! The most even test that one column offers a node.

use tree_grow::Gaps;

/// Each code in a node with its weight, ascending.
pub(crate) type Totals = [(u32, i64)];

/// A test on a column's codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pick {
    /// Any one code, the gap's included, of this weight. The tie rule says which.
    Equal(i64),
    /// Codes up to this one.
    AtMost(u32, Gaps),
}

/// A test, and the weight of its smaller side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer {
    pub pick: Pick,
    pub evenness: i64,
}

/// The heaviest value always parts best from the rest.
pub(crate) fn equality(totals: &Totals, total: i64) -> Offer {
    let heaviest = totals.iter().map(|&(_, ticks)| ticks).max().unwrap_or(0);
    Offer { pick: Pick::Equal(heaviest), evenness: heaviest.min(total - heaviest) }
}

/// The most even cut. On a tie, the test for gaps comes first, then the lower cut, then gaps going right.
pub(crate) fn threshold(totals: &Totals, total: i64, gap_code: u32) -> Offer {
    let (values, gaps) = match totals {
        [values @ .., (last, gaps)] if *last == gap_code => (values, *gaps),
        _ => (totals, 0),
    };
    let mut best = Offer { pick: Pick::Equal(gaps), evenness: gaps.min(total - gaps) };
    let mut below = 0;
    for &(code, ticks) in values {
        below += ticks;
        for (left, side) in [(below, Gaps::Right), (below + gaps, Gaps::Left)] {
            if left.min(total - left) > best.evenness {
                best = Offer { pick: Pick::AtMost(code, side), evenness: left.min(total - left) };
            }
        }
        if 2 * below >= total {
            break;
        }
    }
    best
}
