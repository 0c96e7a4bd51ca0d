//! An equality test usually parts a few rows from many. The many get their totals by subtraction.

use std::sync::Arc;

use tree_grow::{NodeRows, Scratch};

use crate::offer::{Offer, Pick, Totals};

/// With fewer rows, counting again is as quick as keeping totals.
const FEWEST_ROWS: usize = 64;

/// Every column's totals in the `!=` child of the last split.
#[derive(Debug)]
pub(crate) struct Inherited {
    /// The child's weight. Its sibling's is less, which tells the two apart.
    ticks: i64,
    totals: Vec<Vec<(u32, i64)>>,
}

impl Inherited {
    /// What `path` holds for this node, or else fresh totals, if the node is large enough for them to pay.
    pub fn take(path: &mut Option<Arc<Self>>, rows: &NodeRows<'_>, scratch: &mut Scratch) -> Option<Self> {
        if let Some(own) = path.take().filter(|own| own.ticks == rows.total_ticks()) {
            return Some(
                Arc::try_unwrap(own).unwrap_or_else(|own| Self { totals: own.totals.clone(), ..*own }),
            );
        }
        let count = |feature, scratch: &mut Scratch| Some(rows.totals(feature, scratch).to_vec());
        (rows.ticks().len() >= FEWEST_ROWS)
            .then(|| Self { ticks: rows.total_ticks(), totals: rows.survey(scratch, count) })
    }

    pub fn totals(&self, feature: usize) -> &Totals {
        &self.totals[feature]
    }

    /// What the children of `split` inherit, if that is cheaper than counting.
    pub fn pass_on(mut self, split: &Offer, rows: &NodeRows<'_>, scratch: &mut Scratch) -> Option<Arc<Self>> {
        let Pick::Equal(code) = split.pick else { return None };
        if 2 * split.yes >= split.no || rows.ticks().len() < FEWEST_ROWS {
            return None;
        }
        rows.with_rows_of(split.feature, code, scratch, |few, scratch| {
            for (feature, totals) in self.totals.iter_mut().enumerate() {
                let mut leaving = few.totals(feature, scratch).iter().peekable();
                totals.retain_mut(|(code, ticks)| {
                    *ticks -= leaving.next_if(|left| left.0 == *code).map_or(0, |left| left.1);
                    *ticks > 0
                });
            }
        });
        Some(Arc::new(Self { ticks: split.no, ..self }))
    }
}
