//! A model that predicts the caller's own labels.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use ndarray::{Array1, Array2};

use crate::data::Input;
use crate::model::Model;
use crate::{Error, Result};

/// A [`Model`] that predicts labels of the type that it was fitted on.
#[derive(Clone, Debug)]
pub struct Classifier<L> {
    model: Model,
    classes: Vec<L>,
}

impl<L: Clone + Display> Classifier<L> {
    /// `model`, predicting those of `labels` that are spelled as its classes.
    pub fn from_model(model: Model, labels: impl IntoIterator<Item = L>) -> Result<Self> {
        let mut by_name: BTreeMap<String, L> =
            labels.into_iter().map(|label| (label.to_string(), label)).collect();
        let label = |name: &String| {
            by_name
                .remove(name)
                .ok_or_else(|| Error::usage(format!("no label is given for the class {name:?}")))
        };
        let classes = model.classes()?.iter().map(label).collect::<Result<_>>()?;
        Ok(Self { model, classes })
    }

    /// Each row's label.
    pub fn predict(&self, rows: &impl Input) -> Result<Array1<L>> {
        Ok(self.model.predict(rows)?.into_iter().map(|class| self.classes[class as usize].clone()).collect())
    }

    /// Each row's probability for each of the [`classes`](Self::classes).
    pub fn predict_proba(&self, rows: &impl Input) -> Result<Array2<f64>> {
        self.model.predict_proba(rows)
    }

    /// The distinct labels, in the order of the probability columns.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// The model, for its size, trees and importances.
    pub fn model(&self) -> &Model {
        &self.model
    }
}

/// The labels are read back from their spellings.
impl<L: FromStr> TryFrom<Model> for Classifier<L> {
    type Error = Error;

    fn try_from(model: Model) -> Result<Self> {
        let label = |name: &String| {
            let wanted = std::any::type_name::<L>();
            name.parse().map_err(|_| {
                Error::model(format!("the class {name:?} is no {wanted}; load the labels as String"))
            })
        };
        let classes = model.classes()?.iter().map(label).collect::<Result<_>>()?;
        Ok(Self { model, classes })
    }
}
