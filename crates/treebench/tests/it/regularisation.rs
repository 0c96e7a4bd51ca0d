//! Pruning, shrinkage, blending, class weights and bagging, against values worked out by hand.

use approx::assert_abs_diff_eq;
use ndarray::{Array2, array};
use tree_cart::{Cart, Learner};
use tree_core::ClassWeight;
use tree_core::data::Target;
use tree_core::train::FitOptions;

/// The rows 0, 1, 2, ... of one column.
fn counting(rows: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, 1), |(row, _)| row as f64)
}

#[test]
fn a_subtree_stays_only_if_it_saves_more_than_its_price() {
    // The root's split saves 3 errors. Below it, two more conditions save 1.
    let leaves = |prune| {
        let labels = [0, 0, 1, 0, 0, 0, 1, 1, 1, 1];
        Cart::published().prune(prune).fit(&counting(10), &labels).unwrap().model().size().leaves
    };
    assert_eq!([0.0, 0.49, 0.5, 3.9, 4.0].map(leaves), [4, 4, 2, 2, 1]);
}

#[test]
fn shrinkage_follows_the_path() {
    // Class 1 has 1/2 of the root's 8 rows, 1/5 of the left child's 5, and all of the row 2.
    let labels = [0, 0, 1, 0, 0, 1, 1, 1];
    let model = Cart::published().shrink(4.0).fit(&counting(8), &labels).unwrap();
    let left = 0.5 + (0.2 - 0.5) / (1.0 + 4.0 / 8.0);
    let lower = left + (0.0 - 0.2) / (1.0 + 4.0 / 5.0);
    let right = 0.5 + (1.0 - 0.5) / (1.0 + 4.0 / 8.0);
    let probabilities = model.predict_proba(&array![[0.0], [7.0]]).unwrap();
    assert_abs_diff_eq!(probabilities[(0, 1)], lower, epsilon = 1e-15);
    assert_abs_diff_eq!(probabilities[(1, 1)], right, epsilon = 1e-15);
}

#[test]
fn blending_decays_with_distance_in_quantiles() {
    let labels: Vec<_> = (0..100).map(|row| row >= 50).collect();
    let model = Cart::published().blend(0.03).fit(&counting(100), &labels).unwrap();
    let share = |x: f64| model.predict_proba(&array![[x]]).unwrap()[(0, 1)];
    assert_abs_diff_eq!(share(49.5), 0.5, epsilon = 1e-12);
    assert_abs_diff_eq!(share(46.5), (-1.0f64).exp() / 2.0, epsilon = 1e-12);
    assert_abs_diff_eq!(share(55.5), 1.0 - (-2.0f64).exp() / 2.0, epsilon = 1e-12);
    assert_eq!([share(0.0), share(f64::NAN)], [0.0, 1.0]);
}

#[test]
fn class_weights_move_the_shares() {
    let shares = |weights| {
        let model =
            Cart::default().class_weight(weights).fit(&Array2::<f64>::zeros((4, 1)), &["a", "a", "a", "b"]);
        model.unwrap().predict_proba(&array![[0.0]]).unwrap()[(0, 1)]
    };
    assert_abs_diff_eq!(shares(ClassWeight::Balanced), 0.5, epsilon = 1e-12);
    assert_abs_diff_eq!(shares(ClassWeight::Given(vec![("b".to_owned(), 9.0)])), 0.75);
}

#[test]
fn out_of_bag_accuracy_does_not_reward_memory() {
    // Alternating labels: each tree knows its own rows, and their neighbours mislead it about the others.
    let labels = (0..200).map(|row| row % 2).collect::<Vec<u32>>();
    let schema = tree_core::Schema::numeric(1, vec!["a".to_owned(), "b".to_owned()]);
    let set =
        tree_core::data::TrainSet::new(schema, counting(200).view(), Target::Classes(labels.clone()), None)
            .unwrap();
    let options = FitOptions { out_of_bag: true, ..Default::default() };
    let forest =
        treebench::registry().parse("forest:preset=published").unwrap().train(&set, &options).unwrap();
    assert_eq!(forest.predict(counting(200).view()).unwrap(), labels);
    assert!(forest.out_of_bag_accuracy().unwrap() < 0.05);
}
