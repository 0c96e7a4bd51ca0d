//! The results for programs to read: a row per data set and learner, as CSV or JSON.

use serde_json::{Map, Value, json};
use tree_eval::{Measure, Results};
use tree_io::escape_formula;

use crate::part::Part;
use crate::score_table::{Cell, ScoreTable};
use crate::stats::deviation;

/// Each measure is a mean over folds; the first also has its deviation.
pub(crate) struct Summary {
    header: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl Summary {
    /// `main` is the part whose measure comes first.
    pub fn new(main: &Part<'_>, results: Option<&Results>) -> Self {
        let mut tables: Vec<ScoreTable> = match results {
            Some(results) => Measure::ALL.map(|measure| ScoreTable::new(results, measure)).into(),
            None => vec![main.scores.clone()],
        };
        tables.sort_by_key(|table| table.measure != main.scores.measure);
        let first = &tables[0];
        let deviation_name = format!("{}_sd", first.measure);
        let leading = ["dataset", "learner", "preset", "status", "folds", &first.measure, &deviation_name];
        let header = leading.into_iter().chain(tables[1..].iter().map(|scores| &*scores.measure));
        let row = |set: usize, column: usize| {
            // In a study of both tasks, a row's status is that of its own task's first measure.
            let (mut deciding, mut preset) = (first, None);
            if let Some(manifest) = results.map(|results| &results.manifest) {
                let (task, learner) = (manifest.datasets[set].kind(), &manifest.learners[column]);
                let measure =
                    learner.takes(task).then(|| tree_eval::Measure::for_task(task, &manifest.measures)[0])?;
                deciding = tables.iter().find(|table| table.measure == measure.name())?;
                preset = learner.preset.as_deref();
            }
            let cell = &deciding.cells[set][column];
            let status = match cell {
                Cell::Scored(_) => "ok",
                Cell::Failed => "failed",
                Cell::Missing => "missing",
            };
            let names = [Some(&*first.datasets[set]), Some(&first.learners[column]), preset, Some(status)];
            let mut numbers: Vec<_> = tables.iter().map(|scores| scores.cells[set][column].mean()).collect();
            numbers.insert(1, deviation(first.cells[set][column].folds()));
            let numbers = numbers.into_iter().map(Value::from);
            Some(
                names
                    .map(Value::from)
                    .into_iter()
                    .chain([cell.folds().len().into()])
                    .chain(numbers)
                    .collect(),
            )
        };
        let places =
            (0..first.datasets.len()).flat_map(|set| (0..first.learners.len()).map(move |at| (set, at)));
        Self {
            header: header.map(String::from).collect(),
            rows: places.filter_map(|(set, column)| row(set, column)).collect(),
        }
    }

    pub fn json(self) -> Value {
        let object = |row: Vec<Value>| self.header.iter().cloned().zip(row).collect::<Map<_, _>>();
        json!(self.rows.into_iter().map(object).collect::<Vec<_>>())
    }

    pub fn csv(self) -> String {
        let Self { header, rows } = self;
        let cell = |value: Value| match value {
            Value::String(text) => escape_formula(&text).into_owned(),
            Value::Null => String::new(),
            number => number.to_string(),
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [header.into_iter().map(Value::from).collect()].into_iter().chain(rows) {
            writer.write_record(row.into_iter().map(cell)).expect("rows of one length are written to memory");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes every byte")).into_owned()
    }
}
