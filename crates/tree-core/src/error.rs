//! The one error type of every crate.

use std::fmt;

/// A result whose failure is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What is at fault, which decides exit statuses and Python exception types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A wrong call: an unknown name, or a parameter out of range.
    Usage,
    /// Data that cannot be used.
    Data,
    /// A model that is damaged, or cannot do what was asked.
    Model,
    /// The file system, the network or another program failed.
    Io,
    /// The work was stopped through a [`Cancel`](crate::Cancel).
    Cancelled,
}

/// A failure, with a message that gives the place, the value and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// A wrong call.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// Data that cannot be used.
    pub fn data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    /// A damaged or unsuitable model.
    pub fn model(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Model, message)
    }

    /// A failure to read or write `path`.
    pub fn io(path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, format!("{}: {cause}", path.display()))
    }

    /// Refuses a parameter that is negative, infinite or not a number.
    pub fn unless_non_negative(name: &str, value: f64) -> Result<()> {
        if (0.0..f64::INFINITY).contains(&value) {
            Ok(())
        } else {
            Err(Self::usage(format!("{name}={value}: use a finite number, 0 or more")))
        }
    }

    /// Refuses a parameter below `least`.
    pub fn unless_at_least(name: &str, value: usize, least: usize) -> Result<()> {
        if value >= least { Ok(()) } else { Err(Self::usage(format!("{name}={value}: use {least} or more"))) }
    }

    /// The same error with its place, such as a file name, in front.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }

    /// What is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::convert::Infallible> for Error {
    fn from(never: std::convert::Infallible) -> Self {
        match never {}
    }
}
