//! The font of PDF figures. It is embedded in each, as journals require, and has Helvetica's widths.

use pdf_writer::types::FontFlags;
use pdf_writer::{Finish, Name, Pdf, Rect, Ref};

const FILE: &[u8] = include_bytes!("../../font/Arimo-Latin1.ttf");
/// Six capitals and a plus sign mark a font as a subset.
const NAME: Name<'_> = Name(b"LATINA+Arimo");
/// The widths of the codes from the space on, in thousandths of the font's size.
const WIDTHS: [u16; 224] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556,
    556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278,
    500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469,
    556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500,
    278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 278, 333, 556, 556, 556, 556, 260, 556, 333, 737, 370,
    556, 584, 333, 737, 552, 400, 549, 333, 333, 333, 576, 537, 333, 333, 333, 365, 556, 834, 834, 834, 611,
    667, 667, 667, 667, 667, 667, 1000, 722, 667, 667, 667, 667, 278, 278, 278, 278, 722, 722, 778, 778, 778,
    778, 778, 584, 778, 722, 722, 722, 722, 667, 667, 611, 556, 556, 556, 556, 556, 556, 889, 500, 556, 556,
    556, 556, 278, 278, 278, 278, 556, 556, 556, 556, 556, 556, 556, 549, 611, 556, 556, 556, 556, 500, 556,
    500,
];

/// `text` in the font's encoding. A character that the font lacks is spelled as the LaTeX tables spell it.
pub fn encode(text: &str) -> Vec<u8> {
    let encode = |c: char| match c {
        ' '..='~' | '\u{a0}'..='ÿ' => vec![c as u8],
        _ => format!("[U+{:04X}]", c as u32).into_bytes(),
    };
    text.chars().flat_map(encode).collect()
}

/// The width of [encoded](encode) text, at size 1.
pub fn width(codes: &[u8]) -> f32 {
    codes.iter().map(|&code| f32::from(WIDTHS[usize::from(code - b' ')])).sum::<f32>() / 1000.0
}

/// Writes the font's three objects. A page refers to the first.
pub fn embed(pdf: &mut Pdf, [font, descriptor, file]: [Ref; 3]) {
    let mut entries = pdf.indirect(font).dict();
    entries.pair(Name(b"Type"), Name(b"Font")).pair(Name(b"Subtype"), Name(b"TrueType"));
    entries.pair(Name(b"BaseFont"), NAME).pair(Name(b"FontDescriptor"), descriptor);
    entries.pair(Name(b"Encoding"), Name(b"WinAnsiEncoding"));
    entries.pair(Name(b"FirstChar"), i32::from(b' ')).pair(Name(b"LastChar"), i32::from(u8::MAX));
    entries.insert(Name(b"Widths")).array().items(WIDTHS.map(i32::from));
    entries.finish();
    pdf.font_descriptor(descriptor)
        .name(NAME)
        .flags(FontFlags::NON_SYMBOLIC)
        .bbox(Rect::new(-544.0, -389.0, 2797.0, 1043.0))
        .italic_angle(0.0)
        .ascent(905.0)
        .descent(-212.0)
        .cap_height(688.0)
        .stem_v(88.0)
        .font_file2(file);
    pdf.stream(file, FILE).pair(Name(b"Length1"), FILE.len() as i32);
}
