//! The spelling of categories and column names.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// One spelling for accents that can be written in two ways.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || unicode_normalization::is_nfc(text) { text.into() } else { text.nfc().collect() }
}
