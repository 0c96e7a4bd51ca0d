//! Which column is which.

use foldhash::HashMap;
use tree_core::params::suggestion;
use tree_core::{Error, Result, Schema};

use crate::options::ReadOptions;
use crate::record::{Declared, RawTable};
use crate::value::name::composed;
use crate::wording::{counted, quoted};

/// Finds columns by name: as spelled, or else in another letter case.
pub(crate) struct Finder<'a> {
    names: Vec<&'a str>,
    /// `None` stands for a name that several columns have.
    exact: HashMap<&'a str, Option<usize>>,
    loose: HashMap<String, Option<usize>>,
}

fn loosely(name: &str) -> String {
    composed(name.trim()).to_lowercase()
}

impl<'a> Finder<'a> {
    pub fn new(table: &'a RawTable<'_>) -> Self {
        let names: Vec<&str> = table.headings.iter().map(|heading| &*heading.name).collect();
        let (mut exact, mut loose) = (HashMap::default(), HashMap::default());
        for (at, &name) in names.iter().enumerate() {
            exact.entry(name).and_modify(|only| *only = None).or_insert(Some(at));
            loose.entry(loosely(name)).and_modify(|only| *only = None).or_insert(Some(at));
        }
        Self { names, exact, loose }
    }

    fn find(&self, name: &str) -> Result<Option<usize>> {
        let found = self.exact.get(name).or_else(|| self.loose.get(&loosely(name)));
        let twice = || Error::data(format!("the column {} occurs twice; rename one", quoted(name)));
        found.map(|only| only.ok_or_else(twice)).transpose()
    }

    /// The column that the value of `flag` names.
    fn one(&self, flag: &str, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| Error::usage(format!("{flag}: {}", self.lacks(name))))
    }

    /// The columns that the values of `flag` name. Each value is a name, or names with commas between.
    fn all(&self, flag: &str, values: &[String]) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for value in values {
            let names = if self.find(value)?.is_some() { vec![&**value] } else { value.split(',').collect() };
            for name in names {
                columns.push(self.one(flag, name)?);
            }
        }
        Ok(columns)
    }

    fn lacks(&self, name: &str) -> String {
        let shown: Vec<String> = self.names.iter().take(20).map(|name| quoted(name)).collect();
        let more = if self.names.len() > shown.len() { ", ..." } else { "" };
        let hint = suggestion(name, self.names.iter().copied().filter(|name| name.len() < 200));
        format!("no column is named {}{hint}; the file has {}{more}", quoted(name), shown.join(", "))
    }
}

/// The position of each of a model's columns.
pub(crate) fn model_columns(
    table: &RawTable<'_>,
    schema: &Schema,
    options: &ReadOptions,
) -> Result<Vec<usize>> {
    let (needed, found) = (schema.features.len(), table.headings.len());
    let finder = Finder::new(table);
    let by_name = schema.features.iter().map(|feature| {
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
        finder.find(&feature.name)?.filter(|&at| !is_taken(at)).ok_or_else(lacking)
    });
    match by_name.collect() {
        Err(_) if schema.is_unnamed() && schema.features.iter().all(|f| finder.find(&f.name) == Ok(None)) => {
            columns_in_order(table, &finder, needed, options)
        }
        Err(_) if !table.has_header && options.header.is_none() => Err(Error::data(
            "no header names the model's columns; add one, or pass --no-header if they are in the model's order",
        )),
        Err(_) if !table.has_header && (needed..=needed + 1).contains(&found) => Ok((0..needed).collect()),
        Err(_) if !table.has_header => Err(Error::data(format!(
            "the rows have {}, but the model takes {needed}, and perhaps a label after them",
            counted(found, "cell")
        ))),
        outcome => outcome,
    }
}

