//! Refitting one node at a time with the rest of the tree held fixed, as in tree alternating optimisation
//! (Carreira-Perpiñán and Tavallali, NeurIPS 2018). It also moves cuts off the edges of the search's bins.

use super::draft::Draft;
use crate::data::{Code, Column, FEW_CATEGORIES, cut_between};
use crate::tree::{Condition, NodeId, Test, Values};
use crate::{Result, with_codes};

/// A test is replaced only if that gains more than this, in rows.
const LEAST_GAIN: f64 = 1e-6;
const PASSES: usize = 2;

pub(super) fn refit(draft: &mut Draft<'_>) -> Result<()> {
    let mut totals = Vec::new();
    for _ in 0..PASSES {
        if !draft.revise_tests(|draft, at, test, rows| better_cut(draft, at, test, rows, &mut totals))? {
            break;
        }
    }
    Ok(())
}

/// The test on any column that sends most rows to the subtree that suits them, if it beats `test`.
fn better_cut(
    draft: &Draft<'_>,
    at: NodeId,
    test: &Test,
    rows: &[u32],
    totals: &mut Vec<f64>,
) -> Option<Test> {
    let columns = &draft.lesson.columns;
    let preferences: Vec<f64> = rows.iter().map(|&row| draft.preference(at, row)).collect();
    let is_first = |row: u32| test.branch(|feature| columns.get(feature).value(row as usize)) == Some(0);
    let present: f64 =
        rows.iter().zip(&preferences).filter(|(row, _)| is_first(**row)).map(|(_, own)| own).sum();
    let (mut to_beat, mut best) = (present + LEAST_GAIN, None);
    // Many categories could follow the rows one by one, and are left to the search, which charges for that.
    let is_free = |&feature: &usize| {
        !columns.is_categorical(feature) || columns.get(feature).values().len() <= FEW_CATEGORIES
    };
    for feature in (0..columns.n_features()).filter(is_free) {
        let column = columns.get(feature);
        totals.clear();
        totals.resize(column.values().len() + 1, 0.0);
        with_codes!(column.codes(), codes => for (&row, own) in rows.iter().zip(&preferences) {
            totals[codes[row as usize].widen() as usize] += own;
        });
        let found = if columns.is_categorical(feature) {
            best_group(column, totals)
        } else {
            best_cut(column, totals)
        };
        if let Some((gain, values)) = found.filter(|found| found.0 > to_beat) {
            (to_beat, best) = (gain + LEAST_GAIN, Some((feature, values, totals[totals.len() - 1])));
        }
    }
    let (feature, values, of_missing) = best?;
    let mut condition = Condition { feature, values, missing: of_missing > 0.0 };
    // If the node has no missing values, later ones take the heavier side.
    if of_missing == 0.0 {
        let holds = |row: u32| condition.holds(columns.get(feature).value(row as usize));
        let lead = |&row: &u32| draft.lesson.weights[row as usize] * if holds(row) { 1.0 } else { -1.0 };
        condition.missing = rows.iter().map(lead).sum::<f64>() > 0.0;
    }
    Some(Test::If(condition))
}

/// The categories whose `totals` are positive, and the sum of those.
fn best_group(column: &Column, totals: &[f64]) -> Option<(f64, Values)> {
    let listed = column.values().iter().zip(totals).filter(|(_, total)| **total > 0.0);
    let listed: Vec<u32> = listed.map(|(&category, _)| category as u32).collect();
    (!listed.is_empty()).then(|| (totals.iter().map(|total| total.max(0.0)).sum(), Values::OneOf(listed)))
}

/// The greatest sum of the codes' `totals` up to a threshold, with the missing values' if that is positive.
fn best_cut(column: &Column, totals: &[f64]) -> Option<(f64, Values)> {
    let (values, of_missing) = (column.values(), totals[totals.len() - 1]);
    let (mut sum, mut best) = (0.0, (f64::NEG_INFINITY, 0));
    for (code, total) in totals[..values.len().checked_sub(1).filter(|&cuts| cuts > 0)?].iter().enumerate() {
        sum += total;
        if sum > best.0 {
            best = (sum, code);
        }
    }
    let threshold = cut_between(values[best.1], values[best.1 + 1]);
    Some((best.0 + of_missing.max(0.0), Values::Range { above: None, at_most: Some(threshold) }))
}
