//! Under `--time`, a learner's own validation is on its latest rows.

use tree_core::train::FitOptions;
use tree_core::{Cancel, Seed};
use tree_eval::{Grid, Measure, Resampling, Task};
use treebench::{DataEntry, Plan, registry};

use crate::support::Folder;

const LEARNERS: [&str; 6] =
    ["cart", "asymtree", "multiway-id3", "hypothesis-tree", "cart:rounds=auto", "boost"];

/// Shuffled rows whose rule turns round in the last quarter of the days. Rows held out at random speak for the rule,
/// and the latest rows against it.
fn turning_table(task: &str) -> (Folder, DataEntry) {
    let (folder, mut random) = (Folder::new(), Seed::new(1));
    let line = |at: usize| {
        let (day, x) = (at * 7 % 400, random.uniform());
        format!("{day},{x},{}\n", u8::from((x > 0.5) != (day >= 300)))
    };
    folder.write("rows.csv", "day,x,y\n".to_owned() + &(0..400).map(line).collect::<String>());
    let mut entry = DataEntry { source: folder.path("rows.csv"), ..DataEntry::default() };
    entry.read.task = serde_json::from_value(task.into()).unwrap();
    (folder, entry)
}

#[test]
fn early_stopping_and_pruning_validate_on_the_latest_rows() {
    for task in ["classification", "regression"] {
        let (folder, mut entry) = turning_table(task);
        let sizes = |entry: &DataEntry, time: Option<&str>| {
            let plan = Plan {
                data: vec![entry.clone()],
                learners: LEARNERS.map(Into::into).into(),
                resampling: Resampling { time: time.map(Into::into), ..Resampling::default() },
                ..Plan::default()
            };
            let results = plan.study(|_| {}).unwrap().run().unwrap();
            LEARNERS.map(|name| results.cell("rows", name)[0].scores.get(Measure::Size).unwrap())
        };
        let later: String = (400..420).map(|day| format!("{day},0.{day},{}\n", day % 2)).collect();
        folder.write("later.csv", format!("day,x,y\n{later}"));
        entry.test = Some(folder.path("later.csv"));
        let by_time = sizes(&entry, Some("day"));
        entry.read.ignore.push("day".into());
        for ((name, by_time), at_random) in LEARNERS.iter().zip(by_time).zip(sizes(&entry, None)) {
            assert!(3.0 * by_time < at_random, "{name}, {task}: {by_time} against {at_random}");
        }
    }
}

#[test]
fn a_forest_chooses_its_shrinkage_on_the_latest_rows() {
    let (folder, _) = turning_table("classification");
    let spread = |options: &str| {
        let call = format!("fit rows.csv --learner forest:trees=30,max_depth=1 --out m {options}");
        folder.ok(&call.split(' ').collect::<Vec<_>>());
        let printed = folder.ok(&["predict", "m", "rows.csv", "--proba"]).stdout;
        let shares =
            printed.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse::<f64>().unwrap());
        shares.map(|share| (share - 0.5).abs()).sum::<f64>() / 400.0
    };
    let [at_random, by_time] = ["--ignore day", "--time day"].map(spread);
    assert!(1.5 * by_time < at_random, "{by_time} against {at_random}");
}

#[test]
fn times_reach_the_fits_inside_tuning_and_the_teacher() {
    let (_folder, entry) = turning_table("classification");
    let data = treebench::load(&entry.source, &entry.read).unwrap().dataset;
    let by_day = Resampling { time: Some("day".into()), ..Resampling::default() };
    let task = Task::new("rows", data, None, &by_day).unwrap();
    let (timed, rows) = (task.data(), (0..400).step_by(3).collect::<Vec<_>>());
    let timeless = tree_core::Dataset::new(
        timed.schema().clone(),
        timed.rows().to_owned(),
        timed.labels().to_vec(),
        None,
    );
    let timeless = timeless.unwrap();
    for spec in ["cart", "boost", "cart:teacher=boost"] {
        let learner = registry().parse(spec).unwrap();
        let alone = |data: &tree_core::Dataset| {
            let model =
                learner.train(&data.select(&rows).train_set().unwrap(), &FitOptions::default()).unwrap();
            tree_eval::measures::evaluate(&model, timed, &Default::default())
                .unwrap()
                .scores
                .get(Measure::Brier)
        };
        let inner = timed.train_set().unwrap().subset(&rows).unwrap();
        let grid = Grid::new(vec![learner.clone()]).unwrap();
        let tuned =
            grid.scores(&inner, timed, &[Measure::Brier], &Cancel::default()).unwrap()[0].get(Measure::Brier);
        assert_eq!(tuned, alone(timed), "{spec}");
        assert_ne!(tuned, alone(&timeless), "{spec}");
    }
}

#[test]
fn fit_validates_on_the_latest_rows_too() {
    let (folder, _) = turning_table("classification");
    let summary = |options: &str| {
        let call = format!("fit rows.csv --learner boost --out m --format json {options}");
        let printed = folder.ok(&call.split(' ').collect::<Vec<_>>()).stdout;
        serde_json::from_str::<serde_json::Value>(&printed).unwrap()
    };
    let [at_random, by_time] = ["--ignore day", "--time day"].map(summary);
    assert!(3 * by_time["trees"].as_u64().unwrap() < at_random["trees"].as_u64().unwrap());
    assert_eq!(by_time["features"], 1);
    assert_eq!(folder.ok(&["predict", "m", "rows.csv"]).stdout.lines().count(), 401);
}
