//! Studies through the library: folds, leaks, shared fits, tuning and study files.

use ndarray::{Array2, s};
use tree_core::data::Preprocessing;
use tree_core::model::Prediction;
use tree_core::train::FitOptions;
use tree_core::tree::most_probable;
use tree_core::{Cancel, Dataset, Schema, Seed};
use tree_eval::measures::TrueLabels;
use tree_eval::resampling::Folds;
use tree_eval::{Entrant, Grid, Measure, Record, Resampling, Results, Study, Task, Tuning};
use tree_report::{Format, Report};
use treebench::{Plan, registry};

use crate::support::datasets;

fn load(data: &str) -> Dataset {
    treebench::load(data, &Default::default()).unwrap().dataset
}

fn task(data: Dataset) -> Task {
    Task::new("set", data, None, &Resampling::default()).unwrap()
}

/// Every learner in both presets, and a small forest.
fn specs() -> Vec<String> {
    let names = registry().learners().iter().map(|learner| learner.name());
    let presets = names.flat_map(|name| [name.to_owned(), format!("{name}:preset=published")]);
    presets.chain(["forest:trees=3".to_owned()]).collect()
}

/// A spec's learner, and then its tuned form if it has a grid.
fn entrants(spec: &str) -> Vec<Entrant> {
    let tuning = Tuning { folds: 2, ..Tuning::default() };
    Plan { learners: vec![spec.into()], tune: true, tuning, ..Plan::default() }.entrants().unwrap()
}

fn first_fold(entrant: &Entrant, task: &Task) -> Record {
    let record = entrant.run(task, 0, 0, None, &Cancel::default()).unwrap();
    assert_eq!(record.status.failure(), None, "{}", record.learner);
    record
}

/// A third of the penguins, which have numbers, categories and missing values.
fn penguins() -> Dataset {
    let all = load("penguins");
    all.select(&(0..all.n_rows()).step_by(3).collect::<Vec<_>>())
}

#[test]
fn folds_are_those_of_the_published_table() {
    for name in ["iris", "vehicle", "kc1"] {
        let data = load(name);
        let published = datasets(&format!("expected/hypothesis-tree/{name}.csv"));
        assert_eq!(*task(data.clone()).folds(), Folds::read(published.as_ref(), name, &data).unwrap());
    }
}

#[test]
fn fold_sizes_differ_by_one_at_most() {
    let task = task(load(&datasets("cases/fold_sizes.csv")));
    assert_eq!([0, 1, 2, 3, 4].map(|fold| task.folds().split(0, fold).test.len()), [5, 5, 5, 5, 4]);
}

#[test]
fn auc_counts_ties_as_half_and_flags_absent_classes() {
    let score = |test: &Dataset, probabilities: Array2<f64>| {
        let classes = probabilities.outer_iter().map(|row| most_probable(&row.to_vec())).collect();
        TrueLabels::of(test).score(&Prediction { classes, probabilities }).get(Measure::Auc).unwrap()
    };
    let ties = load(&datasets("cases/auc_ties.csv"));
    for order in [[0, 1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1, 0], [2, 0, 3, 6, 1, 4, 5]] {
        let test = ties.select(&order);
        let both = |(row, class): (usize, usize)| [1.0 - test.rows()[[row, 0]], test.rows()[[row, 0]]][class];
        assert_eq!(score(&test, Array2::from_shape_fn((7, 2), both)), 0.75);
    }
    let read = load(&datasets("cases/auc_missing_class.csv"));
    let schema = Schema { classes: ["a", "b", "c"].map(String::from).to_vec(), ..read.schema().clone() };
    let labels = read.labels().iter().map(|label| label * 2).collect();
    let test = Dataset::new(schema, read.rows().to_owned(), labels, None).unwrap();
    assert!((score(&test, test.rows().to_owned()) - 5.0 / 6.0).abs() < 1e-15);
    assert_eq!(TrueLabels::of(&test).absent_classes(), 1);
}

