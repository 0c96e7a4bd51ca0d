//! A bar chart of ratios.

use super::axis::{Panel, Scale, stack};
use super::canvas::{Anchor, Canvas, INK, Label, MARGIN, colour};
use crate::text::number;

/// An SVG chart of named positive ratios, as horizontal bars that start at 1 on a logarithmic axis.
pub fn ratio_chart(axis_title: &str, ratios: &[(String, f64)]) -> String {
    let labels: Vec<Label> = ratios.iter().map(|(name, _)| Label::wrapped(name, 48)).collect();
    let (rows, bottom) = stack(&labels, MARGIN, 22.0);
    let scale = Scale::logarithmic(ratios.iter().map(|bar| bar.1).chain([1.0]));
    let left = MARGIN + Label::widest(&labels) + 10.0;
    let panel = Panel { left, top: MARGIN, width: 420.0, height: bottom - MARGIN };
    let mut canvas = Canvas::default();
    let mut corner = panel.x_axis(&mut canvas, &scale, axis_title);
    let one = panel.x(scale.share(1.0));
    for ((&(_, ratio), label), y) in ratios.iter().zip(&labels).zip(rows) {
        let end = panel.x(scale.share(ratio));
        let value = Label::new(&format!(
            "{}×",
            if ratio < 1.0 { number(ratio, ratio) } else { format!("{ratio:.1}") }
        ));
        canvas.label((left - 10.0, y), Anchor::End, label);
        canvas.line(&[(one, y), (end, y)], colour(usize::from(ratio < 1.0)), 14.0);
        canvas.label((end.max(one) + 5.0, y), Anchor::Start, &value);
        corner.0 = corner.0.max(end + 5.0 + value.width);
    }
    canvas.line(&[(one, MARGIN), (one, bottom)], INK, 1.0);
    canvas.finish(axis_title, corner).svg()
}
