//! The thesis's archive of results, and our agreement with it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tree_eval::Scores;

use super::figures;
use super::grid::{ThesisGrid, Tree};

/// In one tree the original let rounding decide between equal gains. Its set, its settings, and the runs affected.
const ROUNDED_TIE: (&str, &str, usize) = ("churn", "median,gini,20,", 14);

/// How many archived runs we match.
#[derive(Default)]
pub struct Agreement {
    runs: usize,
    /// In accuracy, and in F1.
    same: [usize; 2],
    /// Runs of another accuracy, beyond the known ones.
    pub unexpected: usize,
}

impl Agreement {
    /// Compares `scores` with the archive in `folder`. If it is not there, no run is compared.
    pub fn of(folder: &Path, set: &str, grid: &ThesisGrid, scores: &[Scores]) -> Result<Self> {
        let model = if grid.tree == Tree::Multiway { "Mixed" } else { "Sklearn" };
        let path = folder.join(format!("expected/thesis/{set}_{model}_DT_result.csv"));
        if !path.exists() {
            return Ok(Self::default());
        }
        Self::read(&path, set, grid, scores).with_context(|| path.display().to_string())
    }

    fn read(path: &Path, set: &str, grid: &ThesisGrid, scores: &[Scores]) -> Result<Self> {
        let lines: Vec<csv::StringRecord> =
            csv::Reader::from_path(path)?.records().collect::<Result<_, _>>()?;
        ensure!(
            lines.len() == scores.len(),
            "it has {} runs, not {}; fetch it again",
            lines.len(),
            scores.len()
        );
        let mut agreement = Self { runs: lines.len(), ..Self::default() };
        let mut excuses = if set == ROUNDED_TIE.0 { ROUNDED_TIE.2 } else { 0 };
        for ((line, setting), scores) in lines.iter().zip(grid.settings()).zip(scores) {
            let cells: Vec<&str> = line.iter().collect();
            ensure!(
                cells.len() >= 8 && cells[..6].join(",") == setting,
                "the run {setting} is not in its place; fetch it again"
            );
            let archived: [f64; 2] = [cells[6].parse()?, cells[7].parse()?];
            let ours = figures(scores);
            let same = [0, 1].map(|at| (ours[at] - archived[at]).abs() < 1e-9);
            agreement.same = [0, 1].map(|at| agreement.same[at] + usize::from(same[at]));
            if !same[0] && setting.starts_with(ROUNDED_TIE.1) && excuses > 0 {
                excuses -= 1;
            } else if !same[0] {
                agreement.unexpected += 1;
            }
        }
        Ok(agreement)
    }

    /// The agreement in accuracy and in F1, for a table.
    pub fn cells(&self) -> Vec<String> {
        let cell =
            |same| if self.runs == 0 { "no archive".to_owned() } else { format!("{same} of {}", self.runs) };
        self.same.map(cell).to_vec()
    }
}

impl std::ops::AddAssign for Agreement {
    fn add_assign(&mut self, other: Self) {
        self.runs += other.runs;
        self.same = [0, 1].map(|at| self.same[at] + other.same[at]);
        self.unexpected += other.unexpected;
    }
}
