//! The search for one node's split.

use fearless_simd::{f32x16, prelude::*};
use tree_core::Seed;
use tree_core::data::{Column, FEW_CATEGORIES, cut_between};
use tree_core::params::Trend;
use tree_core::train::{CutChoice, Round, unpack};
use tree_core::tree::{Condition, Values};

use super::gain::{FORBIDDEN, Scorer};
use super::masks::SecondBranch;
use crate::LANES;
use crate::blocks::{Blocks, Place, Sums};

/// A node's best split.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub condition: Condition,
    pub second_branch: SecondBranch,
    /// The packed sum of the first side.
    pub first: i64,
}

/// The rows of one code in a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    code: u32,
    packed: i64,
    size: i64,
    /// What categories are ordered by.
    excess: f64,
}

/// Orders a node's categories by how far their gradients are from its mean.
#[derive(Clone, Copy)]
struct CategoryOrder {
    mean: f64,
    smoothing: f64,
}

impl CategoryOrder {
    fn new(round: &Round<'_>, total: i64) -> Self {
        let (gradient, hessian) = unpack(total);
        let smoothing = round.shape.category_smoothing / round.gradients.units[1];
        Self { mean: f64::from(gradient) / f64::from(hessian), smoothing }
    }

    #[inline(always)]
    fn excess(self, packed: i64) -> f64 {
        let (gradient, hessian) = unpack(packed);
        (f64::from(gradient) - self.mean * f64::from(hessian)) / (f64::from(hessian) + self.smoothing)
    }
}

/// What the search for one node reads.
pub(super) struct Search<'a> {
    pub round: &'a Round<'a>,
    pub blocks: &'a Blocks,
    /// The running sums of the gradients; and of the rows' sizes, if `min_samples_leaf` binds.
    pub sums: &'a [Sums],
    pub sizes: Option<&'a [Sums]>,
    /// The node's sampled rows, if some column has no running sums.
    pub rows: &'a [u32],
    pub scorer: Scorer,
    /// What a free parameter gains by chance, if many categories are to pay for that.
    pub chance_gain: f64,
    pub is_exact: bool,
}

/// The best cut so far.
#[derive(Clone, Copy)]
enum Best {
    /// In running sums: the column, and the bin if that was drawn and not searched for.
    Summed { feature: usize, bin: Option<usize>, missing_first: bool },
    /// In the list of a column's codes.
    Listed { feature: usize },
}

