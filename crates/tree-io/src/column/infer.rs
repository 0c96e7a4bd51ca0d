//! Telling a column's type from its distinct cells.

use foldhash::HashMap;
use tree_core::data::sort_classes;
use tree_core::{FeatureKind, Result};
use unicode_normalization::UnicodeNormalization;

use super::plan::Column;
use super::sample::Sample;
use super::tally::{Seen, Tally};
use crate::record::Declared;
use crate::value::amount::Amount;
use crate::value::notation::Notation;
use crate::value::{date, missing, name, number, time};
use crate::wording::quoted;

/// Distinct cells that are searched for a sign of each type.
const PROBES: usize = 100;

/// A column that was read as names, and holds numbers, dates or times after all.
pub(crate) struct Values {
    pub notation: Notation,
    /// The value of each of the tally's names.
    pub by_name: Vec<f64>,
}

impl Values {
    fn new(notation: Notation, tally: &Tally) -> Self {
        // Beside percentages, 50 could mean either 50% or 5000%.
        let is_sure = |name: &str, value: f64| !notation.is_percent() || value == 0.0 || name.contains('%');
        let value =
            |name: &String| notation.read(name).filter(|&value| is_sure(name, value)).unwrap_or(f64::NAN);
        Self { notation, by_name: tally.names.keys().map(value).collect() }
    }

    /// The names that have no value, and are no missing value either.
    fn odd<'a>(&'a self, tally: &'a Tally) -> impl Iterator<Item = (&'a String, &'a Seen)> + Clone {
        let is_odd = |((name, _), value): &((&String, _), &f64)| value.is_nan() && !missing::is_marker(name);
        tally.names.iter().zip(&self.by_name).filter(is_odd).map(|(entry, _)| entry)
    }
}

pub(crate) fn kind_of(notation: Notation) -> FeatureKind {
    match notation {
        Notation::Number { .. } => FeatureKind::Numeric,
        Notation::Date { .. } => FeatureKind::Date,
        Notation::Time { .. } => FeatureKind::Time,
    }
}

/// Decides whether a column that was read as names holds values after all, and refuses one that nearly does.
pub(crate) fn values(
    sample: &Sample,
    column: &Column,
    tally: &Tally,
    notices: &mut Vec<String>,
) -> Result<Option<Values>> {
    if matches!(column.declared, Declared::Names | Declared::Ordered | Declared::Dates) {
        return Ok(None);
    }
    let texts = || tally.names.keys().filter(|name| !missing::is_marker(name));
    let any = |holds: fn(&str) -> bool| texts().take(PROBES).any(|text| holds(text));
    let mut notations = Vec::new();
    if any(|text| number::is_quantity(text) || Amount::split(text).is_some())
        && !holds_codes(sample, column, tally, notices)
    {
        notations.push(sample.number_notation(&column.name, texts(), None)?);
    }
    notations.extend(any(date::is_date).then(|| sample.date_notation(texts())));
    notations.extend(
        any(time::is_time).then(|| Notation::Time { minutes_first: time::puts_minutes_first(texts()) }),
    );
    let candidates = notations.into_iter().map(|notation| Values::new(notation, tally));
    match candidates.min_by_key(|values| values.odd(tally).count()) {
        Some(values) if values.odd(tally).next().is_none() => Ok(Some(values)),
        Some(values) => judge_odd_cells(sample, column, tally, &values, notices).map(|()| None),
        None => Ok(None),
    }
}

/// Whether the digits in a column are codes, and not numbers.
fn holds_codes(sample: &Sample, column: &Column, tally: &Tally, notices: &mut Vec<String>) -> bool {
    let names = || tally.names.keys();
    let (name, remedy) = (quoted(&column.name), sample.remedies.numeric(&column.name));
    let notice =
        |why: &str| format!("column {name} is read as categories, as {why}; if it holds numbers, {remedy}");
    // Its writer chose text, and had no fraction, unit or missing value to force that choice.
    if column.declared == Declared::Text
        && !tally.has_missing_text
        && names().all(|name| number::is_plain_integer(name))
    {
        notices.extend((names().len() > 20).then(|| notice("its digits are stored as text")));
        return true;
    }
    let Some(padded) = names().find(|name| number::has_leading_zero(name) && number::is_number(name)) else {
        return false;
    };
    // Instruments pad their readings with zeros too, but readings have fractions, and seldom recur.
    let n_cells: usize = tally.names.values().map(|seen| seen.count).sum();
    let n_fractions =
        names().filter(|name| !number::is_plain_integer(name) && number::is_number(name)).count();
    if n_fractions > 20 && n_fractions * 2 > n_cells {
        return false;
    }
    if names().all(|name| number::is_number(name) || missing::is_marker(name)) {
        notices.push(notice(&format!("leading zeros such as in {} mark codes", quoted(padded))));
    }
    true
}

