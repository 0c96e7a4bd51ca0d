//! Incremental learning: new rows change what nodes predict, and never the tests.

mod numbers;

use std::collections::HashMap;
use std::fmt::Display;

use serde::Serialize;
use tree_core::data::{ClassId, Target, Value, sort_classes};
use tree_core::model::Aggregate;
use tree_core::ndarray::{ArrayBase, ArrayView1, ArrayView2, Data, Ix2};
use tree_core::tree::{
    AnyTree, ClassCounts, Count, LeafDistribution, Node, NodeId, Router, Splits, Tree, total_weight,
};
use tree_core::{Classifier, Dataset, Error, Learner, Model, Result};

use crate::modes::{capped, merged, sum_upwards};
use crate::weighing::Weighing;
use crate::{Decay, Isodendron, Modes, Summary};

/// How a model learns from more rows. What is not set here is as the model has it; what is set, the new model
/// remembers. Every member of a forest gets every row.
///
/// ```
/// use isodendron::{Isodendron, Learner, Update, ndarray::array};
///
/// let model = Isodendron::published().fit(&array![[1], [2]], &["oak", "ash"])?;
/// let (model, diagnostics) = Update::default().partial_fit(&model, &array![[1], [1]], &["elm", "elm"])?;
/// assert_eq!(model.predict(&array![[1], [2]])?, array!["elm", "ash"]);
/// assert_eq!(diagnostics.new_classes, ["elm"]);
/// # Ok::<(), isodendron::tree_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Update {
    decay: Option<Decay>,
    max_targets: Option<Option<usize>>,
}

/// What an update did, summed over a forest's members.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Diagnostics {
    /// New rows: the original's `puntos`.
    pub rows: usize,
    /// Classes that the model did not know.
    pub new_classes: Vec<String>,
    /// All leaves: `hojas`.
    pub leaves: usize,
    /// Leaves whose counts decayed: `decayadas`.
    pub decayed: usize,
    /// The most that any count lost: `resta_maxima`.
    pub largest_decay: f64,
    /// Leaves left with no rows or no counts: `vaciadas` and `detalle`.
    pub emptied: Vec<EmptiedLeaf>,
}

/// A leaf that an update left with no rows or no counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct EmptiedLeaf {
    /// The leaf.
    pub node: NodeId,
    /// Its rows before.
    pub rows_before: f64,
    /// The number of class counts that it had.
    pub counts_before: usize,
    /// The most that any of them lost.
    pub decay: f64,
    /// Its rows after.
    pub rows_after: f64,
}

impl Update {
    /// Sets what happens to the old counts.
    pub fn decay(self, decay: Decay) -> Self {
        Self { decay: Some(decay), ..self }
    }

    /// Sets how many class counts each leaf keeps.
    pub fn max_targets(self, cap: impl Into<Option<usize>>) -> Self {
        Self { max_targets: Some(cap.into()), ..self }
    }

    /// The parameters that `model` would have afterwards. Refuses another learner's model.
    pub fn learner(&self, model: &Model) -> Result<Isodendron> {
        let mut learner = learner_of(model)?;
        if model.combination().aggregate == Aggregate::Sum {
            return Err(Error::model("a boosted model cannot be updated; fit it again on all rows"));
        }
        learner.decay = self.decay.unwrap_or(learner.decay);
        learner.max_targets = self.max_targets.unwrap_or(learner.max_targets);
        learner.check().map(|()| learner)
    }

    /// A new model that has also learnt from these numeric rows, whose labels may be new.
    pub fn partial_fit<'a, T: Value, L: Clone + Ord + Display + 'a>(
        &self,
        model: &Classifier<L>,
        rows: &ArrayBase<impl Data<Elem = T>, Ix2>,
        labels: impl IntoIterator<Item = &'a L>,
    ) -> Result<(Classifier<L>, Diagnostics)> {
        let labels: Vec<&L> = labels.into_iter().collect();
        if labels.len() != rows.nrows() {
            let (rows, labels) = (rows.nrows(), labels.len());
            return Err(Error::data(format!(
                "there are {rows} rows but {labels} labels; give one label per row"
            )));
        }
        let mut distinct = labels.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let names: Vec<String> = distinct.iter().map(ToString::to_string).collect();
        let position = |label: &&L| distinct.partition_point(|other| other < label) as ClassId;
        let labels: Vec<ClassId> = labels.iter().map(position).collect();
        let (updated, diagnostics) = self.learn(model.model(), rows.view(), &names, &labels, None)?;
        let known = model.classes().iter().chain(distinct.iter().copied());
        Ok((Classifier::from_model(updated, known.cloned())?, diagnostics))
    }

