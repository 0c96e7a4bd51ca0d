//! `treebench evaluate` and `fit --tune`.

use serde_json::{Value, json};
use tree_core::Seed;

use crate::support::Folder;

fn parsed(folder: &Folder, args: &[&str]) -> Value {
    serde_json::from_str(&folder.ok(&[args, &["--format", "json"]].concat()).stdout).unwrap()
}

#[test]
fn classes_are_matched_by_name_and_new_ones_are_mistakes() {
    let folder = Folder::new();
    folder.write("old.csv", "x,class\n1,b\n2,b\n8,c\n9,c\n");
    folder.write("new.csv", "class,w,x\nc,3,9\nb,1,9\na,2,1\nb,2,1\n");
    folder.write("other.csv", "class,x\nyes,9\n");
    folder.ok(&["fit", "old.csv", "--learner", "cart:preset=published,costs=b:4", "--out", "m"]);
    let found = parsed(&folder, &["evaluate", "m", "new.csv", "--weight", "w"]);
    let measures = ["accuracy", "precision", "recall"].map(|name| found["measures"][name].as_f64().unwrap());
    assert_eq!((measures, &found["unknown_classes"]), ([0.625, 0.75, 1.0], &json!(["a"])));
    assert_eq!(found["measures"]["cost"], (4.0 + 2.0) / 8.0);
    assert_eq!(found["confusions"][1], json!({"actual": "b", "predicted": "c", "rows": 1.0}));
    assert_eq!(found["calibration"][1], json!({"rows": 4.0, "predicted": 1.0, "observed": 0.75}));
    assert_eq!(parsed(&folder, &["evaluate", "m", "new.csv", "--positive", "b"])["measures"]["recall"], 0.5);
    folder.fails(&["evaluate", "m", "new.csv", "--positive", "z"], 2, "no class \"z\"");
    let priced = parsed(&folder, &["evaluate", "m", "new.csv", "--costs", "b>c:7"]);
    assert_eq!(priced["measures"]["cost"], (7.0 + 1.0) / 4.0);
    folder.fails(&["evaluate", "m", "other.csv"], 1, "knows none");
}

/// A flag that decides, and a column of noise with many values.
fn noisy_table(seed: u64, label: fn(bool) -> &'static str) -> String {
    let mut random = Seed::new(seed);
    let line = |_| {
        let (flag, is_flipped) = (random.below(2) == 1, random.below(4) == 0);
        format!("{},{},{}\n", random.uniform(), u8::from(flag), label(flag != is_flipped))
    };
    "noise,flag,y\n".to_owned() + &(0..600).map(line).collect::<String>()
}

#[test]
fn permutation_sees_through_the_noise_that_impurity_ranks_first() {
    let folder = Folder::new();
    for task in ["classification", "regression"] {
        for (name, seed) in [("train.csv", 1), ("test.csv", 2)] {
            folder.write(name, noisy_table(seed, |is_high| if is_high { "2" } else { "1" }));
        }
        let fitted = parsed(
            &folder,
            &["fit", "train.csv", "--task", task, "--learner", "cart:preset=published", "--out", "m"],
        );
        assert!(fitted["importances"]["noise"].as_f64() > fitted["importances"]["flag"].as_f64());
        assert_eq!(parsed(&folder, &["evaluate", "m", "test.csv"])["importances"][0]["column"], "flag");
        assert!(folder.ok(&["evaluate", "m", "test.csv"]).stdout.contains("permutation importance"));
    }
}

#[test]
fn tuning_saves_the_model_of_the_settings_that_it_names() {
    let folder = Folder::new();
    folder.write("rows.csv", noisy_table(1, |is_high| if is_high { "2" } else { "1" }));
    for task in ["classification", "regression"] {
        let fit = |learner: &str, more: &[&str]| {
            parsed(&folder, &[&["fit", "rows.csv", "--task", task, "--learner", learner], more].concat())
        };
        let base = "cart:preset=published,shrink=0";
        let tuned = fit(base, &["--tune", "--out", "tuned"]);
        assert!(tuned["leaves"].as_u64() < Some(10) && tuned["tuned"].get("shrink").is_none(), "{tuned}");
        let chosen = tuned["tuned"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| format!(",{key}={}", value.as_str().unwrap()));
        fit(&(base.to_owned() + &chosen.collect::<String>()), &["--out", "plain"]);
        assert_eq!(
            std::fs::read(folder.path("tuned")).unwrap(),
            std::fs::read(folder.path("plain")).unwrap()
        );
    }
    folder.fails(
        &["fit", "iris", "--learner", "cart", "--tune", "--measure", "rmse", "--out", "m"],
        2,
        "not a measure for",
    );
}

#[test]
fn tuning_gives_the_score_that_a_study_gives_its_choice() {
    let folder = Folder::new();
    let by_recall = ["--measure", "recall", "--positive", "0"];
    for (data, options) in [("titanic", &by_recall[..]), ("yacht", &["--measure", "rmse"])] {
        let call = [&["fit", data, "--learner", "cart:seed=42", "--tune", "--out", "m"], options].concat();
        let tuned = parsed(&folder, &call);
        let setting = |(key, value): (&String, &Value)| format!(",{key}={}", value.as_str().unwrap());
        let chosen: String = tuned["tuned"].as_object().unwrap().iter().map(setting).collect();
        let study = ["compare", data, "--learner", &format!("cart:seed=42{chosen}"), "--format", "csv"];
        let means = folder.ok(&[&study, options].concat()).stdout;
        let mean: f64 =
            csv::Reader::from_reader(means.as_bytes()).records().next().unwrap().unwrap()[5].parse().unwrap();
        assert!((tuned["tuning"]["score"].as_f64().unwrap() - mean).abs() < 1e-9, "{tuned} {means}");
        assert!(folder.ok(&call).stdout.contains("cross-validated"));
    }
    folder.fails(
        &["fit", "iris", "--learner", "cart", "--tune", "--measure", "cost", "--out", "m"],
        2,
        "give costs",
    );
}

#[test]
fn tuning_warns_of_copies_and_can_keep_them_together() {
    let (folder, mut random) = (Folder::new(), Seed::new(3));
    let person = |at: usize| format!("p{at},{},{}\n", random.uniform(), random.below(2)).repeat(4);
    folder.write("rows.csv", "person,x,y\n".to_owned() + &(0..150).map(person).collect::<String>());
    let tuned = |options: &str| {
        let call = format!("fit rows.csv --learner cart --tune --out m --format json {options}");
        let run = folder.ok(&call.split(' ').collect::<Vec<_>>());
        let summary: Value = serde_json::from_str(&run.stdout).unwrap();
        (summary["tuning"]["score"].as_f64().unwrap() > 0.8, run.stderr.contains("--group-copies"))
    };
    assert_eq!(tuned("--ignore person"), (true, true));
    assert_eq!(tuned("--ignore person --group-copies"), (false, false));
    assert_eq!(tuned("--group person"), (false, false));
}
