//! `threshold` and `costs`.

use tree_core::Model;

use crate::rules::{LEARNERS, fit, load};
use crate::support::Folder;

#[test]
fn a_threshold_moves_the_classes_and_not_the_probabilities() {
    let data = load("titanic");
    for learner in LEARNERS.iter().flat_map(|name| [format!("{name}:seed=1"), format!("{name}:trees=3")]) {
        let plain = fit(&learner, &data).predict_both(&data).unwrap();
        for (threshold, class) in [("0.2", 1), ("0:0.2", 0)] {
            let saved = fit(&format!("{learner},threshold={threshold}"), &data).to_bytes().unwrap();
            let model = Model::from_bytes(&saved, treebench::registry()).unwrap();
            let both = model.predict_both(&data).unwrap();
            let expected =
                plain.probabilities.column(class as usize).mapv(|p| if p >= 0.2 { class } else { 1 - class });
            assert_eq!((&both.probabilities, &both.classes), (&plain.probabilities, &expected.to_vec()));
            assert_eq!(model.predict(&data).unwrap(), both.classes);
            assert_ne!(both.classes, plain.classes, "{learner}");
        }
    }
}

#[test]
fn costs_choose_the_class_of_least_expected_cost() {
    let data = load("penguins");
    let both = fit("forest:trees=5,max_depth=2,costs=Chinstrap:7;Gentoo>Adelie:20;Adelie>Gentoo:0.1", &data)
        .predict_both(&data)
        .unwrap();
    let costs = ndarray::array![[0.0, 1.0, 0.1], [7.0, 0.0, 7.0], [20.0, 1.0, 0.0]];
    for (expected, &class) in both.probabilities.dot(&costs).outer_iter().zip(&both.classes) {
        assert!(expected.iter().all(|&other| expected[class as usize] <= other + 1e-12));
    }
}

#[test]
fn an_operating_point_must_suit_the_classes() {
    let folder = Folder::new();
    for (data, settings, message) in [
        ("iris", "threshold=0.3", "two classes"),
        ("titanic", "threshold=3", "a probability"),
        ("titanic", "threshold=yes:0.3", "the classes are"),
        ("titanic", "costs=1>1:2", "no mistake"),
        ("titanic", "costs=1:-2", "costs from 0"),
        ("titanic", "costs=1:2,threshold=0.3", "keep one"),
    ] {
        folder.fails(&["fit", data, "--learner", &format!("cart:{settings}"), "--out", "m"], 2, message);
    }
}