impl Search<'_> {
    /// The split of greatest gain on any of `features`, the first of them on a tie.
    pub fn best(&self, features: &[usize], mut random: Seed, entries: &mut Vec<Entry>) -> Option<Choice> {
        let (mut best_score, mut best, order) =
            (FORBIDDEN, None, CategoryOrder::new(self.round, self.scorer.total));
        for &feature in features {
            let mut offer = |score: f32, found: Best| {
                if score > best_score {
                    (best_score, best) = (score, Some(found));
                }
            };
            let is_categorical = self.round.sample.columns().is_categorical(feature);
            match self.blocks.places[feature] {
                Some(place) if !is_categorical && self.sizes.is_none() => {
                    self.scan_sums(feature, place, &mut random, offer)
                }
                Some(Place { start, n_bins: 2, .. }) if self.sizes.is_none() => {
                    offer(self.scorer.score(self.sums[start][0]), Best::Listed { feature });
                }
                Some(place) if place.n_bins <= FEW_CATEGORIES && self.sizes.is_none() => {
                    let score =
                        greatest_group_score(&self.scorer, &self.sums[place.start], place.n_bins, order);
                    offer(score, Best::Listed { feature });
                }
                _ if self.column(feature).varies() => {
                    let missing = self.list(feature, order, entries);
                    offer(self.scan_list(feature, entries, missing).0, Best::Listed { feature });
                }
                _ => {}
            }
        }
        Some(match best? {
            Best::Summed { feature, bin, missing_first } => {
                self.summed_choice(feature, bin, missing_first, best_score)
            }
            Best::Listed { feature } => {
                let missing = self.list(feature, order, entries);
                let (_, len, missing_first) = self.scan_list(feature, entries, missing);
                self.listed_choice(feature, entries.split_at(len), missing, missing_first)
            }
        })
    }

    fn column(&self, feature: usize) -> &Column {
        self.round.sample.column(feature)
    }

    /// The first side holds the lower values, and a greater gradient makes a lower prediction.
    fn scorer_for(&self, feature: usize) -> Scorer {
        let sign = match self.round.trends.get(feature) {
            Some(Some(Trend::Rising)) => 1.0,
            Some(Some(Trend::Falling)) => -1.0,
            _ => 0.0,
        };
        self.scorer.with_sign(sign)
    }

    /// The sum of the node's rows that lack a value.
    fn missing_in(&self, feature: usize, place: Place) -> i64 {
        match self.column(feature).has_missing() {
            true => {
                self.scorer.total - self.sums[place.range()].as_flattened()[place.position(place.n_bins - 2)]
            }
            false => 0,
        }
    }

    fn scan_sums(&self, feature: usize, place: Place, random: &mut Seed, mut offer: impl FnMut(f32, Best)) {
        let (scorer, missing, cuts) =
            (self.scorer_for(feature), self.missing_in(feature, place), self.round.shape.cuts);
        let sums = &self.sums[place.range()];
        let step = (cuts == CutChoice::Random).then(|| random.below(place.depth));
        for missing_first in [false, true].into_iter().take(1 + usize::from(missing != 0)) {
            let added = if missing_first { missing } else { 0 };
            let Some(step) = step else {
                offer(
                    greatest_score(&scorer, sums, added),
                    Best::Summed { feature, bin: None, missing_first },
                );
                continue;
            };
            let (scores, allowed) = scores_of(&scorer, &sums[step], added);
            let skipped = random.below(allowed.count_ones() as usize);
            let lane = (0..skipped).fold(allowed, |bits, _| bits & (bits - 1)).trailing_zeros() as usize;
            if let Some(&score) = scores.get(lane) {
                offer(score, Best::Summed { feature, bin: Some(lane * place.depth + step), missing_first });
            }
        }
    }

    fn summed_choice(&self, feature: usize, bin: Option<usize>, missing_first: bool, score: f32) -> Choice {
        let place = self.blocks.places[feature].expect("the column was scanned there");
        let (sums, missing) = (&self.sums[place.range()], self.missing_in(feature, place));
        let added = if missing_first { missing } else { 0 };
        let bin = bin.unwrap_or_else(|| first_with_score(&self.scorer_for(feature), sums, added, score));
        // The empty bins on either side of the cut.
        let (sum, n_values) =
            (|bin: usize| sums.as_flattened()[place.position(bin)], self.column(feature).values().len());
        let below =
            (0..=bin).rev().take_while(|&other| sum(other) == sum(bin)).last().filter(|_| sum(bin) != 0);
        let above = (bin + 1..n_values).find(|&other| sum(other) != sum(bin));
        let around = below.zip(above).map(|(below, above)| (below as u32, above as u32));
        self.cut_choice(feature, around, sum(bin) + added, missing, missing_first)
    }

    /// The cut `around` the last code of the first side and the first of the second. `None` parts off the missing values.
    fn cut_choice(
        &self,
        feature: usize,
        around: Option<(u32, u32)>,
        first: i64,
        missing: i64,
        missing_first: bool,
    ) -> Choice {
        let (column, has_missing) = (self.column(feature), missing != 0);
        let Some((below, above)) = around else {
            let second_branch = SecondBranch::Range(0, column.missing_code() - 1);
            return Choice { condition: Condition::is_missing(feature), second_branch, first: missing };
        };
        let middle = cut_between(column.value_of(below), column.value_of(above));
        let last =
            (column.values().partition_point(|&value| value <= middle) as u32 - 1).clamp(below, above - 1);
        // Bins have only their own edges, which keeps a model's thresholds few and prediction quick.
        let threshold = if self.is_exact { middle } else { column.cut_above(last) };
        // Where the node has none, missing values take the side of greater hessian.
        let missing_first =
            if has_missing { missing_first } else { unpack(first).1 > unpack(self.scorer.total - first).1 };
        let second_branch = SecondBranch::Range(last + 1, column.missing_code() - u32::from(missing_first));
        Choice { condition: Condition::at_most(feature, threshold, missing_first), second_branch, first }
    }

    /// Lists the node's codes of a column in the order in which they are cut. Returns the missing values of a numeric
    /// one, which are left out; among categories they are one more.
    fn list(&self, feature: usize, order: CategoryOrder, entries: &mut Vec<Entry>) -> Entry {
        let (sample, column) = (self.round.sample, self.column(feature));
        entries.clear();
        if let Some(place) = self.blocks.places[feature] {
            let mut before = Entry::default();
            for bin in 0..place.n_bins {
                let sum = |all: &[Sums]| all[place.range()].as_flattened()[place.position(bin)];
                let (code, packed, size) = (bin as u32, sum(self.sums), self.sizes.map_or(0, sum));
                entries.extend((packed != before.packed).then_some(Entry {
                    code,
                    packed: packed - before.packed,
                    size: size - before.size,
                    excess: 0.0,
                }));
                before = Entry { code, packed, size, excess: 0.0 };
            }
        } else {
            let sizes = sample.sizes().unwrap_or(sample.weights());
            let entry = |row: usize| Entry {
                code: column.codes().get(row),
                packed: self.round.gradients.packed[row],
                size: sizes[row],
                excess: 0.0,
            };
            merge_by_code(
                self.rows.iter().map(|&row| entry(row as usize)),
                column.values().len() + 1,
                entries,
            );
        }
        if !sample.columns().is_categorical(feature) {
            return entries.pop_if(|entry| entry.code == column.missing_code()).unwrap_or_default();
        }
        entries.iter_mut().for_each(|entry| entry.excess = order.excess(entry.packed));
        entries.sort_by(|a, b| a.excess.total_cmp(&b.excess));
        Entry::default()
    }

    /// The best score, how many entries go first, and whether missing values do.
    fn scan_list(&self, feature: usize, entries: &[Entry], missing: Entry) -> (f32, usize, bool) {
        let (scorer, sample) = (self.scorer_for(feature), self.round.sample);
        let least_size = (self.round.shape.limits.min_leaf_rows * sample.row_size()).ceil() as i64;
        let total_size = missing.size + entries.iter().map(|entry| entry.size).sum::<i64>();
        let free_categories = if sample.columns().is_categorical(feature) {
            entries.len().saturating_sub(FEW_CATEGORIES)
        } else {
            0
        };
        let by_chance =
            (free_categories as f64 * self.chance_gain * scorer.score_per_gain(self.round.gradients)) as f32;
        let mut best = (FORBIDDEN, 0, false);
        for missing_first in [false, true].into_iter().take(1 + usize::from(missing.packed != 0)) {
            let mut first = if missing_first { missing } else { Entry::default() };
            for (entry, len) in entries.iter().zip(1..) {
                (first.packed, first.size) = (first.packed + entry.packed, first.size + entry.size);
                let score = scorer.score(first.packed) - by_chance;
                if first.size.min(total_size - first.size) >= least_size && score > best.0 {
                    best = (score, len, missing_first);
                }
            }
        }
        best
    }

    fn listed_choice(
        &self,
        feature: usize,
        (first, second): (&[Entry], &[Entry]),
        missing: Entry,
        missing_first: bool,
    ) -> Choice {
        let (column, sum) =
            (self.column(feature), |entries: &[Entry]| entries.iter().map(|entry| entry.packed).sum::<i64>());
        if !self.round.sample.columns().is_categorical(feature) {
            let around = first.last().zip(second.first()).map(|(below, above)| (below.code, above.code));
            let first = sum(first) + if missing_first { missing.packed } else { 0 };
            return self.cut_choice(feature, around, first, missing.packed, missing_first);
        }
        // The test lists the lighter group, so that unseen categories take the heavier.
        let listed = if unpack(sum(first)).1 <= unpack(sum(second)).1 { first } else { second };
        let mut goes_second = vec![true; column.values().len() + 1];
        listed.iter().for_each(|entry| goes_second[entry.code as usize] = false);
        let mut codes: Vec<u32> = listed.iter().map(|entry| entry.code).collect();
        codes.sort_unstable();
        let missing = codes.pop_if(|code| *code == column.missing_code()).is_some();
        let condition = Condition { feature, values: Values::OneOf(codes), missing };
        Choice { condition, second_branch: SecondBranch::Set(goes_second), first: sum(listed) }
    }
}

