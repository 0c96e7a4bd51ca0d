//! Models that a release saved must open, whole, in every later one. The files are never rewritten.

use tree_core::Model;

use crate::support::Folder;
use tree_export::{Format, ShowOptions, show};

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
            // Saved again, in today's format, it is still the same model.
            let again = Model::from_bytes(&model.to_bytes().unwrap(), treebench::registry()).unwrap();
            let [shown, shown_again] =
                [&model, &again].map(|model| show(model, Format::Json, &ShowOptions::default()).unwrap());
            assert_eq!(shown, shown_again, "{}", path.display());
            learners.push(model.origin().spec.name.clone());
        }
    }
    learners.sort_unstable();
    learners.dedup();
    assert_eq!(learners, ["asymtree", "cart", "hypothesis-tree", "isodendron", "majority", "multiway-id3"]);
}
