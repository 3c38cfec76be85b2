//! What both formats share.

use crate::support::error::{Checked, Fault};

/// The newest format that this program reads, and the one that it writes.
pub const FORMAT_VERSION: u64 = 1;
pub const EXPORT_AGAIN: &str = "correct it, or export the weights again";

pub fn check_version(place: &str, version: Option<f64>) -> Checked<()> {
    match version {
        Some(version) if version == FORMAT_VERSION as f64 => Ok(()),
        Some(version) => Err(Fault::new(
            place,
            format!("these weights have format version {version}, and this autorig reads {FORMAT_VERSION}"),
            "upgrade autorig",
        )),
        None => Err(Fault::new(place, "the format version is missing", "give a file from `autorig weights export`")),
    }
}

pub fn as_weight(place: &str, text: &str, value: Option<f64>) -> Checked<f32> {
    value
        .filter(|weight| (0.0..=1.001).contains(weight))
        .map(|weight| weight as f32)
        .ok_or_else(|| Fault::new(place, format!("the weight '{text}' is not a number from 0 to 1"), EXPORT_AGAIN))
}
