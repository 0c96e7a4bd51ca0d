//! What every learner promises. It runs over the registry, so a new learner is tested as soon as it is listed.

use ndarray::{Array2, ShapeBuilder};
use tree_core::data::Preprocessing;
use tree_core::model::Prediction;
use tree_core::train::{Abilities, FitOptions, growth_groups};
use tree_core::{Cancel, Dataset, ErrorKind, Feature, Learner, Model, Preset, Registry, Schema, Seed, Table};
use treebench::registry;

/// They take none of the settings that these tests vary.
const BASELINES: [&str; 2] = ["majority", "mean"];
const BOOSTERS: [&str; 3] = ["boost", "boost:preset=published,rounds=5", "boost:rounds=5,max_bins=none"];
/// A teacher and a search, each on both ways of finding splits.
const DISTILLED: [&str; 4] =
    ["distilled", "cart:search=4", "isodendron:teacher=forest,max_size=9", "multiway-id3:search=2"];

/// The default single trees.
pub fn trees() -> Vec<Box<dyn Learner>> {
    registry().learners().iter().filter(|learner| !BASELINES.contains(&learner.name())).cloned().collect()
}

/// Each of those with `settings`, which it must take.
fn learners(settings: &[(&str, &str)]) -> Vec<Box<dyn Learner>> {
    trees().iter().map(|learner| learner.with(settings).unwrap_or_else(|error| panic!("{error}"))).collect()
}

fn every_form() -> Vec<Box<dyn Learner>> {
    let forms: [&[_]; 6] = [
        &[],
        &[("preset", "published")],
        &[("blend", "0.03"), ("class_weight", "balanced")],
        &[("trees", "3"), ("max_features", "sqrt")],
        &[("preset", "published"), ("trees", "2")],
        &[("rounds", "3"), ("subsample", "0.7")],
    ];
    forms
        .into_iter()
        .flat_map(learners)
        .chain(
            BASELINES.iter().chain(&BOOSTERS).chain(&DISTILLED).map(|name| registry().parse(name).unwrap()),
        )
        .collect()
}

pub fn fit(learner: &dyn Learner, data: &Dataset) -> Model {
    let options = FitOptions { preprocessing: Preprocessing::Adapt, out_of_bag: true, ..Default::default() };
    learner
        .train(&data.train_set().unwrap(), &options)
        .unwrap_or_else(|error| panic!("{}: {error}", learner.spec()))
}

pub fn predictions(model: &Model, data: &Dataset) -> Prediction {
    model.predict_dataset(data).unwrap()
}

pub fn accuracy(model: &Model, data: &Dataset) -> f64 {
    let right = predictions(model, data).classes.iter().zip(data.labels()).filter(|(a, b)| a == b).count();
    right as f64 / data.n_rows() as f64
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|name| name.to_string()).collect()
}

pub fn numeric(n_columns: usize, cells: Vec<f64>, labels: Vec<u32>) -> Dataset {
    let schema = Schema::numeric(n_columns, names(*labels.iter().max().unwrap() as usize + 1));
    Dataset::new(schema, Array2::from_shape_vec((labels.len(), n_columns), cells).unwrap(), labels, None)
        .unwrap()
}

/// Three noisy classes over numbers with and without ties, categories, and missing values.
pub fn mixed(seed: u64, n_rows: usize) -> Dataset {
    let mut random = Seed::new(seed);
    let spreads = [1000, 6, 4, 12, 100_000];
    let mut rows = Array2::from_shape_fn((n_rows, 5), |(_, column)| random.below(spreads[column]) as f64);
    let mut label = |row: ndarray::ArrayView1<'_, f64>| match random.below(6) {
        0 => random.below(3) as u32,
        _ => u32::from(row[0] + 100.0 * row[1] > 700.0) + u32::from(row[2] == 1.0 || row[3] == 5.0),
    };
    let labels = rows.outer_iter().map(&mut label).collect();
    rows.mapv_inplace(|cell| if random.below(12) == 0 { f64::NAN } else { cell });
    let mut schema = Schema::numeric(5, names(3));
    schema.features[2] = Feature::categorical("few", ["single", "f", "z", "a"]);
    schema.features[3] = Feature::categorical("more", names(12));
    Dataset::new(schema, rows, labels, None).unwrap()
}

