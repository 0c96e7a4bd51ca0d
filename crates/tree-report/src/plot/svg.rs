//! A drawing as SVG text, which stands alone and can also be put inside a page.

use askama::filters::{Html, escape};

use super::canvas::{Drawing, INK, Position, Shape};

impl Drawing {
    pub fn svg(&self) -> String {
        let Self { width, height, .. } = self;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"Helvetica,Arial,sans-serif\" \
             font-size=\"12\" fill=\"#{INK:06x}\" stroke-linejoin=\"round\"><title>{}</title>\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>{}</svg>\n",
            escaped(&self.title),
            self.shapes.iter().map(element).collect::<String>()
        )
    }
}

fn element(shape: &Shape) -> String {
    let path = |points: &[Position]| points.iter().map(pen).collect::<Vec<_>>().join(" ");
    match shape {
        Shape::Line { points, colour, width, is_dashed } => {
            let dashes = if *is_dashed { r#" stroke-dasharray="5 3""# } else { "" };
            format!(
                r##"<path d="M{}" fill="none" stroke="#{colour:06x}" stroke-width="{width}"{dashes}/>"##,
                path(points)
            )
        }
        Shape::Polygon { points, colour } => {
            format!(r##"<path d="M{}z" fill="#{colour:06x}" stroke="#fff"/>"##, path(points))
        }
        Shape::Dots { points, colour, width } => {
            let path: String = points.iter().map(|point| format!("M{}h.01", pen(point))).collect();
            let style = r#"stroke-linecap="round" opacity=".5""#;
            format!(r##"<path d="{path}" stroke="#{colour:06x}" stroke-width="{width}" {style}/>"##)
        }
        Shape::Text { at, anchor, is_upright, text } => {
            let anchor = ["", r#" text-anchor="middle""#, r#" text-anchor="end""#][*anchor as usize];
            let turn =
                if *is_upright { format!(r#" transform="rotate(-90 {})""#, pen(at)) } else { String::new() };
            format!(
                r#"<text x="{}" y="{}"{anchor}{turn}>{}</text>"#,
                rounded(at.0),
                rounded(at.1),
                escaped(text)
            )
        }
    }
}

fn escaped(text: &str) -> String {
    let Ok(text) = escape(text, Html);
    text.to_string()
}

/// A tenth of a pixel is finer than print, and keeps files small.
fn rounded(value: f64) -> f32 {
    (value * 10.0).round() as f32 / 10.0
}

fn pen(&(x, y): &Position) -> String {
    format!("{} {}", rounded(x), rounded(y))
}
