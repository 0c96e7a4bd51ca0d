//! Damaged input gets an error: never a panic, a hang or a huge allocation.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tree_core::data::{Preprocessing, UNSEEN};
use tree_core::model::ShapExplainer;
use tree_core::train::FitOptions;
use tree_core::{Dataset, Model, Seed};
use tree_io::{ReadOptions, Rows, Source};
use treebench::registry;

use crate::memory::capped;
use crate::support::datasets;

pub const CSV: &str = "size,tint,day,class\n1.5,red,2024-01-31,a\n2,\"blue, dark\",2024-02-01,a\n,red,2024-02-02,b\n\
    4,green,,b\n5,green,2024-03-04,c\n6,,2024-03-05,c\n7,red,2024-03-06,a\n8,green,2024-03-07,b\n";
const PIECES: [&[u8]; 22] = [
    b"\"",
    b"'",
    b",",
    b";",
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b"{",
    b"}",
    b"%",
    b"\\",
    b"?",
    b"=",
    b":",
    b"-",
    b"\0",
    b"\xc3\xa9",
    b"\xff\xfe",
    b"1e999",
    b"4294967295",
    b"\xfd\xff\xff\xff\xff\xff\xff\xff\x0f",
];

/// Written over the numbers of a binary file, where they fall right.
const NUMBERS: [f64; 8] = [0.0, -1.0, 5e-324, 1e300, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN];

/// Scales the number of cases, for a longer search than the usual run.
fn cases(usual: usize) -> usize {
    usual * std::env::var("TREEBENCH_MANGLE").map_or(1, |times| times.parse().unwrap())
}

/// Gives `check` seeded variations of `original`, each with a few edits. It returns whether one was accepted. Some must
/// be and some not, or else the search never got past the first check.
pub fn mangle(original: &[u8], count: usize, check: impl Fn(&[u8]) -> bool + Sync) {
    capped(|| {
        let mut outcomes = [0; 2];
        for case in 0..cases(count) {
            let (mut seed, mut bytes) = (Seed::new(6).child(case), original.to_vec());
            for _ in 0..=seed.below(3) {
                let start = seed.below(bytes.len() + 1);
                let from = seed.below(original.len());
                let (removed, added) = match seed.below(7) {
                    0 => (seed.below(12), Vec::new()),
                    1 => (1, vec![seed.below(256) as u8]),
                    2 => (1, vec![seed.below(8) as u8]),
                    3 => (0, original[from..].iter().take(seed.below(30)).copied().collect()),
                    4 => (8, NUMBERS[seed.below(NUMBERS.len())].to_le_bytes().to_vec()),
                    _ => (seed.below(2), PIECES[seed.below(PIECES.len())].to_vec()),
                };
                bytes.splice(start..bytes.len().min(start + removed), added);
            }
            let accepted = catch_unwind(AssertUnwindSafe(|| check(&bytes)));
            let accepted = accepted.unwrap_or_else(|_| panic!("case {case}: {}", bytes.escape_ascii()));
            outcomes[usize::from(accepted)] += usize::from(bytes != original);
        }
        assert!(!outcomes.contains(&0), "{outcomes:?} refused and accepted, of {}", original.escape_ascii());
    });
}

pub fn read(bytes: &[u8]) -> tree_core::Result<Dataset> {
    Ok(tree_io::read(&Source::bytes("table", bytes.to_vec()), &ReadOptions::default())?.dataset)
}

pub fn fit(spec: &str, data: &Dataset) -> tree_core::Result<Model> {
    registry().parse(spec)?.train(
        &data.train_set()?,
        &FitOptions { preprocessing: Preprocessing::Adapt, ..FitOptions::default() },
    )
}

/// Predicts awkward rows, and checks the answers.
pub fn exercise(model: &Model) {
    let cells = [0.0, 1.0, 2.0, 5.5, UNSEEN, f64::NAN, f64::INFINITY];
    let shape = (cells.len() * 2, model.schema().features.len());
    let rows = ndarray::Array2::from_shape_fn(shape, |(row, column)| cells[(row + row / 7 * column) % 7]);
    if model.schema().is_regression() {
        assert!(model.predict_values(rows.view()).unwrap().iter().all(|value| !value.is_nan()));
    } else {
        let both = model.predict_both(rows.view()).unwrap();
        assert!(both.classes.iter().all(|&class| (class as usize) < model.schema().classes.len()));
        assert!(both.probabilities.iter().all(|share| (0.0..1.0 + 1e-6).contains(share)), "{both:?}");
    }
    // This may refuse a model, but not panic.
    let _ = ShapExplainer::new(model).and_then(|explainer| explainer.values(rows.view()));
    assert!(model.size().leaves > 0);
    assert_eq!(model.feature_importances().len(), shape.1);
    model.to_bytes().unwrap();
}

fn mangle_table(original: &[u8], count: usize) {
    let (model, options) = (fit("cart", &read(original).unwrap()).unwrap(), ReadOptions::default());
    mangle(original, count, |bytes| {
        let accepted = read(bytes).inspect(|data| exercise(&fit("cart", data).unwrap())).is_ok();
        let source = Source::bytes("table", bytes.to_vec());
        let _ = tree_io::inspect(&source, &options);
        if let Ok(Some(rows)) = Rows::open(&source, &model, &options).and_then(|mut rows| rows.next_block()) {
            model.predict(rows.view()).unwrap();
        }
        accepted
    });
}

#[test]
fn mangled_csv_is_refused_or_usable() {
    mangle_table(CSV.as_bytes(), 800);
    mangle_table(b"title\n\n\"\";a;b\n0;1,5;\"x\ny\"\n1;1.234,5;z\n", 400);
}

#[test]
fn mangled_arff_is_refused_or_usable() {
    let arff = std::fs::read_to_string(datasets("cases/arff_quirks.arff")).unwrap();
    mangle_table(arff.as_bytes(), 800);
    mangle_table(
        b"@relation r\n@attribute d date \"yyyy-MM'T'HH\"\n@attribute s string\n@data\n2024-01T09,'a\\n'\n",
        400,
    );
}

#[test]
fn mangled_specs_are_refused_or_usable() {
    let data = read(CSV.as_bytes()).unwrap();
    for learner in registry().learners() {
        mangle(learner.full_spec().to_string().as_bytes(), 4000, |spec| {
            fit(&String::from_utf8_lossy(spec), &data).inspect(exercise).is_ok()
        });
    }
}
