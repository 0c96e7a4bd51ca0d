//! The training rows that stand for clusters.

use rayon::prelude::*;
use tree_core::Result;
use tree_core::data::{Columns, Response, Sample};
use tree_core::tree::{Estimates, Exemplar, LeafDistribution, NodeId, Router, RowsByNode, Splits};

use crate::PARALLEL_CELLS;

/// The distance between two categories, or a missing value and a value, in quantiles.
const MISMATCH: f64 = 0.5;

/// Each leaf's most central row; if it predicts a class, of the rows of that class.
pub(crate) fn choose(
    splits: &Splits,
    estimates: &Estimates,
    sample: &Sample<'_>,
) -> Result<Vec<Option<Exemplar>>> {
    let columns = sample.columns();
    let by_node = RowsByNode::route(splits, columns, sample.rows());
    let cluster = |at: NodeId| {
        let (mut rows, class) = (by_node.of(at).to_vec(), estimates.class(at));
        if let Response::Classes { labels, .. } = sample.response()
            && estimates.stats(at).counts().iter().any(|count| count.class == class)
        {
            rows.retain(|&row| labels[row as usize] == class);
        }
        Cluster { distances: vec![0.0; rows.len()], rows }
    };
    let mut clusters: Vec<Cluster> = (0..splits.nodes().len() as NodeId).map(cluster).collect();

    let least_task = if sample.rows().len() * columns.n_features() < PARALLEL_CELLS { usize::MAX } else { 1 };
    for feature in 0..columns.n_features() {
        sample.cancel().check()?;
        let quantiles = if columns.is_categorical(feature) { Vec::new() } else { sample.quantiles(feature) };
        let contested =
            clusters.par_iter_mut().with_min_len(least_task).filter(|cluster| cluster.rows.len() > 1);
        contested.for_each_init(Vec::new, |codes, cluster| {
            cluster.add_distances(sample, feature, &quantiles, codes)
        });
    }
    Ok(clusters.iter().map(|cluster| Some(Exemplar::new(columns, cluster.nearest(columns)?))).collect())
}

/// The rows that may stand for a leaf, and how far each is from their centre.
struct Cluster {
    rows: Vec<u32>,
    distances: Vec<f64>,
}

impl Cluster {
    /// Adds the distances along one column. It has no `quantiles` if it is categorical.
    fn add_distances(
        &mut self,
        sample: &Sample<'_>,
        feature: usize,
        quantiles: &[f64],
        codes: &mut Vec<(u32, i64)>,
    ) {
        let column = sample.column(feature);
        let code = |row: u32| column.codes().get(row as usize);
        codes.clear();
        codes.extend(self.rows.iter().map(|&row| (code(row), sample.weights()[row as usize])));
        let centre = centre(codes, !quantiles.is_empty(), column.missing_code());
        for (distance, &row) in self.distances.iter_mut().zip(&self.rows) {
            *distance += match (quantiles.get(code(row) as usize), quantiles.get(centre as usize)) {
                (Some(own), Some(centre)) => (own - centre).abs(),
                _ => f64::from(code(row) != centre) * MISMATCH,
            };
        }
    }

    /// Ties go to the lowest cells, so that the order of the rows cannot matter.
    fn nearest(&self, columns: &Columns) -> Option<u32> {
        let ranks =
            |row: u32| (0..columns.n_features()).map(move |at| columns.get(at).codes().get(row as usize));
        let rows = self.rows.iter().zip(&self.distances);
        rows.min_by(|a, b| a.1.total_cmp(b.1).then_with(|| ranks(*a.0).cmp(ranks(*b.0)))).map(|(&row, _)| row)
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
        let (lower, &mut (code, weight), upper) =
            codes.select_nth_unstable_by_key(codes.len() / 2, |code| code.0);
        match weigh(lower) {
            below if wanted <= below => codes = lower,
            below if wanted <= below + weight => return code,
            below => (codes, wanted) = (upper, wanted - below - weight),
        }
    }
}
