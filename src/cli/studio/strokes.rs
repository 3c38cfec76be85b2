//! Turns what the page has drawn into an edit of the config.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::Stroke;
use crate::ops::retouch::Retouch;

/// Stored lengths are exact to this share of the brush's radius.
const PRECISION: f64 = 0.002;
/// Enough for one pass of the brush to show.
const SMOOTHING_ROUNDS: i64 = 4;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Brush {
    Add,
    Subtract,
    Set,
    Smooth,
}

/// Its names and lengths are those of the character on show, in the bind pose.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Drawn {
    brush: Brush,
    joint: String,
    /// The weight to add, subtract or set, or else how strongly to smooth.
    value: f64,
    points: Vec<[f64; 3]>,
    radius: f64,
    mirrored: bool,
    locks: Vec<String>,
    /// The meshes to paint on, unless that is all.
    meshes: Vec<String>,
    /// Until then it is only tried out.
    pub is_finished: bool,
}

impl Drawn {
    pub fn stored(&self, retouch: &Retouch) -> Table {
        let mut stroke = Stroke::new(self.points.clone(), self.radius);
        retouch.record(&mut stroke);
        let short = |length: f64| rounded(length, PRECISION * stroke.radius);
        let name = |joint: &String| Value::from(retouch.default_name(joint).unwrap_or(joint));
        let list = |items: Vec<Value>| (!items.is_empty()).then_some(Value::Array(items));
        let smooths = self.brush == Brush::Smooth;
        let points = stroke.points.iter().map(|point| point.map(short).to_vec().into()).collect();
        let entries = [
            ("operation", Value::try_from(self.brush).ok()),
            ("joint", (!smooths).then(|| name(&self.joint))),
            ("iterations", smooths.then_some(SMOOTHING_ROUNDS.into())),
            (if smooths { "strength" } else { "value" }, Some(self.value.into())),
            ("mirrored", self.mirrored.then_some(true.into())),
            ("lock", list(self.locks.iter().map(name).collect())),
            ("mesh", list(self.meshes.iter().cloned().map(Value::from).collect())),
            ("radius", Some(short(stroke.radius).into())),
            ("stroke", list(points)),
        ];
        entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}

/// With no more decimals than `precision` calls for.
pub fn rounded(value: f64, precision: f64) -> f64 {
    let decimals = (-precision.log10()).ceil().clamp(0.0, 30.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
}
