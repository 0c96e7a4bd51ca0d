//! Tables in LaTeX, needing only the `booktabs` package.

use super::{Entry, Table};
use crate::text::printable;

/// The characters of a line, and the lines of a float, that fit the text block of the `article` class.
const WIDTH: usize = 84;
const HEIGHT: usize = 36;

/// One float per block of columns and page of rows.
pub fn table(table: &Table) -> String {
    let mut floats = Vec::new();
    for block in &table.fitted(WIDTH) {
        let key: String =
            block.key.iter().map(|(letter, name)| format!("{letter}: {}\\par\n", breakable(name))).collect();
        let tallest = block.body.iter().map(|row| row[0].lines.len()).max().unwrap_or(1);
        let pages = block.body.len().div_ceil((HEIGHT / tallest).max(1));
        for (page, body) in block.body.chunks(block.body.len().div_ceil(pages.max(1)).max(1)).enumerate() {
            let caption = if floats.is_empty() { breakable(&table.caption) } else { "Continued.".into() };
            let columns: String =
                (0..block.header.len()).map(|at| if block.is_numeric(at) { 'r' } else { 'l' }).collect();
            let footer = if page + 1 == pages { &block.footer[..] } else { &[] };
            let parts = [std::slice::from_ref(&block.header), body, footer].map(|part| rows(block, part));
            let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            floats.push(format!(
                "\\begin{{table}}[htbp]\n\\centering\\sloppy\n\\caption{{{caption}}}\n\
                 \\smallskip\\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n\
                 \\begin{{tabular}}{{@{{}}{columns}@{{}}}}\n\\toprule\n{}\\bottomrule\n\\end{{tabular}}\n\
                 \\par\\smallskip\\raggedright\n{key}\\end{{table}}\n",
                parts.join("\\midrule\n")
            ));
        }
    }
    floats.join("\n")
}

fn rows(table: &Table, rows: &[Vec<Entry>]) -> String {
    let cell = |(column, entry): (usize, &Entry)| {
        let lines: Vec<String> = entry.lines.iter().map(|line| escaped(line)).collect();
        let side = if table.is_numeric(column) { 'r' } else { 'l' };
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
        'µ' => "$\\mu$".into(),
        ' '..='~' => c.into(),
        'À'..='ž' if !"ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(c) => c.into(),
        // pdfLaTeX stops at characters that it has no font for.
        _ => format!("\\ifdefined\\Umathcode {c}\\else\\relax[U+{:04X}]\\fi{{}}", c as u32),
    };
    printable(text).chars().map(escape).collect::<String>().replace("--", "-{}-{}").replace("''", "'{}'{}")
}
