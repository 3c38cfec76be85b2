//! The order of a patch. Only what differs from the character that was read is touched, so all else survives.

use serde_json::json;

use super::animations::{append_tracks, arrange_animations};
use super::copied_vertices::lengthen_foreign_attributes;
use super::decompress::expand_reskinned_draco;
use super::drivers::write_corrections;
use super::materials::add_materials;
use super::meshes::{arrange_meshes, write_vertices};
use super::morphs::write_morphs;
use super::nodes::write_nodes;
use super::recycle::Recycler;
use super::skins::{arrange_skins, write_inverse_binds};
use super::vrm::avatar::write_avatar;
use super::vrm::links::follow_nodes;
use super::vrm::springs::write_springs;
use super::weights::write_weights;
use crate::formats::gltf::storage::document::Document;
use crate::model::Character;
use crate::support::error::Checked;

/// `source` with the changes that made `after` of `before`, which was read from it.
pub fn patch(source: &Document, before: &Character, after: &Character) -> Checked<Document> {
    let mut document = source.clone();
    // All that is no longer needed is freed before anything is stored, so that a file does not grow with each run.
    let freed = [
        arrange_skins(&mut document, before, after),
        arrange_meshes(&mut document, before, after)?,
        arrange_animations(&mut document, before, after),
    ];
    lengthen_foreign_attributes(&mut document, after)?;
    if freed.contains(&true) {
        Recycler::since(&document, &source.json).finish(&mut document);
    }
    add_materials(&mut document, after)?;
    write_inverse_binds(&mut document, after)?;
    write_vertices(&mut document, before, after)?;
    write_weights(&mut document, before, after)?;
    write_morphs(&mut document, after)?;
    write_nodes(&mut document, before, after);
    follow_nodes(&mut document.json, before, after);
    write_avatar(&mut document.json, before, after);
    write_springs(&mut document.json, before, after);
    write_corrections(&mut document, after)?;
    append_tracks(&mut document, before, after)?;
    expand_reskinned_draco(&mut document)?;
    Ok(document)
}

/// A new document, which owes nothing to the file that the character came from.
pub fn build(character: &Character) -> Checked<Document> {
    let header = json!({"version": "2.0", "generator": concat!("autorig ", env!("CARGO_PKG_VERSION"))});
    let mut empty = Document::new(json!({"asset": header}));
    if !character.scenes.is_empty() {
        empty.json["scene"] = character.default_scene.into();
    }
    patch(&empty, &Character::default(), character)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::gltf::original::Original;
    use crate::formats::gltf::storage::save::glb_pieces;
    use crate::generator::mannequin;
    use crate::generator::model::VERTICES;

    fn read(bytes: Vec<u8>) -> Character {
        Original::read(Document::parse(bytes.into(), &crate::formats::side_files::Nowhere, false).unwrap())
            .unwrap()
            .character
    }

    #[test]
    fn a_character_holds_all_that_a_writer_from_nothing_needs() {
        let mut model = mannequin::dressed();
        let positions = model.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"].as_u64().unwrap();
        let count = model.json["accessors"][positions as usize]["count"].as_u64().unwrap() as usize;
        let [uvs, directions, colours] = [
            model.floats(&vec![[0.25, 0.5]; count], VERTICES),
            model.floats(&vec![[0.0, 0.5, 0.0]; count], VERTICES),
            model.floats(&vec![[0.5; 4]; count], VERTICES),
        ];
        let image = model.view(b"\x89PNG and so on", None);
        let texture = json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [2, 3]}}});
        model.json["images"] = json!([{"name": "skin", "bufferView": image}]);
        model.json["samplers"] = json!([{"wrapS": 33648, "wrapT": 33071}]);
        model.json["textures"] = json!([{"source": 0, "sampler": 0}]);
        model.json["materials"][0] = json!({
            "alphaMode": "MASK",
            "normalTexture": {"index": 0, "scale": 0.5},
            "pbrMetallicRoughness": {"baseColorTexture": texture, "metallicRoughnessTexture": {"index": 0}},
        });
        let body = &mut model.json["meshes"][0];
        body["extras"] = json!({"targetNames": ["lift"]});
        body["primitives"][0]["targets"] = json!([{"POSITION": directions, "NORMAL": directions}]);
        for (name, accessor) in [("TEXCOORD_0", uvs), ("TEXCOORD_1", uvs), ("COLOR_0", colours)] {
            body["primitives"][0]["attributes"][name] = accessor.into();
        }
        let first = read(model.glb());
        let second = read(glb_pieces(build(&first).unwrap()).unwrap().concat());

        let content = |character: &Character| {
            let (mesh, materials) = (&character.meshes[0], character.materials.get().unwrap());
            let (own, morph) = (&mesh.primitives[0], &mesh.primitives[0].morphs[0]);
            let uvs: Vec<_> = own.uv_sets.iter().map(|set| set.get().unwrap()).collect();
            let deltas = [&morph.positions, &morph.normals].map(|deltas| deltas.as_ref().unwrap().get().unwrap());
            assert_eq!((uvs.len(), deltas[1].len(), materials.images[0].data.len()), (2, count, 14));
            let vertices =
                (own.positions.get().unwrap(), own.faces.get().unwrap(), own.colours.get().unwrap(), uvs, deltas);
            let skins: Vec<_> =
                character.skins.iter().map(|skin| (skin.joints.clone(), skin.inverse_binds().unwrap())).collect();
            (
                vertices,
                mesh.morph_names(),
                materials.materials.clone(),
                character.nodes.clone(),
                skins,
                character.clips().unwrap(),
            )
        };
        assert!(content(&first) == content(&second));
    }
}
