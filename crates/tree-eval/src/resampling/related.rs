//! Giving rows the groups or times that every later division respects.

use ndarray::Axis;
use tree_core::params::suggestion;
use tree_core::{Dataset, Error, Result, Schema};
use tree_io::ReadOptions;

use super::copies::copy_groups;
use super::scheme::Resampling;

impl Resampling {
    /// `options`, set to read the column of groups or times.
    pub fn read_options(&self, mut options: ReadOptions) -> ReadOptions {
        options.group = self.group.clone();
        // A running number makes a good time, and would be left out as an id.
        options.keep.extend(self.time.clone());
        options
    }

    /// `data` with each row's time or group, which folds, tuning and a learner's own validation then respect.
    /// `groups` are those that were read with it.
    pub fn relate_rows(&self, mut data: Dataset, groups: Option<Vec<u32>>) -> Result<Dataset> {
        self.check()?;
        if let Some(column) = &self.time {
            data = with_time_column(&data, column)?;
        }
        if let Some(groups) = groups.or_else(|| self.group_copies.then(|| copy_groups(&data))) {
            data = data.with_groups(groups)?;
        } else if self.group.is_some() && data.groups().is_none() {
            return Err(Error::data("grouped folds need one group per row"));
        }
        Ok(data)
    }
}

/// `data` with the feature `name` taken out, to be each row's time.
fn with_time_column(data: &Dataset, name: &str) -> Result<Dataset> {
    let mut features = data.schema().features.clone();
    let exact = features.iter().position(|own| own.name == name);
    let at = exact
        .or_else(|| features.iter().position(|own| own.name.eq_ignore_ascii_case(name)))
        .ok_or_else(|| {
            let hint = suggestion(name, features.iter().map(|own| &*own.name));
            Error::usage(format!("the time must be one of the features, and none is named {name:?}{hint}"))
        })?;
    if features.remove(at).is_categorical() {
        return Err(Error::data(format!(
            "column {name:?} holds text, which has no order; give times as numbers or dates"
        )));
    }
    let others: Vec<usize> = (0..=features.len()).filter(|&column| column != at).collect();
    let (schema, rows) = (Schema { features, ..data.schema().clone() }, data.rows().select(Axis(1), &others));
    Dataset::with_target(schema, rows, data.target().clone(), data.weights().map(<[f64]>::to_vec))?
        .with_row_numbers((0..data.n_rows()).map(|row| data.row_number(row)).collect())?
        .with_times(data.rows().column(at).to_vec())
}
