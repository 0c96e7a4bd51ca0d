//! Parquet.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, DictionaryArray, Float32Array, Int64Array, RecordBatch, StringArray,
    TimestampMillisecondArray,
};
use tree_io::ReadOptions;

use crate::{read, read_with, same};

fn file() -> Vec<u8> {
    let columns: [(&str, ArrayRef); 8] = [
        ("x", Arc::new(Float32Array::from(vec![Some(1.5), None]))),
        ("id", Arc::new(Int64Array::from(vec![9_007_199_254_740_993, 7]))),
        ("day", Arc::new(Date32Array::from(vec![1, 365]))),
        ("at", Arc::new(TimestampMillisecondArray::from(vec![1500, 0]).with_timezone("Europe/Paris"))),
        ("tint", Arc::new(DictionaryArray::<Int8Type>::from_iter([None, Some("red")]))),
        ("is", Arc::new(BooleanArray::from(vec![true, false]))),
        ("y", Arc::new(StringArray::from(vec!["b", "a"]))),
        ("__index_level_0__", Arc::new(Int64Array::from(vec![4, 2]))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn a_file_equals_its_csv() {
    let csv = "x,id,day,at,tint,is,y\n1.5,9007199254740993,1970-01-02,1970-01-01 00:00:01.5,,true,b\n,7,1971-01-01,1970-01-01,red,false,a\n";
    assert!(same(&read(file()), &read(csv)));
    let options = ReadOptions { categorical: vec!["id".into()], ..ReadOptions::default() };
    assert!(same(&read_with(file(), &options).unwrap().dataset, &read_with(csv, &options).unwrap().dataset));
}

#[test]
fn a_damaged_file_is_refused_or_read() {
    let (file, mut seed) = (file(), tree_core::Seed::new(3));
    let mut refused = 0;
    for _ in 0..1500 {
        let mut damaged = file.clone();
        damaged[seed.below(file.len())] ^= 1 << seed.below(8);
        refused += usize::from(read_with(damaged, &ReadOptions::default()).is_err());
    }
    assert!(refused > 100);
}
