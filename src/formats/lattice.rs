//! Lattice files: JSON, as docs/correct.md describes it.

use serde::Deserialize;

use crate::math::{Aabb, Vec3};
use crate::model::LatticeGrid;
use crate::support::error::{Checked, Fault};
use crate::support::text;

const VERSION: u64 = 1;
/// Blender's limit too.
const MOST_POINTS: usize = 64;
/// Room for the largest lattice with every digit written out.
pub const MOST_BYTES: usize = 64 << 20;
/// Beyond this, offsets overflow what glTF can store.
const FARTHEST: f64 = 1e30;
const EXAMPLE: &str = r#"write it as {"version": 1, "size": [2, 2, 2], "offsets": [[0, 0, 0], ...]}"#;

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "version")]
    _version: u64,
    size: [usize; 3],
    min: Option<[f64; 3]>,
    max: Option<[f64; 3]>,
    offsets: Vec<[f64; 3]>,
    #[serde(default)]
    interpolation: Interpolation,
    #[serde(default)]
    meshes: Vec<String>,
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Interpolation {
    #[default]
    Smooth,
    Linear,
}

pub fn read_lattice(bytes: &[u8]) -> Checked<LatticeGrid> {
    if bytes.len() > MOST_BYTES {
        return Err(Fault::new("", format!("it is larger than {} MB", MOST_BYTES >> 20), "give a lattice file"));
    }
    let text = text::decode(bytes);
    text::require_utf8(&text)?;
    let invalid = |error: serde_json::Error| Fault::new("", format!("it is not a lattice: {error}"), EXAMPLE);
    let Header { version } = serde_json::from_str(&text).map_err(invalid)?;
    if version != VERSION {
        return Err(Fault::at(
            "version",
            format!("it is {version}, and this autorig reads {VERSION}"),
            "update autorig",
        ));
    }
    let Stored { size, min, max, offsets, interpolation, meshes, .. } = serde_json::from_str(&text).map_err(invalid)?;
    if size.iter().any(|count| !(2..=MOST_POINTS).contains(count)) {
        return Err(Fault::at(
            "size",
            format!("it is {size:?}"),
            format!("give three numbers from 2 to {MOST_POINTS}"),
        ));
    }
    let count: usize = size.iter().product();
    if offsets.len() != count {
        let cause = format!("there are {} for {count} points", offsets.len());
        return Err(Fault::at("offsets", cause, "give one for each point, with X counting fastest, then Y"));
    }
    if offsets.iter().chain(&min).chain(&max).flatten().any(|x| x.abs() > FARTHEST) {
        return Err(Fault::new("", "a number is too large to compute with", "give lengths in the model's units"));
    }
    let bounds = match (min.map(Vec3::from), max.map(Vec3::from)) {
        (None, None) => None,
        (Some(min), Some(max)) if min < max => Some(Aabb { min, max }),
        _ => {
            return Err(Fault::new(
                "",
                "min and max are not a box",
                "give both, with min below max on each axis, or neither",
            ));
        }
    };
    let offsets = offsets.into_iter().map(Vec3::from).collect();
    Ok(LatticeGrid { size, bounds, offsets, is_smooth: interpolation == Interpolation::Smooth, meshes })
}
