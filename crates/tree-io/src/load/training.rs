//! Reading a whole table for training.

use ndarray::Array2;
use tree_core::{Dataset, Feature, Model, Result, Schema};

use super::pass::Job;
use super::typed::Typed;
use crate::column::conventions::Conventions;
use crate::column::ids;
use crate::options::ReadOptions;
use crate::source::Source;
use crate::value::name;

/// A labelled table, with what a user should know of how it was read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// See [`Source::name`].
    pub name: String,
    /// The rows that have a label. Categories are sorted as classes are.
    pub dataset: Dataset,
    /// Each row's group, if [`ReadOptions::group`] names a column. Groups are numbered in sorted order.
    pub groups: Option<Vec<u32>>,
    /// What a model of this table should remember.
    pub conventions: Conventions,
    /// Lines for the user, each beginning with the source.
    pub notices: Vec<String>,
}

/// A table in which every column is a feature.
#[derive(Clone, Debug)]
pub struct Features {
    /// The columns.
    pub features: Vec<Feature>,
    /// The cells.
    pub rows: Array2<f64>,
    /// The positions of the id columns. Each is all zeros, so that no model uses it and no column moves.
    pub ids: Vec<usize>,
    /// What a model of this table should remember.
    pub conventions: Conventions,
    /// Lines for the user, each beginning with the source.
    pub notices: Vec<String>,
}

/// Reads a table for training, on the current rayon pool.
pub fn read(source: &Source, options: &ReadOptions) -> Result<Loaded> {
    load(Job::new(options), source).map(|(loaded, _)| loaded)
}

/// Reads more labelled rows for `model`: its columns, in its order and with its types. The categories and
/// classes are the file's own; [`Dataset::rows_for`] gives the model's codes.
pub fn read_labelled(source: &Source, model: &Model, options: &ReadOptions) -> Result<Loaded> {
    load(Job { model: Some(model), ..Job::new(options) }, source).map(|(loaded, _)| loaded)
}

/// Reads a table for training whose labels are kept elsewhere. The options must name no label, weight or group.
pub fn read_features(source: &Source, options: &ReadOptions) -> Result<Features> {
    let mut typed = Typed::read(Job { has_label: false, ..Job::new(options) }, source)
        .map_err(|error| error.at(source))?;
    typed.blank_ids();
    let (rows, notices) = (typed.take_rows(), from(source, typed.pass.notices));
    Ok(Features { features: typed.features, rows, ids: typed.ids, conventions: typed.conventions, notices })
}

/// Whether columns of numbers with these names need no reader, as it would rename none and leave none out.
pub fn are_plain_names(names: &[String]) -> bool {
    let mut distinct = foldhash::HashSet::default();
    names.iter().all(|own| name::trim(own) == own && !ids::name_says_id(own) && distinct.insert(own))
}

/// The table, and the positions of the id columns that a lenient job has left in it.
pub(crate) fn load(job: Job<'_>, source: &Source) -> Result<(Loaded, Vec<usize>)> {
    let load = || {
        let mut typed = Typed::read(job, source)?;
        let target_name = typed.pass.plan.columns[typed.features.len()].name.clone();
        let ((classes, target), (weights, groups)) = (typed.target()?, typed.weights_and_groups());
        if !job.is_lenient {
            typed.remove_ids();
        }
        let (rows, row_numbers) = (typed.take_rows(), typed.row_numbers());
        let schema = Schema { features: typed.features, target: target_name, classes };
        let mut dataset = Dataset::with_target(schema, rows, target, weights)?;
        if let Some(row_numbers) = row_numbers {
            dataset = dataset.with_row_numbers(row_numbers)?;
        }
        let (name, notices) = (source.name(), from(source, typed.pass.notices));
        Ok((Loaded { name, dataset, groups, conventions: typed.conventions, notices }, typed.ids))
    };
    load().map_err(|error: tree_core::Error| error.at(source))
}

fn from(source: &Source, notices: Vec<String>) -> Vec<String> {
    notices.iter().map(|notice| format!("{source}: {notice}")).collect()
}
