//! How a column writes its values. Numbers and dates each have two ways that look alike: `1,234` and `01/02/2024`.

use super::amount::{self, Amount};
use super::{date, number, time};

/// How a column writes its values. A choice of `None` is still open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    /// Cells may carry `unit`, which is a currency or the percent sign.
    Number {
        decimal_comma: Option<bool>,
        unit: Option<&'static str>,
    },
    Date {
        day_first: Option<bool>,
    },
    Time {
        minutes_first: bool,
    },
}

impl Notation {
    /// The value of `text`, unless it has none or has two.
    #[inline]
    pub fn read(self, text: &str) -> Option<f64> {
        if self.takes_plain_numbers()
            && let Some(number) = number::plain(text)
        {
            return Some(number);
        }
        match self.choice() {
            Some(choice) => self.parse(text, choice),
            None => match (self.parse(text, false), self.parse(text, true)) {
                (Some(one), Some(other)) if one.total_cmp(&other).is_ne() => None,
                (one, other) => one.or(other),
            },
        }
    }

    pub fn takes_plain_numbers(self) -> bool {
        matches!(self, Self::Number { decimal_comma: None | Some(false), .. })
    }

    /// Whether `text` has a value under either choice.
    pub fn fits(self, text: &str) -> bool {
        self.parse(text, false).or_else(|| self.parse(text, true)).is_some()
    }

    /// Whether the choice is open, and `text` has a different value each way.
    pub fn is_ambiguous(self, text: &str) -> bool {
        let both = || self.parse(text, false).zip(self.parse(text, true));
        self.choice().is_none() && both().is_some_and(|(one, other)| one.total_cmp(&other).is_ne())
    }

    /// Makes an open choice as most of the `texts` that can be read in only one way do.
    pub fn settled_by<'a>(self, texts: impl IntoIterator<Item = &'a String>) -> Self {
        if self.choice().is_some() {
            return self;
        }
        let vote = |text: &String| {
            i64::from(self.parse(text, true).is_some()) - i64::from(self.parse(text, false).is_some())
        };
        // A hundred votes are plenty, and trying both ways is slow.
        let balance: i64 = texts.into_iter().map(vote).filter(|&vote| vote != 0).take(101).sum();
        self.or((balance != 0).then_some(balance > 0))
    }

    /// Makes an open choice as `choice` says.
    pub fn or(self, choice: Option<bool>) -> Self {
        match self {
            Self::Number { decimal_comma, unit } => {
                Self::Number { decimal_comma: decimal_comma.or(choice), unit }
            }
            Self::Date { day_first } => Self::Date { day_first: day_first.or(choice) },
            Self::Time { .. } => self,
        }
    }

    pub fn choice(self) -> Option<bool> {
        match self {
            Self::Number { decimal_comma: choice, .. } | Self::Date { day_first: choice } => choice,
            Self::Time { minutes_first } => Some(minutes_first),
        }
    }

    pub fn unit(self) -> Option<&'static str> {
        if let Self::Number { unit, .. } = self { unit } else { None }
    }

    pub fn is_percent(self) -> bool {
        self.unit() == Some(amount::PERCENT)
    }

    fn parse(self, text: &str, choice: bool) -> Option<f64> {
        match self {
            Self::Number { unit, .. } => number::parse(text, choice).or_else(|| {
                unit.and_then(|unit| Amount::split(text).filter(|own| own.unit == unit))?.value(choice)
            }),
            Self::Date { .. } => date::parse(text, choice),
            Self::Time { .. } => time::parse(text, choice),
        }
    }
}
