//! A slow twin that scores every cut from its rows.

use asymtree::ndarray::Array2;
use asymtree::{AsymTree, Learner, Strategy};
use tree_core::Seed;
use tree_core::tree::{Condition, Rule};

const ROWS: usize = 160;

fn gini_cost(labels: &[usize], rows: &[usize]) -> f64 {
    let squares =
        (0..3).map(|class| rows.iter().filter(|&&row| labels[row] == class).count().pow(2)).sum::<usize>();
    rows.len() as f64 - squares as f64 / rows.len() as f64
}

/// The gain and asymmetry of a condition, unless it leaves a side empty.
fn measure(
    cells: &Array2<f64>,
    labels: &[usize],
    rows: &[usize],
    condition: &Condition,
) -> Option<(f64, f64)> {
    let column = cells.column(condition.feature);
    let (left, right): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| condition.holds(column[row]));
    let gain = (gini_cost(labels, rows) - gini_cost(labels, &left) - gini_cost(labels, &right)) / ROWS as f64;
    let values = |rows: &[usize]| {
        rows.iter().map(|&row| column[row]).filter(|cell| !cell.is_nan()).collect::<Vec<_>>()
    };
    let (low, high) = (values(&left), values(&right));
    if low.is_empty() || high.is_empty() {
        return (!left.is_empty() && !right.is_empty()).then_some((gain, 0.5));
    }
    let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
    let greatest = |values: &[f64]| values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let threshold = (greatest(&low) + least(&high)) / 2.0;
    Some((gain, (threshold - mean(&low)).max(mean(&high) - threshold) / (greatest(&high) - least(&low))))
}

#[test]
fn every_split_scores_as_well_as_any_cut() {
    for seed in 0..18 {
        let mut random = Seed::new(seed);
        let cell = |(_, column): (usize, usize)| match random.below(10) {
            0 if seed % 2 == 0 => f64::NAN,
            _ => random.below([4, 30][column]).pow(2) as f64,
        };
        let cells = Array2::from_shape_fn((ROWS, 2), cell);
        let labels: Vec<usize> =
            cells.column(1).iter().map(|&cell| usize::from(cell > 200.0) + random.below(7) / 6).collect();
        let strategy =
            [Strategy::Additive, Strategy::Proportional, Strategy::Lexicographic][seed as usize % 3];
        let learner = AsymTree::published().strategy(strategy).max_depth(6);
        let learner =
            if strategy == Strategy::Lexicographic { learner.epsilon(0.002) } else { learner.lambda(0.2) };
        let model = learner.fit(&cells, &labels).unwrap();

        let (tree, mut pending) = (&model.model().trees()[0], vec![(0, (0..ROWS).collect::<Vec<_>>())]);
        while let Some((at, rows)) = pending.pop() {
            let Rule::Test(test) = tree.rule(at) else { continue };
            let cuts = (0..2).flat_map(|feature| {
                (0..30).flat_map(move |root| {
                    [false, true].map(|missing| Condition::at_most(feature, f64::from(root * root), missing))
                })
            });
            let options: Vec<_> = cuts.filter_map(|cut| measure(&cells, &labels, &rows, &cut)).collect();
            let best_gain = options.iter().map(|option| option.0).fold(0.0, f64::max);
            let score = |(gain, asymmetry): (f64, f64)| match strategy {
                Strategy::Additive => gain + 0.2 * asymmetry,
                Strategy::Proportional => gain * (1.0 + 0.2 * asymmetry),
                Strategy::Lexicographic => asymmetry - f64::from(gain < best_gain - 0.002 - 1e-12),
            };
            let ours = &test.conditions()[0];
            let best = options.into_iter().map(score).fold(0.0, f64::max);
            approx::assert_abs_diff_eq!(
                score(measure(&cells, &labels, &rows, ours).unwrap()),
                best,
                epsilon = 1e-11
            );
            let (left, right) = rows.iter().partition(|&&row| ours.holds(cells[(row, ours.feature)]));
            pending.extend(tree.children(at).zip([left, right]));
        }
    }
}
