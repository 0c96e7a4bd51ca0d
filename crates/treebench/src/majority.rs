//! The baseline that every learner has to beat.

use tree_core::{AnyTree, Criterion, Draft, Learner, Preset, Result, Sample, Shared};

/// Answers every row with the training set's class frequencies.
#[derive(Clone, Debug)]
pub struct Majority {
    shared: Shared,
}

impl Learner for Majority {
    const NAME: &'static str = "majority";
    const ABOUT: &'static str = "the training set's class frequencies, whatever the row";
    type Grown = Draft;

    fn preset(preset: Preset) -> Self {
        Self { shared: Shared::new(preset) }
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn shared_mut(&mut self) -> &mut Shared {
        &mut self.shared
    }

    fn honours(&self, parameter: &str) -> bool {
        parameter == "class_weight"
    }

    fn grow(&self, sample: &Sample<'_>) -> Result<Draft> {
        let mut draft = Draft::default();
        draft.push(sample.class_counts(), None);
        Ok(draft)
    }

    fn finish(&self, draft: &Draft, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        draft.finish(&self.shared, sample, Criterion::Gini)
    }
}
