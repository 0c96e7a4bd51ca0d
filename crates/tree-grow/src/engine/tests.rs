//! The engine against a slow, obvious twin, on seeded tables full of ties.

use tree_core::data::{Sample, Target, cut_between};
use tree_core::internal::Pool;
use tree_core::ndarray::Array2;
use tree_core::params::{CommonParams, RowCount};
use tree_core::train::GrowthLimits;
use tree_core::tree::{Condition, Count, NodeId, Router, Stats, Test, UnprunedTree, Values};
use tree_core::{Criterion, Dataset, Feature, Preset, Schema, Seed};

use super::grow_in;
use crate::node::{CoarseBins, Context, Layout, MOST_ORDERED, Strategy};
use crate::{GainSearch, Node, Scratch, Split, Splitter};

struct BestGain {
    criterion: Criterion,
    max_leaves: Option<usize>,
}

impl Splitter for BestGain {
    type Path = ();

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        GainSearch { discounts_chance: false }.on_node(node, scratch).map(|best| best.split)
    }

    fn criterion(&self) -> Criterion {
        self.criterion
    }

    fn max_leaves(&self) -> Option<usize> {
        self.max_leaves
    }
}

/// How a test has the engine find cuts.
#[derive(Clone, Copy, Debug)]
enum Way {
    Chosen,
    Forced(Strategy),
    /// Every column's histogram is kept, and subtracted.
    Subtraction,
    /// Every numeric column has coarse bins, in nodes of any size.
    Coarse,
    /// The rows are sorted once, at the root.
    Orders,
}

struct Case {
    data: Dataset,
    min_leaf: usize,
    criterion: Criterion,
}

impl Case {
    fn random(seed: u64, most_rows: usize, categorical: bool) -> Self {
        let mut random = Seed::new(seed);
        let (n_rows, n_labels) = (2 + random.below(most_rows), [2, 2, 3, 9][random.below(4)]);
        let spreads: Vec<usize> =
            (0..3).map(|_| [1, 2, 5, 7, 40, 9999][random.below(if categorical { 4 } else { 6 })]).collect();
        let eighths_missing = random.below(3);
        let mut rows = Array2::from_shape_fn((n_rows, 3), |(_, feature)| {
            if random.below(8) < eighths_missing { f64::NAN } else { random.below(spreads[feature]) as f64 }
        });
        let label = |row| match random.below(2) {
            0 => random.below(n_labels) as u32,
            _ => (rows[(row, 1)] as usize * n_labels / spreads[1]) as u32,
        };
        let labels: Vec<u32> = (0..n_rows).map(label).collect();
        let step = [0.0, 0.0, 1.0, 0.37][random.below(4)];
        let weights =
            (step > 0.0).then(|| (0..n_rows).map(|_| 1.0 + step * random.below(4) as f64).collect());
        let (classes, target) = match seed % 3 {
            0 => (
                Vec::new(),
                Target::Numbers(labels.iter().map(|&label| f64::from(label).powi(3) * 0.1 - 7.0).collect()),
            ),
            _ => ((0..n_labels).map(|class| class.to_string()).collect(), Target::Classes(labels)),
        };
        let mut schema = Schema::numeric(3, classes);
        if categorical {
            // As after encoding, every category has a row.
            for (feature, mut cells) in schema.features.iter_mut().zip(rows.columns_mut()) {
                let met: Vec<f64> =
                    (0..7).map(f64::from).filter(|code| cells.iter().any(|cell| cell == code)).collect();
                cells.mapv_inplace(|cell| {
                    met.iter().position(|&code| code == cell).map_or(cell, |at| at as f64)
                });
                *feature = Feature::categorical(&feature.name, met.iter().map(f64::to_string));
            }
        }
        let min_leaf = if categorical { 1 } else { [1, 1, 4][random.below(3)] };
        let criterion = [Criterion::Gini, Criterion::Entropy][random.below(2)];
        Self { data: Dataset::with_target(schema, rows, target, weights).unwrap(), min_leaf, criterion }
    }

