//! The 18 sets of the hypothesis tree's table, under its five folds.

use std::path::Path;

use anyhow::{Context, Result, bail};
use tree_eval::{Entrant, Measure, Resampling, Results, Study, Task};
use tree_io::{ReadOptions, Source};

/// The sets that come with scikit-learn.
const BUILT_IN: [&str; 4] = ["moons", "iris", "wine", "breast_cancer"];
/// The sets that come from OpenML.
pub const OPENML: [&str; 14] = [
    "banknote",
    "blood-transfusion",
    "diabetes",
    "ionosphere",
    "sonar",
    "vehicle",
    "qsar-biodeg",
    "kc1",
    "pc1",
    "steel-plates-fault",
    "climate-crashes",
    "segment",
    "wilt",
    "phoneme",
];

/// All 18 names.
pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.into_iter().chain(OPENML)
}

/// The sets that are in `folder` or bundled. The others are named as skipped.
pub fn load(folder: &Path) -> Result<Vec<Task>> {
    let (mut tasks, mut skipped) = (Vec::new(), Vec::new());
    for name in names() {
        let path = folder.join(format!("data/suite/{name}.csv"));
        match path.exists().then_some(Source::File(path)).or_else(|| bundled(name)) {
            Some(source) => tasks.push(read(name, &source)?),
            None => skipped.push(name),
        }
    }
    super::name_skipped(&skipped);
    Ok(tasks)
}

fn bundled(name: &str) -> Option<Source> {
    treebench_datasets::find(name).map(|set| Source::bytes(name, set.csv.as_bytes()))
}

fn read(name: &str, source: &Source) -> Result<Task> {
    let data = tree_io::read(source, &ReadOptions::default())?.dataset;
    Ok(Task::new(name, data, None, &Resampling::default())?)
}

/// One learner's results on every fold of some sets.
pub struct Outcome(Results);

impl Outcome {
    /// Runs one of our learners.
    pub fn of(spec: &str, tasks: &[Task]) -> Result<Self> {
        Self::of_entrant(Entrant::new(spec, treebench::registry().parse(spec)?), tasks)
    }

    /// Runs any learner. A failed fit is an error.
    pub fn of_entrant(entrant: Entrant, tasks: &[Task]) -> Result<Self> {
        let results = Study::new(tasks.to_vec(), vec![entrant], Resampling::default()).run()?;
        for record in &results.records {
            if let Some(reason) = record.status.failure() {
                bail!("{} on {}: {reason}", record.learner, record.dataset);
            }
        }
        Ok(Self(results))
    }

    /// The mean of each measure over the folds of one set or, with `None`, of all.
    pub fn means<const N: usize>(&self, set: Option<&str>, measures: [Measure; N]) -> Result<[f64; N]> {
        let records = || self.0.records.iter().filter(|record| set.is_none_or(|set| record.dataset == set));
        let mut means = [0.0; N];
        for (mean, measure) in means.iter_mut().zip(measures) {
            let sum: Option<f64> = records().map(|record| record.scores.get(measure)).sum();
            *mean =
                sum.with_context(|| format!("{measure} is undefined on a fold"))? / records().count() as f64;
        }
        Ok(means)
    }

    /// Whether every test row got the same answer as in `other`.
    pub fn answers_as(&self, other: &Self) -> bool {
        self.0.records.iter().zip(&other.0.records).all(|(own, other)| own.predictions == other.predictions)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn iris() -> Task {
        read("iris", &bundled("iris").unwrap()).unwrap()
    }

    #[test]
    fn a_file_takes_the_place_of_a_bundled_set() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("data/suite")).unwrap();
        let rows = "x,class\n".to_owned() + &"1,a\n2,b\n".repeat(5);
        std::fs::write(folder.path().join("data/suite/iris.csv"), rows).unwrap();
        let tasks = load(folder.path()).unwrap();
        assert_eq!((tasks.len(), tasks[0].info().rows, tasks[1].info().rows), (10, 400, 10));
    }
}
