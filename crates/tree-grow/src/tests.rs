//! The engine against a slow, obvious twin, on seeded tables full of ties.

use tree_core::data::Sample;
use tree_core::ndarray::Array2;
use tree_core::params::CommonParams;
use tree_core::tree::{Condition, Count, Test, UnprunedTree, Values, cut_between, total_weight};
use tree_core::{ClassWeight, Criterion, Dataset, Feature, Preset, Schema, Seed};

use crate::cuts::Strategy;
use crate::grower::Fit;
use crate::{BinaryRules, Node, Scratch, Split, Splitter};

struct BestGain;

impl Splitter for BestGain {
    type Path = ();

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        BinaryRules::new(Preset::Published).best_split(node, scratch).map(|best| best.split)
    }
}

struct Case {
    data: Dataset,
    common: CommonParams,
    criterion: Criterion,
}

impl Case {
    fn random(seed: u64, most_rows: usize, categorical: bool) -> Self {
        let mut random = Seed::new(seed);
        let (n_rows, n_classes) = (2 + random.below(most_rows), [2, 2, 3, 9][random.below(4)]);
        let spreads: Vec<usize> =
            (0..3).map(|_| [1, 2, 5, 7, 40, 9999][random.below(if categorical { 4 } else { 6 })]).collect();
        let n_missing = random.below(3);
        let rows = Array2::from_shape_fn((n_rows, 3), |(_, feature)| {
            if random.below(8) < n_missing { f64::NAN } else { random.below(spreads[feature]) as f64 }
        });
        let label = |row| {
            if random.below(2) == 0 {
                random.below(n_classes)
            } else {
                rows[(row, 1)] as usize * n_classes / spreads[1]
            }
        };
        let labels = (0..n_rows).map(label).map(|class| class as u32).collect();
        let step = [0.0, 0.0, 1.0, 0.37][random.below(4)];
        let weights =
            (step > 0.0).then(|| (0..n_rows).map(|_| 1.0 + step * random.below(4) as f64).collect());
        let mut schema = Schema::numeric(3, (0..n_classes).map(|class| class.to_string()).collect());
        let mut common = CommonParams::new(Preset::Published);
        if categorical {
            schema.features =
                ["a", "b", "c"].map(|name| Feature::categorical(name, "0123456".chars())).into();
        } else {
            common.min_samples_leaf = [1, 1, 4][random.below(3)];
        }
        let criterion = [Criterion::Gini, Criterion::Entropy][random.below(2)];
        Self { data: Dataset::new(schema, rows, labels, weights).unwrap(), common, criterion }
    }

    fn grow(&self, forced: Option<Strategy>) -> UnprunedTree {
        let set = self.data.train_set().unwrap();
        let sample = Sample::new(&set, &ClassWeight::None, Seed::new(0), Default::default()).unwrap();
        Fit { forced, ..Fit::new(&sample, &self.common, self.criterion) }.grow(&BestGain).unwrap()
    }

    fn counts(&self, rows: &[usize]) -> Vec<Count> {
        let weight = |class| {
            let own = rows.iter().filter(|&&row| self.data.labels()[row] == class);
            own.map(|&row| self.data.weights().map_or(1.0, |weights| weights[row])).sum()
        };
        (0..9)
            .map(|class| Count { class, weight: weight(class) })
            .filter(|count| count.weight > 0.0)
            .collect()
    }

    fn divide(&self, rows: &[usize], condition: &Condition) -> (Vec<usize>, Vec<usize>) {
        rows.iter().partition(|&&row| condition.holds(self.data.rows()[(row, condition.feature)]))
    }

    /// `None` if a side is too small.
    fn gain(&self, rows: &[usize], condition: &Condition) -> Option<f64> {
        let (left, right) = self.divide(rows, condition);
        let [all, left, right] = [rows, &left, &right].map(|rows| self.counts(rows));
        let cost = |counts| self.criterion.cost(counts);
        let allowed = total_weight(&left).min(total_weight(&right)) >= self.common.min_samples_leaf as f64;
        allowed.then(|| (cost(&all) - cost(&left) - cost(&right)) / total_weight(&all))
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
            Condition {
                missing: total_weight(&self.counts(&left)) > total_weight(&self.counts(&right)) + 1e-9,
                ..cut
            }
        };
        cuts(false).map(heavier).collect()
    }

    /// Walks the tree, and shows `check` each node's condition with the best gain and the first that has it.
    fn compare(
        &self,
        options: impl Fn(&[usize], usize) -> Vec<Condition>,
        check: impl Fn(&[usize], &Condition, f64, &Condition),
    ) {
        let unpruned = self.grow(None);
        let mut pending = vec![(0, (0..self.data.n_rows()).collect::<Vec<_>>())];
        while let Some((at, rows)) = pending.pop() {
            assert!((total_weight(unpruned.counts.of(at)) - total_weight(&self.counts(&rows))).abs() < 1e-6);
            let all = (0..3).flat_map(|feature| options(&rows, feature));
            let scored: Vec<_> =
                all.filter_map(|condition| Some((self.gain(&rows, &condition)?, condition))).collect();
            let best = scored.iter().map(|option| option.0).fold(0.0, f64::max);
            let first = scored
                .iter()
                .find(|option| option.0 >= best - 1e-12)
                .filter(|_| self.counts(&rows).len() > 1);
            match (unpruned.splits.test(at).as_deref(), first) {
                (None, None) => {}
                (Some(Test::If(condition)), Some((_, first))) => {
                    check(&rows, condition, best, first);
                    let (left, right) = self.divide(&rows, condition);
                    pending.extend(unpruned.children(at).zip([left, right]));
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
        // Training renumbers the categories that it meets, and the twin does not.
        let set = case.data.train_set().unwrap();
        let rows = case.data.rows_for(set.schema()).unwrap().into_owned();
        let (labels, weights) = (case.data.labels().to_vec(), case.data.weights().map(<[f64]>::to_vec));
        let case =
            Case { data: Dataset::new(Schema::clone(set.schema()), rows, labels, weights).unwrap(), ..case };
        let groups = |_: &[usize], feature| {
            let listed = |mask: u32| Values::OneOf((0..7).filter(|code| mask >> code & 1 == 1).collect());
            (1..128).map(|mask| Condition { feature, values: listed(mask), missing: false }).collect()
        };
        case.compare(groups, |rows, ours, best, _| {
            assert!(case.gain(rows, ours).unwrap() > best - 1e-9, "seed {seed}")
        });
    }
}

#[test]
fn every_strategy_grows_the_same_tree() {
    let tests = |unpruned: UnprunedTree| {
        (0..unpruned.n_nodes() as u32)
            .map(|at| unpruned.splits.test(at).map(|t| t.into_owned()))
            .collect::<Vec<_>>()
    };
    for seed in 0..40 {
        let case = Case::random(seed, 1500, false);
        let sorted = tests(case.grow(Some(Strategy::Sort)));
        for forced in [None, Some(Strategy::Count), Some(Strategy::Narrow(3)), Some(Strategy::Narrow(64))] {
            assert_eq!(tests(case.grow(forced)), sorted, "seed {seed}, {forced:?}");
        }
    }
}
