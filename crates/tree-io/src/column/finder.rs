//! Finding columns by name or by position.

use foldhash::HashMap;
use tree_core::params::suggestion;
use tree_core::{Error, Feature, Result, Schema};

use super::conventions::Conventions;
use crate::options::ReadOptions;
use crate::record::{Declared, RawTable};
use crate::value::name::{self, composed};
use crate::wording::{counted, listed, quoted};

/// Finds columns by name: as spelled, or else in another letter case, or with spaces for underscores.
pub(crate) struct Finder<'a> {
    pub names: Vec<&'a str>,
    exact: HashMap<&'a str, usize>,
    /// `None` stands for a spelling that several columns have.
    loose: HashMap<String, Option<usize>>,
}

fn loosely(name: &str) -> String {
    composed(name::trim(name)).to_lowercase().replace([' ', '-'], "_")
}

impl<'a> Finder<'a> {
    pub fn new(table: &'a RawTable<'_>) -> Self {
        let names: Vec<&str> = table.headings.iter().map(|heading| &*heading.name).collect();
        let (mut exact, mut loose) = (HashMap::default(), HashMap::default());
        for (at, &name) in names.iter().enumerate() {
            exact.insert(name, at);
            loose.entry(loosely(name)).and_modify(|only| *only = None).or_insert(Some(at));
        }
        Self { names, exact, loose }
    }

    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let found =
            self.exact.get(name).map(|&at| Some(at)).or_else(|| self.loose.get(&loosely(name)).copied());
        let twice = || Error::data(format!("the column {} occurs twice; rename one", quoted(name)));
        found.map(|only| only.ok_or_else(twice)).transpose()
    }

    /// The column that the value of `flag` names.
    pub fn one(&self, flag: &str, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| Error::usage(format!("{flag}: {}", self.lacks(name))))
    }

    /// The columns that the values of `flag` name. Each value is a name, or names with commas between.
    pub fn all(&self, flag: &str, values: &[String]) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for value in values {
            let names = if self.find(value)?.is_some() { vec![&**value] } else { value.split(',').collect() };
            for name in names {
                columns.push(self.one(flag, name)?);
            }
        }
        Ok(columns)
    }

    pub fn lacks(&self, name: &str) -> String {
        let hint = suggestion(name, self.names.iter().copied().filter(|name| name.len() < 200));
        format!("no column is named {}{hint}; the table has {}", quoted(name), listed(&self.names))
    }
}

/// The position in `table` of each of a model's columns. An id column that the model never reads needs none.
pub(crate) fn model_columns(
    table: &RawTable<'_>,
    schema: &Schema,
    conventions: &Conventions,
    options: &ReadOptions,
) -> Result<Vec<Option<usize>>> {
    let finder = Finder::new(table);
    let by_name = |feature: &Feature| {
        if conventions.is_id(&feature.name) {
            return Ok(None);
        }
        // A column that is another feature's by its exact name does not stand in for this one.
        let is_taken = |at: usize| {
            finder.names[at] != feature.name
                && schema.features.iter().any(|other| other.name == finder.names[at])
        };
        let lacking = || {
            Error::data(format!(
                "the model needs a column that is not there: {}",
                finder.lacks(&feature.name)
            ))
        };
        finder.find(&feature.name)?.filter(|&at| !is_taken(at)).ok_or_else(lacking).map(Some)
    };
    let has_no_names = || {
        let is_numbered = |(at, feature): (usize, &Feature)| feature.name == format!("x{at}");
        schema.features.iter().enumerate().all(is_numbered)
            && (schema.target == Schema::UNKNOWN_TARGET || conventions.is_unnamed())
            && schema.features.iter().all(|feature| finder.find(&feature.name) == Ok(None))
    };
    let in_order = match schema.features.iter().map(by_name).collect() {
        Err(_) if has_no_names() => free_columns(table, &finder, schema, options),
        Err(_) if !table.has_header && options.header.is_none() => Err(Error::data(
            "no header names the model's columns; add one, or pass --no-header if they are in the model's order",
        )),
        Err(_) if !table.has_header => columns_as_in_training(table.headings.len(), schema, conventions),
        outcome => return outcome,
    };
    Ok(in_order?.into_iter().map(Some).collect())
}

/// For rows with no header: the features in order, with or without the training table's ids, and perhaps a label.
fn columns_as_in_training(found: usize, schema: &Schema, conventions: &Conventions) -> Result<Vec<usize>> {
    let is_feature = |name: &str| schema.features.iter().any(|feature| feature.name == name);
    let ids: Vec<usize> = conventions.ids().filter(|(name, _)| !is_feature(name)).map(|(_, at)| at).collect();
    let needed = schema.features.len();
    match found.checked_sub(needed) {
        Some(extra) if extra == ids.len() || extra == ids.len() + 1 => {
            Ok((0..found).filter(|at| !ids.contains(at)).take(needed).collect())
        }
        Some(0 | 1) => Ok((0..needed).collect()),
        _ => Err(Error::data(format!(
            "the rows have {}, but the model takes {needed}, and perhaps a label after them",
            counted(found, "cell")
        ))),
    }
}

/// The columns of a model that has no names for them: all that have no other role, less a label at the end.
fn free_columns(
    table: &RawTable<'_>,
    finder: &Finder<'_>,
    schema: &Schema,
    options: &ReadOptions,
) -> Result<Vec<usize>> {
    let usual = if schema.target == Schema::UNKNOWN_TARGET { "class" } else { &schema.target };
    let (needed, label) = (schema.features.len(), finder.find(options.target.as_deref().unwrap_or(usual))?);
    let mut others = finder.all("--ignore", &options.ignore)?;
    others.extend(finder.all("--weight", options.weight.as_slice())?.into_iter().chain(label));
    let is_free = |at: &usize| !others.contains(at) && table.headings[*at].declared != Declared::Index;
    let mut columns: Vec<usize> = (0..table.headings.len()).filter(is_free).collect();
    if !(needed..=needed + usize::from(label.is_none())).contains(&columns.len()) {
        return Err(Error::data(format!(
            "the model takes {} in order, as it has no names for them, but the file has {}; --ignore leaves some out",
            counted(needed, "column"),
            columns.len()
        )));
    }
    columns.truncate(needed);
    Ok(columns)
}