/// Sums `rows` into one entry per code, ascending.
fn merge_by_code(rows: impl ExactSizeIterator<Item = Entry>, n_codes: usize, entries: &mut Vec<Entry>) {
    let add = |sum: &mut Entry, row: Entry| {
        *sum = Entry { packed: sum.packed + row.packed, size: sum.size + row.size, ..row }
    };
    if n_codes <= 8 * rows.len() {
        entries.resize(n_codes, Entry::default());
        rows.for_each(|row| add(&mut entries[row.code as usize], row));
        return entries.retain(|entry| entry.packed != 0);
    }
    entries.extend(rows);
    entries.sort_unstable_by_key(|entry| entry.code);
    entries.dedup_by(|row, sum| (row.code == sum.code).then(|| add(sum, *row)).is_some());
}

tree_core::vectorized! {
    fn greatest_score(scorer: &Scorer, sums: &[Sums], added: i64) -> f32 {
        // The bits of non-negative floats order as they do, and maxima of integers vectorise.
        let mut greatest = FORBIDDEN.to_bits();
        for &sum in sums.as_flattened() {
            greatest = greatest.max(scorer.score(sum + added).to_bits());
        }
        f32::from_bits(greatest)
    }

    /// What listing and scanning a few categories would find. Each one's lane sums those that sort no later than it.
    fn greatest_group_score[simd](scorer: &Scorer, sums: &Sums, n_bins: usize, order: CategoryOrder) -> f32 {
        let own: [i64; FEW_CATEGORIES] = std::array::from_fn(|bin| sums[bin] - if bin > 0 { sums[bin - 1] } else { 0 });
        let (mut excesses, mut firsts) = ([0.0; FEW_CATEGORIES], [0; LANES]);
        for (excess, own) in excesses.iter_mut().zip(own) {
            *excess = order.excess(own);
        }
        for (other, (&amount, &excess)) in own.iter().zip(&excesses).enumerate().take(n_bins) {
            for bin in 0..FEW_CATEGORIES {
                let is_before = (excess < excesses[bin]) | (excess == excesses[bin]) & (other <= bin);
                firsts[bin] += if is_before { amount } else { 0 };
            }
        }
        f32x16::load_array(simd, lane_scores(scorer, &firsts, 0)).reduce_max()
    }

    /// The lowest bin that has `score`.
    fn first_with_score(scorer: &Scorer, sums: &[Sums], added: i64, score: f32) -> usize {
        let mut first = u32::MAX;
        for (&sum, position) in sums.as_flattened().iter().zip(0u32..) {
            let bin = position % LANES as u32 * sums.len() as u32 + position / LANES as u32;
            first = first.min(if scorer.score(sum + added) == score { bin } else { u32::MAX });
        }
        first as usize
    }

    /// Each lane's score, and a bit for each that is allowed.
    fn scores_of[simd](scorer: &Scorer, sums: &Sums, added: i64) -> ([f32; LANES], u32) {
        let scores = lane_scores(scorer, sums, added);
        (scores, f32x16::load_array(simd, scores).simd_gt(FORBIDDEN).to_bitmask() as u32)
    }
}

#[inline(always)]
fn lane_scores(scorer: &Scorer, sums: &Sums, added: i64) -> [f32; LANES] {
    let mut scores = [FORBIDDEN; LANES];
    for (score, sum) in scores.iter_mut().zip(sums) {
        *score = scorer.score(sum + added);
    }
    scores
}
