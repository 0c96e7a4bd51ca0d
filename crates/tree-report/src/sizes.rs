//! Score against size, from the parts of a study that ran its learners at several sizes.

use crate::part::Part;
use crate::score_table::{Cell, ScoreTable};
use crate::stats::median;
use crate::table::{Entry, Table};
use crate::text::{capitalised, list, number};

/// One task's learners over all sizes.
pub(crate) struct Sizes<'a> {
    pub parts: &'a [Part<'a>],
    /// The name of the score, which is the mean over the data sets that were ranked at every size.
    pub score_title: String,
    pub n_sets: usize,
    pub curves: Vec<SizeCurve>,
    typical: f64,
}

/// One learner. Those of the main part come first, in its order, and then any that ran only at smaller sizes.
pub(crate) struct SizeCurve {
    pub learner: String,
    pub has_budget: bool,
    /// An entry per part.
    pub points: Vec<SizePoint>,
}

#[derive(Default)]
pub(crate) struct SizePoint {
    pub was_run: bool,
    pub score: Option<f64>,
    /// The median over data sets of the mean size that its models had.
    pub size: Option<f64>,
    /// Whether any model was past the limit.
    pub is_over: bool,
}

impl<'a> Sizes<'a> {
    /// One for each task that has sizes.
    pub fn all(parts: &'a [Part<'a>]) -> Vec<Self> {
        parts
            .split_inclusive(Part::is_main)
            .filter(|own| own[0].max_size().is_some())
            .map(Self::new)
            .collect()
    }

    fn new(parts: &'a [Part<'a>]) -> Self {
        // All sizes stand side by side in one table, so that ratios have the same reference.
        let main = &parts[parts.len() - 1];
        let row =
            |set: usize| parts.iter().flat_map(|part| part.scores.cells[set].clone()).collect::<Vec<Cell>>();
        let all = ScoreTable {
            learners: parts.iter().flat_map(|part| part.scores.learners.clone()).collect(),
            cells: (0..main.scores.datasets.len()).map(row).collect(),
            ..main.scores.clone()
        };
        let sets = all.ranked_sets();
        let point = |learner: &String, at: usize| {
            let part = &parts[at];
            let column = part.scores.learners.iter().position(|own| own == learner)?;
            let before: usize = parts[..at].iter().map(|part| part.scores.learners.len()).sum();
            let limit =
                part.learner(column)?.budget.as_ref().map_or(f64::MAX, |budget| budget.max_size as f64);
            let sizes = &part.costs[0];
            Some(SizePoint {
                was_run: true,
                score: all.overall(before + column, &sets),
                size: sizes.means(column, &sets).and_then(median),
                is_over: sizes.cells.iter().flat_map(|row| row[column].folds()).any(|&size| size > limit),
            })
        };
        let mut curves: Vec<SizeCurve> = Vec::new();
        for part in parts.iter().rev() {
            for (column, learner) in part.scores.learners.iter().enumerate() {
                if curves.iter().all(|curve| curve.learner != *learner) {
                    curves.push(SizeCurve {
                        learner: learner.clone(),
                        has_budget: part.learner(column).is_some_and(|own| own.budget.is_some()),
                        points: (0..parts.len()).map(|at| point(learner, at).unwrap_or_default()).collect(),
                    });
                }
            }
        }
        let (score_title, typical) = all.overall_scale(&sets);
        Self { parts, score_title, n_sets: sets.len(), curves, typical }
    }

    pub fn main(&self) -> &Part<'a> {
        &self.parts[self.parts.len() - 1]
    }

    /// A sentence that names the learners which broke a limit, after a space.
    pub fn excess(&self) -> String {
        let over = self.curves.iter().filter(|curve| curve.points.iter().any(|point| point.is_over));
        match &over.map(|curve| &curve.learner).collect::<Vec<_>>()[..] {
            [] => String::new(),
            names => format!(" Some models of {} were past the limit.", list(names)),
        }
    }

    /// A row per learner, and a column per size.
    pub fn table(&self) -> Table {
        let entry = |point: &SizePoint| {
            if !point.was_run {
                return Entry::new(String::new());
            }
            let score = point.score.map_or("-".into(), |score| number(score, self.typical));
            let size = point.size.map_or("?".into(), |size| format!("{size:.1}"));
            Entry::new(format!("{score} ({size}{})", if point.is_over { "!" } else { "" }))
        };
        let row = |curve: &SizeCurve| Entry::row(&curve.learner, curve.points.iter().map(entry));
        let heading =
            |part: &Part<'_>| Entry::new(format!("at most {}", part.max_size().unwrap_or_default()));
        let excess = self.excess();
        Table {
            caption: format!(
                "{} at each limit on size, as a mean over data sets. In brackets is the median number of \
                 conditions that the models had.{excess}{}",
                capitalised(&self.score_title),
                if excess.is_empty() { "" } else { " They are marked with \"!\"." }
            ),
            header: Entry::row("learner", self.parts.iter().map(heading)),
            body: self.curves.iter().map(row).collect(),
            ..Table::default()
        }
    }
}
