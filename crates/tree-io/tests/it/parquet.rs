//! Parquet.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Decimal128Array, DictionaryArray, Float32Array, Int64Array,
    ListArray, RecordBatch, StringArray, Time32SecondArray, TimestampMillisecondArray, UInt8Array,
};
use tree_core::FeatureKind;
use tree_io::{ReadOptions, Source};

use crate::{assert_refused, case, first_column, names, read, read_with, same};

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
    written(columns)
}

fn written<const N: usize>(columns: [(&str, ArrayRef); N]) -> Vec<u8> {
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
fn rarer_types_equal_their_text() {
    let money =
        Decimal128Array::from(vec![Some(-1205), None, Some(7)]).with_precision_and_scale(9, 2).unwrap();
    let lists =
        ListArray::from_iter_primitive::<Int8Type, _, _>([Some(vec![Some(1), Some(2)]), None, Some(vec![])]);
    let many_names = Arc::new(StringArray::from(vec![Some("u"), Some("v"), None, Some("w"), Some("x")]));
    let columns: [(&str, ArrayRef); 6] = [
        ("money", Arc::new(money)),
        ("list", Arc::new(lists)),
        ("name", Arc::new(DictionaryArray::<Int8Type>::new(vec![Some(4), Some(2), None].into(), many_names))),
        ("clock", Arc::new(Time32SecondArray::from(vec![Some(3660), Some(0), None]))),
        ("small", Arc::new(UInt8Array::from(vec![None, Some(255), Some(1)]))),
        ("y", Arc::new(StringArray::from(vec!["b", "a", "a"]))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    // The first row comes last, so that some arrays have an offset.
    let batches = vec![batch.slice(1, 2), batch.slice(0, 1)];
    let source = Source::Arrow { name: "frame".into(), schema: batch.schema(), batches };
    let csv =
        "money,list,name,clock,small,y\n,,,00:00:00,255,a\n0.07,[],,,1,a\n-12.05,\"[1, 2]\",x,01:01:00,,b\n";
    assert!(same(&tree_io::read(&source, &ReadOptions::default()).unwrap().dataset, &read(csv)));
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

#[test]
fn files_are_read_as_their_writers_mean_them() {
    let file = |name: &str| case(&format!("files/{name}.parquet"));
    let indexed = read(file("pandas-text-index-last"));
    assert_eq!((names(&indexed), &*indexed.schema().target), (vec!["x"], "outcome"));
    assert!(first_column(&read(file("int96-year-9999"))).iter().any(|&seconds| seconds > 253_370_764_800.0));
    assert_refused(file("checksummed-one-cell-changed"), &["checksum"]);
    let nested = read(file("struct-with-zone"));
    assert_eq!((names(&nested), &nested.schema().features[0].kind), (vec!["v.t"], &FeatureKind::Date));
    assert_eq!(read(file("binary")).schema().features[0].categories().unwrap(), ["blue", "red"]);
}

#[test]
fn text_is_numbers_unless_its_writer_chose_it_for_whole_numbers() {
    let with = |cells: [&str; 2]| {
        let text = |cells: [&str; 2]| Arc::new(StringArray::from(cells.to_vec())) as ArrayRef;
        read(written([("x", text(cells)), ("y", text(["a", "b"]))]))
    };
    assert!(with(["10001", "94110"]).schema().features[0].is_categorical());
    assert_eq!(
        [["1.5", "2"], ["7", "?"], [" 5% ", ""]].map(|cells| first_column(&with(cells))[0]),
        [1.5, 7.0, 0.05]
    );
}

#[test]
fn a_folder_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, bytes: Vec<u8>| {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    let label = |text: &str| ("y", Arc::new(StringArray::from(vec![text])) as ArrayRef);
    let whole = |value: i64| ("x", Arc::new(Int64Array::from(vec![value])) as ArrayRef);
    write("_SUCCESS", Vec::new());
    write(
        "city=New%20York/year=2024/part-10.parquet",
        written([label("b"), ("x", Arc::new(Float32Array::from(vec![2.5])))]),
    );
    write("city=New%20York/year=2024/part-9.parquet", written([whole(1), label("a")]));
    write("city=__HIVE_DEFAULT_PARTITION__/year=2023/000000_0", written([whole(3), label("a")]));
    let open = || tree_io::read(&Source::File(folder.path().into()), &ReadOptions::default());
    assert!(same(
        &open().unwrap().dataset,
        &read("city,year,x,y\nNew York,2024,1,a\nNew York,2024,2.5,b\n,2023,3,a\n")
    ));
    write("other.parquet", written([whole(1)]));
    assert!(open().unwrap_err().to_string().contains("other.parquet: the column \"city\" is in some files"));
}
