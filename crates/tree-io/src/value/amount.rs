//! Percentages and sums of money.

use super::number;

pub(crate) const PERCENT: &str = "%";
/// Currencies whose users write decimal points, so that `$1,200` has one meaning.
const WITH_DECIMAL_POINT: [&str; 8] = ["$", "US$", "£", "¥", "￥", "₹", "USD", "GBP"];
#[rustfmt::skip]
const UNITS: [&str; 44] = [
    PERCENT, "US$", "CA$", "AU$", "NZ$", "HK$", "R$", "A$", "C$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "₫", "฿", "₦",
    "₱", "元", "円", "kr", "zł", "Kč", "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "INR", "CNY", "SEK", "NOK", "DKK", "PLN",
    "BRL", "MXN", "ZAR",
];

/// A number with its unit: `12%`, `-$1,200.50`, `($3)` or `4,50 €`.
#[derive(Clone, Copy)]
pub(crate) struct Amount<'a> {
    pub unit: &'static str,
    digits: &'a str,
    is_negative: bool,
}

impl<'a> Amount<'a> {
    /// Takes the unit off `text`, if what is left is a number.
    pub fn split(text: &'a str) -> Option<Self> {
        let unsigned = number::negated(text).or_else(|| text.strip_prefix(number::MINUS));
        let rest = unsigned.or_else(|| text.strip_prefix('+')).unwrap_or(text);
        let without = |unit: &'static str| {
            // `EUR1` is a code, and `EUR 1` is money.
            let is_apart = |digits: &&str| {
                !unit.bytes().all(|byte| byte.is_ascii_alphabetic())
                    || digits.starts_with(char::is_whitespace)
            };
            let digits = rest.strip_prefix(unit).filter(is_apart).or_else(|| rest.strip_suffix(unit))?.trim();
            // Accountants write a dash for zero.
            Some(Self {
                unit,
                digits: if digits == "-" { "0" } else { digits },
                is_negative: unsigned.is_some(),
            })
        };
        UNITS.into_iter().find_map(without).filter(|amount| number::is_number(amount.digits))
    }

    /// The value. A percentage is a fraction, as spreadsheets hold it: `50%` is 0.5.
    pub fn value(self, decimal_comma: bool) -> Option<f64> {
        let mut value = number::parse(self.digits, decimal_comma)?;
        if self.unit == PERCENT && value.is_finite() {
            // Moving the decimal point is exact, and dividing by 100 is not.
            value = number::plain(format!("{value}e-2"))?;
        }
        Some(if self.is_negative { -value } else { value })
    }
}

/// The unit that is spelled `text`.
pub(crate) fn unit(text: &str) -> Option<&'static str> {
    UNITS.into_iter().find(|unit| *unit == text)
}

pub(crate) fn implies_decimal_point(unit: &str) -> bool {
    WITH_DECIMAL_POINT.contains(&unit)
}
