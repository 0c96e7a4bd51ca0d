//! Turns a column's values into ranks. This is the only place where floats are sorted.

use super::column::index;
use crate::data::{Code, Codes, Column, Value};
use crate::internal::pages::{self, slots};
use crate::internal::radix::RadixSorter;
use crate::with_codes;

/// Past this many distinct values the hash table leaves the cache and sorting wins.
const MOST_HASHED_VALUES: usize = 4096;
/// Past this many rows a sort leaves the cache, and ranking in parts wins.
const MOST_SORTED_ROWS: usize = 1 << 17;
/// Adding this leaves a small number's nearest integer in the low bits, and vectorises where a cast does not.
const INTEGER_BITS: f64 = (1u64 << 52) as f64;

/// The kinds of cell that matter to a column of small integers: a missing one, 255, and one that is no byte.
const MET_MISSING: u64 = 1;
const MET_LAST: u64 = 2;
const MET_OTHER: u64 = 4;

/// Buffers kept from column to column, since fresh pages cost as much as the sort does.
#[derive(Default)]
pub(crate) struct RankScratch<T> {
    parts: Vec<u8>,
    dealt: Vec<T>,
    ranks: Vec<u32>,
    sort: SortScratch,
}

#[derive(Default)]
struct SortScratch {
    entries: Vec<u64>,
    spare: Vec<u64>,
    sorter: RadixSorter,
}

pub(crate) fn rank<T: Value>(cells: &[T], scratch: &mut RankScratch<T>) -> Column {
    rank_small_integers(cells).or_else(|| rank_by_hashing(cells)).unwrap_or_else(|| match cells.len() {
        ..MOST_SORTED_ROWS => rank_by_sorting(cells, &mut scratch.sort),
        _ => rank_in_parts(cells, scratch),
    })
}

impl Column {
    /// The column with `change` applied to every value, and to NaN for its missing values.
    pub(crate) fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        let used = self.missing_code() + u32::from(self.has_missing);
        let changed: Vec<f64> = (0..used).map(|code| change(self.value_of(code))).collect();
        let ranked = rank(&changed, &mut RankScratch::default());
        let codes = with_codes!(&self.codes, codes => {
            Codes::collect(ranked.values.len(), codes.iter().map(|&code| ranked.codes.get(index(code))))
        });
        Self { codes, ..ranked }
    }
}

/// Adding zero turns -0 into 0.
#[inline]
fn number(cell: impl Value) -> f64 {
    cell.into() + 0.0
}

/// Counts, scores and categories are whole numbers from 0 to 255, which are their own codes until the unused ones are
/// dropped. Missing values take the last byte, if no number does.
fn rank_small_integers<T: Value>(cells: &[T]) -> Option<Column> {
    let (mut codes, mut is_used, mut bytes, mut met) = (Vec::new(), [false; 256], [0; 256], 0);
    for part in cells.chunks(bytes.len()) {
        met |= to_bytes(part, &mut bytes);
        (met & MET_OTHER == 0 && met != MET_MISSING | MET_LAST).then_some(())?;
        bytes[..part.len()].iter().for_each(|&byte| is_used[usize::from(byte)] = true);
        codes.reserve_exact(cells.len() - codes.len());
        codes.extend_from_slice(&bytes[..part.len()]);
    }
    let (mut values, mut ranks, has_missing) = (Vec::new(), [0; 256], met == MET_MISSING);
    for byte in (0..=u8::MAX).filter(|&byte| is_used[usize::from(byte)]) {
        ranks[usize::from(byte)] = values.len() as u8;
        values.push(f64::from(byte));
    }
    if values.last() != Some(&(values.len() as f64 - 1.0)) {
        codes.iter_mut().for_each(|code| *code = ranks[usize::from(*code)]);
    }
    values.truncate(values.len() - usize::from(has_missing));
    // The code of a missing value must fit too.
    let codes = if values.len() < 256 {
        Codes::U8(codes)
    } else {
        Codes::collect(256, codes.into_iter().map(u32::from))
    };
    Some(Column { values, codes, has_missing, is_binned: false })
}