pub fn changed(data: &Dataset, change: impl Fn(f64) -> f64, weights: Option<Vec<f64>>) -> Dataset {
    let mut rows = data.rows().to_owned();
    for (mut column, feature) in rows.columns_mut().into_iter().zip(&data.schema().features) {
        column.mapv_inplace(|cell| if feature.is_categorical() { cell } else { change(cell) });
    }
    Dataset::new(data.schema().clone(), rows, data.labels().to_vec(), weights).unwrap()
}

/// Probabilities and importances are shares, and saving and loading changes nothing.
pub fn assert_valid(model: &Model, data: &Dataset) {
    let (name, prediction) = (&model.origin().spec, predictions(model, data));
    for row in prediction.probabilities.outer_iter() {
        assert!((row.sum() - 1.0).abs() < 1e-6 && row.iter().all(|&p| p >= 0.0), "{name}: {row}");
    }
    let importance: f64 = model.feature_importances().iter().sum();
    assert!(
        importance == 0.0 || (importance - 1.0).abs() < 1e-9,
        "{name}: importances add up to {importance}"
    );
    let bytes = model.to_bytes().unwrap();
    let loaded = Model::from_bytes(&bytes, registry()).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(predictions(&loaded, data), prediction, "{name}");
    assert_eq!(loaded.to_bytes().unwrap(), bytes, "{name}");
}

#[test]
fn models_are_valid_and_survive_saving() {
    let (train, test) = (mixed(1, 300), mixed(2, 200));
    for learner in every_form() {
        let model = fit(&*learner, &train);
        assert_valid(&model, &test);
        assert_eq!(model.out_of_bag_accuracy().is_some(), learner.common().ensemble.trees.is_some());
    }
}

#[test]
fn odd_tables_work() {
    let huge = [f64::NEG_INFINITY, -1.7e308, -1e308, 0.0, 5e-324, 1e308, 1.7e308, f64::INFINITY];
    let tables = [
        numeric(2, vec![1.0, 2.0], vec![0]),
        numeric(1, vec![1.0, 2.0, 3.0], vec![0, 0, 0]),
        numeric(2, vec![7.0; 12], vec![0, 1, 1, 0, 1, 1]),
        numeric(2, [f64::NAN, 1.0, f64::NAN, 2.0].repeat(3), [0, 1].repeat(3)),
        numeric(1, huge.repeat(2), [0, 1, 0, 1, 2, 0, 1, 2].repeat(2)),
    ];
    for learner in every_form() {
        tables.iter().for_each(|table| assert_valid(&fit(&*learner, table), table));
    }
}

#[test]
fn a_thousand_classes_work() {
    let table = numeric(1, (0..2000).map(f64::from).collect(), (0..2000).map(|row| row / 2).collect());
    for learner in trees() {
        let model = fit(&*learner, &table);
        assert_valid(&model, &table.select(&[0, 777, 1999]));
        assert!(accuracy(&model, &table) > 0.2, "{model:?}");
    }
}

#[test]
fn threads_do_not_alter_the_model() {
    // Large enough for the engine to share out features and subtrees.
    let mut random = Seed::new(3);
    let cells: Vec<f64> = (0..7000 * 40).map(|_| random.below(5000) as f64).collect();
    let labels =
        cells.chunks(40).map(|row| u32::from(row[3] + row[9] + random.below(900) as f64 > 5400.0)).collect();
    let (large, small) = (numeric(40, cells, labels), mixed(4, 400));
    let limited = learners(&[("max_depth", "4")]).into_iter().map(|learner| (learner, &large));
    let pools =
        [1, 2, 8].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (learner, data) in limited.chain(every_form().into_iter().map(|learner| (learner, &small))) {
        let [one, two, eight] =
            pools.each_ref().map(|pool| pool.install(|| fit(&*learner, data).to_bytes().unwrap()));
        assert!(one == two && one == eight, "{}", learner.spec());
    }
}

