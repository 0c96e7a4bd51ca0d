//! The spelling of categories and column names.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// One spelling for accents that can be written in two ways, and for spaces that do not break.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || (unicode_normalization::is_nfc(text) && !text.contains('\u{a0}')) {
        return text.into();
    }
    text.nfc().map(|letter| if letter == '\u{a0}' { ' ' } else { letter }).collect()
}

/// The part of `cell` that is left without the padding at its ends.
#[inline]
pub(crate) fn trimmed(text: &str, cell: Range<usize>) -> Range<usize> {
    if let [first, .., last] | [first @ last] = text.as_bytes()[cell.clone()]
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    let is_padding = |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{1a}' | '\u{feff}');
    let rest = text[cell.clone()].trim_start_matches(is_padding);
    let start = cell.end - rest.len();
    start..start + rest.trim_end_matches(is_padding).len()
}

/// `text` without the padding at its ends.
pub(crate) fn trim(text: &str) -> &str {
    &text[trimmed(text, 0..text.len())]
}

/// `true` or `false`, in any letter case.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    let is_true = text.eq_ignore_ascii_case("true");
    (is_true || text.eq_ignore_ascii_case("false")).then_some(is_true)
}

/// The words of a column's name, in lower case: `PassengerId` and `passenger_ID` give `passenger` and `id`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower_case) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        follows_lower_case = letter.is_lowercase();
    }
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}
