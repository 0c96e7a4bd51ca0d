//! A ranked column.

use crate::data::{Code, Codes};
use crate::internal::histogram::accumulate;
use crate::with_codes;

/// A column as its distinct values and each row's rank among them.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) values: Vec<f64>,
    pub(crate) codes: Codes,
    pub(crate) has_missing: bool,
    /// Whether each value stands for all those above the one before it.
    pub(super) is_binned: bool,
}

impl Column {
    /// The distinct values, ascending and without missing values. Categories are `0, 1, ...`.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each row's position in [`values`](Self::values), or the [`missing_code`](Self::missing_code).
    pub fn codes(&self) -> &Codes {
        &self.codes
    }

    /// The code of a missing value: one above every value's.
    pub fn missing_code(&self) -> u32 {
        self.values.len() as u32
    }

    /// Whether any row has a missing value.
    pub fn has_missing(&self) -> bool {
        self.has_missing
    }

    /// Whether any two rows differ.
    pub fn varies(&self) -> bool {
        self.values.len() + usize::from(self.has_missing) > 1
    }

    /// The sum of `weights` over the rows of each code, the missing code last.
    pub fn weight_per_code(&self, weights: &[i64]) -> Vec<i64> {
        let mut totals = vec![0; self.values.len() + 1];
        with_codes!(&self.codes, codes => accumulate(&mut totals, codes, |row, code| (index(code), weights[row])));
        totals
    }

    /// The value that a code stands for; NaN for a missing value.
    #[inline]
    pub fn value_of(&self, code: u32) -> f64 {
        self.values.get(code as usize).copied().unwrap_or(f64::NAN)
    }

    /// One row's value; NaN for a missing value.
    #[inline]
    pub fn value(&self, row: usize) -> f64 {
        self.value_of(self.codes.get(row))
    }

    /// The column of `rows` alone, with no trace of the other rows' values.
    pub(crate) fn subset(&self, rows: &[u32]) -> Self {
        let selected = self.codes.select(rows);
        let mut renumbered = vec![0; self.values.len() + 1];
        with_codes!(&selected, codes => codes.iter().for_each(|&code| renumbered[index(code)] = 1));
        let has_missing = renumbered[self.values.len()] == 1;
        let mut values = Vec::with_capacity(rows.len().min(self.values.len()));
        for (code, slot) in renumbered.iter_mut().enumerate() {
            if std::mem::replace(slot, values.len() as u32) == 1 {
                values.extend(self.values.get(code));
            }
        }
        let codes = with_codes!(&selected, codes => {
            Codes::collect(values.len(), codes.iter().map(|&code| renumbered[index(code)]))
        });
        Self { values, codes, has_missing, is_binned: self.is_binned }
    }

    /// Other rows, with these codes for the same values.
    pub(super) fn with_codes(&self, codes: impl Iterator<Item = u32>) -> Self {
        Self { values: self.values.clone(), codes: Codes::collect(self.values.len(), codes), ..*self }
    }

    /// The same categorical column with codes equal to categories, also where some of the `count` have no row.
    pub(crate) fn with_all_categories(&self, count: usize) -> Self {
        let category = |code: usize| self.values.get(code).map_or(count as u32, |&value| value as u32);
        let codes = with_codes!(&self.codes, codes => Codes::collect(count, codes.iter().map(|&c| category(index(c)))));
        Self { values: (0..count).map(|category| category as f64).collect(), codes, ..*self }
    }
}

pub(crate) fn index(code: impl Code) -> usize {
    code.into() as usize
}
