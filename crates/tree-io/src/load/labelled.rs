//! Reading a whole labelled table.

use std::collections::HashSet;

use ndarray::Array2;
use tree_core::data::sort_classes;
use tree_core::{Dataset, Error, Feature, FeatureKind, Model, Result, Schema};

use crate::column::infer::{self, Sample};
use crate::column::roles::Roles;
use crate::column::scan::{Column, Part, Plan, Reading, Tally};
use crate::format;
use crate::options::ReadOptions;
use crate::record::Declared;
use crate::source::Source;
use crate::value::{missing, number};
use crate::wording::{counted, quoted};

/// A labelled table, with what a user should know of how it was read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// See [`Source::name`].
    pub name: String,
    /// The rows that have a label. Categories are sorted as classes are.
    pub dataset: Dataset,
    /// Each row's group, if [`ReadOptions::group`] names a column. Groups are numbered in sorted order.
    pub groups: Option<Vec<u32>>,
    /// Lines for the user, each beginning with the source.
    pub notices: Vec<String>,
}

/// Reads a table for training, on the current rayon pool.
pub fn read(source: &Source, options: &ReadOptions) -> Result<Loaded> {
    Job { options, model: None, is_lenient: false }.run(source)
}

/// Reads more labelled rows for `model`: its columns, in its order and with its types. The categories and
/// classes are the file's own; [`Dataset::rows_for`] gives the model's codes.
pub fn read_labelled(source: &Source, model: &Model, options: &ReadOptions) -> Result<Loaded> {
    Job { options: &options.for_model(model), model: Some(model.schema()), is_lenient: false }.run(source)
}

pub(crate) struct Job<'a> {
    pub options: &'a ReadOptions,
    pub model: Option<&'a Schema>,
    /// Whether doubtful columns are read as names, with a notice in place of the refusal.
    pub is_lenient: bool,
}

/// One pass over a table.
struct Pass {
    roles: Roles,
    sample: Sample,
    plan: Plan,
    whole: Part,
    notices: Vec<String>,
}

/// Guesses from the first rows that the rest proved wrong.
#[derive(Default)]
struct Corrections {
    not_numeric: HashSet<usize>,
    label_has_missing_markers: bool,
}

