//! Refusing a cell, with a remedy that suits where the table came from.

use tree_core::Error;

use crate::value::amount::Amount;
use crate::value::notation::Notation;
use crate::value::number;
use crate::wording::quoted;

/// Options settle how a file is read. A frame is mended in the program that made it.
#[derive(Clone, Copy)]
pub(crate) struct Remedies {
    pub is_frame: bool,
}

impl Remedies {
    fn either(self, for_file: String, for_frame: &str) -> String {
        if self.is_frame { for_frame.to_owned() } else { for_file }
    }

    pub fn missing(self, text: &str) -> String {
        self.either(format!("pass --missing {}", quoted(text)), "make it a missing value")
    }

    pub fn categorical(self, column: &str) -> String {
        self.either(format!("pass --categorical {}", quoted(column)), "make the column categorical")
    }

    pub fn numeric(self, column: &str) -> String {
        self.either(format!("pass --numeric {}", quoted(column)), "convert the column to numbers")
    }

    pub fn keep(self, column: &str) -> String {
        self.either(format!("--keep {}", quoted(column)), &format!("keep=[{}]", quoted(column)))
    }

    /// Why `text` cannot be read in `column`. The column's type is open to change unless it `is_fixed`.
    pub fn refusal(self, notation: Notation, column: &str, text: &str, is_fixed: bool) -> Error {
        let (kind, flags) = match notation {
            Notation::Number { .. } => ("numeric", "--decimal point or --decimal comma"),
            Notation::Date { .. } => ("date", "--dates dmy or --dates mdy"),
            Notation::Time { .. } => ("time", ""),
        };
        let mut message = format!("{kind} column {} holds {}", quoted(column), quoted(text));
        message += &if notation.is_ambiguous(text) {
            let remedy = self.either(format!("pass {flags}"), "convert the column from text");
            format!(", which can be read in two ways; {remedy}")
        } else if notation.fits(text) || (kind == "numeric" && Amount::split(text).is_some()) {
            "; write the whole column in one way".to_owned()
        } else if kind == "numeric" && number::is_quantity(text) {
            "; remove the unit".to_owned()
        } else {
            format!("; correct it, or {}", self.missing(text))
        };
        if !is_fixed {
            message += &format!(", or {}", self.categorical(column));
        }
        Error::data(message)
    }
}
