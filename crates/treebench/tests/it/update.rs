//! `treebench update`, and `.isod` files as models.

use crate::support::{Folder, datasets};

#[test]
fn an_update_learns_a_new_class_in_place() {
    let folder = Folder::new();
    folder.write("old.csv", "size,coat,kind\n1,fur,cat\n2,fur,cat\n8,fur,dog\n9,fur,dog\n");
    folder.write("new.csv", "kind,coat,size\nape,hair,9\nape,hair,9\nape,fur,8\n");
    folder.ok(&["fit", "old.csv", "--learner", "isodendron", "--out", "m"]);
    let report = folder.ok(&["update", "m", "new.csv", "--out", "m", "--format", "json"]).stdout;
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!((&report["rows"], &report["new_classes"][0]), (&3.into(), &"ape".into()));
    assert_eq!(folder.ok(&["predict", "m", "old.csv"]).stdout, "prediction\ncat\ncat\nape\nape\n");

    folder.ok(&["update", "m", "old.csv", "--out", "m", "--decay", "0.1", "--max-targets", "none"]);
    assert_eq!(folder.ok(&["predict", "m", "old.csv"]).stdout, "prediction\ncat\ncat\ndog\ndog\n");
}

#[test]
fn a_wrong_update_writes_nothing() {
    let folder = Folder::new();
    folder.ok(&["fit", "iris", "--learner", "cart", "--out", "cart"]);
    folder.ok(&["fit", "iris", "--learner", "isodendron", "--out", "m"]);
    folder.fails(&["update", "cart", "iris", "--out", "new"], 1, "only isodendron");
    folder.fails(&["update", "m", "wine", "--out", "new"], 1, "needs a column");
    folder.fails(&["update", "m", "iris", "--out", "new", "--decay", "2"], 2, "from 0 to 1");
    folder.fails(&["update", "m", "iris", "--out", "new.isod"], 1, "cannot hold");
    assert!(!folder.path("new").exists() && !folder.path("new.isod").exists());
}

#[test]
fn an_isod_file_is_a_model_and_is_not_replaced_unasked() {
    let folder = Folder::new();
    folder.write("m.isod", std::fs::read(datasets("expected/four-rows.isod")).unwrap());
    folder.write("new.csv", "y,é,b,a\n5,0,0,0\n5,1,1,0\n");
    assert_eq!(folder.ok(&["predict", "m.isod", "new.csv"]).stdout, "prediction\n0\n0\n");
    folder.fails(&["update", "m.isod", "new.csv", "--out", "m.isod"], 1, "--overwrite");
    folder.ok(&["update", "m.isod", "new.csv", "--out", "m.isod", "--overwrite"]);
    assert_eq!(folder.ok(&["predict", "m.isod", "new.csv"]).stdout, "prediction\n5\n5\n");
}

#[test]
fn an_isod_file_without_names_takes_columns_in_order() {
    let folder = Folder::new();
    let named = std::fs::read(datasets("expected/four-rows.isod")).unwrap();
    folder.write("m.isod", [b"ISODFILE\x03\0\0\0\x02\0\0\0{}", &named[86..]].concat());
    folder.write("rows.csv", "p,q,r,y\n0,1,1,0\n1,0,0,1\n");
    folder.write("label-first.csv", "class,p,q,r\n1,0,1,1\n0,1,0,0\n");
    folder.write("few.csv", "p,q\n0,1\n");
    for data in ["rows.csv", "label-first.csv"] {
        assert_eq!(folder.ok(&["predict", "m.isod", data]).stdout, "prediction\n0\n1\n");
        folder.ok(&["update", "m.isod", data, "--out", "new"]);
    }
    folder.fails(&["predict", "m.isod", "few.csv"], 1, "takes 3 columns in order");
}
