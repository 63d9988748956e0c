//! Environment variables that look like Einkorn's settings and are not.

use einkorn_abi::settings;
use std::fmt;

const PREFIX: &str = "EINKORN_";

pub struct Unknown {
    pub name: String,
    /// The setting that it is most like.
    pub nearest: &'static str,
}

pub fn unknown() -> Vec<Unknown> {
    let known = Vec::from_iter(settings::ALL.iter().map(|setting| setting.0).filter(|name| name.starts_with(PREFIX)));
    let mut names = Vec::from_iter(std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned()));
    names.retain(|name| !known.contains(&name.as_str()));
    names.sort();
    let with_nearest = |name: String| {
        let capitals = name.to_uppercase();
        let typed = capitals.strip_prefix(PREFIX)?;
        let likeness = |known: &str| strsim::normalized_damerau_levenshtein(typed, &known[PREFIX.len()..]);
        let nearest = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
        Some(Unknown { name, nearest })
    };
    names.into_iter().filter_map(with_nearest).collect()
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is set, but is none of Einkorn's settings. The nearest is {}", self.name, self.nearest)
    }
}
