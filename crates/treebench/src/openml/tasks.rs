//! OpenML's tasks, which add a label and folds to a data set; and its suites, which list tasks.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use tree_core::{Error, Result};
use tree_eval::resampling::TestRow;
use tree_io::{ReadOptions, Source, TaskKind};

use super::replies::List;
use super::{OpenMl, Purpose};
use crate::Located;
use crate::download::Downloader;

/// The server makes a file of splits at the first request, and can be silent for minutes.
const SPLITS_PATIENCE: u32 = 20;

/// A task of classification or regression.
#[derive(Clone, Debug)]
pub struct OpenMlTask {
    id: u32,
    kind: TaskKind,
    data_id: u32,
    target: String,
    splits_url: String,
}

#[derive(Deserialize)]
struct TaskReply {
    task_type_id: String,
    input: List<Value>,
}

#[derive(Deserialize)]
struct SuiteReply {
    main_entity_type: String,
    #[serde(default)]
    tasks: Value,
}

impl OpenMl {
    /// The ids of the tasks of the suite with this number or alias.
    pub fn suite(&self, id: &str) -> Result<Vec<u32>> {
        let at = |error: Error| error.at(format_args!("openml-suite:{id}"));
        // It becomes part of an address, and of a file's name.
        if id.is_empty() || !id.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        {
            return Err(at(Error::usage("give a number or an alias, as in openml-suite:99")));
        }
        let suite: SuiteReply = self.listing("study", id).map_err(at)?;
        let ids =
            List::<String>::deserialize(&suite.tasks["task_id"]).map(List::into_vec).unwrap_or_default();
        match ids.iter().map(|id| id.parse().ok()).collect::<Option<Vec<u32>>>() {
            _ if suite.main_entity_type != "task" => {
                Err(at(Error::data("it is a study of runs; name a suite of tasks")))
            }
            Some(ids) if !ids.is_empty() => Ok(ids),
            _ => Err(at(Error::data("it lists no tasks"))),
        }
    }

    /// Task `id`, unless it is of another type than classification or regression.
    pub fn task(&self, id: u32) -> Result<Option<OpenMlTask>> {
        let at = |error: Error| error.at(format_args!("openml-task:{id}"));
        let reply: TaskReply = self.listing("task", &id.to_string()).map_err(at)?;
        let kind = match reply.task_type_id.as_str() {
            "1" => TaskKind::Classification,
            "2" => TaskKind::Regression,
            _ => return Ok(None),
        };
        let inputs = reply.input.into_vec();
        let text = |input: &str, part: &str, key: &str| {
            let found =
                inputs.iter().find(|own| own["name"] == input).and_then(|own| own[part][key].as_str());
            found.map(String::from).ok_or_else(|| at(Error::data(format!("OpenML gives it no {key}"))))
        };
        let data_id = text("source_data", "data_set", "data_set_id")?;
        Ok(Some(OpenMlTask {
            id,
            kind,
            data_id: data_id
                .parse()
                .map_err(|_| at(Error::data(format!("{data_id:?} is not a data set's number"))))?,
            target: text("source_data", "data_set", "target_feature")?,
            splits_url: text("estimation_procedure", "estimation_procedure", "data_splits_url")?,
        }))
    }

    /// The task's data set, with the task's label. The set's own label, if that is another, stays a feature.
    pub fn locate_task(&self, task: &OpenMlTask, options: &ReadOptions) -> Result<Located> {
        let target = options.target.clone().or_else(|| Some(task.target.clone()));
        let options = ReadOptions { target, task: options.task.or(Some(task.kind)), ..options.clone() };
        self.download(task.data_id, options, Purpose::Task)
            .map_err(|error| error.at(format_args!("openml-task:{}", task.id)))
    }

    /// The test rows of each of the task's folds, for a data set that has a row numbered `last_row`.
    pub fn test_rows(&self, task: &OpenMlTask, last_row: u32) -> Result<Vec<TestRow>> {
        let downloader =
            Downloader { timeout: self.downloader.timeout * SPLITS_PATIENCE, ..self.downloader.clone() };
        let path = self.server_folder().join(format!("task-{}-splits.arff", task.id));
        let rows = downloader.fetch(&task.splits_url, &path, |bytes| parse_splits(bytes, last_row));
        rows.map_err(|error| error.at(format_args!("openml-task:{}", task.id)))
    }

    /// The reply to `call`, which is also its key.
    fn listing<T: serde::de::DeserializeOwned>(&self, call: &str, id: &str) -> Result<T> {
        let path = self.server_folder().join(format!("{call}-{id}.json"));
        self.downloader
            .fetch(&format!("{}/{call}/{id}", self.base()), &path, |bytes| super::parse(&bytes, call))
    }
}

/// The file has no checksum, so it must show itself whole: each fold lists every row once.
fn parse_splits(bytes: Vec<u8>, last_row: u32) -> std::result::Result<Vec<TestRow>, String> {
    let source = Source::bytes("splits.arff", bytes);
    let (header, lines) =
        tree_io::read_cells(&source, &ReadOptions::default()).map_err(|error| error.to_string())?;
    let column = |name: &str| {
        header.iter().position(|own| own == name).ok_or(format!("the splits have no column {name}"))
    };
    let (side, row, repeat, fold) = (column("type")?, column("rowid")?, column("repeat")?, column("fold")?);
    let (mut tests, mut listed) = (Vec::new(), BTreeMap::<(u32, u32), Vec<u32>>::new());
    for line in &lines {
        let number = |at: usize| {
            line[at].parse::<u32>().map_err(|_| format!("the splits hold {:?} as a number", line[at]))
        };
        let test = TestRow { repeat: number(repeat)?, fold: number(fold)?, row: number(row)? };
        listed.entry((test.repeat, test.fold)).or_default().push(test.row);
        tests.extend((line[side] == "TEST").then_some(test));
    }
    let n_rows = listed.values().map(Vec::len).max().unwrap_or(0).max(last_row as usize + 1);
    for ((repeat, fold), rows) in &mut listed {
        rows.sort_unstable();
        if !rows.iter().copied().eq(0..n_rows as u32) {
            return Err(format!(
                "fold {fold} of repeat {repeat} does not list each of the {n_rows} rows once"
            ));
        }
    }
    // A file that was cut between two folds passes that check, but leaves rows of a cross-validation untested.
    let n_repeats = listed.keys().map(|(repeat, _)| repeat).collect::<BTreeSet<_>>().len();
    if tests.is_empty() || (listed.len() > n_repeats && tests.len() != n_repeats * n_rows) {
        return Err("its folds do not test each row once in each repeat".to_owned());
    }
    Ok(tests)
}
