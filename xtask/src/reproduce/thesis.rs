//! The thesis's experiment: 2,592 settings of two trees, on one holdout of each of ten sets.

mod archive;
mod grid;
mod prepare;

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;
use tree_eval::{Measure, Resampling, Scores, Task};
use tree_io::{ReadOptions, Source};

use self::archive::Agreement;
use self::grid::{ThesisGrid, Tree};
use super::{Mismatches, name_skipped, rounds_to, table};

/// Each set with the published best accuracy of the multiway tree and of the comparison tree.
const SETS: [(&str, [f64; 2]); 10] = [
    ("Auto", [0.800, 0.823]),
    ("Carseats", [0.935, 0.935]),
    ("HouseVotes84", [0.958, 0.958]),
    ("Iris", [1.000, 1.000]),
    ("Sacramento", [0.942, 0.951]),
    ("breast-cancer", [0.667, 0.744]),
    ("churn", [0.848, 0.855]),
    ("diabetes", [0.831, 0.823]),
    ("parkinsons", [0.909, 0.879]),
    ("prostate", [0.909, 0.909]),
];

/// One tree's results on one set.
struct Trial<'a> {
    task: &'a Task,
    grid: &'a ThesisGrid,
    published_best: f64,
    /// In the order of the grid's settings.
    scores: Vec<Scores>,
}

pub fn run(folder: &Path, out: &Path) -> Result<Mismatches> {
    println!("## Multiway ID3 thesis\n");
    let path = |name: &str| folder.join(format!("data/thesis/{name}.csv"));
    let (present, absent): (Vec<_>, Vec<_>) = SETS.into_iter().partition(|(name, _)| path(name).exists());
    name_skipped(&absent.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    if present.is_empty() {
        return Ok(Mismatches::new());
    }
    let start = Instant::now();
    let holdout = Resampling { holdout: Some(0.33), seed: 43, ..Resampling::default() };
    let load = |&(name, best)| {
        let data = tree_io::read(&Source::File(path(name)), &ReadOptions::default())?.dataset;
        Ok((Task::new(name, data, None, &holdout)?, best))
    };
    let tasks: Vec<(Task, [f64; 2])> = present.iter().map(load).collect::<Result<_>>()?;
    let grids = [ThesisGrid::new(Tree::Multiway)?, ThesisGrid::new(Tree::Comparison)?];
    let run_trial = |at: usize| {
        let (tree, (task, best)) = (at / tasks.len(), &tasks[at % tasks.len()]);
        Ok(Trial { task, grid: &grids[tree], published_best: best[tree], scores: grids[tree].scores(task)? })
    };
    let trials: Vec<Trial<'_>> =
        (0..2 * tasks.len()).into_par_iter().map(run_trial).collect::<Result<_>>()?;
    let (count, seconds) =
        (trials.iter().map(|trial| trial.scores.len()).sum::<usize>(), start.elapsed().as_secs_f64());
    println!("{count} results took {seconds:.1} s; they are in {}.\n", save(&trials, out)?);

    let mut mismatches = Mismatches::new();
    for trials in trials.chunks(tasks.len()) {
        mismatches.extend(compare(trials, folder)?);
    }
    Ok(mismatches)
}

/// Writes every result, and says where.
fn save(trials: &[Trial<'_>], out: &Path) -> Result<String> {
    let mut text = format!("dataset,tree,{},accuracy,f1_weighted\n", grid::SETTING_COLUMNS);
    for Trial { task, grid, scores, .. } in trials {
        for (setting, scores) in grid.settings().zip(scores) {
            let [accuracy, f1] = figures(scores);
            writeln!(text, "{},{},{setting},{accuracy},{f1}", task.info().name, grid.tree.learner_name())?;
        }
    }
    std::fs::create_dir_all(out).with_context(|| out.display().to_string())?;
    let path = out.join("thesis.csv");
    tree_core::file::atomic::write(&path, text.as_bytes())?;
    Ok(path.display().to_string())
}

/// Prints the table of one tree's trials.
fn compare(trials: &[Trial<'_>], folder: &Path) -> Result<Mismatches> {
    let must_match = trials[0].grid.tree == Tree::Multiway;
    println!(
        "{}\n",
        match must_match {
            true => "### MixedDecisionTree, by our multiway-id3:preset=published",
            false =>
                "### The comparison tree, by our cart:preset=published\n\nThe original was unseeded, so it cannot be matched.",
        }
    );
    let nested: Vec<f64> =
        trials.par_iter().map(|trial| trial.grid.nested_accuracy(trial.task)).collect::<Result<_, _>>()?;
    let (mut rows, mut mismatches, mut means, mut total) =
        (Vec::new(), Mismatches::new(), [0.0; 3], Agreement::default());
    for (trial, nested) in trials.iter().zip(nested) {
        let name = &trial.task.info().name;
        let best = trial.scores.iter().map(|scores| figures(scores)[0]).fold(0.0, f64::max);
        let agreement = Agreement::of(folder, name, trial.grid, &trial.scores)?;
        if must_match && !rounds_to(best, trial.published_best) {
            mismatches.push(format!(
                "thesis, {name}: the best accuracy is {best:.4}, published as {:.3}",
                trial.published_best
            ));
        }
        if must_match && agreement.unexpected > 0 {
            mismatches.push(format!("thesis, {name}: {} runs differ from the archive", agreement.unexpected));
        }
        let accuracies = [best, trial.published_best, nested];
        rows.push([table::row(name, accuracies.map(|own| (own, 3))), agreement.cells()].concat());
        means.iter_mut().zip(accuracies).for_each(|(mean, own)| *mean += own / trials.len() as f64);
        total += agreement;
    }
    rows.push([table::row("all", means.map(|mean| (mean, 3))), total.cells()].concat());
    table::print("Set|Best accuracy|published|Nested|Accuracy as archived|F1 as archived", rows);
    Ok(mismatches)
}

/// The two measures that the archive holds.
fn figures(scores: &Scores) -> [f64; 2] {
    [Measure::Accuracy, Measure::F1Weighted].map(|measure| scores.get(measure).unwrap_or(f64::NAN))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reproduce::suite::tests::iris;

    #[test]
    fn one_altered_run_of_the_archive_is_found() {
        let grid = ThesisGrid::new(Tree::Multiway).unwrap();
        let scores = grid.scores(&iris()).unwrap();
        let mut text = format!("{},accuracy,f1\n", grid::SETTING_COLUMNS);
        for (at, (setting, scores)) in grid.settings().zip(&scores).enumerate() {
            let [accuracy, f1] = figures(scores);
            writeln!(text, "{setting},{},{f1}", if at == 1000 { 0.0 } else { accuracy }).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("expected/thesis")).unwrap();
        std::fs::write(folder.path().join("expected/thesis/Iris_Mixed_DT_result.csv"), text).unwrap();
        let agreement = Agreement::of(folder.path(), "Iris", &grid, &scores).unwrap();
        assert_eq!(agreement.cells(), ["2591 of 2592", "2592 of 2592"]);
        assert_eq!(agreement.unexpected, 1);
    }
}
