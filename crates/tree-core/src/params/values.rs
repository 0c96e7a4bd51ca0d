//! The types of the common parameters' values.

use crate::params::Setting;
use crate::{Error, Result};

crate::choices! {
    /// A named starting point for all parameters.
    pub enum Preset {
        /// Our best form of the idea.
        Default = "default",
        /// The algorithm as its authors released it.
        Published = "published",
    }
}

/// A value that is given, or chosen from the training rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AutoOr<T> {
    /// Chosen by validation.
    Auto,
    /// This value.
    Fixed(T),
}

impl<T: Copy> AutoOr<T> {
    /// The value, if it is given.
    pub fn fixed(self) -> Option<T> {
        if let Self::Fixed(value) = self { Some(value) } else { None }
    }
}

impl<T: Setting + Default> Setting for AutoOr<T> {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        *self = if text == "auto" {
            Self::Auto
        } else {
            let mut value = T::default();
            value.read(text).map_err(|expected| format!("{expected} or auto"))?;
            Self::Fixed(value)
        };
        Ok(())
    }

    fn write(&self) -> String {
        match self {
            Self::Auto => "auto".to_owned(),
            Self::Fixed(value) => value.write(),
        }
    }
}

/// A number of rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowCount {
    /// This many.
    Rows(usize),
    /// This share of the training rows, rounded up.
    Share(f64),
}

impl RowCount {
    /// The number, out of `total` rows.
    pub fn of(self, total: f64) -> f64 {
        match self {
            Self::Rows(rows) => rows as f64,
            Self::Share(share) => (share * total).ceil(),
        }
    }

    pub(super) fn check(self, name: &str, least: usize) -> Result<()> {
        match self {
            Self::Rows(rows) => Error::unless_at_least(name, rows, least),
            Self::Share(share) => check_share(name, share),
        }
    }
}

impl Setting for RowCount {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        *self = (text.parse().map(Self::Rows).or_else(|_| text.parse().map(Self::Share)))
            .map_err(|_| "a whole number, or a share such as 0.05")?;
        Ok(())
    }

    fn write(&self) -> String {
        match self {
            Self::Rows(rows) => rows.to_string(),
            Self::Share(share) => format!("{share:?}"),
        }
    }
}

pub(super) fn check_share(name: &str, share: f64) -> Result<()> {
    if share > 0.0 && share <= 1.0 {
        return Ok(());
    }
    Err(Error::usage(format!("{name}={share:?}: a share must be above 0 and at most 1")))
}

/// How many features a split may choose from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaxFeatures {
    /// Every feature.
    All,
    /// The square root of their number, rounded down.
    Sqrt,
    /// The base-2 logarithm of their number, rounded down.
    Log2,
    /// This many.
    Count(usize),
    /// This share of them, rounded down.
    Share(f64),
}

impl MaxFeatures {
    /// The number to draw out of `n_features`; at least one.
    pub fn of(self, n_features: usize) -> usize {
        let count = match self {
            Self::All => n_features,
            Self::Sqrt => n_features.isqrt(),
            Self::Log2 => n_features.max(1).ilog2() as usize,
            Self::Count(count) => count,
            Self::Share(share) => (share * n_features as f64) as usize,
        };
        count.min(n_features).max(1)
    }

    pub(super) fn check(self) -> Result<()> {
        match self {
            Self::Count(count) => Error::unless_at_least("max_features", count, 1),
            Self::Share(share) => check_share("max_features", share),
            Self::All | Self::Sqrt | Self::Log2 => Ok(()),
        }
    }
}

impl Setting for MaxFeatures {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        *self = match text {
            "all" | "none" => Self::All,
            "sqrt" => Self::Sqrt,
            "log2" => Self::Log2,
            _ => (text.parse().map(Self::Count).or_else(|_| text.parse().map(Self::Share)))
                .map_err(|_| "all, sqrt, log2, a count, or a share such as 0.5")?,
        };
        Ok(())
    }

    fn write(&self) -> String {
        match self {
            Self::All => "all".to_owned(),
            Self::Sqrt => "sqrt".to_owned(),
            Self::Log2 => "log2".to_owned(),
            Self::Count(count) => count.to_string(),
            Self::Share(share) => format!("{share:?}"),
        }
    }
}
