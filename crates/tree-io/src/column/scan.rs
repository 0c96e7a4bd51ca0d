//! Turning records into numbers, a batch per thread.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;
use tree_core::data::UNSEEN;
use tree_core::{Error, Result};

use crate::limits;
use crate::options::ReadOptions;
use crate::record::{Batch, Cell, Declared, Place, RawTable, Record, Span};
use crate::value::name::composed;
use crate::value::notation::Notation;
use crate::value::{missing, number};
use crate::wording::{counted, quoted};

/// How a column's cells become numbers.
pub(crate) enum Reading {
    /// As values. Any other text is an error.
    Values(Notation),
    /// As values, while the type is a guess. Any other text is a missing value, and is tallied.
    Trial(Notation),
    /// As positions in the tally's list of names.
    Names,
    /// As a model's codes. Any other name is tallied.
    Codes(HashMap<String, f64>),
}

pub(crate) struct Column {
    /// The position in the table.
    pub at: usize,
    pub name: String,
    pub declared: Declared,
    pub reading: Reading,
    /// Whether words such as `NA` are missing values although the cells are read as names.
    pub has_missing_markers: bool,
}

/// How often something was met, and where first.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub count: usize,
    pub first: Place,
}

/// What a column held beside its numbers.
#[derive(Default)]
pub(crate) struct Tally {
    pub names: IndexMap<String, Seen, RandomState>,
    /// The first cell that the reading had no number for, and how many there were.
    pub odd: Option<(String, Seen)>,
    pub is_inexact: bool,
}

impl Tally {
    fn code(&mut self, name: &str, seen: Seen) -> f64 {
        let Some((code, _, known)) = self.names.get_full_mut(name) else {
            return self.names.insert_full(name.to_owned(), seen).0 as f64;
        };
        known.count += seen.count;
        code as f64
    }

    fn note_odd(&mut self, text: &str, seen: Seen) {
        self.odd.get_or_insert_with(|| (text.to_owned(), Seen { count: 0, ..seen })).1.count += seen.count;
    }
}

/// What to take from each record.
pub(crate) struct Plan {
    /// The features, then any label, weight and group.
    pub columns: Vec<Column>,
    pub n_features: usize,
    missing: Vec<String>,
    missing_numbers: Vec<f64>,
    /// Empty rows are padding, unless the table holds only features: then they are rows of missing values.
    skips_empty_rows: bool,
}

/// Some rows, as numbers.
#[derive(Default)]
pub(crate) struct Part {
    pub n_rows: usize,
    pub features: Vec<f64>,
    /// The cells of the plan's other columns, row by row.
    pub others: Vec<f64>,
    pub tallies: Vec<Tally>,
    /// For each row that had no label, the number of rows kept before it.
    pub unlabelled: Vec<usize>,
    pub empty_rows: usize,
}

impl Plan {
    pub fn new(columns: Vec<Column>, n_features: usize, table: &RawTable<'_>, options: &ReadOptions) -> Self {
        let missing: Vec<String> = options
            .missing
            .iter()
            .flat_map(|list| list.split(',').chain([&**list]))
            .map(|text| text.trim().into())
            .collect();
        let missing_numbers = missing.iter().filter_map(number::plain).collect();
        let skips_empty_rows = table.delimiter.is_some() && table.headings.len() > n_features;
        Self { columns, n_features, missing, missing_numbers, skips_empty_rows }
    }

    pub fn empty_part(&self) -> Part {
        Part { tallies: self.columns.iter().map(|_| Tally::default()).collect(), ..Part::default() }
    }

    /// Adds the next few batches to `whole`. Returns whether there were any.
    pub fn scan_more(&self, table: &mut RawTable<'_>, whole: &mut Part) -> Result<bool> {
        let wanted = 12 * rayon::current_num_threads().min(16);
        // Each batch is scanned as soon as it is read, and appended as soon as those before it are, so that the
        // work which must be done in order overlaps with scanning.
        let progress = Mutex::new((whole, BTreeMap::new(), 0, Ok(())));
        table.batches.by_ref().take(wanted).enumerate().par_bridge().for_each(|(at, batch)| {
            let part = batch.and_then(|batch| self.scan(&*batch));
            let (whole, waiting, appended, outcome) =
                &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(at, part);
            while outcome.is_ok()
                && let Some(part) = waiting.remove(appended)
            {
                *outcome = part.and_then(|part| self.append(whole, part));
                *appended += 1;
            }
        });
        let (_, _, appended, outcome) = progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        outcome.map(|()| appended > 0)
    }

    /// Whether `text` is a missing value in a column of names.
    pub fn is_missing(&self, text: &str, column: &Column) -> bool {
        (text == "?" && column.declared != Declared::Names)
            || self.missing.iter().any(|missing| missing == text)
            || (column.has_missing_markers && missing::is_marker(text))
    }

    fn scan(&self, batch: &dyn Batch) -> Result<Part> {
        let mut part = self.empty_part();
        let (features, others) = self.columns.split_at(self.n_features);
        batch.each(&mut |record| {
            if self.skips_empty_rows && record.is_empty_from(0) {
                part.empty_rows += 1;
                return Ok(());
            }
            let (feature_tallies, other_tallies) = part.tallies.split_at_mut(self.n_features);
            for (at, (column, tally)) in others.iter().zip(other_tallies).enumerate() {
                let value = self.value(record, column, tally)?;
                if at == 0 && value.is_nan() {
                    part.unlabelled.push(part.n_rows);
                    return Ok(());
                }
                if value.is_nan() {
                    let name = quoted(&column.name);
                    return Err(Error::data(format!(
                        "column {name} has a missing value; every row needs its weight or group"
                    ))
                    .at(record.place));
                }
                part.others.push(value);
            }
            for (column, tally) in features.iter().zip(feature_tallies) {
                part.features.push(match self.ordinary_number(record, column) {
                    Some(number) => number,
                    None => self.value(record, column, tally)?,
                });
            }
            part.n_rows += 1;
            Ok(())
        })?;
        Ok(part)
    }

