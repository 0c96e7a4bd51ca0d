//! Giving each scanned column its final type and cells.

use ndarray::Array2;
use tree_core::data::Target;
use tree_core::{Error, Feature, FeatureKind, Result};

use super::pass::{Job, Pass};
use crate::column::codes::Codes;
use crate::column::conventions::Conventions;
use crate::column::label::{self, Label};
use crate::column::plan::Reading;
use crate::column::tally::Tally;
use crate::column::{ids, infer};
use crate::options::TaskKind;
use crate::source::Source;
use crate::wording::{counted, quoted};

/// A table whose features have their types.
pub(super) struct Typed<'a> {
    job: Job<'a>,
    pub pass: Pass,
    pub features: Vec<Feature>,
    /// The positions of the features that are ids.
    pub ids: Vec<usize>,
    pub conventions: Conventions,
}

impl<'a> Typed<'a> {
    pub fn read(job: Job<'a>, source: &Source) -> Result<Self> {
        let mut conventions = Conventions::default();
        conventions.missing.clone_from(&job.options.missing);
        let mut typed =
            Self { job, pass: job.scan(source)?, features: Vec::new(), ids: Vec::new(), conventions };
        typed.check_rows()?;
        typed.find_ids();
        for position in 0..typed.pass.plan.n_features {
            let kind = typed.feature_kind(position)?;
            typed.features.push(Feature { name: typed.pass.plan.columns[position].name.clone(), kind });
        }
        Ok(typed)
    }

    fn check_rows(&mut self) -> Result<()> {
        let Pass { plan, whole, notices, .. } = &mut self.pass;
        match (whole.n_rows, whole.unlabelled.len()) {
            (0, 0) => return Err(Error::data("there are no rows below the header; at least one is needed")),
            (0, _) => {
                let label = quoted(&plan.columns[plan.n_features].name);
                return Err(Error::data(format!(
                    "no row has a label in column {label}; name another with --target"
                )));
            }
            (_, 0) => {}
            (_, dropped) => notices.push(format!("dropped {} with no label", counted(dropped, "row"))),
        }
        Ok(())
    }

    fn is_id(&self, position: usize) -> bool {
        let Pass { plan, whole, roles, .. } = &self.pass;
        let column = &plan.columns[position];
        let is_date = matches!(column.reading, Reading::Values(notation) if infer::kind_of(notation) != FeatureKind::Numeric);
        self.job.model.is_none()
            && !roles.is_kept[column.at]
            && !is_date
            && ids::name_says_id(&column.name)
            && ids::values_say_id(whole.column(plan, position))
    }

    fn find_ids(&mut self) {
        self.ids = (0..self.pass.plan.n_features).filter(|&position| self.is_id(position)).collect();
        // With no other feature, there would be nothing to learn from.
        if self.ids.len() == self.pass.plan.n_features {
            self.ids.clear();
        }
        for &position in &self.ids {
            let name = &self.pass.plan.columns[position].name;
            let remedy = self.pass.plan.remedies.keep(name);
            self.pass.notices.push(format!(
                "column {} is an id by its name and its values, and is left out; {remedy} keeps it",
                quoted(name)
            ));
            self.conventions.note_id(name, position);
        }
    }

    fn feature_kind(&mut self, position: usize) -> Result<FeatureKind> {
        let Pass { plan, whole, sample, notices, levels, .. } = &mut self.pass;
        let (column, tally) = (&plan.columns[position], std::mem::take(&mut whole.tallies[position]));
        let fixed = self.job.model.map(|model| &model.schema().features[position]);
        let is_id = self.ids.contains(&position);
        if tally.is_inexact && !is_id {
            let (name, remedy) = (quoted(&column.name), plan.remedies.categorical(&column.name));
            notices.push(format!("column {name} holds integers so large that they are inexact as numbers; if they are ids, {remedy}"));
        }
        let notation = match (&column.reading, fixed) {
            (Reading::Names, _) => {
                let inferred = if is_id { Ok(None) } else { infer::values(sample, column, &tally, notices) };
                let Some(values) = self.job.excuse(inferred, notices)? else {
                    let (categories, codes) = categories(tally, fixed.and_then(Feature::categories));
                    notices.extend(infer::lookalikes(&column.name, &categories).filter(|_| !is_id));
                    whole.recode(plan, position, &codes);
                    return Ok(FeatureKind::Categorical(categories));
                };
                whole.recode(plan, position, &values.by_name);
                values.notation
            }
            (_, Some(fixed)) => return Ok(fixed.kind.clone()),
            (Reading::Values(notation) | Reading::Trial(notation), _) => *notation,
            _ => return Ok(FeatureKind::Ordered(std::mem::take(&mut levels[column.at]))),
        };
        if sample.is_telling(column.at, notation) {
            self.conventions.note_notation(&column.name, notation);
        }
        Ok(infer::kind_of(notation))
    }

