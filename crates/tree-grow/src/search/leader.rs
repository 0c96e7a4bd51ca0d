//! The best split so far, in a search that asks the features in turn and takes their cuts one by one.

use crate::{Candidate, MissingSide, Node, Offer, Scratch, Split};

/// Asked about the features that such a search cannot read.
pub(crate) type Otherwise<'a> = &'a dyn Fn(usize, f64, &mut Scratch) -> Offer;

/// A later split must gain more by a tie.
pub(super) struct Leader<'a> {
    node: &'a Node<'a>,
    pub to_beat: f64,
    gain: f64,
    /// A feature, and the last code on the left.
    cut: Option<(usize, u32)>,
    /// It counts only if there is no `cut`.
    other: Option<Candidate>,
}

impl<'a> Leader<'a> {
    pub fn new(node: &'a Node<'a>) -> Self {
        Self { node, to_beat: -node.tie(), gain: 0.0, cut: None, other: None }
    }

    /// Takes the cut if it is allowed, and better.
    #[inline(always)]
    pub fn consider(&mut self, feature: usize, code: impl FnOnce() -> u32, left_weight: i64, gain: f64) {
        let rows = &self.node.rows;
        if gain >= self.to_beat && left_weight.min(rows.weight() - left_weight) >= rows.least_leaf() {
            (self.to_beat, self.gain, self.cut) = (gain + self.node.tie(), gain, Some((feature, code())));
        }
    }

    /// Takes what `otherwise` offers if it is better. Returns whether the feature is usable.
    pub fn ask(&mut self, otherwise: Otherwise<'_>, feature: usize, scratch: &mut Scratch) -> bool {
        let offer = otherwise(feature, self.to_beat - self.node.tie(), scratch);
        let is_usable = !matches!(offer, Offer::Unusable);
        if let Some(other) = offer.candidate().filter(|other| other.gain >= self.to_beat) {
            (self.to_beat, self.cut, self.other) = (other.gain + self.node.tie(), None, Some(other));
        }
        is_usable
    }

    #[inline]
    pub fn into_candidate(self) -> Option<Candidate> {
        let Some((feature, code)) = self.cut else { return self.other };
        let split = Split::AtMost { feature, code, missing_side: MissingSide::Right };
        Some(Candidate { split, gain: self.gain, score: self.gain })
    }
}