    /// The commonest kind of cell, which needs none of the checks in [`value`](Self::value).
    #[inline]
    fn ordinary_number(&self, record: Record<'_>, column: &Column) -> Option<f64> {
        let (Reading::Values(notation) | Reading::Trial(notation)) = column.reading else { return None };
        let Span::Text(range) = &record.spans[column.at] else { return None };
        if !notation.takes_plain_numbers() || !self.missing.is_empty() {
            return None;
        }
        number::plain(&record.text.as_bytes()[range.clone()])
            .filter(|number| number.abs() < number::EXACT_BELOW)
    }

    fn value(&self, record: Record<'_>, column: &Column, tally: &mut Tally) -> Result<f64> {
        let value = match (record.cell(column.at), &column.reading) {
            (Cell::Empty, _) => f64::NAN,
            (Cell::Number(number), Reading::Values(_) | Reading::Trial(_)) => number,
            (Cell::Number(number), _) if number.is_nan() || self.missing_numbers.contains(&number) => {
                f64::NAN
            }
            (Cell::Number(number), _) => {
                return self.text_value(&number.to_string(), record.place, column, tally);
            }
            (Cell::Text(text), Reading::Values(notation) | Reading::Trial(notation))
                if self.missing.iter().all(|missing| missing != text) =>
            {
                let Some(number) = notation.read(text) else {
                    return self.text_value(text, record.place, column, tally);
                };
                tally.is_inexact |= number::is_inexact(text, number);
                number
            }
            (Cell::Text(text), _) => return self.text_value(text, record.place, column, tally),
        };
        Ok(if self.missing_numbers.contains(&value) { f64::NAN } else { value })
    }

    /// The number for a cell that is not a value in its own right.
    fn text_value(&self, text: &str, place: Place, column: &Column, tally: &mut Tally) -> Result<f64> {
        let seen = Seen { count: 1, first: place };
        Ok(match &column.reading {
            _ if self.is_missing(text, column) => f64::NAN,
            Reading::Values(_) | Reading::Trial(_) if missing::is_marker(text) => f64::NAN,
            // A model that was fitted on an array has its booleans as numbers.
            Reading::Values(Notation::Number { .. }) if text.eq_ignore_ascii_case("true") => 1.0,
            Reading::Values(Notation::Number { .. }) if text.eq_ignore_ascii_case("false") => 0.0,
            Reading::Values(notation) => return Err(notation.refusal(&column.name, text, true).at(place)),
            Reading::Trial(_) => {
                tally.note_odd(text, seen);
                f64::NAN
            }
            Reading::Names => {
                let at = |error: Error| error.at(format_args!("{place}: column {}", quoted(&column.name)));
                limits::CELL.check(text.len()).map_err(at)?;
                tally.code(&composed(text), seen)
            }
            Reading::Codes(codes) => {
                codes.get(text).or_else(|| codes.get(&*composed(text))).copied().unwrap_or_else(|| {
                    tally.note_odd(text, seen);
                    UNSEEN
                })
            }
        })
    }

    fn append(&self, whole: &mut Part, mut part: Part) -> Result<()> {
        for (at, (own, tally)) in
            std::mem::take(&mut part.tallies).into_iter().zip(&mut whole.tallies).enumerate()
        {
            tally.is_inexact |= own.is_inexact;
            if let Some((text, seen)) = own.odd {
                tally.note_odd(&text, seen);
            }
            if !own.names.is_empty() {
                let codes: Vec<f64> = own.names.iter().map(|(name, &seen)| tally.code(name, seen)).collect();
                let name = &self.columns[at].name;
                tree_core::limits::CATEGORIES
                    .check(tally.names.len())
                    .map_err(|error| error.at(format_args!("column {}", quoted(name))))?;
                self.recode(&mut part, at, &codes);
            }
        }
        whole.unlabelled.extend(part.unlabelled.iter().map(|kept| whole.n_rows + kept));
        whole.n_rows += part.n_rows;
        whole.empty_rows += part.empty_rows;
        limits::CELLS.check(whole.features.len() + part.features.len())?;
        for (all, more) in [(&mut whole.features, part.features), (&mut whole.others, part.others)] {
            let rows = counted(whole.n_rows, "row");
            all.try_reserve(more.len())
                .map_err(|_| Error::data(format!("memory ran out at {rows}; train on a sample")))?;
            all.extend(more);
        }
        Ok(())
    }

    /// Replaces each code in one of the plan's columns by its entry in `values`.
    pub fn recode(&self, part: &mut Part, column: usize, values: &[f64]) {
        let (cells, first, step) = match column.checked_sub(self.n_features) {
            None => (&mut part.features, column, self.n_features),
            Some(other) => (&mut part.others, other, self.columns.len() - self.n_features),
        };
        for cell in cells.iter_mut().skip(first).step_by(step).filter(|cell| !cell.is_nan()) {
            *cell = values[*cell as usize];
        }
    }
}
