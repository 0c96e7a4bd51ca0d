//! Turns a column's values into ranks. This is the only place where floats are sorted.

use crate::radix::RadixSorter;
use crate::{Code, Codes, Value, with_codes};

/// Past this many distinct values the hash table leaves the cache and sorting wins.
const MOST_HASHED_VALUES: usize = 4096;

/// A column as its distinct values and each row's rank among them.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) values: Vec<f64>,
    pub(crate) codes: Codes,
    pub(crate) has_gaps: bool,
}

impl Column {
    /// The distinct values, ascending and without gaps. Categories are `0, 1, ...`.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each row's position in [`values`](Self::values), or the [`gap_code`](Self::gap_code).
    pub fn codes(&self) -> &Codes {
        &self.codes
    }

    /// The code of a gap: one above every value's.
    pub fn gap_code(&self) -> u32 {
        self.values.len() as u32
    }

    /// Whether any row has a gap.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// The value that a code stands for; NaN for a gap.
    #[inline]
    pub fn value_of(&self, code: u32) -> f64 {
        self.values.get(code as usize).copied().unwrap_or(f64::NAN)
    }

    /// One row's value; NaN for a gap.
    #[inline]
    pub fn value(&self, row: usize) -> f64 {
        self.value_of(self.codes.get(row))
    }

    pub(crate) fn rank<T: Value>(cells: &[T], scratch: &mut RankScratch) -> Self {
        rank_by_hashing(cells).unwrap_or_else(|| rank_by_sorting(cells, scratch))
    }

    /// The column of `rows` alone, with no trace of the other rows' values.
    pub(crate) fn subset(&self, rows: &[u32]) -> Self {
        let selected = self.codes.select(rows);
        let mut renumbered = vec![0; self.values.len() + 1];
        with_codes!(&selected, codes => codes.iter().for_each(|&code| renumbered[index(code)] = 1));
        let has_gaps = renumbered[self.values.len()] == 1;
        let mut values = Vec::with_capacity(rows.len().min(self.values.len()));
        for (code, slot) in renumbered.iter_mut().enumerate() {
            if std::mem::replace(slot, values.len() as u32) == 1 {
                values.extend(self.values.get(code));
            }
        }
        let codes = with_codes!(&selected, codes => {
            Codes::collect(values.len(), codes.iter().map(|&code| renumbered[index(code)]))
        });
        Self { values, codes, has_gaps }
    }

    /// The column with `change` applied to every value, and to NaN for its gaps.
    pub(crate) fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        let used = self.gap_code() + u32::from(self.has_gaps);
        let changed: Vec<f64> = (0..used).map(|code| change(self.value_of(code))).collect();
        let ranked = Self::rank(&changed, &mut RankScratch::default());
        let codes = with_codes!(&self.codes, codes => {
            Codes::collect(ranked.values.len(), codes.iter().map(|&code| ranked.codes.get(index(code))))
        });
        Self { codes, ..ranked }
    }

    /// The same categorical column with codes equal to categories, also where some of the `count` have no row.
    pub(crate) fn with_all_categories(&self, count: usize) -> Self {
        let category = |code: usize| self.values.get(code).map_or(count as u32, |&value| value as u32);
        let codes = with_codes!(&self.codes, codes => Codes::collect(count, codes.iter().map(|&c| category(index(c)))));
        Self { values: (0..count).map(|category| category as f64).collect(), codes, has_gaps: self.has_gaps }
    }
}

fn index(code: impl Code) -> usize {
    code.into() as usize
}

#[derive(Default)]
pub(crate) struct RankScratch {
    entries: Vec<u64>,
    spare: Vec<u64>,
    sorter: RadixSorter,
}

/// Adding zero turns -0 into 0.
#[inline]
fn number(cell: impl Value) -> f64 {
    cell.into() + 0.0
}