/// Refuses a column whose cells without a value look like slips. Otherwise it is categorical.
fn judge_odd_cells(
    sample: &Sample,
    column: &Column,
    tally: &Tally,
    values: &Values,
    notices: &mut Vec<String>,
) -> Result<()> {
    let (notation, odd) = (values.notation, values.odd(tally));
    let filled = tally.names.iter().filter(|(name, _)| !missing::is_marker(name));
    let (distinct, cells) = (filled.clone().count(), filled.map(|(_, seen)| seen.count).sum());
    let (odd_distinct, odd_cells) = (odd.clone().count(), odd.clone().map(|(_, seen)| seen.count).sum());
    let is_near = |name: &str| match notation {
        Notation::Number { .. } => number::is_quantity(name) || Amount::split(name).is_some(),
        _ => notation.fits(name),
    };
    let far = odd.clone().filter(|(name, _)| !is_near(name)).count();
    let is_in_doubt = far == 0 && odd.clone().any(|(name, _)| notation.is_ambiguous(name));
    let are_slips = are_strays(odd_cells, cells)
        || odd_distinct * 10 < distinct
        || (distinct >= 20 && far * 10 < distinct);
    let (first, seen) = odd.min_by_key(|(_, seen)| seen.first.number()).expect("a cell is odd");
    // A column that was stored as text may well be meant as text.
    if is_in_doubt || (are_slips && column.declared != Declared::Text) {
        return Err(sample.remedies.refusal(notation, &column.name, first, false).at(seen.first));
    }
    if are_slips || (odd_distinct * 2 < distinct && distinct >= 5) {
        let (name, cell, remedy) = (quoted(&column.name), quoted(first), sample.remedies.missing(first));
        notices.push(format!("column {name} is read as categories because of cells such as {cell}; if that is a missing value, {remedy}"));
    }
    Ok(())
}

/// Whether `odd` cells among `all` are slips, and not a sign of categories.
pub(crate) fn are_strays(odd: usize, all: usize) -> bool {
    odd * 100 <= all || (odd == 1 && all > 3)
}

/// The sorted categories, and the code of each of `names` among them. Sorting keeps the order of rows out of the
/// model. Names with equal `values` are one category, as are `True` and `true`; the shortest spelling stands for it.
pub(crate) fn categories(names: Vec<String>, values: Option<&[f64]>) -> (Vec<String>, Vec<f64>) {
    let booleans: Option<Vec<f64>> = names.iter().map(|name| name::boolean(name).map(f64::from)).collect();
    let (mut distinct, mut positions) = (Vec::<String>::new(), Vec::new());
    let mut by_value = HashMap::default();
    for (at, name) in names.into_iter().enumerate() {
        let value = values.or(booleans.as_deref()).map(|values| values[at] + 0.0);
        let position = match value.filter(|value| value.abs() < number::EXACT_BELOW) {
            Some(value) => *by_value.entry(value.to_bits()).or_insert(distinct.len()),
            None => distinct.len(),
        };
        match distinct.get_mut(position) {
            Some(other) if (name.len(), &name) < (other.len(), other) => *other = name,
            Some(_) => {}
            None => distinct.push(name),
        }
        positions.push(position);
    }
    let sorted = sort_classes(&mut distinct);
    (distinct, positions.into_iter().map(|position| sorted[position].into()).collect())
}

/// Points out two categories that differ only in letter case or width, a final full stop, or how a number is written.
pub(crate) fn lookalikes(column: &str, categories: &[String]) -> Option<String> {
    let mut met: HashMap<String, &String> = HashMap::default();
    // Among more names than this, lookalikes are no surprise.
    categories.iter().take_while(|_| categories.len() <= 1000).find_map(|name| {
        let as_number = number::plain(name).filter(|_| name.len() < 16).map(|number| number.to_string());
        let folded = as_number.unwrap_or_else(|| name.trim_end_matches('.').to_lowercase().nfkc().collect());
        let (column, earlier, name) = (quoted(column), quoted(met.insert(folded, name)?), quoted(name));
        Some(format!("column {column} holds both {earlier} and {name}, which count as different"))
    })
}
