//! Materials, their textures and the images. Whatever cannot be read gets glTF's default.

use bytes::Bytes;
use serde_json::Value;

use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::samplers::wrap_of;
use crate::formats::gltf::storage::{json, uri};
use crate::formats::side_files::is_data;
use crate::model::{Image, Material, Materials, Texture, UvTransform};

pub fn read_materials(document: &Document) -> Materials {
    let image = |(index, object): (usize, &Value)| Image {
        name: json::name(object).unwrap_or_else(|| format!("image_{index}")),
        data: image_data(document, index).unwrap_or_default(),
    };
    let material = |(index, object): (usize, &Value)| read_material(document, index, object);
    Materials {
        materials: json::list(&document.json, "materials").iter().enumerate().map(material).collect(),
        images: json::list(&document.json, "images").iter().enumerate().map(image).collect(),
    }
}

fn read_material(document: &Document, index: usize, object: &Value) -> Material {
    let (extensions, pbr) = (&object["extensions"], &object["pbrMetallicRoughness"]);
    let texture = |reference: &Value| read_texture(document, reference);
    let number = |value: &Value| value.as_f64().unwrap_or(1.0);
    let (colour, colour_texture, metallic, roughness) = match &extensions["KHR_materials_pbrSpecularGlossiness"] {
        Value::Null => (
            &pbr["baseColorFactor"],
            &pbr["baseColorTexture"],
            number(&pbr["metallicFactor"]),
            number(&pbr["roughnessFactor"]),
        ),
        older => (&older["diffuseFactor"], &older["diffuseTexture"], 0.0, 1.0 - number(&older["glossinessFactor"])),
    };
    let glow = number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"]);
    Material {
        name: object["name"].as_str().map_or_else(|| format!("material_{index}"), str::to_owned),
        base_colour: std::array::from_fn(|channel| number(&colour[channel])),
        emissive: std::array::from_fn(|channel| glow * object["emissiveFactor"][channel].as_f64().unwrap_or(0.0)),
        metallic,
        roughness,
        is_translucent: matches!(object["alphaMode"].as_str(), Some("BLEND" | "MASK")),
        alpha_cutoff: (object["alphaMode"] == "MASK").then(|| object["alphaCutoff"].as_f64().unwrap_or(0.5)),
        is_double_sided: object["doubleSided"] == true,
        is_unlit: extensions["KHR_materials_unlit"].is_object(),
        base_colour_texture: texture(colour_texture),
        emissive_texture: texture(&object["emissiveTexture"]),
        normal_texture: texture(&object["normalTexture"]),
        occlusion_texture: texture(&object["occlusionTexture"]),
        metallic_roughness_texture: texture(&pbr["metallicRoughnessTexture"]),
        normal_scale: number(&object["normalTexture"]["scale"]),
        occlusion_strength: number(&object["occlusionTexture"]["strength"]),
    }
}

/// An extension's image, such as a WebP, counts where there is no plain one.
fn read_texture(document: &Document, reference: &Value) -> Option<Texture> {
    let texture = &document.json["textures"][json::index(&reference["index"])?];
    let mut owners = std::iter::once(texture).chain(json::entries(&texture["extensions"]).map(|(_, own)| own));
    let image = owners.find_map(|owner| json::index(&owner["source"]))?;
    let sampler = json::index(&texture["sampler"]).map_or(&Value::Null, |sampler| &document.json["samplers"][sampler]);
    let transform = &reference["extensions"]["KHR_texture_transform"];
    let number = |value: &Value, default: f32| value.as_f64().map_or(default, |number| number as f32);
    let pair = |key: &str, default: f32| [0, 1].map(|axis| number(&transform[key][axis], default));
    (image < json::list(&document.json, "images").len()).then(|| Texture {
        image,
        uv_set: json::index(&transform["texCoord"]).or(json::index(&reference["texCoord"])).unwrap_or(0),
        wraps: ["wrapS", "wrapT"].map(|key| wrap_of(&sampler[key])),
        transform: transform.is_object().then(|| UvTransform {
            scale: pair("scale", 1.0),
            rotation: number(&transform["rotation"], 0.0),
            offset: pair("offset", 0.0),
        }),
    })
}

fn image_data(document: &Document, index: usize) -> Option<Bytes> {
    let image = &document.json["images"][index];
    match (document.image_files.get(&index), image["uri"].as_str()) {
        (Some(file), _) => Some(file.data.clone()),
        (None, Some(address)) => is_data(address).then(|| uri::decode_data("", address).ok())?,
        (None, None) => Some(document.view(json::index(&image["bufferView"])?, "").ok()?.0),
    }
}
