//! Parsers for the values of flags and of config keys.

use serde::{Deserialize, Deserializer};

/// A larger `--threads` is taken as this.
pub const MOST_THREADS: usize = 256;

pub fn finite(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("'{text}' is not a number"))
}

pub fn non_negative(text: &str) -> Result<f64, String> {
    finite(text).and_then(
        |number| if number >= 0.0 { Ok(number) } else { Err("give a number that is not negative".to_owned()) },
    )
}

pub fn fraction(text: &str) -> Result<f64, String> {
    finite(text).and_then(|number| {
        if (0.0..=1.0).contains(&number) { Ok(number) } else { Err("give a number from 0 to 1".to_owned()) }
    })
}

/// `N` numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    text.split(',')
        .map(finite)
        .collect::<Result<Vec<_>, _>>()?
        .try_into()
        .map_err(|_| format!("give {N} numbers with commas between them"))
}

/// Reads a list, or a single string as a list of one.
pub fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        list @ toml::Value::Array(_) => list.try_into(),
        one => one.try_into().map(|one| vec![one]),
    }
    .map_err(|error: toml::de::Error| serde::de::Error::custom(error.message()))
}

/// "did you mean `x`? ", if a known name is like the word. The nearest of them all may share only a few letters.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    /// A Jaro-Winkler similarity.
    const ALIKE: f64 = 0.75;
    let word = word.to_lowercase();
    let is_like = |name: &&&str| name.contains(&word) || strsim::jaro_winkler(&word, name) > ALIKE;
    let near = crate::support::patterns::near_names(&word, known.iter().copied());
    near.first().filter(is_like).map(|name| format!("did you mean `{name}`? ")).unwrap_or_default()
}
