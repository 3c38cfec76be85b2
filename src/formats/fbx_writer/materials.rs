//! Metallic-roughness materials as Phong ones, with their images embedded.

use std::collections::HashMap;

use super::container::Record;
use super::meshes::uv_set_name;
use super::objects::{Id, Objects, Properties};
use crate::model::{Image, Material, Materials, Texture, Wrap};

/// Adds each material and image once, when a mesh first uses it.
pub struct MaterialWriter<'a> {
    all: &'a Materials,
    materials: HashMap<Option<usize>, Id>,
    images: HashMap<usize, Id>,
}

impl<'a> MaterialWriter<'a> {
    pub fn new(all: &'a Materials) -> Self {
        Self { all, materials: HashMap::new(), images: HashMap::new() }
    }

    pub fn connect(&mut self, objects: &mut Objects, material: Option<usize>, model: Id) {
        let id = self.materials.get(&material).copied().unwrap_or_else(|| match material {
            Some(material) => self.add(objects, &self.all.materials[material]),
            None => self.add(objects, &Material::plain("Default")),
        });
        self.materials.insert(material, id);
        objects.connect(id, model);
    }

    fn add(&mut self, objects: &mut Objects, material: &Material) -> Id {
        let [red, green, blue, alpha] = material.base_colour;
        let opacity = if material.is_translucent { alpha } else { 1.0 };
        // The exponent from which Blender and ufbx get this roughness back.
        let shininess = (10.0 * (1.0 - material.roughness)).powi(2);
        let properties = Properties::default()
            .colour("DiffuseColor", [red, green, blue])
            .number("DiffuseFactor", 1.0)
            .colour("AmbientColor", [0.0; 3])
            .colour("EmissiveColor", material.emissive)
            .number("EmissiveFactor", 1.0)
            .colour("TransparentColor", [1.0; 3])
            .number("TransparencyFactor", 1.0 - opacity)
            .double("Opacity", opacity)
            .colour("SpecularColor", [0.2; 3])
            .number("ShininessExponent", shininess)
            .double("Shininess", shininess)
            .number("ReflectionFactor", material.metallic);
        let content = vec![
            Record::leaf("Version", 102),
            Record::leaf("ShadingModel", "phong"),
            Record::leaf("MultiLayer", 0),
            properties.record(),
        ];
        let id = objects.add(["Material", "Material", ""], &material.name, content);
        let alpha_texture = material.base_colour_texture.filter(|_| material.is_translucent);
        let slots = [
            ("DiffuseColor", material.base_colour_texture),
            ("TransparentColor", alpha_texture),
            ("NormalMap", material.normal_texture),
            ("EmissiveColor", material.emissive_texture),
        ];
        for (property, texture) in slots {
            if let Some(texture) = texture.and_then(|texture| self.add_texture(objects, texture)) {
                objects.connect_to_property(texture, id, property);
            }
        }
        id
    }

    /// `None` for an image that is neither a PNG nor a JPEG.
    fn add_texture(&mut self, objects: &mut Objects, texture: Texture) -> Option<Id> {
        let image = &self.all.images[texture.image];
        let file = file_name(image, texture.image)?;
        let names = |key| [Record::leaf(key, file.as_str()), Record::leaf("RelativeFilename", file.as_str())];
        let video = *self.images.entry(texture.image).or_insert_with(|| {
            let head = [
                Record::leaf("Type", "Clip"),
                Properties::default().with(["Path", "KString", "XRefUrl", ""], [file.as_str()]).record(),
            ];
            let content =
                head.into_iter().chain(names("Filename")).chain([Record::leaf("Content", image.data.clone())]);
            objects.add(["Video", "Video", "Clip"], &file, content.collect())
        });
        let [u, v] = texture.wraps.map(|wrap| i32::from(wrap == Wrap::Clamp));
        let properties = Properties::default()
            .text("UVSet", &uv_set_name(texture.uv_set))
            .choice("WrapModeU", u)
            .choice("WrapModeV", v);
        let properties = properties.with(["UseMaterial", "bool", "", ""], [1]);
        let head = [
            Record::leaf("Type", "TextureVideoClip"),
            Record::leaf("Version", 202),
            properties.record(),
            Record::leaf("Media", format!("{file}\0\x01Video")),
        ];
        let id = objects.add(["Texture", "Texture", ""], &file, head.into_iter().chain(names("FileName")).collect());
        objects.connect(video, id);
        Some(id)
    }
}

/// Importers unpack each image under this name, so it is unique, and names no folder.
fn file_name(image: &Image, number: usize) -> Option<String> {
    /// Letters of the name that are kept, which leaves room in a path on Windows.
    const LONGEST: usize = 48;
    let extension = if image.media_type()? == "image/png" { "png" } else { "jpg" };
    let name = image.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |parts| parts.0);
    let stem: String = stem
        .chars()
        .map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' })
        .take(LONGEST)
        .collect();
    Some(format!("{stem}_{number}.{extension}"))
}
