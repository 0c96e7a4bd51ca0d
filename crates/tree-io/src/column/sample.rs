//! The first cells of a table, and what they show of its notation.

use tree_core::{Error, Feature, FeatureKind, Result};

use super::conventions::Conventions;
use super::remedy::Remedies;
use crate::options::ReadOptions;
use crate::record::{Cell, Declared, Heading, RawTable};
use crate::value::amount::{self, Amount};
use crate::value::notation::Notation;
use crate::value::{missing, number, time};
use crate::wording::quoted;

const ROWS: usize = 1000;
/// Cells that are searched for a unit.
const UNIT_CELLS: usize = 100;

pub(crate) struct Sample {
    /// Each column's cells that are text.
    pub texts: Vec<Vec<String>>,
    /// Each column's cells that are numbers already.
    pub numbers: Vec<Vec<f64>>,
    pub remedies: Remedies,
    /// The decimal mark of the file as a whole, for columns that do not show it themselves.
    usual_comma: Option<bool>,
    given_comma: Option<bool>,
    given_day_first: Option<bool>,
    /// Files with semicolons often have decimal commas, so there `1.234` is in doubt too.
    doubts_points: bool,
}

impl Sample {
    /// Faults in the rows are left for the scan to report.
    pub fn new(table: &mut RawTable<'_>, options: &ReadOptions, remedies: Remedies) -> Self {
        let width = table.headings.len();
        let (mut texts, mut numbers) = (vec![Vec::new(); width], vec![Vec::new(); width]);
        if let Some(Ok(batch)) = table.batches.peek() {
            batch.first_cells(ROWS, width, |at, cell| match cell {
                Cell::Text(text) | Cell::Literal(text) => texts[at].push(text.to_owned()),
                Cell::Number(number) => numbers[at].push(number),
                Cell::Empty => {}
            });
        }
        let is_numeric = |cells: &&Vec<String>| {
            cells.iter().all(|cell| number::is_number(cell) || missing::is_marker(cell))
        };
        let given = Notation::Number { decimal_comma: options.decimal_comma, unit: None };
        Self {
            usual_comma: given.settled_by(texts.iter().filter(is_numeric).flatten()).choice(),
            given_comma: options.decimal_comma,
            given_day_first: options.day_first,
            doubts_points: table.has_semicolons,
            texts,
            numbers,
            remedies,
        }
    }

    /// Whether column `at` seems to hold numbers that have neither a unit nor leading zeros.
    pub fn is_mostly_numbers(&self, at: usize) -> bool {
        let texts = &self.texts[at];
        let mut odd = texts.iter().filter(|text| !number::is_number(text) && !missing::is_marker(text));
        odd.clone().count() * 20 <= texts.len()
            && !odd.any(|text| Amount::split(text).is_some())
            && !texts.iter().any(number::has_leading_zero)
    }

    /// How `texts` write numbers. What they and the file leave open is as in `training`, if there was one.
    pub fn number_notation<'a>(
        &self,
        name: &str,
        texts: impl IntoIterator<Item = &'a String> + Clone,
        training: Option<Notation>,
    ) -> Result<Notation> {
        let unit = unit_of(texts.clone()).or(training.and_then(Notation::unit));
        let notation = Notation::Number { decimal_comma: self.given_comma, unit }
            .settled_by(texts.clone())
            .or(self.usual_comma)
            .or(training.and_then(Notation::choice))
            .or(unit.filter(|unit| amount::implies_decimal_point(unit)).map(|_| false));
        match texts.into_iter().find(|text| self.doubts_points && notation.is_ambiguous(text)) {
            Some(text) => Err(self.remedies.refusal(notation, name, text, true)),
            None => Ok(notation),
        }
    }

    pub fn date_notation<'a>(&self, texts: impl IntoIterator<Item = &'a String>) -> Notation {
        Notation::Date { day_first: self.given_day_first }.settled_by(texts)
    }

    /// How column `at` writes dates or times, if its first filled cell is one.
    pub fn other_notation(&self, at: usize) -> Option<Notation> {
        let texts = &self.texts[at];
        let first = texts.iter().find(|text| !missing::is_marker(text))?;
        let times = Notation::Time { minutes_first: time::puts_minutes_first(texts.iter()) };
        [times, self.date_notation(texts)].into_iter().find(|notation| notation.fits(first))
    }

    /// Whether a model should remember how column `at` is written. Plain numbers and clock times say nothing
    /// about how a later file might use commas or leave out hours.
    pub fn is_telling(&self, at: usize, notation: Notation) -> bool {
        match notation {
            Notation::Number { decimal_comma, unit } => {
                let is_marked = self.given_comma.is_some() || self.doubts_points || unit.is_some();
                is_marked
                    || decimal_comma == Some(true)
                    || self.texts[at].iter().any(|text| text.contains(','))
            }
            Notation::Date { .. } => true,
            Notation::Time { minutes_first } => minutes_first,
        }
    }

    /// How column `at` writes a model's `feature`, which is no category, and a notice if that may surprise.
    pub fn notation_for(
        &self,
        at: usize,
        heading: &Heading,
        feature: &Feature,
        conventions: &Conventions,
    ) -> Result<(Notation, Option<String>)> {
        let (texts, training, name) = (&self.texts[at], conventions.notation(feature), quoted(&feature.name));
        let mismatch = |now: &str, then: &str| {
            Error::data(format!("column {name} holds {now}, but held {then} in training; convert it"))
        };
        let notation = match (&feature.kind, heading.declared) {
            // A file's bare numbers may count days, seconds or milliseconds. An array's are seconds.
            (FeatureKind::Date | FeatureKind::Time, Declared::Nothing | Declared::Numbers)
                if !self.numbers[at].is_empty() && !self.remedies.is_frame =>
            {
                return Err(mismatch("numbers", &format!("{}s", feature.kind.name())));
            }
            (FeatureKind::Date, Declared::Times) => return Err(mismatch("times", "dates")),
            (FeatureKind::Date, _) => self.date_notation(texts).or(training.choice()),
            (FeatureKind::Time, Declared::Dates) => return Err(mismatch("dates", "times")),
            (FeatureKind::Time, _) => Notation::Time {
                minutes_first: training.choice() == Some(true) || time::puts_minutes_first(texts.iter()),
            },
            (_, Declared::Dates) => return Err(mismatch("dates", "numbers")),
            _ => self.number_notation(&feature.name, texts, Some(training))?,
        };
        let is_percent = unit_of(texts) == Some(amount::PERCENT);
        match (notation.unit(), training.unit()) {
            (Some(now), Some(then)) if now != then => Err(mismatch(now, then)),
            _ if is_percent == training.is_percent() => Ok((notation, None)),
            _ => {
                let notice =
                    format!("column {name} has percent signs either here or in training; 50% is read as 0.5");
                Ok((notation, Some(notice)))
            }
        }
    }
}

fn unit_of<'a>(texts: impl IntoIterator<Item = &'a String>) -> Option<&'static str> {
    let marked = texts.into_iter().filter(|text| number::plain(text).is_none());
    marked.take(UNIT_CELLS).find_map(|text| Amount::split(text)).map(|amount| amount.unit)
}
