//! The 74 trees that the original grew on bundled sets.

use approx::assert_relative_eq;
use asymtree::{AsymTree, Learner, Strategy};
use serde_json::Value;
use tree_core::tree::{Rule, Values, total_weight};

#[test]
fn all_74_trees_are_reproduced() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/expected/asymtree.jsonl");
    let lines = std::fs::read_to_string(path).unwrap();
    assert_eq!(lines.lines().count(), 74);
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let csv = treebench_datasets::find(case["dataset"].as_str().unwrap()).unwrap().csv;
        let data = tree_io::read(&tree_io::Source::bytes("set", csv.as_bytes()), &Default::default())
            .unwrap()
            .dataset;
        let learner = match case["strategy"].as_str().unwrap() {
            "additive" => AsymTree::published().lambda(case["lambda"].as_f64().unwrap()),
            _ => AsymTree::published()
                .strategy(Strategy::Lexicographic)
                .epsilon(case["epsilon"].as_f64().unwrap()),
        };
        let count = |key: &str| case[key].as_u64().map(|count| count as usize);
        let learner =
            learner.max_depth(count("max_depth")).min_samples_leaf(count("min_samples_leaf").unwrap());
        let model = learner.fit_dataset(&data).unwrap();

        let (tree, mut pending) = (&model.trees()[0], vec![0]);
        for node in case["preorder"].as_array().unwrap() {
            let at = pending.pop().unwrap();
            pending.extend(tree.children(at).rev());
            assert_eq!(Some(total_weight(tree.answers().stats(at).counts())), node[2].as_f64(), "{line}");
            if let Rule::Test(test) = tree.rule(at) {
                let condition = &test.conditions()[0];
                let Values::Range { at_most: Some(threshold), .. } = condition.values else {
                    panic!("{test:?}")
                };
                assert_eq!(Some(condition.feature as u64), node[0].as_u64(), "{line}");
                // The original's values passed through single precision.
                assert_relative_eq!(
                    threshold,
                    node[1].as_f64().unwrap(),
                    epsilon = 1e-7,
                    max_relative = 2e-7
                );
            }
        }
        assert!(pending.is_empty(), "{line}");
    }
}
