//! Each booster's share of the model, chosen on the held-out rows.

use super::stopping::{FoldScores, HeldOut};

/// Shares move in steps of this part of an even share.
const STEPS_PER_SHARE: usize = 3;
/// What it costs, in nats, to give everything to one booster. Few rows cannot outweigh it, and keep the shares even.
const PULL_TO_EVEN: f64 = 2.0;
/// The factors tried on the sum. A mean of boosters that err differently can afford to be surer than any of them.
const SHARPNESS: [f64; 9] = [0.9, 0.95, 1.0, 1.05, 1.1, 1.15, 1.2, 1.25, 1.3];
/// The cost, in nats, of a factor's squared distance from 1.
const PULL_TO_ONE: f64 = 20.0;

/// A factor for each booster, whose scores on the held-out rows are `members`.
pub(super) fn shares(held_out: &HeldOut<'_>, members: &[&FoldScores]) -> Vec<f64> {
    let n_steps = (STEPS_PER_SHARE * members.len()) as f64;
    let shares_of = |steps: &[usize]| steps.iter().map(|&own| own as f64 / n_steps).collect::<Vec<_>>();
    let loss_of = |shares: &[f64]| held_out.mean_loss(&held_out.mix(members, shares));
    let mut steps = vec![STEPS_PER_SHARE; members.len()];
    let nats_per_loss = held_out.nats_per_loss(loss_of(&shares_of(&steps)));
    let cost = |steps: &[usize]| {
        let shares = shares_of(steps);
        loss_of(&shares) * nats_per_loss
            + PULL_TO_EVEN * shares.iter().map(|share| share * share).sum::<f64>()
    };

    let mut least = cost(&steps);
    while let Some((own, better)) =
        cheapest(neighbours(&steps), |steps| cost(steps)).filter(|best| best.0 < least)
    {
        (least, steps) = (own, better);
    }
    let scaled = |factor: f64| shares_of(&steps).iter().map(|share| share * factor).collect::<Vec<_>>();
    let cost =
        |&factor: &f64| loss_of(&scaled(factor)) * nats_per_loss + PULL_TO_ONE * (factor - 1.0).powi(2);
    let has_classes = !held_out.objective.is_regression();
    scaled(cheapest(SHARPNESS.into_iter().filter(|_| has_classes), cost).map_or(1.0, |best| best.1))
}

/// Every way to move one step from one booster to another.
fn neighbours(steps: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let pairs = (0..steps.len()).flat_map(|from| (0..steps.len()).map(move |to| (from, to)));
    pairs.filter(|&(from, to)| from != to && steps[from] > 0).map(|(from, to)| {
        let mut moved = steps.to_vec();
        (moved[from], moved[to]) = (steps[from] - 1, steps[to] + 1);
        moved
    })
}

fn cheapest<T>(choices: impl Iterator<Item = T>, cost: impl Fn(&T) -> f64) -> Option<(f64, T)> {
    choices.map(|choice| (cost(&choice), choice)).min_by(|a, b| a.0.total_cmp(&b.0))
}