#[test]
fn noise_in_test_rows_changes_no_model() {
    let clean = task(penguins());
    let split = clean.folds().split(0, 0);
    // The first test row stays, to show what the harness's own model answers.
    let (mut cells, mut random) = (clean.data().rows().to_owned(), Seed::new(1));
    for &row in &split.test[1..] {
        for (cell, feature) in cells.slice_mut(s![row, ..]).into_iter().zip(&clean.data().schema().features) {
            let noise = random.below(feature.categories().map_or(9_000, <[_]>::len)) as f64;
            *cell = if random.below(5) == 0 { f64::NAN } else { noise };
        }
    }
    let noisy = Dataset::new(clean.data().schema().clone(), cells, clean.data().labels().to_vec(), None);
    let row_numbers = (0..clean.info().rows).map(|row| clean.data().row_number(row)).collect();
    let noisy = task(noisy.unwrap().with_row_numbers(row_numbers).unwrap());
    let adapt = FitOptions { preprocessing: Preprocessing::Adapt, ..FitOptions::default() };
    for spec in specs() {
        let saved = |set| registry().parse(&spec).unwrap().train(&set, &adapt).unwrap().to_bytes().unwrap();
        let after_sorting =
            |task: &Task| saved(task.data().train_set().unwrap().subset(&split.train).unwrap());
        assert!(after_sorting(&clean) == after_sorting(&noisy), "{spec}");
        for entrant in entrants(&spec) {
            let traces = |task| {
                let Record { scores, chosen, predictions, .. } = first_fold(&entrant, task);
                let size = [Measure::Nodes, Measure::ModelBytes].map(|measure| scores.get(measure));
                (size, chosen, predictions.probabilities[..3].to_vec())
            };
            assert_eq!(traces(&clean), traces(&noisy), "{}", entrant.info().name);
        }
    }
}

#[test]
fn shared_fits_give_the_scores_of_separate_fits() {
    let task = task(penguins());
    let split = task.folds().split(0, 0);
    let (train, test) =
        (task.data().select(&split.train).train_set().unwrap(), task.data().select(&split.test));
    let wanted = Measure::ALL.into_iter().filter(|measure| !measure.name().ends_with("seconds"));
    let wanted: Vec<_> = wanted.collect();
    for spec in specs() {
        let Some(tuning) = entrants(&spec).pop().unwrap().info().tuning.clone() else { continue };
        let grid = Grid::product(&*registry().parse(&spec).unwrap(), &tuning.grid).unwrap();
        let shared = grid.scores(&train, &test, &wanted, &Cancel::default()).unwrap();
        for (learner, shared) in grid.learners().iter().zip(shared) {
            let separate = first_fold(&Entrant::new("alone", learner.clone()), &task).scores;
            for &measure in &wanted {
                assert_eq!(shared.get(measure), separate.get(measure), "{measure} of {}", learner.spec());
            }
        }
    }
}

#[test]
fn tuning_on_random_labels_scores_at_chance() {
    let (mut random, n_sets, n_rows) = (Seed::new(7), 30, 100);
    let mut noise = |name: usize| {
        let rows = Array2::from_shape_simple_fn((n_rows, 5), || random.below(1_000) as f64);
        let labels = (0..n_rows as u32).map(|row| row % 2).collect();
        let data = Dataset::new(Schema::numeric(5, vec!["a".into(), "b".into()]), rows, labels, None);
        Task::new(&name.to_string(), data.unwrap(), None, &Resampling::default()).unwrap()
    };
    let tasks = (0..n_sets).map(&mut noise).collect();
    let records =
        Study::new(tasks, entrants("cart").split_off(1), Resampling::default()).run().unwrap().records;
    let accuracies = records.iter().map(|record| record.scores.get(Measure::Accuracy).unwrap());
    let mean = accuracies.sum::<f64>() / records.len() as f64;
    // About three standard errors.
    assert!((mean - 0.5).abs() < 0.03, "{mean}");
}

