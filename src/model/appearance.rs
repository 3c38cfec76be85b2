//! How meshes look: normals, UVs, colours and materials.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

#[derive(Debug, Clone, Default)]
pub struct Materials {
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
}

/// The look of a `Geometry`.
#[derive(Debug, Clone, Default)]
pub struct Appearance {
    pub materials: Arc<Materials>,
    /// One for each submesh.
    pub submeshes: Vec<SubmeshAppearance>,
}

#[derive(Debug, Clone, Default)]
pub struct SubmeshAppearance {
    /// One for each of the submesh's `Geometry::primitives`.
    pub primitives: Vec<PrimitiveAppearance>,
}

#[derive(Debug, Clone)]
pub struct PrimitiveAppearance {
    pub triangles: Range<usize>,
    pub material: Option<usize>,
    pub shading: Shading,
}

/// Each list is empty, or has an entry for every vertex of a primitive. Directions are in the mesh's own space.
#[derive(Debug, Clone, Default)]
pub struct Shading {
    pub normals: Vec<[f32; 3]>,
    /// The fourth number is the sign of the bitangent.
    pub tangents: Vec<[f32; 4]>,
    /// With the origin at an image's top left.
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    /// Linear RGBA.
    pub colours: Vec<[f32; 4]>,
}

/// A metallic-roughness material. Colours are linear, and multiply their textures.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    pub name: String,
    pub base_colour: [f64; 4],
    pub emissive: [f64; 3],
    pub metallic: f64,
    pub roughness: f64,
    pub is_translucent: bool,
    /// For a translucent material that is not blended: the least alpha that shows.
    pub alpha_cutoff: Option<f64>,
    pub is_double_sided: bool,
    /// Whether it shows its colour whatever the light, as toon and scanned materials do.
    pub is_unlit: bool,
    pub base_colour_texture: Option<Texture>,
    pub emissive_texture: Option<Texture>,
    pub normal_texture: Option<Texture>,
    pub occlusion_texture: Option<Texture>,
    /// Green is roughness, and blue is metal.
    pub metallic_roughness_texture: Option<Texture>,
    /// Multiplies the sideways parts of the normals in its texture.
    pub normal_scale: f64,
    /// How much of the occlusion in its texture shows, from 0 to 1.
    pub occlusion_strength: f64,
}

impl Material {
    /// White and matte. It shows from both sides, since most viewers of OBJ, STL, PLY and FBX draw both, and open
    /// meshes are modelled for that.
    pub fn plain(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            base_colour: [1.0; 4],
            emissive: [0.0; 3],
            metallic: 0.0,
            roughness: 0.8,
            is_translucent: false,
            alpha_cutoff: None,
            is_double_sided: true,
            is_unlit: false,
            base_colour_texture: None,
            emissive_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            metallic_roughness_texture: None,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
        }
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        [&self.base_colour_texture, &self.emissive_texture, &self.normal_texture, &self.occlusion_texture]
            .into_iter()
            .chain([&self.metallic_roughness_texture])
            .flatten()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Texture {
    pub image: usize,
    pub uv_set: usize,
    /// Along U and along V.
    pub wraps: [Wrap; 2],
    pub transform: Option<UvTransform>,
}

/// What a texture shows beyond its edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// Scales, turns and then moves UVs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UvTransform {
    pub scale: [f32; 2],
    /// In radians, counter-clockwise.
    pub rotation: f32,
    pub offset: [f32; 2],
}

impl UvTransform {
    pub fn apply(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let ((sin, cos), u, v) = (self.rotation.sin_cos(), u * self.scale[0], v * self.scale[1]);
        [self.offset[0] + cos * u + sin * v, self.offset[1] - sin * u + cos * v]
    }
}

#[derive(Debug, Clone)]
pub struct Image {
    pub name: String,
    /// A whole file; empty if it could not be read.
    pub data: Bytes,
}

impl Image {
    /// `None` unless it is a PNG or a JPEG, the two that every viewer shows.
    pub fn media_type(&self) -> Option<&'static str> {
        let signatures = [(&b"\x89PNG"[..], "image/png"), (b"\xFF\xD8", "image/jpeg")];
        signatures.into_iter().find(|(signature, _)| self.data.starts_with(signature)).map(|(_, name)| name)
    }
}
