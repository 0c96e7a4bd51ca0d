//! A drawing as a PDF page, which pdfLaTeX can include. Its font is Helvetica, which every reader has.

use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str};

use super::canvas::{Colour, Drawing, INK, Position, Shape, WHITE};

const FONT: Name<'_> = Name(b"F");
const TRANSLUCENT: Name<'_> = Name(b"T");
const FONT_SIZE: f32 = 12.0;
/// Helvetica's widths from the space to the tilde, in thousandths of the font's size. Others are near that of `n`.
const WIDTHS: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556,
    556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278,
    500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469,
    556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500,
    278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];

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

        let [catalog, pages, page, font, translucent, stream] = [1, 2, 3, 4, 5, 6].map(Ref::new);
        let mut pdf = Pdf::new();
        pdf.set_version(1, 4);
        pdf.catalog(catalog).pages(pages);
        pdf.pages(pages).kids([page]).count(1);
        let mut page = pdf.page(page);
        page.media_box(Rect::new(0.0, 0.0, width, height)).parent(pages).contents(stream);
        let mut resources = page.resources();
        resources.fonts().pair(FONT, font);
        resources.ext_g_states().pair(TRANSLUCENT, translucent);
        resources.finish();
        page.finish();
        pdf.type1_font(font).base_font(Name(b"Helvetica")).encoding_predefined(Name(b"WinAnsiEncoding"));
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
            let bytes = latin1(text);
            let width = |&byte: &u8| f32::from(*WIDTHS.get(usize::from(byte - b' ')).unwrap_or(&556));
            let width = bytes.iter().map(width).sum::<f32>() * FONT_SIZE / 1000.0;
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

/// `text` in the font's encoding. A character that the font lacks is spelled as the LaTeX tables spell it.
fn latin1(text: &str) -> Vec<u8> {
    let encode = |c: char| match c {
        ' '..='~' | '\u{a0}'..='ÿ' => vec![c as u8],
        _ => format!("[U+{:04X}]", c as u32).into_bytes(),
    };
    text.chars().flat_map(encode).collect()
}