    /// The same for a table of classes or numbers, whose columns and categories are matched by name. Its rows are
    /// weighed as the training rows were.
    pub fn partial_fit_dataset(&self, model: &Model, data: &Dataset) -> Result<(Model, Diagnostics)> {
        let rows = data.rows_for(model.schema())?;
        match (data.target(), model.schema().is_regression()) {
            (Target::Classes(labels), false) => {
                self.learn(model, rows.view(), &data.schema().classes, labels, data.weights())
            }
            (Target::Numbers(targets), true) => {
                numbers::learn(&self.learner(model)?, model, rows.view(), targets, data.weights())
            }
            (_, true) => Err(Error::data("the model predicts a number, but the new rows have classes")),
            (_, false) => Err(Error::data("the model predicts classes, but the new rows have numbers")),
        }
    }

    fn learn<T: Value>(
        &self,
        model: &Model,
        rows: ArrayView2<'_, T>,
        names: &[String],
        labels: &[ClassId],
        weights: Option<&[f64]>,
    ) -> Result<(Model, Diagnostics)> {
        let (learner, trees) = (self.learner(model)?, trees_of(model)?);
        let mut is_used = vec![false; names.len()];
        let counted: Vec<usize> =
            (0..labels.len()).filter(|&row| weights.is_none_or(|w| w[row] > 0.0)).collect();
        counted.iter().for_each(|&row| is_used[labels[row] as usize] = true);
        let classes = Classes::join(&model.schema().classes, names, &is_used);
        let mut diagnostics =
            Diagnostics { rows: counted.len(), new_classes: classes.added, ..Default::default() };

        let leaves = model.apply(rows)?;
        let update_tree = |(tree, leaves): (&Tree<Splits, Modes>, ArrayView1<'_, NodeId>)| {
            let weighing = tree.distribution().weighing.renumbered(&classes.of_old, classes.all.len());
            let mut arrivals = vec![Vec::new(); tree.n_nodes()];
            for &row in &counted {
                let count = weighing.count(classes.of_new[labels[row] as usize], weights.map(|w| w[row]));
                arrivals[leaves[row] as usize].push(count);
            }
            let arrivals = sum_upwards(tree.router().nodes(), arrivals)?;
            let modes = absorb(&learner, tree, &classes.of_old, &arrivals, weighing, &mut diagnostics)?;
            Ok(Box::new(Tree::new(tree.router().clone(), modes)?) as Box<dyn AnyTree>)
        };
        let trees = trees.into_iter().zip(leaves.columns()).map(update_tree).collect::<Result<_>>()?;
        Ok((model.updated((&learner as &dyn Learner).origin(false), classes.all, trees)?, diagnostics))
    }
}

/// The parameters of an isodendron's model.
pub(crate) fn learner_of(model: &Model) -> Result<Isodendron> {
    let (spec, usual) = (&model.origin().full_spec, Isodendron::default());
    if model.trees()[0].answers().is_taught() {
        return Err(Error::model("a teacher's tree cannot learn incrementally; fit it again on all rows"));
    }
    let learner =
        (spec.name == usual.name()).then(|| (&usual as &dyn Learner).with(&spec.settings)).transpose()?;
    learner.and_then(|learner| learner.downcast().cloned()).ok_or_else(|| {
        Error::model(format!(
            "only isodendron learns incrementally, and this model is {}; fit it again on all rows",
            spec.name
        ))
    })
}

/// The trees of an isodendron's model of classes, with their own types.
pub(crate) fn trees_of(model: &Model) -> Result<Vec<&Tree<Splits, Modes>>> {
    let trees: Option<_> = model.trees().iter().map(|tree| tree.downcast()).collect();
    trees.ok_or_else(|| Error::model("this model does not hold isodendron's class counts"))
}

/// The model's classes together with a batch's, and where each of both lists' classes now is.
struct Classes {
    all: Vec<String>,
    added: Vec<String>,
    of_old: Vec<ClassId>,
    of_new: Vec<ClassId>,
}

