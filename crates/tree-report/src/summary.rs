//! The results for programs to read: a row per data set and learner, as CSV or JSON.

use serde_json::{Map, Value, json};
use tree_eval::Measure;
use tree_io::escape_formula;

use crate::stats::deviation;
use crate::{Cell, Report, ScoreTable};

impl Report<'_> {
    /// The column names, and the rows. Each measure is a mean over folds; the first also has its deviation.
    fn summary(&self) -> (Vec<String>, Vec<Vec<Value>>) {
        let main = &self.scores;
        let others = Measure::ALL.into_iter().filter(|measure| measure.name() != main.measure);
        let others: Vec<ScoreTable> =
            others.filter_map(|measure| Some(ScoreTable::new(self.results?, measure))).collect();
        let leading = [
            "dataset",
            "learner",
            "preset",
            "status",
            "folds",
            &main.measure,
            &format!("{}_sd", main.measure),
        ];
        let header =
            leading.into_iter().chain(others.iter().map(|scores| &*scores.measure)).map(String::from);
        let mut rows = Vec::new();
        for (set, dataset) in main.datasets.iter().enumerate() {
            for (column, cell) in main.cells[set].iter().enumerate() {
                let status = match cell {
                    Cell::Scored(_) => "ok",
                    Cell::Failed => "failed",
                    Cell::Missing => "missing",
                };
                let names =
                    [Some(&**dataset), Some(&main.learners[column]), self.preset(column), Some(status)];
                let means = others.iter().map(|scores| scores.cells[set][column].mean());
                let numbers =
                    [cell.mean(), deviation(cell.folds())].into_iter().chain(means).map(Value::from);
                rows.push(
                    names
                        .map(Value::from)
                        .into_iter()
                        .chain([cell.folds().len().into()])
                        .chain(numbers)
                        .collect(),
                );
            }
        }
        (header.collect(), rows)
    }

    pub(crate) fn json(&self) -> String {
        let (header, rows) = self.summary();
        let scores: Vec<Map<_, _>> =
            rows.into_iter().map(|row| header.iter().cloned().zip(row).collect()).collect();
        let manifest = self.results.map(|results| &results.manifest);
        format!("{:#}\n", json!({ "analysis": self.analysis, "manifest": manifest, "scores": scores }))
    }

    pub(crate) fn csv(&self) -> String {
        let (header, rows) = self.summary();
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
