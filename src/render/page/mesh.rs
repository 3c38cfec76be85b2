//! All meshes as one in the world, with their base colours and morph targets.

use serde_json::{Value, json};

use super::packed;
use super::poses::Poses;
use super::weights::{Skins, inverse};
use crate::math::{Vec3, direction, normal_matrix, to_f64};
use crate::model::{CharacterView, Instance, Material, PrimitiveAppearance, Texture, Wrap};

pub fn mesh_data(character: &CharacterView, poses: &Poses, skins: &Skins, has_images: bool) -> Value {
    let (geometry, appearance) = (&character.geometry, &character.appearance);
    let count = character.positions().len();
    let (mut normals, mut uvs, mut colours) = (vec![Vec3::zeros(); count], Vec::new(), Vec::new());
    // The page holds only the images that it shows.
    let (mut primitives, mut images, plain) = (Vec::new(), Vec::new(), Material::plain(""));
    for (submesh, own) in appearance.submeshes.iter().enumerate() {
        let to_world = normal_matrix(&geometry.instances[submesh].to_world);
        for (vertices, look) in geometry.primitives[submesh].iter().zip(&own.primitives) {
            let placed = look.shading.normals.iter().map(|&normal| direction(to_world * to_f64(normal)));
            normals[vertices.clone()].iter_mut().zip(placed).for_each(|(slot, normal)| *slot = normal);
            let material = look.material.map_or(&plain, |material| &appearance.materials.materials[material]);
            let texture = material.base_colour_texture.filter(|texture| {
                let has_uvs = look.shading.uv_sets.get(texture.uv_set).is_some_and(|set| !set.is_empty());
                has_uvs && !appearance.materials.images[texture.image].data.is_empty()
            });
            if let Some(texture) = texture {
                uvs.resize(count, [0.0; 2]);
                for (slot, &uv) in uvs[vertices.clone()].iter_mut().zip(&look.shading.uv_sets[texture.uv_set]) {
                    *slot = texture.transform.map_or(uv, |transform| transform.apply(uv));
                }
            }
            for (vertex, &[red, green, blue, _]) in vertices.clone().zip(&look.shading.colours) {
                colours.resize(count, [1.0; 3]);
                colours[vertex] = [red, green, blue];
            }
            let place_of = |texture: Texture| {
                images.iter().position(|&image| image == texture.image).unwrap_or_else(|| {
                    images.push(texture.image);
                    images.len() - 1
                })
            };
            primitives.push(primitive_data(submesh, look, material, texture, texture.map(place_of)));
        }
    }
    let submesh_data = |(submesh, instance): (usize, &Instance)| {
        json!({
            "name": instance.name,
            "id": instance.node.index(),
            "node": poses.place_of(instance.node),
            "firstVertex": geometry.mesh.submeshes[submesh].vertices.start,
            "skin": skins.of_submesh[submesh],
            "inverseBind": inverse(&instance.to_world).as_slice(),
        })
    };
    let image_data = |&image: &usize| packed::bytes(&appearance.materials.images[image].data);
    json!({
        "positions": packed::vectors(character.positions()),
        "normals": packed::vectors(&normals),
        "uvs": packed::floats(uvs.into_flattened()),
        "colours": packed::floats(colours.into_flattened()),
        "triangles": packed::integers(geometry.mesh.triangles.iter().flatten().copied()),
        "submeshes": geometry.instances.iter().enumerate().map(submesh_data).collect::<Value>(),
        "primitives": primitives,
        "images": has_images.then(|| images.iter().map(image_data).collect::<Value>()),
    })
}

fn primitive_data(
    submesh: usize,
    look: &PrimitiveAppearance,
    material: &Material,
    texture: Option<Texture>,
    image: Option<usize>,
) -> Value {
    let wrap = |wrap| match wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => "mirror",
    };
    json!({
        "submesh": submesh,
        "firstTriangle": look.triangles.start,
        "triangleCount": look.triangles.len(),
        "colour": material.base_colour,
        "image": image,
        "wraps": texture.unwrap_or_default().wraps.map(wrap),
        "isTranslucent": material.is_translucent,
        "cutoff": material.alpha_cutoff,
    })
}

pub fn morph_data(character: &CharacterView, poses: &Poses) -> Vec<Value> {
    let mut data = Vec::new();
    for (instance, targets) in character.geometry.instances.iter().zip(&character.morphs) {
        for (index, target) in targets.iter().enumerate() {
            let name = Some(&target.name).filter(|name| !name.is_empty() && **name != index.to_string());
            data.push(json!({
                "name": name.cloned().unwrap_or_else(|| format!("{} {index}", instance.name)),
                "node": poses.place_of(instance.node),
                "index": index,
                "weight": target.weight,
                "vertices": packed::integers(target.offsets.iter().map(|(vertex, _)| vertex.0)),
                "offsets": packed::vectors(target.offsets.iter().map(|(_, offset)| offset)),
            }));
        }
    }
    data
}
