//! Names, numbers and conditions, spelled so that SQLite, DuckDB and PostgreSQL read them alike.

use tree_core::{Error, FeatureKind, Result, Schema};

use crate::decode::Clause;
use crate::value_set::{Cut, Interval, Shape};
use crate::wording::{category, joined};

/// Parsers limit the depth of an expression to 1,000, and each operator in a row adds one.
const LONGEST_RUN: usize = 200;

pub fn identifier(name: &str) -> Result<String> {
    if name.is_empty() {
        return Err(Error::model("SQL has no empty names; give the table and every column one"));
    }
    quoted(name, "\"")
}

pub fn string(text: &str) -> Result<String> {
    quoted(text, "'")
}

fn quoted(text: &str, quote: &str) -> Result<String> {
    if text.contains('\0') {
        return Err(Error::model(format!("SQL cannot hold the zero byte in {text:?}; rename it")));
    }
    Ok(format!("{quote}{}{quote}", text.replace(quote, &quote.repeat(2))))
}

/// A finite number. The exponent keeps DuckDB from reading it as a decimal.
pub fn number(value: f64) -> String {
    let shortest = format!("{value:e}");
    // SQLite reads to about 19 digits and then rounds again, which is safe only if text this near reads the same.
    let (digits, exponent) = shortest.split_once('e').expect("the format has an exponent");
    let scaled: i128 = format!("{:0<20}", digits.replace(['.', '-'], "")).parse().expect("20 digits fit");
    let exponent: i32 = exponent.parse().expect("an exponent is a whole number");
    let reads_back = |nudge: i128| format!("{}e{}", scaled + nudge, exponent - 19).parse() == Ok(value.abs());
    if value != 0.0 && !(reads_back(-50) && reads_back(50)) {
        format!("{value:.17e}")
    } else if (-4..9).contains(&exponent) {
        format!("{value}e0")
    } else {
        shortest
    }
}

/// `terms` joined by an associative operator, in brackets if there are several.
pub fn chain(mut terms: Vec<String>, operator: &str) -> String {
    while terms.len() > 1 {
        terms = terms.chunks(LONGEST_RUN).map(|run| format!("({})", joined(run, operator))).collect();
    }
    terms.pop().expect("a chain has a term")
}

pub fn all(terms: Vec<String>) -> String {
    if terms.is_empty() { "1 = 1".to_owned() } else { chain(terms, " AND ") }
}

pub fn any(terms: Vec<String>) -> String {
    if terms.is_empty() { "1 = 0".to_owned() } else { chain(terms, " OR ") }
}

/// A column of the user's table. SQLite would read an unknown bare name as a string.
pub fn column(name: &str) -> Result<String> {
    Ok(format!("t.{}", identifier(name)?))
}

/// A condition that is true just where the clause holds. Elsewhere it may be NULL, so it must never be negated.
pub fn condition(schema: &Schema, clause: &Clause) -> Result<String> {
    let feature = &schema.features[clause.column];
    let subject = column(&feature.name)?;
    let listing = |codes: Vec<f64>, operator: &str| -> Result<String> {
        let names = codes.into_iter().filter_map(|code| category(feature, code)).map(string);
        Ok(format!("{subject} {operator} ({})", names.collect::<Result<Vec<_>>>()?.join(", ")))
    };
    let mut alternatives = match clause.set.shape() {
        // An unknown level counts as a missing value.
        _ if matches!(feature.kind, FeatureKind::Ordered(_)) => {
            let differing = (0..feature.names().map_or(0, <[_]>::len))
                .map(|at| at as f64)
                .filter(|&at| clause.set.contains(at) != clause.set.missing);
            match (differing.collect::<Vec<_>>(), clause.set.missing) {
                (none, missing) if none.is_empty() => missing.then(|| all(Vec::new())).into_iter().collect(),
                (levels, missing) => vec![listing(levels, if missing { "NOT IN" } else { "IN" })?],
            }
        }
        Shape::OneOf(codes) if feature.is_categorical() && !codes.is_empty() => vec![listing(codes, "IN")?],
        Shape::NoneOf(codes) if feature.is_categorical() && !codes.is_empty() => {
            vec![listing(codes, "NOT IN")?]
        }
        _ => clause.set.intervals().into_iter().map(|interval| within(&subject, interval)).collect(),
    };
    alternatives.extend(clause.set.missing.then(|| format!("{subject} IS NULL")));
    Ok(any(alternatives))
}

fn within(subject: &str, (low, high): Interval) -> String {
    // SQL has no common spelling of infinity, so a cut beside it is told from the last finite number.
    let finite = |cut: Cut| match cut.value.is_finite() {
        true => cut,
        false => Cut { value: f64::MAX.copysign(cut.value), after: cut.value > 0.0 },
    };
    let compare = |cut: Cut, before, after| {
        format!("{subject} {} {}", if cut.after { after } else { before }, number(cut.value))
    };
    match (low.map(finite), high.map(finite)) {
        (None, None) => format!("{subject} IS NOT NULL"),
        (Some(low), Some(high)) if low.value == high.value => compare(low, "=", "="),
        (low, high) => {
            let low = low.map(|cut| compare(cut, ">=", ">"));
            all(low.into_iter().chain(high.map(|cut| compare(cut, "<", "<="))).collect())
        }
    }
}
