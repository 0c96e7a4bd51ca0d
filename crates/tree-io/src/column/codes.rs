//! Finding a cell among a model's categories.

use foldhash::HashMap;
use tree_core::data::UNSEEN;

use crate::value::{name, number};

/// How far to look for the next level that training had.
const MOST_NEW_LEVELS: usize = 1000;

/// Each category's code, also under the spellings that saving or loading a table may give it.
pub(crate) struct Codes {
    by_name: HashMap<String, f64>,
    /// By the bits of a number, for a table that holds `7` as 7.0, or `true` as 1.
    by_value: HashMap<u64, f64>,
    /// The same for codes such as `007`, whose zeros are lost only where a program has made numbers of them.
    padded_by_value: HashMap<u64, f64>,
    /// What a category that training did not have becomes.
    pub unseen: f64,
}

impl Codes {
    pub fn new(names: &[String]) -> Self {
        let numbered = || names.iter().zip((0..).map(f64::from));
        let mut by_name: HashMap<String, f64> = numbered().map(|(name, code)| (name.clone(), code)).collect();
        let (mut by_value, mut padded_by_value) = (HashMap::default(), HashMap::default());
        for (name, code) in numbered() {
            let tidy = name::composed(name::trim(name));
            if let Some(value) = value(&tidy) {
                let map = if number::has_leading_zero(&*tidy) { &mut padded_by_value } else { &mut by_value };
                map.entry(value.to_bits()).or_insert(code);
            }
            if tidy != **name && !tidy.is_empty() {
                by_name.entry(tidy.into_owned()).or_insert(code);
            }
        }
        Self { by_name, by_value, padded_by_value, unseen: UNSEEN }
    }

    /// The codes of ordered `levels`. One that only the `later` list has lies midway between its neighbours there.
    pub fn ordered(levels: &[String], later: &[String]) -> Self {
        let mut codes = Self { unseen: f64::NAN, ..Self::new(levels) };
        let known: Vec<Option<f64>> = later.iter().map(|level| codes.of_text(level)).collect();
        let mut below = None;
        for (at, level) in later.iter().enumerate() {
            below = known[at].or(below);
            let above = known[at..].iter().take(MOST_NEW_LEVELS).find_map(|&code| code);
            let code = below.zip(above).map(|(below, above)| (below + above) / 2.0).or(below).or(above);
            codes.by_name.extend(code.map(|code| (level.clone(), code)));
        }
        codes
    }

    /// The code of the category that is spelled exactly so.
    pub fn exact(&self, text: &str) -> Option<f64> {
        self.by_name.get(text).copied()
    }

    /// `7.0` finds `7` and `True` finds `true`, but neither `7` nor `07` finds `007`.
    pub fn of_text(&self, text: &str) -> Option<f64> {
        // pandas keeps the quotes of a cell that has a space before them.
        let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
        self.exact(text).or_else(|| self.exact(&name::composed(unquoted))).or_else(|| {
            self.by_value.get(&value(text).filter(|_| !number::has_leading_zero(text))?.to_bits()).copied()
        })
    }

    pub fn of_number(&self, number: f64) -> Option<f64> {
        let bits = (number + 0.0).to_bits();
        let by_value = self.by_value.get(&bits).or_else(|| self.padded_by_value.get(&bits));
        by_value.copied().or_else(|| self.exact(&number.to_string()))
    }
}

/// The number that a name stands for, if it is exact.
fn value(name: &str) -> Option<f64> {
    let number = name::boolean(name).map(f64::from).or_else(|| number::plain(name))?;
    (number.abs() < number::EXACT_BELOW).then_some(number + 0.0)
}
