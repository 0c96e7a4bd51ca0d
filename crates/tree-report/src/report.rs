//! A report, and the forms that it is written in.

use std::path::Path;

use rayon::prelude::*;
use serde_json::json;
use tree_core::file::atomic;
use tree_core::{Error, Result};
use tree_eval::Results;

use crate::analysis::{Analysis, Options};
use crate::division::divisions;
use crate::figures::Figure;
use crate::page::Page;
use crate::part::Part;
use crate::prose::troubles;
use crate::score_table::ScoreTable;
use crate::sizes::Sizes;
use crate::summary::Summary;
use crate::table::{Table, latex, markdown, terminal};
use crate::tables::Style;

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
    /// At least one.
    parts: Vec<Part<'a>>,
    results: Option<&'a Results>,
}

impl<'a> Report<'a> {
    /// The files that [`write`](Self::write) always makes.
    pub const FILES: [&'static str; 4] = ["report.html", "table.md", "table.tex", "figures.tex"];

    /// The report of a study, whose first measure decides the verdict. Each kind of task, and each limit on size,
    /// is analysed apart.
    pub fn new(results: &'a Results, options: Options) -> Result<Self> {
        let parts =
            divisions(&results.manifest).into_iter().map(|division| Part::new(results, division, options));
        let parts: Vec<Part<'a>> = parts.collect::<Result<_>>()?;
        if parts.is_empty() {
            return Err(Error::usage("none of these learners ran on these data sets; select others"));
        }
        Ok(Self { parts, results: Some(results) })
    }

    /// The report of scores alone, which lacks what only a study knows: sizes, times and predictions.
    pub fn of_scores(scores: ScoreTable, options: Options) -> Result<Self> {
        Ok(Self { parts: vec![Part::of_scores(scores, options)?], results: None })
    }

    /// The ranks, tests and verdict; if there are several, those of the first kind of task at the largest size.
    pub fn analysis(&self) -> &Analysis {
        &self.main_part().analysis
    }

    /// The report as text.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => self.terminal(),
            Format::Markdown => self.markdown(),
            Format::Csv => Summary::new(self.main_part(), self.results).csv(),
            Format::Json => self.json(),
        }
    }

    /// One page that needs no other file.
    pub fn html(&self) -> Result<String> {
        Ok(Page::new(&self.parts, self.results, false)?.to_string())
    }

    /// Writes [`FILES`](Self::FILES), and each figure as SVG and PDF, creating `folder` if need be.
    pub fn write(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
        let page = Page::new(&self.parts, self.results, true)?;
        let texts = [page.to_string(), self.markdown(), self.latex_tables(), latex_figures(&page)];
        let mut files: Vec<(String, Vec<u8>)> =
            Self::FILES.map(String::from).into_iter().zip(texts.map(String::into_bytes)).collect();
        for figure in page.figures() {
            files.push((format!("{}.svg", figure.stem), figure.drawing.svg().into_bytes()));
            files.push((format!("{}.pdf", figure.stem), figure.drawing.pdf()));
        }
        files.into_par_iter().try_for_each(|(name, bytes)| atomic::write(&folder.join(name), &bytes))
    }

    fn main_part(&self) -> &Part<'a> {
        self.parts.iter().find(|part| part.is_main()).unwrap_or(&self.parts[0])
    }

    /// Each part's verdict, in sentences.
    fn verdicts(&self) -> impl Iterator<Item = Vec<String>> {
        self.parts.iter().map(|part| {
            let mut sentences = part.analysis.verdict.clone();
            sentences[0] = part.named(&sentences[0]);
            sentences
        })
    }

    /// The tests of ranks, and what went wrong, each after `prefix`.
    fn notes(&self, prefix: &str) -> Vec<String> {
        let troubles = self.results.into_iter().flat_map(troubles).map(|text| format!("{prefix}{text}"));
        self.parts.iter().filter_map(Part::rank_statistics).chain(troubles).collect()
    }

    fn size_tables(&self) -> Vec<Table> {
        Sizes::all(&self.parts).iter().map(Sizes::table).collect()
    }

    fn terminal(&self) -> String {
        let mut tables = Vec::new();
        for part in &self.parts {
            let mut results = part.results_table(&part.scores, Style::Terminal);
            let standings = part.standings_table(&part.analysis, None);
            if standings.body.is_empty() {
                results.caption += &part.presets();
            }
            tables.extend([results, standings, part.tuning_table()]);
        }
        tables.extend(self.size_tables());
        let mut blocks: Vec<String> = filled(tables).map(|table| terminal::table(&table)).collect();
        let paragraphs =
            |texts: Vec<String>| texts.iter().map(|text| terminal::paragraph(text)).collect::<String>();
        blocks.push(paragraphs(self.notes("")));
        blocks.push(format!("Verdict\n{}", self.verdicts().map(paragraphs).collect::<Vec<_>>().join("\n")));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n")
    }

    fn document_tables(&self, style: Style) -> impl Iterator<Item = Table> {
        let mut tables = self.size_tables();
        for part in &self.parts {
            tables.extend(part.results_tables(style));
            tables.extend([
                part.standings_table(&part.analysis, None),
                part.tuning_table(),
                part.pairs_table(style),
            ]);
        }
        filled(tables)
    }

    fn markdown(&self) -> String {
        let tables = self.document_tables(Style::Document).map(|table| markdown::table(&table));
        let methods = self.parts.iter().filter(|part| part.is_main()).map(Part::methods);
        let verdicts = self.verdicts().map(|sentences| sentences.join(" "));
        let prose = self.notes("Note: ").into_iter().chain(methods).chain(verdicts);
        tables.chain(prose.map(|text| markdown::escaped(&text) + "\n")).collect::<Vec<_>>().join("\n")
    }

    fn latex_tables(&self) -> String {
        let tables: Vec<String> =
            self.document_tables(Style::Paper).map(|table| latex::table(&table)).collect();
        format!("% Needs \\usepackage{{booktabs}}.\n{}", latex::in_batches(&tables.join("\n")))
    }

    fn json(&self) -> String {
        let describe = |part: &Part<'_>| {
            let task = part.division.as_ref().map(|division| division.task);
            json!({ "task": task, "max_size": part.max_size(), "analysis": part.analysis })
        };
        let report = json!({
            "analysis": self.analysis(),
            "parts": self.parts.iter().map(describe).collect::<Vec<_>>(),
            "verdict": self.verdicts().flatten().collect::<Vec<_>>(),
            "manifest": self.results.map(|results| &results.manifest),
            "scores": Summary::new(self.main_part(), self.results).json(),
        });
        format!("{report:#}\n")
    }
}

fn latex_figures(page: &Page<'_>) -> String {
    let float = |figure: &Figure| latex::figure(&format!("{}.pdf", figure.stem), &figure.drawing.title);
    let floats: Vec<String> = page.figures().into_iter().map(float).collect();
    format!("% Needs \\usepackage{{graphicx}}.\n{}", latex::in_batches(&floats.join("\n")))
}

fn filled(tables: Vec<Table>) -> impl Iterator<Item = Table> {
    tables.into_iter().filter(|table| !table.body.is_empty())
}
