//! Replacing each threshold by the shortest number that does as well.

use super::draft::Draft;
use crate::Result;
use crate::data::cut_between;
use crate::tree::{Condition, NodeId, Test, Values};

/// A threshold may pass at most this share of the rows on either side of it.
const MOST_PASSED: f64 = 0.02;
/// Moving a threshold may lose this much per training row.
const AFFORDABLE: f64 = 2e-5;

/// `noise` is what a typical error costs.
pub(super) fn shorten(draft: &mut Draft<'_>, noise: f64) -> Result<()> {
    let affordable = noise * AFFORDABLE * draft.lesson.total_weight();
    draft.revise_tests(|draft, at, test, rows| {
        let mut conditions = test.conditions().to_vec();
        for position in 0..conditions.len() {
            let Values::Range { above, at_most } = conditions[position].values else { continue };
            let bound = Bound { draft, at, rows, conditions: &conditions, position, affordable };
            let values = Values::Range {
                above: above.map(|old| bound.shortened(old, false)),
                at_most: at_most.map(|old| bound.shortened(old, true)),
            };
            conditions[position].values = values;
        }
        Some(if let Test::If(_) = test { Test::If(conditions.remove(0)) } else { Test::Inside(conditions) })
    })?;
    Ok(())
}

/// One end of a range, in the test of the node `at`.
struct Bound<'a> {
    draft: &'a Draft<'a>,
    at: NodeId,
    rows: &'a [u32],
    conditions: &'a [Condition],
    position: usize,
    /// The score that moving it may lose.
    affordable: f64,
}

impl Bound<'_> {
    fn shortened(&self, threshold: f64, is_upper: bool) -> f64 {
        let columns = &self.draft.lesson.columns;
        let cell = |condition: &Condition, row: u32| columns.get(condition.feature).value(row as usize);
        let meets_others = |row: &&u32| {
            let mut all = self.conditions.iter().enumerate();
            all.all(|(position, other)| position == self.position || other.holds(cell(other, **row)))
        };
        let (mut low, mut high) = (Vec::new(), Vec::new());
        for &row in self.rows.iter().filter(meets_others) {
            match cell(&self.conditions[self.position], row) {
                value if value <= threshold => low.push((-value, row)),
                value if value > threshold => high.push((value, row)),
                _ => {}
            }
        }
        let (most, sign) =
            ((MOST_PASSED * low.len().min(high.len()) as f64) as usize, if is_upper { 1.0 } else { -1.0 });
        let (Some((nearest_low, low)), Some((nearest_high, high))) =
            (self.reach(low, most, sign), self.reach(high, most, -sign))
        else {
            return threshold;
        };
        // Unseen values may fall anywhere between the nearest rows, so the outer parts of that gap are avoided.
        let (middle, margin) =
            (cut_between(-nearest_low, nearest_high), nearest_high / 4.0 + nearest_low / 4.0);
        shortest_between(margin - low, high - margin, middle)
            .filter(|short| (-low..high).contains(short))
            .unwrap_or(middle)
    }

    /// Of the rows on one side, keyed so that they ascend away from the threshold: the nearest key, and the first that
    /// cannot be passed. A row that is passed loses `sign` times its preference.
    fn reach(&self, mut side: Vec<(f64, u32)>, most: usize, sign: f64) -> Option<(f64, f64)> {
        let order = |a: &(f64, u32), b: &(f64, u32)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        let last = most.min(side.len().checked_sub(1)?);
        let (passable, &mut (furthest, _), _) = side.select_nth_unstable_by(last, order);
        passable.sort_unstable_by(order);
        let mut lost = 0.0;
        let too_costly = passable.iter().find(|(_, row)| {
            lost += sign * self.draft.preference(self.at, *row);
            lost > self.affordable
        });
        Some((passable.first().map_or(furthest, |first| first.0), too_costly.map_or(furthest, |row| row.0)))
    }
}

/// The number of fewest digits from `low` to `high`, and of those the nearest to `middle`, which is among them.
fn shortest_between(low: f64, high: f64, middle: f64) -> Option<f64> {
    if !(high - low).is_normal() {
        return None;
    }
    let coarsest = libm::log10(low.abs().max(high.abs())).floor() as i32 + 1;
    (coarsest - 16..=coarsest).rev().find_map(|exponent| {
        let steps = (middle / libm::exp10(exponent.into())).round();
        // Parsing gives the number that prints as these digits, which multiplying may miss.
        let multiples =
            [steps, steps - 1.0, steps + 1.0].map(|steps| format!("{steps}e{exponent}").parse::<f64>());
        multiples
            .into_iter()
            .flatten()
            .find(|multiple| (low..=high).contains(multiple))
            .map(|short| short + 0.0)
    })
}
