//! The original knows only 32-bit integers, and tests them for equality.

use tree_core::data::Columns;
use tree_core::tree::{Condition, Test, Values};
use tree_core::{Error, Result};

/// The number as a 32-bit integer, if it is one.
pub(crate) fn integer(number: f64) -> Option<i32> {
    (f64::from(number as i32) == number).then_some(number as i32)
}

/// The column and value of a test of the original's kind.
pub(crate) fn equality(test: &Test) -> Option<(u32, i32)> {
    match *test {
        Test::If(Condition { feature, values: Values::Equal(value), missing: false }) => {
            Some((feature as u32, integer(value)?))
        }
        _ => None,
    }
}

/// Refuses columns that hold anything else.
pub(crate) fn check_columns(columns: &Columns) -> Result<()> {
    for (at, feature) in columns.features().iter().enumerate() {
        let column = columns.get(at);
        let found = match column.values().iter().find(|&&value| integer(value).is_none()) {
            Some(value) => format!("holds {value:?}"),
            None if column.has_missing() => "has missing values".to_owned(),
            None => continue,
        };
        return Err(Error::data(format!(
            "column {:?} {found}, but isodendron with numeric=codes takes only 32-bit integers; \
             use numeric=bins or preset=default",
            feature.name
        )));
    }
    Ok(())
}