    /// The tree, and each row's leaf.
    fn grow(&self, way: Way, max_leaves: Option<usize>) -> (UnprunedTree, Vec<NodeId>) {
        let (set, mut common) = (self.data.train_set().unwrap(), CommonParams::new(Preset::Published));
        common.growth.min_samples_leaf = RowCount::Rows(self.min_leaf);
        let sample = Sample::new(&set, set.columns(), &common, Default::default()).unwrap();
        let (limits, scratch, mut leaves) =
            (GrowthLimits::new(&common, &sample), Pool::default(), Vec::new());
        let splits_by_gain = matches!(way, Way::Chosen | Way::Orders);
        let mut context = Context::new(&sample, &limits, (self.criterion, splits_by_gain), &scratch);
        let layout = |most_slots| Layout::new(&sample, context.scale, most_slots, false);
        match way {
            Way::Chosen => {}
            Way::Forced(strategy) => (context.layout, context.forced) = (layout(0), Some(strategy)),
            Way::Subtraction => context.layout = layout(usize::MAX),
            Way::Coarse => {
                let is_numeric = |feature| !sample.columns().is_categorical(feature);
                let mut coarse = CoarseBins::of(&sample, is_numeric, context.scale, false);
                // With no columns to its name, it is never given up.
                (coarse.least_rows, coarse.n_columns) = (0, 0);
                context.coarse = Some(coarse).filter(|coarse| {
                    coarse.blocks.len > 0 && (sample.sizes().is_none() || self.min_leaf == 1)
                });
            }
            Way::Orders => context.ordering.most_rows = MOST_ORDERED * context.ordering.most_rows.min(1),
        }
        let splitter = BestGain { criterion: self.criterion, max_leaves };
        (grow_in(&context, &splitter, &Pool::default(), Some(&mut leaves)).unwrap(), leaves)
    }

    fn weight(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.data.weights().map_or(1.0, |weights| weights[row])).sum()
    }

    /// Impurity times weight, by the textbook.
    fn cost(&self, rows: &[usize]) -> f64 {
        match self.data.target() {
            Target::Classes(labels) => {
                let own =
                    |class| rows.iter().copied().filter(|&row| labels[row] == class).collect::<Vec<_>>();
                let counts = (0..9).map(|class| Count { class, weight: self.weight(&own(class)) });
                Stats::Classes(&counts.filter(|count| count.weight > 0.0).collect::<Vec<_>>())
                    .cost(self.criterion)
            }
            Target::Numbers(numbers) => {
                let sum = |term: &dyn Fn(f64) -> f64| {
                    rows.iter().map(|&row| self.weight(&[row]) * term(numbers[row])).sum::<f64>()
                };
                let mean = sum(&|number| number) / self.weight(rows);
                sum(&|number| (number - mean).powi(2))
            }
        }
    }

    fn divide(&self, rows: &[usize], condition: &Condition) -> (Vec<usize>, Vec<usize>) {
        rows.iter().partition(|&&row| condition.holds(self.data.rows()[(row, condition.feature)]))
    }

    /// The share of the impurity that goes; `None` if a side has too few rows.
    fn gain(&self, rows: &[usize], condition: &Condition) -> Option<f64> {
        let (left, right) = self.divide(rows, condition);
        (left.len().min(right.len()) >= self.min_leaf)
            .then(|| 1.0 - (self.cost(&left) + self.cost(&right)) / self.cost(rows))
    }

    /// Every condition on a numeric column, in the order that ties go.
    fn cuts(&self, rows: &[usize], feature: usize) -> Vec<Condition> {
        let mut values: Vec<f64> =
            rows.iter().map(|&row| self.data.rows()[(row, feature)]).filter(|v| !v.is_nan()).collect();
        let has_missing = values.len() < rows.len();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let cuts = |missing| {
            values
                .windows(2)
                .map(move |pair| Condition::at_most(feature, cut_between(pair[0], pair[1]), missing))
        };
        if has_missing {
            return cuts(false).chain([Condition::is_missing(feature)]).chain(cuts(true)).collect();
        }
        let heavier = |cut: Condition| {
            let (left, right) = self.divide(rows, &cut);
            Condition { missing: self.weight(&left) > self.weight(&right) + 1e-9, ..cut }
        };
        cuts(false).map(heavier).collect()
    }

    /// Walks the tree, and shows `check` each node's condition with the best gain and the first that has it.
    fn compare(
        &self,
        options: impl Fn(&[usize], usize) -> Vec<Condition>,
        check: impl Fn(&[usize], &Condition, f64, &Condition),
    ) {
        let (tree, leaves) = self.grow(Way::Chosen, None);
        let mut pending = vec![(0, (0..self.data.n_rows()).collect::<Vec<_>>())];
        while let Some((at, rows)) = pending.pop() {
            assert!((tree.stats.of(at).weight() - self.weight(&rows)).abs() < 1e-6);
            assert!((tree.stats.of(at).cost(self.criterion) - self.cost(&rows)).abs() < 1e-6);
            let all = (0..3).flat_map(|feature| options(&rows, feature));
            let scored: Vec<_> =
                all.filter_map(|condition| Some((self.gain(&rows, &condition)?, condition))).collect();
            let best = scored.iter().map(|option| option.0).fold(0.0, f64::max);
            let first =
                scored.iter().find(|option| option.0 >= best - 1e-11).filter(|_| self.cost(&rows) > 1e-9);
            match (tree.splits.test(at).as_deref(), first) {
                (None, None) => assert!(rows.iter().all(|&row| leaves[row] == at)),
                (Some(Test::If(condition)), Some((_, first))) => {
                    check(&rows, condition, best, first);
                    let (left, right) = self.divide(&rows, condition);
                    pending.extend(tree.children(at).zip([left, right]));
                }
                (ours, expected) => panic!("{ours:?} instead of {expected:?}"),
            }
        }
    }
}

