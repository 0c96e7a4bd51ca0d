//! The fit sequence, from learners and a training set to models. A lone learner is a group of one.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::distil::{self, Distiller};
use super::held_out::HeldOut;
use super::select::{self, Scales, Strengths, ValidationTree};
use super::validation::{Dealer, Fold};
use super::{bagging, boosting};
use crate::data::{Dataset, Encoder, Preprocessing, Sample, Schema, Target, TrainSet, Value};
use crate::internal::Pool;
use crate::model::{Blend, Combination, Model, OperatingPoint, Origin};
use crate::params::{AutoOr, Ensemble, Preset, RegularisationParams};
use crate::train::{Grown, GrowthLimits, LeafCost, Learner, Progress, Pruner, Workspace};
use crate::tree::{AnyTree, Router, UnprunedTree, check_shape};
use crate::{Cancel, Error, Result};

/// A table with no more classes than this is quick to fit, however few rows each has.
const MOST_LONE_CLASSES: usize = 200;

/// The circumstances of a fit, as opposed to the learner's parameters.
#[derive(Clone, Debug, Default)]
pub struct FitOptions {
    /// Whether to encode what the learner cannot take.
    pub preprocessing: Preprocessing,
    /// Whether a forest works out its [`Model::out_of_bag_accuracy`] or [`Model::out_of_bag_r2`].
    pub out_of_bag: bool,
    /// Stops the fit from outside.
    pub cancel: Cancel,
    /// Counts the trees as they are grown.
    pub progress: Progress,
}

impl dyn Learner {
    /// Fits a model on the current rayon pool. The number of threads never changes it.
    pub fn train(&self, set: &TrainSet, options: &FitOptions) -> Result<Model> {
        self.validate()?;
        let mut fitted = None;
        let origin = self.origin(set.schema().is_regression()).into();
        train_together(&[self], &[origin], set, options, &mut |_, model| {
            fitted = Some(model);
            Ok(())
        })?;
        Ok(fitted.expect("each learner gets a model"))
    }

    /// The training set of `data`, for this learner alone. It gives the same model as [`Dataset::train_set`], which serves
    /// any learner, but in less time and memory if this one only needs bins.
    pub fn prepare(&self, data: &Dataset) -> Result<TrainSet> {
        data.binned_train_set(self.bins())
    }

    /// The same for rows that are read in place; see [`TrainSet::new`].
    pub fn prepare_rows<T: Value>(
        &self,
        schema: Schema,
        rows: ArrayView2<'_, T>,
        target: Target,
        weights: Option<Vec<f64>>,
    ) -> Result<TrainSet> {
        TrainSet::binned(schema, rows, (target, weights), self.bins())
    }

    /// The most bins per numeric column, if it reads no more than those.
    fn bins(&self) -> Option<usize> {
        let max_bins = self.common().ensemble.boosting.max_bins.filter(|&bins| bins >= 2);
        max_bins.filter(|_| {
            self.common().ensemble.kind() == Ensemble::Boosting
                && self.boxed().parameters().boosting.max_bins.is_active
        })
    }
}

