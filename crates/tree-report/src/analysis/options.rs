//! The settings of the tests.

use tree_core::{Error, Result};

/// How to test differences.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The accepted chance of any false alarm among all pairs.
    pub alpha: f64,
    /// The margin of practical equivalence. By default 0.01, and none if scores have no common scale.
    pub rope: Option<f64>,
    /// Compare pairs over many sets with Nemenyi's test, and not Wilcoxon's.
    pub nemenyi: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { alpha: 0.05, rope: None, nemenyi: false }
    }
}

impl Options {
    /// Refuses Nemenyi's test, which is about all pairs, together with a control.
    pub(crate) fn check_control(self, has_control: bool) -> Result<()> {
        match self.nemenyi && has_control {
            true => {
                Err(Error::usage("Nemenyi's test corrects for all pairs; leave out --nemenyi or --control"))
            }
            false => Ok(()),
        }
    }

    /// Refuses values out of range, which is worth doing before a long study.
    pub fn check(self) -> Result<()> {
        let Self { alpha, rope, .. } = self;
        if !(1e-6..=0.5).contains(&alpha) {
            return Err(Error::usage(format!(
                "alpha={alpha}: use a level from 0.000001 to 0.5, such as 0.05"
            )));
        }
        rope.map_or(Ok(()), |rope| Error::unless_non_negative("rope", rope))
    }
}
