//! The HTML page.

use askama::Template;
use rayon::prelude::*;
use tree_core::Result;
use tree_core::data::ClassId;
use tree_eval::results::{DatasetInfo, LearnerInfo};
use tree_eval::{Record, Results};

use crate::analysis::Analysis;
use crate::diagnostics::Diagnostics;
use crate::figures::{self, Figure};
use crate::part::Part;
use crate::prose::troubles;
use crate::score_table::Cell;
use crate::sizes::Sizes;
use crate::table::Table;
use crate::tables::Style;
use crate::text::{capitalised, count, printable};

/// With more classes than this, the commonest confusions stand in for the matrix.
const MOST_CLASSES_IN_MATRIX: usize = 26;
const CONFUSIONS_LISTED: usize = 10;
/// About as many characters as fit across a printed page.
const COLUMNS: usize = 130;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
pub struct Page<'a> {
    results: Option<&'a Results>,
    title: &'a str,
    troubles: Vec<String>,
    /// Per task that ran at several sizes, the curves and their table.
    sizes: Vec<(Option<Figure>, Table)>,
    chapters: Vec<Chapter<'a>>,
    sections: Vec<Section>,
    /// Whether the page stands in a folder with the other files, and so may link to them.
    has_files: bool,
}

/// What the page shows of one part of the report.
struct Chapter<'a> {
    part: &'a Part<'a>,
    /// Its anchor.
    id: String,
    critical: Option<Figure>,
    tuning: Table,
    tradeoffs: Vec<Figure>,
}

/// What it shows of one data set.
struct Section {
    name: String,
    facts: String,
    /// Its own verdict and standings, unless they are those of the whole part.
    own: Option<(Vec<String>, Table)>,
    notes: Vec<String>,
    figure: Figure,
    classes: Vec<String>,
    confusions: Vec<(String, Confusion)>,
}

enum Confusion {
    /// Per true class, the count of each predicted class with its share of the row in fifths.
    Matrix(Vec<Vec<(usize, usize)>>),
    /// The true class, the predicted one and the count.
    Commonest(Vec<(String, String, usize)>),
}

impl<'a> Page<'a> {
    pub fn new(parts: &'a [Part<'a>], results: Option<&'a Results>, has_files: bool) -> Result<Self> {
        let has_folds =
            |part: &Part<'_>| part.scores.cells.iter().flatten().any(|cell| cell.folds().len() > 1);
        let detailed = parts.iter().filter(|part| part.is_main() && (results.is_some() || has_folds(part)));
        let sets: Vec<(&Part<'_>, usize)> =
            detailed.flat_map(|part| (0..part.scores.datasets.len()).map(move |set| (part, set))).collect();
        let stems = figures::dataset_stems(sets.iter().map(|(part, set)| &part.scores.datasets[*set]));
        let sections =
            sets.into_par_iter().zip(stems).map(|((part, set), stem)| Section::new(part, set, stem));
        let sizes = |sizes: &Sizes<'_>| {
            let task_name = sizes.main().name().split_once(',').map_or("", |(task, _)| task);
            (figures::size_curves(sizes, task_name), sizes.table())
        };
        let title = results.and_then(|results| results.manifest.title.as_deref());
        Ok(Self {
            results,
            title: title.unwrap_or("Comparison of learners"),
            troubles: results.map(troubles).unwrap_or_default(),
            sizes: Sizes::all(parts).iter().map(sizes).collect(),
            chapters: parts.iter().map(Chapter::new).collect(),
            sections: sections.collect::<Result<_>>()?,
            has_files,
        })
    }

    /// Each learner once, at its largest size.
    fn largest_learners(&self) -> impl Iterator<Item = &LearnerInfo> {
        let learners = self.results.map_or(&[][..], |results| &results.manifest.learners);
        let limit = |learner: &LearnerInfo| learner.budget.as_ref().map(|budget| budget.max_size);
        learners.iter().filter(move |own| {
            learners.iter().all(|other| other.family() != own.family() || limit(other) <= limit(own))
        })
    }

    pub fn figures(&self) -> Vec<&Figure> {
        let sizes = self.sizes.iter().flat_map(|(figure, _)| figure);
        let chapters = self.chapters.iter().flat_map(|own| own.critical.iter().chain(&own.tradeoffs));
        sizes.chain(chapters).chain(self.sections.iter().map(|section| &section.figure)).collect()
    }
}

