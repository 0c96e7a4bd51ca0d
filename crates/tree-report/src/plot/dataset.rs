//! One data set: the spread over folds, and what each learner's predictions show.

use super::axis::{Panel, Scale, off_the_scale, stack};
use super::canvas::{Anchor, Canvas, Drawing, GREY, Label, MARGIN, Position, colour};
use crate::diagnostics::Diagnostics;
use crate::score_table::{Cell, ScoreTable};
use crate::text::capitalised;

const SIDE: f64 = 210.0;
/// The side of a panel that holds one learner.
const SMALL_SIDE: f64 = 124.0;
/// Such panels fill rows of this width.
const ROW_WIDTH: f64 = 1000.0;

/// `diagnostics` has an entry per learner, or none. `caption` stands above, and `note` below.
pub fn dataset(
    scores: &ScoreTable,
    set: usize,
    diagnostics: &[Diagnostics],
    caption: &str,
    note: &str,
) -> Drawing {
    let mut canvas = Canvas::default();
    let heading = canvas.paragraph((if diagnostics.is_empty() { 500.0 } else { ROW_WIDTH }, 0.0), caption);
    let top = heading.1 + 2.0 * MARGIN;
    let mut corner = spread(&mut canvas, top, scores, set);
    let each =
        |pick: fn(&Diagnostics) -> &Vec<Position>| diagnostics.iter().map(pick).cloned().collect::<Vec<_>>();
    // The baseline's predictions never vary, so it gets no panel of its own.
    let but_baseline = |mut points: Vec<Vec<Position>>| {
        if let Some(own) = scores.baseline.and_then(|at| points.get_mut(at)) {
            own.clear();
        }
        points
    };
    let unit = Scale::linear([0.0, 1.0], 2);
    if diagnostics.iter().any(|learner| !learner.roc.is_empty()) {
        let (roc, precision) = (each(|own| &own.roc), each(|own| &own.precision_recall));
        corner =
            overlaid(&mut canvas, top, corner, ["False positive rate", "True positive rate"], &roc, true);
        corner = overlaid(&mut canvas, top, corner, ["Recall", "Precision"], &precision, false);
    }
    let calibration = Multiples {
        titles: ["Predicted probability", "Observed frequency"],
        scales: [&unit, &unit],
        reference: [(0.0, 0.0), (1.0, 1.0)],
        is_joined: true,
    };
    corner =
        calibration.draw(&mut canvas, corner, &scores.learners, &but_baseline(each(|own| &own.calibration)));
    corner =
        values_and_residuals(&mut canvas, corner, &scores.learners, &but_baseline(each(|own| &own.values)));
    corner = canvas.paragraph((corner.0.max(heading.0 - MARGIN), corner.1), note);
    canvas.finish(caption, (corner.0.max(heading.0), corner.1))
}

/// Each fold's score, a row per learner. The rows are also the legend of the curves.
fn spread(canvas: &mut Canvas, top: f64, scores: &ScoreTable, set: usize) -> Position {
    let cells = &scores.cells[set];
    let labels: Vec<Label> = scores.learners.iter().map(|learner| Label::new(learner)).collect();
    let (rows, bottom) = stack(&labels, top, SIDE / labels.len() as f64);
    let key = MARGIN + Label::widest(&labels) + 6.0;
    let panel = Panel { left: key + 38.0, top, width: SIDE, height: bottom - top };
    let folds: Vec<_> = cells.iter().map(Cell::folds).enumerate().collect();
    let scale = Scale::of_scores(&folds, scores.baseline, 4);
    let corner = panel.x_axis(canvas, &scale, &format!("{} per fold", capitalised(scores.title())));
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
        let dots = cell.folds().iter().enumerate().map(|(fold, &score)| (x(score), height(fold)));
        canvas.dots(dots, colour(series), 5.0);
        canvas.marker((x(mean), y), series);
    }
    corner
}

