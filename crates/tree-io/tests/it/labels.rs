//! Telling the task from the label.

use tree_core::Seed;
use tree_core::data::Target;
use tree_io::{ReadOptions, Source, TaskKind};

use crate::{assert_refused, case, notices, read, read_with};

/// A thousand rows whose label is named `name`.
fn labelled<T: std::fmt::Display>(name: &str, mut label: impl FnMut(usize) -> T) -> String {
    (0..1000).fold(format!("x,{name}\n"), |text, at| format!("{text}1,{}\n", label(at)))
}

#[test]
fn prices_counts_and_measurements_are_numbers() {
    let mut seed = Seed::new(1);
    for (what, text) in [
        ("measurements", labelled("y", |at| at as f64 / 7.0)),
        ("half marks", labelled("y", |at| (at % 9) as f64 / 2.0)),
        ("prices", labelled("y", |at| 300 + at * at % 4000)),
        ("money", labelled("y", |at| format!("${}", at % 4))),
        ("counts", labelled("y", |_| (0..60).filter(|_| seed.below(12) == 0).count())),
        ("ages", labelled("y", |at| 18 + at % 60)),
        ("named", labelled("VisitCount", |at| at % 30)),
        ("durations", labelled("y", |at| format!("1:{:02}:00", at % 60))),
        (
            "with missing ones",
            labelled("y", |at| if at % 9 == 0 { "NA".into() } else { format!("{}.5", at % 40) }),
        ),
        ("a few houses", "x,y\n1,250000\n2,310000\n3,189000\n4,420000\n5,275000\n".into()),
    ] {
        assert!(read(&text).schema().is_regression(), "{what}");
        assert!(notices(&text).contains("the task is regression"), "{what}");
    }
    assert_eq!(read("x,y\n1,0.5\n2,-1\n3,\n4,2\n").target(), &Target::Numbers(vec![0.5, -1.0, 2.0]));
}

#[test]
fn a_few_whole_numbers_codes_and_a_column_named_class_are_classes() {
    let sizes = [1, 9, 2, 30, 4, 1, 12, 3, 20, 2, 7, 1, 15];
    let uneven: Vec<usize> = sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]).collect();
    for (what, text) in [
        ("grades", labelled("y", |at| 3 + at % 7)),
        ("letters", labelled("y", |at| at % 26)),
        ("a hundred", labelled("y", |at| 1 + at % 100)),
        ("uneven", labelled("y", |at| uneven[at % uneven.len()])),
        ("codes", labelled("y", |at| 111_110 + 7919 * (at % 30))),
        ("padded codes", labelled("y", |at| format!("{:04}", 37 * (at % 150)))),
        ("by name", labelled("Class", |at| format!("{}.5", at % 40))),
        ("two", labelled("y", |at| (at % 2) as f64 - 0.5)),
    ] {
        assert!(!read(&text).schema().is_regression(), "{what}");
        assert!(notices(&text).contains("the task is classification"), "{what}");
    }
    assert_eq!(read(case("files/label_1_1.0.csv")).schema().classes, ["0", "1"]);
}

#[test]
fn the_option_settles_the_task() {
    let with =
        |task, text: String| read_with(text, &ReadOptions { task: Some(task), ..ReadOptions::default() });
    assert!(
        with(TaskKind::Regression, labelled("class", |at| at % 2)).unwrap().dataset.schema().is_regression()
    );
    let halves = with(TaskKind::Classification, labelled("y", |at| format!("{}.5", at % 40))).unwrap();
    assert_eq!(halves.dataset.schema().classes.len(), 40);
    assert!(with(TaskKind::Regression, labelled("y", |_| "a")).unwrap_err().to_string().contains("line 2"));
}

#[test]
fn labels_that_nothing_can_be_learnt_from_are_refused() {
    assert_refused(
        labelled("y", |at| format!("name {at}")),
        &["nearly every row is its own class", "--categorical \"y\""],
    );
    assert_refused(labelled("class", |at| at as f64 / 7.0), &["looks continuous", "--task regression"]);
    assert_refused(labelled("y", |at| format!("{}-01-01", 1900 + at % 50)), &["dates"]);
    assert_refused(labelled("row_id", |at| at), &["is an id", "--target"]);
    assert_refused(
        labelled("y", |at| if at == 700 { "ask".into() } else { (at * 3).to_string() }),
        &["line 702", "\"ask\""],
    );
    let options = ReadOptions { categorical: vec!["y".into()], ..ReadOptions::default() };
    assert_eq!(read_with(labelled("y", |at| at), &options).unwrap().dataset.schema().classes.len(), 1000);
}

#[test]
#[ignore = "needs TREEBENCH_DATA"]
fn real_tables_get_their_task() {
    let folder =
        std::path::PathBuf::from(std::env::var_os("TREEBENCH_DATA").unwrap()).join("data/regression");
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let loaded = tree_io::read(&Source::File(path), &ReadOptions::default()).unwrap();
        // Its label is seven whole grades.
        assert_eq!(loaded.dataset.schema().is_regression(), loaded.name != "wine-quality", "{}", loaded.name);
    }
}
