//! Styles as TOML, and the range of each of their values.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::rigging::gaits::style::Style;
use crate::support::error::{Checked, Error, Fault};
use crate::support::versioned_toml::TomlFormat;

const FORMAT: TomlFormat = TomlFormat { noun: "a style", version: 1, explain: |cause| (cause, EXAMPLE.to_owned()) };
const EXAMPLE: &str = "write `version = 1`, and then lines such as `bounce = 1.5`";

impl Style {
    /// Reads a style from TOML. What it leaves out has its default.
    ///
    /// ```
    /// assert_eq!(autorig::Style::open("fixtures/formats/style-1.toml")?.bounce, 1.5);
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(&FORMAT.read(path)?).map_err(|fault| fault.in_file(path.display()))
    }

    fn parse(bytes: &[u8]) -> Checked<Self> {
        let (table, mut style): (toml::Table, _) = (FORMAT.parse(bytes)?, Self::default());
        for (key, given) in table.iter().filter(|(key, _)| *key != "version") {
            let keys = style.values().map(|(key, ..)| key).join(", ");
            let spelling = key.to_lowercase().replace('_', "-");
            let Some((_, value, _)) = style.values().into_iter().find(|(own, ..)| *own == spelling) else {
                return Err(Fault::new("", format!("a style has no '{key}'"), format!("use {keys}")));
            };
            let number = given.as_float().or(given.as_integer().map(|whole| whole as f64));
            *value = number.ok_or_else(|| Fault::new("", format!("'{key}' is not a number"), EXAMPLE))?;
        }
        style.checked()
    }

    pub(super) fn checked(self) -> Checked<Self> {
        let mut copy = self;
        match copy.values().into_iter().find(|(_, value, range)| !range.contains(&**value)) {
            Some((key, value, range)) => Err(Fault::new(
                "",
                format!("the style's {key} of {value} is out of range"),
                format!("give a value from {} to {}", range.start(), range.end()),
            )),
            None => Ok(self),
        }
    }

    fn values(&mut self) -> [(&'static str, &mut f64, RangeInclusive<f64>); 9] {
        [
            ("stride", &mut self.stride, 0.3..=1.5),
            ("bounce", &mut self.bounce, 0.0..=3.0),
            ("sway", &mut self.sway, 0.0..=3.0),
            ("step-height", &mut self.step_height, 0.2..=3.0),
            ("arm-swing", &mut self.arm_swing, 0.0..=3.0),
            ("tail-swing", &mut self.tail_swing, 0.0..=3.0),
            ("lean", &mut self.lean, -20.0..=45.0),
            ("arm-spread", &mut self.arm_spread, -20.0..=60.0),
            ("crouch", &mut self.crouch, 0.0..=0.3),
        ]
    }
}
