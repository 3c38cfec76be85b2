//! The colour of a character's surface, from its materials, textures and vertex colours.

use std::collections::HashMap;

use image::RgbaImage;

use crate::model::{CharacterView, Material, PrimitiveAppearance, Texture, Wrap};
use crate::render::colours::{CLAY, Colour, from_linear, to_linear};

/// A texture is shrunk to at most this many pixels a side, since finer detail would only flicker.
const TEXTURE_SIDE: u32 = 512;
/// A blended material shows where it is at least this opaque.
const OPAQUE: f32 = 0.5;

/// A primitive, with its first vertex.
struct Patch<'a> {
    look: &'a PrimitiveAppearance,
    material: Option<&'a Material>,
    first: usize,
}

pub struct Dye<'a> {
    triangles: &'a [[u32; 3]],
    /// In the order of their triangles.
    patches: Vec<Patch<'a>>,
    /// Those that could be decoded.
    images: HashMap<usize, RgbaImage>,
}

impl<'a> Dye<'a> {
    /// The character has its appearance.
    pub fn new(character: &'a CharacterView) -> Self {
        let (geometry, materials) = (&character.geometry, &*character.appearance.materials);
        let mut patches = Vec::new();
        for (submesh, ranges) in character.appearance.submeshes.iter().zip(&geometry.primitives) {
            for (look, vertices) in submesh.primitives.iter().zip(ranges) {
                let material = look.material.and_then(|material| materials.materials.get(material));
                patches.push(Patch { look, material, first: vertices.start });
            }
        }
        let mut used: Vec<usize> =
            patches.iter().filter_map(|patch| Some(patch.material?.base_colour_texture?.image)).collect();
        used.sort_unstable();
        used.dedup();
        let decode = |index: usize| {
            let image = image::load_from_memory(&materials.images.get(index)?.data).ok()?;
            let shrunk = image.thumbnail_exact(image.width().min(TEXTURE_SIDE), image.height().min(TEXTURE_SIDE));
            Some((index, shrunk.into_rgba8()))
        };
        Self { triangles: &geometry.mesh.triangles, patches, images: used.into_iter().filter_map(decode).collect() }
    }

    /// Whether a place in a triangle is not cut out, as the gaps in a card of hair are.
    pub fn is_solid(&self, triangle: usize, shares: [f32; 3]) -> bool {
        let patch = self.patch(triangle);
        let Some(material) = patch.material.filter(|material| material.is_translucent) else { return true };
        self.linear(patch, triangle, shares)[3] >= material.alpha_cutoff.map_or(OPAQUE, |cutoff| cutoff as f32)
    }

    pub fn colour(&self, triangle: usize, shares: [f32; 3]) -> Colour {
        match self.linear(self.patch(triangle), triangle, shares) {
            // Plain white would not show against the backdrop.
            [1.0, 1.0, 1.0, _] => CLAY,
            [red, green, blue, _] => from_linear([red, green, blue]),
        }
    }

    fn patch(&self, triangle: usize) -> &Patch<'a> {
        let place = self.patches.partition_point(|patch| patch.look.triangles.end <= triangle);
        &self.patches[place.min(self.patches.len() - 1)]
    }

    fn linear(&self, patch: &Patch, triangle: usize, shares: [f32; 3]) -> [f32; 4] {
        let corners = self.triangles[triangle].map(|corner| (corner as usize).wrapping_sub(patch.first));
        let shading = &patch.look.shading;
        let texel = |texture: Texture| {
            let uv = between(shading.uv_sets.get(texture.uv_set)?, corners, shares)?;
            Some(sample(self.images.get(&texture.image)?, &texture, uv))
        };
        let factors = [
            patch.material.map(|material| material.base_colour.map(|channel| channel as f32)),
            patch.material.and_then(|material| texel(material.base_colour_texture?)),
            between(&shading.colours, corners, shares),
        ];
        std::array::from_fn(|channel| factors.iter().flatten().map(|factor| factor[channel]).product())
    }
}

fn between<const N: usize>(values: &[[f32; N]], corners: [usize; 3], shares: [f32; 3]) -> Option<[f32; N]> {
    let [a, b, c] = corners.map(|corner| values.get(corner));
    let (a, b, c) = (a?, b?, c?);
    Some(std::array::from_fn(|k| a[k] * shares[0] + b[k] * shares[1] + c[k] * shares[2]))
}

/// The nearest texel, as linear RGBA.
fn sample(image: &RgbaImage, texture: &Texture, uv: [f32; 2]) -> [f32; 4] {
    let uv = texture.transform.map_or(uv, |transform| transform.apply(uv));
    let place = |axis: usize, side: u32| {
        let share = match texture.wraps[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        };
        ((share * side as f32) as u32).min(side.saturating_sub(1))
    };
    let texel = image.get_pixel_checked(place(0, image.width()), place(1, image.height()));
    let [red, green, blue, alpha] = texel.map_or([255; 4], |texel| texel.0).map(|byte| f32::from(byte) / 255.0);
    let [red, green, blue] = to_linear([red, green, blue]);
    [red, green, blue, alpha]
}
