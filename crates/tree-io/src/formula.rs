//! Keeping users' text from running as a formula.

use std::borrow::Cow;

/// `text` for a CSV cell: with `'` in front if a spreadsheet would run it. Numbers such as `-1` stay as they are.
///
/// ```
/// assert_eq!(["=1+1", "-1", "-", "a=b"].map(tree_io::escape_formula), ["'=1+1", "-1", "-", "a=b"]);
/// ```
pub fn escape_formula(text: &str) -> Cow<'_, str> {
    let runs = text.len() > 1 && text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if runs && text.parse::<f64>().is_err() { format!("'{text}").into() } else { text.into() }
}
