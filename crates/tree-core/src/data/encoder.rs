//! From the columns that the caller gives to those that trees see. Everything is fitted on training rows.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::categories::CategoryLists;
use super::weights::FixedPoint;

use crate::data::{CategoryMap, Change, Columns, Copies, Encoding, Feature, Recipe, Schema, TrainSet};
use crate::{Error, Result};

/// An [`Encoding`] fitted to a training set. It first renumbers categories, and then follows its recipes.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    /// One slot per source column.
    maps: Vec<Option<CategoryMap>>,
    recipes: Vec<Recipe>,
    schema: Schema,
}

impl Encoder {
    /// Fits `encoding` to `set`, and returns the prepared columns too. There is no encoder if nothing has to change.
    pub fn fit(encoding: Encoding, set: &TrainSet) -> Result<(Option<Self>, Columns)> {
        let (schema, columns) = (set.schema(), set.columns());
        let independent_rows = LazyCell::new(|| {
            let weights =
                set.weights().map_or_else(|| FixedPoint::ones(set.n_rows()), FixedPoint::relative).values;
            Copies::find(columns, set.target(), &weights).independent_rows(&weights)
        });
        let evidence: &dyn Fn() -> _ = &|| independent_rows.as_slice();
        let lists_of = |(at, feature): (usize, &Feature)| {
            let evidence = encoding.pool_rare_categories.then_some(evidence);
            Some((at, CategoryLists::fit(feature.categories()?, columns.get(at), evidence)?))
        };
        let lists: Vec<_> = schema.features.iter().enumerate().filter_map(lists_of).collect();
        let renumbering = Self::new(lists.clone(), None, schema)?;
        let renumbered =
            renumbering.as_ref().map_or_else(|| columns.clone(), |encoder| encoder.encode(columns));
        match encoding.recipes(set, &renumbered)? {
            None => Ok((renumbering, renumbered)),
            recipes => {
                let encoder = Self::new(lists, recipes, schema)?;
                let prepared = encoder.as_ref().map_or(renumbered, |encoder| encoder.encode(columns));
                Ok((encoder, prepared))
            }
        }
    }

    /// Checks the parts, which may come from a file. `None` if there are none.
    pub(crate) fn new(
        lists: Vec<(usize, CategoryLists)>,
        recipes: Option<Vec<Recipe>>,
        input: &Schema,
    ) -> Result<Option<Self>> {
        if lists.is_empty() && recipes.is_none() {
            return Ok(None);
        }
        let misfit = || Error::model("the encoding does not fit the model's columns");
        let recipes = recipes.unwrap_or_else(|| (0..input.features.len()).map(Recipe::keep).collect());
        if !lists.is_sorted_by(|a, b| a.0 < b.0) || !recipes.is_sorted_by(|a, b| b.may_follow(a)) {
            return Err(misfit());
        }
        let (mut maps, mut sources) = (vec![None; input.features.len()], input.features.clone());
        for (source, lists) in lists {
            let (map, feature) =
                sources.get(source).and_then(|own| CategoryMap::new(lists, own)).ok_or_else(misfit)?;
            (maps[source], sources[source]) = (Some(map), feature);
        }
        let features: Option<Vec<Feature>> = recipes.iter().map(|recipe| recipe.feature(&sources)).collect();
        let mut features = features.ok_or_else(misfit)?;
        let mut names = HashSet::new();
        for (at, feature) in features.iter_mut().enumerate() {
            while !names.insert(feature.name.clone()) {
                feature.name = format!("{} #{at}", feature.name);
            }
        }
        let schema = Schema { features, target: input.target.clone(), classes: input.classes.clone() };
        schema.check()?;
        Ok(Some(Self { maps, recipes, schema }))
    }

    /// What [`new`](Self::new) takes.
    #[cfg(feature = "persist")]
    pub(crate) fn parts(&self) -> (Vec<(usize, CategoryLists)>, Option<Vec<Recipe>>) {
        let lists =
            self.maps.iter().enumerate().filter_map(|(at, map)| Some((at, map.as_ref()?.lists.clone())));
        (lists.collect(), Some(self.recipes.clone()))
    }

    /// The same encoder for a model with other classes.
    pub(crate) fn with_classes(&self, classes: Vec<String>) -> Self {
        Self { schema: Schema { classes, ..self.schema.clone() }, ..self.clone() }
    }

    /// The prepared columns. Bins are named by their intervals, and indicators as `column=category`.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The source column of a prepared one.
    pub fn source(&self, feature: usize) -> usize {
        self.recipes[feature].source
    }

