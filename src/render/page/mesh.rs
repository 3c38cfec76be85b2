//! All meshes as one in the world, with their base colours and morph targets.

use serde_json::{Value, json};

use super::packed;
use super::poses::Poses;
use crate::math::{Vec3, direction, normal_matrix, to_f64};
use crate::model::{CharacterView, Material, PrimitiveAppearance, Texture, Wrap};

pub fn mesh_data(character: &CharacterView) -> Value {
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
            primitives.push(primitive_data(look, material, texture, texture.map(place_of)));
        }
    }
    let submeshes = geometry.instances.iter().zip(&geometry.mesh.submeshes);
    let submeshes = submeshes.map(|(instance, own)| json!({"name": instance.name, "firstVertex": own.vertices.start}));
    json!({
        "positions": packed::vectors(character.positions()),
        "normals": packed::vectors(&normals),
        "uvs": packed::floats(uvs.into_flattened()),
        "colours": packed::floats(colours.into_flattened()),
        "triangles": packed::integers(geometry.mesh.triangles.iter().flatten().copied()),
        "submeshes": submeshes.collect::<Value>(),
        "primitives": primitives,
        "images": images.iter().map(|&image| packed::bytes(&appearance.materials.images[image].data)).collect::<Value>(),
    })
}

fn primitive_data(
    look: &PrimitiveAppearance,
    material: &Material,
    texture: Option<Texture>,
    image: Option<usize>,
) -> Value {
    json!({
        "firstTriangle": look.triangles.start,
        "triangleCount": look.triangles.len(),
        "hasNormals": !look.shading.normals.is_empty(),
        "colour": material.base_colour,
        "image": image,
        "clamps": texture.unwrap_or_default().wraps.map(|wrap| wrap == Wrap::Clamp),
        "isTranslucent": material.is_translucent,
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
