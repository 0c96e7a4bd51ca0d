//! Fit and predict for every learner under both presets: `cargo bench -p treebench-benches --bench learners`.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use treebench::registry;
use treebench::tree_core::{data::Preprocessing, train::FitOptions};
use treebench_benches::Shape;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let presets = |name| ["default", "published"].map(|preset| format!("{name}:preset={preset}"));
    let specs =
        registry().learners().iter().flat_map(|learner| presets(learner.name())).chain(["forest".to_owned()]);
    let data = Shape { rows: 5_000, ..Shape::PLAIN }.table();
    let options = FitOptions { preprocessing: Preprocessing::Adapt, ..FitOptions::default() };
    for spec in specs {
        let learner = registry().parse(&spec).expect("a listed learner");
        let fit = || data.train_set().and_then(|set| learner.train(&set, &options)).expect("a plain table");
        let mut group = criterion.benchmark_group(&spec);
        group.throughput(Throughput::Elements(data.n_rows() as u64));
        group.bench_function("fit", |bencher| bencher.iter(fit));
        group.bench_function("predict", |bencher| {
            let model = fit();
            bencher.iter(|| model.predict(data.rows()));
        });
        group.finish();
    }
    criterion.final_summary();
}
