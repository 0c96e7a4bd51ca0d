//! Numbers as people write them.

/// Every integer below this size is exact as an `f64`.
pub(crate) const EXACT_BELOW: f64 = (1u64 << 53) as f64;
pub(super) const MINUS: [char; 2] = ['-', '\u{2212}'];
const GROUP_MARKS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// A number as programs write it.
#[inline]
pub(crate) fn plain(text: impl AsRef<[u8]>) -> Option<f64> {
    fast_float2::parse(text).ok()
}

/// A number with the given decimal mark, and perhaps its thousands in groups.
pub(crate) fn parse(text: &str, decimal_comma: bool) -> Option<f64> {
    if let Some(number) = plain(text).filter(|_| !decimal_comma || !text.contains('.')) {
        return Some(number);
    }
    let unsigned = text.strip_prefix(MINUS).or_else(|| negated(text));
    let (sign, digits) = unsigned.map_or((1.0, text), |digits| (-1.0, digits));
    let (whole, fraction) = digits.split_once(if decimal_comma { ',' } else { '.' }).unwrap_or((digits, ""));
    let whole = whole.strip_prefix('+').unwrap_or(whole);
    let mut groups = whole.split(GROUP_MARKS);
    let first = groups.next()?;
    let may_be_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0');
    // In India the digits above the thousands come in twos.
    let is_full =
        |group: &str| group.len() == 3 || (group.len() == 2 && !decimal_comma && !whole.contains(' '));
    let is_regular =
        groups.next_back().is_none_or(|last| may_be_grouped && last.len() == 3) && groups.all(is_full);
    if !is_regular || !first.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut buffer = [0; 64];
    let bytes = whole.split(GROUP_MARKS).chain([".", fraction]).flat_map(str::bytes);
    let mut length = 0;
    for byte in bytes {
        *buffer.get_mut(length)? = byte;
        length += 1;
    }
    fast_float2::parse::<f64, _>(&buffer[..length]).ok().map(|number| sign * number)
}

/// Accountants write a negative number in brackets, or with the minus last. Without a mark, `2-` may be a grade.
pub(super) fn negated(text: &str) -> Option<&str> {
    let trailing = text.strip_suffix('-').filter(|digits| digits.contains(['.', ',']));
    trailing.or_else(|| text.strip_prefix('(')?.strip_suffix(')'))
}

/// Whether `text` starts as `007` and `008.8` do, which marks a code.
#[inline]
pub(crate) fn has_leading_zero(text: impl AsRef<[u8]>) -> bool {
    matches!(text.as_ref(), [b'0', b'0'..=b'9', ..])
}

/// Whether `text` is a whole number with no mark but its sign.
pub(crate) fn is_plain_integer(text: &str) -> bool {
    text.parse::<i128>().is_ok()
}

/// Whether `text` is a number under either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    parse(text, false).or_else(|| parse(text, true)).is_some()
}

/// Whether `text` is a number, perhaps with a unit: `$1,200`, `12%`, `39.1 mm`.
pub(crate) fn is_quantity(text: &str) -> bool {
    let text = text.trim_start_matches(['$', '€', '£', '¥', ' ']);
    let digits = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let unit = &text[digits.len()..];
    // `12A` is a seat or a code.
    unit.len() <= 8 && !unit.starts_with(char::is_uppercase) && is_number(digits)
}

/// Whether `text` is an integer that `number` only comes near.
pub(crate) fn is_inexact(text: &str, number: f64) -> bool {
    number.abs() >= EXACT_BELOW && text.parse::<i128>().is_ok_and(|exact| exact != number as i128)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_minus_may_follow_an_amount() {
        assert_eq!([parse("1,200.50-", false), parse("2,3-", true)], [Some(-1200.5), Some(-2.3)]);
        assert_eq!(["2-", "-2.3-", "2.3--"].map(|text| parse(text, false)), [None; 3]);
    }
}
