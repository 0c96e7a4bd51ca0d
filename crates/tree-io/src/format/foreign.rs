//! Formats that are not read, so that each can be refused by its name.

use tree_core::{Error, Result};

use crate::value::{number, time};

const UNPACK: &str = "unpack it";
const CONVERT: &str = "save it as CSV or Parquet";

/// Where a format's mark stands, the mark, the format, and the remedy.
const MARKS: &[(usize, &[u8], &str, &str)] = &[
    (0, b"TREEBNCH", "a model, where data is needed", "check the order of the arguments"),
    (4, b"1AY&SY", "compressed with bzip2", UNPACK),
    (0, b"\xfd7zXZ", "compressed with xz", UNPACK),
    (0, b"\x5d\0\0", "compressed with LZMA", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (0, b"\x04\x22\x4d\x18", "compressed with LZ4", UNPACK),
    (0, b"\xff\x06\0\0sNaPpY", "compressed with Snappy", UNPACK),
    (0, b"\x1f\x9d", "compressed with Unix compress", UNPACK),
    (0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (0, b"Rar!\x1a", "a RAR archive", UNPACK),
    (257, b"ustar\0", "a tar archive", UNPACK),
    (257, b"ustar  \0", "a tar archive", UNPACK),
    (0, b"ARROW1\0", "Feather (Arrow IPC)", CONVERT),
    (0, b"FEA1\0", "Feather", CONVERT),
    (0, b"\xff\xff\xff\xff", "an Arrow IPC stream", CONVERT),
    (0, b"PARE\x15", "encrypted Parquet", "save it without encryption"),
    (0, b"Obj\x01", "Avro", CONVERT),
    (0, b"\x89HDF", "HDF5", CONVERT),
    (0, b"SQLite format 3\0", "an SQLite database", CONVERT),
    (8, b"DUCK\x40\0", "a DuckDB database", CONVERT),
    (0, b"\x93NUMPY", "a NumPy array", CONVERT),
    (0, b"\x80\x02", "a Python pickle", CONVERT),
    (0, b"\x80\x03", "a Python pickle", CONVERT),
    (0, b"\x80\x04", "a Python pickle", CONVERT),
    (0, b"\x80\x05", "a Python pickle", CONVERT),
    (0, b"X\n\0\0\0", "an R data file", CONVERT),
    (0, b"RDX2\n", "an R data file", CONVERT),
    (0, b"RDX3\n", "an R data file", CONVERT),
    (0, b"$FL2", "an SPSS file", CONVERT),
    (0, b"$FL3", "an SPSS file", CONVERT),
    (0, b"<stata_dta>", "a Stata file", CONVERT),
    (12, b"\xc2\xea\x81\x60", "a SAS file", CONVERT),
    (0, b"HEADER RECORD*******", "a SAS transport file", CONVERT),
    (0, b"MATLAB 5.0 MAT", "a MATLAB file", CONVERT),
    (0, b"%PDF-", "a PDF document", "save its table as CSV"),
    (0, b"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"),
];

fn refusal(format: &str, remedy: &str) -> Error {
    Error::data(format!("this is {format}; {remedy}"))
}

/// Refuses a file by its first bytes.
pub(super) fn check_bytes(start: &[u8]) -> Result<()> {
    let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    match MARKS.iter().find(|(at, mark, ..)| has(*at, mark)) {
        Some((.., format, remedy)) => Err(refusal(format, remedy)),
        // A column's name may start with these marks too.
        None if has(0, b"ORC") && start.contains(&0) => Err(refusal("ORC", CONVERT)),
        None if matches!(start, [0x71..=0x73, 1 | 2, 1, 0, ..]) => Err(refusal("a Stata file", CONVERT)),
        None => Ok(()),
    }
}

/// Refuses a text by its first lines.
pub(super) fn check_text(text: &str) -> Result<()> {
    let start: String = text.chars().filter(|letter| !letter.is_whitespace()).take(16).collect();
    let starts = |marks: &[&str]| marks.iter().any(|mark| start.to_lowercase().starts_with(mark));
    if starts(&["[{", "[[", "{\""]) {
        Err(refusal("a JSON document", "save it as JSON Lines, with one object on each line"))
    } else if starts(&["<!doctypehtml", "<html", "<table"]) {
        Err(refusal("HTML", "save its table as CSV"))
    } else if starts(&["<?xml"]) {
        Err(refusal("XML", CONVERT))
    } else if is_libsvm(text) {
        Err(refusal("in libsvm's (svmlight) format", "save it as CSV or sparse ARFF"))
    } else {
        Ok(())
    }
}

/// Whether the lines are like `1 3:0.5 7:2`.
fn is_libsvm(text: &str) -> bool {
    let lines = || text.lines().filter_map(|line| line.split('#').next()).take(50);
    let pairs = || lines().flat_map(|line| line.split_whitespace().skip(1));
    let is_pair = |pair: &str| {
        pair.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || number::is_plain_integer(index)) && number::plain(value).is_some()
        })
    };
    pairs().all(is_pair) && !pairs().all(time::is_time)
}
