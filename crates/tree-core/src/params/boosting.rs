//! The parameters of gradient boosting.

use super::values::{check_share, read_pairs, write_pairs};

use crate::params::{AutoOr, Parameter, Preset, Setting};
use crate::{Error, Result, limits};

crate::choices! {
    /// What boosting minimises.
    pub enum Loss {
        /// Log loss for classes, and squared error for numbers.
        Auto = "auto",
        /// The pinball loss, whose best prediction is a quantile of a numeric target.
        Quantile = "quantile",
    }
}

/// The columns in which a prediction may only rise, or only fall. Spelled `income:+;debt:-`, with `;;` for a `;` in a name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Monotone(pub Vec<(String, Trend)>);

crate::choices! {
    /// The way that a prediction may move as a column rises.
    pub enum Trend {
        /// Never down.
        Rising = "+",
        /// Never up.
        Falling = "-",
    }
}

impl Setting for Monotone {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        let trend =
            |text: &str| [Trend::Rising, Trend::Falling].into_iter().find(|trend| trend.to_string() == text);
        let pairs = if text == "none" { Some(Vec::new()) } else { read_pairs(text, trend) };
        self.0 = pairs.ok_or("none, or a sign by column such as income:+;debt:-")?;
        Ok(())
    }

    fn write(&self) -> String {
        write_pairs(&self.0)
    }
}

/// How trees are boosted, if [`rounds`](Self::rounds) is set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoostingParams {
    /// The number of rounds; chosen by early stopping if it is automatic.
    pub rounds: Option<AutoOr<usize>>,
    /// What each tree's values are multiplied by.
    pub learning_rate: AutoOr<f64>,
    /// The L2 penalty on leaf values.
    pub l2: AutoOr<f64>,
    /// The share of the rows that each round grows on.
    pub subsample: AutoOr<f64>,
    /// The most bins of a numeric column; `None` tries every threshold.
    pub max_bins: Option<usize>,
    /// What is minimised.
    pub loss: Loss,
    /// The quantile that [`Loss::Quantile`] predicts.
    pub quantile: f64,
    /// The columns in which a prediction may only rise, or only fall.
    pub monotone: Monotone,
}

/// The declarations of the [`BoostingParams`].
#[allow(missing_docs, reason = "each field declares the parameter of its name")]
#[non_exhaustive]
pub struct BoostingParameters<'a> {
    pub rounds: Parameter<'a>,
    pub learning_rate: Parameter<'a>,
    pub l2: Parameter<'a>,
    pub subsample: Parameter<'a>,
    pub max_bins: Parameter<'a>,
    pub loss: Parameter<'a>,
    pub quantile: Parameter<'a>,
    pub monotone: Parameter<'a>,
}

impl<'a> BoostingParameters<'a> {
    pub(super) fn all_mut(&mut self) -> [&mut Parameter<'a>; 8] {
        let Self { rounds, learning_rate, l2, subsample, max_bins, loss, quantile, monotone } = self;
        [rounds, learning_rate, l2, subsample, max_bins, loss, quantile, monotone]
    }

    /// For a learner with a [`StepGrower`](crate::train::StepGrower) of its own, which alone has bins and constraints.
    pub fn with_own_grower(&mut self) {
        for parameter in [&mut self.max_bins, &mut self.monotone] {
            parameter.is_active = self.loss.is_active;
        }
    }
}

impl BoostingParams {
    /// The rate of the plain algorithm.
    pub(crate) const PLAIN_RATE: f64 = 0.1;

    pub(super) fn new(preset: Preset) -> Self {
        let plain = |value| if preset == Preset::Published { AutoOr::Fixed(value) } else { AutoOr::Auto };
        Self {
            rounds: None,
            learning_rate: plain(Self::PLAIN_RATE),
            l2: plain(1.0),
            subsample: plain(1.0),
            max_bins: Some(255),
            loss: Loss::Auto,
            quantile: 0.5,
            monotone: Monotone::default(),
        }
    }

    pub(super) fn parameters(&mut self) -> BoostingParameters<'_> {
        let (is_on, is_quantile) = (self.rounds.is_some(), self.loss == Loss::Quantile);
        let has_fixed_rounds = matches!(self.rounds, Some(AutoOr::Fixed(_)));
        let key = |name, value, help| Parameter::new(name, value, help).active_if(is_on);
        let mut rounds =
            Parameter::new("rounds", &mut self.rounds, "rounds of boosting, auto to stop early, or none");
        let mut learning_rate = key("learning_rate", &mut self.learning_rate, "factor on each boosted tree");
        if has_fixed_rounds {
            rounds = rounds.after_growth().tuned_over(&["30", "100", "300"]);
            learning_rate = learning_rate.tuned_over(&["0.05", "0.1", "0.2"]);
        }
        BoostingParameters {
            rounds,
            learning_rate,
            l2: key("l2", &mut self.l2, "L2 penalty on boosted leaf values"),
            subsample: key("subsample", &mut self.subsample, "share of the rows per round"),
            max_bins: key(
                "max_bins",
                &mut self.max_bins,
                "most bins of a numeric column when boosting, or none",
            )
            .active_if(false),
            loss: key("loss", &mut self.loss, "what boosting minimises: auto or quantile"),
            quantile: key("quantile", &mut self.quantile, "the quantile to predict, under loss=quantile")
                .active_if(is_on && is_quantile),
            monotone: key(
                "monotone",
                &mut self.monotone,
                "columns that only raise or lower a boosted score: income:+;debt:-",
            )
            .active_if(false),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(AutoOr::Fixed(rounds)) = self.rounds {
            Error::unless_at_least("rounds", rounds, 1)?;
            limits::TREES.check(rounds).map_err(|error| Error::usage(error.to_string()))?;
        }
        check_share("learning_rate", self.learning_rate.fixed().unwrap_or(1.0))?;
        check_share("subsample", self.subsample.fixed().unwrap_or(1.0))?;
        Error::unless_non_negative("l2", self.l2.fixed().unwrap_or(0.0))?;
        Error::unless_at_least("max_bins", self.max_bins.unwrap_or(2), 2)?;
        if !(self.quantile > 0.0 && self.quantile < 1.0) {
            return Err(Error::usage(format!("quantile={}: use a number between 0 and 1", self.quantile)));
        }
        if self.loss == Loss::Quantile && !self.monotone.0.is_empty() {
            return Err(Error::usage(
                "loss=quantile refits each leaf, which could break monotone; drop one of the two",
            ));
        }
        Ok(())
    }
}
