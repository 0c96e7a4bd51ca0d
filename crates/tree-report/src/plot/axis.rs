//! Scales with round ticks, and the frame of a panel.

use super::canvas::{Anchor, Canvas, FAINT, GREY, LINE, Label, Position};
use crate::text::number;

/// Maps values to the stretch from 0 to 1.
pub struct Scale {
    range: [f64; 2],
    logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    /// Covers `values` with about `steps` round steps.
    pub fn linear(values: impl IntoIterator<Item = f64>, steps: usize) -> Self {
        let [low, high] = extent(values).unwrap_or([0.0, 1.0]);
        let span = (high - low).max(high.abs() * 1e-3).max(f64::MIN_POSITIVE);
        let span = if high == 0.0 && low == 0.0 { 1.0 } else { span };
        let power = (span / steps as f64).log10().floor();
        let fits = |step: &f64| span / step <= steps as f64 + 1e-9;
        let unit = 10f64.powf(power);
        let step = [1.0, 2.0, 5.0].map(|factor| factor * unit).into_iter().find(fits).unwrap_or(10.0 * unit);
        let last = (high / step - 1e-9).ceil() as i64;
        let first = ((low / step + 1e-9).floor() as i64).min(last - 1);
        let ticks = (first..=last).map(|index| tick(index as f64 * step, step)).collect();
        Self { range: [first as f64 * step, last as f64 * step], logarithmic: false, ticks }
    }

    /// Covers each learner's scores. A distant `baseline` is left off, as it would squeeze the others
    /// together.
    pub fn of_scores(scores: &[(usize, &[f64])], baseline: Option<usize>, steps: usize) -> Self {
        let without = |left_off| {
            let kept = scores.iter().filter(|learner| Some(learner.0) != left_off);
            Self::linear(kept.flat_map(|learner| learner.1).copied(), steps)
        };
        let [all, others] = [None, baseline].map(without);
        let span = |scale: &Self| scale.range[1] - scale.range[0];
        let is_off = |learner: &(usize, &[f64])| {
            Some(learner.0) == baseline && !learner.1.iter().any(|&score| others.covers(score))
        };
        let scored = scores.iter().filter(|learner| !learner.1.is_empty()).count();
        if scored > 2 && scores.iter().any(is_off) && span(&all) > 2.0 * span(&others) { others } else { all }
    }

    /// Covers positive `values`, with ticks at powers of ten and, if there is room, at 2 and 5 times those.
    pub fn logarithmic(values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = extent(values.into_iter().map(f64::log10)).unwrap_or([0.0, 1.0]);
        let range = [low - 0.1, high + 0.1];
        let factors: &[f64] = if high - low < 1.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (low.floor() as i32 - 1..=high.ceil() as i32).step_by((high - low) as usize / 6 + 1);
        let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)));
        let ticks = values.filter(|value| (low - 0.3..=high + 0.3).contains(&value.log10()));
        let ticks: Vec<(f64, String)> = ticks.map(|value| tick(value, value)).collect();
        let range = extent(ticks.iter().map(|tick| tick.0.log10()).chain(range)).unwrap_or(range);
        Self { range, logarithmic: true, ticks }
    }

    /// The same scale with ticks at `values` alone, less those that would crowd a neighbour.
    pub fn with_ticks(self, values: &[usize]) -> Self {
        let mut ticks: Vec<(f64, String)> = values.iter().map(|&value| tick(value as f64, 1.0)).collect();
        ticks.dedup_by(|next, kept| self.share(next.0) - self.share(kept.0) < 0.07);
        Self { ticks, ..self }
    }

    /// The values at its two ends.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// Exactly the ranks from 1 to `count`.
    pub fn ranks(count: usize) -> Self {
        let ticks = (1..=count).step_by(count.div_ceil(15)).map(|rank| tick(rank as f64, 1.0)).collect();
        Self { range: [1.0, count as f64], logarithmic: false, ticks }
    }

    pub fn reversed(self) -> Self {
        Self { range: [self.range[1], self.range[0]], ..self }
    }

    /// Whether `value` lies on a linear scale.
    pub fn covers(&self, value: f64) -> bool {
        let slack = 1e-9 * (self.range[1] - self.range[0]);
        (self.range[0] - slack..=self.range[1] + slack).contains(&value)
    }

    pub fn share(&self, value: f64) -> f64 {
        let value = if self.logarithmic { value.log10() } else { value };
        ((value - self.range[0]) / (self.range[1] - self.range[0])).clamp(0.0, 1.0)
    }

    /// Each tick's share and text.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, &str)> {
        self.ticks.iter().map(|(value, text)| (self.share(*value), text.as_str()))
    }

    /// The width of the longest tick text.
    pub fn tick_width(&self) -> f64 {
        self.ticks().map(|(_, text)| Label::new(text).width).fold(0.0, f64::max)
    }
}

