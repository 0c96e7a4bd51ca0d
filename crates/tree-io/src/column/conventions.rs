//! What a model remembers of how its training table was read.

use std::collections::BTreeMap;

use tree_core::{Feature, FeatureKind, Model};

use crate::value::amount;
use crate::value::notation::Notation;

const UNNAMED: &str = "unnamed";

/// How a table was written, where a later one might leave that in doubt: its decimal marks, orders of dates, units
/// and spellings of a missing value, and the id columns that were left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conventions {
    pub(crate) missing: Vec<String>,
    /// Entries of a model's metadata, such as `dates:start` with `dmy`.
    entries: BTreeMap<String, String>,
}

impl Conventions {
    /// `model`, which from now on reads tables by these conventions, also after saving.
    pub fn attach(&self, model: Model) -> Model {
        let model = model.with_missing_spellings(self.missing.clone());
        self.entries.iter().fold(model, |model, (key, value)| model.with_metadata(key, value))
    }

    /// The same, for a table whose columns had no names. Later files are then read by position.
    pub fn unnamed(mut self) -> Self {
        self.entries.insert(UNNAMED.to_owned(), "true".to_owned());
        self
    }

    pub(crate) fn of(model: &Model) -> Self {
        Self { missing: model.missing_spellings().to_vec(), entries: model.metadata().clone() }
    }

    pub(crate) fn note_notation(&mut self, column: &str, notation: Notation) {
        let (topic, words) = words(notation);
        if let Some(choice) = notation.choice() {
            self.entries.insert(format!("{topic}:{column}"), words[usize::from(choice)].to_owned());
        }
        self.entries.extend(notation.unit().map(|unit| (format!("unit:{column}"), unit.to_owned())));
    }

    /// How a feature that is no category was written.
    pub(crate) fn notation(&self, feature: &Feature) -> Notation {
        let entry = |topic: &str| self.entries.get(&format!("{topic}:{}", feature.name));
        let choice = |open: Notation| entry(words(open).0).map(|word| word == words(open).1[1]);
        let open = match feature.kind {
            FeatureKind::Date => Notation::Date { day_first: None },
            FeatureKind::Time => {
                return Notation::Time {
                    minutes_first: choice(Notation::Time { minutes_first: false }) == Some(true),
                };
            }
            _ => Notation::Number {
                decimal_comma: None,
                unit: entry("unit").and_then(|unit| amount::unit(unit)),
            },
        };
        open.or(choice(open))
    }

    /// Notes an id column, with the `position` that it would have had among the features.
    pub(crate) fn note_id(&mut self, column: &str, position: usize) {
        self.entries.insert(format!("id:{column}"), position.to_string());
    }

    /// The id columns that were left out, each with its position.
    pub(crate) fn ids(&self) -> impl Iterator<Item = (&str, usize)> {
        self.entries
            .iter()
            .filter_map(|(key, position)| Some((key.strip_prefix("id:")?, position.parse().ok()?)))
    }

    /// Whether the features' names were made up, so that only their order identifies them.
    pub(crate) fn is_unnamed(&self) -> bool {
        self.entries.contains_key(UNNAMED)
    }

    pub(crate) fn is_id(&self, column: &str) -> bool {
        self.entries.contains_key(&format!("id:{column}"))
    }
}

/// The topic of a notation's choice, and the words for `false` and `true`.
fn words(notation: Notation) -> (&'static str, [&'static str; 2]) {
    match notation {
        Notation::Number { .. } => ("decimal", ["point", "comma"]),
        Notation::Date { .. } => ("dates", ["mdy", "dmy"]),
        Notation::Time { .. } => ("times", ["h:mm", "m:ss"]),
    }
}
