//! The keys that say which class to predict, given the probabilities.

use super::values::{read_pairs, write_pairs};
use crate::params::Setting;

/// Of two classes, predict one if its probability is at least this. Spelled `0.3` or `yes:0.3`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Threshold {
    /// The class; without it, the second.
    pub class: Option<String>,
    /// The least probability.
    pub at_least: f64,
}

impl Setting for Threshold {
    fn read(&mut self, text: &str) -> Result<(), String> {
        let (class, number) =
            text.rsplit_once(':').map_or((None, text), |(class, number)| (Some(class), number));
        let at_least = number.parse().ok().filter(|number| (0.0..=1.0).contains(number));
        let at_least = at_least.ok_or("a probability such as 0.3, one for a class such as yes:0.3,")?;
        *self = Self { class: class.map(str::to_owned), at_least };
        Ok(())
    }

    fn write(&self) -> String {
        self.class.iter().map(|class| format!("{class}:")).collect::<String>() + &self.at_least.to_string()
    }
}

/// What mistakes cost, by label. `yes:5` prices every mistake on a row of the class `yes`, and `yes>no:5` only that of
/// predicting `no` for it. Other mistakes cost 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Costs(pub Vec<(String, f64)>);

impl Setting for Costs {
    fn read(&mut self, text: &str) -> Result<(), String> {
        let pairs =
            if text == "none" { Some(Vec::new()) } else { read_pairs(text, |cost| cost.parse().ok()) };
        self.0 = pairs.filter(|pairs| pairs.iter().all(|(_, cost)| (0.0..=1e100).contains(cost))).ok_or(
            "none, or costs from 0 by true class, such as yes:5;no:1, or by mistake, such as yes>no:5",
        )?;
        Ok(())
    }

    fn write(&self) -> String {
        write_pairs(&self.0)
    }
}
