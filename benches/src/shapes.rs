//! Every feature of every default learner, once, on tables of awkward shapes. It shows what is out of line:
//! `cargo bench -p treebench-benches --bench shapes [-- SHAPE...]`.

use std::time::Instant;

use isodendron::Update;
use tree_export::{Format, ShowOptions, SqlOptions, explain, show, to_onnx, to_sql};
use treebench::tree_core::model::ShapExplainer;
use treebench::tree_core::ndarray::{Array2, ArrayView2, s};
use treebench::tree_core::{Cancel, Dataset, Learner, Model, Result, Schema, train::FitOptions};
use treebench::{evaluate, registry};
use treebench_benches::Shape;

const LEARNERS: [&str; 8] =
    ["cart", "asymtree", "multiway-id3", "isodendron", "hypothesis-tree", "forest", "boost", "distilled"];
const FEATURES: [&str; 12] = [
    "fit", "predict", "blend", "explain", "shap", "evaluate", "rules", "onnx", "sql", "save", "load",
    "update",
];

fn main() -> Result<()> {
    const PLAIN: Shape = Shape::PLAIN;
    type Make = fn() -> Dataset;
    let shapes: [(&str, Make); 13] = [
        ("plain", || PLAIN.table()),
        ("100-rows", || Shape { rows: 100, ..PLAIN }.table()),
        ("200000-rows", || Shape { rows: 200_000, ..PLAIN }.table()),
        ("numbers", || Shape { classes: 0, ..PLAIN }.table()),
        ("200-classes", || Shape { classes: 200, ..PLAIN }.table()),
        ("90%-zeros", || Shape { zeros: 90, ..PLAIN }.table()),
        ("10000-categories", || Shape { categories: 10_000, rows: 50_000, columns: 8, ..PLAIN }.table()),
        ("30%-missing", || Shape { percent_missing: 30, ..PLAIN }.table()),
        ("weights", || Shape { weighted: true, ..PLAIN }.table()),
        ("500-columns", || Shape { rows: 1_000, columns: 500, ..PLAIN }.table()),
        ("5000-columns", || Shape { rows: 1_000, columns: 5_000, ..PLAIN }.table()),
        ("sorted", sorted),
        ("chain", chain),
    ];
    let only: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("{:34}{:>8}{}", "milliseconds", "leaves", FEATURES.map(|name| format!("{name:>9}")).concat());
    for (name, make) in
        shapes.into_iter().filter(|(name, _)| only.is_empty() || only.iter().any(|part| name.contains(part)))
    {
        let data = make();
        for learner in LEARNERS {
            print!("{name:18}{learner:16}");
            time_features(&*registry().parse(learner)?, &data)?;
        }
    }
    Ok(())
}

fn sorted() -> Dataset {
    let data = Shape::PLAIN.table();
    let mut order: Vec<usize> = (0..data.n_rows()).collect();
    order.sort_by_key(|&row| (data.labels()[row], data.rows()[(row, 0)].to_bits()));
    data.select(&order)
}

/// Labels that alternate every four rows along one column, so that each split peels a few rows off.
fn chain() -> Dataset {
    let rows = Array2::from_shape_fn((6_000, 1), |(row, _)| row as f64);
    let labels = (0..6_000).map(|row| row / 4 % 2).collect();
    Dataset::new(Schema::numeric(1, vec!["a".into(), "b".into()]), rows, labels, None)
        .expect("the parts agree")
}

/// Blending, SHAP values and evaluation take 100 rows, and explaining one; rules are those of one tree. A dash stands for
/// what a model cannot do.
fn time_features(learner: &dyn Learner, data: &Dataset) -> Result<()> {
    fn timed<T>(line: &mut String, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let result = work();
        let milliseconds = format!("{:.2}", start.elapsed().as_secs_f64() * 1e3);
        *line += &format!("{:>9}", if result.is_ok() { &milliseconds } else { "-" });
        result
    }
    let fit = |learner: &dyn Learner| learner.train(&data.train_set()?, &FitOptions::default());
    let line = &mut String::new();
    let model = timed(line, || fit(learner))?;
    let predict = |model: &Model, rows: ArrayView2<'_, f64>| match model.schema().is_regression() {
        true => model.predict_values(rows).map(drop),
        false => model.predict_proba(rows).map(drop),
    };
    let (rows, few) = (data.rows_for(model.schema())?, data.select(&Vec::from_iter(0..100)));
    let blended = learner.with(&[("blend", "0.03")]).and_then(|learner| fit(&*learner));
    timed(line, || predict(&model, rows.view()))?;
    timed(line, || predict(&blended?, rows.slice(s![..100, ..]))).ok();
    timed(line, || explain(&model, &rows.row(0).to_vec()))?;
    timed(line, || ShapExplainer::new(&model)?.values(rows.slice(s![..100, ..]))).ok();
    timed(line, || evaluate(&model, &few, &Default::default(), &Cancel::default()))?;
    timed(line, || show(&model, Format::Rules, &ShowOptions { tree: Some(0), ..ShowOptions::default() }))
        .ok();
    timed(line, || to_onnx(&model)).ok();
    timed(line, || to_sql(&model, &SqlOptions::default())).ok();
    let bytes = timed(line, || model.to_bytes())?;
    timed(line, || Model::from_bytes(&bytes, registry()))?;
    timed(line, || Update::default().partial_fit_dataset(&model, data)).ok();
    println!("{:8}{line}", model.size().leaves);
    Ok(())
}
