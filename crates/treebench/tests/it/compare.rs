//! `treebench compare`: its files, and long runs that are stopped, sharded or changed.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use tree_core::Seed;
use tree_eval::{Existing, Measure, Results, Run};
use treebench::Plan;

use crate::support::{Folder, datasets};

type Row = BTreeMap<String, String>;

fn table(folder: &Folder, file: &str) -> Vec<Row> {
    csv::Reader::from_path(folder.path(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

/// The scores and predictions in `out`, less the times.
fn outcome(folder: &Folder, out: &str) -> (Vec<Row>, String) {
    let mut scores = table(folder, &format!("{out}/scores.csv"));
    scores.iter_mut().for_each(|row| row.retain(|column, _| !column.ends_with("seconds")));
    (scores, fs::read_to_string(folder.path(out).join("predictions.csv")).unwrap())
}

/// A study of 40 fits, and more arguments.
fn study(more: &str) -> Vec<&str> {
    "compare iris wine --learner cart --repeats 2".split(' ').chain(more.split(' ')).collect()
}

fn journal(folder: &Folder, out: &str) -> std::path::PathBuf {
    folder.path(out).join("records/000001.jsonl")
}

#[test]
fn the_files_have_the_documented_columns_and_the_baseline() {
    let folder = Folder::new();
    let run = folder.ok(&["compare", &datasets("cases/rare_class.csv"), "--learner", "cart", "--out", "out"]);
    assert!(run.stderr.contains(r#"folds: "b" (1)"#), "{run:?}");
    let starts = |file: &str, start: &str| {
        let text = fs::read_to_string(folder.path("out").join(file)).unwrap();
        assert!(text.starts_with(start), "{text}");
    };
    let job = "dataset,learner,repeat,fold";
    let measures = "accuracy,balanced_accuracy,auc,f1_weighted,log_loss,leaves,nodes,depth";
    starts("scores.csv", &format!("{job},{measures},fit_seconds,predict_seconds,"));
    starts(
        "predictions.csv",
        &format!("{job},row,truth,prediction,confidence,truth_probability,p_a,p_b,p_c\n"),
    );
    let scores = table(&folder, "out/scores.csv");
    assert_eq!(scores.iter().filter(|row| row["learner"] == "majority" && row["status"] == "ok").count(), 5);
    assert_eq!(scores.iter().filter(|row| row["absent_classes"] == "1").count(), 8);
    assert_eq!(table(&folder, "out/predictions.csv").len(), 2 * 13);
}

#[test]
fn threads_shards_and_exported_folds_give_the_scores_of_one_run() {
    let folder = Folder::new();
    folder.ok(&study("--out clean --threads 1"));
    folder.ok(&study("--out threads --threads 3"));
    folder.ok(&"compare iris wine --learner cart --folds-file clean/folds.csv --out read"
        .split(' ')
        .collect::<Vec<_>>());
    let shard = |at| {
        folder
            .command(&study(&format!("--shard {at}/3 --out together")))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    assert!([1, 2, 3].map(shard).into_iter().all(|child| child.unwrap().wait().unwrap().success()));
    folder.ok(&["report", "together", "--out", "together"]);
    for at in 1..=3 {
        assert_eq!(folder.ok(&study(&format!("--shard {at}/3 --out part{at}"))).stdout, "");
    }
    folder.ok(&["report", "part3", "part1", "part2", "--out", "apart"]);
    for out in ["threads", "read", "together", "apart"] {
        assert!(outcome(&folder, out) == outcome(&folder, "clean"), "{out}");
    }
}

#[test]
fn a_killed_run_resumes_to_the_scores_of_a_clean_one() {
    let (folder, mut random) = (Folder::new(), Seed::new(5));
    folder.ok(&study("--tune --out clean"));
    for _ in 0..6 {
        let mut child = folder
            .command(&study("--tune --out killed"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(random.below(120) as u64));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    folder.ok(&study("--tune --out killed"));
    assert!(outcome(&folder, "killed") == outcome(&folder, "clean"));
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_no_saved_result() {
    let folder = Folder::new();
    folder.ok(&study("--out clean"));
    // A limit on the size of files fails a write halfway, as a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 30; exec "$@""#, "sh", env!("CARGO_BIN_EXE_treebench")]);
    let full = limited.args(study("--out full")).current_dir(folder.path("")).output().unwrap();
    assert_eq!(full.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&full.stderr).contains("cannot save a result"), "{full:?}");
    let saved = fs::read_to_string(journal(&folder, "full")).unwrap().matches('\n').count();
    assert!(folder.ok(&study("--out full")).stderr.contains(&format!("reusing {saved} of 40 fits")));
    assert!(outcome(&folder, "full") == outcome(&folder, "clean"));
}

#[test]
fn only_what_is_missing_is_run() {
    let folder = Folder::new();
    folder.ok(&study("--out out"));
    let first = table(&folder, "out/scores.csv");
    assert!(folder.ok(&study("--out out")).stderr.contains("reusing 40 of 40"));
    assert!(folder.ok(&study("--out out --learner asymtree")).stderr.contains("reusing 40 of 60"));
    let mut second = table(&folder, "out/scores.csv");
    second.retain(|row| row["learner"] != "asymtree");
    assert_eq!(first, second);
}

#[test]
fn another_study_is_neither_reused_nor_overwritten_unasked() {
    let folder = Folder::new();
    let write = |depth: usize, last: &str| {
        folder.write("set.csv", format!("x,class\n1,a\n2,a\n3,b\n4,b\n5,a\n{last},b\n"));
        let learner = format!("{{ name = 'tree', spec = 'cart:max_depth={depth}' }}");
        folder
            .write("study.toml", format!("data = ['set.csv']\nlearner = [{learner}]\nresampling.folds = 2"));
    };
    let call = |more: &'static str| {
        "compare --study study.toml --out out".split(' ').chain(more.split_whitespace()).collect::<Vec<_>>()
    };
    write(1, "6");
    folder.ok(&call("--learner cart"));
    let before = outcome(&folder, "out");
    folder.fails(&call(""), 1, r#"it has "cart", which this one lacks"#);
    folder.fails(&call("--seed 1"), 1, "the resampling differs");
    write(1, "7");
    folder.fails(&call(""), 1, r#"the data of "set" differ"#);
    write(2, "6");
    folder.fails(&call(""), 1, r#"the settings of "tree" differ"#);
    assert_eq!(outcome(&folder, "out"), before);

    assert!(folder.ok(&call("--overwrite")).stderr.contains("reusing 2 of 4"));
    assert_eq!(Results::load(&[folder.path("out")]).unwrap().records.len(), 4);
    write(2, "7");
    assert!(!folder.ok(&call("--overwrite")).stderr.contains("reusing"));

    folder.write("out/set-mine.svg", "<svg>mine</svg>");
    assert!(folder.path("out/set-set.svg").exists());
    folder.ok(&["compare", "iris", "--learner", "cart", "--out", "out", "--overwrite"]);
    assert!(!folder.path("out/set-set.svg").exists() && folder.path("out/set-mine.svg").exists());

    folder.write("scores.csv", "mine");
    folder.fails(&["compare", "iris", "--out", "."], 1, "a scores.csv of unknown origin");
}

#[test]
fn timed_out_fits_are_shown_and_run_again_with_more_time() {
    let folder = Folder::new();
    assert!(folder.ok(&study("--out out --fit-timeout 1e-9")).stdout.contains("failed"));
    let scores = table(&folder, "out/scores.csv");
    assert!(
        scores.len() == 40
            && scores.iter().all(|row| row["status"] == "failed" && row["accuracy"].is_empty())
    );
    assert!(folder.ok(&study("--out out --fit-timeout 1e-9")).stderr.contains("reusing 40"));
    folder.ok(&study("--out out"));
    assert!(table(&folder, "out/scores.csv").iter().all(|row| row["status"] == "ok"));
}

#[cfg(unix)]
#[test]
fn any_command_is_a_learner_and_its_crash_is_a_failed_fit() {
    let folder = Folder::new();
    let learner = |name| format!("{{ name = '{name}', command = ['sh', '{name}.sh'] }}");
    let learners = ["first", "crash", "silent"].map(learner).join(", ");
    folder.write("study.toml", format!("data = ['iris']\nlearner = [{learners}]"));
    folder.write("first.sh", r#"sed 's/.*/1,0,0/' "$1/test.csv" > "$1/probabilities.csv""#);
    folder.write("crash.sh", "echo out of luck >&2; exit 3");
    folder.write("silent.sh", "");
    let call = ["compare", "--study", "study.toml", "--out", "out"];
    folder.ok(&call);
    let scores = table(&folder, "out/scores.csv");
    assert_eq!(scores[0]["accuracy"].parse(), Ok(1.0 / 3.0));
    assert!(
        scores[5]["error"].ends_with("3: out of luck") && scores[10]["error"].contains("probabilities.csv")
    );
    folder.write("first.sh", "");
    folder.fails(&call, 1, r#"the settings of "first" differ"#);

    folder.write("study.toml", "data = ['iris']\nlearner = [{ command = ['sh', '-c', 'exec sleep 1000'] }]");
    assert!(
        folder
            .ok(&["compare", "--study", "study.toml", "--fit-timeout", "0.05"])
            .stderr
            .contains("timed out")
    );
}

#[test]
fn groups_stay_together_and_names_stay_text() {
    let folder = Folder::new();
    let rows: String =
        (0..40).map(|row| format!("{},p{},{}\n", row % 7, row / 4, ["=1+1", "-1"][row % 2])).collect();
    folder.write("@set.csv", format!("x,patient,class\n{rows}"));
    folder.ok(&["compare", "@set.csv", "--learner", "cart", "--group", "patient", "--tune", "--out", "out"]);
    let folds = table(&folder, "out/folds.csv");
    assert!(folds.chunks(4).all(|patient| patient.iter().all(|row| row["fold"] == patient[0]["fold"])));
    for row in table(&folder, "out/predictions.csv") {
        assert!(row["dataset"] == "'@set" && ["'=1+1", "-1"].contains(&&*row["truth"]), "{row:?}");
    }
    folder.ok(&["compare", "@set.csv", "--learner", "cart", "--folds-file", "out/folds.csv"]);
}

#[test]
fn wrong_calls_say_what_to_do() {
    let folder = Folder::new();
    for (call, status, message) in [
        ("iris --folds 1", 2, "use 2 or more"),
        ("iris --folds 151", 1, "150 rows cannot fill 151 folds"),
        ("iris --repeats 99999999999", 1, "past the limit"),
        ("iris --holdout 1", 2, "between 0 and 1"),
        ("iris --fit-timeout 0", 2, "positive number"),
        ("iris --measure acuracy", 2, "did you mean accuracy?"),
        ("iris --shard 0/3 --out out", 2, "from 1 to N"),
        ("iris iris", 2, "occurs twice"),
        ("--target species", 2, "name some"),
    ] {
        folder.fails(&["compare"].into_iter().chain(call.split(' ')).collect::<Vec<_>>(), status, message);
    }
    for (text, message) in [
        ("fold = 3", "unknown field `fold`"),
        ("[resampling]\nseeds = 1", "line 2"),
        ("[[data]]\nsource = 'iris'\nlabel = 'y'", "unknown field `label`"),
        ("[[learner]]\nspec = 'cart'\ngrids = {}", "unknown field `grids`"),
        ("[[learner]]\nspec = 'cart'\ngrid.depth = [1]", "has no parameter \"depth\""),
        ("[[learner]]\nspec = 'cart'\ngrid.prune = []", "no value for prune"),
        ("[[learner]]\nspec = 'cart'\nparameters.prune = 1", "give a spec alone"),
        ("resampling = { folds = 3, holdout = 0.5 }", "a holdout has no folds"),
        ("tuning.measure = 'nodes'", "ignores the labels"),
    ] {
        folder.write("study.toml", text);
        folder.fails(&["compare", "--study", "study.toml"], 2, message);
    }
}

#[test]
fn a_folder_of_the_first_format_opens_and_a_newer_one_says_so() {
    let fixture = format!("{}/tests/fixtures/results-1", env!("CARGO_MANIFEST_DIR"));
    let results = Results::load(&[&fixture]).unwrap();
    let written = table(&Folder::new(), &format!("{fixture}/scores.csv"));
    assert_eq!((results.records.len(), results.missing()), (written.len(), 0));
    for (record, row) in results.records.iter().zip(&written) {
        assert_eq!(record.scores.get(Measure::LogLoss), row["log_loss"].parse().ok());
        assert_eq!(record.status.failure().unwrap_or_default(), row["error"]);
    }
    let folder = Folder::new();
    folder.ok(&["report", &fixture, "--out", "out"]);
    folder.write("out/manifest.json", r#"{"format": 4000000}"#);
    folder.fails(&["report", "out"], 1, "newer release");
}

#[test]
fn results_never_replace_what_the_study_reads() {
    let (folder, iris) = (Folder::new(), fs::read(datasets("data/iris.csv")).unwrap());
    for name in ["scores.csv", "folds.csv"] {
        folder.write(name, &iris);
        folder.fails(&["compare", &format!("./{name}"), "--out", ".", "--overwrite"], 1, "would replace it");
        assert_eq!(fs::read(folder.path(name)).unwrap(), iris);
    }
}

#[test]
fn a_folder_admits_the_running_study_and_no_other() {
    let folder = Folder::new();
    let plan: Plan = "data = ['iris']\nlearner = ['cart']".parse().unwrap();
    let study = plan.study(|_| {}).unwrap();
    let running = Run::in_folder(&study, &folder.path("out"), Existing::Refuse).unwrap();
    folder.ok(&["compare", "iris", "--learner", "cart", "--out", "out", "--shard", "1/2"]);
    folder.fails(&["compare", "iris", "wine", "--learner", "cart", "--out", "out"], 1, "is running there");
    folder.fails(
        &["compare", "wine", "--learner", "cart", "--out", "out", "--overwrite"],
        1,
        "is running there",
    );
    running.finish().unwrap();
    folder.ok(&["compare", "iris", "wine", "--learner", "cart", "--out", "out"]);

    for round in 0..5 {
        let out = format!("race{round}");
        let start = |set| {
            let mut command = folder.command(&["compare", set, "--learner", "cart", "--out", &out]);
            command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
        };
        let succeeded = ["iris", "wine"].map(start).map(|mut child| child.wait().unwrap().success());
        assert_ne!(succeeded[0], succeeded[1]);
    }
}

#[cfg(unix)]
#[test]
fn a_command_and_its_children_and_its_data_end_when_we_are_killed() {
    use std::io::{BufRead, BufReader, Read};

    let folder = Folder::new();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    // The pipe ends only when the script and its child, which both ignore a polite request, are gone.
    folder.write("slow.sh", "trap '' TERM; exec 3>pipe; sleep 60 & echo \"$1\" >&3; wait; echo survived >&3");
    folder.write("study.toml", "data = ['iris']\nlearner = [{ command = ['sh', 'slow.sh'] }]");
    let mut command = folder.command(&["compare", "--study", "study.toml", "--threads", "1"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (mut pipe, mut job, mut rest) =
        (BufReader::new(fs::File::open(folder.path("pipe")).unwrap()), String::new(), String::new());
    pipe.read_line(&mut job).unwrap();
    let job = std::path::Path::new(job.trim());
    assert!(job.join("train.csv").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    pipe.read_to_string(&mut rest).unwrap();
    assert_eq!((rest.as_str(), job.exists()), ("", false));
}

#[test]
fn tuning_follows_the_first_measure_within_a_cap_and_says_whom_it_leaves() {
    let tuning = |text: &str| {
        let plan: Plan = format!("learner = ['cart']\ntune = true\n{text}").parse().unwrap();
        plan.entrants().unwrap()[1].info().tuning.clone().unwrap()
    };
    assert_eq!(tuning("").measure, Measure::Accuracy);
    assert_eq!(tuning("measures = ['leaves', 'auc', 'accuracy']").measure, Measure::Auc);
    assert_eq!(tuning("measures = ['auc']\ntuning.measure = 'mcc'").measure, Measure::Mcc);
    assert_eq!(tuning("tuning.max_settings = 5").settings, 5);

    let plan: Plan =
        "data = ['iris']\ntune = true\nlearner = ['cart', { command = ['mine'] }]".parse().unwrap();
    let mut notices = Vec::new();
    plan.study(|notice| notices.push(notice)).unwrap();
    assert_eq!(notices[0], "left untuned, for want of a grid: mine");
}

#[test]
fn precision_and_recall_are_about_the_positive_class() {
    let folder = Folder::new();
    for (out, positive, recall) in [("a", "democrat", "1"), ("b", "republican", "0")] {
        folder.ok(&["compare", "vote", "--learner", "majority", "--positive", positive, "--out", out]);
        assert_eq!(table(&folder, &format!("{out}/scores.csv"))[0]["recall"], recall);
    }
    folder.fails(&["report", "a", "b"], 1, "the positive class");
    folder.fails(&["compare", "vote", "--positive", "yes"], 2, "no class \"yes\"");
}

#[test]
fn a_studys_costs_price_every_learner_alike() {
    let folder = Folder::new();
    let study = |more: &'static str| -> Vec<&str> {
        let start =
            "compare titanic --learner cart --learner cart:costs=1:2 --measure cost --folds 2 --out out";
        start.split(' ').chain(more.split_whitespace()).collect()
    };
    folder.ok(&study("--costs 1:5 --tune --max-settings 3"));
    let (scores, predictions) = (table(&folder, "out/scores.csv"), table(&folder, "out/predictions.csv"));
    assert_eq!(scores.len(), 10);
    for fit in scores {
        let own =
            predictions.iter().filter(|row| ["learner", "fold"].iter().all(|&key| row[key] == fit[key]));
        let prices = own.map(|row| match (&*row["truth"], &*row["prediction"]) {
            ("1", "0") => 5.0,
            (truth, predicted) => f64::from(truth != predicted),
        });
        let number = |key: &str| fit[key].parse::<f64>().unwrap();
        assert!((prices.sum::<f64>() / number("test_rows") - number("cost")).abs() < 1e-12, "{fit:?}");
    }
    folder.fails(&study("--costs 1:6 --tune --max-settings 3"), 1, "the costs on");
    folder.fails(&study("--costs yes:6"), 2, "the classes are");
    assert!(folder.ok(&study("--overwrite")).stderr.contains("--costs prices all"));
}

#[test]
fn a_test_file_is_read_as_the_training_file_was() {
    let folder = Folder::new();
    let rows: String =
        (0..40).map(|row| format!("{},{}\n", ["07", "x"][row % 2], ["b", "c"][row % 2])).collect();
    folder.write("train.csv", format!("code,class\n{rows}"));
    folder.write("later.csv", "class,extra,code\nb,1,07\na,2,07\nc,3,x\nb,4,07\n");
    let run = folder.ok(&[
        "compare",
        "train.csv",
        "--test",
        "later.csv",
        "--learner",
        "cart",
        "--tune",
        "--out",
        "out",
    ]);
    assert!(
        run.stdout.contains("by the test rows of later.csv") && run.stderr.contains("allows no test"),
        "{run:?}"
    );
    let scores = &table(&folder, "out/scores.csv")[0];
    assert_eq!([&scores["train_rows"], &scores["test_rows"], &scores["accuracy"]], ["40", "4", "0.75"]);
    let second = &table(&folder, "out/predictions.csv")[1];
    assert_eq!([&second["row"], &second["truth"], &second["prediction"]], ["1", "a", "b"]);
    folder.fails(&["compare", "iris", "wine", "--test", "later.csv"], 2, "one data set");
}

#[test]
fn folds_by_time_do_not_see_a_change_coming() {
    let folder = Folder::new();
    // The rule turns round in the last third, and the rows are not in order.
    let row = |day: usize| {
        format!("{day},{},{},{}\n", day % 2, day, ["a", "b"][(day % 2 + usize::from(day >= 60)) % 2])
    };
    folder.write(
        "set.csv",
        format!("id,x,n,class\n{}", (0..90).map(|at| row(at * 7 % 90)).collect::<String>()),
    );
    folder.ok(&["compare", "set.csv", "--learner", "cart", "--time", "id", "--folds", "2", "--out", "out"]);
    let scores = table(&folder, "out/scores.csv");
    assert_eq!(
        [0, 1].map(|fold| [&scores[fold]["train_rows"], &scores[fold]["accuracy"]]),
        [["30", "1"], ["60", "0"]]
    );
    folder.fails(&["compare", "vote", "--time", "crime"], 1, "has no order");
}

#[test]
fn files_of_one_name_in_different_folders_share_a_study() {
    let folder = Folder::new();
    for (place, set) in [("a/x", "iris"), ("b/x", "wine")] {
        fs::create_dir_all(folder.path(place)).unwrap();
        fs::copy(datasets(&format!("data/{set}.csv")), folder.path(place).join("train.csv")).unwrap();
    }
    let run =
        folder.ok(&["compare", "a/x/train.csv", "b/x/train.csv", "--learner", "cart", "--format", "csv"]);
    assert!(run.stdout.contains("\na/x/train,cart") && run.stdout.contains("\nb/x/train,cart"), "{run:?}");
    folder.fails(&["compare", "a/x/train.csv", "./a/x/train.csv"], 2, "occurs twice");
}

/// Opens a saved folder, and checks that the tables written anew in `out` hold all that its own do.
fn reopened(name: &str) -> (Results, Folder) {
    let fixture = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    let (results, folder) = (Results::load(&[&fixture]).unwrap(), Folder::new());
    folder.ok(&["report", &fixture, "--out", "out"]);
    for file in ["scores.csv", "predictions.csv"] {
        let (then, now) =
            (table(&folder, &format!("{fixture}/{file}")), table(&folder, &format!("out/{file}")));
        assert_eq!(then.len(), now.len());
        assert!(
            then.iter().zip(&now).all(|(then, now)| then.iter().all(|(column, cell)| now[column] == *cell))
        );
    }
    (results, folder)
}

#[test]
fn a_folder_with_times_costs_and_outside_learners_opens_whole() {
    let (results, _) = reopened("results-2-costs");
    let (manifest, by_file) = (&results.manifest, &results.manifest.datasets[1]);
    assert_eq!((results.missing(), manifest.resampling.time.as_deref()), (0, Some("day")));
    assert_eq!(by_file.costs.as_deref(), Some("high:3;low>high:2"));
    assert_eq!(by_file.own_folds.as_deref(), Some("the test rows of late.csv"));
    assert!(results.cell("by time", "broken")[0].status.failure().is_some());
}

#[test]
fn a_folder_of_the_second_format_opens_whole() {
    let (results, folder) = reopened("results-2");
    let manifest = &results.manifest;
    assert_eq!(
        (results.missing(), manifest.control.as_deref(), manifest.datasets[0].positive),
        (0, Some("cart"), Some(0))
    );
    assert!(folder.path("out/score-against-size-regression.svg").exists());
}
