//! Writes SVG elements, and lays out text without a font at hand.

use askama::filters::{Html, escape};
use textwrap::core::display_width;

use crate::text::{printable, wrap};

/// The distance between lines of text.
pub const LINE: f64 = 14.0;
/// The blank border of a figure.
pub const MARGIN: f64 = 8.0;
pub const INK: &str = "#222";
pub const FAINT: &str = "#e3e3e3";
pub const GREY: &str = "#aaa";

/// Okabe and Ito's colours, which colour-blind readers can tell apart, less their faint yellow.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555"];
/// A circle, square, diamond and two triangles, around the pen.
const SHAPES: [&str; 5] = [
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "m-4-4h8v8h-8z",
    "m0-5.5 5.5 5.5-5.5 5.5-5.5-5.5z",
    "m0-5.5 5.5 9.5h-11z",
    "m0 5.5 5.5-9.5h-11z",
];

pub type Position = (f64, f64);

/// The colour of a learner, the same in every figure.
pub fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// A name, broken into lines.
pub struct Label {
    lines: Vec<String>,
    pub width: f64,
    pub height: f64,
}

impl Label {
    pub fn new(text: &str) -> Self {
        Self::wrapped(text, 28)
    }

    pub fn wrapped(text: &str, columns: usize) -> Self {
        let lines = wrap(text, columns);
        let width = lines.iter().map(|line| text_width(line)).fold(0.0, f64::max);
        Self { width, height: lines.len() as f64 * LINE, lines }
    }

    pub fn widest<'a>(labels: impl IntoIterator<Item = &'a Self>) -> f64 {
        labels.into_iter().map(|label| label.width).fold(0.0, f64::max)
    }
}

/// A generous estimate for a 12-pixel sans-serif font.
fn text_width(text: &str) -> f64 {
    let width = |c: char| match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | '.' | ',' | ':' | '-' | ' ' | '(' | ')' => 4.6,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 12.0,
        'a'..='z' | '0'..='9' => 7.2,
        ..='\u{7f}' => 9.2,
        _ => 8.0 + 3.0 * display_width(c.encode_utf8(&mut [0; 4])) as f64,
    };
    text.chars().map(width).sum()
}

fn escaped(text: &str) -> String {
    let Ok(text) = escape(printable(text), Html);
    text.to_string()
}

/// A tenth of a pixel is finer than print, and keeps files small.
fn rounded(value: f64) -> f32 {
    (value * 10.0).round() as f32 / 10.0
}

fn pen((x, y): Position) -> String {
    format!("{} {}", rounded(x), rounded(y))
}

#[derive(Default)]
pub struct Canvas(String);

impl Canvas {
    pub fn line(&mut self, points: &[Position], colour: &str, width: f64) {
        self.stroke(points, &format!(r#"stroke="{colour}" stroke-width="{width}""#));
    }

    /// A learner's curve. Once the colours run out, curves are dashed.
    pub fn curve(&mut self, points: &[Position], series: usize) {
        let dashes =
            ["", r#" stroke-dasharray="5 3""#, r#" stroke-dasharray="1 3""#][series / COLOURS.len() % 3];
        self.stroke(points, &format!(r#"stroke="{}" stroke-width="1.5"{dashes}"#, colour(series)));
    }

    fn stroke(&mut self, points: &[Position], style: &str) {
        let path: Vec<String> = points.iter().copied().map(pen).collect();
        self.0 += &format!(r#"<path d="M{}" fill="none" {style}/>"#, path.join(" "));
    }

    /// Small translucent dots.
    pub fn dots(&mut self, points: impl Iterator<Item = Position>, series: usize) {
        let path: String = points.map(|point| format!("M{}h.01", pen(point))).collect();
        let style = r#"stroke-width="5" stroke-linecap="round" opacity=".5""#;
        self.0 += &format!(r#"<path d="{path}" stroke="{}" {style}/>"#, colour(series));
    }

    /// A learner's symbol: shapes tell learners apart in grey print too.
    pub fn marker(&mut self, at: Position, series: usize) {
        let shape = SHAPES[series % SHAPES.len()];
        self.0 += &format!(r##"<path d="M{}{shape}" fill="{}" stroke="#fff"/>"##, pen(at), colour(series));
    }

    /// One line of text, centred on `y`.
    pub fn text(&mut self, (x, y): Position, anchor: Anchor, text: &str) {
        let anchor = ["", r#" text-anchor="middle""#, r#" text-anchor="end""#][anchor as usize];
        self.0 +=
            &format!(r#"<text x="{}" y="{}"{anchor}>{}</text>"#, rounded(x), rounded(y + 4.0), escaped(text));
    }

    pub fn label(&mut self, (x, y): Position, anchor: Anchor, label: &Label) {
        for (index, line) in label.lines.iter().enumerate() {
            self.text((x, y - label.height / 2.0 + (index as f64 + 0.5) * LINE), anchor, line);
        }
    }

    /// A centred label that reads upwards.
    pub fn upright(&mut self, at: Position, label: &Label) {
        self.0 += &format!(r#"<g transform="translate({}) rotate(-90)">"#, pen(at));
        self.label((0.0, 0.0), Anchor::Middle, label);
        self.0 += "</g>";
    }

    /// The figure, reaching a margin past `(right, bottom)`.
    pub fn finish(self, title: &str, (right, bottom): Position) -> String {
        let (width, height) = ((right + MARGIN).ceil(), (bottom + MARGIN).ceil());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"Helvetica,Arial,sans-serif\" \
             font-size=\"12\" fill=\"{INK}\" stroke-linejoin=\"round\"><title>{}</title>\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>{}</svg>\n",
            escaped(title),
            self.0
        )
    }
}
