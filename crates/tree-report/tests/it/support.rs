//! Made-up tables and studies.

use serde_json::json;
use tree_core::{Result, Seed};
use tree_eval::measures::Predictions;
use tree_eval::results::Manifest;
use tree_eval::{Measure, Record, Resampling, Results};
use tree_report::{Analysis, Options, ScoreTable};

/// Reads lines of comma-separated cells.
pub fn read(text: &str, measure: Option<&str>) -> Result<ScoreTable> {
    let rows: Vec<Vec<String>> =
        text.lines().map(|line| line.split(',').map(String::from).collect()).collect();
    ScoreTable::from_cells(&rows[0], &rows[1..], measure, None)
}

pub fn analyse(text: &str) -> Analysis {
    Analysis::new(&read(text, None).unwrap(), Options::default()).unwrap()
}

/// A wide table of learners `0, 1, ...`, whose rows are data sets or else repeats of so many `folds` of one.
pub fn wide(scores: &[Vec<f64>], folds: Option<usize>) -> String {
    let learners: String = (0..scores[0].len()).map(|learner| format!(",{learner}")).collect();
    let row = |(at, row): (usize, &Vec<f64>)| {
        let key = folds.map_or(format!("set{at},0,0"), |folds| format!("only,{},{}", at / folds, at % folds));
        format!("\n{key}{}", row.iter().map(|score| format!(",{score}")).collect::<String>())
    };
    format!("dataset,repeat,fold{learners}{}", scores.iter().enumerate().map(row).collect::<String>())
}

pub fn uniform(random: &mut Seed) -> f64 {
    random.below(1 << 30) as f64 / f64::from(1 << 30)
}

/// A study of 5 folds in which each learner is a little worse than the one before.
pub fn study(datasets: &[String], learners: &[String], classes: &[String]) -> Results {
    let dataset = |name| {
        json!({"name": name, "data_hash": name, "folds_hash": "", "rows": 200, "features": 4,
            "target": "class", "classes": classes, "class_counts": [], "repeats": 1, "folds": 5,
            "notices": []})
    };
    let learner =
        |name| json!({"name": name, "spec": name, "preset": "published", "baseline": false, "hash": name});
    let manifest: Manifest = serde_json::from_value(json!({
        "format": 1, "version": "0", "resampling": Resampling::default(), "measures": ["accuracy"],
        "datasets": datasets.iter().map(dataset).collect::<Vec<_>>(),
        "learners": learners.iter().map(learner).collect::<Vec<_>>(),
        "machine": {"os": "any", "arch": "any", "threads": 1, "threads_per_fit": 1},
    }))
    .unwrap();
    let mut random = Seed::new(0);
    let mut records = Vec::new();
    for set in &manifest.datasets {
        for (column, learner) in manifest.learners.iter().enumerate() {
            for fold in 0..5 {
                let predictions = predictions(&mut random, classes.len() as u16, 0.9 - 0.03 * column as f64);
                let right =
                    predictions.truth.iter().zip(&predictions.predicted).filter(|pair| pair.0 == pair.1);
                let mut record = Record { fold, train_rows: 160, test_rows: 40, ..Record::default() };
                record.scores.set(Measure::Accuracy, right.count() as f64 / 40.0);
                record.scores.set(Measure::Leaves, (column * column + 1) as f64);
                record.scores.set(Measure::FitSeconds, 0.01 / (column + 1) as f64);
                let (dataset, key) = (set.name.clone(), set.key(learner));
                records.push(Record { dataset, learner: learner.name.clone(), key, predictions, ..record });
            }
        }
    }
    Results::new(manifest, records)
}

fn predictions(random: &mut Seed, classes: u16, skill: f64) -> Predictions {
    let mut predictions = Predictions::default();
    for row in 0..40 {
        let (truth, sureness) = (row % classes, skill + 0.2 * (uniform(random) - 0.5));
        let predicted = if uniform(random) < sureness { truth } else { (truth + 1) % classes };
        let share =
            |class| if class == predicted { sureness } else { (1.0 - sureness) / f64::from(classes - 1) };
        let kept: Vec<u16> = if classes > 32 { vec![truth, predicted] } else { (0..classes).collect() };
        predictions.probabilities.extend(kept.into_iter().map(share));
        predictions.rows.push(row.into());
        predictions.truth.push(truth.into());
        predictions.predicted.push(predicted.into());
    }
    predictions
}

pub fn names(stem: &str, count: usize) -> Vec<String> {
    (0..count).map(|at| format!("{stem}{at}")).collect()
}
