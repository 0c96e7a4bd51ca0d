//! A model that predicts a number.

use ndarray::Array1;

use crate::data::Input;
use crate::model::Model;
use crate::{Error, Result};

/// A [`Model`] of a numeric target.
#[derive(Clone, Debug)]
pub struct Regressor {
    model: Model,
}

impl Regressor {
    /// Each row's number.
    pub fn predict(&self, rows: &impl Input) -> Result<Array1<f64>> {
        self.model.predict_values(rows).map(Array1::from)
    }

    /// The model, for its size, trees and importances.
    pub fn model(&self) -> &Model {
        &self.model
    }
}

impl TryFrom<Model> for Regressor {
    type Error = Error;

    fn try_from(model: Model) -> Result<Self> {
        model.check_is_regression().map(|()| Self { model })
    }
}
