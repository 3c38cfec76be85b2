//! New materials, their textures, and their images embedded.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::formats::gltf::storage::claims::declare;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::samplers::number_of;
use crate::model::{Character, Material, Texture, Wrap};
use crate::support::error::Checked;

/// Adds those that come after the document's own.
pub fn add_materials(document: &mut Document, character: &Character) -> Checked<()> {
    let known = |key: &str| json::list(&document.json, key).len();
    let (images, materials) = (known("images"), known("materials"));
    if !character.materials.is_new() && materials > 0 {
        return Ok(());
    }
    let all = character.materials.get()?;
    for image in all.images.iter().skip(images) {
        let view = document.put_view(None, image.data.clone(), None, None);
        json::push(
            &mut document.json,
            "images",
            json!({"name": image.name, "bufferView": view, "mimeType": image.media_type()}),
        );
    }
    let mut writer = MaterialWriter { file: &mut document.json, textures: HashMap::new() };
    all.materials.iter().skip(materials).for_each(|material| writer.add(material));
    Ok(())
}

struct MaterialWriter<'a> {
    file: &'a mut Value,
    /// By image and wrapping.
    textures: HashMap<(usize, [Wrap; 2]), usize>,
}

impl MaterialWriter<'_> {
    fn add(&mut self, material: &Material) {
        let mut pbr = json!({
            "baseColorFactor": material.base_colour,
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        });
        json::set(&mut pbr, "baseColorTexture", self.refer(material.base_colour_texture));
        json::set(&mut pbr, "metallicRoughnessTexture", self.refer(material.metallic_roughness_texture));
        let mut object =
            json!({"name": material.name, "doubleSided": material.is_double_sided, "pbrMetallicRoughness": pbr});
        json::set(&mut object, "normalTexture", self.refer(material.normal_texture));
        json::set(&mut object, "emissiveTexture", self.refer(material.emissive_texture));
        json::set(&mut object, "occlusionTexture", self.refer(material.occlusion_texture));
        let strengths = [
            ("normalTexture", "scale", material.normal_scale),
            ("occlusionTexture", "strength", material.occlusion_strength),
        ];
        for (texture, key, value) in strengths.into_iter().filter(|entry| entry.2 != 1.0) {
            object.get_mut(texture).into_iter().for_each(|reference| reference[key] = value.into());
        }
        // The factor itself may not exceed one.
        let glow = material.emissive.into_iter().fold(1.0, f64::max);
        if material.emissive != [0.0; 3] {
            object["emissiveFactor"] = json!(material.emissive.map(|channel| channel / glow));
        }
        if glow > 1.0 {
            self.extend(&mut object, "KHR_materials_emissive_strength", json!({"emissiveStrength": glow}));
        }
        if material.is_translucent {
            object["alphaMode"] = if material.alpha_cutoff.is_some() { "MASK" } else { "BLEND" }.into();
            json::set(&mut object, "alphaCutoff", json!(material.alpha_cutoff));
        }
        if material.is_unlit {
            self.extend(&mut object, "KHR_materials_unlit", json!({}));
        }
        json::push(self.file, "materials", object);
    }

    fn extend(&mut self, object: &mut Value, name: &str, extension: Value) {
        object["extensions"][name] = extension;
        declare(self.file, name);
    }

    fn refer(&mut self, texture: Option<Texture>) -> Value {
        let Some(Texture { image, uv_set, wraps, transform }) = texture else { return Value::Null };
        let index = *self.textures.entry((image, wraps)).or_insert_with(|| {
            let mut object = json!({"source": image});
            if wraps != [Wrap::Repeat; 2] {
                let sampler = json!({"wrapS": number_of(wraps[0]), "wrapT": number_of(wraps[1])});
                object["sampler"] = json::push(self.file, "samplers", sampler).into();
            }
            json::push(self.file, "textures", object)
        });
        let mut reference = json!({"index": index, "texCoord": uv_set});
        if let Some(own) = transform {
            let extension = json!({"offset": own.offset, "rotation": own.rotation, "scale": own.scale});
            self.extend(&mut reference, "KHR_texture_transform", extension);
        }
        reference
    }
}
