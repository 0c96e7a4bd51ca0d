//! How each cell becomes a number.

use std::sync::Arc;

use tree_core::{Error, Result};

use super::codes::Codes;
use super::remedy::Remedies;
use super::tally::{Seen, Tally};
use crate::limits;
use crate::record::{Cell, Declared, Place, Span};
use crate::value::notation::Notation;
use crate::value::{date, missing, name, number};
use crate::wording::quoted;

/// How a column's cells become numbers.
pub(crate) enum Reading {
    /// As values. Any other text is an error.
    Values(Notation),
    /// As numbers, while the type is a guess. Any other text is a missing value, and is tallied.
    Trial(Notation),
    /// As positions in the tally's list of names.
    Names,
    /// As known categories. Any other name is tallied.
    Codes(Arc<Codes>),
    /// As zeros, without a look at them.
    Unread,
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

impl Column {
    pub fn new(at: usize, name: &str, declared: Declared, reading: Reading) -> Self {
        Self { at, name: name.to_owned(), declared, reading, has_missing_markers: false }
    }
}

/// What to take from each row.
pub(crate) struct Plan {
    /// The features, then any label, weight and group.
    pub columns: Vec<Column>,
    pub n_features: usize,
    pub remedies: Remedies,
    /// Whether empty rows are spacing, and not rows of missing values.
    pub skips_empty_rows: bool,
    /// A row that an earlier pass found to hold the sums of the others.
    pub totals_row: Option<Place>,
    missing: Vec<String>,
    missing_numbers: Vec<f64>,
}

impl Plan {
    /// Each item of `missing` is a spelling of a missing value, or several with commas between.
    pub fn new(columns: Vec<Column>, n_features: usize, missing: &[String], remedies: Remedies) -> Self {
        let spellings = missing.iter().flat_map(|list| list.split(',').chain([&**list]));
        let missing: Vec<String> = spellings.map(|text| text.trim().into()).collect();
        let missing_numbers = missing.iter().filter_map(number::plain).collect();
        Self {
            columns,
            n_features,
            remedies,
            skips_empty_rows: false,
            totals_row: None,
            missing,
            missing_numbers,
        }
    }

    /// The commonest kind of cell, which needs none of the checks in [`value`](Self::value).
    #[inline]
    pub fn ordinary_number(&self, span: &Span, text: &str, column: &Column) -> Option<f64> {
        let (Reading::Values(notation) | Reading::Trial(notation)) = column.reading else { return None };
        match span {
            _ if !self.missing.is_empty() => None,
            Span::Number(number) => Some(*number),
            Span::Text(range) if notation.takes_plain_numbers() => {
                let digits = &text.as_bytes()[range.clone()];
                number::plain(digits)
                    .filter(|number| number.abs() < number::EXACT_BELOW && !number::has_leading_zero(digits))
            }
            _ => None,
        }
    }

    /// The number for `cell`, which stands in the rows that `seen` counts. NaN is a missing value.
    pub fn value(&self, cell: Cell<'_>, seen: Seen, column: &Column, tally: &mut Tally) -> Result<f64> {
        let text = match (cell, &column.reading) {
            (_, Reading::Unread) => return Ok(0.0),
            (Cell::Empty, _) => return Ok(f64::NAN),
            (Cell::Number(number), _) if number.is_nan() || self.missing_numbers.contains(&number) => {
                return Ok(f64::NAN);
            }
            (Cell::Number(number), Reading::Values(_) | Reading::Trial(_)) => return Ok(number),
            (Cell::Number(number), Reading::Names) => {
                return Ok(tally.code(&(number + 0.0).to_string(), seen));
            }
            (Cell::Number(number), Reading::Codes(codes)) => {
                return Ok(codes
                    .of_number(number)
                    .unwrap_or_else(|| unseen(codes, &number.to_string(), seen, tally)));
            }
            (Cell::Text(text) | Cell::Literal(text), _) => text,
        };
        let is_mark =
            matches!(cell, Cell::Text("" | "?")) || (column.has_missing_markers && missing::is_marker(text));
        if is_mark || self.missing.iter().any(|missing| missing == text) {
            tally.has_missing_text = true;
            // A model may have `?` as a category, from an ARFF file that quoted it.
            let known = if let Reading::Codes(codes) = &column.reading { codes.exact(text) } else { None };
            return Ok(known.unwrap_or(f64::NAN));
        }
        match &column.reading {
            Reading::Values(notation) | Reading::Trial(notation) => {
                self.parsed(text, *notation, seen, column, tally)
            }
            Reading::Codes(codes) => {
                Ok(codes.of_text(text).unwrap_or_else(|| unseen(codes, text, seen, tally)))
            }
            _ => {
                let at =
                    |error: Error| error.at(format_args!("{}: column {}", seen.first, quoted(&column.name)));
                limits::CELL.check(text.len()).map_err(at)?;
                Ok(tally.code(&name::composed(text), seen))
            }
        }
    }

    fn parsed(
        &self,
        text: &str,
        notation: Notation,
        seen: Seen,
        column: &Column,
        tally: &mut Tally,
    ) -> Result<f64> {
        if let Some(number) = notation.read(text) {
            tally.is_inexact |= number::is_inexact(text, number);
            tally.has_leading_zero |= number::has_leading_zero(text);
            return Ok(if self.missing_numbers.contains(&number) { f64::NAN } else { number });
        }
        if missing::is_marker(text) {
            return Ok(f64::NAN);
        }
        let known = match (&column.reading, notation) {
            (Reading::Trial(_), _) => {
                tally.note_odd(text, seen);
                Some(f64::NAN)
            }
            // A model that was fitted on an array has its Booleans as numbers.
            (_, Notation::Number { .. }) => name::boolean(text).map(f64::from),
            (_, Notation::Date { .. }) => date::parse_as("%Y", text).filter(|_| text.len() == 4),
            (_, Notation::Time { .. }) => None,
        };
        known.ok_or_else(|| self.remedies.refusal(notation, &column.name, text, true).at(seen.first))
    }
}

fn unseen(codes: &Codes, text: &str, seen: Seen, tally: &mut Tally) -> f64 {
    tally.note_odd(text, seen);
    codes.unseen
}
