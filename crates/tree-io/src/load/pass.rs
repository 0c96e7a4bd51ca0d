//! Scanning a whole table for training. Types are guessed from the first rows; if the rest prove a guess wrong, the
//! table is scanned once more.

use std::collections::HashSet;
use std::sync::Arc;

use tree_core::{Model, Result};

use super::model_reader::ModelReader;
use crate::column::codes::Codes;
use crate::column::plan::{Column, Plan, Reading};
use crate::column::remedy::Remedies;
use crate::column::roles::Roles;
use crate::column::sample::Sample;
use crate::column::scan::Part;
use crate::column::{ids, infer, label};
use crate::format;
use crate::options::{ReadOptions, TaskKind};
use crate::record::{Declared, Place, RawTable};
use crate::source::Source;
use crate::value::amount::Amount;
use crate::value::notation::Notation;
use crate::value::{missing, number, time};

/// Once a table of unknown length holds this many cells, its rows are counted if that is quick.
const COUNT_AFTER_CELLS: usize = 1 << 24;

/// What to read, and how strictly.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub options: &'a ReadOptions,
    /// The model that the rows are for, if it has been fitted already.
    pub model: Option<&'a Model>,
    pub has_label: bool,
    /// Whether doubtful columns are read as names, with a notice in place of the refusal.
    pub is_lenient: bool,
}

/// A scanned table. Columns that were read as names are yet to be typed.
pub(super) struct Pass {
    pub roles: Roles,
    pub sample: Sample,
    pub plan: Plan,
    pub whole: Part,
    /// The levels of each of the table's columns that is ordered.
    pub levels: Vec<Vec<String>>,
    pub notices: Vec<String>,
    /// Whether the last row may be no data.
    may_have_totals: bool,
}

/// Guesses from the first rows that the rest proved wrong.
#[derive(Default, PartialEq)]
struct Corrections {
    not_numeric: HashSet<usize>,
    label_has_missing_markers: bool,
    totals_row: Option<Place>,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self { options, model: None, has_label: true, is_lenient: false }
    }

    /// The task, if the options or the model settle it.
    pub(super) fn task(&self) -> Option<TaskKind> {
        self.model.map(|model| TaskKind::of(&model.schema().classes)).or(self.options.task)
    }

    pub(super) fn scan(&self, source: &Source) -> Result<Pass> {
        let source = source.rewindable()?;
        let pass = self.pass(&source, &Corrections::default())?;
        let corrections = self.corrections(&pass)?;
        if corrections == Corrections::default() {
            return Ok(pass);
        }
        drop(pass);
        self.pass(&source, &corrections)
    }

    fn pass(&self, source: &Source, corrections: &Corrections) -> Result<Pass> {
        let (options, reader) = (self.options, self.model.map(ModelReader::new));
        let mut expected = vec![options.target.as_deref().unwrap_or("class")];
        expected
            .extend(reader.iter().flat_map(|reader| &reader.schema.features).map(|feature| &*feature.name));
        let mut table = format::open(source, options, &expected)?;
        let mut roles = Roles::new(&table, options, self.model, self.has_label)?;
        let sample = Sample::new(&mut table, options, Remedies { is_frame: source.is_frame() });

        let mut columns = Vec::new();
        for (position, &at) in roles.features.iter().enumerate() {
            columns.push(match (&reader, at) {
                // New rows may bring new categories.
                (Some(reader), Some(at)) if reader.schema.features[position].is_categorical() => {
                    Column::new(at, &reader.schema.features[position].name, Declared::Names, Reading::Names)
                }
                (Some(reader), _) => reader.column(position, at, &mut table, &sample)?,
                (None, _) => feature_column(
                    at.expect("only a model has unread columns"),
                    &table,
                    &roles,
                    &sample,
                    corrections,
                )?,
            });
        }
        columns.extend(self.other_columns(&table, &roles, &sample, corrections)?);
        let missing = [&*options.missing, self.model.map_or(&[], Model::missing_spellings)].concat();
        let mut plan = Plan::new(columns, roles.features.len(), &missing, sample.remedies);
        (plan.skips_empty_rows, plan.totals_row) = (table.has_spacing, corrections.totals_row);

        let whole = scan_all(source, options, &plan, &mut table)?;
        let notices =
            table.notices.into_iter().chain(whole.notices()).chain(roles.notices.drain(..)).collect();
        let levels = table.headings.into_iter().map(|heading| heading.levels).collect();
        let may_have_totals = table.has_spacing && options.skip_footer.is_none();
        Ok(Pass { roles, sample, plan, whole, levels, notices, may_have_totals })
    }

    /// The label, the weight and the group, as far as the table has them.
    fn other_columns(
        &self,
        table: &RawTable<'_>,
        roles: &Roles,
        sample: &Sample,
        corrections: &Corrections,
    ) -> Result<Vec<Column>> {
        let name = |at: usize| &table.headings[at].name;
        let column = |at: usize, reading| Column::new(at, name(at), roles.declared[at], reading);
        let numbers =
            |at: usize| sample.number_notation(name(at), &sample.texts[at], None).map(Reading::Values);
        let mut columns = Vec::new();
        if let Some(at) = roles.label {
            let is_open =
                self.task().is_none() && matches!(roles.declared[at], Declared::Nothing | Declared::Numbers);
            let reading = match self.task() {
                Some(TaskKind::Regression) => {
                    sample.other_notation(at).map_or_else(|| numbers(at), |own| Ok(Reading::Values(own)))?
                }
                _ if is_open && label::is_surely_number(sample, at, name(at)) => numbers(at)?,
                _ => Reading::Names,
            };
            columns.push(Column {
                has_missing_markers: corrections.label_has_missing_markers,
                ..column(at, reading)
            });
        }
        if let Some(at) = roles.weight {
            columns.push(column(at, numbers(at)?));
        }
        columns.extend(roles.group.map(|at| column(at, Reading::Names)));
        Ok(columns)
    }

    fn corrections(&self, pass: &Pass) -> Result<Corrections> {
        let Pass { plan, whole, .. } = pass;
        let mut corrections = Corrections { totals_row: totals_row(pass), ..Corrections::default() };
        for (position, (column, tally)) in plan.columns.iter().zip(&whole.tallies).enumerate() {
            let Reading::Trial(notation) = column.reading else { continue };
            if let Some((text, seen)) = tally.odd.as_ref().filter(|_| !tally.has_leading_zero) {
                let n_numbers = whole.column(plan, position).filter(|cell| !cell.is_nan()).count();
                let is_sure =
                    !self.is_lenient && !notation.is_ambiguous(text) && !ids::name_says_id(&column.name);
                if is_sure
                    && Amount::split(text).is_none()
                    && infer::are_strays(seen.count, seen.count + n_numbers)
                {
                    return Err(plan.remedies.refusal(notation, &column.name, text, false).at(seen.first));
                }
            }
            if tally.odd.is_some() || tally.has_leading_zero {
                corrections.not_numeric.insert(column.at);
            }
        }
        if self.has_label {
            let names = whole.tallies[plan.n_features].names.keys();
            let (markers, labels): (Vec<_>, Vec<_>) = names.partition(|label| missing::is_marker(label));
            let is_value = |label: &&String| {
                number::is_number(label) || Amount::split(label).is_some() || time::is_time(label)
            };
            // One number beside a word such as `none` or `-` is two classes, and not one with missing values.
            corrections.label_has_missing_markers = plan.columns[plan.n_features].declared != Declared::Names
                && !markers.is_empty()
                && labels.len() > 1
                && labels.iter().all(is_value);
        }
        Ok(corrections)
    }
}

