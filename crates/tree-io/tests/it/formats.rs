//! Workbooks, archives, JSON Lines and whitespace tables, and the formats that are refused by name.

use std::io::{Cursor, Write};

use tree_core::Dataset;
use tree_io::ReadOptions;
use zip::write::SimpleFileOptions;

use crate::{assert_refused, bundled, case, names, read, read_with, same};

#[track_caller]
fn assert_is_iris(data: &Dataset) {
    let iris = read(bundled("iris"));
    assert_eq!((data.rows(), data.labels()), (iris.rows(), iris.labels()));
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn each_format_gives_iris() {
    let workbook = cfg!(feature = "excel").then_some("excel.xlsx");
    for name in ["zipped.zip", "lines.jsonl", "aligned.txt"].into_iter().chain(workbook) {
        assert_is_iris(&read(case(&format!("files/{name}"))));
    }
}

#[test]
#[cfg(feature = "excel")]
fn a_sheet_is_chosen_by_name_or_number() {
    let with = |bytes: Vec<u8>, sheet: &str| {
        read_with(bytes, &ReadOptions { sheet: Some(sheet.into()), ..ReadOptions::default() })
    };
    assert_is_iris(&with(case("files/excel.xlsx"), "1").unwrap().dataset);
    assert!(
        with(case("files/excel.xlsx"), "Sales").unwrap_err().to_string().contains("there are \"Sheet1\"")
    );
    assert!(with(bundled("iris").into(), "1").unwrap_err().to_string().contains("no workbook"));
}

#[test]
fn an_archive_must_hold_one_table() {
    let iris = bundled("iris").as_bytes();
    assert_is_iris(&read(zipped(&[
        ("README.txt", b"Flowers"),
        ("data/iris.csv", iris),
        ("__MACOSX/._iris.csv", b"\0"),
    ])));
    assert_refused(
        zipped(&[("train.csv", iris), ("test.csv", iris)]),
        &["2 files", "\"train.csv\", \"test.csv\""],
    );
    let nested = (0..5).fold(iris.to_vec(), |inner, _| zipped(&[("inner", &inner)]));
    assert_refused(nested, &["packed more than"]);
}

#[test]
fn json_lines_may_nest_and_bring_keys_late() {
    let early = "{\"class\": \"a\", \"at\": {\"x\": 1.5}, \"zip\": \"10001\", \"ok\": true}\n".repeat(5000);
    let data = read(
        format!("```json\n// Birds\n{early}") + "\n{\"late\": 2, \"class\": \"b\\u00e9\", \"zip\": null}\n",
    );
    assert_eq!(names(&data), ["at.x", "zip", "ok", "late"]);
    assert_eq!(
        format!("{} {}", data.rows().row(0), data.rows().row(5000)),
        "[1.5, 0, 0, NaN] [NaN, NaN, NaN, 2]"
    );
    assert_eq!(data.schema().classes, ["a", "bé"]);
    assert_refused("{\"x\": 1, \"y\": 2}\n{\"x\": 1,\n", &["line 2", "JSON Lines"]);
}

#[test]
fn whitespace_divides_cells_where_nothing_else_does() {
    let expected = read("x,name,class\n1.5,Ann Lee,a\n2,Bo,b\n3,Cy,a\n");
    for text in [
        "  x  name\t\tclass\n1.5  \"Ann Lee\"  a\n  2  Bo  b \n  3  Cy  a\n",
        "\"x\" \"name\" \"class\"\n\"1\" 1.5 \"Ann Lee\" \"a\"\n\"2\" 2 \"Bo\" \"b\"\n\"3\" 3 \"Cy\" \"a\"\n",
        "x name class\n1,5 \"Ann Lee\" a\n2,0 Bo b\n3,0 Cy a\n",
    ] {
        assert!(same(&read(text), &expected), "{text}");
    }
    assert!(read("x y class\n1  a\n2 3 b\n").rows()[[0, 1]].is_nan());
    assert_refused("x y class\n1 2 a\n1 2 a\n1 2 a b\n", &["line 4", "4 cells"]);
}

#[test]
fn other_formats_are_refused_by_name() {
    let mut tar = vec![b'a'; 257];
    tar.extend(b"ustar\0");
    for (bytes, name) in [
        (&b"ARROW1\0\0\xff\xff"[..], "Feather"),
        (b"BZh51AY&SY", "bzip2"),
        (b"\x04\x22\x4d\x18", "LZ4"),
        (b"SQLite format 3\0", "SQLite"),
        (&tar, "tar"),
        (b"+1 1:0.5 3:1\n-1 2:0.25\n", "libsvm"),
        (b"[\n  {\n    \"x\": 1\n  }\n]\n", "JSON document"),
        (b"{\"x\":{\"0\":1,\"1\":2},\"y\":{\"0\":1,\"1\":2}}", "JSON document"),
        (b"<!DOCTYPE html>\n<html>", "HTML"),
    ] {
        assert_refused(bytes, &[name]);
    }
    assert_eq!(read("ORC,class\n1,a\n").n_rows(), 1);
}

#[test]
fn a_damaged_file_is_refused_or_read() {
    let (mut seed, workbook) = (tree_core::Seed::new(4), cfg!(feature = "excel").then_some("excel.xlsx"));
    for name in ["zipped.zip", "lines.jsonl", "aligned.txt"].into_iter().chain(workbook) {
        let file = case(&format!("files/{name}"));
        let is_read = |_: &usize| {
            let mut damaged = file.clone();
            damaged[seed.below(file.len())] ^= 1 << seed.below(8);
            read_with(damaged, &ReadOptions::default()).is_ok()
        };
        assert!((1..60).contains(&(0..60).filter(is_read).count()), "{name}");
    }
}
