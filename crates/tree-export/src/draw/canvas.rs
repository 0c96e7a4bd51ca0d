//! The shapes and texts of an SVG file.

use askama::Template;
use unicode_width::UnicodeWidthChar;

// Lengths in pixels.
pub const MARGIN: usize = 16;
pub const PADDING: usize = 8;
pub const LINE: usize = 15;
pub const BAR: usize = 8;

#[derive(Clone, Copy)]
pub struct Style {
    pub size: usize,
    pub bold: bool,
    pub fill: &'static str,
}

pub const TITLE: Style = Style { size: 13, bold: true, fill: "#1a1a1a" };
pub const PLAIN: Style = Style { size: 12, bold: false, fill: "#1a1a1a" };
pub const QUIET: Style = Style { size: 11, bold: false, fill: "#5c5c5c" };

impl Style {
    /// A generous estimate for Helvetica and its likes, since the viewer chooses the font.
    pub fn width(self, text: &str) -> usize {
        let hundredths = |c: char| match c {
            ' ' | ',' | '.' | ':' | 'i' | 'j' | 'l' | 'f' | 't' | 'r' | '(' | ')' | '[' | ']' | '-' => 36,
            'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 94,
            'A'..='Z' | '&' => 74,
            _ if c.is_ascii() => 58,
            _ => 66 * c.width().unwrap_or(1),
        };
        (text.chars().map(hundredths).sum::<usize>() * self.size).div_ceil(if self.bold { 92 } else { 100 })
    }
}

pub struct Text {
    pub x: usize,
    pub y: usize,
    pub style: Style,
    pub content: String,
}

pub struct Frame {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub fill: String,
    pub dashed: bool,
}

/// A piece of a bar, or a legend's swatch.
pub struct Patch {
    pub x: f64,
    pub y: usize,
    pub width: f64,
    pub fill: String,
    pub tooltip: String,
}

pub struct Dot {
    pub x: f64,
    pub y: f64,
    pub fill: String,
}

#[derive(Template, Default)]
#[template(path = "drawing.svg", escape = "html")]
pub struct Drawing {
    pub title: String,
    pub width: usize,
    pub height: usize,
    pub branches: Vec<String>,
    pub frames: Vec<Frame>,
    pub patches: Vec<Patch>,
    pub dots: Vec<Dot>,
    pub texts: Vec<Text>,
}

impl Drawing {
    pub fn add_text(&mut self, x: usize, y: usize, style: Style, content: &str) {
        self.width = self.width.max(x + style.width(content) + MARGIN);
        self.texts.push(Text { x, y, style, content: content.to_owned() });
    }

    /// Adds a title with notes below it, and returns the baseline of the next line.
    pub fn add_heading(&mut self, heading: &[String]) -> usize {
        self.title.clone_from(&heading[0]);
        let mut y = MARGIN + TITLE.size;
        for (at, text) in heading.iter().enumerate() {
            self.add_text(MARGIN, y, if at == 0 { TITLE } else { QUIET }, text);
            y += LINE + 3;
        }
        y
    }

    pub fn finish(self) -> String {
        self.render().expect("writing to a string cannot fail") + "\n"
    }
}
