//! What a column held beside its numbers.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::record::Place;

/// How often something was met, and where first.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub count: usize,
    pub first: Place,
}

#[derive(Default)]
pub(crate) struct Tally {
    /// The distinct names. A cell's code is its name's position here.
    pub names: IndexMap<String, Seen, RandomState>,
    /// The first cell that the reading had no number for, and how many there were.
    pub odd: Option<(String, Seen)>,
    /// Whether an integer was too large to be exact.
    pub is_inexact: bool,
    /// Whether a cell that was read as a number started as `007` does.
    pub has_leading_zero: bool,
    /// Whether a missing value was written as text, such as `?`.
    pub has_missing_text: bool,
}

impl Tally {
    pub fn code(&mut self, name: &str, seen: Seen) -> f64 {
        let Some((code, _, known)) = self.names.get_full_mut(name) else {
            return self.names.insert_full(name.to_owned(), seen).0 as f64;
        };
        known.count += seen.count;
        code as f64
    }

    pub fn note_odd(&mut self, text: &str, seen: Seen) {
        self.odd.get_or_insert_with(|| (text.to_owned(), Seen { count: 0, ..seen })).1.count += seen.count;
    }

    /// Adds the tally of later rows. Returns the code here of each of its names.
    pub fn absorb(&mut self, later: Self) -> Vec<f64> {
        self.is_inexact |= later.is_inexact;
        self.has_leading_zero |= later.has_leading_zero;
        self.has_missing_text |= later.has_missing_text;
        if let Some((text, seen)) = later.odd {
            self.note_odd(&text, seen);
        }
        later.names.iter().map(|(name, &seen)| self.code(name, seen)).collect()
    }
}
