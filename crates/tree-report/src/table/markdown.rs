//! Tables in GitHub's Markdown.

use super::{Entry, Table};
use crate::text::printable;

/// `text` with nothing left that Markdown would act on.
pub fn escaped(text: &str) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    let is_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let escape = |(at, &c): (usize, &char)| match c {
        '<' if chars.get(at + 1) != Some(&' ') => "&lt;".into(),
        '&' => "&amp;".into(),
        '_' if is_word(at.wrapping_sub(1)) && is_word(at + 1) => c.into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '$' | '~' | '#' | '>' => format!("\\{c}"),
        _ => String::from(c),
    };
    chars.iter().enumerate().map(escape).collect()
}

pub fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell =
        |entry: &Entry| format!("{0}{1}{0}", if entry.strong { "**" } else { "" }, escaped(entry.text()));
    let alignment = |column| if table.is_numeric(column) { "---:" } else { "---" }.to_owned();
    let mut lines: Vec<String> = table.rows().map(|row| line(row.iter().map(cell).collect())).collect();
    lines.insert(1, line((0..table.header.len()).map(alignment).collect()));
    format!("{}\n\n{}", escaped(&table.caption), lines.concat())
}
