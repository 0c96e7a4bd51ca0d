//! Residual carving. What it promises in common with other learners is tested over the registry.

use hypothesis_tree::ndarray::{Array1, array};
use tree_core::Feature;
use tree_core::tree::{Condition, Rule, Values, total_weight};

use super::*;

fn root_box(model: &Model) -> Vec<Condition> {
    let Rule::Test(test) = model.trees()[0].rule(0) else { panic!("the root has no box") };
    test.conditions().to_vec()
}

#[test]
fn one_carve_finds_a_box() {
    let rows = Array2::from_shape_fn((400, 2), |(row, column)| [row / 20, row % 20][column] as f64);
    let inside = |row: &[f64]| (5.0..12.0).contains(&row[0]) && (8.0..16.0).contains(&row[1]);
    let labels: Vec<bool> = rows.outer_iter().map(|row| inside(&row.to_vec())).collect();
    let fitted = HypothesisTree::default().bound_penalty(0.25).fit(&rows, &labels).unwrap();
    let range = |low, high| Values::Range { above: Some(low), at_most: Some(high) };
    let sides: Vec<_> =
        root_box(fitted.model()).into_iter().map(|side| (side.feature, side.values)).collect();
    assert_eq!(sides, [(0, range(4.5, 11.5)), (1, range(7.5, 15.5))]);
    assert_eq!(fitted.model().size().leaves, 2);
    assert_eq!(fitted.model().trees()[0].answers().exemplar(1).unwrap().values, [8.0, 11.0]);
}

#[test]
fn blurring_never_hides_an_exact_threshold() {
    for seed in 0..100 {
        let mut random = Seed::new(seed);
        let n_rows = 30 + random.below(2000);
        let values = Array1::from_shape_simple_fn(n_rows, || (random.below(1 << 30) as f64).powi(3));
        let threshold = values[0].min(values[1]);
        let labels = values.mapv(|value| value <= threshold);
        let rows = values.into_shape_with_order((n_rows, 1)).unwrap();
        let fitted = HypothesisTree::default().prune(0.0).shrink(0.0).fit(&rows, &labels).unwrap();
        assert_eq!(
            (fitted.model().size().leaves, fitted.predict(&rows).unwrap()),
            (2, labels),
            "seed {seed}"
        );
    }
}

#[test]
fn what_training_never_saw_joins_the_heavier_side() {
    let mut schema = Schema::numeric(1, vec!["no".to_owned(), "yes".to_owned()]);
    schema.features[0] = Feature::categorical("x0", ["a", "b", "c"]);
    let rows = Array2::from_shape_fn((30, 1), |(row, _)| (row % 3) as f64);
    for heavier in [0, 1] {
        let labels = (0..30).map(|row| heavier ^ u32::from(row % 3 == 1)).collect();
        let data = Dataset::new(schema.clone(), rows.clone(), labels, None).unwrap();
        let model = HypothesisTree::default().fit_dataset(&data).unwrap();
        let unseen = array![[f64::NAN], [hypothesis_tree::tree_core::data::UNSEEN], [1.0]];
        assert_eq!(model.predict(unseen.view()).unwrap(), [heavier, heavier, 1 - heavier]);
    }
}

#[test]
fn many_meaningless_categories_are_passed_over() {
    let mut random = Seed::new(3);
    let mut schema = Schema::numeric(1, vec!["no".to_owned(), "yes".to_owned()]);
    schema.features[0] = Feature::categorical("x0", (0..200).map(|code| format!("{code:03}")));
    let rows = Array2::from_shape_simple_fn((1000, 1), || random.below(200) as f64);
    let mut leaves = |signal: usize| {
        let labels =
            rows.iter().map(|&code| ((code as usize * signal + random.below(2) * (1 - signal)) % 2) as u32);
        let data = Dataset::new(schema.clone(), rows.clone(), labels.collect(), None).unwrap();
        HypothesisTree::default().prune(0.0).fit_dataset(&data).unwrap().size().leaves
    };
    assert_eq!([leaves(0), leaves(1)], [1, 2]);
}

#[test]
fn size_limits_hold() {
    let learner = HypothesisTree::default().prune(0.0).min_samples_leaf(7).max_depth(6);
    for name in ["titanic", "soybean", "vehicle"] {
        let model = learner.fit_dataset(&read(&bundled(&format!("data/{name}.csv")))).unwrap();
        let tree = &model.trees()[0];
        let weights = (0..tree.n_nodes() as u32).map(|at| total_weight(tree.answers().stats(at).counts()));
        assert!(weights.fold(f64::MAX, f64::min) >= 7.0 && model.size().depth == 6, "{name}");
    }
}

#[test]
fn it_beats_the_published_form() {
    let sets = files(&bundled("expected/hypothesis-tree"));
    let sets: Vec<_> =
        sets.iter().map(|path| read(&bundled("data").join(path.file_name().unwrap()))).collect();
    let [default, published] = [HypothesisTree::default(), HypothesisTree::published()]
        .map(|learner| mean(&sets.iter().map(|data| cross_validate(&learner, data)).collect::<Vec<_>>()));
    assert!(
        default[0] > published[0] + 0.03 && default[1] > published[1] + 0.09,
        "{default:?} {published:?}"
    );
}

#[test]
#[ignore = "needs TREEBENCH_DATA"]
fn it_reaches_its_targets_on_the_suite() {
    let sets: Vec<_> = files(&downloaded("data/suite")).iter().map(|path| read(path)).collect();
    for (blend, least_accuracy, least_auc) in [(0.0, 0.878, 0.890), (0.03, 0.882, 0.908)] {
        let learner = HypothesisTree::default().blend(blend);
        let figures: Vec<_> = sets.iter().map(|data| cross_validate(&learner, data)).collect();
        let [accuracy, auc, clusters] = mean(&figures);
        assert!(accuracy >= least_accuracy && auc >= least_auc && clusters <= 46.0, "{:?}", mean(&figures));
        assert!(figures.iter().all(|own| own[1] >= 0.7), "{figures:?}");
    }
}
