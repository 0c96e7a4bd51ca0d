//! Turning batches into numbers, a batch per thread.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tree_core::{Error, Result};

use super::plan::{Column, Plan, Reading};
use super::tally::{Seen, Tally};
use crate::limits;
use crate::record::{Batch, ColumnBatch, Place, RawTable, Record, RowBatch, Skipped};
use crate::wording::{counted, quoted};

/// Some rows, as numbers.
#[derive(Default)]
pub(crate) struct Part {
    pub n_rows: usize,
    /// The features' cells, row by row.
    pub features: Vec<f64>,
    /// The cells of the plan's other columns, row by row.
    pub others: Vec<f64>,
    pub tallies: Vec<Tally>,
    /// For each row that had no label, the number of rows kept before it.
    pub unlabelled: Vec<usize>,
    pub empty_rows: usize,
    /// Each kind of row that is not data.
    pub skipped: BTreeMap<&'static str, Seen>,
    /// Where the last row is, in a format that stores rows.
    pub last_place: Option<Place>,
}

impl Part {
    pub fn new(plan: &Plan) -> Self {
        Self { tallies: plan.columns.iter().map(|_| Tally::default()).collect(), ..Self::default() }
    }

    /// Adds the next few batches. Returns whether there were any.
    pub fn scan_more(&mut self, plan: &Plan, table: &mut RawTable<'_>) -> Result<bool> {
        let wanted = 12 * rayon::current_num_threads().min(16);
        // Each batch is scanned as soon as it is read, and appended as soon as those before it are, so that the
        // work which must be done in order overlaps with scanning.
        let progress = Mutex::new((self, BTreeMap::new(), 0, Ok(())));
        table.batches.by_ref().take(wanted).enumerate().par_bridge().for_each(|(at, batch)| {
            let part = batch.and_then(|batch| match batch {
                Batch::ByRow(batch) => Self::of_rows(plan, &*batch),
                Batch::ByColumn(batch) => Self::of_columns(plan, &*batch),
            });
            let (whole, waiting, appended, outcome) =
                &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(at, part);
            while outcome.is_ok()
                && let Some(part) = waiting.remove(appended)
            {
                *outcome = part.and_then(|part| whole.append(plan, part));
                *appended += 1;
            }
        });
        let (_, _, appended, outcome) = progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        outcome.map(|()| appended > 0)
    }

    /// Makes room for `n_rows` in all, or refuses them before any memory is spent.
    pub fn reserve(&mut self, plan: &Plan, n_rows: usize) -> Result<()> {
        let n_cells = n_rows.saturating_mul(plan.n_features);
        tree_core::limits::ROWS.check(n_rows)?;
        limits::CELLS.check(n_cells)?;
        self.features
            .try_reserve_exact(n_cells.saturating_sub(self.features.len()))
            .map_err(|_| out_of_memory(n_rows))
    }