impl Job<'_> {
    pub fn run(&self, source: &Source) -> Result<Loaded> {
        let mut loaded = self.load(source).map_err(|error| error.at(source))?;
        loaded.notices.iter_mut().for_each(|notice| *notice = format!("{source}: {notice}"));
        Ok(loaded)
    }

    fn load(&self, source: &Source) -> Result<Loaded> {
        let source = source.rewindable()?;
        let mut pass = self.pass(&source, &Corrections::default())?;
        let corrections = self.corrections(&pass)?;
        if corrections.label_has_missing_markers || !corrections.not_numeric.is_empty() {
            drop(pass);
            pass = self.pass(&source, &corrections)?;
        }
        self.finish(source.name(), pass)
    }

    fn pass(&self, source: &Source, corrections: &Corrections) -> Result<Pass> {
        let options = self.options;
        let mut expected = vec![options.target.as_deref().unwrap_or("class")];
        expected.extend(self.model.iter().flat_map(|schema| &schema.features).map(|feature| &*feature.name));
        let mut table = format::open(source, options, &expected)?;
        let mut roles = Roles::new(&table, options, self.model)?;
        let sample = Sample::new(&mut table, options);
        let column = |at: usize, reading| Column {
            at,
            name: table.headings[at].name.clone(),
            declared: roles.declared[at],
            reading,
            has_missing_markers: false,
        };
        let numbers = |at: usize| sample.numbers(&table.headings[at].name, &sample.columns[at]);
        let mut columns = Vec::new();
        for (position, &at) in roles.features.iter().enumerate() {
            let odd = || {
                sample.columns[at].iter().filter(|text| !number::is_number(text) && !missing::is_marker(text))
            };
            let mostly_numbers = || odd().count() * 20 <= sample.columns[at].len();
            let reading = match (self.model.map(|schema| &schema.features[position]), roles.declared[at]) {
                (Some(feature), _) if !feature.is_categorical() => {
                    Reading::Values(sample.notation(at, feature)?)
                }
                (None, Declared::Numbers | Declared::Dates) => Reading::Values(numbers(at)?),
                (None, Declared::Nothing) if !corrections.not_numeric.contains(&at) && mostly_numbers() => {
                    Reading::Trial(numbers(at)?)
                }
                _ => Reading::Names,
            };
            columns.push(column(at, reading));
        }
        columns.push(Column {
            has_missing_markers: corrections.label_has_missing_markers,
            ..column(roles.label, Reading::Names)
        });
        if let Some(at) = roles.weight {
            columns.push(column(at, Reading::Values(numbers(at)?)));
        }
        columns.extend(roles.group.map(|at| column(at, Reading::Names)));
        let plan = Plan::new(columns, roles.features.len(), &table, options);
        let mut whole = plan.empty_part();
        while plan.scan_more(&mut table, &mut whole)? {}
        let notices = table.notices.into_iter().chain(roles.notices.drain(..)).collect();
        Ok(Pass { roles, sample, plan, whole, notices })
    }

    fn corrections(&self, Pass { plan, whole, .. }: &Pass) -> Result<Corrections> {
        let mut corrections = Corrections::default();
        for (position, (column, tally)) in plan.columns.iter().zip(&whole.tallies).enumerate() {
            if let (Reading::Trial(notation), Some((text, seen))) = (&column.reading, &tally.odd) {
                let numbers = whole
                    .features
                    .iter()
                    .skip(position)
                    .step_by(plan.n_features)
                    .filter(|cell| !cell.is_nan());
                let is_sure = !self.is_lenient && !notation.is_ambiguous(text);
                if is_sure && infer::are_strays(seen.count, seen.count + numbers.count()) {
                    return Err(notation.refusal(&column.name, text, false).at(seen.first));
                }
                corrections.not_numeric.insert(column.at);
            }
        }
        let (missing_words, labels): (Vec<_>, Vec<_>) =
            whole.tallies[plan.n_features].names.keys().partition(|label| missing::is_marker(label));
        // One number beside a word such as `none` or `-` is two classes, and not one with missing values.
        corrections.label_has_missing_markers = plan.columns[plan.n_features].declared != Declared::Names
            && !missing_words.is_empty()
            && labels.len() > 1
            && labels.iter().all(|label| number::is_number(label));
        Ok(corrections)
    }

    fn finish(
        &self,
        name: String,
        Pass { roles, sample, plan, mut whole, mut notices }: Pass,
    ) -> Result<Loaded> {
        let (n_rows, n_features) = (whole.n_rows, plan.n_features);
        if n_rows == 0 {
            let label = quoted(&plan.columns[n_features].name);
            return Err(Error::data(match whole.unlabelled.len() {
                0 => "there are no rows below the header; at least one is needed".to_owned(),
                _ => format!("no row has a label in column {label}; name another with --target"),
            }));
        }
        if !whole.unlabelled.is_empty() {
            notices.push(format!("dropped {} with no label", counted(whole.unlabelled.len(), "row")));
        }
        let mut features = Vec::new();
        for (at, (column, tally)) in plan.columns.iter().zip(std::mem::take(&mut whole.tallies)).enumerate() {
            if at == n_features && !roles.label_is_vouched {
                self.excuse(infer::check_label(&column.name, &tally, n_rows), &mut notices)?;
            }
            if tally.is_inexact {
                let name = quoted(&column.name);
                notices.push(format!("column {name} holds integers so large that they are inexact as numbers; if they are ids, pass --categorical {name}"));
            }
            let fixed = self.model.and_then(|schema| schema.features.get(at));
            let kind = match column.reading {
                Reading::Names => {
                    let may_be_values = at < n_features && fixed.is_none();
                    let inferred =
                        if may_be_values { sample.values(column, &tally, &mut notices) } else { Ok(None) };
                    let (kind, values) = self.excuse(inferred, &mut notices)?.unwrap_or_else(|| {
                        notices.extend(infer::lookalikes(&column.name, &tally));
                        categories(tally)
                    });
                    plan.recode(&mut whole, at, &values);
                    kind
                }
                _ if column.declared == Declared::Dates => FeatureKind::Date,
                _ => FeatureKind::Numeric,
            };
            features.push(match fixed {
                Some(fixed) if !fixed.is_categorical() => fixed.clone(),
                _ => Feature { name: fixed.map_or(&column.name, |fixed| &fixed.name).clone(), kind },
            });
        }
        let label = features.split_off(n_features).swap_remove(0);
        let classes = label.categories().unwrap_or_default().to_vec();
        if classes.iter().any(|class| class == "NA") {
            notices.push(
                "the label \"NA\" is read as a class; if it is a missing value, pass --missing NA".to_owned(),
            );
        }
        let n_others = plan.columns.len() - n_features;
        let other = |at| whole.others.iter().copied().skip(at).step_by(n_others);
        let labels = other(0).map(|code| code as u32).collect();
        let weights = roles.weight.map(|_| other(1).collect());
        let groups = roles.group.map(|_| other(n_others - 1).map(|code| code as u32).collect());
        whole.features.shrink_to_fit();
        let rows =
            Array2::from_shape_vec((n_rows, n_features), whole.features).expect("a cell per row and feature");
        let mut dataset =
            Dataset::new(Schema { features, target: label.name, classes }, rows, labels, weights)?;
        if !whole.unlabelled.is_empty() {
            let number = |row| (row + whole.unlabelled.partition_point(|&kept| kept <= row)) as u32;
            dataset = dataset.with_row_numbers((0..n_rows).map(number).collect())?;
        }
        Ok(Loaded { name, dataset, groups, notices })
    }

    fn excuse<T: Default>(&self, outcome: Result<T>, notices: &mut Vec<String>) -> Result<T> {
        match outcome {
            Err(refusal) if self.is_lenient => {
                notices.push(format!("training would be refused: {refusal}"));
                Ok(T::default())
            }
            outcome => outcome,
        }
    }
}

/// The sorted names, and each one's new code. Sorting keeps the order of rows out of the model.
fn categories(tally: Tally) -> (FeatureKind, Vec<f64>) {
    let mut names = tally.names.into_keys().collect();
    let codes = sort_classes(&mut names).into_iter().map(f64::from).collect();
    (FeatureKind::Categorical(names), codes)
}
