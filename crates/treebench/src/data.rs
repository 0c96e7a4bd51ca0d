//! What `DATA` stands for.

use std::path::Path;

use tree_core::params::suggestion;
use tree_core::{Error, Result};
use tree_io::{Loaded, ReadOptions, Source, TaskKind};
use treebench_datasets::Bundled;

/// A table that has been found, and how to read it.
#[derive(Clone, Debug)]
pub struct Located {
    /// The table.
    pub source: Source,
    /// The caller's options, with what the table's publisher says about its columns.
    pub options: ReadOptions,
    /// The publisher's warnings.
    pub notices: Vec<String>,
}

/// Finds `data`: a file, a folder of Parquet files, `-` for standard input, the name of a bundled set, `openml:ID` or `openml-task:ID`.
pub fn locate(data: impl AsRef<Path>, options: &ReadOptions) -> Result<Located> {
    let (path, name) = (data.as_ref(), data.as_ref().to_string_lossy());
    let source = if name == "-" {
        Source::Stdin
    } else if let Some(located) = crate::address::locate(path, options)? {
        return Ok(located);
    } else if let Some(set) = treebench_datasets::find(&name).filter(|_| !path.is_file()) {
        return Ok(bundled(set, options));
    } else if path.try_exists().unwrap_or(true) {
        Source::File(path.to_owned())
    } else if name.contains(['.', '/', '\\']) {
        return Err(Error::io(path, "there is no such file"));
    } else {
        let names: Vec<&str> = treebench_datasets::both_tasks().map(|set| set.name).collect();
        let hint = suggestion(&name, names.iter().copied());
        return Err(Error::usage(format!(
            "no file or bundled set is named {name:?}{hint}; the sets are {}",
            names.join(", ")
        )));
    };
    Ok(Located { source, options: options.clone(), notices: Vec::new() })
}

/// A bundled set. One for regression is read so whatever its label looks like, unless the options choose otherwise.
pub(crate) fn bundled(set: &Bundled, options: &ReadOptions) -> Located {
    let is_regression = set.is_regression() && options.task.is_none() && options.target.is_none();
    let task = if is_regression { Some(TaskKind::Regression) } else { options.task };
    let notices =
        is_regression.then(|| format!("{}: the task is regression", set.name)).into_iter().collect();
    Located {
        source: Source::bytes(set.name, set.csv.as_bytes()),
        options: ReadOptions { task, ..options.clone() },
        notices,
    }
}

impl Located {
    /// Reads the table for training. Its notices include the publisher's, and what is suspect in it.
    pub fn load(self) -> Result<Loaded> {
        let mut loaded = tree_io::read(&self.source, &self.options)?;
        let suspects = loaded.suspects().into_iter().map(|suspect| format!("{}: {suspect}", self.source));
        loaded.notices.extend(self.notices.into_iter().chain(suspects));
        Ok(loaded)
    }
}

/// Reads `data` for training; see [`locate`].
///
/// ```
/// let iris = treebench::load("iris", &Default::default())?.dataset;
/// assert_eq!(iris.rows().dim(), (150, 4));
/// # Ok::<(), treebench::tree_core::Error>(())
/// ```
pub fn load(data: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    locate(data, options)?.load()
}
