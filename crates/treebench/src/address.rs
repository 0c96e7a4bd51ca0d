//! The names that stand for data on OpenML: `openml:ID`, `openml-task:ID` and `openml-suite:ID`.

use std::path::{Path, PathBuf};

use tree_core::{Dataset, Error, Result};
use tree_eval::resampling::Folds;
use tree_io::ReadOptions;

use crate::Located;
use crate::openml::{OpenMl, OpenMlTask};

const SET: &str = "openml:";
const TASK: &str = "openml-task:";
const SUITE: &str = "openml-suite:";

/// The table of a data set or a task, if `source` names one.
pub(crate) fn locate(source: &Path, options: &ReadOptions) -> Result<Option<Located>> {
    if let Some(id) = number(source, SET)? {
        OpenMl::for_user()?.locate(id, options).map(Some)
    } else if let Some((server, _, task)) = task(source)? {
        server.locate_task(&task, options).map(Some)
    } else if after(source, SUITE).is_some() {
        Err(Error::usage("a suite is many tables; give it to `compare`, or name one task")
            .at(source.display()))
    } else {
        Ok(None)
    }
}

/// The tasks of a suite, or else `source` itself.
pub(crate) fn members(source: &Path, notice: &mut dyn FnMut(String)) -> Result<Vec<PathBuf>> {
    let Some(suite) = after(source, SUITE) else { return Ok(vec![source.to_owned()]) };
    let (server, mut members) = (OpenMl::for_user()?, Vec::new());
    for id in server.suite(suite)? {
        match server.task(id)? {
            Some(_) => members.push(format!("{TASK}{id}").into()),
            None => notice(format!(
                "{SUITE}{suite}: skipped task {id}, which is neither classification nor regression"
            )),
        }
    }
    Ok(members)
}

/// If `source` names a task, its number and its folds of `data`.
pub(crate) fn own_folds(source: &Path, data: &Dataset) -> Result<Option<(u32, Folds)>> {
    let Some((server, id, task)) = task(source)? else { return Ok(None) };
    let tests = server.test_rows(&task, data.row_number(data.n_rows() - 1))?;
    Ok(Some((id, Folds::listed(&tests, data).map_err(|error| error.at(source.display()))?)))
}

fn task(source: &Path) -> Result<Option<(OpenMl, u32, OpenMlTask)>> {
    let Some(id) = number(source, TASK)? else { return Ok(None) };
    let server = OpenMl::for_user()?;
    let other_type = || Error::data("it is neither classification nor regression").at(source.display());
    let task = server.task(id)?.ok_or_else(other_type)?;
    Ok(Some((server, id, task)))
}

fn after<'a>(source: &'a Path, prefix: &str) -> Option<&'a str> {
    source.to_str()?.strip_prefix(prefix)
}

fn number(source: &Path, prefix: &str) -> Result<Option<u32>> {
    let fault = |_| Error::usage(format!("{}: give a number, as in {prefix}61", source.display()));
    after(source, prefix).map(|id| id.parse().map_err(fault)).transpose()
}
