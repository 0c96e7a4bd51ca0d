//! What to know about a table before training on it.

mod survey;

use ndarray::ArrayView2;
use rayon::prelude::*;
use tree_core::data::{Target, Value};
use tree_core::{Result, Schema};

use self::survey::Survey;
use crate::column::ids::ENOUGH_ROWS;
use crate::load::pass::Job;
use crate::load::training::{self, Loaded};
use crate::options::ReadOptions;
use crate::source::Source;
use crate::wording::{counted, listed};

/// A class with fewer rows cannot be in each of the usual five folds.
const RARE_BELOW: usize = 5;

/// A table, and what is worth knowing about it.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// The table. Columns that [`read`](crate::read) would refuse are categorical, and those that it would leave out
    /// as ids are there; each has a notice.
    pub loaded: Loaded,
    /// One per feature.
    pub columns: Vec<ColumnSummary>,
    /// The number of rows in each class.
    pub class_counts: Vec<usize>,
    /// Rows whose features repeat an earlier row's.
    pub duplicates: usize,
    /// Those duplicates whose label differs from that of the first such row.
    pub conflicts: usize,
    /// See [`suspects`].
    pub suspects: Vec<String>,
}

/// One feature of an [`Inspection`].
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnSummary {
    /// Cells with no value.
    pub n_missing: usize,
    /// Different values, missing values aside.
    pub distinct: usize,
    /// The least and the greatest value of a column that has an order.
    pub range: Option<(f64, f64)>,
    /// Whether nearly every row has a name of its own, or the integers look like serial numbers.
    pub is_id_like: bool,
    /// Whether training leaves the column out, as its name says that it is an id too.
    pub is_left_out: bool,
    /// Whether this column alone puts right 99% of the rows that the commonest class gets wrong, or explains 99.9% of
    /// the variance of a numeric label.
    pub gives_label_away: bool,
}

/// Reads a table and looks it over.
pub fn inspect(source: &Source, options: &ReadOptions) -> Result<Inspection> {
    let (loaded, ids) = training::load(Job { is_lenient: true, ..Job::new(options) }, source)?;
    let data = &loaded.dataset;
    let survey = Survey::new(data.schema(), data.rows(), data.target(), &ids);
    let summary = |at: usize| {
        let (values, is_left_out) = (survey.sorted_values(at), ids.contains(&at));
        let range = values.first().copied().zip(values.last().copied());
        ColumnSummary {
            n_missing: data.n_rows() - values.len(),
            distinct: values.chunk_by(|a, b| a == b).count(),
            range: range.filter(|_| !data.schema().features[at].is_categorical()),
            is_id_like: is_left_out || survey.is_id_like(at),
            is_left_out,
            gives_label_away: survey.gives_label_away(at),
        }
    };
    let columns = (0..data.schema().features.len()).into_par_iter().map(summary).collect();
    let (duplicates, conflicts) = survey.duplicates();
    let (suspects, class_counts) = (findings(&survey, IGNORE), survey.class_counts);
    Ok(Inspection { loaded, columns, class_counts, duplicates, conflicts, suspects })
}

const IGNORE: &str = "--ignore leaves a column out";

impl Loaded {
    /// What is suspect in this table; see [`suspects`].
    pub fn suspects(&self) -> Vec<String> {
        findings(&Survey::new(self.dataset.schema(), self.dataset.rows(), self.dataset.target(), &[]), IGNORE)
    }
}

/// A line for each thing that may mislead a model: columns that look like ids, give the label away or never change,
/// rare classes, and many duplicate rows. The features at the positions `left_out` are passed over.
///
/// A few rows clear most columns, so this costs little beside a fit.
pub fn suspects<T: Value>(
    schema: &Schema,
    rows: ArrayView2<'_, T>,
    target: &Target,
    left_out: &[usize],
) -> Vec<String> {
    findings(&Survey::new(schema, rows, target, left_out), "consider leaving it out")
}

fn findings<T: Value>(survey: &Survey<'_, T>, remedy: &str) -> Vec<String> {
    let (mut lines, n_rows) = (Vec::new(), survey.n_rows());
    let mut report = |holds: &(dyn Fn(usize) -> bool + Sync), one: &str, several: &str| {
        let found =
            survey.columns.par_iter().filter(|&&at| holds(at)).map(|&at| &survey.schema.features[at].name);
        match &found.collect::<Vec<_>>()[..] {
            [] => {}
            [name] => lines.push(format!("column {} {one}; {remedy}", listed([name]))),
            names => lines.push(format!("columns {} {several}; {remedy}", listed(names))),
        }
    };
    report(&|at| survey.is_id_like(at), "looks like an id", "look like ids");
    report(&|at| survey.gives_label_away(at), "gives the label away", "each give the label away");
    if n_rows < ENOUGH_ROWS {
        return lines;
    }
    report(&|at| survey.is_constant(at), "is the same in every row", "are the same in every row");
    let classes = survey.schema.classes.iter().zip(&survey.class_counts);
    let rare: Vec<&String> =
        classes.filter(|(_, count)| (1..RARE_BELOW).contains(*count)).map(|(class, _)| class).collect();
    if !rare.is_empty() {
        lines.push(format!("rare classes, with under {RARE_BELOW} rows: {}", listed(rare)));
    }
    if let Some((duplicates, conflicts)) = survey.many_duplicates() {
        let (rows, share) = (counted(duplicates, "row"), 100 * duplicates / n_rows);
        lines.push(format!("{rows} ({share}%) are duplicates of an earlier row's features, {conflicts} of them with another label"));
    }
    lines
}
