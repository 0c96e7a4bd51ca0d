//! Column types and labels.

use tree_core::FeatureKind;
use tree_io::ReadOptions;

use crate::{assert_refused, bundled, case, first_column, notices, read, read_with, table};

#[track_caller]
fn values(cells: &[&str]) -> Vec<f64> {
    first_column(&read(table(cells)))
}

#[test]
fn words_such_as_na_are_missing_only_among_numbers() {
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
        "Tuesday, February 13, 2024",
        "Tue 13th Feb 2024",
        "2024年2月13日",
        "2024-02-13/2024-02-19",
    ] {
        assert_eq!(values(&[text]), [day], "{text}");
    }
    for text in [
        "2024-02-13T13:30:00Z",
        "2024-02-13 13:30",
        "2024-02-13T14:30:00.000+01:00",
        "2/13/2024 1:30 PM",
        "Tue, 13 Feb 2024 13:30:00 GMT",
        "Tue Feb 13 13:30:00 2024",
        "February 13, 2024 at 1:30pm",
    ] {
        assert_eq!(values(&[text]), [day + 48_600.0], "{text}");
    }
    assert_eq!(values(&["12/02/2024", "13/02/2024"]), [day - 86_400.0, day]);
    assert_eq!(values(&["2024-02", "2024-12"])[0], day - 12.0 * 86_400.0);
    assert_eq!(values(&["1970Q2", "Q2 1970", "Apr 1970", "04/1970"]), [90.0 * 86_400.0; 4]);
    assert_eq!(values(&["9999-12-31", "12/31/55"]), [253_402_214_400.0, -441_936_000.0]);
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
fn percentages_and_money_are_numbers() {
    assert_eq!(values(&["68.8%", "-5 %", "0", "1e2%"]), [0.688, -0.05, 0.0, 1.0]);
    assert_eq!(values(&["$1,200", "-$5", "($7)", "$ -", "12"]), [1200.0, -5.0, -7.0, 0.0, 12.0]);
    assert_eq!(values(&["1.234,50 €", "2.000 €"]), [1234.5, 2000.0]);
    assert_eq!(values(&["₹12,34,567", "₹5"]), [1_234_567.0, 5.0]);
    assert_eq!(values(&["CHF 1'000.50", "CHF 3"]), [1000.5, 3.0]);
    assert_refused(table(["$1", "$2", "$3", "€4"]), &["line 5", "one way"]);
    assert_refused(table(["1%", "2%", "3%", "4"]), &["line 5", "one way"]);
    assert_refused(table(["1,200 €", "5 €"]), &["--decimal"]);
    for codes in [["$", "$$"], ["EUR1", "EUR2"]] {
        assert!(read(table(codes)).schema().features[0].is_categorical());
    }
}

#[test]
fn clock_times_and_durations_are_seconds() {
    assert_eq!(values(&["16:31", "4:31 PM", "16:31:00", "PT16H31M", "0 days 16:31:00"]), [59_460.0; 5]);
    assert_eq!(values(&["12:05 am", "12 PM", "36:00:00.5"]), [300.0, 43_200.0, 129_600.5]);
    assert_eq!(values(&["5 days", "1 day, 0:00:01", "-1 days +23:59:00"]), [432_000.0, 86_401.0, -60.0]);
    assert_eq!(values(&["59:30", "1:02:10"]), [3570.0, 3730.0]);
    assert_eq!(read(table(["09:20", "NA"])).schema().features[0].kind, FeatureKind::Time);
    assert!(read(table(["16:9", "4:3"])).schema().features[0].is_categorical());
}

#[test]
fn the_ordinary_files_have_one_ordered_column() {
    for name in ["time", "date_long", "percent", "currency"] {
        let data = read(case(&format!("files/{name}.csv")));
        let of_class =
            |class| first_column(&data).into_iter().zip(data.labels()).filter(move |(_, own)| **own == class);
        let lowest_high = of_class(0).map(|(cell, _)| cell).fold(f64::MAX, f64::min);
        assert!(of_class(1).filter(|(cell, _)| *cell > lowest_high).count() * 50 <= data.n_rows(), "{name}");
    }
}

#[test]
fn leading_zeros_mark_codes() {
    let icd = case("files/icd.csv");
    assert_eq!(
        read(&icd).schema().features[0].categories().unwrap(),
        ["008.8", "8.8", "250", "250.0", "250.00"]
    );
    assert!(notices(&icd).contains("--numeric \"code\""));
    let late = table(
        (0..30_000).map(|at| if at == 29_000 { "02134".into() } else { (10_000 + at % 50).to_string() }),
    );
    assert_eq!(read(late).schema().features[0].categories().unwrap().len(), 51);
    assert_eq!(first_column(&read(table((0..50).map(|at| format!("{at:03}.5")))))[7], 7.5);
    assert_eq!(values(&["0", "0.5", "0e1"]), [0.0, 0.5, 0.0]);
}

#[test]
fn booleans_and_question_marks_mean_one_thing() {
    assert_eq!(
        read(table(["TRUE", "true", "False"])).schema().features[0].categories().unwrap(),
        ["False", "TRUE"]
    );
    let options = ReadOptions { categorical: vec!["x".into()], ..ReadOptions::default() };
    assert!(read_with(table(["1", "?"]), &options).unwrap().dataset.rows()[[1, 0]].is_nan());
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
