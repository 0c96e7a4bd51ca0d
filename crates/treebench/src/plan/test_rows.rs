//! Test rows that come in a table of their own.

use ndarray::{Axis, concatenate};
use tree_core::data::{Target, sort_classes};
use tree_core::{Dataset, Error, Learner, Preset, Result, Schema};
use tree_io::{Loaded, ReadOptions};

use crate::{Located, Majority, Mean};

/// Reads `test` as a model of `train` would, and adds its rows after the training rows. Returns their number.
pub(super) fn append(train: &mut Loaded, test: Located) -> Result<usize> {
    // The baseline is the cheapest model that knows the columns, and how they were read.
    let model = match train.dataset.schema().is_regression() {
        true => Mean::preset(Preset::Default).fit_dataset(&train.dataset)?,
        false => Majority::preset(Preset::Default).fit_dataset(&train.dataset)?,
    };
    let options = ReadOptions { group: None, ..test.options };
    let loaded = tree_io::read_labelled(&test.source, &train.conventions.clone().attach(model), &options)?;
    train.notices.extend(test.notices.into_iter().chain(loaded.notices));
    train.dataset = joined(&train.dataset, &loaded.dataset).map_err(|error| error.at(&test.source))?;
    if let Some(groups) = &mut train.groups {
        groups.resize(train.dataset.n_rows(), groups.iter().max().map_or(0, |last| last + 1));
    }
    Ok(loaded.dataset.n_rows())
}

/// The rows of both, with the columns of `train` and the classes of either. Each row keeps its number.
fn joined(train: &Dataset, test: &Dataset) -> Result<Dataset> {
    let (both, mut classes) = ([train, test], train.schema().classes.clone());
    classes.extend(
        test.schema().classes.iter().filter(|class| !train.schema().classes.contains(class)).cloned(),
    );
    sort_classes(&mut classes);
    let target = match (train.target(), test.target()) {
        (Target::Numbers(first), Target::Numbers(second)) => Target::Numbers([&first[..], second].concat()),
        _ => {
            let position =
                |name: &String| classes.iter().position(|own| own == name).unwrap_or_default() as u32;
            let labels = |data: &Dataset| {
                let positions: Vec<u32> = data.schema().classes.iter().map(position).collect();
                data.labels().iter().map(|&label| positions[label as usize]).collect::<Vec<_>>()
            };
            Target::Classes(both.map(labels).concat())
        }
    };
    let rows = concatenate(Axis(0), &[train.rows(), test.rows_for(train.schema())?.view()]);
    let weights = |data: &Dataset| data.weights().map_or_else(|| vec![1.0; data.n_rows()], <[f64]>::to_vec);
    let numbers = both.into_iter().flat_map(|data| (0..data.n_rows()).map(|row| data.row_number(row)));
    Dataset::with_target(
        Schema { classes, ..train.schema().clone() },
        rows.map_err(|cause| Error::data(cause.to_string()))?,
        target,
        train.weights().or(test.weights()).map(|_| both.map(weights).concat()),
    )?
    .with_row_numbers(numbers.collect())
}
