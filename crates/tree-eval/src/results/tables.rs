//! The CSV files of a results folder. They are for people and other programs: loading reads the journals.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use tree_core::Result;
use tree_core::data::ClassId;
use tree_core::file::atomic;
use tree_io::escape_formula;

use super::merge::Results;
use super::record::Status;
use crate::measures::{MOST_CLASSES_KEPT, Measure};

/// The most `p_CLASS` columns of `predictions.csv`, over all data sets.
const MOST_CLASS_COLUMNS: usize = 128;

pub(crate) fn write_results(folder: &Path, results: &Results) -> Result<()> {
    atomic::write_with(&folder.join("scores.csv"), |file| results.write_scores(file))?;
    atomic::write_with(&folder.join("predictions.csv"), |file| results.write_predictions(file))
}

pub(crate) fn table<'a, W: Write>(
    out: W,
    header: impl Iterator<Item = &'a str>,
) -> io::Result<csv::Writer<W>> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    table.write_record(header)?;
    Ok(table)
}

impl Results {
    /// Writes `scores.csv`: a line per record.
    pub fn write_scores(&self, out: impl Write) -> io::Result<()> {
        let header = "dataset,learner,repeat,fold".split(',').chain(Measure::ALL.map(Measure::name));
        let notes = "status,error,preset,chosen,encoding,train_rows,test_rows,absent_classes,constant_target"
            .split(',');
        let mut table = table(out, header.chain(notes))?;
        let presets: HashMap<_, _> =
            self.manifest.learners.iter().map(|own| (&own.name, &own.preset)).collect();
        for record in &self.records {
            let status = match record.status {
                Status::Ok => "ok",
                Status::Failed(_) | Status::TimedOut(_) => "failed",
            };
            let (error, encoding) = (record.status.failure(), record.encoding.join("; "));
            let notes = [&error, presets[&record.learner], &record.chosen]
                .map(|note| note.as_deref().map(escape_formula));
            table.serialize((
                (
                    escape_formula(&record.dataset),
                    escape_formula(&record.learner),
                    record.repeat,
                    record.fold,
                ),
                Measure::ALL.map(|measure| record.scores.get(measure).map(|value| value.to_string())),
                (
                    status,
                    notes,
                    escape_formula(&encoding),
                    record.train_rows,
                    record.test_rows,
                    record.absent_classes,
                    u8::from(record.predictions.has_constant_target()),
                ),
            ))?;
        }
        table.flush()
    }

    /// Writes `predictions.csv`: a line per test row of each record. Classes of one name share a column.
    pub fn write_predictions(&self, out: impl Write) -> io::Result<()> {
        let mut columns: Vec<&String> = Vec::new();
        for dataset in self.manifest.datasets.iter().filter(|own| own.classes.len() <= MOST_CLASSES_KEPT) {
            let new: Vec<_> = dataset.classes.iter().filter(|class| !columns.contains(class)).collect();
            if columns.len() + new.len() <= MOST_CLASS_COLUMNS {
                columns.extend(new);
            }
        }
        let names: Vec<_> = columns.iter().map(|class| format!("p_{class}")).collect();
        let header =
            "dataset,learner,repeat,fold,row,truth,prediction,confidence,truth_probability".split(',');
        let mut table = table(out, header.chain(names.iter().map(String::as_str)))?;
        for dataset in &self.manifest.datasets {
            let labels: Vec<Cow<'_, str>> =
                dataset.classes.iter().map(|class| escape_formula(class)).collect();
            let kept = if labels.len() <= MOST_CLASSES_KEPT { &dataset.classes[..] } else { &[] };
            let classes: Vec<Option<ClassId>> = columns
                .iter()
                .map(|name| kept.iter().position(|own| own == *name).map(|at| at as ClassId))
                .collect();
            for record in self.records.iter().filter(|record| record.dataset == dataset.name) {
                let job = (
                    escape_formula(&record.dataset),
                    escape_formula(&record.learner),
                    record.repeat,
                    record.fold,
                );
                let own = &record.predictions;
                for (at, row) in own.rows.iter().enumerate() {
                    if let Some(values) = own.true_values.get(at).zip(own.predicted_values.get(at)) {
                        table.serialize((&job, row, values, vec![""; 2 + columns.len()]))?;
                        continue;
                    }
                    let probability = |class| own.probability(at, class, labels.len());
                    let (truth, predicted) = (own.truth[at], own.predicted[at]);
                    table.serialize((
                        (&job, row, &labels[truth as usize], &labels[predicted as usize]),
                        (probability(predicted), probability(truth)),
                        classes.iter().map(|class| class.and_then(probability)).collect::<Vec<_>>(),
                    ))?;
                }
            }
        }
        table.flush()
    }
}
