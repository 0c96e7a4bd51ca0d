//! Class counts per code of the columns with few values, handed down the tree. The larger child of a split takes its
//! parent's less its sibling's, so that its own rows are never read.

use std::ops::Range;

use rayon::prelude::*;
use tree_core::data::{Code, Codes, Sample};
use tree_core::with_codes;

use crate::frame::Frame;
use crate::search::PARALLEL_CELLS;

/// A column's table stays within the first-level cache.
const MOST_SLOTS: usize = 4096;
/// So do the labels and weights that every column reads.
const ROWS_AT_ONCE: usize = 1024;

/// Where each column's table lies in a node's tables. A table has one slot per class of the task for each code.
pub(crate) struct Layout {
    places: Vec<Range<usize>>,
    n_classes: usize,
    n_tabled: usize,
    parallel: bool,
}

impl Layout {
    /// Tables pay only if every node reads every column.
    pub fn new(sample: &Sample<'_>, reads_all_columns: bool, parallel: bool) -> Self {
        let (set, mut end) = (sample.set(), 0);
        let most = if reads_all_columns { MOST_SLOTS.min(sample.rows().len() / 16) } else { 0 };
        let place = |feature| {
            let (start, slots) = (end, (set.column(feature).values().len() + 1) * set.n_classes());
            end += if slots <= most { slots } else { 0 };
            start..end
        };
        let places: Vec<_> = (0..set.n_features()).map(place).collect();
        let n_tabled = places.iter().filter(|place| !place.is_empty()).count();
        Self { places, n_classes: set.n_classes(), n_tabled, parallel }
    }

    fn slots(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }

    /// Reading a slot costs about as much as reading a row.
    fn pays_for(&self, n_rows: usize) -> bool {
        self.n_tabled > 0 && n_rows * self.n_tabled >= self.slots()
    }

    /// One column's table, if there is one and it is quicker to read than the node's rows.
    #[inline]
    pub fn table<'t>(&self, tables: &'t [i64], feature: usize, n_rows: usize) -> Option<&'t [i64]> {
        tables.get(self.places[feature].clone()).filter(|table| (1..=4 * n_rows).contains(&table.len()))
    }

    /// The tables of `rows`, counted afresh; empty if they would not pay.
    pub fn count(&self, frame: &Frame<'_>, rows: &[u32]) -> Vec<i64> {
        let mut tables = vec![0; if self.pays_for(rows.len()) { self.slots() } else { 0 }];
        if !tables.is_empty() {
            self.add(&mut tables, frame, rows, 1);
        }
        tables
    }

    /// The tables of the two children of a node that has `tables`.
    pub fn hand_down(&self, mut tables: Vec<i64>, frame: &Frame<'_>, children: [&[u32]; 2]) -> [Vec<i64>; 2] {
        let smaller = usize::from(children[1].len() < children[0].len());
        let mut handed = [Vec::new(), Vec::new()];
        if !tables.is_empty() && self.pays_for(children[1 - smaller].len()) {
            handed[smaller] = self.count(frame, children[smaller]);
            if handed[smaller].is_empty() {
                self.add(&mut tables, frame, children[smaller], -1);
            }
            tables.iter_mut().zip(&handed[smaller]).for_each(|(slot, taken)| *slot -= taken);
            handed[1 - smaller] = tables;
        }
        handed
    }

    fn add(&self, mut tables: &mut [i64], frame: &Frame<'_>, rows: &[u32], sign: i64) {
        let describe = |&row: &u32| {
            let ticks = frame.ticks.as_ref().map_or(1, |ticks| ticks[row as usize]);
            (row, frame.labels[row as usize], sign * ticks)
        };
        let tabled = self.places.iter().zip(&frame.columns).filter(|(place, _)| !place.is_empty());
        let mut columns: Vec<_> = tabled
            .filter_map(|(place, codes)| Some((tables.split_off_mut(..place.len())?, &**codes)))
            .collect();
        let add = |columns: &mut [(&mut [i64], &Codes)]| {
            let mut described = Vec::new();
            for rows in rows.chunks(ROWS_AT_ONCE) {
                described.clear();
                described.extend(rows.iter().map(describe));
                for (table, codes) in columns.iter_mut() {
                    with_codes!(codes, codes => add_column(table, self.n_classes, codes, &described));
                }
            }
        };
        if self.parallel && rows.len() * self.n_tabled >= PARALLEL_CELLS {
            columns.par_chunks_mut(self.n_tabled.div_ceil(rayon::current_num_threads())).for_each(add);
        } else {
            add(&mut columns);
        }
    }
}

fn add_column<C: Code>(table: &mut [i64], n_classes: usize, codes: &[C], rows: &[(u32, u32, i64)]) {
    let slot =
        |(row, class, _): (u32, u32, i64)| codes[row as usize].into() as usize * n_classes + class as usize;
    let (groups, rest) = rows.as_chunks::<4>();
    for group in groups {
        group.map(slot).into_iter().zip(group).for_each(|(slot, row)| table[slot] += row.2);
    }
    rest.iter().for_each(|&row| table[slot(row)] += row.2);
}
