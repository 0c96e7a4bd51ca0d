//! Numbers and dates can each be written in two ways that look alike: `1,234` and `01/02/2024`.

use tree_core::Error;

use super::{date, number};
use crate::wording::quoted;

/// How a column writes its values. `None` is an open choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Number { decimal_comma: Option<bool> },
    Date { day_first: Option<bool> },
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
            None if self.is_ambiguous(text) => None,
            None => self.parse(text, false).or_else(|| self.parse(text, true)),
        }
    }

    pub fn takes_plain_numbers(self) -> bool {
        matches!(self, Self::Number { decimal_comma: None | Some(false) })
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
        let choice = (balance != 0).then_some(balance > 0);
        match self {
            Self::Number { .. } => Self::Number { decimal_comma: choice },
            Self::Date { .. } => Self::Date { day_first: choice },
        }
    }

    pub fn choice(self) -> Option<bool> {
        let (Self::Number { decimal_comma: choice } | Self::Date { day_first: choice }) = self;
        choice
    }

    fn parse(self, text: &str, choice: bool) -> Option<f64> {
        match self {
            Self::Number { .. } => number::parse(text, choice),
            Self::Date { .. } => date::parse(text, choice),
        }
    }

    /// Why `text` cannot be read in `column`. The column's type is open to change unless it `is_fixed`.
    pub fn refusal(self, column: &str, text: &str, is_fixed: bool) -> Error {
        let (kind, flags) = match self {
            Self::Number { .. } => ("numeric", "--decimal point or --decimal comma"),
            Self::Date { .. } => ("date", "--dates dmy or --dates mdy"),
        };
        let (name, value) = (quoted(column), quoted(text));
        let mut message = format!("{kind} column {name} holds {value}");
        message += &if self.is_ambiguous(text) {
            format!(", which can be read in two ways; pass {flags}")
        } else if self.parse(text, false).or_else(|| self.parse(text, true)).is_some() {
            "; write the whole column in one way".to_owned()
        } else if number::is_quantity(text) {
            "; remove the unit".to_owned()
        } else {
            format!("; correct it, or pass --missing {value}")
        };
        if !is_fixed {
            message += &format!(", or --categorical {name}");
        }
        Error::data(message)
    }
}
