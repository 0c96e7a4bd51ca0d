//! The defaults on tables that practitioners bring, where the best possible score is known.

use ndarray::Array2;
use tree_core::{Dataset, Feature, Model, Schema, Seed};
use treebench::registry;

const TREES: [&str; 4] = ["cart", "asymtree", "multiway-id3", "hypothesis-tree"];
const ENSEMBLES: [&str; 2] = ["forest:trees=30", "boost"];

fn supervised() -> impl Iterator<Item = &'static str> {
    TREES.into_iter().chain(ENSEMBLES)
}

fn fit(spec: &str, data: &Dataset) -> Model {
    registry().parse(spec).unwrap().train(&data.train_set().unwrap(), &Default::default()).unwrap()
}

/// Three uniform columns, which `row` may change before it gives the class. With `n_codes`, the last is a category.
fn table(seed: u64, n_rows: usize, n_codes: usize, row: impl Fn(&mut [f64], &mut Seed) -> usize) -> Dataset {
    let mut random = Seed::new(seed);
    let mut cells: Vec<f64> = (0..3 * n_rows).map(|_| random.uniform()).collect();
    let labels: Vec<u32> = cells.chunks_mut(3).map(|cells| row(cells, &mut random) as u32).collect();
    let classes = (0..=*labels.iter().max().unwrap()).map(|class| class.to_string()).collect();
    let mut schema = Schema::numeric(3, classes);
    if n_codes > 0 {
        schema.features[2] = Feature::categorical("code", (0..n_codes).map(|code| code.to_string()));
    }
    Dataset::new(schema, Array2::from_shape_vec((n_rows, 3), cells).unwrap(), labels, None).unwrap()
}

fn flipped(seed: u64, n_rows: usize, share: f64) -> Dataset {
    table(seed, n_rows, 0, |cells, random| usize::from((cells[0] > 0.5) != (random.uniform() < share)))
}

fn weighted(data: &Dataset, weights: Vec<f64>) -> Dataset {
    Dataset::new(data.schema().clone(), data.rows().to_owned(), data.labels().to_vec(), Some(weights))
        .unwrap()
}

/// The share of the rows of the classes that `counts` that are predicted rightly.
fn recall(model: &Model, data: &Dataset, counts: impl Fn(u32) -> bool) -> f64 {
    let predicted = model.predict(data.rows()).unwrap();
    let pairs = || predicted.iter().zip(data.labels()).filter(|pair| counts(*pair.1));
    pairs().filter(|(own, label)| own == label).count() as f64 / pairs().count() as f64
}

fn accuracy(model: &Model, data: &Dataset) -> f64 {
    recall(model, data, |_| true)
}

#[test]
fn a_rare_class_is_ranked_and_with_balanced_weights_found() {
    let [train, test] = [1, 2].map(|seed| {
        table(seed, 20_000, 0, |cells, random| usize::from(random.uniform() < 0.02 * cells[0].powi(5)))
    });
    for spec in supervised() {
        let shares = fit(spec, &train).predict_proba(test.rows()).unwrap();
        let of = |class| shares.column(1).into_iter().zip(test.labels()).filter(move |pair| *pair.1 == class);
        let wins = |(own, _): (&f64, _)| {
            of(0).map(|(other, _)| 0.5 + 0.5 * f64::from(own.total_cmp(other) as i8)).sum::<f64>()
        };
        let auc = of(1).map(wins).sum::<f64>() / (of(0).count() * of(1).count()) as f64;
        assert!(auc > 0.76, "{spec}: {auc}");

        let separator = if spec.contains(':') { ',' } else { ':' };
        let model = fit(&format!("{spec}{separator}class_weight=balanced"), &train);
        let balanced =
            (recall(&model, &test, |class| class == 0) + recall(&model, &test, |class| class == 1)) / 2.0;
        assert!(balanced > 0.68, "{spec}: {balanced}");
    }
}

#[test]
fn a_small_far_cluster_is_found() {
    let [train, test] = [3, 4].map(|seed| {
        table(seed, 5000, 0, |cells, random| {
            let is_far = random.below(300) == 0;
            cells[0] += if is_far { 20.0 } else { 0.0 };
            is_far.into()
        })
    });
    for spec in supervised().chain(["isodendron"]) {
        assert!(recall(&fit(spec, &train), &test, |class| class == 1) > 0.5, "{spec}");
    }
}

