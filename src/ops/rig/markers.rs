//! Joint positions that a user can edit, as TOML.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;

use serde::Deserialize;

use crate::anatomy::body::BodyPlan;
use crate::support::error::{Checked, Error, Fault};
use crate::support::versioned_toml::TomlFormat;

const FORMAT: TomlFormat = TomlFormat { noun: "markers", version: 1, explain: |cause| (cause, EXAMPLE.to_owned()) };
const EXAMPLE: &str = "write `version = 1`, then `[joints]`, then lines such as `LeftHand = [0.7, 1.4, 0.0]`";
const MOST_CHAINS: usize = 256;
const MOST_POINTS: usize = 64;

/// Places for some of a skeleton's joints. It prints as the text of a markers file.
///
/// ```
/// let markers = autorig::Markers::open("fixtures/formats/markers-1.toml")?;
/// assert!(markers.to_string().contains("LeftHand = [0.69, 1.4, 0.0]"));
/// # Ok::<(), autorig::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Markers {
    /// The kind of skeleton that they belong to.
    pub body: Option<BodyPlan>,
    /// A joint's name, in any scheme, and its position in the world of the mesh that is rigged.
    pub joints: Vec<(String, [f64; 3])>,
    /// The names of joints to leave out, each with all below it.
    pub remove: Vec<String>,
    /// A chain's name, and where its joints and its end are in the world of the result. With no points, it is left out.
    pub chains: Vec<(String, Vec<[f64; 3]>)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "version")]
    _version: i64,
    body: Option<BodyPlan>,
    #[serde(default)]
    remove: Vec<String>,
    // A list, since an array of three would pass over a fourth number, as decimal commas give.
    #[serde(default)]
    joints: BTreeMap<String, Vec<f64>>,
    #[serde(default)]
    chains: BTreeMap<String, Vec<Vec<f64>>>,
}

impl Markers {
    /// Reads a markers file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(&FORMAT.read(path)?).map_err(|fault| fault.in_file(path.display()))
    }

    fn parse(bytes: &[u8]) -> Checked<Self> {
        let file: File = FORMAT.parse(bytes)?;
        if file.joints.is_empty() && file.remove.is_empty() && file.chains.is_empty() && file.body.is_none() {
            return Err(Fault::new("", "it places no joint", EXAMPLE));
        }
        if file.chains.len() > MOST_CHAINS {
            return Err(Fault::new("", format!("it has over {MOST_CHAINS} chains"), "give fewer"));
        }
        let placed = |(name, numbers): (String, Vec<f64>)| position(&name, &numbers).map(|position| (name, position));
        Ok(Self {
            body: file.body,
            remove: file.remove,
            joints: file.joints.into_iter().map(placed).collect::<Checked<_>>()?,
            chains: file.chains.into_iter().map(chain).collect::<Checked<_>>()?,
        })
    }
}

fn position(name: &str, numbers: &[f64]) -> Checked<[f64; 3]> {
    let cause = || format!("'{name}' has {} numbers", numbers.len());
    numbers.try_into().map_err(|_| Fault::new("", cause(), "give x, y and z, with points as decimal marks"))
}

fn chain((name, points): (String, Vec<Vec<f64>>)) -> Checked<(String, Vec<[f64; 3]>)> {
    let points: Vec<[f64; 3]> = points.iter().map(|numbers| position(&name, numbers)).collect::<Checked<_>>()?;
    if points.len() == 1 || points.len() > MOST_POINTS || points.windows(2).any(|pair| pair[0] == pair[1]) {
        let fix = format!("give 2 to {MOST_POINTS} different points from its top to its end, or none to remove it");
        return Err(Fault::new("", format!("the points of the chain '{name}' make no chain"), fix));
    }
    Ok((name, points))
}

impl Display for Markers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            formatter,
            "# Every joint listed here is pinned. Correct a line, or delete it to have that joint fitted."
        )?;
        writeln!(formatter, "version = {}", FORMAT.version)?;
        if let Some(body) = self.body {
            writeln!(formatter, "body = \"{}\"", body.name())?;
        }
        if !self.remove.is_empty() {
            writeln!(formatter, "remove = {}", toml::Value::from(self.remove.clone()))?;
        }
        let entry = |(name, position): &(String, [f64; 3])| (name.clone(), toml::Value::from(position.to_vec()));
        write!(formatter, "\n[joints]\n{}", self.joints.iter().map(entry).collect::<toml::Table>())?;
        let entry = |(name, points): &(String, Vec<[f64; 3]>)| {
            (name.clone(), toml::Value::from(Vec::from_iter(points.iter().map(|point| point.to_vec()))))
        };
        match self.chains.is_empty() {
            true => Ok(()),
            false => write!(formatter, "\n[chains]\n{}", self.chains.iter().map(entry).collect::<toml::Table>()),
        }
    }
}