#[test]
fn numeric_splits_are_those_of_brute_force() {
    for seed in 0..150 {
        let case = Case::random(seed, 130, false);
        case.compare(
            |rows, feature| case.cuts(rows, feature),
            |_, ours, _, first| assert_eq!(ours, first, "seed {seed}"),
        );
    }
}

#[test]
fn groups_of_few_categories_gain_as_much_as_any() {
    for seed in 0..25 {
        let case = Case::random(seed, 60, true);
        let groups = |_: &[usize], feature| {
            let listed = |mask: u32| Values::OneOf((0..7).filter(|code| mask >> code & 1 == 1).collect());
            (1..128).map(|mask| Condition { feature, values: listed(mask), missing: false }).collect()
        };
        case.compare(groups, |rows, ours, best, _| {
            assert!(case.gain(rows, ours).unwrap() > best - 1e-9, "seed {seed}")
        });
    }
}

fn tests_of(tree: &UnprunedTree) -> Vec<Option<Test>> {
    (0..tree.n_nodes() as u32).map(|at| tree.splits.test(at).map(|test| test.into_owned())).collect()
}

#[test]
fn every_strategy_grows_the_same_tree() {
    let forced =
        [Strategy::Compare, Strategy::Count, Strategy::Narrow(3), Strategy::Narrow(64)].map(Way::Forced);
    for seed in 0..54 {
        let case = Case::random(seed, 1500, seed % 7 == 6);
        let sorted = tests_of(&case.grow(Way::Forced(Strategy::Sort), None).0);
        for way in forced.into_iter().chain([Way::Chosen, Way::Subtraction, Way::Coarse, Way::Orders]) {
            assert_eq!(tests_of(&case.grow(way, None).0), sorted, "seed {seed}, {way:?}");
        }
    }
}

#[test]
fn large_nodes_with_coarse_bins_give_the_same_tree() {
    for seed in 0..4 {
        let mut random = Seed::new(seed);
        let rows = Array2::from_shape_fn((13_000, 7), |(_, at)| match random.below(10) {
            0 if at % 2 == 0 => f64::NAN,
            1..=5 if at == 1 => 0.0,
            _ => random.uniform(),
        });
        let signal = |row: usize| (0..3).map(|at| rows[(row, at)].min(0.9)).sum::<f64>();
        let numbers: Vec<f64> = (0..rows.nrows()).map(|row| signal(row) + random.uniform() / 2.0).collect();
        let (classes, target) = match seed {
            0 => (Vec::new(), Target::Numbers(numbers)),
            _ => (
                ["low", "middle", "high"].map(String::from).into(),
                Target::Classes(numbers.iter().map(|&number| (number as u32).min(2)).collect()),
            ),
        };
        let weights = (seed == 1).then(|| (0..rows.nrows()).map(|_| 0.5 + random.uniform()).collect());
        let data = Dataset::with_target(Schema::numeric(7, classes), rows, target, weights).unwrap();
        let criterion = if seed == 2 { Criterion::Entropy } else { Criterion::Gini };
        let case = Case { data, min_leaf: if seed == 3 { 40 } else { 1 }, criterion };
        let [chosen, sorted] =
            [Way::Chosen, Way::Forced(Strategy::Sort)].map(|way| tests_of(&case.grow(way, Some(30)).0));
        assert_eq!(chosen, sorted, "seed {seed}");
    }
}

