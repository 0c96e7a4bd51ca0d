//! The usual spellings of a missing value.

#[rustfmt::skip]
const MARKERS: [&str; 25] = [
    "", "?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "missing", "<na>", "\\n", "-", "--", "—", ".",
    "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
];

/// Whether `text` is a missing value when it stands among numbers or dates.
pub(crate) fn is_marker(text: &str) -> bool {
    MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}