    /// Lines for the user on the rows that were not data.
    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.skipped.iter().map(|(what, seen)| {
            let more =
                if seen.count > 1 { format!(", and {} more like it", seen.count - 1) } else { String::new() };
            let remedy =
                if what.ends_with("header") { "" } else { "; --skip-footer sets the number of such rows" };
            format!("skipped {}, which is {what} and not data{more}{remedy}", seen.first)
        })
    }

    /// The cells of one of the plan's columns.
    pub fn column(&self, plan: &Plan, column: usize) -> impl Iterator<Item = f64> + Clone {
        let (cells, first, step) = match column.checked_sub(plan.n_features) {
            None => (&self.features, column, plan.n_features),
            Some(other) => (&self.others, other, plan.columns.len() - plan.n_features),
        };
        cells.iter().copied().skip(first).step_by(step)
    }

    pub fn column_mut(&mut self, plan: &Plan, column: usize) -> impl Iterator<Item = &mut f64> {
        let (cells, first, step) = match column.checked_sub(plan.n_features) {
            None => (&mut self.features, column, plan.n_features),
            Some(other) => (&mut self.others, other, plan.columns.len() - plan.n_features),
        };
        cells.iter_mut().skip(first).step_by(step)
    }

    /// Replaces each code in one of the plan's columns by its entry in `values`.
    pub fn recode(&mut self, plan: &Plan, column: usize, values: &[f64]) {
        self.column_mut(plan, column)
            .filter(|cell| !cell.is_nan())
            .for_each(|cell| *cell = values[*cell as usize]);
    }

    fn of_rows(plan: &Plan, batch: &dyn RowBatch) -> Result<Self> {
        let mut part = Self::new(plan);
        let skipped = batch.each(&mut |record| part.add_row(plan, record))?;
        skipped.into_iter().for_each(|row| part.note_skipped(row, 1));
        Ok(part)
    }

    fn add_row(&mut self, plan: &Plan, record: Record<'_>) -> Result<()> {
        if plan.skips_empty_rows && record.is_empty_from(0) {
            self.empty_rows += 1;
            return Ok(());
        } else if plan.totals_row == Some(record.place) {
            self.note_skipped(Skipped { what: "a totals row", place: record.place }, 1);
            return Ok(());
        }
        let seen = Seen { count: 1, first: record.place };
        let (features, others) = plan.columns.split_at(plan.n_features);
        let (feature_tallies, other_tallies) = self.tallies.split_at_mut(plan.n_features);
        for (at, (column, tally)) in others.iter().zip(other_tallies).enumerate() {
            let value = plan.value(record.cell(column.at), seen, column, tally)?;
            if at == 0 && value.is_nan() {
                self.unlabelled.push(self.n_rows);
                return Ok(());
            } else if value.is_nan() {
                return Err(must_be_filled(column, record.place));
            }
            self.others.push(value);
        }
        for (column, tally) in features.iter().zip(feature_tallies) {
            self.features.push(match plan.ordinary_number(&record.spans[column.at], record.text, column) {
                Some(number) => number,
                None => plan.value(record.cell(column.at), seen, column, tally)?,
            });
        }
        (self.n_rows, self.last_place) = (self.n_rows + 1, Some(record.place));
        Ok(())
    }

    fn of_columns(plan: &Plan, batch: &dyn ColumnBatch) -> Result<Self> {
        let (mut part, mut rows) = (Self::new(plan), (0..batch.rows().len()).collect::<Vec<_>>());
        // The label comes first, as it decides which rows are kept.
        for position in (plan.n_features..plan.columns.len()).chain(0..plan.n_features) {
            let column = &plan.columns[position];
            let mut values = column_values(plan, batch, column, &rows, &mut part.tallies[position])?;
            if position == plan.n_features {
                let dropped = rows.iter().copied().filter(|&row| values[row].is_nan());
                part.unlabelled = dropped.enumerate().map(|(earlier, row)| row - earlier).collect();
                rows.retain(|&row| !values[row].is_nan());
                values.retain(|label| !label.is_nan());
            } else if position > plan.n_features
                && let Some(at) = values.iter().position(|value| value.is_nan())
            {
                return Err(must_be_filled(column, Place::Row(batch.rows().start + rows[at])));
            }
            part.features.resize(rows.len() * plan.n_features, 0.0);
            part.others.resize(rows.len() * (plan.columns.len() - plan.n_features), 0.0);
            part.column_mut(plan, position).zip(values).for_each(|(cell, value)| *cell = value);
        }
        part.n_rows = rows.len();
        Ok(part)
    }

    fn note_skipped(&mut self, Skipped { what, place }: Skipped, count: usize) {
        self.skipped.entry(what).or_insert(Seen { count: 0, first: place }).count += count;
    }

    fn append(&mut self, plan: &Plan, mut part: Self) -> Result<()> {
        for (at, own) in std::mem::take(&mut part.tallies).into_iter().enumerate() {
            let codes = self.tallies[at].absorb(own);
            if !codes.is_empty() {
                let in_column =
                    |error: Error| error.at(format_args!("column {}", quoted(&plan.columns[at].name)));
                tree_core::limits::CATEGORIES.check(self.tallies[at].names.len()).map_err(in_column)?;
                part.recode(plan, at, &codes);
            }
        }
        for (what, seen) in part.skipped {
            self.note_skipped(Skipped { what, place: seen.first }, seen.count);
        }
        self.unlabelled.extend(part.unlabelled.iter().map(|kept| self.n_rows + kept));
        self.n_rows += part.n_rows;
        self.empty_rows += part.empty_rows;
        self.last_place = part.last_place.or(self.last_place);
        limits::CELLS.check(self.features.len() + part.features.len())?;
        for (all, more) in [(&mut self.features, part.features), (&mut self.others, part.others)] {
            all.try_reserve(more.len()).map_err(|_| out_of_memory(self.n_rows))?;
            all.extend(more);
        }
        Ok(())
    }
}

/// The numbers for some `rows` of a batch's column. A cell that many rows share is read once.
fn column_values(
    plan: &Plan,
    batch: &dyn ColumnBatch,
    column: &Column,
    rows: &[usize],
    tally: &mut Tally,
) -> Result<Vec<f64>> {
    if matches!(column.reading, Reading::Unread) {
        return Ok(vec![0.0; rows.len()]);
    }
    let (cells, first_row) = (batch.column(column.at, batch.rows().len())?, batch.rows().start);
    let mut value = |at: usize, row: usize, count: usize| {
        let (span, seen) = (&cells.spans[at], Seen { count, first: Place::Row(first_row + row) });
        plan.ordinary_number(span, &cells.text, column)
            .map_or_else(|| plan.value(span.of(&cells.text), seen, column, tally), Ok)
    };
    let mut values = vec![f64::NAN; rows.len()];
    let Some(codes) = &cells.codes else {
        for (slot, &row) in values.iter_mut().zip(rows) {
            *slot = value(row, row, 1)?;
        }
        return Ok(values);
    };
    let (mut uncounted, mut by_code) = (vec![0; cells.spans.len()], vec![f64::NAN; cells.spans.len()]);
    rows.iter().for_each(|&row| uncounted[codes[row] as usize] += 1);
    for (slot, &row) in values.iter_mut().zip(rows) {
        let code = codes[row] as usize;
        if uncounted[code] > 0 {
            by_code[code] = value(code, row, std::mem::take(&mut uncounted[code]))?;
        }
        *slot = by_code[code];
    }
    Ok(values)
}

fn must_be_filled(column: &Column, place: Place) -> Error {
    let name = quoted(&column.name);
    Error::data(format!("column {name} has a missing value; every row needs its weight or group")).at(place)
}

fn out_of_memory(n_rows: usize) -> Error {
    Error::data(format!("there is not enough memory for {}; train on a sample", counted(n_rows, "row")))
}
