//! The HTML page and its figures.

use std::collections::BTreeSet;

use askama::Template;
use rayon::prelude::*;
use tree_core::Result;
use tree_core::data::ClassId;

use crate::diagnostics::Diagnostics;
use crate::plot::{self, Point};
use crate::stats::median;
use crate::table::Table;
use crate::text::{capitalised, count, printable};
use crate::{Analysis, Report, Standing};

/// With more classes than this, the commonest confusions stand in for the matrix.
const MOST_CLASSES_IN_MATRIX: usize = 26;
const CONFUSIONS_LISTED: usize = 10;
/// About as many characters as fit across a table.
const COLUMNS: usize = 140;

/// A figure, and the name of its own file.
pub struct Figure {
    pub file: String,
    pub svg: String,
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
pub struct Page<'a> {
    report: &'a Report<'a>,
    title: &'a str,
    standings: Table,
    methods: String,
    critical: Option<Figure>,
    tradeoffs: Vec<Figure>,
    sections: Vec<Section>,
}

/// The part about one data set.
struct Section {
    name: String,
    facts: String,
    /// Its own verdict and standings, unless they are those of the whole page.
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
    pub fn new(report: &'a Report<'a>) -> Result<Self> {
        let scores = &report.scores;
        let has_detail =
            report.results.is_some() || scores.cells.iter().flatten().any(|cell| cell.folds().len() > 1);
        let files = if has_detail { file_names(&scores.datasets) } else { Vec::new() };
        let sections = files.into_par_iter().enumerate().map(|(set, file)| Section::new(report, set, file));
        let critical = plot::critical_difference(&report.analysis, scores);
        Ok(Self {
            report,
            title: report
                .results
                .and_then(|results| results.manifest.title.as_deref())
                .unwrap_or("Comparison of learners"),
            standings: report.standings_table(&report.analysis, None),
            methods: report.methods(),
            critical: critical.map(|svg| Figure { file: "critical-difference.svg".into(), svg }),
            tradeoffs: tradeoffs(report),
            sections: sections.collect::<Result<_>>()?,
        })
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.critical.iter().chain(&self.tradeoffs).chain(self.sections.iter().map(|section| &section.figure))
    }
}

fn baseline(report: &Report<'_>) -> Option<usize> {
    report.results?.manifest.learners.iter().position(|learner| learner.baseline)
}

fn tradeoffs(report: &Report<'_>) -> Vec<Figure> {
    let sets = report.scores.ranked_sets();
    let axes = [("score-against-size.svg", "Leaves"), ("score-against-time.svg", "Fit time in seconds")];
    let figures = report.costs.iter().zip(axes).filter_map(|(costs, (file, cost_title))| {
        let point = |standing: &Standing| {
            let cost = median(costs.means(standing.column, &sets)?)?;
            let learner = &report.scores.learners[standing.column];
            Some(Point { learner, series: standing.column, cost, score: standing.mean? })
        };
        let points: Vec<Point<'_>> = report.analysis.standings.iter().filter_map(point).collect();
        points.first()?;
        Some(Figure {
            file: file.into(),
            svg: plot::tradeoff(points, baseline(report), &capitalised(report.scores.title()), cost_title),
        })
    });
    figures.collect()
}

impl Section {
    fn new(report: &Report<'_>, set: usize, file: String) -> Result<Self> {
        let scores = &report.scores;
        let info = report.results.map(|results| &results.manifest.datasets[set]);
        let classes = info.map_or_else(Vec::new, |info| info.classes.clone());
        let diagnose = |(records, cell): (&&[_], &crate::Cell)| match cell.mean() {
            Some(_) => Diagnostics::new(records, classes.len()),
            None => Diagnostics::default(),
        };
        let records = report.records.get(set).map_or(&[][..], Vec::as_slice);
        let diagnostics: Vec<Diagnostics> =
            records.par_iter().zip(&scores.cells[set]).map(diagnose).collect();
        let predicted =
            scores.learners.iter().zip(&diagnostics).filter(|(_, learner)| !learner.confusion.is_empty());
        let own = (scores.datasets.len() > 1)
            .then(|| Analysis::new(&scores.only(set), report.options))
            .transpose()?;
        let facts = info.map(|info| {
            let plural = if classes.len() == 1 { "" } else { "es" };
            format!(
                "{}, {}, {} class{plural}",
                count(info.rows, "row"),
                count(info.features, "feature"),
                classes.len()
            )
        });
        Ok(Self {
            name: scores.datasets[set].clone(),
            facts: facts.unwrap_or_default(),
            own: own.map(|own| (own.verdict.clone(), report.standings_table(&own, Some(set)))),
            notes: report.notes(set),
            figure: Figure { file, svg: plot::dataset(scores, set, &diagnostics, baseline(report)) },
            confusions: predicted
                .map(|(name, learner)| (name.clone(), Confusion::new(learner, &classes)))
                .collect(),
            classes,
        })
    }
}

impl Confusion {
    fn new(diagnostics: &Diagnostics, classes: &[String]) -> Self {
        let counts = &diagnostics.confusion;
        if classes.len() > MOST_CLASSES_IN_MATRIX {
            let mut errors: Vec<_> =
                counts.iter().filter(|((truth, predicted), _)| truth != predicted).collect();
            errors.sort_by(|a, b| b.1.cmp(a.1));
            let name = |class: ClassId| classes[class as usize].clone();
            let listed = errors.into_iter().take(CONFUSIONS_LISTED);
            return Self::Commonest(listed.map(|(pair, &rows)| (name(pair.0), name(pair.1), rows)).collect());
        }
        let ids = 0..classes.len() as ClassId;
        let row = |truth: ClassId| {
            let row: Vec<usize> =
                ids.clone().map(|id| counts.get(&(truth, id)).map_or(0, |&rows| rows)).collect();
            let total = row.iter().sum::<usize>().max(1);
            row.into_iter().map(|rows| (rows, (5 * rows).div_ceil(total))).collect()
        };
        Self::Matrix(ids.clone().map(row).collect())
    }
}

/// A file name per data set that is safe on every system, and distinct also where letter case is ignored.
fn file_names(datasets: &[String]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let file_name = |name: &String| {
        let plain =
            |c: char| if c.is_ascii_alphanumeric() || c == '-' { c.to_ascii_lowercase() } else { '_' };
        let stem: String = name.chars().take(60).map(plain).collect();
        let mut file = format!("set-{stem}.svg");
        let mut copy = 1;
        while !taken.insert(file.clone()) {
            copy += 1;
            file = format!("set-{stem}-{copy}.svg");
        }
        file
    };
    datasets.iter().map(file_name).collect()
}
