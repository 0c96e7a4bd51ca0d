//! The epochs: routing the training rows, and letting each cluster learn from those that it confidences.

use rayon::prelude::*;
use tree_core::data::Sample;
use tree_core::tree::{ClassCounts, Count, Exemplar, Tree};
use tree_core::{Cancel, Result, Seed};

use super::Epoch;
use super::carve::{Carver, Child};
use super::confidences::{Confidences, Verdict};
use super::contests::{Contests, StoredContests};
use super::matcher::{Boxes, Closer, Rival, Scoring};
use super::region::{Region, Side};
use super::table::Table;
use crate::{HypothesisTree, MatchStrategy, PARALLEL_CELLS};

/// Rows routed between two looks at the cancel flag.
const ROUTED_TOGETHER: usize = 1024;

/// A row at a cluster.
#[derive(Clone, Copy)]
struct Visit {
    row: u32,
    /// Its squared distance to the cluster's box.
    distance: f32,
    /// The best of the cluster's children, by its position among them.
    rival: Option<Rival>,
}

struct Cluster {
    row: u32,
    region: Region,
    confidence: f64,
    children: Vec<usize>,
    /// The rows that reached it when they were last routed, ascending.
    visits: Vec<Visit>,
    /// Those that it answered.
    answered: Vec<u32>,
    /// Whether its box is new, or has changed, since then.
    moved: bool,
    /// Whether it has learnt all that it can from the rows that it confidences.
    settled: bool,
}

impl Cluster {
    fn new(row: u32, region: Region, confidence: f64) -> Self {
        let (children, visits, answered) = Default::default();
        Self { row, region, confidence, children, visits, answered, moved: true, settled: false }
    }
}

struct Trainer<'a> {
    params: &'a HypothesisTree,
    table: Table,
    /// `None` for the `closer` matcher.
    scoring: Option<Scoring>,
    cancel: &'a Cancel,
}

pub(crate) fn train(params: &HypothesisTree, sample: &Sample<'_>) -> Result<Tree<Contests, Confidences>> {
    let scored = params.match_strategy == MatchStrategy::Scored;
    let scoring = scored.then_some(Scoring { softness: params.softness as f32 });
    let trainer = Trainer { params, table: Table::new(sample)?, scoring, cancel: sample.cancel() };
    let table = &trainer.table;
    let unbounded = |feature| Side { feature, below: f64::INFINITY, above: f64::INFINITY };
    let root = Region { anchor: table.row(0).to_vec(), sides: (0..table.width).map(unbounded).collect() };
    let mut clusters = vec![Cluster::new(0, root, 1.0)];
    let mut epochs = params.max_epochs;
    trainer.route(&mut clusters)?;
    for index in 0..params.max_epochs {
        let errors: i64 = clusters.iter().map(|cluster| table.weigh(&trainer.judge(cluster).1)).sum();
        if errors == 0 {
            epochs = epochs.min(index.saturating_add(params.early_stop_epochs));
        } else {
            trainer.learn(&mut clusters, index, sample.seed().child(index))?;
            trainer.route(&mut clusters)?;
        }
        if let Some(observer) = &params.hooks.on_epoch {
            observer(Epoch { index, errors: errors as f64 / table.unit, clusters: clusters.len() });
        }
        if errors == 0 || clusters.iter().all(|cluster| cluster.settled) {
            break;
        }
    }
    trainer.freeze(&clusters, epochs, sample)
}

