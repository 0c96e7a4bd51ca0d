//! Telling the task from the label: whether it holds classes or a number.

use tree_core::{Error, Result};

use super::ids;
use super::infer::{self, Values};
use super::plan::Column;
use super::sample::Sample;
use super::tally::Tally;
use crate::options::TaskKind;
use crate::record::Declared;
use crate::value::notation::Notation;
use crate::value::{name, number};
use crate::wording::quoted;

/// Up to this many whole numbers are classes, whatever they are.
const FEW: usize = 10;
/// Past this many, classes that seldom recur are a mistake.
const MANY: usize = 20;
#[rustfmt::skip]
const CLASS_WORDS: [&str; 14] = [
    "class", "label", "category", "type", "kind", "code", "id", "cluster", "group", "segment", "species", "status", "zip", "digit",
];
#[rustfmt::skip]
const NUMBER_WORDS: [&str; 24] = [
    "price", "cost", "amount", "salary", "income", "revenue", "sales", "fare", "fee", "rent", "count", "quantity", "total", "age",
    "weight", "height", "length", "duration", "days", "hours", "minutes", "temperature", "rate", "score",
];

/// What a label's distinct names turn out to be.
pub(crate) enum Label {
    /// The sorted classes, and the position of each name among them.
    Classes(Vec<String>, Vec<f64>),
    Numbers(Values),
}

/// Whether the first rows leave no doubt that the label is a number, so that its cells need not be tallied.
pub(crate) fn is_surely_number(sample: &Sample, at: usize, name: &str) -> bool {
    let parsed: Option<Vec<f64>> = sample.texts[at].iter().map(number::plain).collect();
    let Some(mut values) = parsed.filter(|_| sample.is_mostly_numbers(at) && !names_classes(name)) else {
        return false;
    };
    values.extend(sample.numbers[at].iter().filter(|value| !value.is_nan()));
    values.sort_by(f64::total_cmp);
    values.dedup();
    values.len() > 10 * MANY && values.iter().any(|value| value.fract() != 0.0)
}

/// Reads a label's names as classes or as numbers. `task` is the user's choice, which is never regression here.
pub(crate) fn read(
    sample: &Sample,
    column: &Column,
    tally: &Tally,
    task: Option<TaskKind>,
    notices: &mut Vec<String>,
) -> Result<Label> {
    let counts: Vec<usize> = tally.names.values().map(|seen| seen.count).collect();
    let (distinct, n_rows, name) = (counts.len(), counts.iter().sum::<usize>(), quoted(&column.name));
    let values = infer::values(sample, column, tally, &mut Vec::new());
    // A few classes may be any mixture of numbers and words.
    let values = if distinct > MANY && task.is_none() { values? } else { values.unwrap_or(None) };
    let values = values.filter(|values| values.by_name.iter().all(|value| !value.is_nan()));
    let is_dates = |values: &Values| matches!(values.notation, Notation::Date { .. });
    if task.is_none()
        && distinct > MANY
        && (column.declared == Declared::Dates || values.as_ref().is_some_and(is_dates))
    {
        return Err(Error::data(format!(
            "the label {name} holds {distinct} different dates; name the right column with --target, or pass --task"
        )));
    }
    let values = values.filter(|values| !is_dates(values));
    let seem_numbers =
        task.is_none() && values.as_ref().is_some_and(|values| are_quantities(&column.name, values, &counts));
    match values {
        Some(values) if seem_numbers && !names_classes(&column.name) => return Ok(Label::Numbers(values)),
        _ if seem_numbers && distinct > MANY && distinct * 5 > n_rows => {
            return Err(Error::data(format!(
                "the label {name} looks continuous: {n_rows} rows hold {distinct} different numbers, but its name says classes; \
                 pass --task regression or --task classification, or name the right column with --target"
            )));
        }
        Some(_) if task.is_none() && distinct > 2 => notices.push(format!(
            "the task is classification, with {distinct} classes; --task regression reads the label as a number"
        )),
        _ if task.is_none() => notices.push("the task is classification".to_owned()),
        _ => {}
    }
    let (classes, codes) =
        infer::categories(tally.names.keys().cloned().collect(), values.as_ref().map(|own| &*own.by_name));
    if !matches!(column.declared, Declared::Names | Declared::Ordered) {
        check_classes(classes.len(), n_rows).map_err(|error| {
            let remedy = sample.remedies.categorical(&column.name);
            Error::data(format!(
                "the label {name} {error}; name the right column with --target, or {remedy} if that is meant"
            ))
        })?;
    }
    Ok(Label::Classes(classes, codes))
}

/// Refuses a label in which nearly every row is a class of its own. Nothing can be learnt from it, and trying is slow.
pub fn check_classes(n_classes: usize, n_rows: usize) -> Result<()> {
    if n_classes > MANY && ids::is_nearly_unique(n_classes, n_rows) {
        return Err(Error::data(format!(
            "has {n_classes} classes in {n_rows} rows, so nearly every row is its own class"
        )));
    }
    Ok(())
}

fn names_classes(column: &str) -> bool {
    name::words(column).last().is_some_and(|word| CLASS_WORDS.contains(&word.as_str()))
}

/// Whether numbers that occur `counts` times each are prices, counts or measurements, and not classes or codes.
fn are_quantities(column: &str, values: &Values, counts: &[usize]) -> bool {
    let mut pairs: Vec<(f64, usize)> = values.by_name.iter().copied().zip(counts.iter().copied()).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let merged = pairs
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|pair| pair.1).sum::<usize>()));
    let (numbers, counts): (Vec<f64>, Vec<usize>) = merged.unzip();
    let (distinct, n_rows) = (numbers.len(), counts.iter().sum::<usize>());
    if distinct <= 2 {
        return false;
    } else if values.notation.unit().is_some() || numbers.iter().any(|number| number.fract() != 0.0) {
        return true;
    }
    let (least, most) = (numbers[0], numbers[distinct - 1]);
    let is_scattered = most - least > 2.0 * distinct as f64;
    if distinct <= FEW {
        return is_scattered && distinct >= 5 && distinct * 10 >= n_rows * 8;
    }
    let is_numbered = (least == 0.0 || least == 1.0) && most - least < 1.1 * distinct as f64;
    let are_codes = is_scattered
        && distinct <= 100
        && least >= 100.0
        && least.log10().floor() == most.log10().floor()
        && !numbers.iter().all(|number| number % 5.0 == 0.0);
    name::words(column).iter().any(|word| NUMBER_WORDS.contains(&word.as_str()))
        || matches!(values.notation, Notation::Time { .. })
        || distinct * 3 > n_rows
        || (distinct * 10 > n_rows && !is_numbered)
        || tapers(&counts)
        || !(is_numbered || are_codes)
}

/// Whether neighbouring values are about equally frequent, and some far less than others. That is the histogram of a
/// count; the frequencies of numbered classes are level, or in no order.
fn tapers(counts: &[usize]) -> bool {
    let logs: Vec<f64> = counts.iter().map(|&count| f64::from((count as u64).pow(2).ilog2())).collect();
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    let spread: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
    let steps: f64 = logs.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    // Von Neumann's ratio of steps to spread is about 2 for a random order.
    steps < spread && counts.iter().max() >= counts.iter().min().map(|least| 4 * least).as_ref()
}
