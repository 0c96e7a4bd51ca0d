//! Models that a release saved must open, whole, in every later one. The files are never rewritten.

use std::collections::BTreeSet;

use tree_core::Model;
use tree_export::{Format, ShowOptions, show};

use crate::support::Folder;

/// Checks each model in a folder of fixtures against the answers saved beside it, and returns their learners.
fn check_models(folder: &str) -> Vec<String> {
    let fixtures = format!("{}/tests/fixtures/{folder}", env!("CARGO_MANIFEST_DIR"));
    let (rows, mut learners) = (format!("{fixtures}/rows.csv"), BTreeSet::new());
    let paths = std::fs::read_dir(&fixtures).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "model")) {
        let model = Model::load(&path, treebench::registry()).unwrap();
        let call = ["predict", path.to_str().unwrap(), &rows, "--proba"];
        let answers = Folder::new().ok(&call[..if model.schema().is_regression() { 3 } else { 4 }]).stdout;
        assert_eq!(
            answers,
            std::fs::read_to_string(path.with_extension("csv")).unwrap(),
            "{}",
            path.display()
        );

        // Saved again, in today's format, it is still the same model.
        let again = Model::from_bytes(&model.to_bytes().unwrap(), treebench::registry()).unwrap();
        let [shown, shown_again] =
            [&model, &again].map(|model| show(model, Format::Json, &ShowOptions::default()).unwrap());
        assert_eq!(shown, shown_again, "{}", path.display());
        learners.insert(model.origin().spec.name.clone());
    }
    learners.into_iter().collect()
}

#[test]
fn models_of_format_1_give_the_answers_they_gave() {
    assert_eq!(
        check_models("models-1"),
        ["asymtree", "cart", "hypothesis-tree", "isodendron", "majority", "multiway-id3"]
    );
}

#[test]
fn models_of_format_2_give_the_answers_they_gave() {
    assert_eq!(
        check_models("models-2"),
        ["asymtree", "cart", "hypothesis-tree", "isodendron", "majority", "mean", "multiway-id3"]
    );
    // An ordered column, a time, and the decimal mark and order of dates that the model remembers.
    assert_eq!(check_models("models-2-columns"), ["cart"]);
}
