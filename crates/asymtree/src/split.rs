//! Choosing a node's split under each strategy.

use tree_grow::{Candidate, GainSearch, Node, Offer, Scratch, Split};

use crate::asymmetry::{NEUTRAL, with_asymmetries};
use crate::{AsymTree, Strategy};

/// A strategy at one node. Scores are divided down to the order of 1, where the engine's tie rule applies.
#[derive(Clone, Copy)]
struct Objective {
    /// The score is `gain * (by_gain + by_both * asymmetry) + by_asymmetry * asymmetry`.
    by_gain: f64,
    by_both: f64,
    by_asymmetry: f64,
    least_gain: f64,
}

impl Objective {
    /// Negative for a cut that is not allowed.
    #[inline]
    fn score(self, gain: f64, asymmetry: f64) -> f64 {
        let score = gain * (self.by_gain + self.by_both * asymmetry) + self.by_asymmetry * asymmetry;
        if gain >= self.least_gain { score } else { -1.0 }
    }

    /// The gain without which a cut cannot reach `floor`, even at the greatest asymmetry of 1.
    fn gain_needed(self, floor: f64) -> f64 {
        let slope = self.by_gain + self.by_both;
        if slope > 0.0 { ((floor - self.by_asymmetry) / slope).max(self.least_gain) } else { self.least_gain }
    }
}

impl AsymTree {
    pub(crate) fn choose(
        &self,
        search: GainSearch,
        node: &Node<'_>,
        scratch: &mut Scratch,
    ) -> Option<Candidate> {
        let (share, lambda) = (node.rows.share(), self.lambda);
        let (by_gain, by_both, by_asymmetry, least_gain) = match self.strategy {
            Strategy::Additive => (share / (share + lambda), 0.0, lambda / (share + lambda), 0.0),
            Strategy::Proportional => (1.0 / (1.0 + lambda), lambda / (1.0 + lambda), 0.0, 0.0),
            Strategy::Lexicographic => {
                let slack = self.epsilon / share + node.tie();
                let best = if slack < node.impurity() { search.on_node(node, scratch)?.gain } else { 0.0 };
                (0.0, 0.0, 1.0, (best - slack).max(0.0))
            }
        };
        let objective = Objective { by_gain, by_both, by_asymmetry, least_gain };
        let offer = |feature, floor, scratch: &mut Scratch| {
            Self::offer(search, node, objective, feature, floor, scratch)
        };
        node.rows.search(scratch, node.tie(), f64::INFINITY, offer)
    }

    fn offer(
        search: GainSearch,
        node: &Node<'_>,
        objective: Objective,
        feature: usize,
        floor: f64,
        scratch: &mut Scratch,
    ) -> Offer {
        // Finding the best gain is much cheaper than listing every cut, and rules out most columns of a large node.
        let (needed, is_categorical) = (objective.gain_needed(floor), node.rows.is_categorical(feature));
        if is_categorical || needed > 0.0 && node.rows.weights().len() > 64 {
            match search.on_feature(node, feature, needed, scratch) {
                Offer::Best(best) if is_categorical => {
                    return Offer::Best(Candidate { score: objective.score(best.gain, NEUTRAL), ..best });
                }
                Offer::Best(_) => {}
                none => return none,
            }
        }
        let (mut best, tie): (Option<Candidate>, _) = (None, node.tie());
        let varies = node.for_all_cuts(feature, scratch, |cuts, missing_side| {
            with_asymmetries(node.rows.column(feature), cuts, |scores| {
                let mut greatest = i64::MIN;
                for (score, &gain) in scores.iter_mut().zip(cuts.gains()) {
                    *score = objective.score(gain, *score);
                    // The bits of non-negative floats order as they do, and maxima of integers vectorise.
                    greatest = greatest.max(score.to_bits() as i64);
                }
                let score = f64::from_bits(greatest as u64);
                if score >= floor.max(0.0)
                    && best.as_ref().is_none_or(|best| score > best.score + tie)
                    && let Some(at) = scores.iter().position(|&own| own >= score - tie)
                {
                    let split = Split::AtMost { feature, code: cuts.codes()[at], missing_side };
                    best = Some(Candidate { split, gain: cuts.gains()[at], score });
                }
            });
        });
        if varies { best.map_or(Offer::Beaten, Offer::Best) } else { Offer::Unusable }
    }
}
