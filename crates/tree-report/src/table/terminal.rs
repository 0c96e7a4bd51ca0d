//! Tables for a terminal.

use textwrap::core::display_width;

use super::{Entry, SPACING, Table};
use crate::text::{printable, wrap};

const WIDTH: usize = 100;

/// Sentences, broken only at spaces so that names stay whole.
pub fn paragraph(text: &str) -> String {
    let options = textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options) + "\n"
}

pub fn table(table: &Table) -> String {
    let blocks = table.fitted(WIDTH - "*".len());
    let mut text = paragraph(&table.caption);
    for (letter, heading) in blocks.iter().flat_map(|block| &block.key) {
        for (index, line) in wrap(heading, WIDTH - 6).iter().enumerate() {
            text += &format!("  {:3} {line}\n", if index == 0 { letter } else { "" });
        }
    }
    for block in &blocks {
        let widths = block.widths();
        let rule = "-".repeat(widths.iter().map(|width| width + SPACING).sum::<usize>() - SPACING) + "\n";
        let rows =
            |rows: &[Vec<Entry>]| rows.iter().map(|row| lines(block, row, &widths)).collect::<String>();
        text += &format!("\n{}{rule}{}", lines(block, &block.header, &widths), rows(&block.body));
        if !block.footer.is_empty() {
            text += &(rule + &rows(&block.footer));
        }
    }
    text
}

fn lines(table: &Table, row: &[Entry], widths: &[usize]) -> String {
    let line = |index: usize| {
        let cell = |(column, entry): (usize, &Entry)| {
            let text = entry.lines.get(index).map_or("", String::as_str);
            let padding = " ".repeat(widths[column] - display_width(text));
            let padded = if table.is_numeric(column) { padding + text } else { text.to_owned() + &padding };
            // The star stands in the spacing, which keeps the digits of a column in line.
            format!("{padded}{:SPACING$}", if entry.strong && index == 0 { "*" } else { "" })
        };
        format!("{}\n", row.iter().enumerate().map(cell).collect::<String>().trim_end())
    };
    (0..row.iter().map(|entry| entry.lines.len()).max().unwrap_or(0)).map(line).collect()
}