/// Fits `learners`, which grow alike, and hands each one's position and model to `take`.
pub(super) fn train_together(
    learners: &[&dyn Learner],
    origins: &[Arc<Origin>],
    set: &TrainSet,
    options: &FitOptions,
    take: &mut dyn FnMut(usize, Model) -> Result<()>,
) -> Result<()> {
    let grower = learners[0];
    check_target(grower, set)?;
    let point_of = |origin: &Arc<Origin>| OperatingPoint::of(&origin.full_spec, &set.schema().classes);
    let mut operating_points: Vec<_> = origins.iter().map(point_of).collect::<Result<_>>()?;
    let set = &set.with_bins(grower.bins());
    let (encoder, columns) = Encoder::fit(grower.encoding(options.preprocessing), set)?;
    let (sample, copies) = Sample::with_copies(set, &columns, grower.common(), options.cancel.clone())?;
    let dealer = copies.map_or_else(OnceLock::new, |copies| Dealer::new(set, &sample, Some(copies)).into());
    let fit = Fit {
        learners,
        set,
        scales: Scales::of(&sample),
        sample,
        dealer,
        workspaces: Pool::default(),
        progress: &options.progress,
    };

    let encoder = encoder.map(Arc::new);
    let mut assemble = |member: usize, trees: Vec<Arc<dyn AnyTree>>, combination: Combination| {
        let (learner, n_trees) = (learners[member], trees.len());
        let mut model = Model::new(Arc::clone(&origins[member]), Arc::clone(set.schema()), trees);
        (model.encoder, model.combination) = (encoder.clone(), combination);
        model.set_weight_scale(fit.sample.weight_scale());
        model.operating_point = operating_points[member].take();
        model.blend = Some(learner.common().blend)
            .filter(|&width| width > 0.0)
            .map(|width| Blend::fit(width, &fit.sample, n_trees));
        if options.out_of_bag && matches!(learner.common().ensemble.kind(), Ensemble::Bagging { .. }) {
            model.out_of_bag_score = bagging::out_of_bag_score(&model, &fit.sample, |tree| fit.bag(tree));
        }
        take(member, model)
    };
    match grower.common().ensemble.kind() {
        Ensemble::Single if grower.common().distillation.is_on() => {
            fit.distilled_trees(&mut |member, trees| assemble(member, trees, Combination::default()))
        }
        Ensemble::Single => {
            fit.single_trees(&mut |member, trees| assemble(member, trees, Combination::default()))
        }
        Ensemble::Bagging { trees } => {
            fit.forests(trees, &mut |member, trees| assemble(member, trees, Combination::default()))
        }
        Ensemble::Boosting => boosting::boost(
            learners,
            (set.schema(), &fit.sample),
            &|| fit.dealer(),
            fit.progress,
            &mut assemble,
        ),
    }
}

fn check_target(learner: &dyn Learner, set: &TrainSet) -> Result<()> {
    if set.schema().is_regression() && !learner.abilities().regression {
        let spec = learner.spec();
        return Err(Error::usage(format!(
            "{spec} only classifies, but the target is a number; use its default preset"
        )));
    }
    if let (Target::Classes(labels), Preset::Default) = (set.target(), learner.common().preset) {
        let mut is_present = vec![false; set.schema().classes.len()];
        labels.iter().for_each(|&label| is_present[label as usize] = true);
        let (n_classes, n_rows) =
            (is_present.into_iter().filter(|&is_present| is_present).count(), labels.len());
        if n_classes > MOST_LONE_CLASSES && 10 * n_classes > 9 * n_rows {
            return Err(Error::data(format!(
                "{:?} has {n_classes} classes in {n_rows} rows, so nearly every row is its own class; \
                 choose another label, or fit it as a number",
                set.schema().target
            )));
        }
    }
    Ok(())
}

/// Takes a learner's position and its trees.
type Assemble<'a> = dyn FnMut(usize, Vec<Arc<dyn AnyTree>>) -> Result<()> + 'a;

struct Fit<'a> {
    learners: &'a [&'a dyn Learner],
    set: &'a TrainSet,
    sample: Sample<'a>,
    scales: Scales,
    dealer: OnceLock<Dealer<'a>>,
    workspaces: Pool<Workspace>,
    progress: &'a Progress,
}

impl<'a> Fit<'a> {
    fn single_trees(&self, assemble: &mut Assemble<'_>) -> Result<()> {
        let strengths = self.choose_strengths()?;
        let mut grown = Some(self.grow(&self.sample, Some(&strengths), 1)?);
        for (member, (&learner, &strengths)) in self.learners.iter().zip(&strengths).enumerate() {
            let is_last = member + 1 == self.learners.len();
            let grown =
                if is_last { grown.take().map(Cow::Owned) } else { grown.as_ref().map(Cow::Borrowed) };
            assemble(
                member,
                grown
                    .into_iter()
                    .map(|grown| self.build(learner, grown, &self.sample, strengths))
                    .collect::<Result<_>>()?,
            )?;
        }
        Ok(())
    }

