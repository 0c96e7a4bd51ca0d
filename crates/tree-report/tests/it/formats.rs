//! Every form of a report, on awkward names and shapes.

use std::collections::BTreeMap;
use std::fs;

use tree_core::Seed;
use tree_eval::measures::Predictions;
use tree_eval::results::Status;
use tree_eval::{Measure, Results};
use tree_report::{Format, Options, Report, ratio_chart};

use crate::support::{names, read, study, uniform, wide};

const HOSTILE: [&str; 6] =
    ["w_1 \"in\" <5% & {$#}\\", "R&D <a>", "50%_\"b\"\\", "=1+1|*x*", "</svg><script>", "数据\u{1b}[2J\n"];

fn files(results: &Results) -> BTreeMap<String, String> {
    let folder = tempfile::tempdir().unwrap();
    Report::new(results, Options::default()).unwrap().write(folder.path()).unwrap();
    let read = |entry: fs::DirEntry| {
        (
            entry.file_name().into_string().unwrap(),
            String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned(),
        )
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
    let figures: Vec<&String> =
        files.keys().filter(|name| name.starts_with("set-") && name.ends_with(".svg")).collect();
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

#[test]
fn learners_share_a_bar_exactly_when_no_test_tells_them_apart() {
    let (mut random, mut skipping) = (Seed::new(2), 0);
    for _ in 0..20 {
        // Learners of unequal steadiness, so that a near neighbour can differ where a far one does not.
        let noise: Vec<f64> = (0..6).map(|_| 0.3 * uniform(&mut random).powi(3)).collect();
        let mut row =
            |_| (0..6).map(|at| 0.7 - 0.02 * at as f64 + noise[at] * (uniform(&mut random) - 0.5)).collect();
        let scores = read(&wide(&(0..14).map(&mut row).collect::<Vec<_>>(), None), None).unwrap();
        let (report, folder) =
            (Report::of_scores(scores, Options::default()).unwrap(), tempfile::tempdir().unwrap());
        report.write(folder.path()).unwrap();
        let svg = fs::read_to_string(folder.path().join("critical-difference.svg")).unwrap();
        assert!(svg.contains("Wilcoxon") && !svg.contains("Nemenyi"));
        skipping += usize::from(svg.contains("dasharray"));
        let texts = svg_texts(&svg);
        let letters = |learner: &str| {
            let label = texts.iter().find(|text| text.starts_with(&format!("{learner} ("))).unwrap();
            label.split(' ').skip(2).collect::<Vec<_>>()
        };
        for pair in &report.analysis().pairs {
            let share = letters(&pair.first).iter().any(|letter| letters(&pair.second).contains(letter));
            assert_eq!(share, pair.winner.is_none(), "{pair:?}");
        }
    }
    assert!(skipping > 0);
}

#[test]
fn every_link_of_the_page_leads_somewhere_and_every_figure_has_one() {
    let files = files(&study(&names("set", 2), &names("l", 3), &names("c", 2)));
    let page = &files["report.html"];
    let links: Vec<&str> =
        page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(files.keys().all(|name| name == "report.html" || links.contains(&name.as_str())));
    for link in
        links.into_iter().filter(|link| !["scores.csv", "predictions.csv", "manifest.json"].contains(link))
    {
        let is_anchor = link.strip_prefix('#').is_some_and(|id| page.contains(&format!("id=\"{id}\"")));
        assert!(is_anchor || files.contains_key(link), "{link}");
    }
}
