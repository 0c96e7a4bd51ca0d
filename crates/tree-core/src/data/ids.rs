//! Telling which categorical columns merely name their rows.

use std::collections::HashSet;

use crate::Seed;
use crate::data::Sample;

/// So few categories cannot memorise much, and every way of grouping them can be tried.
pub const FEW_CATEGORIES: usize = 8;

/// See [`Sample::is_id_like`].
pub(crate) fn find(sample: &Sample<'_>) -> Vec<bool> {
    let set = sample.set();
    let count_categories =
        |feature| match set.is_categorical(feature) && set.column(feature).values().len() > FEW_CATEGORIES {
            true => sample.ticks_per_code(feature).iter().filter(|&&ticks| ticks > 0).count(),
            false => 0,
        };
    let categories: Vec<usize> = (0..set.n_features()).map(count_categories).collect();
    // A row's hash is the sum of its cells', so that one cell can be taken out again.
    let cell = |row: u32, feature: usize| {
        Seed::new(set.column(feature).codes().get(row as usize).into()).child(feature).below(usize::MAX)
    };
    let rows = std::cell::LazyCell::new(|| {
        let enough = 2 * categories.iter().copied().max().unwrap_or(0);
        let mut seen = HashSet::new();
        let hashed = sample
            .rows()
            .iter()
            .map(|&row| (row, (0..set.n_features()).map(|at| cell(row, at)).fold(0, usize::wrapping_add)));
        hashed.filter(|&(_, hash)| seen.insert(hash)).take(enough).collect::<Vec<_>>()
    });
    // Weights and copies make an id look as if it repeated, though the other columns tell its rows apart as well.
    let names_distinct_rows = |feature, count| {
        let others =
            || rows.iter().map(|&(row, hash)| hash.wrapping_sub(cell(row, feature))).collect::<HashSet<_>>();
        count > 4 * FEW_CATEGORIES && rows.len() < 2 * count && 2 * others().len() >= count
    };
    let is_id_like = |(feature, &count): (usize, &usize)| {
        count > FEW_CATEGORIES
            && (sample.total_weight() < 2.0 * count as f64 || names_distinct_rows(feature, count))
    };
    categories.iter().enumerate().map(is_id_like).collect()
}
