//! Joint maps as TOML.

use std::path::Path;

use serde::Deserialize;

use crate::support::error::{Checked, Error, Fault};
use crate::support::versioned_toml::TomlFormat;

const FORMAT: TomlFormat = TomlFormat { noun: "a joint map", version: 1, explain: |cause| (cause, EXAMPLE.to_owned()) };
const EXAMPLE: &str = "write `version = 1`, `[joints]`, and then lines such as `\"Hand.L\" = \"LeftHand\"`";

/// Which joint of a source drives which joint of a target. Joints that it does not list are matched by anatomy.
///
/// ```
/// let map = autorig::JointMap::open("fixtures/formats/map-1.toml")?;
/// assert!(map.joints.contains(&("head".to_owned(), Some("Head".to_owned()))));
/// # Ok::<(), autorig::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JointMap {
    /// Joints of the target, each with the source's joint, or with none so that it only follows its parent.
    pub joints: Vec<(String, Option<String>)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(default, rename = "version")]
    _version: i64,
    joints: toml::Table,
}

impl JointMap {
    /// Pairs joints of the target with joints of the source. With `""`, a joint only follows its parent.
    ///
    /// ```
    /// let map = autorig::JointMap::new([("head", "Head"), ("tail", "")]);
    /// assert_eq!(map.joints[1], ("tail".to_owned(), None));
    /// ```
    pub fn new(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let named = |source: String| Some(source).filter(|source| !source.is_empty());
        Self { joints: pairs.into_iter().map(|(target, source)| (target.into(), named(source.into()))).collect() }
    }

    /// Reads a map that [`Self::to_toml`] or a user has written.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(&FORMAT.read(path)?).map_err(|fault| fault.in_file(path.display()))
    }

    fn parse(bytes: &[u8]) -> Checked<Self> {
        let stored: Stored = FORMAT.parse(bytes)?;
        let entry = |(target, source): (String, toml::Value)| match source {
            toml::Value::String(source) => Ok((target, source)),
            _ => Err(Fault::new(
                "",
                format!("joint '{target}' is not given a name"),
                "put both names in quotes, above all if they have dots",
            )),
        };
        Ok(Self::new(stored.joints.into_iter().map(entry).collect::<Checked<Vec<_>>>()?))
    }

    /// The map as a file, for editing.
    pub fn to_toml(&self) -> String {
        let entry =
            |(target, source): &(String, Option<String>)| (target.clone(), source.clone().unwrap_or_default().into());
        let joints: toml::Table = self.joints.iter().map(entry).collect();
        format!(
            "version = {}\n\n# target = \"source\"; with \"\", a joint only follows its parent\n[joints]\n{joints}",
            FORMAT.version
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_names_survive_a_round_trip() {
        let joints = vec![("z \"a\".L\n".to_owned(), Some("x:'y'\\".to_owned())), ("é".to_owned(), None)];
        let map = JointMap { joints };
        assert_eq!(JointMap::parse(map.to_toml().replace("]\n", "]\r\n").as_bytes()).unwrap(), map);
    }

    #[test]
    fn mistakes_are_named() {
        for (text, message) in [
            ("version = 2\n[joints]", "its version is 2"),
            ("version = 1\n[joints]\nHand.L = \"x\"", "put both names in quotes"),
            ("version = 1\n[joints]\na = b", "line 3"),
        ] {
            let error = JointMap::parse(text.as_bytes()).unwrap_err().in_file("map").to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
