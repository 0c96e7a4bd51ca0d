//! Score against cost, one point per learner.

use super::axis::{Panel, Scale, off_the_scale};
use super::canvas::{Anchor, Canvas, Label, MARGIN, colour};

/// A learner's place in the figure.
pub struct Point<'a> {
    pub learner: &'a str,
    pub series: usize,
    pub cost: f64,
    pub score: f64,
}

/// Names stand in a column beside the panel, in the order of their points, so that they never collide.
pub fn tradeoff(
    mut points: Vec<Point<'_>>,
    baseline: Option<usize>,
    score_title: &str,
    cost_title: &str,
) -> String {
    points.sort_by(|a, b| b.score.total_cmp(&a.score));
    let scores: Vec<_> =
        points.iter().map(|point| (point.series, std::slice::from_ref(&point.score))).collect();
    let scores = Scale::of_scores(&scores, baseline, 6);
    let is_drawn = |point: &&Point<'_>| scores.covers(point.score);
    let costs = Scale::logarithmic(points.iter().filter(is_drawn).map(|point| point.cost));
    let label = |point: &Point<'_>| match is_drawn(&point) {
        true => Label::wrapped(point.learner, 24),
        false => Label::wrapped(&format!("{}: {}", point.learner, off_the_scale(point.score)), 18),
    };
    let labels: Vec<Label> = points.iter().map(label).collect();
    let mut room: f64 = labels.iter().map(|label| label.height + 4.0).sum();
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
        if is_drawn(&point) {
            canvas.line(
                &[(x, y), (panel.x(1.0) + 4.0, y), (column - 4.0, centre)],
                colour(point.series),
                0.5,
            );
        }

        canvas.label((column, centre), Anchor::Start, label);
    }
    points.iter().filter(is_drawn).for_each(|point| canvas.marker(position(point), point.series));
    let right = right.max(column + Label::widest(&labels));
    canvas.finish(&format!("{score_title} against {}", cost_title.to_lowercase()), (right, bottom))
}
