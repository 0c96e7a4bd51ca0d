//! ARFF.

use std::path::PathBuf;

use tree_core::FeatureKind;
use tree_io::{ReadOptions, Source};

use crate::{assert_refused, bundled, case, first_column, read, same};

#[test]
fn quirks_equal_their_csv() {
    assert!(same(&read(case("arff_quirks.arff")), &read(case("arff_quirks.csv"))));
}

#[test]
fn declared_types_are_kept() {
    let data = read(
        "@relation r\n@attribute d date \"dd/MM/yyyy 'at' HH\"\n@attribute s string\n@attribute n {1,'?'}\n@attribute c {a}\n\
        @data\n'02/01/1970 at 01','it\\'s',1,a\n?,007,'?',a\n",
    );
    let features = &data.schema().features;
    assert_eq!((&features[0].kind, data.rows()[[0, 0]]), (&FeatureKind::Date, 90_000.0));
    assert_eq!(features[1].categories().unwrap(), ["007", "it's"]);
    assert_eq!(features[2].categories().unwrap(), ["1", "?"]);
}

#[test]
fn faults_are_named_with_their_line() {
    let head = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n";
    assert_refused(head, &["@data"]);
    for (row, message) in [
        ("1", "1 cell"),
        ("1,a,2", "more cells"),
        ("1,z", "\"z\""),
        ("one,a", "\"one\""),
        ("{2 a}", "index"),
        ("1,'a", "quote"),
        ("1,a,{2}", "--weight"),
    ] {
        assert_refused(format!("{head}@data\n{row}\n"), &["line 5", message]);
    }
}

#[test]
#[ignore = "needs TREEBENCH_DATA"]
fn real_files_load() {
    let folder = PathBuf::from(std::env::var_os("TREEBENCH_DATA").unwrap()).join("data");
    let open = |path| tree_io::inspect(&Source::File(path), &ReadOptions::default()).unwrap().loaded;
    let mut compared = 0;
    for file in ["arff", "thesis"].iter().flat_map(|part| std::fs::read_dir(folder.join(part)).unwrap()) {
        let path = file.unwrap().path();
        let loaded = open(path.clone());
        if path.extension().unwrap() == "arff" && treebench_datasets::find(&loaded.name).is_some() {
            let (own, csv) = (loaded.dataset, read(bundled(&loaded.name)));
            if own.rows().dim() == csv.rows().dim() {
                assert_eq!(format!("{:#?}", own.rows()), format!("{:#?}", csv.rows()), "{path:?}");
                assert_eq!(own.labels(), csv.labels());
                compared += 1;
            }
        }
    }
    assert_eq!(compared, 5);
}

#[test]
fn files_are_read_as_weka_reads_them() {
    let file = |name: &str| read(case(&format!("files/{name}.arff")));
    assert!(same(&file("rows-split-by-spaces"), &read("x,c,class\n1,a,y\n2,b,n\n")));
    assert_eq!(first_column(&file("row-on-data-line")), [1.0, 2.0, 3.0]);
    assert_eq!(first_column(&file("date-minutes-only")), [72.0, 2712.0]);
    // From `date -ud 1955-04-03 +%s`, and likewise for 2001.
    assert_eq!(first_column(&file("date-two-digit")), [-465_436_800.0, 986_256_000.0]);
    let empty = file("empty-name");
    assert_eq!(
        (empty.schema().features[1].categories().unwrap(), empty.labels()),
        (&["".into(), "a".into()][..], &[0, 1, 1][..])
    );
    assert_refused(case("files/row-weight-after-string.arff"), &["line 6", "--weight"]);
}

#[test]
fn what_weka_refuses_is_read_by_its_commas() {
    let head = "@relation r\n@attribute x real [0,9]\n@attribute city {New York, Paris}\n@attribute class {a b}\n@data\n";
    let data = read(format!("{head}1,New York,a\n,Paris,b\n{{0 3}}\n4,,, Paris\ta\n"));
    assert!(same(&data, &read("x,city,class\n1,New York,a\n,Paris,b\n3,New York,a\n4,Paris,a\n")));
}
