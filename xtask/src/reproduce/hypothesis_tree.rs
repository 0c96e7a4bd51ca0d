//! The hypothesis tree's table: accuracy, AUC and fit time of four models on 18 sets.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use tree_eval::outside::PythonClass;
use tree_eval::{Entrant, Measure, Task};

use super::suite::{self, OPENML, Outcome};
use super::{Mismatches, rounds_to, table};

const SPEC: &str = "hypothesis-tree:preset=published";
const SKLEARN: &str = "scikit-learn==1.9.1";
const TABLE: &str = "expected/hypothesis-tree-table.csv";
const TIMES: &str = "expected/hypothesis-tree-times.csv";
/// The published accuracy and AUC on wine after standardising.
const STANDARDIZED_WINE: [f64; 2] = [0.893, 0.917];

/// A column of the published table.
struct Column {
    model: &'static str,
    /// The published mean accuracy rank over the OpenML sets.
    rank: f64,
    /// Our learner of the same kind.
    ours: &'static str,
    /// The module of a baseline's class in scikit-learn.
    module: Option<&'static str>,
    /// Whether the same program gives the same figures today. Boosting has changed between releases.
    is_stable: bool,
}

#[rustfmt::skip]
const COLUMNS: [Column; 4] = [
    Column { model: "HypothesisTree", rank: 3.50, ours: SPEC, module: None, is_stable: true },
    Column { model: "DecisionTree", rank: 3.25, ours: "cart:preset=published", module: Some("tree"), is_stable: true },
    Column { model: "RandomForest", rank: 1.79, ours: "forest:preset=published", module: Some("ensemble"), is_stable: true },
    Column { model: "HistGradientBoosting", rank: 1.46, ours: "boost:preset=published", module: Some("ensemble"), is_stable: false },
];

/// Published numbers by set and model.
struct Published(HashMap<(String, String), Vec<f64>>);

impl Published {
    /// Reads `file` in `folder`, or else the repository's copy.
    fn read(folder: &Path, file: &str) -> Result<Self> {
        let path = Some(folder.join(file)).filter(|path| path.exists());
        let path = path.unwrap_or_else(|| crate::in_repository("datasets").join(file));
        let lines: csv::Result<Vec<(String, String, Vec<f64>)>> =
            csv::Reader::from_path(&path).and_then(|reader| reader.into_deserialize().collect());
        let lines = lines.with_context(|| path.display().to_string())?;
        Ok(Self(lines.into_iter().map(|(set, model, numbers)| ((set, model), numbers)).collect()))
    }

    fn of<const N: usize>(&self, set: &str, model: &str) -> Result<[f64; N]> {
        let numbers = self.0.get(&(set.to_owned(), model.to_owned())).and_then(|own| own[..].try_into().ok());
        numbers.with_context(|| format!("the published table lacks the figures of {model} on {set}"))
    }
}

pub fn run(folder: &Path, sklearn: bool) -> Result<Mismatches> {
    println!("## Hypothesis tree\n\nFive folds, seed 42. The published times come from another machine.\n");
    let tasks = suite::load(folder)?;
    let (figures, times) = (Published::read(folder, TABLE)?, Published::read(folder, TIMES)?);
    let python = sklearn.then(|| crate::python::environment("sklearn", &[SKLEARN])).transpose()?;
    let (mut mismatches, mut contenders) = (Mismatches::new(), Vec::new());
    for column in &COLUMNS {
        let (entrant, is_original) = column.entrant(python.as_deref())?;
        let name = entrant.info().name.clone();
        println!("### {}, by {name}\n", column.model);
        let start = Instant::now();
        let outcome = Outcome::of_entrant(entrant, &tasks)?;
        let seconds = start.elapsed().as_secs_f64();
        let differing = compare(column.model, &outcome, &tasks, &figures, &times)?;
        let (all, same) = (2 * tasks.len(), 2 * tasks.len() - differing.len());
        match is_original {
            true => println!("{same} of {all} figures match to three decimals; it took {seconds:.2} s.\n"),
            false => {
                println!("Our learner breaks ties and draws rows in its own way, so no match is expected.\n")
            }
        }
        if is_original && column.is_stable {
            mismatches.extend(differing);
        }
        contenders.push((name, outcome));
    }
    print_ranks(&contenders, &tasks)?;
    mismatches.extend(standardized_wine(&tasks)?);
    Ok(mismatches)
}