impl Trainer<'_> {
    /// The good and the bad rows that a cluster confidences.
    fn judge(&self, cluster: &Cluster) -> (Vec<u32>, Vec<u32>) {
        let labels = &self.table.labels;
        cluster.answered.iter().partition(|&&row| labels[row as usize] == labels[cluster.row as usize])
    }

    fn learn(&self, clusters: &mut Vec<Cluster>, epoch: usize, seed: Seed) -> Result<()> {
        let budget = self.params.carve_budget.min(self.params.carve_budget_step.saturating_mul(epoch + 1));
        let refine = |(at, cluster): (usize, &mut Cluster)| self.refine(cluster, budget, seed.child(at));
        let carved: Vec<_> = match self.table.weights.len() * self.table.width < PARALLEL_CELLS {
            true => clusters.iter_mut().enumerate().map(refine).collect::<Result<_>>()?,
            false => clusters.par_iter_mut().enumerate().map(refine).collect::<Result<_>>()?,
        };
        for (parent, children) in carved.into_iter().enumerate() {
            for Child { row, region, catch } in children {
                let id = clusters.len();
                clusters[parent].children.push(id);
                clusters.push(Cluster::new(row, region, catch.bad as f64 / (catch.bad + catch.good) as f64));
            }
        }
        Ok(())
    }

    /// Covers a cluster's good rows and carves its bad ones.
    fn refine(&self, cluster: &mut Cluster, budget: usize, seed: Seed) -> Result<Vec<Child>> {
        let (table, mut children) = (&self.table, Vec::new());
        if std::mem::replace(&mut cluster.settled, true) {
            return Ok(children);
        }
        let (good, bad) = self.judge(cluster);
        cluster.moved = !good.is_empty() && cluster.region.cover(good.iter().map(|&row| table.row(row)));
        if bad.is_empty() {
            return Ok(children);
        }
        let (mut right, mut wrong) = (table.weigh(&good), table.weigh(&bad));
        let n_drawn = self.params.common.growth.max_features.of(table.width);
        let ordering = self.params.hooks.ordering.as_deref();
        let mut carver = Carver::new(table, &cluster.region, &good, bad);
        while children.len() < budget {
            self.cancel.check()?;
            let features = draw_features(table.width, n_drawn, seed.child(children.len()));
            let Some(child) = carver.carve(&features, ordering)? else { break };
            (right, wrong) = ((right - child.catch.good).max(0), wrong - child.catch.bad);
            cluster.confidence = if wrong == 0 { 1.0 } else { right as f64 / (right + wrong) as f64 };
            children.push(child);
        }
        // A failed carve would fail again on the same rows, unless it is offered other features.
        cluster.settled = children.is_empty() && n_drawn == table.width && ordering.is_none();
        Ok(children)
    }

    /// Takes every row to the cluster that confidences it. Parents are older than their children, so one pass does.
    fn route(&self, clusters: &mut [Cluster]) -> Result<()> {
        let mut arrivals = vec![Vec::new(); clusters.len()];
        let root = self.scoring.map(|scoring| Boxes::new([&clusters[0].region].into_iter(), scoring));
        let enter = |row| {
            let known = clusters[0].visits.get(row as usize).filter(|_| !clusters[0].moved);
            let measure = || Some(root.as_ref()?.nearest(0..1, self.table.row(row))?.distance);
            Visit {
                row,
                distance: known.map(|old| old.distance).or_else(measure).unwrap_or(0.0),
                rival: None,
            }
        };
        arrivals[0] = (0..self.table.weights.len() as u32).map(enter).collect();
        for at in 0..clusters.len() {
            let mut visits: Vec<Visit> = std::mem::take(&mut arrivals[at]);
            self.find_rivals(clusters, &clusters[at], &mut visits)?;
            let (cluster, mut answered) = (&mut clusters[at], Vec::with_capacity(visits.len()));
            for &Visit { row, distance, rival } in &visits {
                let loses = |rival: &Rival| self.scoring.is_some_and(|s| s.beats(distance, rival.distance));
                match rival.filter(|rival| !loses(rival)) {
                    Some(Rival { index, distance }) => {
                        arrivals[cluster.children[index as usize]].push(Visit { row, distance, rival: None });
                    }
                    None => answered.push(row),
                }
            }
            cluster.settled &= cluster.answered == answered;
            (cluster.visits, cluster.answered, cluster.moved) = (visits, answered, false);
        }
        Ok(())
    }

    /// Finds each visitor's best child. Children's boxes only grow, so for a row that was here last time, only
    /// those that moved can overtake the best of then.
    fn find_rivals(&self, clusters: &[Cluster], cluster: &Cluster, visits: &mut [Visit]) -> Result<()> {
        let n_children = cluster.children.len();
        if n_children == 0 {
            return Ok(());
        }
        let child = |index: usize| &clusters[cluster.children[index]];
        let moved: Vec<usize> = (0..n_children).filter(|&index| child(index).moved).collect();
        let scored = self.scoring.map(|scoring| {
            let all = Boxes::new((0..n_children).map(|index| &child(index).region), scoring);
            (scoring, all, Boxes::new(moved.iter().map(|&index| &child(index).region), scoring))
        });
        let find = |visits: &mut [Visit]| {
            let mut earlier =
                &cluster.visits[cluster.visits.partition_point(|old| old.row < visits[0].row)..];
            let mut closer = Closer::default();
            for visit in visits {
                earlier = &earlier[earlier.iter().take_while(|old| old.row < visit.row).count()..];
                let (known, row) =
                    (earlier.first().filter(|old| old.row == visit.row), self.table.row(visit.row));
                visit.rival = match (&scored, known) {
                    (Some((_, all, _)), None) => all.nearest(0..n_children as u32, row),
                    (Some((scoring, _, boxes)), Some(old)) => {
                        let new = boxes.nearest(0..moved.len() as u32, row);
                        let new = new.map(|new| Rival { index: moved[new.index as usize] as u32, ..new });
                        better_rival(*scoring, old.rival, new)
                    }
                    (None, Some(old)) if moved.is_empty() && !cluster.moved => old.rival,
                    (None, _) => (closer.winner(&cluster.region, n_children, |at| &child(at).region, row))
                        .map(|index| Rival { index: index as u32, distance: 0.0 }),
                };
            }
            self.cancel.check()
        };
        match visits.len() * self.table.width * n_children.div_ceil(64) < PARALLEL_CELLS {
            true => visits.chunks_mut(ROUTED_TOGETHER).try_for_each(find),
            false => visits.par_chunks_mut(ROUTED_TOGETHER).try_for_each(find),
        }
    }

    fn freeze(
        &self,
        clusters: &[Cluster],
        epochs: usize,
        sample: &Sample<'_>,
    ) -> Result<Tree<Contests, Confidences>> {
        let mut stored = StoredContests { softness: self.scoring.map(|s| s.softness), clusters: Vec::new() };
        let mut confidences = Confidences { verdicts: Vec::new(), counts: ClassCounts::default(), epochs };
        let (mut queue, mut tally) = (vec![0], vec![0; sample.n_outputs()]);
        while let Some(cluster) = queue.get(stored.clusters.len()).map(|&at| &clusters[at]) {
            queue.extend(&cluster.children);
            stored.clusters.push((cluster.region.clone(), cluster.children.len() as u32));
            confidences.verdicts.push(Verdict {
                label: self.table.labels[cluster.row as usize],
                confidence: cluster.confidence,
                anchor: Exemplar::new(sample.columns(), sample.rows()[cluster.row as usize]),
            });
            for row in cluster.visits.iter().map(|visit| visit.row as usize) {
                tally[self.table.labels[row] as usize] += self.table.weights[row];
            }
            let present = (0..).zip(&mut tally).filter(|(_, weight)| **weight > 0);
            let weigh = |weight| std::mem::take::<i64>(weight) as f64 * sample.quantum();
            confidences.counts.push(present.map(|(class, weight)| Count { class, weight: weigh(weight) }));
        }
        Tree::new(Contests::new(stored), confidences)
    }
}

/// The one of higher score, or else the older.
#[inline]
fn better_rival(scoring: Scoring, a: Option<Rival>, b: Option<Rival>) -> Option<Rival> {
    let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
    let (older, younger) = if a.index <= b.index { (a, b) } else { (b, a) };
    Some(if scoring.beats(younger.distance, older.distance) { younger } else { older })
}

/// `count` of the features below `width`, ascending.
fn draw_features(width: usize, count: usize, mut random: Seed) -> Vec<usize> {
    let mut features: Vec<usize> = (0..width).collect();
    if count < width {
        random.shuffle(&mut features, 0..count);
        features.truncate(count);
        features.sort_unstable();
    }
    features
}
