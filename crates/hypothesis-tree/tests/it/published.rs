//! Net carving.

use std::sync::mpsc;

use hypothesis_tree::ndarray::{ArrayView2, array};
use hypothesis_tree::{Error, FeatureOrdering, MatchStrategy, epochs};
use tree_core::data::Preprocessing;
use tree_core::train::FitOptions;
use tree_core::{Learner, MaxFeatures, Result};

use super::*;

fn records(path: &Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

/// Checks every label, confidence and cluster count in the folder `expected`, and returns the number of sets.
fn compare_with_the_original(expected: &Path, data: &Path) -> usize {
    let (sets, counts) =
        (files(&expected.join("hypothesis-tree")), expected.join("hypothesis-tree-clusters.csv"));
    for path in &sets {
        let (name, answers) = (path.file_stem().unwrap().to_str().unwrap(), records(path));
        let data = read(&data.join(path.file_name().unwrap()));
        let counts: Vec<_> = records(&counts).into_iter().filter(|record| record[0] == name).collect();
        for (at, strategy) in [MatchStrategy::Scored, MatchStrategy::Closer].into_iter().enumerate() {
            let fits = cross_fit(&HypothesisTree::published().match_strategy(strategy), &data);
            for (fold, (model, test)) in fits.iter().enumerate() {
                assert_eq!(model.size().leaves.to_string(), counts[fold][2 + at], "{name} {strategy} {fold}");
                let found = reloaded(model).predict_both(test.rows()).unwrap();
                for (row, &class) in found.classes.iter().enumerate() {
                    let original = &answers[test.row_number(row) as usize];
                    let confidence: f64 = original[3 + 2 * at].parse().unwrap();
                    assert!(
                        data.schema().classes[class as usize] == original[2 + 2 * at]
                            && (found.probabilities[[row, class as usize]] - confidence).abs() < 1e-8,
                        "{name} {strategy} {original:?}"
                    );
                }
            }
        }
    }
    sets.len()
}

#[test]
fn matches_the_original() {
    assert_eq!(compare_with_the_original(&bundled("expected"), &bundled("data")), 10);
}

#[test]
#[ignore = "needs TREEBENCH_DATA"]
fn matches_the_original_on_the_whole_suite() {
    assert_eq!(compare_with_the_original(&downloaded("expected"), &downloaded("data/suite")), 18);
}

#[test]
fn standardizing_lifts_wine_as_published() {
    let learner = HypothesisTree::published().standardize(true);
    let [accuracy, auc, _] = cross_validate(&learner, &read(&bundled("data/wine.csv")));
    assert_eq!(format!("{accuracy:.3} {auc:.3}"), "0.893 0.917");
}

#[test]
fn missing_values_and_categories_are_refused_or_encoded() {
    let (learner, penguins) = (HypothesisTree::published(), read(&bundled("data/penguins.csv")));
    assert!(learner.fit_dataset(&penguins).unwrap_err().to_string().contains("is categorical"));
    let incomplete = learner.fit(&array![[1.0], [f64::NAN]], &[0, 1]).unwrap_err();
    assert!(incomplete.to_string().contains("\"x0\" has missing values"));

    let options = FitOptions { preprocessing: Preprocessing::Adapt, ..FitOptions::default() };
    let model = (&learner as &dyn Learner).train(&penguins.train_set().unwrap(), &options).unwrap();
    assert_eq!(model.encoder().unwrap().steps(), ["median for missing numbers", "one-hot categories"]);
}

#[test]
fn parameters_of_the_other_carving_are_refused() {
    let (net, residual) = (HypothesisTree::published, HypothesisTree::default);
    let ordered = residual().feature_ordering(Fixed(Ok(Vec::new())));
    for learner in [net().max_depth(3), net().bound_penalty(2.0), residual().max_epochs(3), ordered] {
        assert!(learner.fit(&array![[1.0]], &[0]).is_err());
    }
}

#[test]
fn whole_weights_equal_repeats() {
    for seed in 0..40 {
        let data = random_table(seed, (60, 3), &[0.0, 0.1, 0.2, 0.3, 0.5, 0.8]);
        let weight = |row: usize| 1 + Seed::new(seed).child(row).below(3);
        let repeated: Vec<usize> = (0..60).flat_map(|row| vec![row; weight(row)]).collect();
        let weights = Some((0..60).map(|row| weight(row) as f64).collect());
        let weighted =
            Dataset::new(data.schema().clone(), data.rows().to_owned(), data.labels().to_vec(), weights);
        let bytes = |data| HypothesisTree::published().fit_dataset(&data).unwrap().to_bytes().unwrap();
        assert!(bytes(weighted.unwrap()) == bytes(data.select(&repeated)), "seed {seed}");
    }
}

#[test]
fn bagging_beats_one_tree() {
    let sonar = read(&bundled("data/sonar.csv"));
    let forest = HypothesisTree::published().trees(20).max_features(MaxFeatures::Sqrt);
    assert!(
        cross_validate(&forest, &sonar)[1] > cross_validate(&HypothesisTree::published(), &sonar)[1] + 0.1
    );
}

#[test]
fn epochs_are_reported() {
    let (sender, receiver) = mpsc::channel();
    let learner = HypothesisTree::published().on_epoch(move |epoch| sender.send(epoch).unwrap());
    let (rows, labels) = (array![[0.0], [1.0], [5.0], [6.0]], [0, 0, 1, 1]);
    assert_eq!(epochs(&reloaded(learner.fit(&rows, &labels).unwrap().model())), Some(4));
    let seen: Vec<_> = receiver.try_iter().map(|epoch| (epoch.index, epoch.errors, epoch.clusters)).collect();
    assert_eq!(seen, [(0, 2.0, 2), (1, 0.0, 2)]);
    assert_eq!(epochs(learner.fit(&array![[0.0], [0.0]], &[0, 1]).unwrap().model()), Some(10));
    assert_eq!(epochs(HypothesisTree::default().fit(&rows, &labels).unwrap().model()), None);
}

struct Fixed(Result<Vec<Vec<usize>>>);

impl FeatureOrdering for Fixed {
    fn candidate_orderings(&self, bad: ArrayView2<f32>, good: ArrayView2<f32>) -> Result<Vec<Vec<usize>>> {
        assert_eq!(
            (bad, good),
            (array![[2.0, 8.0], [0.0, 7.0]].view(), array![[0.0, 0.0], [1.0, 1.0]].view())
        );
        self.0.clone()
    }
}

#[test]
fn a_users_ordering_chooses_the_features() {
    let rows = array![[1.0, 1.0], [2.0, 2.0], [1.0, 8.0], [3.0, 9.0]];
    let learner = HypothesisTree::published().max_epochs(1).carve_budget(1);
    let fit = |orders| learner.clone().feature_ordering(Fixed(orders)).fit(&rows, &[0, 0, 1, 1]);
    let importances = |orders| reloaded(fit(Ok(orders)).unwrap().model()).feature_importances();
    assert_eq!(importances(vec![vec![0]]), [1.0, 0.0]);
    assert_eq!(importances(vec![vec![0], vec![], vec![1]]), [0.0, 1.0]);
    assert_eq!(fit(Err(Error::usage("no"))).unwrap_err(), Error::usage("no"));
    for wrong in [vec![2], vec![1, 1]] {
        assert!(fit(Ok(vec![wrong])).unwrap_err().to_string().contains("each at most once"));
    }
}
