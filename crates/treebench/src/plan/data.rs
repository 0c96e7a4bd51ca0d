//! The data sets of a plan.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use tree_io::{ReadOptions, TaskKind};

/// A data set of a [`Plan`](crate::Plan). A string is a source.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Written")]
pub struct DataEntry {
    /// What [`load`](crate::load) takes: a file, or the name of a bundled set.
    pub source: PathBuf,
    /// Its name in the results; by default the file's stem.
    pub name: Option<String>,
    /// A table of test rows. With one, the study fits on all of `source`, once.
    pub test: Option<PathBuf>,
    /// How to read it.
    pub read: ReadOptions,
}

impl From<&str> for DataEntry {
    fn from(source: &str) -> Self {
        Self { source: source.into(), ..Self::default() }
    }
}

impl DataEntry {
    /// Takes the sources that are paths from `directory`.
    pub(super) fn anchor(&mut self, directory: &Path) {
        for source in self.test.iter_mut().chain([&mut self.source]) {
            let (path, name) = (directory.join(&*source), source.to_string_lossy());
            let is_folder = path.is_dir() && treebench_datasets::find(&name).is_none();
            if path.is_file() || is_folder || name.contains(['.', '/', '\\']) {
                *source = path;
            }
        }
    }
}

/// A `[[data]]` table, whose keys are spelled as the command line's options are.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    source: Option<PathBuf>,
    name: Option<String>,
    test: Option<PathBuf>,
    target: Option<String>,
    task: Option<TaskKind>,
    keep: Vec<String>,
    categorical: Vec<String>,
    numeric: Vec<String>,
    ignore: Vec<String>,
    weight: Option<String>,
    missing: Vec<String>,
    delimiter: Option<char>,
    encoding: Option<String>,
    header: Option<bool>,
    skip_lines: Option<usize>,
    skip_footer: Option<usize>,
    sheet: Option<Sheet>,
    decimal: Option<Decimal>,
    dates: Option<Dates>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Sheet {
    Name(String),
    Number(usize),
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Decimal {
    Point,
    Comma,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Dates {
    Mdy,
    Dmy,
}

impl TryFrom<Written> for DataEntry {
    type Error = &'static str;

    fn try_from(written: Written) -> std::result::Result<Self, Self::Error> {
        if written.delimiter.is_some_and(|mark| !mark.is_ascii() || "\"\r\n".contains(mark)) {
            return Err("delimiter: use one ASCII character other than a quote");
        }
        let read = ReadOptions {
            target: written.target,
            task: written.task,
            keep: written.keep,
            categorical: written.categorical,
            numeric: written.numeric,
            ignore: written.ignore,
            weight: written.weight,
            group: None,
            missing: written.missing,
            delimiter: written.delimiter.map(|mark| mark as u8),
            encoding: written.encoding,
            header: written.header,
            skip_lines: written.skip_lines,
            skip_footer: written.skip_footer,
            sheet: written.sheet.map(|sheet| match sheet {
                Sheet::Name(name) => name,
                Sheet::Number(number) => number.to_string(),
            }),
            decimal_comma: written.decimal.map(|mark| mark == Decimal::Comma),
            day_first: written.dates.map(|order| order == Dates::Dmy),
        };
        Ok(Self {
            source: written.source.ok_or("give source: a file, or a bundled set")?,
            name: written.name,
            test: written.test,
            read,
        })
    }
}
