//! The data sets of a plan.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use tree_core::{Dataset, Result};
use tree_eval::{Resampling, Task};
use tree_io::{ReadOptions, Source, TaskKind};

use crate::Located;

/// A data set of a [`Plan`](crate::Plan). A string is a source.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Written")]
pub struct DataEntry {
    /// What [`load`](crate::load) takes: a file, or the name of a bundled set.
    pub source: PathBuf,
    /// Its name in the results; by default the file's stem.
    pub name: Option<String>,
    /// How to read it.
    pub read: ReadOptions,
}

impl From<&str> for DataEntry {
    fn from(source: &str) -> Self {
        Self { source: source.into(), ..Self::default() }
    }
}

impl DataEntry {
    /// Takes a source that is a path from `directory`.
    pub(super) fn anchor(&mut self, directory: &Path) {
        let path = directory.join(&self.source);
        if path.is_file()
            || (path.is_dir() && treebench_datasets::find(&self.source.to_string_lossy()).is_none())
            || self.source.to_string_lossy().contains(['.', '/', '\\'])
        {
            self.source = path;
        }
    }

    /// The task of this entry's own source, or of `table` if that stands in for it.
    pub(super) fn task(
        &self,
        table: Option<Source>,
        task: Option<TaskKind>,
        resampling: &Resampling,
        notice: &mut impl FnMut(String),
    ) -> Result<Task> {
        let mut options = ReadOptions {
            group: resampling.group.clone(),
            task: self.read.task.or(task),
            ..self.read.clone()
        };
        // A serial number can be the time that orders the rows.
        options.keep.extend(resampling.time.clone().filter(|name| tree_io::name_says_id(name)));
        let loaded = match table {
            Some(source) => Located { source, options, notices: Vec::new() }.load()?,
            None => crate::load(&self.source, &options)?,
        };
        let name = self.name.as_ref().unwrap_or(&loaded.name);
        loaded.notices.into_iter().for_each(&mut *notice);
        divide(name, loaded.dataset, loaded.groups, resampling, notice)
    }
}

/// The bundled sets for `task` themselves, even beside files of their names.
pub(super) fn bundled_tasks(
    task: Option<TaskKind>,
    resampling: &Resampling,
    notice: &mut impl FnMut(String),
) -> Result<Vec<Task>> {
    let (sets, label) = match task {
        Some(TaskKind::Regression) => (treebench_datasets::REGRESSION, "target"),
        _ => (treebench_datasets::ALL, "class"),
    };
    notice(format!("using the {} bundled data sets, whose label is {label:?}", sets.len()));
    let options = ReadOptions { group: resampling.group.clone(), ..ReadOptions::default() };
    let task = |set| {
        let Located { source, options, .. } = crate::data::bundled(set, &options);
        let loaded = tree_io::read(&source, &options)?;
        divide(&loaded.name, loaded.dataset, loaded.groups, resampling, notice)
    };
    sets.iter().map(task).collect()
}

fn divide(
    name: &str,
    data: Dataset,
    groups: Option<Vec<u32>>,
    resampling: &Resampling,
    notice: &mut impl FnMut(String),
) -> Result<Task> {
    let task = Task::new(name, data, groups, resampling)?;
    task.info().notices.iter().for_each(|text| notice(format!("{name}: {text}")));
    Ok(task)
}

/// A `[[data]]` table, whose keys are spelled as the command line's options are.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    source: Option<PathBuf>,
    name: Option<String>,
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
            read,
        })
    }
}
