//! Numbers and names as people read them.

use std::borrow::Cow;

use textwrap::core::Word;
use textwrap::{WordSeparator, WordSplitter};

/// `text` with codes in place of the characters that could steer a terminal or break XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(unsafe_char) {
        return text.into();
    }
    text.chars().map(|c| if unsafe_char(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// The pieces between which a line may break: words, and the parts of a learner's spec.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive([' ', ',', ':', '-'])
}

/// `text` in lines of at most `width` columns.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let separator = WordSeparator::Custom(|line| Box::new(words(line).map(Word::from)));
    let options =
        textwrap::Options::new(width).word_separator(separator).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).into_iter().map(Cow::into_owned).collect()
}

/// "a", "a and b", "a, b and c".
pub fn list<T: AsRef<str>>(items: &[T]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "1 fold", "2 folds".
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` with a capital first letter.
pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// A short name for the item at a position: A to Z, then AA.
pub fn letter(position: usize) -> String {
    let last = char::from(b'A' + (position % 26) as u8);
    if position < 26 { last.into() } else { format!("{}{last}", letter(position / 26 - 1)) }
}

/// `value` with the decimals that suit numbers of about the size of `typical`.
pub fn number(value: f64, typical: f64) -> String {
    let text = match typical.abs() {
        0.0 | 0.1..10.0 => format!("{value:.3}"),
        size @ 1e-6..1e9 => format!("{value:.*}", (2.0 - size.log10().floor()).max(1.0) as usize),
        _ => format!("{value:.2e}"),
    };
    if text.parse() == Ok(0.0) { text.trim_start_matches('-').to_owned() } else { text }
}

/// A p-value to three significant digits or more.
pub fn p_value(p: f64) -> String {
    if p < 1e-4 && p > 0.0 { format!("{p:.2e}") } else { number(p, p) }
}

/// A time in the unit that suits it.
pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.0} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
