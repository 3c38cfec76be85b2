//! The record in `extras.autorigCorrections`, as docs/correct.md describes it.

use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::CorrectionRecord;
use crate::support::error::{Checked, Fault};

pub const RECORD_KEY: &str = "autorigCorrections";
pub const RECORD_VERSION: usize = 1;

pub fn read_correction_record(document: &Document) -> Checked<Option<CorrectionRecord>> {
    let (object, place) = (&document.json["extras"][RECORD_KEY], format!("extras.{RECORD_KEY}"));
    if let Some(version) = json::index(&object["version"]).filter(|&version| version != RECORD_VERSION) {
        let cause = format!("it has version {version}, and this autorig reads version {RECORD_VERSION}");
        return Err(Fault::at(place, cause, "update autorig"));
    }
    serde_path_to_error::deserialize(object).map_err(|cause| Fault::at(place, cause, "remove this key"))
}