/// Stands in for a score that is not drawn.
pub fn off_the_scale(score: f64) -> String {
    format!("{}, off the scale", number(score, score))
}

fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// `value` with as many decimals as `step` has.
fn tick(value: f64, step: f64) -> (f64, String) {
    let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    let is_plain = decimals < 6 && value.abs() < 1e6;
    (value, if is_plain { format!("{value:.decimals$}") } else { format!("{:e}", value as f32) })
}

/// The rectangle in which data is drawn.
#[derive(Clone, Copy)]
pub struct Panel {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Panel {
    /// A panel of `size` whose vertical axis, with its title, starts at `corner`.
    pub fn with_y_axis(
        canvas: &mut Canvas,
        corner: Position,
        size: Position,
        scale: &Scale,
        title: &str,
    ) -> Self {
        let title = Label::new(title);
        let left = corner.0 + title.height + scale.tick_width() + 12.0;
        let panel = Self { left, top: corner.1, width: size.0, height: size.1 };
        canvas.upright((corner.0 + title.height / 2.0, panel.y(0.5)), &title);
        panel.y_grid(canvas, scale);
        for (share, text) in scale.ticks() {
            canvas.text((left - 7.0, panel.y(share)), Anchor::End, text);
        }
        panel
    }

    pub fn y_grid(self, canvas: &mut Canvas, scale: &Scale) {
        for (share, _) in scale.ticks() {
            canvas.line(&[(self.left, self.y(share)), (self.x(1.0), self.y(share))], FAINT, 1.0);
        }
    }

    /// Draws the horizontal axis, and returns the lower right corner of what it covers.
    pub fn x_axis(self, canvas: &mut Canvas, scale: &Scale, title: &str) -> Position {
        let bottom = self.y(0.0);
        for (share, text) in scale.ticks() {
            canvas.line(&[(self.x(share), self.top), (self.x(share), bottom + 4.0)], FAINT, 1.0);
            canvas.text((self.x(share), bottom + LINE), Anchor::Middle, text);
        }
        canvas.line(&[(self.left, bottom), (self.x(1.0), bottom)], GREY, 1.0);
        let title = Label::wrapped(title, self.width as usize * 2 / 11);
        canvas.label((self.x(0.5), bottom + 26.0 + title.height / 2.0), Anchor::Middle, &title);
        let overhang = (scale.tick_width() / 2.0).max((title.width - self.width) / 2.0);
        (self.x(1.0) + overhang, bottom + 26.0 + title.height)
    }

    pub fn x(self, share: f64) -> f64 {
        self.left + share * self.width
    }

    pub fn y(self, share: f64) -> f64 {
        self.top + (1.0 - share) * self.height
    }
}

/// Stacks `labels` from `top` down, each at least `least` high. Returns their centres and the bottom.
pub fn stack(labels: &[Label], top: f64, least: f64) -> (Vec<f64>, f64) {
    let mut bottom = top;
    let place = |label: &Label| {
        let height = least.max(label.height + 6.0);
        bottom += height;
        bottom - height / 2.0
    };
    (labels.iter().map(place).collect(), bottom)
}
