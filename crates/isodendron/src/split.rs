//! Choosing the split. The choice is handed [`NodeRows`], which hold no labels.

use tree_core::data::Sample;
use tree_core::train::{GrowthLimits, Workspace};
use tree_core::tree::{Condition, Count, Test, UnprunedTree, Values};
use tree_core::{Result, Teacher};
use tree_grow::{Node, NodeRows, RowOrder, Scratch, Split, Splitter, TIE};

use crate::cohesion::Cohesion;
use crate::islands::Islands;
use crate::offer::{Offer, Pick, Totals};
use crate::spread::Scale;
use crate::weighing::Weighing;
use crate::{Fraction, Isodendron, Numeric, Ties};

/// Grows a tree without class weights, and then applies them to its counts.
pub(crate) fn grow(
    learner: &Isodendron,
    sample: &Sample<'_>,
    limits: &GrowthLimits,
    workspace: &mut Workspace,
) -> Result<UnprunedTree> {
    let (label_free, mut limits) = (sample.without_class_weights(), limits.clone());
    // Both are in the weights that the splits must not see.
    limits.pruning = None;
    limits.min_leaf_weight = GrowthLimits::new(&learner.common, &label_free).min_leaf_weight;
    let rule = Rule {
        p_min: learner.p_min,
        weighing: Weighing::of(sample),
        choice: Choice::new(learner, &label_free),
    };
    Ok(rule.weighing.apply_to_tree(tree_grow::grow(&label_free, &limits, &rule, workspace)?))
}

/// Where to stop, which labels decide, and how to split, which they cannot.
struct Rule {
    p_min: Fraction,
    weighing: Weighing,
    choice: Choice,
}

impl Splitter for Rule {
    /// How many of the islands' cuts were tried above.
    type Path = usize;

    fn row_order(&self) -> RowOrder {
        if matches!(self.choice.ties, TieRule::FirstSeen) { RowOrder::Lomuto } else { RowOrder::Stable }
    }

    fn stop(&self, counts: &[Count]) -> bool {
        self.p_min.is_reached_by(&self.weighing.apply(counts))
    }

    fn split(&self, node: &Node<'_>, n_tried: &mut usize, scratch: &mut Scratch) -> Option<Split> {
        self.choice
            .islands
            .next_split(&node.rows, n_tried, scratch)
            .or_else(|| self.choice.choose(&node.rows, scratch))
    }
}

/// [`Ties`], with what each needs to know of the whole sample.
enum TieRule {
    Cohesion(Cohesion),
    Spread(Vec<Scale>),
    FirstSeen,
}

struct Choice {
    thresholds: bool,
    ties: TieRule,
    islands: Islands,
}

impl Choice {
    fn new(learner: &Isodendron, sample: &Sample<'_>) -> Self {
        let (columns, thresholds) = (sample.columns(), learner.numeric == Numeric::Threshold);
        let is_ordered = |feature| thresholds && !columns.is_categorical(feature);
        let scales =
            (0..columns.n_features()).map(|feature| Scale::new(sample, feature, is_ordered(feature)));
        let ties = match learner.ties {
            Ties::Cohesion => TieRule::Cohesion(Cohesion::new(sample, scales)),
            Ties::Spread => TieRule::Spread(scales.collect()),
            Ties::FirstSeen => TieRule::FirstSeen,
        };
        // Rows made for a teacher would turn one stray value into a cluster.
        let is_taught = learner.common.distillation.teacher != Teacher::None;
        let islands = if thresholds && learner.ties == Ties::Cohesion && !is_taught {
            Islands::of(sample)
        } else {
            Islands::default()
        };
        Self { thresholds, ties, islands }
    }

