//! Every form of a report, on awkward names and shapes.

use std::collections::BTreeMap;
use std::fs;

use tree_eval::measures::Predictions;
use tree_eval::results::Status;
use tree_eval::{Measure, Results};
use tree_report::{Format, Options, Report, ratio_chart};

use crate::support::{names, study};

const HOSTILE: [&str; 6] =
    ["w_1 \"in\" <5% & {$#}\\", "R&D <a>", "50%_\"b\"\\", "=1+1|*x*", "</svg><script>", "数据\u{1b}[2J\n"];

fn files(results: &Results) -> BTreeMap<String, String> {
    let folder = tempfile::tempdir().unwrap();
    Report::new(results, Options::default()).unwrap().write(folder.path()).unwrap();
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    };
    fs::read_dir(folder.path()).unwrap().map(|entry| read(entry.unwrap())).collect()
}

fn render(results: &Results, format: Format) -> String {
    Report::new(results, Options::default()).unwrap().render(format)
}

fn svg_texts(svg: &str) -> Vec<String> {
    assert!(!svg.contains("NaN") && !svg.contains("inf"));
    let document = roxmltree::Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.is_text())
        .filter_map(|node| node.text())
        .map(String::from)
        .collect()
}

#[test]
fn names_stay_text() {
    let hostile = HOSTILE.map(String::from);
    let results = study(&hostile, &hostile, &hostile);
    let files = files(&results);
    for (name, svg) in files.iter().filter(|file| file.0.ends_with(".svg")) {
        let texts = svg_texts(svg).concat();
        assert!(HOSTILE[..5].iter().all(|hostile| texts.contains(hostile)), "{name}");
    }
    for name in ["report.html", "table.md", "table.tex"] {
        assert!(!["<a>", "<script", "\u{1b}"].iter().any(|markup| files[name].contains(markup)), "{name}");
    }
    assert!(files["table.md"].contains(r"| =1+1\|\*x\* |"));
    assert!(files["table.tex"].contains(r"50\%\_\texttt{\char34}b"));
    assert!(!render(&results, Format::Table).contains('\u{1b}'));

    let json: serde_json::Value = serde_json::from_str(&render(&results, Format::Json)).unwrap();
    assert_eq!(json["analysis"]["datasets"], serde_json::json!(HOSTILE));
    let csv = render(&results, Format::Csv);
    let rows = csv::Reader::from_reader(csv.as_bytes()).into_records();
    let learners: Vec<String> = rows.map(|row| row.unwrap()[1].to_owned()).collect();
    assert_eq!(learners[..4], [HOSTILE[0], HOSTILE[1], HOSTILE[2], "'=1+1|*x*"]);
}

#[test]
fn file_names_are_safe_and_distinct() {
    let datasets = ["a", "A", "a-2", "../a", "..\\a", "é", "ü", &"x".repeat(300)].map(String::from);
    let files = files(&study(&datasets, &names("l", 1), &names("c", 2)));
    let figures: Vec<&String> = files.keys().filter(|name| name.starts_with("set-")).collect();
    assert_eq!(figures.len(), datasets.len());
    assert!(figures.iter().all(|name| name.is_ascii() && **name == name.to_lowercase() && name.len() < 80));
}

#[test]
fn the_terminal_table_fits_100_columns_and_ends_with_the_verdict() {
    let long = "some-learner:preset=published,max_depth=12,min_samples_leaf=3,class_weight=balanced,\
                max_features=sqrt,seed=";
    for (sets, learners, stem) in [(1, 2, "l"), (3, 7, "learner-number-"), (3, 12, long), (2, 30, "l")] {
        let results = study(
            &names("a data set with a rather long name ", sets),
            &names(stem, learners),
            &names("c", 2),
        );
        let text = render(&results, Format::Table);
        let (tables, verdict) = text.split_once("\nVerdict\n").unwrap();
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
        assert!(tables.contains("published") && !verdict.contains("\n\n"));
    }
}

#[test]
fn one_failed_fit_is_shown_in_place_of_the_other_folds_mean() {
    let mut results = study(&names("set", 2), &names("l", 2), &names("c", 2));
    let record = &mut results.records[3];
    (record.status, record.scores, record.predictions) =
        (Status::TimedOut(2.0), Default::default(), Predictions::default());
    let text = render(&results, Format::Table);
    assert!(text.lines().any(|line| line.split_whitespace().take(2).eq(["set0", "failed"])), "{text}");
    assert!(text.contains("l0 failed in 1 of 10 fits, first on set0: timed out after 2 s"));
    assert!(render(&results, Format::Csv).contains("set0,l0,published,failed,0,,"));
    assert!(files(&results)["table.tex"].contains("set0 & failed &"));
}

#[test]
fn unfinished_studies_and_odd_class_counts_are_reported() {
    for (classes, kept) in [(1, 20), (40, 20), (3, 17), (3, 4), (2, 0)] {
        let mut results = study(&names("set", 2), &names("l", 2), &names("c", classes));
        results.records.truncate(kept);
        let files = files(&results);
        assert_eq!(files["report.html"].contains("unfinished"), kept < 20);
        assert!(
            files.iter().filter(|file| file.0.ends_with(".svg")).all(|file| !svg_texts(file.1).is_empty())
        );
    }
}

#[test]
fn a_distant_baseline_is_named_beside_the_scale() {
    let mut results = study(&names("set", 1), &names("l", 3), &names("c", 2));
    results.records[10..].iter_mut().for_each(|record| record.scores.set(Measure::Accuracy, 0.1));
    for is_baseline in [false, true] {
        results.manifest.learners[2].baseline = is_baseline;
        let files = files(&results);
        for name in ["set-set0.svg", "score-against-size.svg"] {
            assert_eq!(svg_texts(&files[name]).join(" ").contains("0.100, off the scale"), is_baseline);
        }
    }
}

#[test]
fn a_ratio_chart_shows_names_and_ratios() {
    let texts = svg_texts(&ratio_chart("Times faster", &[("a < b".into(), 12.34), ("slow".into(), 0.5)]));
    assert!(["a < b", "12.3×", "0.500×"].iter().all(|text| texts.contains(&text.to_string())), "{texts:?}");
}
