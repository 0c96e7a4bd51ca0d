//! Models that a release saved must open, whole, in every later one. The files are never rewritten.

use tree_core::Model;

use crate::support::Folder;

#[test]
fn models_of_format_1_give_the_answers_they_gave() {
    let fixtures = format!("{}/tests/fixtures/models-1", env!("CARGO_MANIFEST_DIR"));
    let mut learners = Vec::new();
    for path in std::fs::read_dir(&fixtures).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|ending| ending == "model") {
            let rows = format!("{fixtures}/rows.csv");
            let answers = Folder::new().ok(&["predict", path.to_str().unwrap(), &rows, "--proba"]).stdout;
            assert_eq!(
                answers,
                std::fs::read_to_string(path.with_extension("csv")).unwrap(),
                "{}",
                path.display()
            );

            let model = Model::load(&path, treebench::registry()).unwrap();
            assert!(
                model.to_bytes().unwrap() == std::fs::read(&path).unwrap(),
                "{} lost something",
                path.display()
            );
            learners.push(model.learner().name());
        }
    }
    learners.sort_unstable();
    learners.dedup();
    assert_eq!(learners, ["asymtree", "cart", "hypothesis-tree", "isodendron", "majority", "multiway-id3"]);
}
