//! Both ways of carving, against the original's outputs and on tables with known answers.

mod published;
mod residual;

use std::path::{Path, PathBuf};

use hypothesis_tree::ndarray::Array2;
use hypothesis_tree::{HypothesisTree, Learner};
use tree_core::{Dataset, Model, Registry, Schema, Seed};
use tree_eval::measures::TrueLabels;
use tree_eval::resampling::Folds;
use tree_eval::{Measure, Resampling};
use tree_io::{ReadOptions, Source};

fn bundled(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets").join(path)
}

fn downloaded(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("TREEBENCH_DATA").expect("TREEBENCH_DATA names a folder")).join(path)
}

/// The files in a folder, in order.
fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn read(path: &Path) -> Dataset {
    tree_io::read(&Source::File(path.to_owned()), &ReadOptions::default()).unwrap().dataset
}

/// For each of the five usual folds, the model and the rows that it has not seen.
fn cross_fit(learner: &HypothesisTree, data: &Dataset) -> Vec<(Model, Dataset)> {
    let folds = Folds::draw(data.labels(), None, &Resampling::default()).unwrap();
    let fit = |fold| {
        let split = folds.split(0, fold);
        (learner.fit_dataset(&data.select(&split.train)).unwrap(), data.select(&split.test))
    };
    (0..5).map(fit).collect()
}

/// Mean accuracy, AUC and clusters over the folds.
fn cross_validate(learner: &HypothesisTree, data: &Dataset) -> [f64; 3] {
    let figures = cross_fit(learner, data).into_iter().map(|(model, test)| {
        let scores = TrueLabels::of(&test).score(&model.predict_both(test.rows()).unwrap());
        let score = |measure| scores.get(measure).unwrap();
        [score(Measure::Accuracy), score(Measure::Auc), model.size().leaves as f64]
    });
    mean(&figures.collect::<Vec<_>>())
}

fn mean(figures: &[[f64; 3]]) -> [f64; 3] {
    [0, 1, 2].map(|at| figures.iter().map(|own| own[at]).sum::<f64>() / figures.len() as f64)
}

/// Three noisy classes over cells drawn from `values`.
fn random_table(seed: u64, shape: (usize, usize), values: &[f64]) -> Dataset {
    let mut random = Seed::new(seed);
    let picks = Array2::from_shape_simple_fn(shape, || random.below(values.len()));
    let label = |row| ((picks[[row, 0]] * 3 / values.len() + random.below(8) / 7) % 3) as u32;
    let schema = Schema::numeric(shape.1, ["a", "b", "c"].map(String::from).to_vec());
    Dataset::new(schema, picks.mapv(|pick| values[pick]), (0..shape.0).map(label).collect(), None).unwrap()
}

fn reloaded(model: &Model) -> Model {
    Model::from_bytes(&model.to_bytes().unwrap(), &Registry::default().with::<HypothesisTree>()).unwrap()
}

#[test]
fn extreme_values_give_sound_models() {
    let odd = [f64::NEG_INFINITY, -1e308, -3e38, -0.0, 5e-324, 3e38, 1e308, f64::MAX, f64::INFINITY];
    let many: Vec<f64> = (-17..=17).map(|step| f64::from(step) * 1e307).chain(odd).collect();
    let closer = HypothesisTree::published().match_strategy(hypothesis_tree::MatchStrategy::Closer);
    for learner in [HypothesisTree::default(), HypothesisTree::published(), closer] {
        for seed in 0..20 {
            let data = random_table(seed, (80, 1 + seed as usize % 10), if seed < 10 { &odd } else { &many });
            let model = reloaded(&learner.fit_dataset(&data).unwrap());
            let sums = model.predict_proba(data.rows()).unwrap().sum_axis(hypothesis_tree::ndarray::Axis(1));
            assert!(sums.iter().all(|sum| (sum - 1.0).abs() < 1e-12), "seed {seed}");
        }
    }
}

#[test]
fn every_training_row_is_counted_where_it_is_routed() {
    let data = read(&bundled("data/vehicle.csv"));
    for learner in [HypothesisTree::default(), HypothesisTree::published()] {
        let model = learner.fit_dataset(&data).unwrap();
        let (tree, answering) = (&model.trees()[0], model.apply(data.rows()).unwrap());
        let mut visits = vec![0.0; tree.n_nodes()];
        for (row, &answer) in data.rows().outer_iter().zip(&answering) {
            let (path, end) = tree.path(&row.to_vec());
            assert_eq!(end, answer);
            path.iter().for_each(|&at| visits[at as usize] += 1.0);
            let exemplar = tree.answers().exemplar(end).unwrap();
            assert_eq!(exemplar.values, data.rows().row(exemplar.row as usize).to_vec());
        }
        let counted = |at| hypothesis_tree::tree_core::tree::total_weight(tree.answers().stats(at).counts());
        assert_eq!((0..tree.n_nodes() as u32).map(counted).collect::<Vec<_>>(), visits);
    }
}

#[test]
fn threads_do_not_alter_large_fits() {
    let data = random_table(1, (5000, 40), &(0..50).map(f64::from).collect::<Vec<_>>());
    for learner in
        [HypothesisTree::default().prune(2.0), HypothesisTree::published().max_epochs(2).carve_budget(5)]
    {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| learner.fit_dataset(&data).unwrap().to_bytes().unwrap())
        });
        assert!(one == three);
    }
}
