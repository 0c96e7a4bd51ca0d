//! Score against cost, one point per learner.

use super::axis::{Panel, Scale};
use super::canvas::{Anchor, Canvas, Label, MARGIN, colour};

/// A learner's place in the figure.
pub struct Point<'a> {
    pub learner: &'a str,
    pub series: usize,
    pub cost: f64,
    pub score: f64,
}

/// Names stand in a column beside the panel, in the order of their points, so that they never collide.
pub fn tradeoff(mut points: Vec<Point<'_>>, score_title: &str, cost_title: &str) -> String {
    points.sort_by(|a, b| b.score.total_cmp(&a.score));
    let labels: Vec<Label> = points.iter().map(|point| Label::wrapped(point.learner, 24)).collect();
    let mut room: f64 = labels.iter().map(|label| label.height + 4.0).sum();
    let costs = Scale::logarithmic(points.iter().map(|point| point.cost));
    let scores = Scale::linear(points.iter().map(|point| point.score), 6);
    let mut canvas = Canvas::default();
    let size = (280.0, room.max(260.0));
    let panel = Panel::with_y_axis(&mut canvas, (MARGIN, 2.0 * MARGIN), size, &scores, score_title);
    let (right, bottom) = panel.x_axis(&mut canvas, &costs, cost_title);

    let position = |point: &Point<'_>| (panel.x(costs.share(point.cost)), panel.y(scores.share(point.score)));
    let column = panel.x(1.0) + 34.0;
    let mut free = MARGIN;
    for (point, label) in points.iter().zip(&labels) {
        let (x, y) = position(point);
        let height = label.height + 4.0;
        let top = (y - height / 2.0).min(panel.y(0.0) + 4.0 - room).max(free);
        (free, room) = (top + height, room - height);
        let centre = top + height / 2.0;
        canvas.line(&[(x, y), (panel.x(1.0) + 4.0, y), (column - 4.0, centre)], colour(point.series), 0.5);

        canvas.label((column, centre), Anchor::Start, label);
    }
    points.iter().for_each(|point| canvas.marker(position(point), point.series));
    let right = right.max(column + Label::widest(&labels));
    canvas.finish(&format!("{score_title} against {}", cost_title.to_lowercase()), (right, bottom))
}