#[test]
fn tuning_prefers_the_better_model_and_then_the_smaller() {
    // One cut is right for all rows but one, which a deep tree spends nodes on and gains nothing by.
    let rows = Array2::from_shape_fn((60, 1), |(row, _)| (row + row / 30 * 100) as f64);
    let labels = (0..60).map(|row| u32::from(row >= 30 || row == 10)).collect();
    let data = Dataset::new(Schema::numeric(1, vec!["a".into(), "b".into()]), rows, labels, None).unwrap();
    let specs = ["majority", "cart:preset=published,min_samples_leaf=4", "cart:preset=published,max_depth=1"];
    let grid = Grid::new(specs.map(|spec| registry().parse(spec).unwrap()).to_vec()).unwrap();
    assert_eq!(grid.choose(&data, None, &Tuning::default(), 42, &Cancel::default()), Ok(2));
}

#[test]
fn a_grid_skips_parameters_where_they_have_no_effect() {
    let axis = |key: &str, values: [&str; 2]| (key.to_owned(), values.map(String::from).to_vec());
    let product = |axes| Grid::product(&*registry().parse("multiway-id3").unwrap(), &axes);
    let bins = axis("bins", ["3", "4"]);
    assert_eq!(product(vec![bins.clone(), axis("mode", ["classic", "binned"])]).unwrap().learners().len(), 3);
    assert!(product(vec![bins]).unwrap_err().to_string().contains("cannot honour bins"));
}

#[test]
fn a_task_sent_to_a_worker_gives_the_same_record() {
    let (task, entrant) = (task(penguins()), entrants("cart").remove(1));
    let sent = Task::from_bytes(&task.to_bytes().unwrap()).unwrap();
    let (here, there) = (first_fold(&entrant, &task), first_fold(&entrant, &sent));
    assert_eq!((here.key, here.chosen, here.predictions), (there.key, there.chosen, there.predictions));
}

