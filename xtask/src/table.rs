//! Tables that read well in a terminal and are Markdown too.

/// Prints `rows` under `header`, whose headings are separated by `|`. The first column holds names.
pub fn print(header: &str, rows: impl IntoIterator<Item = Vec<String>>) {
    let mut lines = vec![header.split('|').map(String::from).collect::<Vec<_>>()];
    lines.extend(rows);
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).fold(3, usize::max);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let rule = |(&width, column)| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" };
    lines.insert(1, widths.iter().zip(0..).map(rule).collect());
    for line in lines {
        print!("| {:1$} |", line[0], widths[0]);
        line.iter().zip(&widths).skip(1).for_each(|(cell, &width)| print!(" {cell:>width$} |"));
        println!();
    }
    println!();
}

/// A row of a name and numbers, each with its count of decimals.
pub fn row(name: &str, numbers: impl IntoIterator<Item = (f64, usize)>) -> Vec<String> {
    let cells = numbers.into_iter().map(|(number, decimals)| format!("{number:.decimals$}"));
    [name.to_owned()].into_iter().chain(cells).collect()
}
