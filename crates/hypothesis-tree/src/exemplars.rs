//! The training rows that stand for clusters.

use rayon::prelude::*;
use tree_core::data::{ClassId, Sample, TrainSet};
use tree_core::tree::{Count, Exemplar, Frequencies, LeafDistribution, Node, NodeId, Router, Splits};
use tree_core::{Criterion, Error, Result, Schema};

use crate::PARALLEL_CELLS;

/// The distance between two categories, or a missing value and a value, in quantiles.
const MISMATCH: f64 = 0.5;

/// A copy of one row of `set`.
pub(crate) fn exemplar(set: &TrainSet, row: u32) -> Exemplar {
    Exemplar { row: set.row_number(row as usize), values: set.row(row as usize).collect() }
}

/// [`Frequencies`], and for each leaf the most central of its rows of the class that it predicts.
#[derive(Clone, Debug)]
pub struct Exemplified {
    frequencies: Frequencies,
    exemplars: Vec<Option<Exemplar>>,
}

impl Exemplified {
    pub(crate) fn new(frequencies: Frequencies, splits: &Splits, sample: &Sample<'_>) -> Result<Self> {
        let set = sample.set();
        let least_task = if sample.rows().len() * set.n_features() < PARALLEL_CELLS { usize::MAX } else { 1 };
        let leaf_of = |&row: &u32| {
            let mut at = 0;
            let cell = |feature| set.column(feature).value(row as usize);
            while let Some(branch) = splits.test(at).and_then(|test| test.branch(cell)) {
                at = splits.nodes()[at as usize].children().start + branch as NodeId;
            }
            at as usize
        };
        let leaves: Vec<usize> = sample.rows().par_iter().with_min_len(least_task).map(leaf_of).collect();
        let mut members = vec![Vec::new(); splits.nodes().len()];
        leaves.into_iter().zip(sample.rows()).for_each(|(leaf, &row)| members[leaf].push(row));
        let mut chosen = Vec::new();
        for (rows, at) in members.iter_mut().zip(0..).filter(|(rows, _)| !rows.is_empty()) {
            let class = frequencies.class(at);
            if frequencies.counts(at).iter().any(|count| count.class == class) {
                rows.retain(|&row| set.labels()[row as usize] == class);
            }
            chosen.push((at as usize, &**rows, vec![0.0; rows.len()]));
        }
        for feature in (0..set.n_features()).filter(|&feature| !sample.is_id_like(feature)) {
            sample.cancel().check()?;
            let (column, quantiles) = (set.column(feature), sample.quantiles(feature));
            let is_numeric = !set.is_categorical(feature);
            let place = |code: u32| quantiles.get(code as usize).filter(|_| is_numeric);
            let clusters =
                chosen.par_iter_mut().with_min_len(least_task).filter(|(_, rows, _)| rows.len() > 1);
            clusters.for_each_init(Vec::new, |codes, (_, rows, distances)| {
                let code = |row: u32| column.codes().get(row as usize);
                codes.clear();
                codes.extend(rows.iter().map(|&row| (code(row), sample.ticks()[row as usize])));
                let centre = centre(codes, is_numeric, column.missing_code());
                for (distance, &row) in distances.iter_mut().zip(*rows) {
                    *distance += match (place(code(row)), place(centre)) {
                        (Some(own), Some(centre)) => (own - centre).abs(),
                        _ => f64::from(code(row) != centre) * MISMATCH,
                    };
                }
            });
        }
        let mut exemplars = vec![None; splits.nodes().len()];
        for (at, rows, distances) in chosen {
            // Ties go to the lowest cells, so that the order of the rows cannot matter.
            let ranks =
                |row: u32| (0..set.n_features()).map(move |at| set.column(at).codes().get(row as usize));
            let nearest = (rows.iter().zip(distances))
                .min_by(|a, b| a.1.total_cmp(&b.1).then_with(|| ranks(*a.0).cmp(ranks(*b.0))));
            exemplars[at] = nearest.map(|(&row, _)| exemplar(set, row));
        }
        Ok(Self { frequencies, exemplars })
    }
}

/// The lower median of weighted codes, or the first commonest if they have no order. Missing values win only as a majority.
fn centre(codes: &mut [(u32, i64)], is_ordered: bool, missing: u32) -> u32 {
    let weigh = |codes: &[(u32, i64)]| codes.iter().map(|code| code.1).sum::<i64>();
    if !is_ordered {
        codes.sort_unstable();
        let commonest = codes.chunk_by(|a, b| a.0 == b.0).min_by_key(|run| -weigh(run));
        return commonest.map_or(missing, |run| run[0].0);
    }
    let present: i64 = codes.iter().filter(|code| code.0 != missing).map(|code| code.1).sum();
    if 2 * present < weigh(codes) {
        return missing;
    }
    let (mut codes, mut wanted) = (codes, (present + 1) / 2);
    loop {
        let (lower, &mut (code, ticks), upper) =
            codes.select_nth_unstable_by_key(codes.len() / 2, |code| code.0);
        match weigh(lower) {
            below if wanted <= below => codes = lower,
            below if wanted <= below + ticks => return code,
            below => (codes, wanted) = (upper, wanted - below - ticks),
        }
    }
}

impl LeafDistribution for Exemplified {
    type Stored = (<Frequencies as LeafDistribution>::Stored, Vec<Option<Exemplar>>);

    fn class(&self, at: NodeId) -> ClassId {
        self.frequencies.class(at)
    }

    fn classify(&self, nodes: &mut [NodeId]) {
        self.frequencies.classify(nodes);
    }

    fn add_proba(&self, at: NodeId, share: f64, sum: &mut [f64]) {
        self.frequencies.add_proba(at, share, sum);
    }

    fn add_probas(&self, nodes: &[NodeId], n_classes: usize, sums: &mut [f64]) {
        self.frequencies.add_probas(nodes, n_classes, sums);
    }

    fn counts(&self, at: NodeId) -> &[Count] {
        self.frequencies.counts(at)
    }

    fn shrink(&self) -> f64 {
        self.frequencies.shrink()
    }

    fn criterion(&self) -> Criterion {
        self.frequencies.criterion()
    }

    fn exemplar(&self, at: NodeId) -> Option<&Exemplar> {
        self.exemplars[at as usize].as_ref()
    }

    fn store(&self) -> Self::Stored {
        (self.frequencies.store(), self.exemplars.clone())
    }

    fn restore((frequencies, exemplars): Self::Stored, nodes: &[impl Node], schema: &Schema) -> Result<Self> {
        if exemplars.len() != nodes.len() || !exemplars.iter().flatten().all(|row| fits(row, schema)) {
            return Err(Error::model("the exemplars do not fit the tree"));
        }
        Ok(Self { frequencies: Frequencies::restore(frequencies, nodes, schema)?, exemplars })
    }
}

/// Whether an exemplar from a file is a row of these columns.
pub(crate) fn fits(exemplar: &Exemplar, schema: &Schema) -> bool {
    let is_cell = |cell: f64, names: &[String]| {
        cell.is_nan() || (cell.fract() == 0.0 && (0.0..names.len() as f64).contains(&cell))
    };
    exemplar.values.len() == schema.features.len()
        && (exemplar.values.iter().zip(&schema.features))
            .all(|(&cell, feature)| feature.categories().is_none_or(|names| is_cell(cell, names)))
}