#[test]
fn layout_number_type_and_batching_do_not_alter_predictions() {
    let mut random = Seed::new(5);
    let cells: Vec<f64> = (0..900).map(|_| random.below(9) as f64).collect();
    let plain =
        numeric(3, cells.clone(), cells.chunks(3).map(|row| (row[0] + row[1] * row[2]) as u32 % 3).collect());
    let incomplete = changed(&plain, |cell| if cell == 4.0 { f64::NAN } else { cell }, None);
    for (learner, data) in every_form().iter().flat_map(|learner| [(learner, &plain), (learner, &incomplete)])
    {
        let model = fit(&**learner, data);
        let expected = predictions(&model, &incomplete);
        let mut by_column = Array2::zeros(incomplete.rows().dim().f());
        by_column.assign(&incomplete.rows().mapv(|cell| cell as f32));
        assert_eq!(model.predict_both(by_column.view()).unwrap(), expected, "{model:?}");
        assert_eq!(model.predict(incomplete.rows()).unwrap(), expected.classes, "{model:?}");
        let one_by_one: Vec<u32> =
            (0..300).map(|row| predictions(&model, &incomplete.select(&[row])).classes[0]).collect();
        assert_eq!(one_by_one, expected.classes, "{model:?}");
        assert!(model.predict(Array2::<f64>::zeros((1, 4)).view()).is_err());
    }
}

#[test]
fn single_precision_cells_beside_a_threshold_go_the_right_way() {
    let edges = [0.1f32, -0.1, 1e-40, f32::MAX, f32::MIN].map(f64::from);
    let values =
        edges.iter().flat_map(|&edge| [edge * (1.0 - 1e-9), edge * (1.0 + 1e-8)]).chain([1e300, -1e300]);
    let model = fit(
        &*registry().parse("cart:preset=published").unwrap(),
        &numeric(1, values.collect(), (0..12).collect()),
    );
    let near = edges.map(|edge| edge as f32).map(|edge| [edge.next_down(), edge, edge.next_up()]);
    for cell in near.as_flattened() {
        let rows = Array2::from_elem((8, 1), *cell);
        assert_eq!(
            model.apply(rows.view()).unwrap(),
            model.apply(rows.mapv(f64::from).view()).unwrap(),
            "{cell}"
        );
    }
}

#[test]
fn infinities_are_not_missing_values_in_a_batch() {
    let table = numeric(1, [f64::NAN, 4.0].repeat(4), [0, 1].repeat(4));
    for learner in trees() {
        let rows = Array2::from_elem((8, 1), f64::NEG_INFINITY);
        assert_eq!(fit(&*learner, &table).predict(rows.view()).unwrap(), [1; 8], "{}", learner.name());
    }
}

#[test]
fn batches_end_where_single_rows_do() {
    let mut rows = mixed(10, 1100).rows().to_owned();
    rows.iter_mut()
        .step_by(13)
        .zip([-1.0, 0.5, 12.0, f64::INFINITY, f64::NEG_INFINITY].into_iter().cycle())
        .for_each(|(cell, odd)| *cell = odd);
    for learner in every_form() {
        let model = fit(&*learner, &mixed(9, 400));
        for (row, nodes) in rows.outer_iter().zip(model.apply(rows.view()).unwrap().outer_iter()) {
            assert_eq!(
                model.trees()[0].path(&model.encode_row(&row.to_vec()).unwrap()).1,
                nodes[0],
                "{model:?}"
            );
        }
    }
}

#[test]
fn row_order_and_units_do_not_alter_default_trees() {
    for seed in 0..4 {
        let (train, test) = (mixed(seed, 250), mixed(99, 300));
        let train = changed(
            &train,
            |cell| cell,
            (seed == 3).then(|| (0..250).map(|row| 0.1 + f64::from(row % 7) / 3.0).collect()),
        );
        let shuffled = train.select(&(0..250).map(|row| row * 77 % 250).collect::<Vec<_>>());
        for learner in trees() {
            let expected = predictions(&fit(&*learner, &train), &test);
            assert_eq!(
                predictions(&fit(&*learner, &shuffled), &test),
                expected,
                "{} on {seed}",
                learner.name()
            );
            for scale in [2f64.powi(-40), 1024.0] {
                let scaled =
                    |data: &Dataset| changed(data, |cell| cell * scale, data.weights().map(<[f64]>::to_vec));
                assert_eq!(
                    predictions(&fit(&*learner, &scaled(&train)), &scaled(&test)),
                    expected,
                    "{}",
                    learner.name()
                );
            }
        }
    }
}