/// Ranks in one pass if there are few distinct values, and gives up as soon as there are not.
fn rank_by_hashing<T: Value>(cells: &[T]) -> Option<Column> {
    const EMPTY: u64 = (-0.0f64).to_bits();
    let most = (cells.len() / 32).clamp(16, MOST_HASHED_VALUES);
    let slots = (4 * most).next_power_of_two();
    let mut table = vec![(EMPTY, 0u16); slots];
    let mut distinct = Vec::new();
    let mut ids = Vec::with_capacity(cells.len());
    for &cell in cells {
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
        ids.push(table[slot].1);
    }
    let mut values: Vec<f64> = distinct.iter().copied().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    let rank = |value: &f64| values.partition_point(|other| value.is_nan() || other < value) as u32;
    let ranks: Vec<u32> = distinct.iter().map(rank).collect();
    let codes = Codes::collect(values.len(), ids.iter().map(|&id| ranks[usize::from(id)]));
    Some(Column { has_missing: values.len() < distinct.len(), values, codes, is_binned: false })
}

/// Deals the cells into ranges of values, ranks each range alone, and reads the ranks back in the order dealt.
fn rank_in_parts<T: Value>(cells: &[T], scratch: &mut RankScratch<T>) -> Column {
    const MOST_PARTS: usize = 1 << u8::BITS;
    let RankScratch { parts, dealt, ranks, sort } = scratch;
    parts.clear();
    ranks.clear();
    // No more parts than it takes to fit the cache: each is a stream that the processor must follow.
    let scale = Scale::fit(cells, (cells.len() >> 13).clamp(16, MOST_PARTS).ilog2());
    let missing_side = scale.missing_key as usize;
    let mut entries = [0; 1024];
    for cells in cells.chunks(entries.len()) {
        pack_keys(cells, scale, &mut entries);
        parts.extend(entries[..cells.len()].iter().map(|entry| (entry >> 32) as u8));
    }
    let mut starts = [0; MOST_PARTS];
    parts.iter().for_each(|&part| starts[usize::from(part)] += 1);
    starts.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
    let next_place = |places: &mut [usize; MOST_PARTS], part: u8| {
        places[usize::from(part)] += 1;
        places[usize::from(part)] - 1
    };
    let (dealt, mut places) = (slots(dealt, cells.len()), starts);
    cells.iter().zip(&*parts).for_each(|(&cell, &part)| dealt[next_place(&mut places, part)] = cell);

    let mut values = pages::with_room(cells.len());
    for part in starts[..=missing_side]
        .windows(2)
        .map(|ends| &dealt[ends[0]..ends[1]])
        .filter(|part| !part.is_empty())
    {
        let (column, below) = (rank_by_sorting(part, sort), values.len() as u32);
        with_codes!(&column.codes, codes => ranks.extend(codes.iter().map(|&code| below + index(code) as u32)));
        values.extend(column.values);
    }
    ranks.resize(cells.len(), values.len() as u32);
    values.shrink_to_fit();
    let has_missing = starts[missing_side] < cells.len();
    let ranks = &ranks[..];
    let codes =
        Codes::collect(values.len(), parts.iter().map(move |&part| ranks[next_place(&mut starts, part)]));
    Column { values, codes, has_missing, is_binned: false }
}

/// Radix-sorts by a coarse, order-preserving key, then settles the few rows that share a key.
fn rank_by_sorting<T: Value>(cells: &[T], scratch: &mut SortScratch) -> Column {
    let SortScratch { entries, spare, sorter } = scratch;
    let key_bits = (cells.len().ilog2() + 6).min(31);
    let scale = Scale::fit(cells, key_bits);
    let (entries, spare) = (slots(entries, cells.len()), slots(spare, cells.len()));
    pack_keys(cells, scale, entries);
    let entries = sorter.sort(entries, spare, key_bits);

    let present = entries.partition_point(|entry| entry >> 32 < u64::from(scale.missing_key));
    let entries = &mut entries[..present];
    let value_of = |entry: u64| number(cells[entry as u32 as usize]);
    let mut values = pages::collect(entries.iter().map(|&entry| value_of(entry)));
    settle_shared_keys(entries, &mut values);

    let distinct = count_changes(&values) + usize::from(present > 0);
    let mut codes = Codes::collect(distinct, std::iter::repeat_n(distinct as u32, cells.len()));
    with_codes!(&mut codes, codes => assign_ranks(entries, &mut values, codes));
    values.truncate(distinct);
    values.shrink_to_fit();
    Column { values, codes, has_missing: present < cells.len(), is_binned: false }
}

