//! One data set: the spread over folds, ROC curves and calibration curves.

use super::axis::{Panel, Scale, off_the_scale, stack};
use super::canvas::{Anchor, Canvas, GREY, Label, MARGIN, Position};
use crate::diagnostics::Diagnostics;
use crate::text::capitalised;
use crate::{Cell, ScoreTable};

const SIDE: f64 = 210.0;
const TOP: f64 = 2.0 * MARGIN;

/// The first panel's rows are also the legend of the curves. `diagnostics` has an entry per learner.
pub fn dataset(
    scores: &ScoreTable,
    set: usize,
    diagnostics: &[Diagnostics],
    baseline: Option<usize>,
) -> String {
    let cells = &scores.cells[set];
    let labels: Vec<Label> = scores.learners.iter().map(|learner| Label::new(learner)).collect();
    let (rows, bottom) = stack(&labels, TOP, SIDE / labels.len() as f64);
    let key = MARGIN + Label::widest(&labels) + 6.0;
    let panel = Panel { left: key + 38.0, top: TOP, width: SIDE, height: bottom - TOP };
    let scale = Scale::of_scores(&cells.iter().map(Cell::folds).enumerate().collect::<Vec<_>>(), baseline, 4);
    let mut canvas = Canvas::default();
    let title = format!("{} per fold", capitalised(scores.title()));
    let mut corner = panel.x_axis(&mut canvas, &scale, &title);
    for (series, (cell, y)) in cells.iter().zip(rows).enumerate() {
        canvas.label((key - 6.0, y), Anchor::End, &labels[series]);
        canvas.curve(&[(key, y), (key + 28.0, y)], series);
        canvas.marker((key + 14.0, y), series);
        let Some(mean) = cell.mean().filter(|&mean| scale.covers(mean)) else {
            let text = cell.mean().map_or_else(|| cell.text(0.0), off_the_scale);
            canvas.text((panel.x(0.5), y), Anchor::Middle, &text);
            continue;
        };
        // Each fold has its own height, so that equal scores do not hide each other.
        let height = |fold: usize| y - 7.0 + 14.0 * (fold as f64 + 0.5) / cell.folds().len() as f64;
        let x = |score: f64| panel.x(scale.share(score));
        canvas.dots(cell.folds().iter().enumerate().map(|(fold, &score)| (x(score), height(fold))), series);
        canvas.marker((x(mean), y), series);
    }
    if diagnostics.iter().any(|learner| !learner.roc.is_empty()) {
        let titles = ["False positive rate", "True positive rate"];
        corner = curves(&mut canvas, corner, titles, diagnostics.iter().map(|learner| &learner.roc), false);
        let titles = ["Predicted probability", "Observed frequency"];
        corner =
            curves(&mut canvas, corner, titles, diagnostics.iter().map(|learner| &learner.calibration), true);
    }
    canvas.finish(&scores.datasets[set], corner)
}

/// Adds a unit square with a curve per learner to the right of `corner`, and returns the new corner.
fn curves<'a>(
    canvas: &mut Canvas,
    corner: Position,
    [x_title, y_title]: [&str; 2],
    curves: impl Iterator<Item = &'a Vec<Position>>,
    marked: bool,
) -> Position {
    let unit = Scale::linear([0.0, 1.0], 5);
    let panel = Panel::with_y_axis(canvas, (corner.0 + 12.0, TOP), (SIDE, SIDE), &unit, y_title);
    let (right, bottom) = panel.x_axis(canvas, &unit, x_title);
    let place = |&(x, y): &Position| (panel.x(x), panel.y(y));
    canvas.line(&[(0.0, 0.0), (1.0, 1.0)].each_ref().map(place), GREY, 0.6);
    for (series, curve) in curves.enumerate().filter(|(_, curve)| !curve.is_empty()) {
        let points: Vec<Position> = curve.iter().map(place).collect();
        canvas.curve(&points, series);
        points.iter().filter(|_| marked).for_each(|&point| canvas.marker(point, series));
    }
    (right, bottom.max(corner.1))
}