    fn choose(&self, rows: &NodeRows<'_>, scratch: &mut Scratch) -> Option<Split> {
        let offers = rows.survey(scratch, |feature, scratch| {
            let needs_totals =
                !matches!(self.ties, TieRule::Cohesion(_)) || rows.column(feature).has_missing();
            if self.is_ordered(rows, feature) && !needs_totals {
                let offer =
                    Offer::median(feature, rows.codes(feature, scratch), rows.weights(), rows.weight());
                return (offer.evenness() > 0).then_some((offer, 0.0));
            }
            self.offer(rows, feature, rows.totals(feature, scratch))
        });
        let mut best = self.best(rows, offers, scratch)?;
        if let (TieRule::FirstSeen, Pick::Equal(_)) = (&self.ties, best.pick)
            && !self.is_ordered(rows, best.feature)
        {
            best = first_seen(rows, best, scratch);
        }
        Some(self.split(rows, best, scratch))
    }

    fn is_ordered(&self, rows: &NodeRows<'_>, feature: usize) -> bool {
        self.thresholds && !rows.is_categorical(feature)
    }

    /// A column's offer, with its merit under the tie rules that look at one column alone.
    fn offer(&self, rows: &NodeRows<'_>, feature: usize, totals: &Totals) -> Option<(Offer, f64)> {
        let offer = match self.is_ordered(rows, feature) {
            true => Offer::threshold(feature, totals, rows.weight(), rows.column(feature).missing_code()),
            false => Offer::equality(feature, totals, rows.weight()),
        };
        let merit = || match &self.ties {
            TieRule::Spread(scales) => scales[feature].spread(totals),
            TieRule::FirstSeen | TieRule::Cohesion(_) => totals.len() as f64,
        };
        (offer.evenness() > 0).then(|| (offer, merit()))
    }

    /// Of the offers that are even enough, the first of those with the greatest merit.
    fn best(&self, rows: &NodeRows<'_>, offers: Vec<(Offer, f64)>, scratch: &mut Scratch) -> Option<Offer> {
        let (offers, mut merits): (Vec<_>, Vec<_>) = offers.into_iter().unzip();
        let mut least = offers.iter().map(Offer::evenness).max()?;
        if let TieRule::Cohesion(cohesion) = &self.ties
            && offers.len() > 1
        {
            (least, merits) = (least - least / 5, cohesion.scores(rows, &offers, scratch));
        }
        least = least.max(rows.least_leaf());
        let contenders = || offers.iter().zip(&merits).filter(|(offer, _)| offer.evenness() >= least);
        let greatest = contenders().map(|(_, &merit)| merit).reduce(f64::max)?;
        contenders().find(|(_, merit)| greatest - **merit <= TIE * greatest.max(1.0)).map(|(offer, _)| *offer)
    }

    fn split(&self, rows: &NodeRows<'_>, offer: Offer, scratch: &mut Scratch) -> Split {
        let (feature, column) = (offer.feature, rows.column(offer.feature));
        Split::Test(Test::If(match offer.pick {
            Pick::AtMost(code, missing_side) => return Split::AtMost { feature, code, missing_side },
            Pick::Equal(code) if code == column.missing_code() => Condition::is_missing(feature),
            Pick::Equal(code) => {
                // Missing values that training never showed take the heavier side, except in the original's form.
                let missing = self.thresholds
                    && offer.yes > offer.no
                    && !(column.has_missing()
                        && rows.codes(feature, scratch).contains(&column.missing_code()));
                Condition { feature, values: Values::Equal(column.value_of(code)), missing }
            }
        }))
    }
}

/// Of the column's equalities that are as even as `best`, the one that the earliest row meets.
fn first_seen(rows: &NodeRows<'_>, best: Offer, scratch: &mut Scratch) -> Offer {
    let is_tied = |&(_, weight): &(u32, i64)| weight == best.yes || weight == best.no;
    let tied: Vec<_> = rows.totals(best.feature, scratch).iter().copied().filter(is_tied).collect();
    let find = |code: &u32| tied.binary_search_by_key(code, |tied| tied.0).ok();
    let earliest = rows.chunks(64).find_map(|rows| rows.codes(best.feature, scratch).iter().find_map(find));
    earliest.map_or(best, |at| Offer::equality(best.feature, &tied[at..=at], rows.weight()))
}
