//! A report, and the forms that it is written in.

use std::path::Path;

use rayon::prelude::*;
use tree_core::file::atomic;
use tree_core::{Error, Result};
use tree_eval::{Record, Results};

use crate::page::Page;
use crate::table::{Table, latex, markdown, terminal};
use crate::{Analysis, Options, ScoreTable, score_table, tables};

tree_core::choices! {
    /// A form of a report that is one piece of text.
    pub enum Format {
        /// Tables for a terminal of 100 columns, ending with the verdict.
        Table = "table",
        /// Tables, the verdict and the methods paragraph.
        Markdown = "markdown",
        /// Every measure's mean, per data set and learner.
        Csv = "csv",
        /// The same means, with the analysis and the manifest.
        Json = "json",
    }
}

/// Scores with their analysis, ready to be written out.
#[derive(Debug)]
pub struct Report<'a> {
    pub(crate) scores: ScoreTable,
    pub(crate) options: Options,
    pub(crate) analysis: Analysis,
    /// Scores made elsewhere have none of the rest.
    pub(crate) results: Option<&'a Results>,
    pub(crate) records: Vec<Vec<&'a [Record]>>,
    /// The study's further measures.
    pub(crate) other_scores: Vec<ScoreTable>,
    /// A table for each of [`tables::COSTS`].
    pub(crate) costs: Vec<ScoreTable>,
}

impl<'a> Report<'a> {
    /// The files that [`write`](Self::write) always makes.
    pub const FILES: [&'static str; 3] = ["report.html", "table.md", "table.tex"];

    /// The report of a study, whose first measure decides the verdict.
    pub fn new(results: &'a Results, options: Options) -> Result<Self> {
        let table = |&measure| ScoreTable::new(results, measure);
        let (first, others) = results
            .manifest
            .measures
            .split_first()
            .ok_or_else(|| Error::usage("name at least one measure"))?;
        Ok(Self {
            results: Some(results),
            records: score_table::records(results),
            other_scores: others.iter().map(table).collect(),
            costs: tables::COSTS.iter().map(table).collect(),
            ..Self::of_scores(table(first), options)?
        })
    }

    /// The report of scores alone, which lacks what only a study knows: sizes, times and predictions.
    pub fn of_scores(scores: ScoreTable, options: Options) -> Result<Self> {
        let analysis = Analysis::new(&scores, options)?;
        Ok(Self {
            scores,
            options,
            analysis,
            results: None,
            records: vec![],
            other_scores: vec![],
            costs: vec![],
        })
    }

    /// The ranks, tests and verdict.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// The report as text.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => self.terminal(),
            Format::Markdown => self.markdown(),
            Format::Csv => self.csv(),
            Format::Json => self.json(),
        }
    }

    /// One page that needs no other file.
    pub fn html(&self) -> Result<String> {
        Ok(Page::new(self)?.to_string())
    }

    /// Writes [`FILES`](Self::FILES) and an SVG file per figure, creating `folder` if need be.
    pub fn write(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
        let page = Page::new(self)?;
        let texts = [page.to_string(), self.markdown(), self.latex()];
        let figures = page.figures().map(|figure| (figure.file.as_str(), &figure.svg));
        let files: Vec<_> = Self::FILES.into_iter().zip(&texts).chain(figures).collect();
        files.into_par_iter().try_for_each(|(name, text)| atomic::write(&folder.join(name), text.as_bytes()))
    }

    fn terminal(&self) -> String {
        let mut results = self.results_table(&self.scores, "starred");
        let standings = self.standings_table(&self.analysis, None);
        if standings.body.is_empty() {
            results.caption += &self.presets();
        }
        let mut parts: Vec<String> =
            filled(vec![results, standings]).map(|table| terminal::table(&table)).collect();
        let paragraphs =
            |texts: &[String]| texts.iter().map(|text| terminal::paragraph(text)).collect::<String>();
        parts.push(paragraphs(&self.overall_test().into_iter().chain(self.troubles()).collect::<Vec<_>>()));
        parts.push(format!("Verdict\n{}", paragraphs(&self.analysis.verdict)));
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    fn paper_tables(&self) -> Vec<Table> {
        let mut tables = self.results_tables();
        tables.push(self.standings_table(&self.analysis, None));
        tables
    }

    fn markdown(&self) -> String {
        let tables = filled(self.paper_tables()).chain(filled(vec![self.pairs_table()]));
        let notes = self
            .overall_test()
            .into_iter()
            .chain(self.troubles().into_iter().map(|text| format!("Note: {text}")));
        let prose = notes.chain([self.methods(), self.analysis.verdict.join(" ")]);
        let parts = tables
            .map(|table| markdown::table(&table))
            .chain(prose.map(|text| markdown::escaped(&text) + "\n"));
        parts.collect::<Vec<_>>().join("\n")
    }

    fn latex(&self) -> String {
        let tables: Vec<String> = filled(self.paper_tables()).map(|table| latex::table(&table)).collect();
        format!("% Needs \\usepackage{{booktabs}}.\n{}", tables.join("\n"))
    }
}

fn filled(tables: Vec<Table>) -> impl Iterator<Item = Table> {
    tables.into_iter().filter(|table| !table.body.is_empty())
}
