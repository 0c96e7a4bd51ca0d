//! `fit`, `predict` and `inspect`, as a script would call them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, datasets};

const CART: &str = "cart:preset=published";

/// Fits the model `m`, and returns the summary.
fn fit(folder: &Folder, data: &str, learner: &str, more: &[&str]) -> Value {
    let args = [&["fit", data, "--learner", learner, "--out", "m", "--format", "json"], more].concat();
    serde_json::from_str(&folder.ok(&args).stdout).unwrap()
}

fn case(name: &str) -> String {
    datasets(&format!("cases/{name}.csv"))
}

#[test]
fn cases_give_their_right_predictions() {
    let folder = Folder::new();
    for (name, learner, more) in [
        ("float32_cast", CART, &[][..]),
        ("missing_is_signal", CART, &[]),
        ("tied_splits", CART, &[]),
        ("zero_weight", CART, &["--weight", "weight"]),
        ("unseen_category", "multiway-id3:preset=published", &[]),
    ] {
        fit(&folder, &case(name), learner, more);
        let test = case(&format!("{name}.test"));
        let outcome = folder.ok(&["predict", "m", &test]);
        let rows = std::fs::read_to_string(test).unwrap();
        let right = rows.lines().skip(1).map(|row| row.rsplit(',').next().unwrap());
        assert!(outcome.stdout.lines().eq(["prediction"].into_iter().chain(right)), "{name}: {outcome:?}");
        assert_eq!(outcome.stderr.contains("2 cells with a category unseen"), name == "unseen_category");
    }
}

#[test]
fn cases_are_learnt_in_full() {
    let folder = Folder::new();
    for (name, leaves) in
        [("adjacent_floats", 2), ("infinities", 4), ("zero_gain", 4), ("none_is_category", 4)]
    {
        let summary = fit(&folder, &case(name), CART, &[]);
        assert_eq!((&summary["leaves"], &summary["train_accuracy"]), (&json!(leaves), &json!(1.0)), "{name}");
    }
    assert_eq!(fit(&folder, &case("large_ids"), CART, &["--categorical", "id"])["train_accuracy"], 1.0);
    fit(&folder, &case("no_split"), CART, &[]);
    assert_eq!(
        folder.ok(&["predict", "m", &case("no_split"), "--proba"]).stdout.lines().nth(1),
        Some("fig,0.5,0.5")
    );
}

#[test]
fn a_forest_reports_its_preset_and_out_of_bag_accuracy() {
    let summary = fit(&Folder::new(), "iris", "forest:trees=20", &[]);
    assert!((0.9..0.99).contains(&summary["oob_accuracy"].as_f64().unwrap()), "{summary}");
    assert_eq!(summary["preset"], "default");
    assert_eq!(summary["importances"].as_object().unwrap().len(), 4);
}

#[test]
fn prediction_uses_the_names_types_and_missing_values_of_training() {
    let folder = Folder::new();
    folder.write("train.csv", "code,x,class\n007,1,=a()\n7,1,\"b, c\"\n7,0,low\n7,-999,absent\n");
    fit(&folder, "train.csv", CART, &["--categorical", "code", "--missing", "-999"]);
    folder.write("new.csv", "extra,X,code\nu,1,007\nv,1,7.0\nw,-999.0,7\nw,-5,7\n");
    assert_eq!(folder.ok(&["predict", "m", "new.csv"]).stdout, "prediction\n'=a()\n\"b, c\"\nabsent\nlow\n");
    for (content, message) in [
        ("x\n1\n", "no column is named \"code\""),
        ("code,x\n7,1\n7,old\n", "line 3"),
        ("7,1\n7,0\n", "--no-header"),
    ] {
        folder.write("bad.csv", content);
        folder.fails(&["predict", "m", "bad.csv"], 1, message);
    }
    assert_eq!(folder.ok(&["predict", "m", "bad.csv", "--no-header"]).stdout, "prediction\n\"b, c\"\nlow\n");
}

#[test]
fn predict_answers_an_endless_stream_and_ends_quietly_when_its_reader_goes() {
    let folder = Folder::new();
    fit(&folder, &case("missing_is_signal"), CART, &[]);
    let mut command = folder.command(&["predict", "m", "-", "--threads", "1"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || {
        stdin.write_all(b"x\n").unwrap();
        while stdin.write_all(&b"4.0000000000\n".repeat(1000)).is_ok() {}
    });
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap(), "seen");
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn wrong_calls_exit_with_2_and_other_failures_with_1() {
    let folder = Folder::new();
    folder.write("ragged.csv", "a,b,class\n1,2,x\n3,y\n");
    for (data, learner, out, status, message) in [
        ("irsi", "cart", "m", 2, "did you mean iris?"),
        ("iris", "cart:max_dept=3", "m", 2, "did you mean max_depth?"),
        ("ragged.csv", "cart", "./ragged.csv", 2, "would overwrite the data"),
        ("ragged.csv", "cart", "m", 1, "ragged.csv: line 3"),
        ("absent.csv", "cart", "m", 1, "no such file"),
        ("iris", "cart", "absent/m", 1, "no such folder"),
    ] {
        folder.fails(&["fit", data, "--learner", learner, "--out", out], status, message);
    }
    assert!(!folder.path("m").exists());
    folder.fails(&["inspect", "penguins", "--target", "iland"], 2, "did you mean island?");
    folder.fails(&["predict", "ragged.csv", "iris"], 1, "not a treebench model");
}

#[test]
fn inspect_names_ids_leaks_and_rare_classes() {
    let folder = Folder::new();
    let row = |at: usize| {
        format!(
            "p{at},{},{},{}\n",
            at % 7,
            at % 2 * 100 + at % 5,
            if at == 0 { "rare" } else { ["a", "b"][at % 2] }
        )
    };
    folder.write("t.csv", format!("who,noise,leak,class\n{}", (0..400).map(row).collect::<String>()));
    let outcome = folder.ok(&["inspect", "t.csv"]);
    let findings: Vec<&str> = outcome.stdout.lines().rev().take_while(|line| !line.is_empty()).collect();
    assert_eq!(findings.len(), 4, "{outcome:?}");
    for finding in ["\"who\" looks like an id", "\"leak\" gives the label away", "rows: \"rare\"."] {
        assert!(outcome.stdout.contains(finding), "{outcome:?}");
    }
    assert!(!outcome.stdout.contains('\u{1b}') && !outcome.stderr.contains(['\u{1b}', '\r']));
    // The counts are those of pandas' `duplicated` and `isna`.
    let titanic: Value =
        serde_json::from_str(&folder.ok(&["inspect", "titanic", "--format", "json"]).stdout).unwrap();
    assert_eq!([&titanic["duplicates"], &titanic["columns"][2]["gaps"]], [229, 263]);
}
