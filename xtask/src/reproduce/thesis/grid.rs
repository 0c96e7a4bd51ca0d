//! The thesis's settings, and their scores with and without a look at the test rows.

use rayon::prelude::*;
use tree_core::{Cancel, Dataset, Result};
use tree_eval::resampling::Split;
use tree_eval::{Grid, Measure, Scores, Task, Tuning};

use super::figures;
use super::prepare::{Reading, prepare};

/// The parts of each of [`ThesisGrid::settings`].
pub const SETTING_COLUMNS: &str = "mode,criterion,bins,max_depth,min_samples_split,min_samples_leaf";
const BINS: [usize; 4] = [20, 15, 11, 7];
const DEPTHS: [usize; 9] = [2, 3, 4, 5, 6, 7, 8, 25, 50];
const SPLIT_SIZES: [usize; 6] = [2, 3, 5, 10, 25, 50];
const LEAF_SIZES: [usize; 5] = [1, 3, 5, 10, 25];
const INNER_SEED: u32 = 43;

/// The two trees that the thesis compares.
#[derive(Clone, Copy, PartialEq)]
pub enum Tree {
    Multiway,
    Comparison,
}

impl Tree {
    pub fn learner_name(self) -> &'static str {
        if self == Self::Multiway { "multiway-id3" } else { "cart" }
    }
}

/// All settings of one tree, in the archive's order.
pub struct ThesisGrid {
    pub tree: Tree,
    families: Vec<Family>,
}

/// The settings that differ only in their limits on size.
struct Family {
    reading: Reading,
    criterion: &'static str,
    grid: Grid,
}

/// Every depth and split size, with each smaller leaf size.
fn limits() -> impl Iterator<Item = [usize; 3]> {
    let leaves = |split| LEAF_SIZES.into_iter().filter(move |&leaf| leaf < split);
    let sizes = move |depth| {
        SPLIT_SIZES.into_iter().flat_map(move |split| leaves(split).map(move |leaf| [depth, split, leaf]))
    };
    DEPTHS.into_iter().flat_map(sizes)
}

impl ThesisGrid {
    pub fn new(tree: Tree) -> Result<Self> {
        let mut families = Vec::new();
        for readings in [&[Reading::Classic][..], &BINS.map(Reading::Median), &BINS.map(Reading::Binned)] {
            for criterion in ["entropy", "gini"] {
                for &reading in readings {
                    let mut spec = format!("{}:preset=published,criterion={criterion}", tree.learner_name());
                    if let (Tree::Multiway, Reading::Median(bins)) = (tree, reading) {
                        spec += &format!(",mode=median,bins={bins}");
                    }
                    let learner = |[depth, split, leaf]: [usize; 3]| {
                        treebench::registry().parse(&format!(
                            "{spec},max_depth={depth},min_samples_split={split},min_samples_leaf={leaf}"
                        ))
                    };
                    let grid = Grid::new(limits().map(learner).collect::<Result<_>>()?)?;
                    families.push(Family { reading, criterion, grid });
                }
            }
        }
        Ok(Self { tree, families })
    }

    /// Each setting as the archive writes it.
    pub fn settings(&self) -> impl Iterator<Item = String> {
        self.families.iter().flat_map(|&Family { reading, criterion, .. }| {
            let (mode, bins) = match reading {
                Reading::Classic => ("classic", 0),
                Reading::Median(bins) => ("median", bins),
                Reading::Binned(bins) => ("binned", bins),
            };
            limits()
                .map(move |[depth, split, leaf]| format!("{mode},{criterion},{bins},{depth},{split},{leaf}"))
        })
    }

    /// Each setting's scores on the holdout, with bins made from all rows as in the thesis.
    pub fn scores(&self, task: &Task) -> Result<Vec<Scores>> {
        self.score_all(&self.prepare_all(task.data(), task.data())?, &task.folds().split(0, 0))
    }

    /// The holdout accuracy of the setting that inner folds choose. Test rows shape neither it nor its bins.
    pub fn nested_accuracy(&self, task: &Task) -> Result<f64> {
        let holdout = task.folds().split(0, 0);
        let train = task.data().select(&holdout.train);
        let tables = self.prepare_all(&train, &train)?;
        let chosen =
            Tuning::default().choose(&train, None, INNER_SEED, |inner| self.score_all(&tables, inner))?;
        let (family, within) = (&self.families[chosen / limits().count()], chosen % limits().count());
        let scores = family.score(&prepare(task.data(), &train, self.tree, family.reading)?, &holdout)?;
        Ok(figures(&scores[within])[0])
    }

    fn prepare_all(&self, data: &Dataset, basis: &Dataset) -> Result<Vec<Dataset>> {
        self.families.iter().map(|family| prepare(data, basis, self.tree, family.reading)).collect()
    }

    fn score_all(&self, tables: &[Dataset], split: &Split) -> Result<Vec<Scores>> {
        let scores = self.families.par_iter().zip(tables).map(|(family, table)| family.score(table, split));
        Ok(scores.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

impl Family {
    fn score(&self, table: &Dataset, split: &Split) -> Result<Vec<Scores>> {
        let (train, test) = (table.select(&split.train).train_set()?, table.select(&split.test));
        self.grid.scores(
            &train,
            &test,
            &[Measure::Accuracy, Measure::F1Weighted, Measure::Nodes],
            &Cancel::default(),
        )
    }
}
