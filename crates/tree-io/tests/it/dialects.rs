//! The same table, saved in the ways that people save it.

use std::io::Write;

use tree_io::ReadOptions;

use crate::{assert_refused, bundled, case, read, read_with, same};

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(at, line)| change(at, line) + "\n").collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn resaved(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let commas = ",".repeat(clean.lines().next().unwrap().matches(',').count());
    let index = |head: &'static str| {
        each_line(
            clean,
            move |at, line| if at == 0 { format!("{head}{line}") } else { format!("\"{at}\",{line}") },
        )
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(clean.as_bytes()).unwrap();
    let with_mark = format!("\u{feff}{clean}");
    let decimal_commas = |line: &str| {
        let cells = line
            .split(',')
            .map(|cell| if cell.parse::<f64>().is_ok() { cell.replace('.', ",") } else { cell.into() });
        cells.collect::<Vec<_>>().join(";")
    };
    vec![
        ("semicolons", clean.replace(',', ";").into()),
        ("tabs", clean.replace(',', "\t").into()),
        ("bars", clean.replace(',', "|").into()),
        ("decimal commas", each_line(clean, |_, line| decimal_commas(line)).into()),
        (
            "a second header",
            clean.replacen('\n', &format!("\n{}\n", clean.lines().next().unwrap()), 90).into(),
        ),
        ("a note", format!("{clean}\nSource: a survey, 2009\n").into()),
        ("a padded note", format!("{clean}{commas}\nCounted by hand{commas}\n").into()),
        ("a code fence", format!("```csv\n{clean}```\n").into()),
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("CR", clean.replace('\n', "\r").into()),
        ("no last line end", clean.trim_end().into()),
        ("blank rows", clean.replace('\n', &format!("\n\n  \n{commas}\n")).into()),
        ("spaces", clean.replace(',', " , ").into()),
        (
            "quotes after spaces",
            each_line(clean, |_, line| format!("\"{}\"", line.replace(',', "\", \""))).into(),
        ),
        ("trailing commas", clean.replace('\n', ",\n").into()),
        ("title", format!("Birds, 2009\n\n{clean}").into()),
        ("padded title", format!("Birds{commas}\nyear,2009{}\n{commas}\n{clean}", &commas[1..]).into()),
        ("Excel's separator line", format!("sep=;\n{}", clean.replace(',', ";")).into()),
        ("pandas' index", index(",").into()),
        ("write.csv's index", index("\"\",").into()),
        ("write.table's index", index("").into()),
        ("UTF-16LE", utf16(&with_mark, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&with_mark, u16::to_be_bytes)),
        ("byte-order mark", with_mark.into()),
        ("gzip", gzip.finish().unwrap()),
    ]
}

#[test]
fn resaved_tables_equal_the_clean_ones() {
    for name in ["penguins", "credit-g"] {
        let clean: String = bundled(name).split_inclusive('\n').take(345).collect();
        let expected = read(&clean);
        for (form, bytes) in resaved(&clean) {
            assert!(
                same(&read_with(bytes, &ReadOptions::default()).expect(form).dataset, &expected),
                "{name}: {form}"
            );
        }
    }
}

#[test]
fn bundled_sets_lose_no_row_with_or_without_their_header() {
    for set in treebench_datasets::ALL {
        let text: String = set.csv.split_inclusive('\n').take(101).collect();
        let (named, bare) = (read(&text), read(text.split_once('\n').unwrap().1));
        assert_eq!([named.n_rows(), bare.n_rows()], [100, 100], "{}", set.name);
        assert_eq!(named.labels(), bare.labels());
        assert_eq!(read(text.replacen(",class\n", ",outcome\n", 1)).n_rows(), 100, "{}", set.name);
    }
}

#[test]
fn numbers_can_be_names() {
    assert_eq!(read("0,1,2\n5,3,1\n4,2,0\n").n_rows(), 2);
    assert_eq!(read("2019,2020,kind\n5,3,a\n4,2,a\n").n_rows(), 2);
    let doubtful = "5.5,3,b\n5,3,a\n4,2,a\n";
    assert_refused(doubtful, &["--no-header"]);
    let options = ReadOptions { header: Some(false), ..ReadOptions::default() };
    assert_eq!(read_with(doubtful, &options).unwrap().dataset.n_rows(), 3);
}

#[test]
fn accents_survive_every_spelling() {
    let expected = read("x,class\n1,Adélie\n2,Señora Müller\n");
    assert!(same(&read(b"x,class\n1,Ad\xe9lie\n2,Se\xf1ora M\xfcller\n"), &expected));
    assert!(same(&read("x,class\n1,Ade\u{301}lie\n2,Señora Müller\n"), &expected));
    assert!(same(&read("x,class\n1,Adélie\n2,Señora\u{a0}Müller\n"), &expected));
    assert_refused(utf16("x,class\n1,a\n", u16::to_le_bytes), &["--encoding utf-16le"]);
}

#[test]
fn faults_are_named_with_their_line() {
    assert_refused("", &["empty"]);
    assert_refused("a,class\n", &["no rows"]);
    assert_refused("a,b,class\n1,2,x\n\n3,y\n", &["line 4", "2 cells"]);
    assert_refused("a,b,class\n1,2,\"x\r\ny\"\n\n3,4,y,5\n6,7,z\n", &["line 5", "4 cells"]);
    assert_refused("a,class\n1,\"x\n2,y\n", &["line 2", "quote"]);
    assert_refused("a,class\n1,\"x\n2,y\n3,\"z\"\n", &["line 2", "quote"]);
    assert_refused(case("files/strayquote.csv"), &["line 12", "190 rows"]);
    assert_refused("a,b,class\n\"x,1,p\n5\",2,q\ny,3,p\nz,4,p\n", &["line 2", "swallows 1 row"]);
    assert_refused("a~b~class\n1~2~x\n", &["--delimiter"]);
    assert_refused(b"PK\x03\x04....", &["Excel"]);
    assert_refused(b"\x1f\x8b\x08\0\0", &["cannot read"]);
}

#[test]
fn quotes_protect_their_cell() {
    let data = read(
        "x,y,class\n\"a \"\"b\"\", c\",1,p\n\"12 Main St, Apt 4\nSpringfield, IL\",2,p\n\"big\" one,3,p\n5\" nail,4,p\n",
    );
    let expected = ["\"big\" one", "12 Main St, Apt 4\nSpringfield, IL", "5\" nail", "a \"b\", c"];
    assert_eq!(data.schema().features[0].categories().unwrap(), expected);
}
