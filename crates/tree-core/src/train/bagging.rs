//! Forests: each member's bootstrap sample, and what the rows left out of it can tell.

use rayon::prelude::*;

use super::held_out::{HeldOut, N_SHRINKS, PerShrink};
use super::select::Scales;
use super::validation::Dealer;

use crate::data::{Block, Response, Sample};
use crate::model::{Model, Scratch};
use crate::params::RegularisationParams;
use crate::tree::{Moments, NodeId, Stats, UnprunedTree, most_probable};

/// About this many rows are enough to choose a forest's shrinkage on.
const ENOUGH_ROWS: usize = 6000;
/// This many members are enough for that, where they are grown for nothing else.
pub(super) const TRIAL_TREES: usize = 50;

/// The sample of a forest's `member`: as many draws, with replacement, as there are rows.
pub(super) fn bootstrap<'a>(sample: &Sample<'a>, member: usize) -> Sample<'a> {
    let (seed, rows) = (sample.seed().child(member), sample.rows());
    let (mut random, mut draws) = (seed.child(0), vec![0; sample.columns().n_rows()]);
    rows.iter().for_each(|_| draws[rows[random.below(rows.len())] as usize] += 1);
    sample.drawn(&draws).with_seed(seed.child(1))
}

/// The same by a Poisson number of draws for each row, or for each set of copies or group. Those are then left out
/// together, and the order of the rows cannot matter.
pub(super) fn poisson_bootstrap<'a>(sample: &Sample<'a>, dealer: &Dealer<'a>, member: usize) -> Sample<'a> {
    /// The chance of at most 0, 1, 2, ... draws.
    const AT_MOST: [f64; 6] = [0.367_879, 0.735_759, 0.919_699, 0.981_012, 0.996_340, 0.999_406];
    let seed = sample.seed().child(member);
    let drawn =
        dealer.deal(seed.child(0), 1.0, |draw| AT_MOST.iter().map(|&chance| u32::from(draw >= chance)).sum());
    if drawn.rows().is_empty() { sample.clone() } else { drawn }.with_seed(seed.child(1))
}

/// The shrinkage under which the members best predict the rows that they were not grown on.
/// Those are drawn from `dealer`'s. `member(at)` gives one's sample, and its pruned tree.
pub(super) fn choose_shrink<'a, T: std::borrow::Borrow<UnprunedTree>>(
    params: &RegularisationParams,
    scales: &Scales,
    (sample, dealer): (&Sample<'a>, &Dealer<'a>),
    n_members: usize,
    member: impl Fn(usize) -> Option<(Sample<'a>, T)> + Sync,
) -> f64 {
    let shrinks = scales.shrinks(params);
    let share = (ENOUGH_ROWS as f64 / sample.n_counted_rows()).max(dealer.share_for_minority()).min(1.0);
    let checked = dealer.deal(sample.seed(), share, |draw| u32::from(draw < share));
    let output = |row: u32| {
        if let Response::Classes { labels, .. } = sample.response() { labels[row as usize] } else { 0 }
    };
    let estimates_of = |at: usize| {
        let Some((bag, tree)) = member(at) else { return Vec::new() };
        let left_out =
            checked.drawn(&bag.weights().iter().map(|&weight| u32::from(weight == 0)).collect::<Vec<_>>());
        let (tree, mut found) = (tree.borrow(), Vec::with_capacity(left_out.rows().len()));
        let held_out = HeldOut::new(tree, &left_out);
        let estimates = held_out.estimates(tree, &bag, &shrinks);
        for node in 0..tree.n_nodes() as NodeId {
            found.extend(held_out.rows.of(node).iter().map(|&row| (row, *estimates.of(node, output(row)))));
        }
        found
    };
    let mut sums: Vec<(PerShrink, f64)> = vec![([0.0; N_SHRINKS], 0.0); checked.rows().len()];
    // A few members at a time, so that memory does not grow with the forest.
    for members in (0..n_members).collect::<Vec<_>>().chunks(16) {
        for (row, estimates) in
            members.par_iter().map(|&at| estimates_of(at)).collect::<Vec<_>>().into_iter().flatten()
        {
            let (sum, count) = &mut sums[checked.rows().partition_point(|&other| other < row)];
            sum.iter_mut().zip(estimates).for_each(|(sum, estimate)| *sum += estimate);
            *count += 1.0;
        }
    }
    let predicted = checked.rows().iter().zip(&sums).filter(|(_, (_, count))| *count > 0.0);
    let loss = |shrink: &usize| {
        let row_loss = |(&row, (sum, count)): (&u32, &(PerShrink, f64))| {
            let estimate = sum[*shrink] / count;
            let loss = match sample.response() {
                Response::Classes { .. } => -libm::log(estimate.max(scales.least_probability())),
                Response::Numbers(numbers) => (numbers[row as usize] - estimate).powi(2),
            };
            (loss, checked.weights()[row as usize])
        };
        Moments::of(predicted.clone().map(row_loss), 1.0).mean
    };
    let losses = (0..N_SHRINKS).map(|shrink| (loss(&shrink), shrinks[shrink]));
    losses.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, shrink)| shrink)
}

