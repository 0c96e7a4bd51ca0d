//! Blobs and `.isod` files.

use isodendron::ndarray::{Array2, Axis, array};
use isodendron::{Blob, Isodendron, Learner, Numeric, Update, isod};
use tree_core::Seed;

use crate::in_datasets;

fn two_leaves() -> Vec<u8> {
    Blob::encode(Isodendron::published().fit(&array![[0], [1]], &[5, 7]).unwrap().model()).unwrap()
}

#[test]
fn the_originals_file_reads_and_writes_back_unchanged() {
    let path = in_datasets("expected/four-rows.isod");
    let model = isod::load(&path).unwrap();
    assert_eq!(model.schema().features[2].name, "é");
    assert_eq!(isod::to_bytes(&model).unwrap(), std::fs::read(path).unwrap());

    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy.isod");
    assert_eq!(
        [false, false, true].map(|overwrite| isod::save(&model, &copy, overwrite).is_ok()),
        [true, false, true]
    );
}

#[test]
fn a_blob_predicts_few_and_many_rows_as_its_model_does() {
    let mut random = Seed::new(0);
    let rows = Array2::from_shape_fn((5000, 4), |_| random.below(5) as i32);
    let labels: Vec<i32> = (0..5000).map(|_| random.below(4) as i32 * 10 - 10).collect();
    let model = Isodendron::published().fit(&rows, &labels).unwrap();
    let bytes = Blob::encode(model.model()).unwrap();
    let leaves = |batch: usize| {
        let mut leaves = Vec::new();
        for rows in rows.axis_chunks_iter(Axis(0), batch) {
            Blob::new(&bytes).unwrap().predict(rows, |_, leaf| leaves.push(leaf)).unwrap();
        }
        leaves
    };
    assert_eq!(leaves(3), leaves(5000));
    assert!(leaves(5000).iter().map(|leaf| leaf.mode).eq(model.predict(&rows).unwrap()));
}

#[test]
fn records_that_mislead_the_original_are_refused() {
    for (offset, word) in [(60, u32::MAX), (36, 0x7FFF_FFFF), (68, 0x7FFF_FFFF), (84, 6)] {
        let mut bytes = two_leaves();
        bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
        let blob = Blob::new(&bytes).unwrap();
        assert!(blob.decode().is_err() && blob.predict(array![[0]].view(), |_, _| {}).is_err(), "{offset}");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let file = std::fs::read(in_datasets("expected/four-rows.isod")).unwrap();
    assert!((0..file.len()).all(|len| isod::from_bytes(&file[..len]).is_err()));
    let rows = array![[0, 0, 0], [1, 1, 1]];
    for bit in 0..8 * file.len() {
        let mut bytes = file.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        // The format has no checksum, so some flips give another sound model.
        if let Ok(model) = isod::from_bytes(&bytes) {
            assert!(model.predict_proba(rows.view()).unwrap().iter().all(|p| (0.0..=1.0).contains(p)));
            Blob::new(&bytes[86..]).unwrap().partial_fit(Update::default(), rows.view(), &[0, 4]).unwrap();
        }
    }
}

#[test]
fn what_the_format_cannot_hold_is_refused_with_the_reason() {
    let (rows, published) = (array![[0.0], [1.0], [1.0]], Isodendron::published);
    let refusal = |learner: Isodendron, rows: &Array2<f64>, labels: [&str; 3]| {
        Blob::encode(learner.fit(rows, &labels).unwrap().model()).unwrap_err().to_string()
    };
    let labels = ["1", "2", "2"];
    assert!(refusal(published(), &rows, ["1", "02", "02"]).contains("\"02\""));
    assert!(refusal(published().numeric(Numeric::Bins), &(&rows / 2.0), labels).contains("bins"));
    for (learner, reason) in [
        (published().numeric(Numeric::Threshold), "thresholds"),
        (published().shrink(1.0), "shrinkage"),
        (published().blend(0.1), "blending"),
        (published().trees(2), "forest"),
        (published().class_weight(isodendron::tree_core::ClassWeight::Balanced), "count 1.5"),
    ] {
        assert!(refusal(learner, &rows, labels).contains(reason), "{reason}");
    }
}