    fn distilled_trees(&self, assemble: &mut Assemble<'_>) -> Result<()> {
        let mut distiller = Distiller::new(self.learners[0], self.set, &self.sample, self.dealer())?;
        if !distiller.has_teacher() && distil::width(self.learners[0], &self.sample) == 1 {
            return self.single_trees(assemble);
        }
        // Greedy trees are enough to choose the strengths on, and a teacher's tree needs none.
        let strengths = if distiller.has_teacher() { Vec::new() } else { self.choose_strengths()? };
        for (member, &learner) in self.learners.iter().enumerate() {
            let tree = match strengths.get(member) {
                Some(&strengths) => {
                    let grown = Cow::Owned(distiller.searched_tree(learner)?.into());
                    self.build(learner, grown, &self.sample, strengths)?
                }
                None => distiller.taught_tree(learner)?,
            };
            assemble(member, vec![tree])?;
        }
        Ok(())
    }

    /// Each learner's `prune` and `shrink` as numbers. Validation trees are grown only if some learner needs them.
    fn choose_strengths(&self) -> Result<Vec<Strengths>> {
        let validation_tree = |Fold { train, held_out }: Fold<'a>, n_folds| {
            let Grown::Unpruned(tree) = self.grow(&train, None, n_folds)? else { return Ok(None) };
            Ok(Some(ValidationTree { held_out: HeldOut::new(&tree, &held_out), train, tree: *tree }))
        };
        let is_automatic = |learner: &&dyn Learner| {
            let RegularisationParams { prune, shrink, .. } = learner.regularisation();
            prune == AutoOr::Auto || shrink == AutoOr::Auto
        };
        let folds = if self.learners.iter().any(is_automatic) { self.dealer().folds() } else { Vec::new() };
        let n_folds = folds.len();
        let folds: Vec<_> =
            folds.into_par_iter().map(|fold| validation_tree(fold, n_folds)).collect::<Result<_>>()?;
        let folds: Vec<_> = folds.into_iter().flatten().collect();
        let choose = |learner: &&dyn Learner| {
            let params = learner.regularisation();
            let fixed = self.scales.fixed(&params);
            match is_automatic(learner) {
                true => select::choose(&params, &self.scales, &folds, |tree, sample| {
                    cut_back(*learner, tree, sample, fixed)
                }),
                false => fixed,
            }
        };
        Ok(self.learners.iter().map(choose).collect())
    }

    fn forests(&self, n_trees: usize, assemble: &mut Assemble<'_>) -> Result<()> {
        let members = || (0..n_trees).into_par_iter().with_max_len(1);
        // A lone forest with nothing to choose need not hold all its unpruned trees at once.
        if let &[learner] = self.learners
            && learner.regularisation().shrink != AutoOr::Auto
        {
            let strengths = self.scales.fixed(&learner.regularisation());
            let tree = |bag: Sample<'_>| {
                self.build(learner, Cow::Owned(self.grow(&bag, None, n_trees)?), &bag, strengths)
            };
            return assemble(0, members().map(|at| tree(self.bag(at))).collect::<Result<_>>()?);
        }
        let mut grown: Vec<Grown> =
            members().map(|tree| self.grow(&self.bag(tree), None, n_trees)).collect::<Result<_>>()?;
        for (member, &learner) in self.learners.iter().enumerate() {
            // A forest's members are pruned only if that is asked for: averaging does the same work better.
            let params = learner.regularisation();
            let mut strengths = self.scales.fixed(&params);
            if params.shrink == AutoOr::Auto {
                strengths.shrink = self.forest_shrink(learner, strengths, &grown)?;
            }
            let build = |(tree, grown)| self.build(learner, grown, &self.bag(tree), strengths);
            let trees = match member + 1 == self.learners.len() {
                true => members()
                    .zip(std::mem::take(&mut grown).into_par_iter().map(Cow::Owned))
                    .map(build)
                    .collect(),
                false => members().zip(grown.par_iter().map(Cow::Borrowed)).map(build).collect::<Result<_>>(),
            };
            assemble(member, trees?)?;
        }
        Ok(())
    }

    /// Chosen on the rows that members left out or, if rows have times, on the latest, by a forest of the earlier ones.
    fn forest_shrink(&self, learner: &dyn Learner, strengths: Strengths, members: &[Grown]) -> Result<f64> {
        let choose = |members: &[Grown],
                      checked: (&Sample<'a>, &Dealer<'a>),
                      bag: &(dyn Fn(usize) -> Sample<'a> + Sync)| {
            let pruned = |at: usize| {
                let (Grown::Unpruned(tree), bag) = (&members[at], bag(at)) else { return None };
                let pruned = cut_back(learner, tree, &bag, strengths)
                    .apply()
                    .map_or(Cow::Borrowed(&**tree), Cow::Owned);
                Some((bag, pruned))
            };
            bagging::choose_shrink(&learner.regularisation(), &self.scales, checked, members.len(), pruned)
        };
        let Some(Fold { train, held_out }) = self.dealer().fold_by_time() else {
            return Ok(choose(members, (&self.sample, self.dealer()), &|at| self.bag(at)));
        };
        let (dealer, n_trees) = (self.dealer().of_part(&train), members.len().min(bagging::TRIAL_TREES));
        let bag = |at| bagging::poisson_bootstrap(&train, &dealer, at);
        let earlier: Vec<_> = (0..n_trees)
            .into_par_iter()
            .map(|at| self.grow(&bag(at), None, n_trees))
            .collect::<Result<_>>()?;
        Ok(choose(&earlier, (&held_out, &self.dealer().of_part(&held_out)), &bag))
    }

    fn dealer(&self) -> &Dealer<'a> {
        self.dealer.get_or_init(|| Dealer::new(self.set, &self.sample, None))
    }

    /// The sample of one of a forest's trees.
    fn bag(&self, tree: usize) -> Sample<'a> {
        match self.sample.has_relative_weights() {
            true => bagging::poisson_bootstrap(&self.sample, self.dealer(), tree),
            false => bagging::bootstrap(&self.sample, tree),
        }
    }

    /// Grows a tree that can be cut back for every learner, knowing their `strengths` if those are chosen yet.
    fn grow(
        &self,
        sample: &Sample<'_>,
        strengths: Option<&[Strengths]>,
        concurrent_trees: usize,
    ) -> Result<Grown> {
        sample.cancel().check()?;
        let limits_of = |(member, learner): (usize, &&dyn Learner)| {
            // Other pruning comes first, and would see a different tree.
            let params = learner.regularisation();
            let is_only_pruning = params.prune == AutoOr::Auto && params.max_size.is_none();
            let pruning = strengths.and_then(|all| all[member].pruning).filter(|_| is_only_pruning);
            GrowthLimits { pruning, concurrent_trees, ..GrowthLimits::new(learner.common(), sample) }
        };
        let limits = self.learners.iter().enumerate().map(limits_of).reduce(GrowthLimits::loosest);
        let limits = limits.expect("a group has a member");
        let grown = self.workspaces.lend(|workspace| self.learners[0].grow(sample, &limits, workspace))?;
        self.progress.count_tree();
        if let Grown::Unpruned(tree) = &grown {
            check_shape(tree.splits.nodes())?;
        }
        Ok(grown)
    }

    /// Prunes a grown tree for one learner, and gives it leaf values.
    fn build(
        &self,
        learner: &dyn Learner,
        grown: Cow<'_, Grown>,
        sample: &Sample<'_>,
        strengths: Strengths,
    ) -> Result<Arc<dyn AnyTree>> {
        let pruned = match &*grown {
            Grown::Unpruned(tree) => cut_back(learner, tree, sample, strengths).apply(),
            Grown::Final(_) => None,
        };
        match pruned.map_or_else(|| grown.into_owned(), Grown::from) {
            Grown::Unpruned(tree) => learner.build_tree(*tree, strengths.shrink, sample).map(Arc::from),
            Grown::Final(tree) => Ok(tree),
        }
    }
}

/// Applies a learner's limits, its own rules, its budget of conditions and then its price.
fn cut_back<'t>(
    learner: &dyn Learner,
    tree: &'t UnprunedTree,
    sample: &Sample<'_>,
    strengths: Strengths,
) -> Pruner<'t> {
    let limits = GrowthLimits::new(learner.common(), sample);
    let mut pruner = Pruner::new(tree, |depth, rows| limits.may_split(depth, rows));
    learner.cut_back(&mut pruner, sample);
    if let Some(max_size) = learner.regularisation().max_size {
        pruner.fit_within(max_size, LeafCost::Impurity(tree.criterion));
    }
    if let Some(pruning) = strengths.pruning {
        pruner.prune(pruning);
    }
    pruner
}