#[test]
fn columns_of_few_values_together_give_the_same_tree() {
    for seed in 0..36 {
        let mut random = Seed::new(seed);
        let (n_rows, n_columns, n_classes) =
            (100 + random.below(900), 5 + random.below(30), 2 + random.below(8));
        let most_values = [2, 5, 7, 17][random.below(4)];
        let is_categorical = |at: usize| seed % 2 == 1 && !at.is_multiple_of(3);
        // The first column has too many values, and is searched apart.
        let mut rows = Array2::from_shape_fn((n_rows, n_columns), |(_, at)| {
            random.below(if at == 0 { 99 } else { most_values }) as f64
        });
        let labels = rows.outer_iter().map(|row| ((row[1] + row[2]) as usize + random.below(2)) % n_classes);
        let labels = labels.map(|label| label as u32).collect();
        let last = (most_values - 1) as f64;
        rows.column_mut(4).map_inplace(|cell| *cell = if *cell == last { f64::NAN } else { *cell });
        let weights = (seed % 3 == 0).then(|| (0..n_rows).map(|_| 1.0 + random.below(5) as f64).collect());
        let mut schema = Schema::numeric(n_columns, (0..n_classes).map(|class| class.to_string()).collect());
        for (_, feature) in schema.features.iter_mut().enumerate().filter(|(at, _)| is_categorical(*at)) {
            *feature = Feature::categorical(&feature.name, (0..most_values).map(|code| code.to_string()));
        }
        let data = Dataset::new(schema, rows, labels, weights).unwrap();
        let case = Case { data, min_leaf: if seed % 3 == 1 { 4 } else { 1 }, criterion: Criterion::Gini };
        let [together, sorted] =
            [Way::Chosen, Way::Forced(Strategy::Sort)].map(|way| tests_of(&case.grow(way, None).0));
        assert_eq!(together, sorted, "seed {seed}");
    }
}

#[test]
fn best_first_growth_takes_the_greatest_gain_each_time() {
    for seed in 0..30 {
        let case = Case::random(seed, 200, false);
        let full = case.grow(Way::Chosen, None).0;
        let cost = |tree: &UnprunedTree, at| tree.stats.of(at).cost(case.criterion);
        let gain =
            |&at: &NodeId| cost(&full, at) - full.children(at).map(|child| cost(&full, child)).sum::<f64>();
        let mut expected = vec![0];
        for max_leaves in 2..8 {
            let inner = expected.iter().copied().filter(|&at| !full.children(at).is_empty());
            let Some(best) = inner.reduce(|best, at| if gain(&at) > gain(&best) + 1e-9 { at } else { best })
            else {
                break;
            };
            if expected
                .iter()
                .any(|at| *at != best && !full.children(*at).is_empty() && gain(at) > gain(&best) - 1e-9)
            {
                break;
            }
            expected.retain(|&at| at != best);
            expected.extend(full.children(best));

            let (tree, leaves) = case.grow(Way::Chosen, Some(max_leaves));
            let own = (0..tree.n_nodes() as NodeId).filter(|&at| tree.children(at).is_empty());
            let difference = own.map(|at| cost(&tree, at)).sum::<f64>()
                - expected.iter().map(|&at| cost(&full, at)).sum::<f64>();
            assert!(tree.n_nodes() == 2 * max_leaves - 1 && difference.abs() < 1e-6, "seed {seed}");
            for (row, &leaf) in case.data.rows().outer_iter().zip(&leaves) {
                assert_eq!(tree.splits.walk(0, &row.to_vec(), |_| {}), leaf);
            }
        }
    }
}
