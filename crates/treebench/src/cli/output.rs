//! Results go to stdout; notices and progress go to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use tree_core::Dataset;
use tree_core::train::Progress;

/// Writes a result, adding nothing to it. If the reader has gone, the error ends the program quietly.
pub fn print(result: impl AsRef<[u8]>) -> io::Result<()> {
    Results.write_all(result.as_ref()).and_then(|()| Results.flush())
}

/// Standard output. A file or a pipe gets users' text exactly; a terminal never gets its control characters raw.
/// Each write must be whole characters.
pub struct Results;

impl Write for Results {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stdout = io::stdout().lock();
        match stdout.is_terminal() {
            true => stdout.write_all(harmless(&String::from_utf8_lossy(bytes)).as_bytes()),
            false => stdout.write_all(bytes),
        }
        .map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// `text` with the characters that steer a terminal spelled as JSON spells them.
fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter.is_control() && !matches!(letter, '\n' | '\t') {
            true => shown += &format!("\\u{:04x}", u32::from(letter)),
            false => shown.push(letter),
        }
    }
    shown
}

/// How a command prints a summary.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
}

pub fn print_json(result: &serde_json::Value) -> anyhow::Result<()> {
    Ok(print(serde_json::to_string_pretty(result)? + "\n")?)
}

/// Writes a line to stderr.
pub fn notice(message: impl Display) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "{}", harmless(&message.to_string()));
}

/// A bar of `steps`, or a spinner if their number is unknown. Only a terminal shows it, and dropping clears it.
pub fn progress(doing: impl Into<String>, steps: Option<u64>) -> ProgressBar {
    let (bar, template) = match steps {
        Some(steps) => (ProgressBar::new(steps), "{msg} {wide_bar} {pos}/{len} {elapsed}"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("both templates are valid");
    let bar = bar.with_style(style).with_message(doing.into()).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Shows a spinner while `work` runs.
pub fn during<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    let _spinner = progress(doing, None);
    work()
}

/// Shows a spinner while `work` runs, with the number of trees that `trees` has counted.
pub fn while_growing<T>(trees: Progress, work: impl FnOnce() -> T) -> T {
    let count =
        move |_: &ProgressState, out: &mut dyn std::fmt::Write| _ = write!(out, "{}", trees.trees_grown());
    let style = ProgressStyle::with_template("{spinner} {msg}: {trees} trees grown, {elapsed}");
    let spinner = progress("fitting", None);
    spinner.set_style(style.expect("the template is valid").with_key("trees", count));
    work()
}

/// A number to four decimals, or with an exponent if those would hide it.
pub fn readable(number: f64) -> String {
    if number == 0.0 || (1e-4..1e12).contains(&number.abs()) {
        format!("{number:.4}")
    } else {
        format!("{number:.2e}")
    }
}

pub fn shape(data: &Dataset) -> String {
    let schema = data.schema();
    let label = if schema.is_regression() {
        "a numeric label".into()
    } else {
        format!("classes {}", schema.classes.len())
    };
    format!("rows {}, features {}, {label}", data.n_rows(), schema.features.len())
}

/// Lines of cells, with every column but the last padded to one width.
pub fn columns<const N: usize>(indent: &str, rows: &[[String; N]]) -> String {
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0).min(60);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        // Users' text must not break the lines, nor steer the terminal.
        format!("{indent}{}\n", cells.join("  ").trim_end().replace(char::is_control, " "))
    };
    rows.iter().map(line).collect()
}
