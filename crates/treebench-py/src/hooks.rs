//! Python code that the hypothesis tree calls as it grows.

use std::sync::{Arc, OnceLock};

use hypothesis_tree::{Epoch, FeatureOrdering, HypothesisTree};
use numpy::ToPyArray;
use pyo3::prelude::*;
use tree_core::ndarray::ArrayView2;
use tree_core::{Error, Learner, Result};

pub type Hooks = (Option<Py<PyAny>>, Option<Py<PyAny>>);
/// The first exception that a hook raised, kept so that the caller gets it with its own type and traceback.
pub type Raised = Arc<OnceLock<PyErr>>;

struct Ordering(Py<PyAny>, Raised);

impl FeatureOrdering for Ordering {
    fn candidate_orderings(
        &self,
        bad: ArrayView2<'_, f32>,
        good: ArrayView2<'_, f32>,
    ) -> Result<Vec<Vec<usize>>> {
        let orders =
            Python::attach(|py| self.0.bind(py).call1((bad.to_pyarray(py), good.to_pyarray(py)))?.extract());
        orders.map_err(|exception| {
            let _ = self.1.set(exception);
            Error::usage("feature_scorer failed")
        })
    }
}

/// `learner` with the hooks that are given, if it is a hypothesis tree.
pub fn attach(
    learner: &dyn Learner,
    (ordering, on_epoch): Hooks,
    raised: &Raised,
) -> Option<Box<dyn Learner>> {
    let mut tree = learner.downcast::<HypothesisTree>()?.clone();
    if let Some(ordering) = ordering {
        tree = tree.feature_ordering(Ordering(ordering, Arc::clone(raised)));
    }
    if let Some(observer) = on_epoch {
        let raised = Arc::clone(raised);
        tree = tree.on_epoch(move |Epoch { index, errors, clusters, .. }| {
            if let Err(exception) = Python::attach(|py| observer.call1(py, (index, errors, clusters))) {
                let _ = raised.set(exception);
            }
        });
    }
    Some(Box::new(tree))
}
