//! Column types and labels.

use tree_core::FeatureKind;
use tree_io::ReadOptions;

use crate::{assert_refused, bundled, case, read, read_with};

/// A table with `cells` as its one feature.
fn table<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> String {
    cells.into_iter().fold("x,class\n".into(), |text, cell| format!("{text}\"{}\",a\n", cell.as_ref()))
}

fn values(cells: &[&str]) -> Vec<f64> {
    let data = read(table(cells));
    assert!(!data.schema().features[0].is_categorical(), "{cells:?}");
    data.rows().iter().copied().collect()
}

#[test]
fn missing_value_words_are_missing_values_only_among_numbers() {
    let numbers = values(&["1", "", "?", "NA", "NaN", "null", "n/a", "#N/A", "None"]);
    assert!(numbers[1..].iter().all(|cell| cell.is_nan()));
    let cover = read(case("none_is_category.csv"));
    assert_eq!(cover.schema().features[0].categories().unwrap(), ["Moss", "NA", "None"]);
    assert_eq!(cover.rows().iter().filter(|cell| cell.is_nan()).count(), 2);
}

#[test]
fn stray_words_and_units_are_refused_but_mixed_names_are_categories() {
    let with =
        |every: usize| table((1..=300).map(|at| if at % every == 0 { "old".into() } else { at.to_string() }));
    assert_refused(with(250), &["line 251", "\"old\"", "--missing", "--categorical"]);
    assert_refused(with(3), &["line 4", "\"old\""]);
    assert_refused(table((0..50).map(|at| format!("{at} mm"))), &["unit"]);
    let options = ReadOptions { missing: vec!["old".into()], ..ReadOptions::default() };
    assert_eq!(read_with(with(3), &options).unwrap().dataset.rows()[[3, 0]], 4.0);
    let car = read(bundled("car"));
    assert_eq!(car.schema().features[2].categories().unwrap(), ["2", "3", "4", "5more"]);
    assert!(read(table(["4-1-5", "4-0-8", "5-1-0"])).schema().features[0].is_categorical());
}

#[test]
fn marks_in_numbers_are_read_or_questioned() {
    assert_eq!(values(&["1,234.5", "2,000", "-3"]), [1234.5, 2000.0, -3.0]);
    assert_eq!(values(&["1.234,5", "2.000", "1\u{a0}000,25", "1,5e3"]), [1234.5, 2000.0, 1000.25, 1500.0]);
    assert_refused(table(["1,234", "5"]), &["line 2", "--decimal"]);
    assert_refused("x;class\n1.234;a\n", &["--decimal"]);
    assert_eq!(read("x;y;class\n1.234;0,5;a\n").rows()[[0, 0]], 1234.0);
    let options = ReadOptions { decimal_comma: Some(true), ..ReadOptions::default() };
    assert_eq!(read_with(table(["1,234"]), &options).unwrap().dataset.rows()[[0, 0]], 1.234);
}

#[test]
fn dates_are_seconds() {
    // From `date -ud 2024-02-13 +%s`.
    let day = 1_707_782_400.0;
    for text in [
        "2024-02-13",
        "2024/2/13",
        "13/02/2024",
        "2/13/24",
        "13.02.2024",
        "13.02.24",
        "13 Feb 2024",
        "February 13, 2024",
        "13-Feb-24",
    ] {
        assert_eq!(values(&[text]), [day], "{text}");
    }
    for text in
        ["2024-02-13T13:30:00Z", "2024-02-13 13:30", "2024-02-13T14:30:00.000+01:00", "2/13/2024 1:30 PM"]
    {
        assert_eq!(values(&[text]), [day + 48_600.0], "{text}");
    }
    assert_eq!(values(&["12/02/2024", "13/02/2024"]), [day - 86_400.0, day]);
    assert_eq!(values(&["2024-02", "2024-12"])[0], day - 12.0 * 86_400.0);
    assert_eq!(read(table(["2024-02-13", "NA"])).schema().features[0].kind, FeatureKind::Date);
    assert_refused(table(["01/02/2024", "03/02/2024"]), &["--dates dmy"]);
    assert_refused(table(["2024-01-01", "2024-01-02", "2024-01-03", "soon"]), &["line 5", "\"soon\""]);
}

#[test]
fn huge_integers_get_a_notice_or_stay_names() {
    let notices = read_with(case("large_ids.csv"), &ReadOptions::default()).unwrap().notices;
    assert!(notices.iter().any(|notice| notice.contains("inexact")));
    let options = ReadOptions { categorical: vec!["id".into()], ..ReadOptions::default() };
    let data = read_with(case("large_ids.csv"), &options).unwrap().dataset;
    assert_eq!(data.schema().features[0].categories().unwrap().len(), 5);
}

#[test]
fn rows_without_a_label_are_dropped_and_keep_their_numbers() {
    let loaded = read_with("x,Class,c\n1,10,p\n2,,q\n3,NA,r\n4,9,p\n", &ReadOptions::default()).unwrap();
    assert!(loaded.notices.iter().any(|notice| notice.contains("dropped 2 rows")));
    let data = loaded.dataset;
    assert_eq!(data.schema().classes, ["9", "10"]);
    assert_eq!(data.schema().features[1].categories().unwrap(), ["p"]);
    assert_eq!([data.row_number(0), data.row_number(1)], [0, 3]);
}

#[test]
fn a_continuous_label_is_refused_and_many_classes_are_not() {
    let labelled = |label: fn(usize) -> String| {
        (0..1000).fold("x,y\n".to_owned(), |text, at| format!("{text}1,{}\n", label(at)))
    };
    assert_refused(labelled(|at| format!("{}.5", at % 40)), &["looks continuous", "--categorical \"y\""]);
    assert_refused(labelled(|at| (at * at).to_string()), &["looks continuous"]);
    assert_eq!(read(labelled(|at| at.to_string())).schema().classes.len(), 1000);
    let options = ReadOptions { categorical: vec!["y".into()], ..ReadOptions::default() };
    assert!(read_with(labelled(|at| format!("{at}.5")), &options).is_ok());
}

#[test]
fn weights_groups_and_ignored_columns_are_no_features() {
    let (weight, group) = (Some("w".into()), Some("g".into()));
    let options = ReadOptions { weight, group, ignore: vec!["a,b".into()], ..ReadOptions::default() };
    let loaded = read_with("a,b,x,y,w,g\n0,0,1,p,2,t\n0,0,2,q,0.5,s\n", &options).unwrap();
    assert_eq!(loaded.dataset.rows(), ndarray::array![[1.0], [2.0]]);
    assert_eq!((loaded.dataset.weights().unwrap(), loaded.groups.unwrap()), (&[2.0, 0.5][..], vec![1, 0]));
    assert!(read_with("a,b,x,y,w,g\n0,0,1,p,,t\n", &options).unwrap_err().to_string().contains("line 2"));
}