impl<'a> Chapter<'a> {
    fn new(part: &'a Part<'a>) -> Self {
        Self {
            part,
            id: figures::file_stem("results", part.name()),
            critical: figures::critical_difference(part),
            tuning: part.tuning_table(),
            tradeoffs: figures::tradeoffs(part),
        }
    }

    fn tradeoffs_heading(&self) -> &str {
        if self.part.max_size().is_some() { "Time" } else { "Size and time" }
    }

    fn heading(&self) -> String {
        if self.part.name().is_empty() { "Results".into() } else { capitalised(self.part.name()) }
    }
}

impl Section {
    fn new(part: &Part<'_>, set: usize, stem: String) -> Result<Self> {
        let (scores, info) = (&part.scores, part.dataset(set));
        let classes = info.map_or_else(Vec::new, |info| info.classes.clone());
        let diagnose = |(records, cell): (&&[Record], &Cell)| match cell {
            Cell::Failed => Diagnostics::default(),
            _ => Diagnostics::new(records, classes.len(), info.and_then(|info| info.positive)),
        };
        let records = part.records.get(set).map_or(&[][..], Vec::as_slice);
        let diagnostics: Vec<Diagnostics> =
            records.par_iter().zip(&scores.cells[set]).map(diagnose).collect();
        let predicted =
            scores.learners.iter().zip(&diagnostics).filter(|(_, learner)| !learner.confusion.is_empty());
        let own = (scores.datasets.len() > 1)
            .then(|| Analysis::new(&scores.only(set), part.options))
            .transpose()?;
        Ok(Self {
            name: scores.datasets[set].clone(),
            facts: info.map(facts).unwrap_or_default(),
            own: own.map(|own| (own.verdict.clone(), part.standings_table(&own, Some(set)))),
            notes: part.notes(set),
            figure: figures::dataset(part, set, &diagnostics, stem),
            confusions: predicted
                .map(|(name, learner)| (name.clone(), Confusion::new(learner, &classes)))
                .collect(),
            classes,
        })
    }
}

fn facts(info: &DatasetInfo) -> String {
    let label = match info.classes.len() {
        0 => "a numeric label".into(),
        1 => "1 class".into(),
        classes => format!("{classes} classes"),
    };
    format!("{}, {}, {label}", count(info.rows, "row"), count(info.features, "feature"))
}

impl Confusion {
    fn new(diagnostics: &Diagnostics, classes: &[String]) -> Self {
        let counts = &diagnostics.confusion;
        if classes.len() > MOST_CLASSES_IN_MATRIX {
            let mut errors: Vec<_> =
                counts.iter().filter(|((actual, predicted), _)| actual != predicted).collect();
            errors.sort_by(|a, b| b.1.cmp(a.1));
            let name = |class: ClassId| classes[class as usize].clone();
            let listed = errors.into_iter().take(CONFUSIONS_LISTED);
            return Self::Commonest(listed.map(|(pair, &rows)| (name(pair.0), name(pair.1), rows)).collect());
        }
        let ids = 0..classes.len() as ClassId;
        let row = |actual: ClassId| {
            let row: Vec<usize> =
                ids.clone().map(|id| counts.get(&(actual, id)).map_or(0, |&rows| rows)).collect();
            let total = row.iter().sum::<usize>().max(1);
            row.into_iter().map(|rows| (rows, (5 * rows).div_ceil(total))).collect()
        };
        Self::Matrix(ids.clone().map(row).collect())
    }
}