#[test]
fn a_weak_signal_gives_a_small_tree() {
    let (train, clean) = (flipped(5, 8000, 0.4), flipped(6, 2000, 0.0));
    for spec in supervised() {
        let model = fit(spec, &train);
        assert!(accuracy(&model, &clean) > 0.95, "{spec}: {}", accuracy(&model, &clean));
        assert!(ENSEMBLES.contains(&spec) || model.size().leaves <= 20, "{spec}");
    }
}

#[test]
fn common_categories_count_beside_a_long_tail() {
    let [train, test] = [7, 8].map(|seed| {
        table(seed, 2000, 50_000, |cells, random| {
            let code = if random.uniform() < 0.45 { random.below(10) } else { 10 + random.below(49_990) };
            cells[2] = code as f64;
            if code < 10 { code % 2 } else { usize::from(random.below(50) == 0) }
        })
    });
    supervised().for_each(|spec| assert!(accuracy(&fit(spec, &train), &test) > 0.975, "{spec}"));
}

#[test]
fn many_codes_tell_many_classes() {
    let [train, test] = [9, 10].map(|seed| {
        table(seed, 1500, 200, |cells, random| {
            cells[2] = random.below(200) as f64;
            if random.below(10) == 0 { random.below(25) } else { cells[2] as usize * 7 % 25 }
        })
    });
    for spec in supervised() {
        let found = accuracy(&fit(spec, &train), &test);
        assert!(found > 0.85, "{spec}: {found}");
    }
}

#[test]
fn a_teacher_that_has_learnt_noise_is_dropped() {
    let train = flipped(15, 1500, 0.25);
    let leaves = |spec| fit(spec, &train).size().leaves;
    assert!(leaves("distilled") <= 6 && leaves("distilled:teacher=forest") > 20);
}

#[test]
fn a_search_does_not_lose_sight_of_many_codes() {
    let [train, test] = [16, 17].map(|seed| {
        table(seed, 4000, 400, |cells, random| {
            cells[2] = random.below(400) as f64;
            cells[2] as usize * 7 % 10
        })
    });
    assert!(accuracy(&fit("distilled", &train), &test) > 0.95);
}

#[test]
fn only_relative_weights_matter() {
    let (train, clean, mut random) = (flipped(11, 1500, 0.25), flipped(12, 1000, 0.0), Seed::new(13));
    let survey: Vec<f64> = (0..1500).map(|_| (500 + random.below(1500)) as f64).collect();
    let shares = |model: Model| model.predict_proba(clean.rows()).unwrap();
    for spec in supervised() {
        let model =
            |factor: f64| fit(spec, &weighted(&train, survey.iter().map(|own| own * factor).collect()));
        assert!(accuracy(&model(1.0), &clean) > 0.95, "{spec}");
        assert!(
            [2f64.powi(-20), 64.0].iter().all(|&factor| shares(model(factor)) == shares(model(1.0))),
            "{spec}"
        );
    }
    for spec in TREES {
        let plain = shares(fit(spec, &train));
        for even in [
            fit(&format!("{spec}:class_weight=0:50;1:50"), &train),
            fit(spec, &weighted(&train, vec![100.0; 1500])),
        ] {
            assert!(shares(even).iter().zip(&plain).all(|(own, plain)| (own - plain).abs() < 1e-9), "{spec}");
        }
    }
}

#[test]
fn weights_do_not_defeat_the_least_size_of_a_leaf() {
    let plain = flipped(14, 400, 0.25);
    let heavy = weighted(&plain, vec![100.0; 400]);
    let cases =
        [("min_samples_leaf=0.1", &heavy, 40), ("min_samples_leaf=20,class_weight=0:1;1:20", &plain, 20)];
    for (spec, (settings, data, least)) in TREES.iter().flat_map(|spec| cases.map(|case| (spec, case))) {
        let mut leaves = fit(&format!("{spec}:prune=0,{settings}"), data)
            .apply(data.rows())
            .unwrap()
            .into_raw_vec_and_offset()
            .0;
        leaves.sort_unstable();
        let sizes: Vec<usize> = leaves.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
        assert!(sizes.len() > 1 && sizes.iter().all(|&size| size >= least), "{spec}, {settings}: {sizes:?}");
    }
}
