//! Collects the shapes of a figure, and lays out text without a font at hand.

use textwrap::core::display_width;

use crate::text::{printable, wrap};

/// The distance between lines of text.
pub const LINE: f64 = 14.0;
/// The blank border of a figure.
pub const MARGIN: f64 = 8.0;
pub const INK: Colour = 0x222222;
pub const FAINT: Colour = 0xe3e3e3;
pub const GREY: Colour = 0xaaaaaa;
pub const WHITE: Colour = 0xffffff;

/// First Okabe and Ito's colours, which colour-blind readers can tell apart, less their faint yellow.
const COLOURS: [Colour; 20] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x555555, 0x6a3d9a, 0x8c510a, 0x9aa800,
    0xb2183f, 0x00565c, 0xf0519b, 0x1b2a80, 0x3fcf8e, 0xa58fe8, 0x000000, 0xff8a75, 0x7a9e9f, 0x2e6b00,
];
/// The corners of a circle, a square, a diamond and two triangles, with their radius and the angle of the first.
const SHAPES: [(usize, f64, f64); 5] =
    [(12, 4.6, 0.0), (4, 5.6, 45.0), (4, 5.6, 0.0), (3, 6.2, -90.0), (3, 6.2, 90.0)];

/// In pixels from the top left corner.
pub type Position = (f64, f64);
/// Red, green and blue, a byte each.
pub type Colour = u32;

/// The colour of a learner, the same in every figure. Each round past the list is darker than the last.
pub fn colour(series: usize) -> Colour {
    let round = (series / COLOURS.len()) as u32;
    let darker = |channel: u8| (u32::from(channel) * 2 / (2 + round)) as u8;
    u32::from_be_bytes(COLOURS[series % COLOURS.len()].to_be_bytes().map(darker))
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

    /// Each line, with the distance of its middle from the label's.
    fn offsets(&self) -> impl Iterator<Item = (f64, &str)> {
        self.lines
            .iter()
            .enumerate()
            .map(|(at, line)| ((at as f64 + 0.5) * LINE - self.height / 2.0, line.as_str()))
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

pub enum Shape {
    Line {
        points: Vec<Position>,
        colour: Colour,
        width: f64,
        is_dashed: bool,
    },
    /// Filled, with a white edge.
    Polygon {
        points: Vec<Position>,
        colour: Colour,
    },
    /// Round and translucent.
    Dots {
        points: Vec<Position>,
        colour: Colour,
        width: f64,
    },
    /// One line, at its baseline. Upright text reads upwards.
    Text {
        at: Position,
        anchor: Anchor,
        is_upright: bool,
        text: String,
    },
}

/// A finished figure, which can be written as SVG or PDF.
pub struct Drawing {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

#[derive(Default)]
pub struct Canvas(Vec<Shape>);

impl Canvas {
    pub fn line(&mut self, points: &[Position], colour: Colour, width: f64) {
        self.0.push(Shape::Line { points: points.to_vec(), colour, width, is_dashed: false });
    }

    pub fn dashed(&mut self, points: &[Position], colour: Colour, width: f64) {
        self.0.push(Shape::Line { points: points.to_vec(), colour, width, is_dashed: true });
    }

    /// A learner's curve. Past the colours that everyone can tell apart, it is dashed.
    pub fn curve(&mut self, points: &[Position], series: usize) {
        let is_dashed = series / 7 % 2 == 1;
        self.0.push(Shape::Line { points: points.to_vec(), colour: colour(series), width: 1.5, is_dashed });
    }

    /// A curve that stands out among the others.
    pub fn bold_curve(&mut self, points: &[Position], series: usize) {
        self.line(points, colour(series), 4.0);
    }

    pub fn dots(&mut self, points: impl Iterator<Item = Position>, colour: Colour, width: f64) {
        self.0.push(Shape::Dots { points: points.collect(), colour, width });
    }

    /// A learner's symbol: shapes tell learners apart in grey print too.
    pub fn marker(&mut self, (x, y): Position, series: usize) {
        let (corners, radius, start) = SHAPES[series % SHAPES.len()];
        let angles = (0..corners).map(|corner| (start + 360.0 * corner as f64 / corners as f64).to_radians());
        let points = angles.map(|angle| (x + radius * angle.cos(), y + radius * angle.sin())).collect();
        self.0.push(Shape::Polygon { points, colour: colour(series) });
    }

    /// One line of text, centred on `y`.
    pub fn text(&mut self, (x, y): Position, anchor: Anchor, text: &str) {
        self.0.push(Shape::Text {
            at: (x, y + 4.0),
            anchor,
            is_upright: false,
            text: printable(text).into(),
        });
    }

    pub fn label(&mut self, (x, y): Position, anchor: Anchor, label: &Label) {
        label.offsets().for_each(|(offset, line)| self.text((x, y + offset), anchor, line));
    }

    /// A centred label that reads upwards.
    pub fn upright(&mut self, (x, y): Position, label: &Label) {
        for (offset, line) in label.offsets() {
            let (at, text) = ((x + offset + 4.0, y), line.to_owned());
            self.0.push(Shape::Text { at, anchor: Anchor::Middle, is_upright: true, text });
        }
    }

    /// Writes `text` under `corner`, as wide as the figure, and returns the new corner.
    pub fn paragraph(&mut self, (right, bottom): Position, text: &str) -> Position {
        let label = Label::wrapped(text, (right / 6.6) as usize);
        self.label((MARGIN, bottom + MARGIN + label.height / 2.0), Anchor::Start, &label);
        (right.max(MARGIN + label.width), bottom + MARGIN + label.height)
    }

    /// The figure, reaching a margin past `(right, bottom)`.
    pub fn finish(self, title: &str, (right, bottom): Position) -> Drawing {
        let (width, height) = ((right + MARGIN).ceil(), (bottom + MARGIN).ceil());
        Drawing { title: printable(title).into(), width, height, shapes: self.0 }
    }
}