/// Adds a unit square with a curve per learner to the right of `corner`, and returns the new corner.
fn overlaid(
    canvas: &mut Canvas,
    top: f64,
    corner: Position,
    [x_title, y_title]: [&str; 2],
    curves: &[Vec<Position>],
    has_diagonal: bool,
) -> Position {
    let unit = Scale::linear([0.0, 1.0], 5);
    let panel = Panel::with_y_axis(canvas, (corner.0 + 12.0, top), (SIDE, SIDE), &unit, y_title);
    let (right, bottom) = panel.x_axis(canvas, &unit, x_title);
    let place = |&(x, y): &Position| (panel.x(x), panel.y(y));
    if has_diagonal {
        canvas.line(&[(0.0, 0.0), (1.0, 1.0)].each_ref().map(place), GREY, 0.6);
    }
    for (series, curve) in curves.iter().enumerate().filter(|(_, curve)| !curve.is_empty()) {
        canvas.curve(&curve.iter().map(place).collect::<Vec<_>>(), series);
    }
    (right, bottom.max(corner.1))
}

/// Predicted against true values, and residuals against predicted ones, from each learner's (true, predicted).
fn values_and_residuals(
    canvas: &mut Canvas,
    corner: Position,
    learners: &[String],
    values: &[Vec<Position>],
) -> Position {
    let residual = |&(actual, predicted): &Position| (predicted, actual - predicted);
    let residuals: Vec<Vec<Position>> = values.iter().map(|own| own.iter().map(residual).collect()).collect();
    let scale = Scale::linear(values.iter().flatten().flat_map(|&(a, b)| [a, b]), 2);
    let errors = Scale::linear(residuals.iter().flatten().flat_map(|at| [at.1, -at.1]), 4);
    let ends = scale.range();
    let against_true = Multiples {
        titles: ["True value", "Predicted value"],
        scales: [&scale, &scale],
        reference: ends.map(|end| (end, end)),
        is_joined: false,
    };
    let against_predicted = Multiples {
        titles: ["Predicted value", "Residual"],
        scales: [&scale, &errors],
        reference: ends.map(|end| (end, 0.0)),
        is_joined: false,
    };
    let corner = against_true.draw(canvas, corner, learners, values);
    against_predicted.draw(canvas, corner, learners, &residuals)
}

/// A small panel per learner, all on the same scales.
struct Multiples<'a> {
    /// Horizontal, then vertical.
    titles: [&'a str; 2],
    scales: [&'a Scale; 2],
    /// The line on which a perfect learner's points would lie.
    reference: [Position; 2],
    is_joined: bool,
}

impl Multiples<'_> {
    /// Draws under `corner` the learners that have `points`, and returns the new corner.
    fn draw(
        &self,
        canvas: &mut Canvas,
        mut corner: Position,
        learners: &[String],
        points: &[Vec<Position>],
    ) -> Position {
        let [x, y] = self.scales;
        let pitch = SMALL_SIDE + x.tick_width().max(16.0) + 12.0;
        let shown: Vec<usize> = (0..points.len()).filter(|&series| !points[series].is_empty()).collect();
        for row in shown.chunks((ROW_WIDTH / pitch) as usize) {
            let names: Vec<Label> = row.iter().map(|&series| Label::wrapped(&learners[series], 18)).collect();
            let top = corner.1 + 3.0 * MARGIN + names.iter().map(|name| name.height).fold(0.0, f64::max);
            let first =
                Panel::with_y_axis(canvas, (MARGIN, top), (SMALL_SIDE, SMALL_SIDE), y, self.titles[1]);
            for (at, (&series, name)) in row.iter().zip(&names).enumerate() {
                let panel = Panel { left: first.left + pitch * at as f64, ..first };
                panel.y_grid(canvas, y);
                let (right, bottom) = panel.x_axis(canvas, x, self.titles[0]);
                corner = (corner.0.max(right).max(panel.x(0.5) + name.width / 2.0), bottom);
                canvas.label((panel.x(0.5), top - 6.0 - name.height / 2.0), Anchor::Middle, name);
                let place = |at: &Position| (panel.x(x.share(at.0)), panel.y(y.share(at.1)));
                canvas.line(&self.reference.each_ref().map(place), GREY, 1.0);
                let places: Vec<Position> = points[series].iter().map(place).collect();
                if self.is_joined {
                    canvas.line(&places, colour(series), 1.5);
                    places.into_iter().for_each(|at| canvas.marker(at, series));
                } else {
                    canvas.dots(places.into_iter(), colour(series), 3.0);
                }
            }
        }
        corner
    }
}