fn feature_column(
    at: usize,
    table: &RawTable<'_>,
    roles: &Roles,
    sample: &Sample,
    corrections: &Corrections,
) -> Result<Column> {
    let (heading, declared) = (&table.headings[at], roles.declared[at]);
    let numbers = || sample.number_notation(&heading.name, &sample.texts[at], None);
    let reading = match declared {
        Declared::Numbers => Reading::Values(numbers()?),
        Declared::Dates => Reading::Values(Notation::Date { day_first: None }),
        Declared::Times => Reading::Values(Notation::Time { minutes_first: false }),
        Declared::Ordered => Reading::Codes(Arc::new(Codes::ordered(&heading.levels, &[]))),
        Declared::Nothing if !corrections.not_numeric.contains(&at) && sample.is_mostly_numbers(at) => {
            Reading::Trial(numbers()?)
        }
        _ => Reading::Names,
    };
    Ok(Column::new(at, &heading.name, declared, reading))
}

fn scan_all(source: &Source, options: &ReadOptions, plan: &Plan, table: &mut RawTable<'_>) -> Result<Part> {
    let (mut whole, mut is_counted) = (Part::new(plan), table.n_rows.is_some());
    whole.reserve(plan, table.n_rows.unwrap_or(0))?;
    while whole.scan_more(plan, table)? {
        if !is_counted && whole.features.len() > COUNT_AFTER_CELLS {
            whole.reserve(plan, format::count_sparse_rows(source, options)?.unwrap_or(0))?;
            is_counted = true;
        }
    }
    Ok(whole)
}

/// The last row, if no word marks it but each of its numbers is the sum of those above.
fn totals_row(Pass { plan, whole, may_have_totals, .. }: &Pass) -> Option<Place> {
    let n_above = whole.n_rows.checked_sub(1).filter(|&count| *may_have_totals && count >= 5)?;
    let mut n_sums = 0;
    for at in (0..plan.n_features)
        .filter(|&at| matches!(plan.columns[at].reading, Reading::Trial(_) | Reading::Values(_)))
    {
        let last = whole.features[n_above * plan.n_features + at];
        let above = whole.column(plan, at).take(n_above).filter(|cell| !cell.is_nan());
        let (sum, n_terms) =
            above.fold((0.0, 0), |(sum, count), cell| (sum + cell, count + usize::from(cell != 0.0)));
        if (last - sum).abs() > 1e-6 * sum.abs() {
            return None;
        }
        // Columns of a few small numbers can match by chance.
        n_sums += usize::from(!last.is_nan() && last != 0.0 && n_terms >= 5);
    }
    whole.last_place.filter(|_| n_sums >= 2)
}
