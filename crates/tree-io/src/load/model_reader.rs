//! How a model reads the columns of a later table.

use std::sync::Arc;

use tree_core::{Feature, FeatureKind, Model, Result, Schema};

use crate::column::codes::Codes;
use crate::column::conventions::Conventions;
use crate::column::plan::{Column, Reading};
use crate::column::sample::Sample;
use crate::record::{Declared, RawTable};

/// A model's columns, categories and conventions, prepared once for reading many tables.
pub struct ModelReader {
    pub(super) schema: Schema,
    pub(super) conventions: Conventions,
    /// One per feature, for those with categories.
    codes: Vec<Option<Arc<Codes>>>,
}

impl ModelReader {
    /// Prepares to read tables for `model`.
    pub fn new(model: &Model) -> Self {
        let codes = |feature: &Feature| feature.categories().map(|names| Arc::new(Codes::new(names)));
        let schema = model.schema().clone();
        Self {
            codes: schema.features.iter().map(codes).collect(),
            conventions: Conventions::of(model),
            schema,
        }
    }

    /// Whether a matrix of numbers is already what `model` reads.
    pub fn is_needless(model: &Model) -> bool {
        let conventions = Conventions::of(model);
        model
            .schema()
            .features
            .iter()
            .all(|feature| feature.names().is_none() && !conventions.is_id(&feature.name))
            && conventions.missing.is_empty()
    }

    /// How to read the model's feature at `position` from the table's column `at`.
    pub(super) fn column(
        &self,
        position: usize,
        at: Option<usize>,
        table: &mut RawTable<'_>,
        sample: &Sample,
    ) -> Result<Column> {
        let feature = &self.schema.features[position];
        let Some(at) = at.filter(|_| !self.conventions.is_id(&feature.name)) else {
            return Ok(Column::new(0, &feature.name, Declared::Nothing, Reading::Unread));
        };
        let heading = &table.headings[at];
        let reading = match (&self.codes[position], &feature.kind) {
            (Some(codes), _) => Reading::Codes(Arc::clone(codes)),
            (None, FeatureKind::Ordered(levels)) => {
                Reading::Codes(Arc::new(Codes::ordered(levels, &heading.levels)))
            }
            (None, _) => {
                let (notation, notice) = sample.notation_for(at, heading, feature, &self.conventions)?;
                table.notices.extend(notice);
                Reading::Values(notation)
            }
        };
        Ok(Column::new(at, &feature.name, heading.declared, reading))
    }
}
