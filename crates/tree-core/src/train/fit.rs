//! From a learner and a training set to a model: encoding, bagging and out-of-bag accuracy.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::select::have_clean_labels;
use crate::data::{Block, Encoder, Preprocessing, Sample, TrainSet};
use crate::model::{Blend, Model, Scratch};
use crate::train::AnyLearner;
use crate::tree::{AnyTree, most_probable};
use crate::{Cancel, Result, Seed};

/// The circumstances of a fit, as opposed to the learner's parameters.
#[derive(Clone, Debug, Default)]
pub struct FitOptions {
    /// Whether to encode what the learner cannot take.
    pub preprocessing: Preprocessing,
    /// Whether a forest works out its [`Model::out_of_bag_accuracy`].
    pub out_of_bag: bool,
    /// Stops the fit from outside.
    pub cancel: Cancel,
}

impl dyn AnyLearner {
    /// Fits one tree, or a forest if `trees` is set, on the current rayon pool. The number of threads never
    /// changes the model.
    pub fn fit(&self, set: &TrainSet, options: &FitOptions) -> Result<Model> {
        self.check()?;
        let prepared = Prepared::new(self, set, options)?;
        let sample = prepared.sample(self)?;
        let is_clean = have_clean_labels(self, &[self], &sample)?[0];
        prepared.model(self, &sample.with_clean_labels(is_clean), |_, sample| {
            self.finish_any(&self.grow_any(sample)?, sample)
        })
    }
}

/// A training set as one learner's trees see it.
pub(crate) struct Prepared<'a> {
    source: &'a TrainSet,
    encoder: Option<Arc<Encoder>>,
    set: Cow<'a, TrainSet>,
    options: FitOptions,
}

impl<'a> Prepared<'a> {
    pub fn new(learner: &dyn AnyLearner, source: &'a TrainSet, options: &FitOptions) -> Result<Self> {
        let encoder = Encoder::fit(learner.encoding_for(options.preprocessing), source)?.map(Arc::new);
        let set =
            encoder.as_ref().map_or(Cow::Borrowed(source), |encoder| Cow::Owned(encoder.encode(source)));
        Ok(Self { source, encoder, set, options: options.clone() })
    }

    pub fn sample(&self, learner: &dyn AnyLearner) -> Result<Sample<'_>> {
        let common = learner.common();
        Sample::new(&self.set, &common.class_weight, Seed::new(common.seed), self.options.cancel.clone())
    }

    pub fn model(
        &self,
        learner: &dyn AnyLearner,
        sample: &Sample<'_>,
        make_tree: impl Fn(usize, &Sample<'_>) -> Result<Box<dyn AnyTree>> + Sync,
    ) -> Result<Model> {
        let common = learner.common();
        let mut model = Model {
            learner: learner.boxed(),
            schema: Arc::clone(self.source.schema()),
            encoder: self.encoder.clone(),
            blend: (common.blend > 0.0).then(|| Blend::fit(common, sample)),
            trees: per_member(common.trees, sample, make_tree)?.into_iter().map(Arc::from).collect(),
            out_of_bag_accuracy: None,
            missing_spellings: Vec::new(),
        };
        if self.options.out_of_bag && common.trees.is_some() {
            model.out_of_bag_accuracy = out_of_bag_accuracy(&model, sample);
        }
        Ok(model)
    }
}

/// Does `work` on the whole sample, or on a bootstrap of it for each of a forest's `trees`.
pub(crate) fn per_member<T: Send>(
    trees: Option<usize>,
    sample: &Sample<'_>,
    work: impl Fn(usize, &Sample<'_>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let Some(trees) = trees else { return Ok(vec![work(0, sample)?]) };
    let on_bootstrap =
        |member| sample.cancel().check().and_then(|()| work(member, &sample.bootstrap(member)));
    (0..trees).into_par_iter().with_max_len(1).map(on_bootstrap).collect()
}

/// `None` if every member drew every row.
fn out_of_bag_accuracy(model: &Model, sample: &Sample<'_>) -> Option<f64> {
    let (set, n_classes) = (sample.set(), sample.set().n_classes());
    let is_left_out = |member| sample.bootstrap(member).ticks().iter().map(|&ticks| ticks == 0).collect();
    let left_out: Vec<Vec<bool>> = (0..model.trees.len()).into_par_iter().map(is_left_out).collect();
    let judge_block = |rows: &[u32]| {
        let cells: Vec<f64> = rows.iter().flat_map(|&row| set.row(row as usize)).collect();
        let (mut scratch, mut sums) = (Scratch::default(), vec![0.0; rows.len() * n_classes]);
        let mut own = sums.clone();
        for (member, left_out) in left_out.iter().enumerate() {
            own.fill(0.0);
            model.add_probabilities(member, Block::F64(&cells), &mut scratch, &mut own);
            for ((sum, own), &row) in
                sums.chunks_exact_mut(n_classes).zip(own.chunks_exact(n_classes)).zip(rows)
            {
                let counts = f64::from(left_out[row as usize]);
                sum.iter_mut().zip(own).for_each(|(sum, own)| *sum += counts * own);
            }
        }
        let judged = sums.chunks_exact(n_classes).zip(rows).filter(|(sum, _)| sum.iter().any(|&p| p > 0.0));
        judged.fold((0, 0), |(right, all), (sum, &row)| {
            let ticks = sample.ticks()[row as usize];
            (right + ticks * i64::from(most_probable(sum) == set.labels()[row as usize]), all + ticks)
        })
    };
    let blocks = sample.rows().par_chunks(model.block_rows()).map(judge_block);
    let (right, all) = blocks.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    (all > 0).then(|| right as f64 / all as f64)
}