impl Column {
    /// What reruns the column, and whether that is the published model itself.
    fn entrant(&self, python: Option<&Path>) -> Result<(Entrant, bool)> {
        if let Some((python, module)) = python.zip(self.module) {
            let class = format!("sklearn.{module}.{}Classifier", self.model);
            let program = PythonClass::new(
                &python.to_string_lossy(),
                &class,
                None,
                Default::default(),
                Path::new("."),
            )?;
            return Ok((Entrant::outside("scikit-learn", Arc::new(program)), true));
        }
        let learner = treebench::registry().parse(self.ours)?;
        Ok((Entrant::new(&format!("our {}", self.ours), learner), self.module.is_none()))
    }
}

/// Prints one model's table, and returns the figures that differ from the published ones.
fn compare(
    model: &str,
    outcome: &Outcome,
    tasks: &[Task],
    figures: &Published,
    times: &Published,
) -> Result<Mismatches> {
    let (mut rows, mut differing) = (Vec::new(), Mismatches::new());
    for set in tasks.iter().map(|task| &*task.info().name) {
        let [accuracy, auc, seconds] =
            outcome.means(Some(set), [Measure::Accuracy, Measure::Auc, Measure::FitSeconds])?;
        let (published, [milliseconds]) = (figures.of(set, model)?, times.of(set, model)?);
        differing.extend(differences(&format!("{model} on {set}"), [accuracy, auc], published));
        let numbers = [accuracy, published[0], auc, published[1], 1000.0 * seconds, milliseconds];
        rows.push(table::row(set, numbers.into_iter().zip([4, 3, 4, 3, 1, 0])));
    }
    table::print("Set|Accuracy|published|AUC|published|Fit, ms|published", rows);
    Ok(differing)
}

fn differences(place: &str, ours: [f64; 2], published: [f64; 2]) -> Mismatches {
    let describe = |at: usize| {
        format!("{place}: {} is {:.4}, published as {:.3}", ["accuracy", "AUC"][at], ours[at], published[at])
    };
    (0..2).filter(|&at| !rounds_to(ours[at], published[at])).map(describe).collect()
}

/// Accuracies are ranked on three decimals, as the published ones were.
fn print_ranks(contenders: &[(String, Outcome)], tasks: &[Task]) -> Result<()> {
    let accuracies = |set: &str| -> Result<Vec<f64>> {
        let accuracy = |(_, outcome): &(String, Outcome)| {
            Ok((outcome.means(Some(set), [Measure::Accuracy])?[0] * 1000.0).round() / 1000.0)
        };
        contenders.iter().map(accuracy).collect()
    };
    let sets = tasks.iter().map(|task| &*task.info().name).filter(|set| OPENML.contains(set));
    let scores: Vec<Vec<f64>> = sets.map(accuracies).collect::<Result<_>>()?;
    println!("### Mean accuracy ranks on the OpenML sets\n");
    let row = |((column, (name, _)), rank): ((&Column, &(String, _)), f64)| {
        table::row(&format!("{} ({name})", column.model), [(rank, 2), (column.rank, 2)])
    };
    let rows = COLUMNS.iter().zip(contenders).zip(tree_report::mean_ranks(&scores)).map(row);
    table::print(&format!("Model|Rank on {} sets|published, on {}", scores.len(), OPENML.len()), rows);
    Ok(())
}

fn standardized_wine(tasks: &[Task]) -> Result<Mismatches> {
    let wine: Vec<Task> = tasks.iter().filter(|task| task.info().name == "wine").cloned().collect();
    let outcome = Outcome::of(&format!("{SPEC},standardize=true"), &wine)?;
    let ours @ [accuracy, auc] = outcome.means(None, [Measure::Accuracy, Measure::Auc])?;
    println!("### Wine after standardising\n");
    let numbers = [(accuracy, 4), (STANDARDIZED_WINE[0], 3), (auc, 4), (STANDARDIZED_WINE[1], 3)];
    table::print("Set|Accuracy|published|AUC|published", [table::row("wine", numbers)]);
    Ok(differences("HypothesisTree on standardised wine", ours, STANDARDIZED_WINE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reproduce::suite::tests::iris;

    #[test]
    fn a_figure_that_is_off_by_a_thousandth_is_a_mismatch() {
        let (tasks, model, nowhere) = ([iris()], "HypothesisTree", Path::new("nowhere"));
        let [mut figures, times] = [TABLE, TIMES].map(|file| Published::read(nowhere, file).unwrap());
        let outcome = Outcome::of(SPEC, &tasks).unwrap();
        assert!(compare(model, &outcome, &tasks, &figures, &times).unwrap().is_empty());
        figures.0.get_mut(&("iris".to_owned(), model.to_owned())).unwrap()[1] += 0.001;
        let found = compare(model, &outcome, &tasks, &figures, &times).unwrap();
        assert_eq!(found, ["HypothesisTree on iris: AUC is 0.9500, published as 0.951"]);
    }
}
