//! An explanation as text.

use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use super::{Check, Explanation, Path};
use crate::parts::cells_text;
use crate::wording::{counted, joined, label, rough};

/// Longer conditions do not push the others' values to the right.
const WIDEST_CONDITION: usize = 60;

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} predicts {}", self.learner, label(&self.prediction))?;
        writeln!(f, "Probabilities: {}", self.probabilities.text(rough))?;
        if let Some(votes) = &self.votes {
            let tally = votes.0.iter().map(|(class, votes)| format!("{}: {votes}", label(class)));
            writeln!(f, "Votes of {} trees: {{{}}}", self.paths.len(), joined(tally, ", "))?;
        } else {
            self.paths.iter().try_for_each(|path| write_path(f, path))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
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
    let rows = counted(path.counts.total(), "training row");
    writeln!(f, "Ends at {noun} #{}, reached by {rows}: {}", path.node, path.counts.text(rough))?;
    if let Some(exemplar) = &path.exemplar {
        writeln!(f, "Exemplar: training row {} ({})", exemplar.row, cells_text(&exemplar.values.0))?;
    }
    if !path.blend.is_empty() {
        writeln!(f, "Blended from:")?;
    }
    path.blend.iter().try_for_each(|part| {
        writeln!(f, "  {:5.2}% {noun} #{} {}", part.share * 100.0, part.node, part.probabilities.text(rough))
    })
}
