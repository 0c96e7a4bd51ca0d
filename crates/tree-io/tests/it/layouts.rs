//! Rows that are not data, and rows that only look so.

use tree_io::ReadOptions;

use crate::{assert_refused, bundled, case, names, notices, read, read_with};

#[test]
fn totals_notes_and_second_headers_are_skipped_with_a_notice() {
    for (name, what, n_rows) in [
        ("total_word", "line 152, which is a totals row", 150),
        ("footer_note", "line 153, which is a note", 150),
        ("repeated_header", "line 31, which is a repeated header", 59),
    ] {
        let bytes = case(&format!("files/{name}.csv"));
        assert!(notices(&bytes).contains(what), "{}", notices(&bytes));
        assert_eq!(read(&bytes).n_rows(), n_rows, "{name}");
    }
    let iris = bundled("iris");
    for footer in [
        "TOTAL:,458.6,563.7,179.9,150",
        "876.5,458.6,563.7,179.9,150",
        "Mean,3,4,1,\nGrand total,4,5,1,",
        "(150 rows)",
    ] {
        assert_eq!(read(format!("{iris}{footer}\n")).rows(), read(iris).rows(), "{footer}");
    }
}

#[test]
fn data_that_resembles_a_footer_stays() {
    assert_eq!(read("x,class\n1,total\n2,partial\n3,total\n").n_rows(), 3);
    assert_eq!(read("name,x,class\nAnn,1,a\nBo,2,b\nTotal Recall,3,a\n").n_rows(), 3);
    assert_eq!(read("class,x,y\na,1,1\nb,2,2\nc d,,\n").n_rows(), 3);
    assert_refused(format!("{}5.1,3.5\n", bundled("iris")), &["line 152", "2 cells"]);
    assert_refused(format!("{}low\n", bundled("car")), &["line 1730", "1 cell"]);
    let with = |count| {
        read_with("x,class\n1,a\n2,b\n3,sum\n", &ReadOptions { skip_footer: count, ..ReadOptions::default() })
    };
    assert_eq!([None, Some(0), Some(2)].map(|count| with(count).unwrap().dataset.n_rows()), [2, 3, 1]);
}

#[test]
fn units_and_rules_below_the_names_are_no_rows() {
    assert_eq!(read("length,mass,class\nmm,(g),kind\n1,2,a\n3,4,b\n").n_rows(), 2);
    assert_eq!(names(&read("| x | class |\n|---|:---:|\n| 1 | a |\n| 2 | b |\n")), ["x"]);
    assert_eq!(read("x,y,class\nNA,?,a\n1,2,a\n3,4,b\n").n_rows(), 3);
}

#[test]
fn repeated_names_are_numbered_as_pandas_does() {
    assert_eq!(names(&read(case("files/dupcols.csv"))), ["length", "width", "length.1", "width.1"]);
    assert_eq!(names(&read("a,a,a.1,a,class\n1,2,3,4,x\n")), ["a", "a.2", "a.1", "a.3"]);
}

#[test]
fn a_table_of_scores_loses_its_empty_rows() {
    let source = tree_io::Source::bytes("t", &b"set;a\n;-\nd0;0,5\n;\n;\n"[..]);
    assert_eq!(tree_io::read_cells(&source, &ReadOptions::default()).unwrap().1, [["d0", "0.5"]]);
}
