//! Tables in LaTeX, needing only the `booktabs` package.

use super::{Entry, Table};
use crate::text::printable;

/// The characters of a line, and the lines of a float, that fit the text block of the `article` class.
const WIDTH: usize = 88;
const HEIGHT: usize = 54;

/// One float per block of columns and page of rows. Headings keep their names, however many floats that takes.
pub fn table(table: &Table) -> String {
    let mut floats = Vec::new();
    for block in &(Table { may_use_letters: false, ..table.clone() }).fitted(WIDTH) {
        let pages = pages(block);
        for (page, body) in pages.iter().enumerate() {
            let caption = floats.is_empty().then_some(&*table.caption);
            let footer = if page + 1 == pages.len() { &block.footer[..] } else { &[] };
            floats.push(float(block, caption, [std::slice::from_ref(&block.header), body, footer]));
        }
    }
    floats.join("\n")
}

/// The fewest runs of rows that each fit a page, of about equal height.
fn pages(table: &Table) -> Vec<&[Vec<Entry>]> {
    // The caption's type is larger, and the heading, rules and footer take about eight lines.
    let lines = |row: &[Entry]| row.iter().map(|entry| entry.lines.len()).max().unwrap_or(1);
    let room =
        HEIGHT.saturating_sub(lines(&table.header) + table.caption.len().div_ceil(WIDTH / 2) + 8).max(10);
    let total: usize = table.body.iter().map(|row| lines(row)).sum();
    let height = total.div_ceil(total.div_ceil(room).max(1));
    let mut above = 0;
    let shares_page = |row: &Vec<Entry>, _: &Vec<Entry>| {
        let page = above / height;
        above += lines(row);
        above / height == page
    };
    table.body.chunk_by(shares_page).collect()
}

/// Without a `caption` it continues the table before, and keeps its number.
/// The box lets a table of unusually wide letters reach into both margins, and not off the page.
fn float(table: &Table, caption: Option<&str>, parts: [&[Vec<Entry>]; 3]) -> String {
    let columns: String = (0..table.header.len()).map(|column| side(table, column)).collect();
    let parts: Vec<String> =
        parts.iter().filter(|part| !part.is_empty()).map(|part| rows(table, part)).collect();
    let number = if caption.is_some() { "" } else { r"\addtocounter{table}{-1}" };
    let (caption, body) = (breakable(caption.unwrap_or("Continued.")), parts.join("\\midrule\n"));
    format!(
        r"\begin{{table}}[htbp]
{number}\sloppy\caption{{{caption}}}
\smallskip\footnotesize\setlength{{\tabcolsep}}{{3pt}}\raggedright
\makebox[\linewidth]{{\begin{{tabular}}{{@{{}}{columns}@{{}}}}
\toprule
{body}\bottomrule
\end{{tabular}}}}
\end{{table}}
"
    )
}

/// A float that includes the drawing in `file`, whose name holds nothing that LaTeX acts on.
pub fn figure(file: &str, title: &str) -> String {
    format!(
        r"\begin{{figure}}[htbp]
\centering\includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio]{{{file}}}
\sloppy\caption{{{}}}
\end{{figure}}
",
        breakable(title)
    )
}

/// `floats` with a page break after every few, as LaTeX stops when about 50 are waiting for a place.
pub fn in_batches(floats: &str) -> String {
    const BATCH: usize = 16;
    let floats: Vec<&str> = floats.split_inclusive("\n\n").collect();
    floats.chunks(BATCH).map(<[&str]>::concat).collect::<Vec<_>>().join("\\clearpage\n")
}

fn side(table: &Table, column: usize) -> char {
    if table.is_numeric(column) { 'r' } else { 'l' }
}

fn rows(table: &Table, rows: &[Vec<Entry>]) -> String {
    let cell = |(column, entry): (usize, &Entry)| {
        let lines: Vec<String> = entry.lines.iter().map(|line| with_minus_signs(&escaped(line))).collect();
        let side = side(table, column);
        match &lines[..] {
            [line] if entry.strong => format!("\\textbf{{{line}}}"),
            [line] => line.clone(),
            _ => format!("\\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{}\\end{{tabular}}", lines.join("\\\\")),
        }
    };
    rows.iter()
        .map(|row| row.iter().enumerate().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n")
        .collect()
}

/// Sets the hyphen of each negative number in a cell as a minus sign.
fn with_minus_signs(cell: &str) -> String {
    let signed = |word: &str| match word.strip_prefix('-') {
        Some(number) if number.starts_with(|c: char| c.is_ascii_digit()) => format!("$-${number}"),
        _ => word.to_owned(),
    };
    cell.split(' ').map(signed).collect::<Vec<_>>().join(" ")
}

/// Escaped text in which a long spec can break after its commas.
fn breakable(text: &str) -> String {
    escaped(text).replace(',', ",\\allowbreak{}").replace("\\allowbreak{} ", " ")
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        // The default text font has other signs in the places of these.
        '\\' | '^' | '~' | '"' | '`' | '<' | '>' | '|' => format!("\\texttt{{\\char{}}}", c as u32),
        // After a line's end, a bracket or star would be read as an argument.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '±' => "$\\pm$".into(),
        '²' => "$^2$".into(),
        'µ' => "$\\mu$".into(),
        ' '..='~' => c.into(),
        'À'..='ž' if !"ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(c) => c.into(),
        // pdfLaTeX stops at characters that it has no font for.
        _ => format!("\\ifdefined\\Umathcode {c}\\else\\relax[U+{:04X}]\\fi{{}}", c as u32),
    };
    printable(text).chars().map(escape).collect::<String>().replace("--", "-{}-{}").replace("''", "'{}'{}")
}
