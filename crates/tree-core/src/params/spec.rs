//! Learners as text: `name:key=value,key=value`.

use std::fmt;

use crate::{Error, Result};

/// The text that names a learner, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The learner's name.
    pub name: String,
    /// Keys and values, as written.
    pub settings: Vec<(String, String)>,
}

impl Spec {
    /// The value of a key, if it is set.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.settings.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }
}

impl std::str::FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let mut settings: Vec<(String, String)> = Vec::new();
        for item in rest.split(',').filter(|item| !item.trim().is_empty()) {
            let Some((key, value)) = item.split_once('=') else {
                return Err(Error::usage(format!(
                    "learner {text:?}: {item:?} has no value; write key=value"
                )));
            };
            let key = key.trim();
            if settings.iter().any(|(earlier, _)| earlier == key) {
                return Err(Error::usage(format!("learner {text:?} sets {key} twice; keep one")));
            }
            settings.push((key.to_owned(), value.trim().to_owned()));
        }
        Ok(Self { name: name.trim().to_owned(), settings })
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (at, (key, value)) in self.settings.iter().enumerate() {
            write!(f, "{}{key}={value}", if at == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}

/// ` (did you mean NAME?)` if one of `names` is close to `misspelt`, and else nothing.
pub fn suggestion<'a>(misspelt: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(misspelt, name), name));
    let closest = scored.filter(|(likeness, _)| *likeness > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    closest.map(|(_, name)| format!(" (did you mean {name}?)")).unwrap_or_default()
}
