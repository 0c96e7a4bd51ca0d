//! The options of every command that reads data.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tree_io::{ReadOptions, TaskKind};

#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Reading data")]
pub struct DataOptions {
    /// The label column [default: the one named "class", else the last]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Whether the label holds classes or a number [default: told from the label]
    #[arg(long, value_parser = either("classification", "regression").map(task))]
    pub task: Option<TaskKind>,
    /// Read these columns as names
    #[arg(long, value_name = "COLUMN,...")]
    categorical: Vec<String>,
    /// Read these columns as numbers
    #[arg(long, value_name = "COLUMN,...")]
    numeric: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "COLUMN,...")]
    ignore: Vec<String>,
    /// Use these columns even if they are ids or the table's index
    #[arg(long, value_name = "COLUMN,...")]
    keep: Vec<String>,
    /// The column of row weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// More spellings of a missing value, beside an empty cell and "?"
    #[arg(long, value_name = "TEXT,...", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The character between cells, "tab", or "space" for a whitespace table [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The text encoding, such as utf-16le or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The first row names the columns [default: detected]
    #[arg(long)]
    header: bool,
    /// The first row is data; columns are named x0, x1, ...
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// Lines above the table [default: detected]
    #[arg(long, value_name = "N")]
    skip_lines: Option<usize>,
    /// Rows below the table, such as totals and notes [default: detected]
    #[arg(long, value_name = "N")]
    skip_footer: Option<usize>,
    /// A workbook's sheet, by name or by number from 1 [default: the first]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The decimal mark, for numbers such as 1,234 [default: detected]
    #[arg(long, value_name = "MARK", value_parser = either("point", "comma"))]
    decimal: Option<bool>,
    /// The order of dates such as 01/02/2024 [default: detected]
    #[arg(long, value_name = "ORDER", value_parser = either("mdy", "dmy"))]
    dates: Option<bool>,
}

impl DataOptions {
    /// Whether any option but the task is given. Only the task has a meaning without DATA.
    pub fn needs_data(&self) -> bool {
        *self != Self { task: self.task, ..Self::default() }
    }

    pub fn read_options(&self) -> ReadOptions {
        let given = self.clone();
        ReadOptions {
            target: given.target,
            task: given.task,
            keep: given.keep,
            categorical: given.categorical,
            numeric: given.numeric,
            ignore: given.ignore,
            weight: given.weight,
            group: None,
            missing: given.missing,
            delimiter: given.delimiter,
            encoding: given.encoding,
            header: (given.header || given.no_header).then_some(given.header),
            skip_lines: given.skip_lines,
            skip_footer: given.skip_footer,
            sheet: given.sheet,
            decimal_comma: given.decimal,
            day_first: given.dates,
        }
    }
}

fn either(no: &'static str, yes: &'static str) -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new([no, yes]).map(move |word| word == yes)
}

fn task(is_regression: bool) -> TaskKind {
    if is_regression { TaskKind::Regression } else { TaskKind::Classification }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("use one ASCII character other than a quote, \"tab\" or \"space\""),
    }
}
