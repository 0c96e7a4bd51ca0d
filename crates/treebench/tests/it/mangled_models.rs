//! A damaged or crafted model file is refused, or gives a model that every command can use.

use serde_json::{Value, json};
use tree_core::Model;
use tree_export::{Format, ShowOptions, SqlOptions, show};
use treebench::registry;

use crate::mangled::{CSV, exercise, fit, mangle, read};
use crate::memory::capped;

/// A small model's file for each learner in each form that it has.
fn model_files() -> Vec<Vec<u8>> {
    let (data, mut files) = (read(CSV.as_bytes()).unwrap(), Vec::new());
    for name in registry().learners().iter().map(|learner| learner.name()) {
        for form in ["preset=default", "preset=published", "trees=2,blend=0.1"] {
            if form.starts_with("preset") || !["majority", "mean"].contains(&name) {
                files.push(fit(&format!("{name}:{form}"), &data).unwrap().to_bytes().unwrap());
            }
        }
    }
    files
}

fn with_checksum(content: &[u8]) -> Vec<u8> {
    [content, &crc32fast::hash(content).to_le_bytes()].concat()
}

/// The saved models of every format and kind.
fn fixtures() -> Vec<Vec<u8>> {
    let folder =
        |name| std::fs::read_dir(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut paths: Vec<_> =
        ["models-1", "models-2"].into_iter().flat_map(folder).map(|own| own.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "model"));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

/// A file's magic and version, its header, and its body.
fn parts(file: &[u8]) -> [&[u8]; 3] {
    let length = u64::from_le_bytes(file[12..20].try_into().unwrap()) as usize;
    [&file[..12], &file[20..20 + length], &file[20 + length..file.len() - 4]]
}

/// Whether the file of these parts, with a right checksum, is accepted. If so, the model is put to every use.
fn is_usable([start, header, body]: [&[u8]; 3]) -> bool {
    let content = [start, &(header.len() as u64).to_le_bytes(), header, body].concat();
    let Ok(model) = Model::from_bytes(&with_checksum(&content), registry()) else { return false };
    exercise(&model);
    // These may refuse a model, but not panic.
    let row = vec![1.0; model.schema().features.len()];
    let _ = tree_export::explain(&model, &row).map(|explanation| explanation.to_string());
    let formats = [Format::Text, Format::Rules, Format::Json, Format::Svg];
    let _ = formats.map(|format| show(&model, format, &ShowOptions::default()));
    let _ = (tree_export::to_onnx(&model), tree_export::to_sql(&model, &SqlOptions::default()));
    true
}

#[test]
fn every_truncation_and_every_flipped_bit_of_a_model_is_rejected() {
    for mut file in model_files() {
        exercise(&Model::from_bytes(&file, registry()).unwrap());
        for at in 0..file.len() {
            assert!(Model::from_bytes(&file[..at], registry()).is_err());
            for bit in 0..8 {
                file[at] ^= 1 << bit;
                assert!(Model::from_bytes(&file, registry()).is_err());
                file[at] ^= 1 << bit;
            }
        }
    }
}

#[test]
fn a_model_from_a_newer_release_says_so() {
    let mut file = model_files().remove(0);
    file[8] += 1;
    let error = Model::from_bytes(&with_checksum(&file[..file.len() - 4]), registry()).unwrap_err();
    assert!(error.to_string().contains("newer release"), "{error}");
}

#[test]
fn mangled_models_with_a_right_checksum_are_rejected_or_usable() {
    for file in model_files().iter().chain(&fixtures()) {
        let [start, header, body] = parts(file);
        mangle(header, 100, |header| is_usable([start, header, body]));
        mangle(body, 200, |body| is_usable([start, header, body]));
    }
}

/// Edits of bytes seldom leave JSON whole, so these headers are edited as JSON.
#[test]
fn a_header_that_belies_its_body_is_rejected_or_usable() {
    let files = fixtures();
    let headers: Vec<Value> =
        files.iter().map(|file| serde_json::from_slice(parts(file)[1]).unwrap()).collect();
    let crafted = [
        json!({"combination": {"base": [1.7e308], "aggregate": "sum", "link": "identity"}}),
        json!({"combination": {"base": [1.7e308, -1.7e308, 0], "aggregate": "sum", "link": "softmax"}}),
        json!({"combination": {"base": [], "aggregate": "sum", "link": "logistic"}}),
        json!({"classes": ["only"]}),
        json!({"columns": []}),
        json!({"parameters": [["blend", "1e308"]]}),
        json!({"parameters": [["blend", "5e-324"]]}),
    ];
    let mut fields: Vec<_> =
        headers.iter().chain(&crafted).flat_map(|own| own.as_object().unwrap()).collect();
    fields.retain(|(key, _)| *key != "changed_parameters");
    fields.sort_by_cached_key(|(key, value)| (*key, value.to_string()));
    fields.dedup();
    capped(|| {
        let mut outcomes = [0; 2];
        for (file, header) in files.iter().zip(&headers) {
            let [start, _, body] = parts(file);
            let with_field = |&(key, value): &(&String, &Value)| {
                let mut header = header.clone();
                header[key] = value.clone();
                header
            };
            for other in fields.iter().map(with_field).chain(headers.iter().cloned()) {
                let text = other.to_string();
                let outcome = std::panic::catch_unwind(|| is_usable([start, text.as_bytes(), body]));
                outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("{text} for {header}")))] += 1;
            }
        }
        assert!(outcomes.iter().all(|&count| count > files.len()), "{outcomes:?}");
    });
}