/// Ranks in one pass if there are few distinct values, and gives up as soon as there are not.
fn rank_by_hashing<T: Value>(cells: &[T]) -> Option<Column> {
    const EMPTY: u64 = (-0.0f64).to_bits();
    let most = (cells.len() / 32).clamp(16, MOST_HASHED_VALUES);
    let slots = (4 * most).next_power_of_two();
    let mut table = vec![(EMPTY, 0u16); slots];
    let mut distinct = Vec::new();
    let mut ids = vec![0u16; cells.len()];
    for (&cell, id) in cells.iter().zip(&mut ids) {
        let bits = number(cell).to_bits();
        let mut slot =
            ((bits ^ (bits >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 44) as usize & (slots - 1);
        while table[slot].0 != bits {
            if table[slot].0 != EMPTY {
                slot = (slot + 1) & (slots - 1);
            } else if distinct.len() == most {
                return None;
            } else {
                table[slot] = (bits, distinct.len() as u16);
                distinct.push(number(cell));
            }
        }
        *id = table[slot].1;
    }
    let mut values: Vec<f64> = distinct.iter().copied().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    let rank = |value: &f64| values.partition_point(|other| value.is_nan() || other < value) as u32;
    let ranks: Vec<u32> = distinct.iter().map(rank).collect();
    let codes = Codes::collect(values.len(), ids.iter().map(|&id| ranks[usize::from(id)]));
    Some(Column { has_gaps: values.len() < distinct.len(), values, codes })
}

/// Radix-sorts by a coarse, order-preserving key, then settles the few rows that share a key.
fn rank_by_sorting<T: Value>(cells: &[T], scratch: &mut RankScratch) -> Column {
    let RankScratch { entries, spare, sorter } = scratch;
    let key_bits = (cells.len().ilog2() + 6).min(31);
    let gap_key = (1 << key_bits) - 1;
    let (origin, width) = bulk_of(cells);
    let scale = (f64::from(gap_key) / width).min(f64::MAX);
    entries.resize(cells.len(), 0);
    pack_keys(cells, origin, scale, gap_key, entries);
    spare.resize(cells.len(), 0);
    let entries = sorter.sort(entries, spare, key_bits);

    let present = entries.partition_point(|entry| entry >> 32 < u64::from(gap_key));
    let entries = &mut entries[..present];
    let value_of = |entry: u64| number(cells[entry as u32 as usize]);
    let mut values: Vec<f64> = entries.iter().map(|&entry| value_of(entry)).collect();
    settle_shared_keys(entries, &mut values);

    let distinct = count_changes(&values) + usize::from(present > 0);
    let mut codes = Codes::collect(distinct, std::iter::repeat_n(distinct as u32, cells.len()));
    with_codes!(&mut codes, codes => assign_ranks(entries, &mut values, codes));
    values.truncate(distinct);
    values.shrink_to_fit();
    Column { values, codes, has_gaps: present < cells.len() }
}

crate::vectorized! {
    fn pack_keys<T: Value>(cells: &[T], origin: f64, scale: f64, gap_key: u32, entries: &mut [u64]) {
        /// Adding this leaves a small number's nearest integer in the low bits, and vectorises where a cast does not.
        const INTEGER_BITS: f64 = (1u64 << 52) as f64;
        for (row, (entry, &cell)) in entries.iter_mut().zip(cells).enumerate() {
            let key = ((cell.into() / 8.0 - origin) * scale).clamp(0.0, f64::from(gap_key) - 1.0);
            let key = if key.is_nan() { f64::from(gap_key) } else { key };
            *entry = (key + INTEGER_BITS).to_bits() << 32 | row as u64;
        }
    }

    fn count_changes(values: &[f64]) -> usize {
        values.iter().zip(values.get(1..).unwrap_or_default()).map(|(a, b)| usize::from(a != b)).sum()
    }
}

/// The start and width of a range that holds most values, in eighths so that nothing overflows.
/// It comes from a sample, because one outlier would otherwise squeeze all other rows into one key.
fn bulk_of<T: Value>(cells: &[T]) -> (f64, f64) {
    let step = cells.len().div_ceil(32);
    let mut sample: Vec<f64> =
        cells.iter().step_by(step).map(|&cell| cell.into() / 8.0).filter(|value| value.is_finite()).collect();
    sample.sort_unstable_by(f64::total_cmp);
    match sample[..] {
        [_, low, .., high, _] => (low - (high - low) / 2.0, (high - low).abs() * 2.0),
        _ => (0.0, 0.0),
    }
}

fn settle_shared_keys(entries: &mut [u64], values: &mut [f64]) {
    let mut run = Vec::new();
    let mut at = 1;
    while at < values.len() {
        if values[at - 1] <= values[at] {
            at += 1;
            continue;
        }
        let shares_key = |entry: &&u64| **entry >> 32 == entries[at] >> 32;
        let start = at - entries[..at].iter().rev().take_while(shares_key).count();
        let end = at + entries[at..].iter().take_while(shares_key).count();
        if end - start == 2 {
            entries.swap(start, at);
            values.swap(start, at);
        } else {
            run.clear();
            run.extend((start..end).map(|at| (values[at], entries[at])));
            run.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for (at, &pair) in (start..end).zip(&run) {
                (values[at], entries[at]) = pair;
            }
        }
        at = end;
    }
}

/// Writes each row's rank, and moves the distinct values to the front.
fn assign_ranks<C: Code>(entries: &[u64], values: &mut [f64], codes: &mut [C]) {
    let Some(&(mut previous)) = values.first() else { return };
    let mut rank = 0;
    for (at, &entry) in entries.iter().enumerate() {
        let value = values[at];
        rank += usize::from(value != previous);
        values[rank] = value;
        codes[entry as u32 as usize] = C::narrow(rank as u32);
        previous = value;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn ranks_equal_those_of_a_plain_sort() {
        let odd = [f64::NAN, -0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324];
        for case in 0..300 {
            let mut random = Seed::new(case);
            let spread = [1, 3, 40, 100_000][random.below(4)];
            let scale = [1.0, 1e-320, 1e300][random.below(3)];
            let odd_share = [0, 1, 9][random.below(3)];
            let cells: Vec<f64> = (0..=random.below(3000))
                .map(|_| match random.below(10) < odd_share {
                    true => odd[random.below(odd.len())],
                    false => (random.below(spread) as f64 - 20.0) * scale,
                })
                .collect();
            let mut expected: Vec<f64> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
            expected.sort_by(f64::total_cmp);
            expected.dedup();
            let sorted = rank_by_sorting(&cells, &mut RankScratch::default());
            for column in rank_by_hashing(&cells).into_iter().chain([sorted]) {
                assert_eq!(column.values, expected, "case {case}");
                assert_eq!(column.has_gaps, cells.iter().any(|cell| cell.is_nan()));
                for (row, &cell) in cells.iter().enumerate() {
                    assert!(
                        column.value(row) == cell
                            || cell.is_nan() && column.codes.get(row) == column.gap_code()
                    );
                }
            }
        }
    }
}