fn example(name: &str) -> String {
    format!("{}/../../docs/studies/{name}.toml", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_example_studies_run() {
    for name in ["presets", "tuning"] {
        let study = Plan::read(example(name).as_ref()).unwrap().study(|_| {}).unwrap();
        for entrant in &study.entrants {
            first_fold(entrant, &study.tasks[0]);
        }
    }
}

#[test]
fn mangled_study_files_cause_no_panic() {
    let (text, mut random) = (std::fs::read_to_string(example("tuning")).unwrap(), Seed::new(3));
    let pieces = ["0", "-1", "1e999", "nan", "99999999999", "\"\"", "[]", "{}", "[[", "=", "\n", "\"", "é"];
    let words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
    let mut refused = 0;
    for _ in 0..200 {
        let mut words = words.clone();
        let at = random.below(words.len());
        let piece =
            format!("{}{}", pieces[random.below(pieces.len())], &words[at][words[at].trim_end().len()..]);
        words[at] = &piece;
        let study = words.concat().parse().and_then(|mut plan: Plan| {
            plan.data.truncate(1);
            plan.study(|_| {})
        });
        refused += usize::from(study.is_err());
    }
    assert!((50..200).contains(&refused), "{refused}");
}

/// A smooth function of two columns, in any units.
fn numbers(name: &str, unit: f64) -> Task {
    let mut random = Seed::new(2);
    let rows = Array2::from_shape_simple_fn((120, 2), || random.below(100) as f64);
    let values = rows.outer_iter().map(|row| unit * (3.0 * row[0] + row[1])).collect();
    let data = Dataset::regression(Schema::numeric(2, Vec::new()), rows, values, None).unwrap();
    Task::new(name, data, None, &Resampling::default()).unwrap()
}

fn run_plan(text: &str, tasks: Vec<Task>) -> tree_core::Result<Results> {
    let plan: Plan = text.parse()?;
    plan.assemble(tasks, plan.entrants()?)?.run()
}

#[test]
fn a_study_of_both_tasks_reports_each_apart() {
    let text = "learner = ['cart', 'asymtree:preset=published']\ntune = true\ntuning.max_settings = 4\nmeasures = ['rmse']";
    let results =
        run_plan(text, vec![task(penguins()), numbers("small", 1e-20), numbers("large", 1e20)]).unwrap();
    assert_eq!((results.missing(), results.records.len()), (0, 5 * (5 + 3 + 3)));
    let r2 = |set, learner| {
        results.cell(set, learner).iter().map(|record| record.scores.get(Measure::R2).unwrap()).sum::<f64>()
            / 5.0
    };
    assert!(r2("small", "cart (tuned)") > 0.7 && r2("small", "mean") <= 0.0);
    assert!((r2("small", "cart (tuned)") - r2("large", "cart (tuned)")).abs() < 1e-9);

    let folder = tempfile::tempdir().unwrap();
    results.save(folder.path(), tree_eval::Existing::Refuse).unwrap();
    assert_eq!(Results::load(&[folder.path()]).unwrap(), results);
    let report = Report::new(&results, Default::default()).unwrap();
    let verdict = report.render(Format::Table).replace('\n', " ");
    assert!(
        verdict.contains("Classification: On set,") && verdict.contains("Regression: Over 2 data sets"),
        "{verdict}"
    );
    assert!(verdict.contains("RMSE ratio to best") && report.html().unwrap().contains(">Residual<"));

    for (text, message) in [
        ("measures = ['auc']", "not a measure for regression"),
        ("learner = ['majority']", "does not do regression"),
    ] {
        assert!(run_plan(text, vec![numbers("set", 1.0)]).unwrap_err().to_string().contains(message));
    }
}

#[test]
fn sizes_share_fits_with_the_results_of_separate_ones() {
    let text = "learner = ['cart', 'hypothesis-tree', 'forest:trees=2']\nsizes = [2, 5]\ntune = true\ntuning = { folds = 2, max_settings = 4 }";
    let plan: Plan = text.parse().unwrap();
    let study = plan.assemble(vec![task(penguins())], plan.entrants().unwrap()).unwrap();
    assert_eq!(plan.notices(&study), ["run once, with no limit from --sizes: forest:trees=2"]);
    let results = study.run().unwrap();
    for entrant in &study.entrants {
        let (shared, alone) =
            (&results.cell("set", &entrant.info().name)[0], first_fold(entrant, &study.tasks[0]));
        assert_eq!(
            (&shared.chosen, &shared.predictions),
            (&alone.chosen, &alone.predictions),
            "{}",
            alone.learner
        );
        let limit = entrant.info().budget.as_ref().map_or(f64::MAX, |budget| budget.max_size as f64);
        assert!(shared.scores.get(Measure::Size).unwrap() <= limit);
    }
    assert_eq!(results.cell("set", "cart:max_size=5 (tuned)").len(), 5);
    let report = Report::new(&results, Default::default()).unwrap();
    let json: serde_json::Value = serde_json::from_str(&report.render(Format::Json)).unwrap();
    assert_eq!([&json["parts"][0]["max_size"], &json["parts"][1]["max_size"]], [2, 5]);
    assert!(report.html().unwrap().contains("drawn:"));
}

#[test]
fn groups_reach_a_learners_own_validation() {
    // Each person has ten nearly equal rows, and a label that is the toss of a coin.
    let mut random = Seed::new(3);
    let people: Vec<[usize; 3]> =
        (0..60).map(|_| [random.below(1_000), random.below(1_000), random.below(2)]).collect();
    let rows =
        Array2::from_shape_fn((600, 2), |(row, column)| people[row / 10][column] as f64 + row as f64 / 1e4);
    let labels = (0..600).map(|row| people[row / 10][2] as u32).collect();
    let data = Dataset::new(Schema::numeric(2, vec!["a".into(), "b".into()]), rows, labels, None).unwrap();
    let grouped =
        Task::new("set", data.clone(), Some((0..600).map(|row| row / 10).collect()), &Resampling::default());
    let leaves = |task| first_fold(&entrants("cart")[0], &task).scores.get(Measure::Leaves).unwrap();
    assert!(2.0 * leaves(grouped.unwrap()) < leaves(task(data)));
}
