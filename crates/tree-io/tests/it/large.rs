//! Files of many chunks, and the limits.

use tree_core::Seed;
use tree_io::limits;

use crate::{assert_refused, read, same};

#[test]
fn chunks_and_threads_give_what_the_csv_crate_reads_in_one_piece() {
    let mut seed = Seed::new(1);
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(["x", "note", "class"]).unwrap();
    for row in 0..12_000 {
        // Stretches with and without quotes take different paths.
        let letters: &[&str] = if row < 6000 { &["a", "é"] } else { &["a", "\n", "\"", ",", "é"] };
        let note: String = (0..40).map(|_| letters[seed.below(letters.len())]).collect();
        writer
            .write_record([
                (seed.below(1 << 30) as f64 / 7.0).to_string(),
                format!("<{note}>"),
                seed.below(3).to_string(),
            ])
            .unwrap();
    }
    let bytes = writer.into_inner().unwrap();
    let with_threads = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| read(&bytes))
    };
    let data = with_threads(1);
    assert!(same(&data, &with_threads(3)));
    assert_eq!(data.n_rows(), 12_000);
    let notes = data.schema().features[1].categories().unwrap();
    for (record, row) in
        csv::Reader::from_reader(&*bytes).records().map(Result::unwrap).zip(data.rows().rows())
    {
        assert_eq!((record[0].parse(), &record[1]), (Ok(row[0]), &*notes[row[1] as usize]));
    }
}

#[test]
fn what_comes_late_counts_as_much_as_what_comes_first() {
    let early = format!("x,class\n{}", format!("7,{}\n", "a".repeat(95)).repeat(3000));
    let data = read(early.clone() + &"B12,b\n".repeat(500));
    assert_eq!(data.schema().features[0].categories().unwrap(), ["7", "B12"]);
    assert_refused(early.clone() + "old,b\n", &["line 3002", "\"old\""]);
    assert_eq!(
        read([early.as_bytes(), b"1,Se\xf1ora M\xfcller\n"].concat()).schema().classes[0],
        "Señora Müller"
    );
    assert_eq!(read(early + "\"1,5\",b\n").rows()[[3000, 0]], 1.5);
}

#[test]
fn sizes_past_a_limit_are_refused() {
    assert_refused(
        format!("x,class\n{},a\n", "b".repeat(limits::CELL.most + 1)),
        &["line 2", "past the limit"],
    );
    let classes: String = (0..=tree_core::limits::CLASSES.most).map(|at| format!("1,c{at}\n")).collect();
    assert_refused(format!("x,class\n{classes}{classes}"), &["classes are past the limit"]);
}

#[test]
fn a_footer_is_found_wherever_a_chunk_ends() {
    let row = format!("1,{}\n", "a".repeat(61));
    let notes: String = (1..9).map(|at| format!("See page {at}.\n")).collect();
    for n_rows in (2040..2050).chain(2300..2310) {
        let text = format!("x,class\n{}7,Total\n\nSource: a survey\n{notes}", row.repeat(n_rows));
        assert_eq!(read(text).n_rows(), n_rows);
    }
}

#[test]
fn sparse_rows_past_the_limit_are_counted_and_not_read() {
    let attributes: String = (0..20_000).map(|at| format!("@attribute x{at} numeric\n")).collect();
    let text = format!("@relation r\n{attributes}@attribute class {{a}}\n@data\n{}", "{}\n".repeat(300_000));
    assert_refused(text, &["6000000000 cells are past the limit"]);
}