/// The columns of a model that has no names for them: all that have no other role, less a label at the end.
fn columns_in_order(
    table: &RawTable<'_>,
    finder: &Finder<'_>,
    needed: usize,
    options: &ReadOptions,
) -> Result<Vec<usize>> {
    let label = finder.find(options.target.as_deref().unwrap_or("class"))?;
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

/// The columns of a labelled table, by position.
pub(crate) struct Roles {
    pub features: Vec<usize>,
    pub label: usize,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    /// Each column's type, as the options or else the file give it.
    pub declared: Vec<Declared>,
    /// Whether the options vouch that the label holds classes.
    pub label_is_vouched: bool,
    pub notices: Vec<String>,
}

impl Roles {
    /// Assigns the roles. With a model's `schema`, the features are the model's.
    pub fn new(table: &RawTable<'_>, options: &ReadOptions, schema: Option<&Schema>) -> Result<Self> {
        let finder = Finder::new(table);
        let optional =
            |flag, name: &Option<String>| name.as_ref().map(|name| finder.one(flag, name)).transpose();
        let (weight, group) = (optional("--weight", &options.weight)?, optional("--group", &options.group)?);
        let target = optional("--target", &options.target)?;
        let categorical = finder.all("--categorical", &options.categorical)?;
        let numeric = finder.all("--numeric", &options.numeric)?;
        let ignored = finder.all("--ignore", &options.ignore)?;
        let clash = |at: usize, roles| {
            Error::usage(format!("column {} cannot be both {roles}", quoted(finder.names[at])))
        };

        let mut declared: Vec<Declared> = table.headings.iter().map(|heading| heading.declared).collect();
        numeric.iter().for_each(|&at| declared[at] = Declared::Numbers);
        for &at in &categorical {
            if numeric.contains(&at) {
                return Err(clash(at, "--categorical and --numeric"));
            }
            declared[at] = Declared::Names;
        }
        let mut is_free: Vec<bool> = declared.iter().map(|&declared| declared != Declared::Index).collect();
        ignored.iter().chain(&weight).chain(&group).for_each(|&at| is_free[at] = false);

        let mut notices = Vec::new();
        if let Some(at) = declared.iter().position(|&declared| declared == Declared::Index) {
            let name = quoted(finder.names[at]);
            notices.push(format!("column {} is an unnamed index, and is left out; --numeric {name} or --categorical {name} keeps it", at + 1));
        }
        let fixed = schema.map(|schema| model_columns(table, schema, options)).transpose()?;
        let naming = schema.filter(|schema| schema.target != Schema::UNKNOWN_TARGET);
        fixed.iter().flatten().filter(|_| naming.is_none()).for_each(|&at| is_free[at] = false);
        let usual = finder.find(naming.map_or("class", |schema| &schema.target))?.filter(|&at| is_free[at]);
        let label = match (target.or(usual), naming) {
            (Some(at), _) => at,
            (None, Some(schema)) if table.has_header => {
                return Err(Error::data(format!(
                    "{}; pass --target if the label has another name",
                    finder.lacks(&schema.target)
                )));
            }
            (None, _) => is_free
                .iter()
                .rposition(|&free| free)
                .ok_or_else(|| Error::data("no column is left for the label"))?,
        };
        if ignored.contains(&label)
            || weight == Some(label)
            || fixed.as_ref().is_some_and(|fixed| fixed.contains(&label))
        {
            return Err(clash(label, "the label and a feature, the weight or ignored"));
        }
        if target.is_none() {
            let why = if usual.is_some() { "" } else { ", the last column; --target names another" };
            notices.push(format!("the label is {}{why}", quoted(finder.names[label])));
        }
        is_free[label] = false;
        let features: Vec<usize> =
            fixed.unwrap_or_else(|| (0..is_free.len()).filter(|&at| is_free[at]).collect());
        if finder.names.len() == 1 {
            return Err(Error::data(
                "there is only one column, and a feature is needed beside the label; if cells were not split, pass --delimiter",
            ));
        }
        tree_core::limits::COLUMNS.check(features.len())?;
        let label_is_vouched = declared[label] == Declared::Names || schema.is_some();
        Ok(Self { features, label, weight, group, declared, label_is_vouched, notices })
    }
}
