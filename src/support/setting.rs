//! How messages name an option. The library knows no flags.

use std::fmt;

/// An option that a message mentions. It prints as `` `options.exclude_meshes` ``, by the name of its field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Setting(pub(crate) &'static str);

const OPENING: &str = "`options.";

impl Setting {
    /// The name of the field.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// A message with each option that it mentions spelled as its readers know it: as a flag, say, or as the label
    /// of a dialog. `spelling` gets the name of the field.
    ///
    /// ```
    /// let spelled = autorig::Setting::respell("set `options.falloff`", |name| name.to_uppercase());
    /// assert_eq!(spelled, "set FALLOFF");
    /// ```
    pub fn respell(message: &str, spelling: impl Fn(&str) -> String) -> String {
        let mut pieces = message.split(OPENING);
        let start = pieces.next().unwrap_or_default().to_owned();
        let is_field =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        pieces.fold(start, |text, piece| match piece.split_once('`').filter(|(name, _)| is_field(name)) {
            Some((name, rest)) => text + &spelling(name) + rest,
            None => text + OPENING + piece,
        })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{OPENING}{}`", self.0)
    }
}
