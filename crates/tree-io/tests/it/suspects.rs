//! Id columns, and what else is suspect.

use tree_core::Seed;
use tree_io::ReadOptions;

use crate::{names, notices, read, read_with};

/// A noisy table of `n_rows` with one more column.
fn with_column(name: &str, n_rows: usize, cell: impl Fn(usize, usize) -> String) -> String {
    let mut seed = Seed::new(2);
    let row = |at| {
        let class = usize::from(seed.below(20) == 0);
        format!("{},{}.5,{class}\n", cell(at, class), seed.below(1 << 30))
    };
    format!("{name},x,class\n{}", (0..n_rows).map(row).collect::<String>())
}

fn suspects(text: &str) -> String {
    read_with(text, &ReadOptions::default()).unwrap().suspects().join("\n")
}

#[test]
fn an_id_by_name_and_values_is_left_out_unless_kept() {
    for name in ["Id", "PassengerId", "user_id", "customerid", "RowNumber", "index", "UUID", "Order No."] {
        for cell in [
            |at| format!("{at}"),
            |at| format!("{at:05}"),
            |at| format!("{}{at}", if at == 9 { "C" } else { "" }),
        ] {
            let text = with_column(name, 200, |at, _| cell(at));
            assert_eq!(names(&read(&text)), ["x"], "{name}");
            assert!(notices(&text).contains(&format!("--keep {name:?}")));
        }
    }
    let options = ReadOptions { keep: vec!["id".into()], ..ReadOptions::default() };
    let kept = read_with(with_column("Id", 200, |at, _| at.to_string()), &options).unwrap();
    assert_eq!(names(&kept.dataset), ["Id", "x"]);
    assert_eq!(
        kept.dataset.rows().column(1),
        read(with_column("Id", 200, |at, _| at.to_string())).rows().column(0)
    );
}

#[test]
fn name_or_values_alone_keep_a_column() {
    for name in ["paid", "body mass index", "atomic number", "width"] {
        let text = with_column(name, 200, |at, _| at.to_string());
        assert_eq!(names(&read(&text)), [name, "x"]);
        assert!(suspects(&text).contains("looks like an id"));
    }
    assert_eq!(names(&read(with_column("store_id", 200, |at, _| (at % 9).to_string()))).len(), 2);
    assert_eq!(names(&read(with_column("index", 200, |at, _| format!("{at}.25")))).len(), 2);
}

#[test]
fn each_suspect_is_found_among_many_rows_and_a_sound_table_has_none() {
    let with = |cell: fn(usize, usize) -> String| suspects(&with_column("a", 5000, cell));
    assert_eq!(with(|at, _| (at % 7).to_string()), "");
    assert!(with(|at, class| format!("{}.5", class * 9000 + at)).contains("\"a\" gives the label away"));
    assert!(with(|at, class| format!("c{}", 2 * (at % 9) + class)).contains("\"a\" gives the label away"));
    assert!(with(|_, _| "7".into()).contains("\"a\" is the same in every row"));
    let sound = with_column("a", 5000, |at, _| (at % 7).to_string());
    let copies: String = sound.split_inclusive('\n').skip(1).take(1000).collect();
    assert!(suspects(&(sound.clone() + &copies)).contains("1000 rows (16%) are duplicates"));
    assert!(suspects(&(sound + "1,1,9\n")).contains("rare classes, with under 5 rows: \"9\""));
    let cents: String =
        (0..99).map(|at| format!("{},{},{}.25\n", 100 * at * at + 25, at % 5, at * at)).collect();
    assert_eq!(suspects(&format!("cents,x,y\n{cents}")).matches("\"cents\" gives the label away").count(), 1);
}
