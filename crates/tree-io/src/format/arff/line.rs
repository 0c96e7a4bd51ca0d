//! The tokens of one line.

use std::borrow::Cow;

use tree_core::{Error, Result};

/// What divides cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separators {
    /// Any run of commas and whitespace.
    Weka,
    /// Each single comma.
    Commas,
}

pub(super) struct Token<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

/// What is left of a line.
#[derive(Clone, Copy)]
pub(super) struct Line<'a>(pub &'a str);

impl<'a> Line<'a> {
    pub fn is_over(&self) -> bool {
        self.0.trim_start().chars().next().is_none_or(|first| first == '%')
    }

    /// Takes `mark` if it comes next.
    pub fn take(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    /// Takes what stands between two cells, and says whether it had a comma.
    pub fn take_separator(&mut self, separators: Separators) -> bool {
        let has_comma = self.take(',');
        while separators == Separators::Weka && self.take(',') {}
        has_comma
    }

    pub fn word(&mut self) -> Result<Cow<'a, str>> {
        Ok(self.token(Separators::Weka)?.text)
    }

    /// Takes a quoted text, or a bare one up to a separator, a brace or a comment.
    pub fn token(&mut self, separators: Separators) -> Result<Token<'a>> {
        let rest = self.0.trim_start();
        if let Some(quote) = rest.chars().next().filter(|first| matches!(first, '\'' | '"')) {
            self.0 = &rest[1..];
            return Ok(Token { text: self.quoted(quote)?, is_quoted: true });
        }
        let ends = |byte: u8| {
            matches!(byte, b'%' | b',' | b'{' | b'}')
                || (separators == Separators::Weka && matches!(byte, b' ' | b'\t'))
        };
        let text;
        (text, self.0) = rest.split_at(rest.bytes().position(ends).unwrap_or(rest.len()));
        Ok(Token { text: text.trim_end().into(), is_quoted: false })
    }

    /// Takes the text up to `quote`, with Java's escapes undone.
    fn quoted(&mut self, quote: char) -> Result<Cow<'a, str>> {
        if let Some((text, rest)) = self.0.split_once(quote).filter(|(text, _)| !text.contains('\\')) {
            self.0 = rest;
            return Ok(text.into());
        }
        let (mut text, mut letters) = (String::new(), self.0.chars());
        while let Some(letter) = letters.next() {
            if letter == quote {
                self.0 = letters.as_str();
                return Ok(text.into());
            }
            text.push(match (letter == '\\').then(|| letters.next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(letter),
            });
        }
        Err(Error::data("a quote opens and is not closed; close or remove it"))
    }
}
