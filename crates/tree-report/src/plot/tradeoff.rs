//! Score against cost: a point per learner, or a curve through its sizes.

use super::axis::{Panel, Scale, off_the_scale};
use super::canvas::{Anchor, Canvas, Drawing, Label, MARGIN, Position, colour};

/// The least distance between the centres of two markers.
const CLEARANCE: f64 = 10.0;

/// A learner's place in the figure.
pub struct Series<'a> {
    pub learner: &'a str,
    /// Which colour and symbol it has.
    pub style: usize,
    /// Cost and score, by rising cost. There is at least one point, and costs are positive.
    pub points: Vec<Position>,
}

pub struct Tradeoff<'a> {
    pub title: String,
    pub series: Vec<Series<'a>>,
    /// The style of the baseline.
    pub baseline: Option<usize>,
    /// The style of the control, whose curve is bold.
    pub control: Option<usize>,
    pub score_title: String,
    pub cost_title: &'a str,
    /// The costs to mark on the axis, if not round ones.
    pub ticks: Vec<usize>,
    pub caption: String,
}

impl Series<'_> {
    fn last(&self) -> Position {
        self.points[self.points.len() - 1]
    }
}

impl Tradeoff<'_> {
    /// Names stand in a column beside the panel, in the order of their last points, so that they never collide.
    pub fn draw(mut self) -> Drawing {
        // The scales, and the panel, which is as tall as the names need.
        self.series.sort_by(|a, b| b.last().1.total_cmp(&a.last().1));
        let values: Vec<Vec<f64>> =
            self.series.iter().map(|own| own.points.iter().map(|at| at.1).collect()).collect();
        let by_style: Vec<_> =
            self.series.iter().zip(&values).map(|(own, values)| (own.style, &values[..])).collect();
        let scores = Scale::of_scores(&by_style, self.baseline, if self.ticks.is_empty() { 6 } else { 10 });
        let is_drawn = |own: &Series<'_>| scores.covers(own.last().1);
        let drawn = || self.series.iter().filter(|own| is_drawn(own));
        let costs = Scale::logarithmic(drawn().flat_map(|own| &own.points).map(|at| at.0));
        let has_only_ticks =
            drawn().flat_map(|own| &own.points).all(|at| self.ticks.contains(&(at.0 as usize)));
        let costs = if has_only_ticks { costs.with_ticks(&self.ticks) } else { costs };
        let label = |own: &Series<'_>| match is_drawn(own) {
            true => Label::wrapped(own.learner, 24),
            false => Label::wrapped(&format!("{}: {}", own.learner, off_the_scale(own.last().1)), 18),
        };
        let labels: Vec<Label> = self.series.iter().map(label).collect();
        let mut room: f64 = labels.iter().map(|label| label.height + 4.0).sum();
        let mut canvas = Canvas::default();
        let size = if self.ticks.is_empty() { (280.0, room.max(260.0)) } else { (480.0, room.max(380.0)) };
        let panel = Panel::with_y_axis(&mut canvas, (MARGIN, 2.0 * MARGIN), size, &scores, &self.score_title);
        let (right, bottom) = panel.x_axis(&mut canvas, &costs, self.cost_title);

        // Each learner's curve, and the line that leads to its name.
        let column = panel.x(1.0) + 46.0;
        let (mut free, mut markers) = (MARGIN, Vec::new());
        for (own, label) in self.series.iter().zip(&labels) {
            let place =
                |&(cost, score): &Position| (panel.x(costs.share(cost)), panel.y(scores.share(score)));
            let (y, height) = (place(&own.last()).1, label.height + 4.0);
            let top = (y - height / 2.0).min(panel.y(0.0) + 4.0 - room).max(free);
            (free, room) = (top + height, room - height);
            let centre = top + height / 2.0;
            canvas.label((column, centre), Anchor::Start, label);
            if is_drawn(own) {
                let points: Vec<Position> =
                    own.points.iter().map(|at| clear_place(place(at), &markers, panel)).collect();
                let end = points[points.len() - 1];
                canvas.line(&[end, (panel.x(1.0) + 4.0, y), (column - 16.0, centre)], colour(own.style), 0.4);
                match points.len() {
                    1 => {}
                    _ if self.control == Some(own.style) => canvas.bold_curve(&points, own.style),
                    _ => canvas.curve(&points, own.style),
                }
                canvas.marker((column - 10.0, centre), own.style);
                markers.extend(points.into_iter().map(|point| (point, own.style)));
            }
        }
        markers.into_iter().for_each(|(point, style)| canvas.marker(point, style));

        let caption = format!("{} Markers that would overlap are moved sideways.", self.caption);
        let corner = canvas.paragraph((right.max(column + Label::widest(&labels)), bottom), &caption);
        canvas.finish(&self.title, corner)
    }
}

/// The nearest place in the panel, at the same height, that hides none of `markers`.
fn clear_place((x, y): Position, markers: &[(Position, usize)], panel: Panel) -> Position {
    let is_clear = |x: &f64| {
        (panel.x(0.0)..=panel.x(1.0)).contains(x)
            && markers.iter().all(|(at, _)| (at.0 - x).hypot(at.1 - y) >= CLEARANCE)
    };
    let mut candidates =
        (0..panel.width as u32).flat_map(|shift| [x + f64::from(shift), x - f64::from(shift)]);
    (candidates.find(is_clear).unwrap_or(x), y)
}
