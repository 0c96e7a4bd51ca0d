//! The types of the learner's own parameters.

use tree_core::params::Setting;
use tree_core::tree::{Count, total_weight};
use tree_core::{Error, Result};

tree_core::choices! {
    /// How numeric columns are tested.
    pub enum Numeric {
        /// `x <= t`, at the most even cut.
        Threshold = "threshold",
        /// `x == v`. Every value must be a 32-bit integer, unless the fit may adapt: then it is `Bins`.
        Codes = "codes",
        /// `x == v`, on quantile bins of the columns that are not 32-bit integers.
        Bins = "bins",
    }
}

tree_core::choices! {
    /// What decides between equally even splits.
    pub enum Ties {
        /// Of the splits at least 4/5 as even as the best, the one whose sides differ most over all columns.
        Cohesion = "cohesion",
        /// The column whose training quantiles vary most in the node, the lower column, the smaller value.
        Spread = "spread",
        /// The column with most values in the node, the lower column, the value of the earliest row.
        FirstSeen = "first-seen",
    }
}

/// A share of a node's rows, compared without rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    pub(crate) numerator: u32,
    pub(crate) denominator: u32,
}

impl Fraction {
    pub(crate) const WHOLE: Self = Self { numerator: 1, denominator: 1 };

    /// Refuses a share above 1, and a zero denominator.
    pub fn new(numerator: u32, denominator: u32) -> Result<Self> {
        if numerator > denominator {
            return Err(Error::usage(format!(
                "{numerator}/{denominator} is above 1; use a share from 0 to 1"
            )));
        }
        Self::unbounded(numerator, denominator)
    }

    /// Also takes a share above 1, as the original does. It acts as 1, and only blobs record the difference.
    pub fn unbounded(numerator: u32, denominator: u32) -> Result<Self> {
        if denominator == 0 {
            return Err(Error::usage(format!("{numerator}/0 is not a fraction")));
        }
        Ok(Self { numerator, denominator })
    }

    /// Whether the heaviest class has at least this share.
    pub(crate) fn is_reached_by(self, counts: &[Count]) -> bool {
        // A rounded product and its error, compared in turn, order as the exact products do.
        let times = |weight: f64, factor: u32| {
            let product = weight * f64::from(factor);
            (product, weight.mul_add(factor.into(), -product))
        };
        let heaviest = counts.iter().map(|count| count.weight).fold(0.0, f64::max);
        times(heaviest, self.denominator) >= times(total_weight(counts), self.numerator)
    }
}

impl Setting for Fraction {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        let parse = || {
            if let Some((numerator, denominator)) = text.split_once('/') {
                return Self::new(numerator.parse().ok()?, denominator.parse().ok()?).ok();
            }
            let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
            let denominator = 10u32.checked_pow(decimals.len().try_into().ok()?)?;
            Self::new(format!("{whole}{decimals}").parse().ok()?, denominator).ok()
        };
        *self = parse().ok_or("a fraction from 0 to 1, such as 4/5 or 0.8")?;
        Ok(())
    }

    fn write(&self) -> String {
        format!("{}/{}", self.numerator.min(self.denominator), self.denominator)
    }
}

/// What an update does to the counts that are already there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decay {
    /// Nothing: counts only add up.
    None,
    /// As published: each leaf's counts fall alike until the smallest is 1, and inner nodes stay as they are.
    Stored,
    /// They are multiplied by this number, from 0 to 1.
    Factor(f64),
}

impl Setting for Decay {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        *self = match text {
            "none" => Self::None,
            "stored" => Self::Stored,
            _ => Self::Factor(text.parse().map_err(|_| "none, stored, or a factor from 0 to 1")?),
        };
        Ok(())
    }

    fn write(&self) -> String {
        match self {
            Self::None => "none".to_owned(),
            Self::Stored => "stored".to_owned(),
            Self::Factor(factor) => factor.to_string(),
        }
    }
}
