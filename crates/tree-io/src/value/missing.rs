//! The usual spellings of a missing value.

const MARKERS: [&str; 16] = [
    "", "?", "na", "n/a", "nan", "-nan", "nat", "null", "none", "nil", "missing", "<na>", "#n/a", "\\n", "-",
    ".",
];

/// Whether `text` is a missing value when it stands among numbers or dates.
pub(crate) fn is_marker(text: &str) -> bool {
    MARKERS.iter().any(|word| word.eq_ignore_ascii_case(text))
}
