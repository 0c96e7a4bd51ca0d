//! Telling a column's type from what it holds.

use foldhash::HashMap;
use tree_core::{Error, Feature, FeatureKind, Result};
use unicode_normalization::UnicodeNormalization;

use super::scan::{Column, Seen, Tally};
use crate::options::ReadOptions;
use crate::record::{Declared, RawTable};
use crate::value::notation::Notation;
use crate::value::{date, missing, number};
use crate::wording::quoted;

/// The first cells of a table, and what they show of its notation.
pub(crate) struct Sample {
    pub columns: Vec<Vec<String>>,
    /// How the file as a whole writes numbers, for columns that do not show it themselves.
    usual: Notation,
    given_numbers: Notation,
    given_dates: Notation,
    /// Files with semicolons often have decimal commas, so there `1.234` is in doubt too.
    doubts_points: bool,
}

impl Sample {
    pub fn new(table: &mut RawTable<'_>, options: &ReadOptions) -> Self {
        let columns = table.sample();
        let decimal_comma = if table.delimiter.is_some() { options.decimal_comma } else { Some(false) };
        let given_numbers = Notation::Number { decimal_comma };
        let numeric = columns
            .iter()
            .filter(|cells| cells.iter().all(|cell| number::is_number(cell) || missing::is_marker(cell)));
        Self {
            usual: given_numbers.settled_by(numeric.flatten()),
            given_numbers,
            given_dates: Notation::Date { day_first: options.day_first },
            doubts_points: table.delimiter == Some(b';'),
            columns,
        }
    }

    /// How `texts` write numbers.
    pub fn numbers<'a>(
        &self,
        name: &str,
        texts: impl IntoIterator<Item = &'a String> + Clone,
    ) -> Result<Notation> {
        let own = self.given_numbers.settled_by(texts.clone());
        let notation = if own.choice().is_some() { own } else { self.usual };
        match texts.into_iter().find(|text| self.doubts_points && notation.is_ambiguous(text)) {
            Some(text) => Err(notation.refusal(name, text, true)),
            None => Ok(notation),
        }
    }

    /// How a model's numeric or date `feature` is written in column `at`.
    pub fn notation(&self, at: usize, feature: &Feature) -> Result<Notation> {
        match feature.kind {
            FeatureKind::Date => Ok(self.given_dates.settled_by(&self.columns[at])),
            _ => self.numbers(&feature.name, &self.columns[at]),
        }
    }

    /// Decides whether a column that was read as names holds numbers or dates after all, and refuses one that
    /// nearly does. Returns the type with each name's value.
    pub fn values(
        &self,
        column: &Column,
        tally: &Tally,
        notices: &mut Vec<String>,
    ) -> Result<Option<(FeatureKind, Vec<f64>)>> {
        let names = || tally.names.iter().filter(|(name, _)| !missing::is_marker(name));
        let texts = || names().map(|(name, _)| name);
        let mut kinds = Vec::new();
        if column.declared == Declared::Nothing && texts().take(100).any(|text| number::is_quantity(text)) {
            kinds.push((FeatureKind::Numeric, self.numbers(&column.name, texts())?));
        }
        if matches!(column.declared, Declared::Nothing | Declared::Text)
            && texts().take(100).any(|text| date::is_date(text))
        {
            kinds.push((FeatureKind::Date, self.given_dates.settled_by(texts())));
        }
        for (kind, notation) in kinds {
            let values: Vec<f64> =
                tally.names.keys().map(|name| notation.read(name).unwrap_or(f64::NAN)).collect();
            let mut odd = tally
                .names
                .iter()
                .zip(&values)
                .filter(|((name, _), value)| value.is_nan() && !missing::is_marker(name));
            let Some(((first, seen), _)) = odd.clone().next() else { return Ok(Some((kind, values))) };
            let (distinct, cells) = (names().count(), names().map(|(_, seen)| seen.count).sum::<usize>());
            let (odd_distinct, odd_cells) =
                (odd.clone().count(), odd.clone().map(|((_, seen), _)| seen.count).sum::<usize>());
            let is_near = |name: &str| {
                if kind == FeatureKind::Date { date::is_date(name) } else { number::is_quantity(name) }
            };
            let far = odd.clone().filter(|((name, _), _)| !is_near(name)).count();
            let is_in_doubt = far == 0 && odd.any(|((name, _), _)| notation.is_ambiguous(name));
            if is_in_doubt
                || are_strays(odd_cells, cells)
                || odd_distinct * 10 < distinct
                || (distinct >= 20 && far * 10 < distinct)
            {
                return Err(notation.refusal(&column.name, first, false).at(seen.first));
            }
            if odd_distinct * 2 < distinct && distinct >= 5 {
                let (name, first) = (quoted(&column.name), quoted(first));
                notices.push(format!("column {name} is read as categories because of cells such as {first}; if those are missing values, pass --missing {first}"));
            }
        }
        Ok(None)
    }
}

/// Whether `odd` cells among `all` are slips, and not a sign of categories.
pub(crate) fn are_strays(odd: usize, all: usize) -> bool {
    odd * 100 <= all || (odd == 1 && all > 3)
}

/// Refuses a label that looks like a measurement.
pub(crate) fn check_label(name: &str, tally: &Tally, n_rows: usize) -> Result<()> {
    let distinct = tally.names.len();
    let numbers: Option<Vec<f64>> = tally
        .names
        .keys()
        .map(|text| number::parse(text, false).or_else(|| number::parse(text, true)))
        .collect();
    let span = |numbers: &[f64]| {
        numbers.iter().copied().fold(f64::MIN, f64::max) - numbers.iter().copied().fold(f64::MAX, f64::min)
    };
    let what = match numbers {
        Some(numbers)
            if numbers.iter().any(|number| number.fract() != 0.0)
                && (distinct > 20 || (distinct > 4 && distinct * 2 > n_rows)) =>
        {
            "numbers, some with fractions"
        }
        // Class numbers lie close together, and recur.
        Some(numbers) if distinct > 20 && distinct * 5 > n_rows && span(&numbers) > 2.0 * distinct as f64 => {
            "numbers, which seldom recur"
        }
        None if distinct > 20 && tally.names.keys().all(|text| date::is_date(text)) => "dates",
        _ => return Ok(()),
    };
    let name = quoted(name);
    Err(Error::data(format!(
        "the label {name} looks continuous: {n_rows} rows hold {distinct} different {what}. These learners predict classes; \
         name the right column with --target, or pass --categorical {name} if each value is a class"
    )))
}

/// Points out two names that differ only in letter case or width, a final full stop, or how a number is written.
pub(crate) fn lookalikes(column: &str, tally: &Tally) -> Option<String> {
    let mut met: HashMap<String, &String> = HashMap::default();
    // Among more names than this, lookalikes are no surprise.
    tally.names.iter().take_while(|_| tally.names.len() <= 1000).find_map(|(name, Seen { first, .. })| {
        let as_number = number::plain(name).filter(|_| name.len() < 16).map(|number| number.to_string());
        let earlier = met.insert(
            as_number.unwrap_or_else(|| name.trim_end_matches('.').to_lowercase().nfkc().collect()),
            name,
        )?;
        let (column, earlier, name) = (quoted(column), quoted(earlier), quoted(name));
        Some(format!("{first}: column {column} holds both {earlier} and {name}, which count as different"))
    })
}
