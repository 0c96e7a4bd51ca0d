//! Arrays in, the caller's own labels out.

use std::collections::BTreeMap;
use std::fmt::Display;

use ndarray::{Array1, Array2, ArrayBase, ArrayView2, Data, Ix2};

use crate::data::{ClassId, Schema, TrainSet, Value, sort_classes};
use crate::model::Model;
use crate::train::{AnyLearner, FitOptions};
use crate::{Error, Result};

/// A [`Model`] that answers with labels of the type that it was fitted on.
#[derive(Clone, Debug)]
pub struct Classifier<L> {
    model: Model,
    classes: Vec<L>,
}

impl<L: Clone + Ord + Display> Classifier<L> {
    pub(crate) fn fit<'a, T: Value>(
        learner: &dyn AnyLearner,
        rows: ArrayView2<'_, T>,
        labels: impl Iterator<Item = &'a L>,
    ) -> Result<Self>
    where
        L: 'a,
    {
        let (mut distinct, mut ids) = (Vec::new(), BTreeMap::new());
        let identify = |label: &'a L| {
            *ids.entry(label).or_insert_with(|| {
                distinct.push(label);
                distinct.len() as ClassId - 1
            })
        };
        let mut labels: Vec<ClassId> = labels.map(identify).collect();
        let mut names = distinct.iter().map(ToString::to_string).collect();
        let positions = sort_classes(&mut names);
        labels.iter_mut().for_each(|label| *label = positions[*label as usize]);
        distinct.sort_by_key(|label| positions[ids[label] as usize]);

        let set = TrainSet::new(Schema::numeric(rows.ncols(), names), rows, &labels, None)?;
        Ok(Self {
            model: learner.fit(&set, &FitOptions::default())?,
            classes: distinct.into_iter().cloned().collect(),
        })
    }

    /// `model`, answering with those of `labels` that are spelled as its classes.
    pub fn from_model(model: Model, labels: impl IntoIterator<Item = L>) -> Result<Self> {
        let mut by_name: BTreeMap<String, L> =
            labels.into_iter().map(|label| (label.to_string(), label)).collect();
        let label = |name: &String| {
            by_name
                .remove(name)
                .ok_or_else(|| Error::usage(format!("no label is given for the class {name:?}")))
        };
        let classes = model.schema().classes.iter().map(label).collect::<Result<_>>()?;
        Ok(Self { model, classes })
    }

    /// Each row's label.
    pub fn predict<T: Value>(&self, rows: &ArrayBase<impl Data<Elem = T>, Ix2>) -> Result<Array1<L>> {
        Ok(self
            .model
            .predict(rows.view())?
            .into_iter()
            .map(|class| self.classes[class as usize].clone())
            .collect())
    }

    /// Each row's probability for each of the [`classes`](Self::classes).
    pub fn predict_proba<T: Value>(&self, rows: &ArrayBase<impl Data<Elem = T>, Ix2>) -> Result<Array2<f64>> {
        self.model.predict_proba(rows.view())
    }

    /// The distinct labels, in the order of the probability columns.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// The model, for its size, trees and importances, and for saving.
    pub fn model(&self) -> &Model {
        &self.model
    }
}