#[test]
fn a_weight_equals_repeating_or_removing_the_row() {
    for seed in 0..4 {
        let (train, test) = (mixed(seed, 200), mixed(99, 300));
        let copies = |row: usize| [1, 2, 0, 1, 3][row % 5];
        let weighted = changed(&train, |cell| cell, Some((0..200).map(|row| copies(row) as f64).collect()));
        let repeated = train.select(&(0..200).flat_map(|row| vec![row; copies(row)]).collect::<Vec<_>>());
        for learner in trees() {
            let [weighted, repeated] =
                [&weighted, &repeated].map(|data| predictions(&fit(&*learner, data), &test));
            assert_eq!(weighted, repeated, "{} on {seed}", learner.name());
        }
    }
}

#[test]
fn tiny_huge_and_shifted_values_are_told_apart() {
    let table =
        numeric(1, (0..40).map(f64::from).collect(), (0..40).map(|row| u32::from(row >= 20)).collect());
    let changes: [fn(f64) -> f64; 3] = [|x| x * 1e-9, |x| x + 1e9, |x| (x - 20.0) * 8e306];
    for (learner, change) in trees().iter().flat_map(|learner| changes.map(|change| (learner, change))) {
        let data = changed(&table, change, None);
        assert_eq!(accuracy(&fit(&**learner, &data), &data), 1.0, "{}", learner.name());
    }
}

#[test]
fn identical_rows_get_their_commonest_label() {
    let table = numeric(2, vec![3.0; 60], (0..30).map(|row| u32::from(row > 0)).collect());
    for learner in trees() {
        assert_eq!(predictions(&fit(&*learner, &table), &table).classes, [1; 30], "{}", learner.name());
    }
}

#[test]
fn an_id_column_does_no_harm() {
    let plain = mixed(6, 900);
    let mut schema = plain.schema().clone();
    schema.features.insert(0, Feature::categorical("id", names(900)));
    let cell = |(row, column): (usize, usize)| {
        if column == 0 { row as f64 } else { plain.rows()[(row, column - 1)] }
    };
    let with_id =
        Dataset::new(schema, Array2::from_shape_fn((900, 6), cell), plain.labels().to_vec(), None).unwrap();
    let (train, test): (Vec<usize>, Vec<usize>) = (0..900).partition(|row| row % 2 == 0);
    for learner in trees().into_iter().chain([registry().parse("forest:trees=20").unwrap()]) {
        for weight in [1.0, 50.0] {
            let [before, after] = [&plain, &with_id].map(|data| {
                let weighted = changed(&data.select(&train), |cell| cell, Some(vec![weight; 450]));
                accuracy(&fit(&*learner, &weighted), &data.select(&test))
            });
            assert!(after > before - 0.04, "{} at weight {weight}: {before} fell to {after}", learner.spec());
        }
    }
}

#[test]
fn one_grown_tree_serves_its_whole_grid_exactly() {
    let set = mixed(7, 200).train_set().unwrap();
    let options = FitOptions { preprocessing: Preprocessing::Adapt, ..Default::default() };
    let settings = [
        ("max_depth", "2"),
        ("min_samples_split", "30"),
        ("min_samples_leaf", "6"),
        ("prune", "2"),
        ("prune", "0"),
        ("shrink", "9"),
        ("max_size", "4"),
    ];
    for learner in every_form() {
        let active = settings.iter().filter(|(key, _)| is_active(&*learner, key));
        let mut grid: Vec<_> = active.map(|setting| learner.with(&[*setting]).unwrap()).collect();
        grid.push(learner);
        for group in growth_groups(&grid).unwrap() {
            let compare = |index: usize, shared: Model| {
                let alone = grid[index].train(&set, &options)?;
                assert!(shared.to_bytes()? == alone.to_bytes()?, "{alone:?}");
                Ok(())
            };
            group.train(&set, &options, compare).unwrap();
        }
    }
}

