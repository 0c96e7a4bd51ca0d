//! One comparison of a report: its scores, and their analysis.

use tree_core::Result;
use tree_eval::results::{DatasetInfo, LearnerInfo};
use tree_eval::{Measure, Record, Results};

use crate::analysis::{Analysis, Options};
use crate::division::Division;
use crate::score_table::{self, ScoreTable};
use crate::text::{capitalised, list};

/// Most reports have one part. A study of both kinds of task, or of several sizes, has one per [`Division`].
#[derive(Debug)]
pub(crate) struct Part<'a> {
    pub scores: ScoreTable,
    pub options: Options,
    pub analysis: Analysis,
    /// Scores made elsewhere have none of the rest.
    pub division: Option<Division>,
    /// Per data set, each learner's records.
    pub records: Vec<Vec<&'a [Record]>>,
    /// The study's further measures.
    pub other_scores: Vec<ScoreTable>,
    /// The size, in leaves or conditions, and the time of fitting.
    pub costs: Vec<ScoreTable>,
}

impl<'a> Part<'a> {
    pub fn new(results: &'a Results, division: Division, options: Options) -> Result<Self> {
        let manifest = &division.manifest;
        let records = score_table::records(results, manifest);
        let table = |&measure: &Measure| ScoreTable {
            learners: manifest.learners.iter().map(|own| own.family().to_owned()).collect(),
            ..ScoreTable::of_records(manifest, &records, measure)
        };
        let [leaves, size, time] =
            [Measure::Leaves, Measure::Size, Measure::FitSeconds].each_ref().map(table);
        let prefers_size = division.max_size.is_some() || size.values().count() > leaves.values().count();
        let main = Self::of_scores(table(&manifest.measures[0]), options)?;
        Ok(Self {
            other_scores: manifest.measures[1..].iter().map(table).collect(),
            costs: vec![if prefers_size { size } else { leaves }, time],
            records,
            division: Some(division),
            ..main
        })
    }

    pub fn of_scores(scores: ScoreTable, options: Options) -> Result<Self> {
        let analysis = Analysis::new(&scores, options)?;
        Ok(Self {
            scores,
            options,
            analysis,
            division: None,
            records: vec![],
            other_scores: vec![],
            costs: vec![],
        })
    }

    /// What sets it apart from the report's other parts, if there are any.
    pub fn name(&self) -> &str {
        self.division.as_ref().map_or("", |division| &division.name)
    }

    /// `text`, after the part's name.
    pub fn named(&self, text: &str) -> String {
        if self.name().is_empty() { text.to_owned() } else { format!("{}: {text}", capitalised(self.name())) }
    }

    /// Whether it is the part of its task whose data sets are shown one by one.
    pub fn is_main(&self) -> bool {
        self.division.as_ref().is_none_or(|division| division.is_main)
    }

    pub fn max_size(&self) -> Option<usize> {
        self.division.as_ref()?.max_size
    }

    pub fn dataset(&self, set: usize) -> Option<&DatasetInfo> {
        self.division.as_ref().map(|division| &division.manifest.datasets[set])
    }

    pub fn learner(&self, column: usize) -> Option<&LearnerInfo> {
        self.division.as_ref().map(|division| &division.manifest.learners[column])
    }

    /// How the rows of `sets` were divided, after " by ".
    pub fn by_resampling(&self, sets: impl IntoIterator<Item = usize>) -> String {
        let Some(Division { manifest, task, .. }) = &self.division else { return String::new() };
        let mut ways = Vec::new();
        for set in sets {
            let way = manifest.datasets[set]
                .own_folds
                .clone()
                .unwrap_or_else(|| manifest.resampling.describe(*task));
            if !ways.contains(&way) {
                ways.push(way);
            }
        }
        format!(" by {}", ways.join(", or by "))
    }

    /// The data sets that were ranked, in a few words.
    pub fn data_in_words(&self) -> String {
        match &self.analysis.datasets[..] {
            sets @ ([_] | [_, _] | [_, _, _]) => list(sets),
            sets => format!("{} data sets", sets.len()),
        }
    }
}
