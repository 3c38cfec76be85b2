//! Skins, and their inverse bind matrices.

use serde_json::{Value, json};

use super::nodes::numbers;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::{Character, Data, StoredSkin};
use crate::support::error::Checked;

const MATRICES: &str = "inverseBindMatrices";

/// Lists the skins, without the matrices that are new. Returns whether any old matrices were let go.
pub fn arrange_skins(document: &mut Document, before: &Character, after: &Character) -> bool {
    let (old_objects, blank) = (json::list(&document.json, "skins"), StoredSkin::default());
    let arranged = |new: &StoredSkin| {
        let origin = new.origin.filter(|&origin| origin < before.skins.len());
        let (mut object, old) = origin.map_or((json!({}), &blank), |at| (old_objects[at].clone(), &before.skins[at]));
        if origin.is_none() {
            json::set(&mut object, "name", json!(new.name));
            json::set(&mut object, "extras", new.properties.clone());
        }
        if new.joints != old.joints {
            object["joints"] = numbers(&new.joints);
        }
        if new.top != old.top {
            json::set(&mut object, "skeleton", json!(new.top.map(|top| top.index())));
        }
        if new.matrices.as_ref().is_some_and(|matrices| origin.is_none() || Data::is_new(matrices)) {
            object[MATRICES] = Value::Null;
        }
        object
    };
    let objects: Vec<Value> = after.skins.iter().map(arranged).collect();
    let with_matrices = |skins: &[Value]| skins.iter().filter(|skin| !skin[MATRICES].is_null()).count();
    let has_freed = with_matrices(&objects) < with_matrices(old_objects);
    json::set_list(&mut document.json, "skins", objects);
    has_freed
}

pub fn write_inverse_binds(document: &mut Document, character: &Character) -> Checked<()> {
    for (index, skin) in character.skins.iter().enumerate() {
        if skin.matrices.is_some() && document.json["skins"][index][MATRICES].is_null() {
            let matrices = skin.inverse_binds()?;
            let stored: Vec<[f32; 16]> =
                matrices.iter().map(|matrix| std::array::from_fn(|i| matrix[i] as f32)).collect();
            document.json["skins"][index][MATRICES] = document.push_floats(&stored, None).into();
        }
    }
    Ok(())
}
