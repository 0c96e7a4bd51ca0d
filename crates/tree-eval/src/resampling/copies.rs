//! Rows with the same features, which let a learner that remembers pass for one that predicts.

use std::collections::HashMap;

use tree_core::{Dataset, Seed};

use super::folds::Folds;
use super::splitters::UNTESTED;

/// From this share of test rows with a copy in training, there is a notice.
const NOTABLE_COPIES: f64 = 0.05;

/// A group for each row, shared by exactly its copies. Groups are numbered as they first appear.
pub(super) fn copy_groups(data: &Dataset) -> Vec<u32> {
    // Every missing value is the same, and so are the two zeros.
    let bits = |cell: f64| if cell.is_nan() { u64::MAX } else { (cell + 0.0).to_bits() };
    let mut groups = HashMap::with_capacity(data.n_rows());
    let group = |row: ndarray::ArrayView1<'_, f64>| {
        let hash = row.iter().fold(0, |hash, &cell| Seed::new(hash ^ bits(cell)).bits());
        let next = groups.len() as u32;
        *groups.entry(hash).or_insert(next)
    };
    data.rows().outer_iter().map(group).collect()
}

impl Folds {
    /// A warning, if many test rows of `data` have a copy in training.
    pub fn notice_of_copies(&self, data: &Dataset) -> Option<String> {
        let share = self.copied_share(&copy_groups(data));
        (share >= NOTABLE_COPIES).then(|| {
        format!(
            "{:.0}% of the test rows have a copy in training. If copies are one case entered more than once, the \
                 scores are too good; --group-copies keeps them together",
            100.0 * share
        )
    })
    }

    /// The share of the first repeat's test rows that have a copy among their fold's training rows.
    fn copied_share(&self, copies: &[u32]) -> f64 {
        let folds = &self.repeats[0];
        let time = |row: usize| self.times.as_ref().map_or(0, |times| times[row]);
        // Per fold, the time of its first test row. Per group: its first fold, whether it has others, its first time.
        let mut starts = vec![u32::MAX; self.n_folds];
        let mut groups: Vec<(u32, bool, u32)> = Vec::new();
        for (row, (&group, &fold)) in copies.iter().zip(folds).enumerate() {
            if group as usize == groups.len() {
                groups.push((fold, false, u32::MAX));
            }
            let (first, is_divided, earliest) = &mut groups[group as usize];
            (*is_divided, *earliest) = (*is_divided || *first != fold, time(row).min(*earliest));
            if let Some(start) = starts.get_mut(fold as usize) {
                *start = time(row).min(*start);
            }
        }
        let tested = || copies.iter().zip(folds).filter(|(_, fold)| **fold != UNTESTED);
        let is_copied = |&(&group, &fold): &(&u32, &u32)| {
            let (_, is_divided, earliest) = groups[group as usize];
            if self.times.is_some() { earliest < starts[fold as usize] } else { is_divided }
        };
        tested().filter(is_copied).count() as f64 / tested().count() as f64
    }
}