/// Accuracy or R² on the training rows, each predicted by the members whose `bag` lacks it; `None` if there are none.
pub(super) fn out_of_bag_score<'a>(
    model: &Model,
    sample: &Sample<'a>,
    bag: impl Fn(usize) -> Sample<'a> + Sync,
) -> Option<f64> {
    let n_outputs = sample.n_outputs();
    let is_left_out = |member| bag(member).weights().iter().map(|&weight| weight == 0).collect();
    let left_out: Vec<Vec<bool>> = (0..model.trees.len()).into_par_iter().map(is_left_out).collect();
    // Each row that some member left out, with whether it was wrong or with its squared error.
    let errors_of = |rows: &[u32]| {
        let cells = sample.columns().cells(rows);
        let (mut scratch, mut counts) = (Scratch::default(), vec![0.0; rows.len()]);
        let (mut sums, mut own) = (vec![0.0; rows.len() * n_outputs], vec![0.0; rows.len() * n_outputs]);
        for (member, left_out) in left_out.iter().enumerate() {
            own.fill(0.0);
            model.add_tree(member, Block::F64(&cells), &mut scratch, &mut own);
            for at in (0..rows.len()).filter(|&at| left_out[rows[at] as usize]) {
                (at * n_outputs..(at + 1) * n_outputs).for_each(|slot| sums[slot] += own[slot]);
                counts[at] += 1.0;
            }
        }
        let error = |((&row, sum), count): ((&u32, &[f64]), f64)| match sample.response() {
            Response::Classes { labels, .. } => (row, f64::from(most_probable(sum) != labels[row as usize])),
            Response::Numbers(numbers) => (row, (numbers[row as usize] - sum[0] / count).powi(2)),
        };
        rows.iter()
            .zip(sums.chunks_exact(n_outputs))
            .zip(counts)
            .filter(|(_, count)| *count > 0.0)
            .map(error)
            .collect::<Vec<_>>()
    };
    let errors: Vec<(u32, f64)> =
        sample.rows().par_chunks(model.block_rows()).flat_map_iter(errors_of).collect();
    let weight = |row: u32| sample.weights()[row as usize];
    let mean_error = Moments::of(errors.iter().map(|&(row, error)| (error, weight(row))), 1.0).mean;
    let scale = match sample.response() {
        Response::Classes { .. } => 1.0,
        Response::Numbers(numbers) => Stats::Moments(Moments::of(
            errors.iter().map(|&(row, _)| (numbers[row as usize], weight(row))),
            1.0,
        ))
        .error_scale(),
    };
    (!errors.is_empty() && scale > 0.0).then(|| 1.0 - mean_error / scale)
}
