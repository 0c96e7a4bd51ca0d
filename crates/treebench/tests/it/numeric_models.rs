//! Models of a number, through the commands.

use serde_json::Value;

use crate::rules::LEARNERS;
use crate::support::Folder;

fn fit(folder: &Folder, learner: &str, pairs: &[(&str, f64)], more: &[&str]) -> Value {
    let lines: String = pairs.iter().map(|(x, y)| format!("{x},{y:?}\n")).collect();
    folder.write("rows.csv", format!("x,y\n{lines}"));
    let call =
        ["fit", "rows.csv", "--task", "regression", "--learner", learner, "--out", "m", "--format", "json"];
    serde_json::from_str(&folder.ok(&[&call, more].concat()).stdout).unwrap()
}

fn predictions(folder: &Folder) -> Vec<f64> {
    let printed = folder.ok(&["predict", "m", "rows.csv"]).stdout;
    printed.strip_prefix("prediction\n").unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn no_offset_or_scale_costs_a_digit() {
    let folder = Folder::new();
    for (low, high) in [(1e9, 1e9 + 1.0), (0.0, 2f64.powi(-40)), (0.0, 2f64.powi(40))] {
        let targets = [low, low, low, high, high, high];
        let pairs: Vec<_> = ["1", "2", "3", "4", "5", "6"].into_iter().zip(targets).collect();
        let summary = fit(&folder, "cart:preset=published", &pairs, &[]);
        assert_eq!((summary["train_r2"].as_f64(), summary["train_rmse"].as_f64()), (Some(1.0), Some(0.0)));
        assert_eq!(predictions(&folder), targets);
        assert!(folder.ok(&["show", "m", "--format", "rules"]).stdout.contains("x <= 3.5"));
    }
    folder.fails(&["predict", "m", "rows.csv", "--proba"], 2, "no probabilities");
}

#[test]
fn missing_values_join_the_nearer_mean() {
    let folder = Folder::new();
    let pairs = [("1", 0.0), ("2", 0.0), ("3", 10.0), ("4", 10.0), ("", 1.0), ("", 1.0)];
    fit(&folder, "cart:preset=published,max_depth=1", &pairs, &[]);
    assert_eq!(predictions(&folder), [0.5, 0.5, 10.0, 10.0, 0.5, 0.5]);
    assert!(
        folder
            .ok(&["show", "m"])
            .stdout
            .contains("x <= 2.5 or missing  [#1, 4 rows] → 0.5, mean 0.5, sd 0.5")
    );
    let explained = folder.ok(&["explain", "m", "rows.csv", "--row", "2", "--format", "json"]).stdout;
    assert_eq!(serde_json::from_str::<Value>(&explained).unwrap()["prediction"], 10.0);
}

#[test]
fn every_learners_numbers_are_shown_in_every_format() {
    let folder = Folder::new();
    for learner in LEARNERS.into_iter().chain(["forest:trees=3"]) {
        assert!(
            folder.ok(&["fit", "yacht", "--learner", learner, "--out", "m"]).stdout.contains("training RMSE")
        );
        for format in ["text", "rules", "json", "dot", "svg"] {
            assert!(
                folder.ok(&["show", "m", "--format", format]).stdout.contains("sd"),
                "{learner} as {format}"
            );
        }
        assert!(!folder.ok(&["explain", "m", "yacht", "--row", "3"]).stdout.contains("robabilit"));
    }
}

#[test]
fn an_update_gives_the_means_of_old_and_new_rows() {
    let folder = Folder::new();
    // Weights this light are scaled up in the fit, so the update has to do the same.
    folder.write("rows.csv", "x,w,y\n1,0.125,1.5\n1,0.125,2.5\n9,0.125,10\n9,0.125,20\n");
    folder.write("new.csv", "x,w,y\n0,0.25,8\n9,0,1000\n");
    let options = ["--weight", "w", "--task", "regression"];
    folder
        .ok(&[&["fit", "rows.csv", "--learner", "isodendron:shrink=0", "--out", "old"], &options[..]]
            .concat());
    let update = |decay| ["update", "old", "new.csv", "--weight", "w", "--decay", decay, "--out", "m"];
    for (decay, expected) in [("none", [5.0, 15.0]), ("0.5", [6.0, 15.0]), ("0", [8.0, 8.0])] {
        folder.ok(&update(decay));
        assert_eq!(predictions(&folder)[1..3], expected, "decay {decay}");
    }
    folder.fails(&update("stored"), 2, "a number has none");
    folder.fails(&["export", "m", "--format", "isod", "--out", "m.isod"], 1, "a numeric target");
}
