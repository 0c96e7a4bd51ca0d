//! Which column is which.

use tree_core::{Error, Model, Result, Schema};

use super::conventions::Conventions;
use super::finder::{Finder, model_columns};
use crate::options::ReadOptions;
use crate::record::{Declared, RawTable};
use crate::wording::quoted;

/// The columns of a table for training, by position.
pub(crate) struct Roles {
    /// `None` is an id column that a model never reads.
    pub features: Vec<Option<usize>>,
    pub label: Option<usize>,
    /// Whether the label is the last column for want of a better guess.
    pub label_is_guessed: bool,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    /// Each column's type, as the options or else the file give it.
    pub declared: Vec<Declared>,
    /// Whether the options name each column as a feature, so that it stays even if it is an id.
    pub is_kept: Vec<bool>,
    pub notices: Vec<String>,
}

impl Roles {
    /// Assigns the roles. With a `model`, the features are the model's.
    pub fn new(
        table: &RawTable<'_>,
        options: &ReadOptions,
        model: Option<&Model>,
        has_label: bool,
    ) -> Result<Self> {
        let finder = Finder::new(table);
        let mut roles = Self::by_options(table, &finder, options)?;
        let ignored = finder.all("--ignore", &options.ignore)?;
        let mut is_free: Vec<bool> =
            roles.declared.iter().map(|&declared| declared != Declared::Index).collect();
        ignored.iter().chain(&roles.weight).chain(&roles.group).for_each(|&at| is_free[at] = false);

        let fixed = model.map(|model| model_columns(table, model.schema(), &Conventions::of(model), options));
        let fixed = fixed.transpose()?;
        if has_label {
            let known_name =
                model.map(|model| &*model.schema().target).filter(|name| *name != Schema::UNKNOWN_TARGET);
            fixed
                .iter()
                .flatten()
                .flatten()
                .filter(|_| known_name.is_none())
                .for_each(|&at| is_free[at] = false);
            let label = match roles.label {
                Some(given) => given,
                None => roles.guess_label(table, &finder, known_name, &is_free)?,
            };
            let is_feature = fixed.as_ref().is_some_and(|fixed| fixed.contains(&Some(label)));
            if is_feature || ignored.contains(&label) || roles.weight == Some(label) {
                return Err(clash(&finder, label, "the label and a feature, the weight or ignored"));
            }
            if finder.names.len() == 1 {
                return Err(Error::data(
                    "there is only one column, and a feature is needed beside the label; if cells were not split, pass --delimiter",
                ));
            }
            (roles.label, is_free[label]) = (Some(label), false);
        }
        roles.features =
            fixed.unwrap_or_else(|| (0..is_free.len()).filter(|&at| is_free[at]).map(Some).collect());
        tree_core::limits::COLUMNS.check(roles.features.len())?;
        Ok(roles)
    }

    /// The roles and types that the options give.
    fn by_options(table: &RawTable<'_>, finder: &Finder<'_>, options: &ReadOptions) -> Result<Self> {
        let one = |flag, name: &Option<String>| name.as_ref().map(|name| finder.one(flag, name)).transpose();
        let (weight, group) = (one("--weight", &options.weight)?, one("--group", &options.group)?);
        let label = one("--target", &options.target)?;
        let mut declared: Vec<Declared> = table.headings.iter().map(|heading| heading.declared).collect();
        let mut is_kept = vec![false; declared.len()];
        for at in finder.all("--keep", &options.keep)?.into_iter().chain(label) {
            is_kept[at] = true;
            if declared[at] == Declared::Index {
                declared[at] = Declared::Nothing;
            }
        }
        let numeric = finder.all("--numeric", &options.numeric)?;
        numeric.iter().for_each(|&at| (declared[at], is_kept[at]) = (Declared::Numbers, true));
        for at in finder.all("--categorical", &options.categorical)? {
            if numeric.contains(&at) {
                return Err(clash(finder, at, "--categorical and --numeric"));
            }
            (declared[at], is_kept[at]) = (Declared::Names, true);
        }
        let indexes = (0..declared.len()).filter(|&at| declared[at] == Declared::Index);
        let notice = |at: usize| {
            let name = quoted(finder.names[at]);
            format!("column {} is the table's index, and is left out; --keep {name} keeps it", at + 1)
        };
        let notices = indexes.filter(|&at| Some(at) != group && Some(at) != weight).map(notice).collect();
        Ok(Self {
            features: Vec::new(),
            label,
            label_is_guessed: false,
            weight,
            group,
            declared,
            is_kept,
            notices,
        })
    }

    /// The column with the name that a model knows, else the one named `class`, else the last that is free.
    fn guess_label(
        &mut self,
        table: &RawTable<'_>,
        finder: &Finder<'_>,
        known_name: Option<&str>,
        is_free: &[bool],
    ) -> Result<usize> {
        let named = finder.find(known_name.unwrap_or("class"))?.filter(|&at| is_free[at]);
        if let Some(name) = known_name.filter(|_| named.is_none() && table.has_header) {
            return Err(Error::data(format!(
                "{}; pass --target if the label has another name",
                finder.lacks(name)
            )));
        }
        let last = || is_free.iter().rposition(|&free| free);
        let label = named.or_else(last).ok_or_else(|| Error::data("no column is left for the label"))?;
        self.label_is_guessed = named.is_none();
        let why = if self.label_is_guessed { ", the last column; --target names another" } else { "" };
        self.notices.push(format!("the label is {}{why}", quoted(finder.names[label])));
        Ok(label)
    }
}

fn clash(finder: &Finder<'_>, at: usize, roles: &str) -> Error {
    Error::usage(format!("column {} cannot be both {roles}", quoted(finder.names[at])))
}
