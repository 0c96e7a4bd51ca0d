//! Choosing the most even split. The choice is handed [`NodeRows`], which hold no labels.

use tree_core::{Condition, Count, Criterion, Draft, Result, Sample, Test, Values};
use tree_grow::{Node, NodeRows, RowOrder, Scratch, Split, Splitter, TIE};

use crate::answers::Weighing;
use crate::offer::{self, Offer, Pick};
use crate::spread::Scale;
use crate::{Fraction, Isodendron, Numeric, Ties};

/// Grows a tree whose counts have no class weights.
pub(crate) fn grow(learner: &Isodendron, sample: &Sample<'_>) -> Result<Draft> {
    let (weighing, sample) = (Weighing::of(sample), sample.without_class_weights());
    let (set, thresholds) = (sample.set(), learner.numeric == Numeric::Threshold);
    let scale = |feature| Scale::new(&sample, feature, thresholds && !set.is_categorical(feature));
    let scales = (learner.ties == Ties::Spread).then(|| (0..set.n_features()).map(scale).collect());
    let rule = Rule { p_min: learner.p_min, weighing, choice: Choice { thresholds, scales } };
    tree_grow::grow(&sample, &learner.shared, Criterion::Gini, &rule)
}

struct Rule {
    p_min: Fraction,
    weighing: Weighing,
    choice: Choice,
}

impl Splitter for Rule {
    type Path = ();

    fn row_order(&self) -> RowOrder {
        if self.choice.scales.is_some() { RowOrder::Stable } else { RowOrder::Lomuto }
    }

    fn stop(&self, counts: &[Count]) -> bool {
        self.p_min.is_reached_by(&self.weighing.apply(counts))
    }

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        self.choice.choose(&node.rows, scratch)
    }
}

struct Choice {
    thresholds: bool,
    scales: Option<Vec<Scale>>,
}

impl Choice {
    fn choose(&self, rows: &NodeRows<'_>, scratch: &mut Scratch) -> Option<Split> {
        let mut best: Option<(usize, Offer, f64)> = None;
        rows.draw_features(scratch, |features, _, scratch| {
            let mut usable = 0;
            for &feature in features.iter().filter(|&&feature| !(self.thresholds && rows.is_id_like(feature)))
            {
                let totals = rows.totals(feature, scratch);
                let offer = match self.thresholds && !rows.is_categorical(feature) {
                    true => offer::threshold(totals, rows.total_ticks(), rows.column(feature).gap_code()),
                    false => offer::equality(totals, rows.total_ticks()),
                };
                usable += usize::from(totals.len() > 1);
                if offer.evenness < best.map_or(rows.least_leaf_ticks(), |best| best.1.evenness) {
                    continue;
                }
                let merit = self.scales.as_ref().map_or(totals.len() as f64, |s| s[feature].spread(totals));
                if best.is_none_or(|best| offer.evenness > best.1.evenness || merit > best.2 + TIE) {
                    best = Some((feature, offer, merit));
                }
            }
            usable
        });
        best.map(|(feature, offer, _)| self.split(rows, feature, offer, scratch))
    }

    fn split(&self, rows: &NodeRows<'_>, feature: usize, offer: Offer, scratch: &mut Scratch) -> Split {
        let heaviest = match offer.pick {
            Pick::AtMost(code, gaps) => return Split::AtMost { feature, code, gaps },
            Pick::Equal(_) if self.thresholds && !rows.is_categorical(feature) => {
                return Split::Test(Test::If(Condition::is_missing(feature)));
            }
            Pick::Equal(heaviest) => heaviest,
        };
        let (column, totals) = (rows.column(feature), rows.totals(feature, scratch));
        let has_gaps = totals.last().is_some_and(|last| last.0 == column.gap_code());
        let tied: Vec<_> = totals.iter().copied().filter(|t| t.1 == heaviest || totals.len() == 2).collect();
        let find = |code: &u32| tied.binary_search_by_key(code, |tied| tied.0).ok();
        let first_seen = (self.scales.is_none() && tied.len() > 1)
            .then(|| rows.codes(feature, scratch).iter().find_map(find));
        let (code, ticks) = tied[first_seen.flatten().unwrap_or(0)];
        if code == column.gap_code() {
            return Split::Test(Test::If(Condition::is_missing(feature)));
        }
        let gap = self.thresholds && !has_gaps && 2 * ticks > rows.total_ticks();
        Split::Test(Test::If(Condition { feature, values: Values::Equal(column.value_of(code)), gap }))
    }
}
