//! Choosing among features: the draw for `max_features`, the threads and the tie rule.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::node::PARALLEL_CELLS;
use crate::{Candidate, NodeRows, Offer, Scratch};

impl NodeRows<'_> {
    /// Asks `offer(feature, floor, scratch)` for each feature, and returns the candidate of greatest score.
    /// Scores within `tie` of the greatest go to the first feature: the lowest or, under `max_features`, the first
    /// drawn. A feature whose score would be below `floor` may return [`Offer::Beaten`]; a score that reaches
    /// `ceiling` ends the search.
    pub fn search(
        &self,
        scratch: &mut Scratch,
        tie: f64,
        ceiling: f64,
        offer: impl Fn(usize, f64, &mut Scratch) -> Offer + Sync,
    ) -> Option<Candidate> {
        match self.shares_out(self.context.limits.features_per_split) {
            true => self.search_side_by_side(scratch, tie, offer),
            false => self.search_in_turn(scratch, tie, ceiling, offer),
        }
    }

    fn search_side_by_side(
        &self,
        scratch: &mut Scratch,
        tie: f64,
        offer: impl Fn(usize, f64, &mut Scratch) -> Offer + Sync,
    ) -> Option<Candidate> {
        let shared = Mutex::new(Leaders::new(tie, Vec::new()));
        let leaders = || shared.lock().expect("nothing panics while holding the lock");
        self.draw_features(scratch, |features, drawn, _| {
            let ask = |(at, &feature): (usize, &usize)| {
                let floor = leaders().floor();
                let offered = self.context.scratch.lend(|scratch| offer(feature, floor, scratch));
                usize::from(leaders().consider(drawn + at, offered))
            };
            features.par_iter().with_max_len(1).enumerate().map(ask).sum()
        });
        leaders().take_first()
    }

    fn search_in_turn(
        &self,
        scratch: &mut Scratch,
        tie: f64,
        ceiling: f64,
        offer: impl Fn(usize, f64, &mut Scratch) -> Offer,
    ) -> Option<Candidate> {
        let mut leaders = Leaders::new(tie, std::mem::take(&mut scratch.leaders));
        self.draw_features(scratch, |features, drawn, scratch| {
            let mut usable = 0;
            for (&feature, turn) in features.iter().zip(drawn..) {
                usable += usize::from(leaders.consider(turn, offer(feature, leaders.floor(), scratch)));
                if leaders.best >= ceiling - tie / 1024.0 {
                    return features.len();
                }
            }
            usable
        });
        let first = leaders.take_first();
        scratch.leaders = leaders.close;
        first
    }

    /// Whether so many of this node's features are worth sharing among threads.
    fn shares_out(&self, n_features: usize) -> bool {
        self.context.is_parallel && n_features * self.rows.len() >= PARALLEL_CELLS
    }

    /// What `describe` says of each feature, in the order drawn, for rules that must see them all before choosing.
    /// `None` marks an unusable feature.
    pub fn survey<T: Send>(
        &self,
        scratch: &mut Scratch,
        describe: impl Fn(usize, &mut Scratch) -> Option<T> + Sync,
    ) -> Vec<T> {
        let mut found = Vec::with_capacity(self.context.limits.features_per_split);
        self.draw_features(scratch, |features, _, scratch| {
            let before = found.len();
            if self.shares_out(features.len()) {
                let ask = |&feature: &usize| self.context.scratch.lend(|scratch| describe(feature, scratch));
                found.par_extend(features.par_iter().with_max_len(1).filter_map(ask));
            } else {
                found.extend(features.iter().filter_map(|&feature| describe(feature, scratch)));
            }
            found.len() - before
        });
        found
    }

    /// Hands `examine` the features that this node may use, in batches, with the number handed over before. It
    /// returns how many of the batch were usable; the others are replaced while features remain.
    pub fn draw_features(
        &self,
        scratch: &mut Scratch,
        mut examine: impl FnMut(&[usize], usize, &mut Scratch) -> usize,
    ) {
        let (n_features, mut wanted) = (self.frame.columns.len(), self.context.limits.features_per_split);
        let mut features = std::mem::take(&mut scratch.features);
        features.clear();
        features.extend(0..n_features);
        let (mut random, mut drawn) = (self.seed, 0);
        while wanted > 0 && drawn < n_features {
            let batch = drawn..n_features.min(drawn + wanted);
            if self.context.limits.features_per_split < n_features {
                random.shuffle(&mut features, batch.clone());
            }
            wanted -= examine(&features[batch.clone()], drawn, scratch);
            drawn = batch.end;
        }
        let always_tried = &self.context.limits.always_tried;
        if drawn < n_features && !always_tried.is_empty() {
            features.drain(..drawn);
            features.retain(|feature| always_tried.binary_search(feature).is_ok());
            examine(&features, drawn, scratch);
        }
        scratch.features = features;
    }
}

/// The candidates that tie with the best so far, each with its feature's turn.
struct Leaders {
    best: f64,
    tie: f64,
    close: Vec<(usize, Candidate)>,
}

impl Leaders {
    /// `close` is an empty buffer.
    fn new(tie: f64, close: Vec<(usize, Candidate)>) -> Self {
        Self { best: f64::NEG_INFINITY, tie, close }
    }

    #[inline]
    fn take_first(&mut self) -> Option<Candidate> {
        self.close.drain(..).min_by_key(|(turn, _)| *turn).map(|(_, candidate)| candidate)
    }

    /// It leaves room for a tie between features, and then for one between a feature's cuts.
    fn floor(&self) -> f64 {
        self.best - 3.0 * self.tie
    }

    /// Returns whether the feature was usable.
    #[inline]
    fn consider(&mut self, turn: usize, offer: Offer) -> bool {
        let usable = !matches!(offer, Offer::Unusable);
        if let Offer::Best(candidate) = offer
            && candidate.score >= self.best - self.tie
        {
            if candidate.score > self.best {
                self.best = candidate.score;
                self.close.retain(|(_, other)| other.score >= candidate.score - self.tie);
            }
            self.close.push((turn, candidate));
        }
        usable
    }
}
