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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AutoOr<T> {
    /// Chosen by validation.
    #[default]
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

/// The most edges from the root to a leaf. Where it is not given, a boosted tree has a limit and others have none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MaxDepth {
    given: Option<Option<usize>>,
    pub(super) is_boosted: bool,
}

impl MaxDepth {
    /// The limit, if one is given.
    pub fn limit(self) -> Option<usize> {
        self.given.flatten()
    }

    pub(crate) fn is_automatic(self) -> bool {
        self.given.is_none()
    }
}

impl From<Option<usize>> for MaxDepth {
    fn from(limit: Option<usize>) -> Self {
        Self { given: Some(limit), is_boosted: false }
    }
}

impl Setting for MaxDepth {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        if text == "auto" {
            self.given = None;
            return Ok(());
        }
        self.given.insert(None).read(text)
    }

    fn write(&self) -> String {
        if self.is_automatic() && self.is_boosted { "auto".to_owned() } else { self.limit().write() }
    }
}

/// Reads `name:value;name:value`, with `;;` for a `;` in a name.
pub(super) fn read_pairs<T>(text: &str, value: impl Fn(&str) -> Option<T>) -> Option<Vec<(String, T)>> {
    let pair = |item: &str| {
        item.rsplit_once(':').and_then(|(name, own)| Some((name.replace('\0', ";"), value(own)?)))
    };
    text.replace(";;", "\0").split(';').map(pair).collect()
}

/// What [`read_pairs`] reads; `none` if there are no pairs.
pub(super) fn write_pairs(pairs: &[(String, impl std::fmt::Display)]) -> String {
    let pairs: Vec<_> =
        pairs.iter().map(|(name, value)| format!("{}:{value}", name.replace(';', ";;"))).collect();
    if pairs.is_empty() { "none".to_owned() } else { pairs.join(";") }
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
