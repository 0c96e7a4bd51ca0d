//! Incremental learning.

use isodendron::ndarray::{Array2, array};
use isodendron::{Decay, Isodendron, Learner, Update};
use tree_core::{ClassWeight, Classifier, Model, Registry};

use crate::default::{table, weighted};

fn counts(model: &Model, at: u32) -> Vec<f64> {
    model.trees()[0].answers().stats(at).counts().iter().map(|count| count.weight).collect()
}

/// One leaf that has learnt `labels`.
fn leaf(learner: Isodendron, labels: &[i32]) -> Classifier<i32> {
    learner.fit(&Array2::<i32>::zeros((labels.len(), 1)), labels).unwrap()
}

#[test]
fn each_decay_treats_old_counts_in_its_own_way() {
    let model = leaf(Isodendron::default(), &[[0; 1000].as_slice(), &[1; 900]].concat());
    for (decay, expected, largest) in [
        (Decay::None, [1000.0, 901.0], 0.0),
        (Decay::Stored, [101.0, 2.0], 899.0),
        (Decay::Factor(0.25), [250.0, 226.0], 750.0),
    ] {
        let (updated, found) =
            Update::default().decay(decay).partial_fit(&model, &array![[0]], &[1]).unwrap();
        assert_eq!((counts(updated.model(), 0), found.largest_decay), (expected.to_vec(), largest));
    }
}

#[test]
fn learning_the_rows_again_equals_doubling_their_weight() {
    let data = weighted(&table(1, 200), |row| (1 + row % 3) as f64 / 8.0);
    let learner = Isodendron::default().class_weight(ClassWeight::Given(vec![("b".into(), 3.0)]));
    let model = learner.fit_dataset(&data).unwrap();
    let registry = Registry::default().with::<Isodendron>();
    let loaded = Model::from_bytes(&model.to_bytes().unwrap(), &registry).unwrap();
    let (updated, _) = Update::default().partial_fit_dataset(&loaded, &data).unwrap();
    for at in 0..model.size().nodes as u32 {
        let (before, after) = (counts(&model, at), counts(&updated, at));
        assert!(
            before.len() == after.len() && before.iter().zip(after).all(|(b, a)| (a - 2.0 * b).abs() < 1e-9)
        );
    }
    let shrink = |model: &Model| model.trees()[0].answers().shrink();
    assert_eq!(shrink(&updated), shrink(&model));
}

#[test]
fn a_new_class_may_reorder_the_old_ones() {
    let rows = array![[1], [2]];
    for learner in
        [Isodendron::published(), Isodendron::default().blend(0.01), Isodendron::default().trees(30)]
    {
        let model = learner.fit(&rows, &["9", "10"]).unwrap();
        let (updated, _) = Update::default().partial_fit(&model, &array![[1], [1], [1]], &["5x"; 3]).unwrap();
        assert_eq!(updated.classes(), ["10", "5x", "9"]);
        assert_eq!(updated.predict(&rows).unwrap(), array!["5x", "10"]);
        assert!(
            updated.predict_proba(&rows).unwrap().rows().into_iter().all(|p| (p.sum() - 1.0).abs() < 1e-12)
        );
    }
}

#[test]
fn a_capped_leaf_that_gets_no_rows_keeps_its_label() {
    let rows = Array2::from_shape_fn((12, 1), |(row, _)| i32::from(row < 11));
    for cap in [0, 2, 10] {
        let model = Isodendron::published().max_targets(cap).fit(&rows, &Vec::from_iter(0..12)).unwrap();
        let (updated, found) = Update::default().partial_fit(&model, &array![[0]], &[11]).unwrap();
        assert_eq!(updated.predict(&array![[1], [0]]).unwrap(), array![5, 11]);
        assert_eq!(found.emptied.len(), if cap == 0 { 2 } else { 0 });
    }
}

#[test]
fn the_cap_may_fall_and_many_classes_may_arrive() {
    let model = leaf(Isodendron::published(), &Vec::from_iter(0..10));
    let (rows, labels) = (Array2::<i32>::zeros((500, 1)), Vec::from_iter(7..507));
    let (updated, found) = Update::default().max_targets(1).partial_fit(&model, &rows, &labels).unwrap();
    assert_eq!((counts(updated.model(), 0), found.new_classes.len()), (vec![2.0], 497));
    assert_eq!(updated.predict(&array![[0]]).unwrap()[0], 8);
}

#[test]
fn forgetting_everything_leaves_a_usable_model() {
    let (data, update) = (table(2, 100), Update::default().decay(Decay::Factor(0.0)));
    let model = Isodendron::default().fit_dataset(&data).unwrap();
    let (updated, found) = update.partial_fit_dataset(&model, &data.select(&[0])).unwrap();
    assert_eq!(found.emptied.len(), found.leaves - 1);
    assert_eq!(updated.predict(data.rows()).unwrap(), [data.labels()[0]; 100]);
}

#[test]
fn misshapen_rows_are_refused() {
    let model = leaf(Isodendron::default(), &[0]);
    assert!(Update::default().partial_fit(&model, &array![[0, 0]], &[1]).is_err());
    assert!(Update::default().partial_fit(&model, &array![[0]], &[1, 1]).is_err());
}
