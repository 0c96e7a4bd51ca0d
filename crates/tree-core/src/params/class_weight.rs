//! The costs of mistakes on each class.

use super::values::{read_pairs, write_pairs};
use crate::params::Setting;
use crate::{Error, Result};

/// What each class's rows are multiplied by.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeight {
    /// Nothing.
    None,
    /// Whatever gives every class the same total, and keeps the sum.
    Balanced,
    /// These factors, by label; 1 for the other classes. Spelled `yes:3;no:1`, with `;;` for a `;` in a label.
    Given(Vec<(String, f64)>),
}

impl ClassWeight {
    /// The factor of each of `classes`, whose rows weigh `totals`.
    pub(crate) fn factors(&self, classes: &[String], totals: &[f64]) -> Result<Vec<f64>> {
        let mut factors = vec![1.0; classes.len()];
        match self {
            Self::None => {}
            _ if classes.is_empty() => {
                return Err(Error::usage("class_weight needs classes, but the target is a number; drop it"));
            }
            Self::Balanced => {
                let n_present = totals.iter().filter(|&&total| total > 0.0).count();
                let even = totals.iter().sum::<f64>() / n_present as f64;
                for (factor, total) in factors.iter_mut().zip(totals).filter(|(_, total)| **total > 0.0) {
                    *factor = even / total;
                }
            }
            Self::Given(given) => {
                // As in scikit-learn, an unknown label is taken for a slip only if some class was left without a factor.
                let covers_all = || classes.iter().all(|class| given.iter().any(|(label, _)| label == class));
                for (label, factor) in given {
                    match classes.iter().position(|class| class == label) {
                        Some(class) => factors[class] = *factor,
                        None if covers_all() => {}
                        None => {
                            return Err(Error::usage(format!(
                                "class_weight names {label:?}, but the classes are {classes:?}"
                            )));
                        }
                    }
                }
            }
        }
        Ok(factors)
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self::Given(given) = self else { return Ok(()) };
        match given.iter().find(|(_, factor)| !(0.0..=1e100).contains(factor)) {
            Some((label, factor)) => Err(Error::usage(format!(
                "class_weight gives {label:?} {factor}; use a factor from 0 to 1e100"
            ))),
            None => Ok(()),
        }
    }
}

impl Setting for ClassWeight {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        *self = match text {
            "none" => Self::None,
            "balanced" => Self::Balanced,
            _ => Self::Given(
                read_pairs(text, |factor| factor.parse().ok())
                    .ok_or("none, balanced, or factors by label such as yes:3;no:1")?,
            ),
        };
        Ok(())
    }

    fn write(&self) -> String {
        match self {
            Self::None => "none".to_owned(),
            Self::Balanced => "balanced".to_owned(),
            Self::Given(given) => write_pairs(given),
        }
    }
}
