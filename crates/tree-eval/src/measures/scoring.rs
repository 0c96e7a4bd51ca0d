//! What the measures of classes are told, beside the predictions.

use tree_core::data::ClassId;
use tree_core::model::CostMatrix;
use tree_core::params::{Costs, Setting};
use tree_core::{Error, Result};

/// The most classes that an error lists.
const CLASSES_NAMED: usize = 20;

/// Which class matters, and what mistakes cost. Neither changes a prediction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scoring {
    /// The class that precision and recall are about. By default it is the second of two, and more classes have none.
    pub positive: Option<ClassId>,
    /// The prices of the measure `cost`; by default the model's own, if it has any.
    pub costs: Option<CostMatrix>,
}

impl Scoring {
    /// Finds `positive` among `classes`, and reads `costs` as a learner's parameter of that name is spelled.
    pub fn new(classes: &[String], positive: Option<&str>, costs: Option<&str>) -> Result<Self> {
        if classes.is_empty() && positive.or(costs).is_some() {
            return Err(Error::usage("the label is a number, which has no positive class and no costs"));
        }
        let position = |name: &str| {
            classes.iter().position(|class| class == name).map(|at| at as ClassId).ok_or_else(|| {
                let some = &classes[..classes.len().min(CLASSES_NAMED)];
                Error::usage(format!("there is no class {name:?} to be the positive one; there are {some:?}"))
            })
        };
        let matrix = |text: &str| {
            let mut costs = Costs::default();
            costs.read(text).map_err(|expected| Error::usage(format!("costs={text}: use {expected}")))?;
            CostMatrix::new(&costs, classes)
        };
        Ok(Self { positive: positive.map(position).transpose()?, costs: costs.map(matrix).transpose()? })
    }
}