crate::vectorized! {
    fn pack_keys<T: Value>(cells: &[T], scale: Scale, entries: &mut [u64]) {
        let Scale { origin, keys_per_unit, missing_key } = scale;
        for (row, (entry, &cell)) in entries.iter_mut().zip(cells).enumerate() {
            let key = ((cell.into() / 8.0 - origin) * keys_per_unit).clamp(0.0, f64::from(missing_key) - 1.0);
            let key = if key.is_nan() { f64::from(missing_key) } else { key };
            *entry = (key + INTEGER_BITS).to_bits() << 32 | row as u64;
        }
    }

    /// Returns a bit for each kind of cell that it met.
    fn to_bytes<T: Value>(cells: &[T], bytes: &mut [u8]) -> u64 {
        let mut met = 0;
        for (byte, &cell) in bytes.iter_mut().zip(cells) {
            let cell: f64 = cell.into();
            let whole = (cell + INTEGER_BITS).to_bits() & 0xFF;
            let is_whole = f64::from_bits(INTEGER_BITS.to_bits() | whole) - INTEGER_BITS == cell;
            let kind = if !is_whole { MET_OTHER } else if whole == 0xFF { MET_LAST } else { 0 };
            met |= if cell.is_nan() { MET_MISSING } else { kind };
            *byte = if cell.is_nan() { 0xFF } else { whole } as u8;
        }
        met
    }

    fn count_changes(values: &[f64]) -> usize {
        values.iter().zip(values.get(1..).unwrap_or_default()).map(|(a, b)| usize::from(a != b)).sum()
    }
}

/// A map from values, in eighths so that nothing overflows, to keys in the same order. Missing values get the last key.
#[derive(Clone, Copy)]
struct Scale {
    origin: f64,
    keys_per_unit: f64,
    missing_key: u32,
}

impl Scale {
    /// It spans the bulk of a sample, because one outlier would otherwise squeeze all other rows into one key.
    fn fit<T: Value>(cells: &[T], key_bits: u32) -> Self {
        let step = cells.len().div_ceil(32);
        let sample =
            cells.iter().step_by(step).map(|&cell| cell.into() / 8.0).filter(|value| value.is_finite());
        // The two least, and the two greatest negated.
        let (mut least, mut greatest) = ([f64::INFINITY; 2], [f64::INFINITY; 2]);
        let include =
            |[first, second]: [f64; 2], value: f64| [first.min(value), second.min(first.max(value))];
        sample.for_each(|value| (least, greatest) = (include(least, value), include(greatest, -value)));
        let (low, high) = (least[1], -greatest[1]);
        let (origin, width) =
            if low <= high { (low - (high - low) / 2.0, (high - low).abs() * 2.0) } else { (0.0, 0.0) };
        let missing_key = (1 << key_bits) - 1;
        Self { origin, keys_per_unit: (f64::from(missing_key) / width).min(f64::MAX), missing_key }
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
        let odd = [f64::NAN, 255.0, -0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324];
        let mut n_small = 0;
        for case in 0..300 {
            let mut random = Seed::new(case);
            let spread = [1, 3, 40, 256, 100_000][random.below(5)];
            let scale = [1.0, 1e-320, 1e300][random.below(3)];
            let offset = [0.0, 20.0, -20.0][random.below(3)];
            let (odd_share, n_odd) = ([0, 1, 9][random.below(3)], [1, 2, odd.len()][random.below(3)]);
            let cells: Vec<f64> = (0..=random.below(3000))
                .map(|_| match random.below(10) < odd_share {
                    true => odd[random.below(n_odd)],
                    false => (random.below(spread) as f64 - offset) * scale,
                })
                .collect();
            let mut expected: Vec<f64> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
            expected.sort_by(f64::total_cmp);
            expected.dedup();
            let scratch = &mut RankScratch::default();
            for column in rank_by_hashing(&cells)
                .into_iter()
                .chain(rank_small_integers(&cells).inspect(|_| n_small += 1))
                .chain([rank_by_sorting(&cells, &mut scratch.sort), rank_in_parts(&cells, scratch)])
            {
                assert_eq!(column.values, expected, "case {case}");
                assert_eq!(column.has_missing, cells.iter().any(|cell| cell.is_nan()));
                for (row, &cell) in cells.iter().enumerate() {
                    assert!(
                        column.value(row) == cell
                            || cell.is_nan() && column.codes.get(row) == column.missing_code()
                    );
                }
            }
        }
        assert!(n_small > 5);
    }
}