#[test]
fn a_fit_can_be_stopped() {
    let (set, cancel) = (mixed(8, 200).train_set().unwrap(), Cancel::default());
    cancel.stop();
    let options = FitOptions { preprocessing: Preprocessing::Adapt, cancel, ..Default::default() };
    for learner in
        trees().iter().flat_map(|tree| [tree.clone(), tree.with(&[("preset", "published")]).unwrap()])
    {
        assert_eq!(learner.train(&set, &options).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

fn is_active(learner: &dyn Learner, key: &str) -> bool {
    learner.parameter_info().iter().any(|info| info.name == key && info.is_active)
}

#[test]
fn a_setting_is_taken_exactly_if_it_is_declared_active() {
    for learner in every_form() {
        for info in learner.parameter_info() {
            let taken = learner.with(&[(info.name, &info.value)]);
            assert_eq!(taken.is_ok(), info.is_active, "{}: {}", learner.spec(), info.name);
        }
        for (key, values) in learner.grid() {
            values.iter().for_each(|value| drop(learner.with(&[(key, value)]).unwrap()));
        }
    }
}

#[test]
fn data_is_taken_exactly_if_the_ability_is_declared() {
    let labels = [0, 1, 0, 1];
    let numbers = |cells: [f64; 4]| Table::new().column("x", cells).unwrap();
    let plain = numbers([1.0, 2.0, 3.0, 4.0]);
    let regression = Dataset::from_numbers(&plain, vec![0.5, 1.5, 2.0, 9.0], None).unwrap();
    let categories =
        Dataset::from_labels(&plain.column("c", ["a", "b", "a", "c"]).unwrap(), &labels, None).unwrap();
    let missing = Dataset::from_labels(&numbers([1.0, f64::NAN, 3.0, 4.0]), &labels, None).unwrap();
    for learner in learners(&[]).into_iter().chain(learners(&[("preset", "published")])) {
        let takes = |data| learner.fit_dataset(data).is_ok();
        let found = Abilities {
            regression: takes(&regression),
            categories: takes(&categories),
            missing_values: takes(&missing),
        };
        assert_eq!(found, learner.abilities(), "{}", learner.spec());
        assert!(
            learner.common().preset == Preset::Published || found == Abilities::ALL,
            "{}",
            learner.spec()
        );
    }
}

#[test]
fn the_callers_own_category_codes_give_right_predictions() {
    // The names are not in order, and training meets no row of the first.
    let test = mixed(12, 400);
    let train = test.select(&(0..400).filter(|&row| test.rows()[(row, 2)] != 0.0).collect::<Vec<_>>());
    let names = |column: usize| {
        let categories = test.schema().features[column].categories().unwrap();
        test.rows()
            .column(column)
            .iter()
            .map(|&cell| (!cell.is_nan()).then(|| &categories[cell as usize]))
            .collect::<Vec<_>>()
    };
    let mut table = Table::new().column("more", names(3)).unwrap().column("few", names(2)).unwrap();
    for column in [4, 1, 0] {
        table = table.column(&format!("x{column}"), test.rows().column(column)).unwrap();
    }
    for learner in every_form() {
        let model = fit(&*learner, &train);
        assert_eq!(
            model.predict_both(test.rows()).unwrap(),
            model.predict_both(&table).unwrap(),
            "{model:?}"
        );
        assert!(model.is_unseen(2, 0.0) && !model.is_unseen(2, 1.0));
    }
    let unpruned = fit(&*registry().parse("cart:preset=published").unwrap(), &train);
    assert_eq!(unpruned.predict(train.rows()).unwrap(), train.labels());
}

#[test]
fn usual_trees_load_without_their_learner() {
    let data = mixed(13, 100);
    for learner in every_form() {
        let model = fit(&*learner, &data);
        let loaded = Model::from_bytes(&model.to_bytes().unwrap(), &Registry::default());
        let is_boosted = learner.common().ensemble.boosting.rounds.is_some();
        match learner.tree_kind(&learner.full_spec(), false).filter(|_| !is_boosted) {
            None => assert_eq!(predictions(&loaded.unwrap(), &data), predictions(&model, &data)),
            Some(_) => assert!(loaded.unwrap_err().to_string().contains("only the learner")),
        }
    }
}

#[test]
fn a_budget_of_conditions_is_kept_and_used() {
    let data = mixed(14, 600);
    for (learner, budget) in trees().iter().flat_map(|learner| [(learner, 3), (learner, 9)]) {
        let limited = learner.with(&[("max_size", &*budget.to_string()), ("prune", "0")]).unwrap();
        let size = fit(&*limited, &data).size().conditions;
        assert!((budget - 2..=budget).contains(&size), "{}: {size}", limited.spec());
    }
}
