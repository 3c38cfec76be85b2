//! Upper bounds on what a file may claim, checked before anything is allocated for it.

use super::error::{Checked, Fault};

/// Fuzzing keeps the checks and shrinks the room, so that each run stays quick. The mannequin must still fit.
const ROOM: usize = if cfg!(fuzzing) { 1_000 } else { 1 };

/// A GLB counts its bytes in 32 bits.
pub const FILE_BYTES: usize = u32::MAX as usize;
pub const JSON_BYTES: usize = 256 << 20;
/// Each takes some 70 bytes in memory, however short it is written, and a save holds two copies.
pub const JSON_VALUES: usize = 10_000_000;
/// What compressed, sparse or zero-filled data may expand to.
pub const DECODED_BYTES: usize = (2 << 30) / ROOM;
pub const VERTICES: usize = 20_000_000 / ROOM;
pub const TRIANGLES: usize = 40_000_000 / ROOM;
pub const NODES: usize = 1_000_000;
/// `JOINTS_0` holds 16 bits.
pub const JOINTS: usize = 65_535;

/// `path` is a place in a JSON document, or empty.
pub fn check(path: &str, what: &str, count: u64, limit: usize) -> Checked<usize> {
    match usize::try_from(count) {
        Ok(count) if count <= limit => Ok(count),
        _ => Err(Fault::at(
            path,
            format!("{count} {what} are over the limit of {limit}"),
            "if the count is real, split or decimate the model; otherwise export the file again",
        )),
    }
}
