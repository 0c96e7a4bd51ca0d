//! What a model remembers of its training table, and what the commands do with the reader's findings.

use crate::support::Folder;

const CART: &str = "cart:preset=published";

/// A folder with the model `m`, fitted on `train`.
fn fitted(train: &str, learner: &str) -> Folder {
    let folder = Folder::new();
    folder.write("train.csv", train);
    folder.ok(&["fit", "train.csv", "--learner", learner, "--out", "m"]);
    folder
}

#[track_caller]
fn predictions(folder: &Folder, rows: &str, options: &[&str]) -> String {
    folder.write("new.csv", rows);
    folder.ok(&[&["predict", "m", "new.csv"], options].concat()).stdout.lines().skip(1).collect()
}

#[test]
fn a_model_remembers_its_order_of_dates_also_after_an_update() {
    let folder = fitted("day,class\n13/01/2024,a\n14/06/2024,b\n", "isodendron:shrink=0,prune=0");
    let doubtful = "day\n01/12/2024\n12/01/2024\n";
    assert_eq!(predictions(&folder, doubtful, &[]), "ba");
    assert_eq!(predictions(&folder, doubtful, &["--dates", "mdy"]), "ab");
    assert_eq!(predictions(&folder, "day\n12/01/2024\n01/13/2024\n", &[]), "ba");
    folder.write("more.csv", "day,class\n01/12/2024,b\n");
    folder.ok(&["update", "m", "more.csv", "--out", "m"]);
    assert_eq!(predictions(&folder, doubtful, &[]), "ba");
    folder.write("new.jsonl", "{\"day\": 1733011200000}\n");
    folder.fails(&["predict", "m", "new.jsonl"], 1, "holds numbers, but held dates");
}

#[test]
fn a_model_remembers_its_decimal_mark_and_unit() {
    let folder = fitted("x;class\n1,5;a\n2.000,5;b\n", CART);
    assert_eq!(predictions(&folder, "x;y\n1.500;0\n1,500;0\n", &["--decimal", "point"]), "ab");
    assert_eq!(predictions(&folder, "x;y\n1.500;0\n1,500;0\n", &[]), "ba");
    let folder = fitted("x,class\n$5,a\n\"$2,000\",b\n", CART);
    assert_eq!(predictions(&folder, "x\n\"1,500\"\n$7\n", &[]), "ba");
    folder.write("new.csv", "x\n5 €\n");
    folder.fails(&["predict", "m", "new.csv"], 1, "holds €, but held $");
}

#[test]
fn without_a_header_every_line_gets_a_prediction() {
    let folder = fitted("x,y,class\n,,a\n1,1,b\n", CART);
    assert_eq!(predictions(&folder, ",\n1,1\n,\n", &["--no-header"]), "aba");
    assert_eq!(predictions(&folder, ",,\n1,,\n1,1,b\n", &["--no-header"]), "abb");
    let folder = fitted("at,class\n2024-01-01 08:00,a\n2024-01-01 20:00,b\n", CART);
    assert_eq!(predictions(&folder, "2024-01-01 21:00\n2024-01-01 07:00\n", &["--no-header"]), "ba");
    let folder = fitted("home town,class\nNew York,a\nSan Diego,b\n", CART);
    assert_eq!(predictions(&folder, "home town\nSan Diego\nNew York\n", &[]), "ba");
    assert_eq!(predictions(&folder, "San Diego\nNew York\n", &["--no-header"]), "ba");
}

#[test]
fn an_id_is_left_out_of_fits_and_studies_unless_kept() {
    let rows: String = (0..60).map(|at| format!("{at},{},{}\n", at % 2, at / 30)).collect();
    let folder = fitted(&format!("Id,x,class\n{rows}"), CART);
    assert!(!folder.ok(&["show", "m"]).stdout.contains("Id"));
    let findings = |keep: &str| {
        folder
            .write("study.toml", format!("learner = [\"{CART}\"]\n[[data]]\nsource = \"train.csv\"\n{keep}"));
        let outcome = folder.ok(&["compare", "--study", "study.toml"]);
        (outcome.stderr.contains("is left out"), outcome.stderr.contains("\"Id\" gives the label away"))
    };
    assert_eq!([findings(""), findings("keep = [\"Id\"]")], [(true, false), (false, true)]);
    folder.ok(&["compare", "train.csv", "--learner", CART, "--time", "Id"]);

    let rows: String = (0..60).map(|at| format!("{at},{},{}\n", at % 2, at % 2)).collect();
    let folder = fitted(&format!("Id,x,class\n{rows}"), CART);
    for rows in ["7,0\n0,1\n", "7,0,1\n0,1,0\n", "0\n1\n"] {
        assert_eq!(predictions(&folder, rows, &["--no-header"]), "01");
    }
}

#[test]
fn the_task_chooses_the_bundled_sets() {
    let outcome = Folder::new().ok(&["compare", "--task", "regression", "--learner", "mean", "--folds", "2"]);
    for set in treebench_datasets::REGRESSION {
        assert!(outcome.stdout.contains(set.name), "{outcome:?}");
    }
    assert!(!outcome.stdout.contains("iris"));
}

#[test]
fn only_a_model_is_replaced_unasked() {
    let folder = fitted("x,class\n1,a\n2,b\n", "isodendron");
    folder.write("other.csv", "precious");
    let (fit, update) = (["fit", "train.csv", "--learner", CART], ["update", "m", "train.csv"]);
    for command in [&fit[..], &update, &["export", "m", "--format", "onnx"]] {
        folder.fails(&[command, &["--out", "other.csv"]].concat(), 2, "--overwrite");
    }
    assert_eq!(std::fs::read(folder.path("other.csv")).unwrap(), b"precious");
    folder.ok(&[&fit[..], &["--out", "m"]].concat());
    folder.ok(&[&fit[..], &["--out", "other.csv", "--overwrite"]].concat());
    for _ in 0..2 {
        folder.ok(&["export", "m", "--format", "onnx", "--out", "m.bin"]);
    }
}

#[test]
fn text_for_people_has_no_raw_control_characters() {
    let (folder, name) = (Folder::new(), "t\u{9b}.csv");
    let rows = "\u{1b}[2Jred,a\u{1b}]0;x\u{7}\nblue\u{8},b\u{9b}\n".repeat(10);
    folder.write(name, format!("x\u{1b}[31m,class\n{rows}"));
    for command in [
        &["inspect", name][..],
        &["fit", name, "--learner", CART, "--out", "m"],
        &["show", "m"],
        &["show", "m", "--format", "rules"],
        &["explain", "m", name, "--row", "0"],
        &["compare", name, "--learner", CART],
    ] {
        let outcome = folder.ok(command);
        let text = outcome.stdout + &outcome.stderr;
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
    }
}