impl Classes {
    fn join(old: &[String], new: &[String], is_used: &[bool]) -> Self {
        let known: HashMap<&String, usize> = old.iter().zip(0..).collect();
        let mut all = old.to_vec();
        let place = |(name, &is_used): (&String, &bool)| {
            known.get(name).copied().unwrap_or_else(|| {
                all.extend(is_used.then(|| name.clone()));
                all.len() - 1
            })
        };
        let places: Vec<usize> = new.iter().zip(is_used).map(place).collect();
        let added = all[old.len()..].to_vec();
        let mut of_old = sort_classes(&mut all);
        let of_new = places.into_iter().map(|place| of_old[place]).collect();
        of_old.truncate(old.len());
        Self { all, added, of_old, of_new }
    }
}

/// The values of `tree` after decay, and after each node has taken in its `arrivals`.
fn absorb(
    learner: &Isodendron,
    tree: &Tree<Splits, Modes>,
    renumbered: &[ClassId],
    arrivals: &[Vec<Count>],
    weighing: Weighing,
    diagnostics: &mut Diagnostics,
) -> Result<Modes> {
    let (nodes, old) = (tree.router().nodes(), tree.distribution());
    let (mut all_counts, mut summaries) = (ClassCounts::default(), Vec::with_capacity(nodes.len()));
    for ((node, arrivals), at) in nodes.iter().zip(arrivals).zip(0..) {
        let renumber = |count: &Count| Count { class: renumbered[count.class as usize], ..*count };
        let mut counts: Vec<Count> = old.stats(at).counts().iter().map(renumber).collect();
        let before = Summary { mode: renumbered[old.summary(at).mode as usize], ..old.summary(at) };
        let is_leaf = node.children().is_empty();
        if !is_leaf && learner.decay == Decay::Stored {
            all_counts.push(merged(counts));
            summaries.push(before);
            continue;
        }
        let (rows_kept, decay) = fade(learner.decay, &mut counts, before.rows);
        counts.extend(arrivals);
        let counts = merged(counts);
        let mut after =
            Summary { rows: rows_kept + total_weight(arrivals), ..Summary::of(&counts, before.mode) };
        // A cap may have dropped the counts that decided the mode, so it stands until rows arrive.
        after.mode = if arrivals.is_empty() { before.mode } else { after.mode };
        let counts = capped(&counts, learner.max_targets.filter(|_| is_leaf));
        if is_leaf {
            diagnostics.leaves += 1;
            diagnostics.decayed += usize::from(decay > 0.0);
            diagnostics.largest_decay = diagnostics.largest_decay.max(decay);
            if after.rows <= 0.0 || counts.is_empty() && before.rows > 0.0 {
                let (rows_before, counts_before) = (before.rows, old.stats(at).counts().len());
                let leaf =
                    EmptiedLeaf { node: at, rows_before, counts_before, decay, rows_after: after.rows };
                diagnostics.emptied.push(leaf);
            }
        }
        if after.rows >= HEAVIEST {
            return Err(too_heavy());
        }
        all_counts.push(counts.iter().copied());
        summaries.push(after);
    }
    // The evidence behind each node keeps pace with its rows.
    let growth = |at: NodeId| summaries[at as usize].rows / old.summary(at).rows.max(f64::MIN_POSITIVE);
    let evidence =
        old.evidence().iter().zip(0..).map(|(before, at)| (before * growth(at)).min(HEAVIEST)).collect();
    Ok(Modes::new(nodes, all_counts, summaries, weighing, old.shrink())
        .with_evidence(evidence)
        .stopped_at(old.p_min))
}

/// Model files hold no greater count.
const HEAVIEST: f64 = 1e300;

fn too_heavy() -> Error {
    Error::data("the new rows are too heavy; give weights on the scale of the training rows'")
}

/// Decays the `counts` of a node of so many `rows`. Returns the rows that remain, and the most that a count lost.
fn fade(decay: Decay, counts: &mut [Count], rows: f64) -> (f64, f64) {
    let weights = counts.iter().map(|count| count.weight);
    match decay {
        Decay::None => (rows, 0.0),
        Decay::Stored => {
            let floor = weights.reduce(f64::min).unwrap_or(0.0).max(1.0);
            // In this order, the smallest count ends at 1 however large it was.
            counts
                .iter_mut()
                .filter(|_| floor > 1.0)
                .for_each(|count| count.weight = count.weight - floor + 1.0);
            ((rows - counts.len() as f64 * (floor - 1.0)).max(total_weight(counts)), floor - 1.0)
        }
        Decay::Factor(factor) => {
            let heaviest = weights.fold(0.0, f64::max);
            counts.iter_mut().for_each(|count| count.weight *= factor);
            (rows * factor, heaviest * (1.0 - factor))
        }
    }
}
