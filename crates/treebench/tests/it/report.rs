//! `treebench report`

use serde_json::Value;

use crate::support::{Folder, datasets};

fn analysis(folder: &Folder, args: &[&str]) -> Value {
    let printed = folder.ok(&[&["report", "--format", "json"], args].concat()).stdout;
    serde_json::from_str::<Value>(&printed).unwrap()["analysis"].take()
}

#[test]
fn rank_direction() {
    let (folder, table) = (Folder::new(), datasets("cases/rank_direction.tsv"));
    let found = analysis(&folder, &[&table]);
    for (place, learner) in ["best", "middle", "worst"].into_iter().enumerate() {
        assert_eq!(found["standings"][place]["learner"], learner);
        assert_eq!(found["standings"][place]["mean_rank"], place as f64 + 1.0);
        assert_eq!(found["pairs"][place]["p"], 0.0078125);
        assert_eq!(found["pairs"][place]["adjusted_p"], 0.0234375);
    }
    let printed = folder.ok(&["report", &table]).stdout.replace('\n', " ");
    for words in
        ["chi-squared = 16.00, p = 0.000335", "1.1719", "best significantly better than middle and worst"]
    {
        assert!(printed.contains(words), "{printed}");
    }
    assert_eq!(analysis(&folder, &[&table, "--better", "lower"])["standings"][0]["learner"], "worst");
}

#[test]
fn a_table_may_use_any_dialect() {
    let folder = Folder::new();
    folder.write("scores.csv", "\u{feff};a;b\r\nx,1;0,5;0,75\r\ny;0,25;0,75\r\n");
    let found = analysis(&folder, &["scores.csv"]);
    assert_eq!(found["datasets"], serde_json::json!(["x,1", "y"]));
    assert_eq!(found["standings"][1]["mean"], 0.375);
}

#[test]
fn shards_and_the_score_file_give_the_analysis_of_one_run() {
    let folder = Folder::new();
    let study = ["compare", "iris", "--learner", "cart", "--learner", "cart:max_depth=1", "--out"];
    folder.ok(&[&study[..], &["whole"]].concat());
    folder.ok(&[&study[..], &["one", "--shard", "1/2"]].concat());
    folder.ok(&[&study[..], &["two", "--shard", "2/2"]].concat());
    let whole = analysis(&folder, &["whole"]);
    assert_eq!(analysis(&folder, &["one", "two", "--out", "merged"]), whole);
    assert_eq!(analysis(&folder, &["merged"]), whole);
    assert_eq!(analysis(&folder, &["merged/scores.csv"]), whole);
    assert!(folder.path("merged/set-iris.svg").exists());
    assert!(folder.ok(&["report", "one"]).stdout.contains("unfinished"));
    assert_eq!(analysis(&folder, &["whole", "--measure", "leaves"])["standings"][0]["mean"], 1.0);
}

#[test]
fn other_results_are_replaced_only_on_request() {
    let (folder, table) = (Folder::new(), datasets("cases/rank_direction.tsv"));
    for set in ["iris", "wine"] {
        folder.ok(&["compare", set, "--learner", "cart", "--out", set]);
    }
    folder.fails(&["report", "iris", "--out", "wine"], 1, "--overwrite");
    folder.fails(&["report", &table, "--out", "wine"], 1, "--overwrite");
    folder.fails(&["report", &table, "wine"], 2, "cannot be merged");
    folder.ok(&["report", "iris", "wine", "--out", "wine"]);
    folder.ok(&["report", &table, "--out", "iris", "--overwrite"]);
}

#[test]
fn a_report_selects_learners_and_data_sets_and_keeps_the_control() {
    let folder = Folder::new();
    let study = "compare iris wine vote --learner cart --learner asymtree --learner isodendron --control cart --out all";
    let run = folder.ok(&study.split(' ').collect::<Vec<_>>());
    assert!(run.stderr.contains("cannot reach significance: with 3 data sets and 3 learners"), "{run:?}");
    let selection = "all --learner cart --learner asymtree --dataset iris --dataset vote --out all";
    let found = analysis(&folder, &selection.split(' ').collect::<Vec<_>>());
    assert_eq!(
        (&found["datasets"], &found["control"]),
        (&serde_json::json!(["iris", "vote"]), &"cart".into())
    );
    assert_eq!(found["pairs"].as_array().unwrap().len(), 2);
    assert_eq!(analysis(&folder, &["all"])["standings"].as_array().unwrap().len(), 4);
    assert_eq!(
        analysis(&folder, &["all/scores.csv", "--dataset", "iris", "--control", "asymtree"])["control"],
        "asymtree"
    );
    folder.fails(&["report", "all", "--learner", "crat"], 2, "did you mean cart?");
    folder.fails(
        &["compare", "iris", "--learner", "cart", "--control", "mine"],
        2,
        "no learner named \"mine\"",
    );
}

#[test]
fn a_learner_that_ran_only_at_small_sizes_has_a_curve() {
    let folder = Folder::new();
    folder.ok(&["compare", "iris", "--learner", "cart", "--sizes", "2,4", "--out", "both"]);
    folder.ok(&["compare", "iris", "--learner", "asymtree", "--sizes", "2", "--out", "small"]);
    folder.ok(&["report", "both", "small", "--out", "all"]);
    let figure = std::fs::read_to_string(folder.path("all/score-against-size.svg")).unwrap();
    assert!(figure.contains("asymtree") && !figure.contains("failed"));
}
