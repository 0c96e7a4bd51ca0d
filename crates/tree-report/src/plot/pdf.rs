//! A drawing as a PDF page, which pdfLaTeX can include.

use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str};

use super::canvas::{Colour, Drawing, INK, Position, Shape, WHITE};
use super::font;

const FONT: Name<'_> = Name(b"F");
const TRANSLUCENT: Name<'_> = Name(b"T");
const FONT_SIZE: f32 = 12.0;

impl Drawing {
    pub fn pdf(&self) -> Vec<u8> {
        let (width, height) = (self.width as f32, self.height as f32);
        let mut content = Content::new();
        // A PDF's heights count from the bottom.
        content.transform([1.0, 0.0, 0.0, -1.0, 0.0, height]).set_line_join(LineJoinStyle::RoundJoin);
        for shape in &self.shapes {
            draw(content.save_state(), shape);
            content.restore_state();
        }

        let [catalog, pages, page, translucent, stream] = [1, 2, 3, 4, 5].map(Ref::new);
        let font_objects = [6, 7, 8].map(Ref::new);
        let mut pdf = Pdf::new();
        pdf.set_version(1, 4);
        pdf.catalog(catalog).pages(pages);
        pdf.pages(pages).kids([page]).count(1);
        let mut page = pdf.page(page);
        page.media_box(Rect::new(0.0, 0.0, width, height)).parent(pages).contents(stream);
        let mut resources = page.resources();
        resources.fonts().pair(FONT, font_objects[0]);
        resources.ext_g_states().pair(TRANSLUCENT, translucent);
        resources.finish();
        page.finish();
        font::embed(&mut pdf, font_objects);
        pdf.ext_graphics(translucent).stroking_alpha(0.5);
        pdf.stream(stream, &content.finish());
        pdf.finish()
    }
}

fn draw(content: &mut Content, shape: &Shape) {
    match shape {
        Shape::Line { points, colour, width, is_dashed } => {
            set_colours(content, *colour, INK).set_line_width(*width as f32);
            if *is_dashed {
                content.set_dash_pattern([5.0, 3.0], 0.0);
            }
            trace(content, points).stroke();
        }
        Shape::Polygon { points, colour } => {
            trace(set_colours(content, WHITE, *colour), points).close_fill_nonzero_and_stroke();
        }
        Shape::Dots { points, colour, width } => {
            set_colours(content, *colour, INK).set_parameters(TRANSLUCENT);
            content.set_line_width(*width as f32).set_line_cap(LineCapStyle::RoundCap);
            for &(x, y) in points {
                trace(content, &[(x, y), (x + 0.1, y)]);
            }
            content.stroke();
        }
        Shape::Text { at, anchor, is_upright, text } => {
            let bytes = font::encode(text);
            let width = font::width(&bytes) * FONT_SIZE;
            let (x, y, lead) = (at.0 as f32, at.1 as f32, width * f32::from(*anchor as u8) / 2.0);
            let place = match is_upright {
                true => [0.0, -1.0, -1.0, 0.0, x, y + lead],
                false => [1.0, 0.0, 0.0, -1.0, x - lead, y],
            };
            set_colours(content, INK, INK).begin_text().set_font(FONT, FONT_SIZE);
            content.set_text_matrix(place).show(Str(&bytes)).end_text();
        }
    }
}

fn set_colours(content: &mut Content, stroke: Colour, fill: Colour) -> &mut Content {
    let channels = |colour: Colour| colour.to_be_bytes().map(|channel| f32::from(channel) / 255.0);
    let ([_, red, green, blue], fill) = (channels(stroke), channels(fill));
    content.set_stroke_rgb(red, green, blue).set_fill_rgb(fill[1], fill[2], fill[3])
}

fn trace<'a>(content: &'a mut Content, points: &[Position]) -> &'a mut Content {
    let rounded = |value: f64| (value * 10.0).round() as f32 / 10.0;
    for (at, &(x, y)) in points.iter().enumerate() {
        let step = if at == 0 { Content::move_to } else { Content::line_to };
        step(content, rounded(x), rounded(y));
    }
    content
}