    /// The label's classes, if it has any, and each row's target.
    pub fn target(&mut self) -> Result<(Vec<String>, Target)> {
        let position = self.pass.plan.n_features;
        if self.pass.roles.label_is_guessed && self.is_id(position) {
            let name = quoted(&self.pass.plan.columns[position].name);
            let refusal =
                Error::data(format!("the last column, {name}, is an id; name the label with --target"));
            self.job.excuse::<()>(Err(refusal), &mut self.pass.notices)?;
        }
        let Pass { plan, whole, sample, notices, .. } = &mut self.pass;
        let (column, tally) = (&plan.columns[position], std::mem::take(&mut whole.tallies[position]));
        let label = match (&column.reading, self.job.model) {
            (Reading::Names, None) => {
                let label = label::read(sample, column, &tally, self.job.task(), notices);
                let as_they_are = || {
                    let (classes, codes) = infer::categories(tally.names.keys().cloned().collect(), None);
                    Label::Classes(classes, codes)
                };
                Some(self.job.excuse(label.map(Some), notices)?.unwrap_or_else(as_they_are))
            }
            (Reading::Names, Some(model)) => {
                let (classes, codes) = categories(tally, Some(&model.schema().classes));
                Some(Label::Classes(classes, codes))
            }
            _ => None,
        };
        if let Some(Label::Classes(classes, codes)) = label {
            notices.extend(infer::lookalikes(&column.name, &classes));
            if classes.iter().any(|class| class == "NA") {
                let remedy = plan.remedies.missing("NA");
                notices
                    .push(format!("the label \"NA\" is read as a class; if it is a missing value, {remedy}"));
            }
            let labels = whole.column(plan, position).map(|code| codes[code as usize] as u32).collect();
            return Ok((classes, Target::Classes(labels)));
        } else if let Some(Label::Numbers(values)) = label {
            whole.recode(plan, position, &values.by_name);
        }
        if self.job.task() != Some(TaskKind::Regression) {
            notices
                .push("the task is regression; --task classification reads the label as classes".to_owned());
        }
        Ok((Vec::new(), Target::Numbers(whole.column(plan, position).collect())))
    }

    /// Each row's weight, and its group's number in sorted order.
    pub fn weights_and_groups(&mut self) -> (Option<Vec<f64>>, Option<Vec<u32>>) {
        let Pass { plan, whole, roles, .. } = &mut self.pass;
        let weights = roles.weight.map(|_| whole.column(plan, plan.n_features + 1).collect());
        let last = plan.columns.len() - 1;
        let groups = roles.group.map(|_| {
            let (_, codes) = categories(std::mem::take(&mut whole.tallies[last]), None);
            whole.column(plan, last).map(|code| codes[code as usize] as u32).collect()
        });
        (weights, groups)
    }

    /// Each row's number in the table, if any row was dropped.
    pub fn row_numbers(&self) -> Option<Vec<u32>> {
        let whole = &self.pass.whole;
        let number = |row| (row + whole.unlabelled.partition_point(|&kept| kept <= row)) as u32;
        (!whole.unlabelled.is_empty()).then(|| (0..whole.n_rows).map(number).collect())
    }

    /// Makes the id columns all zeros, so that every feature keeps its position.
    pub fn blank_ids(&mut self) {
        for &position in &self.ids {
            self.pass.whole.column_mut(&self.pass.plan, position).for_each(|cell| *cell = 0.0);
            self.features[position].kind = FeatureKind::Numeric;
        }
    }

    pub fn remove_ids(&mut self) {
        if self.ids.is_empty() {
            return;
        }
        let is_kept: Vec<bool> =
            (0..self.features.len()).map(|position| !self.ids.contains(&position)).collect();
        let mut turns = is_kept.iter().cycle();
        self.features.retain(|_| turns.next() == Some(&true));
        self.pass.whole.features.retain(|_| turns.next() == Some(&true));
    }

    pub fn take_rows(&mut self) -> Array2<f64> {
        let mut cells = std::mem::take(&mut self.pass.whole.features);
        cells.shrink_to_fit();
        Array2::from_shape_vec((self.pass.whole.n_rows, self.features.len()), cells)
            .expect("a cell per row and feature")
    }
}

impl Job<'_> {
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

/// A tally's sorted categories and each name's code. A name that a model `knows` takes the model's spelling.
fn categories(tally: Tally, knows: Option<&[String]>) -> (Vec<String>, Vec<f64>) {
    let names = tally.names.into_keys();
    let Some((known, codes)) = knows.map(|known| (known, Codes::new(known))) else {
        return infer::categories(names.collect(), None);
    };
    let mut respelled = indexmap::IndexSet::<String>::new();
    let respell = |name: String| codes.of_text(&name).map_or(name, |code| known[code as usize].clone());
    let positions: Vec<usize> = names.map(|name| respelled.insert_full(respell(name)).0).collect();
    let (categories, codes) = infer::categories(respelled.into_iter().collect(), None);
    (categories, positions.into_iter().map(|at| codes[at]).collect())
}