    /// How a source column's categories are renumbered, if they are.
    pub fn category_map(&self, source: usize) -> Option<&CategoryMap> {
        self.maps[source].as_ref()
    }

    /// How a prepared column is made, once categories are renumbered.
    pub fn recipe(&self, feature: usize) -> &Recipe {
        &self.recipes[feature]
    }

    /// One cell of a prepared column, from the cell of its source.
    pub fn encode_cell(&self, feature: usize, cell: f64) -> f64 {
        let recipe = &self.recipes[feature];
        recipe.apply(self.maps[recipe.source].as_ref().map_or(cell, |map| map.apply(cell)))
    }

    /// The steps taken, in words. Renumbering is not one.
    pub fn steps(&self) -> Vec<&'static str> {
        let mut steps = Vec::new();
        steps
            .extend(self.maps.iter().flatten().find_map(CategoryMap::pool).map(|_| "rare categories pooled"));
        for recipe in &self.recipes {
            steps.extend(recipe.fill.map(|_| "median for missing numbers"));
            steps.extend(match recipe.change {
                Change::Keep => None,
                Change::Standardize { .. } => Some("standardized numbers"),
                Change::Bin { .. } => Some("binned numbers"),
                Change::MissingCategory(_) => Some("a category for missing values"),
                Change::Indicate(_) => Some("one-hot categories"),
            });
        }
        steps.sort_unstable();
        steps.dedup();
        steps
    }

    /// Prepares one row, whose cells `cell` gives.
    pub fn encode_row(&self, cell: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        (0..self.recipes.len()).map(move |feature| self.encode_cell(feature, cell(self.source(feature))))
    }

    fn encode(&self, columns: &Columns) -> Columns {
        let prepare = |(at, (recipe, feature)): (usize, (&Recipe, &Feature))| {
            let source = columns.get(recipe.source);
            let fills_nothing = recipe.fill.is_none() || !source.has_missing();
            if recipe.change == Change::Keep && fills_nothing && self.maps[recipe.source].is_none() {
                return Arc::clone(source);
            }
            let column = source.map(|cell| self.encode_cell(at, cell));
            Arc::new(match feature.categories() {
                Some(names) => column.with_all_categories(names.len()),
                None => column,
            })
        };
        let features = &self.schema.features;
        columns.replaced(features, self.recipes.iter().zip(features).enumerate().map(prepare).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Dataset, Table, UNSEEN};

    fn recipe(source: usize, change: Change) -> Recipe {
        Recipe { source, fill: None, change }
    }

    #[test]
    fn recipes_cannot_copy_a_column_again_and_again() {
        let schema = Schema::with_features(vec![Feature::categorical("c", ["a", "b"])], vec![]);
        let encoder =
            |recipes: [Change; 2]| Encoder::new(vec![], Some(recipes.map(|c| recipe(0, c)).into()), &schema);
        assert!(encoder([Change::Indicate(0), Change::Indicate(1)]).is_ok());
        assert!(encoder([Change::Indicate(1), Change::Indicate(1)]).is_err());
        assert!(encoder([Change::Keep, Change::MissingCategory(2)]).is_err());
    }

    #[test]
    fn prepared_names_are_distinct_and_stay_short() {
        let long = "n".repeat(50_000);
        let column =
            |at: usize| Feature::categorical(format!("{long}{at}"), (0..500).map(|code| code.to_string()));
        let schema = Schema::with_features((0..3).map(column).collect(), vec![]);
        let recipes = (0..1500).map(|at| recipe(at / 500, Change::Indicate(at as u32 % 500))).collect();
        let encoder = Encoder::new(vec![], Some(recipes), &schema).unwrap().unwrap();
        assert!(encoder.schema().features.iter().all(|feature| feature.name.len() < 120));
    }

    #[test]
    fn one_off_categories_are_pooled_with_new_ones() {
        let names = ["z", "z", "y", "y", "a", "b", "c", "d", "e", "f", "g"];
        let table = Table::new().column("c", names).unwrap().column("x", 0..11).unwrap();
        let set = Dataset::from_numbers(&table, vec![0.0; 11], None).unwrap().train_set().unwrap();
        let pooling = Encoding { pool_rare_categories: true, ..Encoding::default() };
        let encoder = Encoder::fit(pooling, &set).unwrap().0.unwrap();
        assert_eq!(encoder.schema().features[0].categories().unwrap(), ["y", "z", "(rare)"]);
        assert_eq!([0.0, 1.0, 2.0, UNSEEN].map(|cell| encoder.encode_cell(0, cell)), [1.0, 0.0, 2.0, 2.0]);
    }
}
