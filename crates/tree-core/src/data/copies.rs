//! How many independent rows a weighted table holds.
//!
//! A weight of 2 must equal repeating the row, and doubling all weights must change nothing. So rows are counted after
//! merging their copies, and a typical merged row counts as one. The exception is a *saturated* table, whose columns
//! have so few combinations that independent rows are bound to be equal. There each copy counts.

use super::column::index;

use crate::data::{Code, Columns, Target};
use crate::{Seed, with_codes};

/// A table is saturated once its distinct rows would cover this share of new rows, were the columns independent.
const SATURATION: f64 = 0.6;
/// Weights whose common divisor is finer than this share of the lightest are not counts.
const FINEST_DIVISOR: f64 = 1e-5;

/// The sets of rows that are equal in every column and in the target.
#[derive(Clone, Debug)]
pub(crate) struct Copies {
    /// A hash of each row's ranks, which neither the order of rows nor the columns' units can change.
    pub hashes: Vec<u64>,
    /// Each row's first copy, which stands for them all.
    pub firsts: Vec<u32>,
    pub is_saturated: bool,
    /// The fixed-point weight that counts as one row.
    pub row_weight: f64,
}

impl Copies {
    pub fn find(columns: &Columns, target: &Target, weights: &[i64]) -> Self {
        let hashes = hash_rows(columns);
        let firsts = first_copies(&hashes, target);
        let mut copies = Self { hashes, firsts, is_saturated: false, row_weight: 1.0 };
        let mut merged = copies.merge(weights);
        merged.retain(|&weight| weight > 0);
        copies.is_saturated = is_saturated(columns, weights, merged.len());
        let divisor = copies.is_saturated.then(|| common_divisor(&merged)).flatten();
        copies.row_weight = divisor.unwrap_or_else(|| typical_weight(&mut merged));
        copies
    }

    /// `weights` with each row's moved to its first copy.
    pub fn merge(&self, weights: &[i64]) -> Vec<i64> {
        let mut merged = vec![0; weights.len()];
        self.firsts.iter().zip(weights).for_each(|(&first, weight)| merged[first as usize] += weight);
        merged
    }

    /// How many independent rows each row stands for; 0 for all copies but the first.
    pub fn independent_rows(&self, weights: &[i64]) -> Vec<i64> {
        let count = |merged: i64| match self.is_saturated && merged > 0 {
            true => ((merged as f64 / self.row_weight).round() as i64).max(1),
            false => i64::from(merged > 0),
        };
        self.merge(weights).into_iter().map(count).collect()
    }
}

/// The median, where that is near the lightest, as among counts of copies. Weights that spread to both sides are a
/// survey's, whose heavy rows decide the noise; they count as many rows as Kish's effective sample size.
fn typical_weight(weights: &mut [i64]) -> f64 {
    let (lighter, &mut median, _) = weights.select_nth_unstable((weights.len() - 1) / 2);
    if lighter.iter().all(|&weight| 2 * weight >= median) {
        return median as f64;
    }
    let squares: i128 = weights.iter().map(|&weight| i128::from(weight).pow(2)).sum();
    squares as f64 / weights.iter().sum::<i64>() as f64
}

fn hash_rows(columns: &Columns) -> Vec<u64> {
    let mut hashes = vec![0; columns.n_rows()];
    // Columns that no split can use must not change the model by their presence.
    for column in
        (0..columns.n_features()).map(|feature| columns.get(feature)).filter(|column| column.varies())
    {
        with_codes!(column.codes(), codes => stir(codes, &mut hashes));
    }
    hashes.iter_mut().for_each(|hash| *hash = Seed::new(*hash).bits());
    hashes
}

crate::vectorized! {
    fn stir<C: Code>(codes: &[C], hashes: &mut [u64]) {
        for (hash, &code) in hashes.iter_mut().zip(codes) {
            *hash = (hash.rotate_left(29) ^ index(code) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }
    }
}

/// Finds copies in an open-addressed hash table of rows.
fn first_copies(hashes: &[u64], target: &Target) -> Vec<u32> {
    const EMPTY: u32 = u32::MAX;
    let with_target = |(row, &hash): (usize, &u64)| {
        let target = match target {
            Target::Classes(labels) => labels[row].into(),
            Target::Numbers(numbers) => (numbers[row] + 0.0).to_bits(),
        };
        hash ^ Seed::new(target).bits()
    };
    let keys: Vec<u64> = hashes.iter().enumerate().map(with_target).collect();
    let mut slots = vec![EMPTY; (2 * keys.len()).next_power_of_two()];
    let mask = slots.len() - 1;
    let find = |(&key, row): (&u64, u32)| {
        let mut slot = key as usize & mask;
        while slots[slot] != EMPTY && keys[slots[slot] as usize] != key {
            slot = (slot + 1) & mask;
        }
        slots[slot] = slots[slot].min(row);
        slots[slot]
    };
    keys.iter().zip(0..).map(find).collect()
}

fn is_saturated(columns: &Columns, weights: &[i64], n_distinct: usize) -> bool {
    let total = weights.iter().sum::<i64>() as f64;
    let mut covered = n_distinct as f64;
    (0..columns.n_features()).all(|feature| {
        let shares =
            columns.get(feature).weight_per_code(weights).into_iter().map(|weight| weight as f64 / total);
        // The chance that two rows agree in this column.
        covered *= shares.map(|share| share * share).sum::<f64>();
        covered >= SATURATION
    })
}

/// The greatest number of which all `weights` are whole multiples, rounding aside.
fn common_divisor(weights: &[i64]) -> Option<f64> {
    let mut distinct = weights.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let finest = distinct[0] as f64 * FINEST_DIVISOR;
    let euclid = |mut divisor: f64, &weight: &i64| {
        let mut multiple = weight as f64;
        loop {
            let remainder = libm::remainder(multiple, divisor).abs();
            if remainder < finest / 100.0 {
                return (divisor >= finest).then_some(divisor);
            }
            (multiple, divisor) = (divisor, remainder);
        }
    };
    distinct.iter().try_fold(distinct[0] as f64, euclid)
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::Schema;

    fn copies(cells: Vec<f64>, weights: &[i64]) -> Copies {
        let rows = Array2::from_shape_vec((weights.len(), cells.len() / weights.len()), cells).unwrap();
        let columns =
            Columns::new(&Schema::numeric(rows.ncols(), vec![]).features, rows.view(), None, None).unwrap();
        Copies::find(&columns, &Target::Classes(vec![0; weights.len()]), weights)
    }

    #[test]
    fn copies_of_distinctive_rows_count_once() {
        let cells: Vec<f64> = (0..20).flat_map(|row| [row.into(), (row * 7 % 20).into()]).collect();
        let tripled = copies(cells.repeat(3), &[1; 60]);
        assert_eq!((tripled.is_saturated, tripled.row_weight), (false, 3.0));
        assert_eq!(tripled.independent_rows(&[1; 60]).iter().sum::<i64>(), 20);
    }

    #[test]
    fn copies_that_chance_explains_each_count() {
        let weights = [300, 500, 700, 1100];
        let full = copies(vec![0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0], &weights);
        assert_eq!((full.is_saturated, full.independent_rows(&weights)), (true, vec![3, 5, 7, 11]));
    }
}
