//! From the caller's category codes to those that trees see.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::data::{Column, Feature, UNSEEN};

/// So few categories cannot memorise much, and every way of grouping them can be tried.
pub const FEW_CATEGORIES: usize = 8;

/// In how many directions rows vary whose classes have these `shares`: the effective number of classes, less one. It is
/// at least 1, as for numbers, which have no shares.
pub fn directions(shares: impl Iterator<Item = f64>) -> f64 {
    let alike: f64 = shares.map(|share| share * share).sum();
    if alike > 0.0 { (alike.recip() - 1.0).max(1.0) } else { 1.0 }
}

/// The categories that training met in one column, by the caller's codes. Model files hold these.
///
/// Trees see the `kept` ones numbered in the order of their names, so the caller's order cannot change a model. A
/// category with a single row is no evidence of anything. All such become one more category, which new ones join.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CategoryLists {
    kept: Vec<u32>,
    pooled: Vec<u32>,
}

impl CategoryLists {
    /// `None` if the trees can take the column as it is. `independent_rows` is asked only if pooling could apply.
    pub(super) fn fit<'a>(
        names: &[String],
        column: &Column,
        independent_rows: Option<&dyn Fn() -> &'a [i64]>,
    ) -> Option<Self> {
        let independent_rows = independent_rows.filter(|_| column.values().len() > FEW_CATEGORIES);
        let evidence = independent_rows.map(|rows| column.weight_per_code(rows()));
        let (mut kept, mut pooled) = (Vec::new(), Vec::new());
        for (rank, &code) in column.values().iter().enumerate() {
            let is_rare = evidence.as_ref().is_some_and(|rows| rows[rank] < 2);
            if is_rare { &mut pooled } else { &mut kept }.push(code as u32);
        }
        let is_sorted = kept.is_sorted_by_key(|&code| &names[code as usize]);
        kept.sort_by_key(|&code| &names[code as usize]);
        (!is_sorted || kept.len() < names.len()).then_some(Self { kept, pooled })
    }
}

/// The renumbering of one categorical column.
#[derive(Clone, Debug, PartialEq)]
pub struct CategoryMap {
    pub(super) lists: CategoryLists,
    /// The trees' code for each of the caller's; `None` if training did not meet it.
    codes: Vec<Option<u32>>,
}

impl CategoryMap {
    /// The map and the column that it makes; `None` if the lists do not suit `source`.
    pub(super) fn new(lists: CategoryLists, source: &Feature) -> Option<(Self, Feature)> {
        let names = source.categories()?;
        let mut codes = vec![None; names.len()];
        let pooled = lists.pooled.iter().zip(std::iter::repeat(lists.kept.len() as u32));
        for (&given, own) in lists.kept.iter().zip(0..).chain(pooled) {
            if codes.get_mut(given as usize)?.replace(own).is_some() {
                return None;
            }
        }
        let kept = lists.kept.iter().map(|&code| names[code as usize].clone()).collect();
        let names = if lists.pooled.is_empty() { kept } else { with_own_name(kept, "(rare)") };
        Some((Self { lists, codes }, Feature::categorical(&source.name, names)))
    }

    /// The caller's code of each category that the trees tell apart, in the trees' order.
    pub fn kept(&self) -> &[u32] {
        &self.lists.kept
    }

    /// The trees' code for the rare and the new categories, if any were pooled.
    pub fn pool(&self) -> Option<u32> {
        (!self.lists.pooled.is_empty()).then_some(self.lists.kept.len() as u32)
    }

    /// The trees' code for a cell, if training met its category.
    pub(crate) fn code(&self, cell: f64) -> Option<u32> {
        *self.codes.get(cell as usize).filter(|_| cell >= 0.0 && cell.fract() == 0.0)?
    }

    pub(super) fn apply(&self, cell: f64) -> f64 {
        if cell.is_nan() { cell } else { self.code(cell).or(self.pool()).map_or(UNSEEN, f64::from) }
    }
}

/// `names` and one more: `name`, in as many brackets as it takes to differ from them.
pub(super) fn with_own_name(mut names: Vec<String>, name: &str) -> Vec<String> {
    let (taken, mut name): (HashSet<&String>, _) = (names.iter().collect(), name.to_owned());
    while taken.contains(&name) {
        name = format!("({name})");
    }
    names.push(name);
    names
}
