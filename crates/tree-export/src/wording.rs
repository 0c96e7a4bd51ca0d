//! Names, numbers and conditions as text. `docs/explaining.md` gives the grammar.

use std::borrow::Cow;
use std::collections::HashMap;

use jiff::{SignedDuration, civil};
use tree_core::{Feature, FeatureKind, Schema};

use crate::decode::Clause;
use crate::value_set::{Cut, Interval, Shape};

const KEYWORDS: [&str; 12] =
    ["and", "else", "if", "in", "inf", "is", "missing", "not", "or", "then", "tree", "true"];

/// A column's or category's name: bare if it cannot be mistaken for anything else, and else a JSON string.
pub fn name(text: &str) -> Cow<'_, str> {
    if text.starts_with(char::is_alphabetic) { label(text) } else { quoted(text) }
}

/// A class's name, which may be bare even if it starts like a number.
pub fn label(text: &str) -> Cow<'_, str> {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    if plain && !text.is_empty() && !KEYWORDS.contains(&text) { text.into() } else { quoted(text) }
}

fn quoted(text: &str) -> Cow<'static, str> {
    // JSON allows these raw, but terminals obey some and line readers split at others.
    escaped(&serde_json::Value::from(text).to_string()).into()
}

/// `text` with the characters that a line, a terminal or XML cannot hold spelled as `\uXXXX`.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}') {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// The shortest text that reads back as `value`.
pub fn number(value: f64) -> String {
    if value == 0.0 || (1e-5..1e16).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

/// `value` to some significant digits, or more where those would not reach the first decimal.
pub fn rounded(value: f64, digits: usize) -> f64 {
    let whole_digits = (1..16).take_while(|&power| value.abs() >= 10f64.powi(power)).count() + 1;
    let decimals = if value.abs() < 1e16 { whole_digits.max(digits - 1) } else { digits - 1 };
    format!("{value:.decimals$e}").parse().ok().filter(|near: &f64| near.is_finite()).unwrap_or(value)
}

/// A count, weight, gain or probability, for reading rather than for computing with.
pub fn rough(value: f64) -> String {
    number(rounded(value, 3))
}

/// A predicted number, for reading.
pub fn amount(value: f64) -> String {
    number(rounded(value, 5))
}

/// An amount that is added, with its sign.
pub fn signed(value: f64) -> String {
    format!("{}{}", if value < 0.0 { '-' } else { '+' }, rough(value.abs()))
}

/// Such as `1 row` or `2.5 rows`.
pub fn counted(count: f64, noun: &str) -> String {
    format!("{} {noun}{}", rough(count), if count == 1.0 { "" } else { "s" })
}

pub fn joined(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let mut text = String::new();
    for (at, item) in items.into_iter().enumerate() {
        text.extend([if at == 0 { "" } else { separator }, item.as_ref()]);
    }
    text
}

/// Seconds since 1970 as a date or a UTC time, if that reads back as exactly the same number.
pub fn date(seconds: f64) -> Option<String> {
    let milliseconds = (seconds * 1000.0).round();
    // A civil time reaches the last day of 9999, which databases use for "no end", and a timestamp does not.
    let since_1970 = SignedDuration::from_millis(milliseconds as i64);
    let time = format!("{}Z", civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since_1970).ok()?);
    (milliseconds / 1000.0 == seconds && !time.starts_with('-'))
        .then(|| time.trim_end_matches("T00:00:00Z").to_owned())
}

/// Seconds as a clock time or a duration, such as `16:31:00`, if that reads back as exactly the same number.
fn time(seconds: f64) -> Option<String> {
    let milliseconds = (seconds.abs() * 1000.0).round();
    let (whole, sign) = (milliseconds as u64 / 1000, if seconds < 0.0 { "-" } else { "" });
    let fraction = format!(".{:03}", milliseconds as u64 % 1000);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    (milliseconds / 1000.0 == seconds.abs() && milliseconds < 1e12)
        .then(|| format!("{sign}{:02}:{:02}:{:02}{fraction}", whole / 3600, whole / 60 % 60, whole % 60))
}

/// A cell as the date, time, level or category that it stands for, if any.
pub fn named_value(feature: &Feature, cell: f64) -> Option<String> {
    match feature.kind {
        FeatureKind::Date => date(cell),
        FeatureKind::Time => time(cell),
        _ => category(feature, cell).map(str::to_owned),
    }
}

/// The category that a cell stands for, if any. Between two levels of an ordered column, that is the lower.
pub fn category(feature: &Feature, cell: f64) -> Option<&str> {
    feature.names()?.get(cell as usize).filter(|_| cell >= 0.0).map(String::as_str)
}

/// Words conditions on a model's input columns.
pub struct Wording<'a> {
    pub schema: &'a Schema,
    /// The significant digits of each column that is rounded.
    digits: HashMap<usize, usize>,
}

impl<'a> Wording<'a> {
    pub fn exact(schema: &'a Schema) -> Self {
        Self { schema, digits: HashMap::new() }
    }

