//! An explanation as text.

use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use super::{Check, Contributions, Explanation, Path, ShapSummary};
use crate::answer::Answer;
use crate::parts::cells_text;
use crate::wording::{amount, counted, joined, label, name, rough, signed};

/// Longer conditions do not push the others' values to the right.
const WIDEST_CONDITION: usize = 60;
/// The columns listed on each side of a prediction.
const PUSHES_SHOWN: usize = 5;

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} predicts {}", self.learner, label(&self.prediction.to_string()))?;
        if let Some(probabilities) = &self.probabilities {
            writeln!(f, "Probabilities: {}", probabilities.text(rough))?;
        }
        if let Some(votes) = &self.votes {
            let tally = votes.0.iter().map(|(class, votes)| format!("{}: {votes}", label(class)));
            writeln!(f, "Votes of {} trees: {{{}}}", self.paths.len(), joined(tally, ", "))?;
        }
        match (&self.paths[..], &self.contributions) {
            ([path], _) => write_path(f, path)?,
            (_, Some(contributions)) => contributions.fmt(f)?,
            (_, None) => {}
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}

impl Display for Contributions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (base, total) = (amount(self.base), amount(self.total));
        writeln!(f, "The columns take {} from {base} to {total} (SHAP values).", self.quantity)?;
        for (title, sign) in [("Pushed up by", 1.0), ("Pushed down by", -1.0)] {
            let side: Vec<_> = self.columns.iter().filter(|column| column.shap * sign > 0.0).collect();
            let (shown, rest) = side.split_at(side.len().min(PUSHES_SHOWN));
            if !shown.is_empty() {
                writeln!(f, "{title}:")?;
            }
            for column in shown {
                writeln!(f, "  {:<9}  {} (is {})", signed(column.shap), name(&column.column), column.value)?;
            }
            if !rest.is_empty() {
                let sum = signed(rest.iter().map(|column| column.shap).sum());
                writeln!(f, "  {sum:<9}  {}", counted(rest.len() as f64, "other column"))?;
            }
        }
        Ok(())
    }
}

impl Display for ShapSummary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rows = counted(self.rows as f64, "row");
        writeln!(
            f,
            "How far each column moves {}, as its mean absolute SHAP value over {rows}:",
            self.quantity
        )?;
        self.columns.iter().try_for_each(|column| {
            writeln!(f, "  {:<9}  {}", rough(column.mean_absolute), name(&column.column))
        })
    }
}

fn write_path(f: &mut Formatter<'_>, path: &Path) -> fmt::Result {
    let (title, noun) = if path.exemplar.is_some() { ("Bounds", "cluster") } else { ("Path", "node") };
    let sections = [
        (title, &path.conditions[..]),
        ("Outside other boxes", &path.outside),
        ("No branch for", path.no_branch.as_slice()),
    ];
    let widths = sections.iter().flat_map(|(_, checks)| *checks).map(|check| check.condition.width());
    let width = widths.filter(|&width| width <= WIDEST_CONDITION).max().unwrap_or(0);
    for (title, checks) in sections.into_iter().filter(|(_, checks)| !checks.is_empty()) {
        writeln!(f, "{title}:")?;
        for Check { condition, value, holds, .. } in checks {
            let padding = " ".repeat(width.saturating_sub(condition.width()));
            writeln!(f, "  {condition}{padding}  (is {value}{})", if *holds { "" } else { ", outside" })?;
        }
    }
    let rows = counted(path.answer.count(), "training row");
    let evidence = path.answer.evidence().unwrap_or_else(|| path.answer.headline());
    writeln!(f, "Ends at {noun} #{}, reached by {rows}: {evidence}", path.node)?;
    if let Some(exemplar) = &path.exemplar {
        writeln!(f, "Exemplar: training row {} ({})", exemplar.row, cells_text(&exemplar.values.0))?;
    }
    if !path.blend.is_empty() {
        writeln!(f, "Blended from:")?;
    }
    path.blend.iter().try_for_each(|part| {
        let says = match &part.answer {
            Answer::Class { probabilities, .. } => probabilities.text(rough),
            number => number.headline(),
        };
        writeln!(f, "  {:5.2}% {noun} #{} {says}", part.share * 100.0, part.node)
    })
}