    /// Rounds each column's numbers, but never so far that two thresholds of `clauses` read alike.
    pub fn rounding<'c>(schema: &'a Schema, clauses: impl Iterator<Item = &'c Clause>) -> Self {
        let mut thresholds: HashMap<usize, Vec<f64>> = HashMap::new();
        clauses.for_each(|clause| thresholds.entry(clause.column).or_default().extend(clause.set.points()));
        let enough = |(column, mut values): (usize, Vec<f64>)| {
            values.sort_by(f64::total_cmp);
            values.dedup();
            let distinct =
                |&digits: &usize| values.iter().map(|&v| rounded(v, digits)).is_sorted_by(|a, b| a < b);
            Some((column, (4..17).find(distinct)?))
        };
        Self { schema, digits: thresholds.into_iter().filter_map(enough).collect() }
    }

    /// A threshold or category, unquoted.
    pub fn value(&self, column: usize, value: f64) -> String {
        let named = named_value(&self.schema.features[column], value);
        named.unwrap_or_else(|| number(self.digits.get(&column).map_or(value, |&n| rounded(value, n))))
    }

    /// A condition standing alone, such as `x <= 3 or missing`.
    pub fn clause(&self, clause: &Clause) -> String {
        self.alternatives(clause).join(" or ")
    }

    /// Conditions that all hold, such as `(x <= 3 or missing) and y = red`.
    pub fn all<'c>(&self, clauses: impl IntoIterator<Item = &'c Clause>) -> String {
        let term = |clause| match &self.alternatives(clause)[..] {
            [only] => only.clone(),
            several => format!("({})", several.join(" or ")),
        };
        Some(joined(clauses.into_iter().map(term), " and "))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| "true".to_owned())
    }

    fn alternatives(&self, &Clause { column, ref set }: &Clause) -> Vec<String> {
        let feature = &self.schema.features[column];
        let subject = name(&feature.name);
        let value =
            |value: f64| category(feature, value).map_or_else(|| self.value(column, value).into(), name);
        let listing = |values: &[f64], one: &str, many: &str| match values {
            [only] => format!("{subject} {one} {}", value(*only)),
            _ => format!("{subject} {many} {{{}}}", joined(values.iter().map(|&v| value(v)), ", ")),
        };
        // A cut between two levels is named by the level that its sign includes or excludes.
        let is_ordered = matches!(feature.kind, FeatureKind::Ordered(_));
        let bound = |cut: Cut| value(if is_ordered && !cut.after { cut.value.ceil() } else { cut.value });
        let below = |high: Cut| format!("{} {}", if high.after { "<=" } else { "<" }, bound(high));
        let interval = |interval: Interval| match interval {
            (Some(low), Some(high)) if low.value == high.value => listing(&[low.value], "=", ""),
            (Some(low), Some(high)) => {
                format!("{} {} {subject} {}", bound(low), if low.after { "<" } else { "<=" }, below(high))
            }
            (Some(low), None) => {
                format!("{subject} {} {}", if low.after { ">" } else { ">=" }, bound(low))
            }
            (None, Some(high)) => format!("{subject} {}", below(high)),
            (None, None) => format!("{subject} is not missing"),
        };
        let mut alternatives = match set.shape() {
            Shape::OneOf(values) if values.is_empty() && set.missing => {
                return vec![format!("{subject} is missing")];
            }
            Shape::OneOf(values) => vec![listing(&values, "=", "in")],
            Shape::NoneOf(values) if !values.is_empty() => vec![listing(&values, "!=", "not in")],
            _ => set.intervals().into_iter().map(interval).collect(),
        };
        if set.missing && alternatives == [interval((None, None))] {
            return vec![format!("{subject} is anything")];
        }
        alternatives.extend(set.missing.then(|| "missing".to_owned()));
        alternatives
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value_set::ValueSet;

    #[test]
    fn dates_are_named_only_where_exact() {
        assert_eq!(date(86400.0).unwrap(), "1970-01-02");
        assert_eq!(date(253_402_214_400.0).unwrap(), "9999-12-31");
        assert_eq!(date(-0.5).unwrap(), "1969-12-31T23:59:59.5Z");
        assert_eq!([0.00001, 1e300, -1e11, f64::INFINITY].map(date), [None, None, None, None]);
    }

    #[test]
    fn times_and_levels_are_named() {
        assert_eq!([59_460.0, -129_600.5].map(|seconds| time(seconds).unwrap()), ["16:31:00", "-36:00:00.5"]);
        let kind = FeatureKind::Ordered(["S", "M", "L"].map(String::from).into());
        let schema = Schema::with_features(vec![Feature { name: "size".into(), kind }], Vec::new());
        let shown = |holds: fn(f64) -> bool| {
            Wording::exact(&schema).clause(&Clause { column: 0, set: ValueSet::probe(vec![0.5], holds) })
        };
        assert_eq!([shown(|x| x <= 0.5), shown(|x| x >= 0.5)], ["size <= S", "size >= M"]);
    }

    #[test]
    fn rounding_keeps_thresholds_apart() {
        let schema = Schema::numeric(1, Vec::new());
        let shown = |cuts: [f64; 2]| {
            let clauses = cuts.map(|t| Clause { column: 0, set: ValueSet::probe(vec![t], |x| x <= t) });
            cuts.map(|t| Wording::rounding(&schema, clauses.iter()).value(0, t))
        };
        assert_eq!(shown([0.123456, 1700000002.5]), ["0.1235", "1700000002.5"]);
        assert_eq!(shown([0.1234561, 0.1234572]), ["0.123456", "0.123457"]);
        assert_eq!(shown([1.0, 1f64.next_up()]), ["1", "1.0000000000000002"]);
        assert_eq!(shown([1.23456e-9, f64::MAX]), ["1.235e-9", "1.7976931348623157e308"]);
    }
}
