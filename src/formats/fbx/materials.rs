//! Phong, Lambert and the vendors' physical materials as metallic-roughness ones.

use std::collections::{HashMap, HashSet};

use ufbx::MaterialMap;

use crate::formats::import::{Context, ImageFile, Textures, unit};
use crate::model::{Material, Texture, Wrap};
use crate::support::error::Checked;

/// Those that meshes use, each converted once.
#[derive(Default)]
pub struct Materials<'a> {
    textures: Textures<'a>,
    list: Vec<Material>,
    index_of_id: HashMap<u32, usize>,
}

impl<'a> Materials<'a> {
    /// `mesh` tells which UV sets the textures mean.
    pub fn index_of(&mut self, source: &'a ufbx::Material, mesh: &ufbx::Mesh, context: &mut Context) -> Checked<usize> {
        let index = *self.index_of_id.entry(source.element.typed_id).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(convert(source, mesh, &mut self.textures, context)?);
            tally_lost_maps(source, context);
        }
        Ok(index)
    }

    pub fn into_list(self) -> Vec<Material> {
        self.list
    }
}

/// Records the scene's image files, also those that no material of ours will use.
pub fn note_image_files(scene: &ufbx::Scene, context: &mut Context) {
    let paths: HashSet<&str> = (&scene.textures).into_iter().map(path_of).collect();
    paths.into_iter().for_each(|path| context.note_side_file(path));
}

fn convert<'a>(
    source: &'a ufbx::Material,
    mesh: &ufbx::Mesh,
    textures: &mut Textures<'a>,
    context: &mut Context,
) -> Checked<Material> {
    let (pbr, plain) = (&source.pbr, Material::plain(&source.element.name));
    let [albedo, alpha, glow, normal, bump, occlusion] = carried_files(source);
    let (image, has_alpha) = textures.base_colour(albedo.map(image_file), alpha.map(image_file), context)?;
    let base_colour_texture = albedo.or(alpha).and_then(|file| texture(file, image, mesh));
    let bump_texture =
        bump.map(|file| Ok(texture(file, textures.bump(image_file(file), context)?, mesh))).transpose()?;
    let mut read = |file: Option<&'a ufbx::Texture>| match file {
        Some(file) => Ok(texture(file, textures.image(image_file(file), context)?, mesh)),
        None => Ok(None),
    };
    let (emissive_texture, normal_texture) = (read(glow)?, read(normal)?.or(bump_texture.flatten()));
    let occlusion_texture = read(occlusion)?;
    let is_textured = albedo.is_some_and(|file| textures.has(image_file(file)));
    // In FBX a texture replaces its colour, where in glTF it multiplies it.
    let colour = |map: &MaterialMap, factor: &MaterialMap, is_textured: bool, default: f64| {
        let value = [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z];
        match () {
            () if is_textured => [1.0; 3],
            () if map.has_value => value.map(|channel| unit(channel * scalar(factor).unwrap_or(1.0))),
            () => [default; 3],
        }
    };
    let [red, green, blue] = colour(&pbr.base_color, &pbr.base_factor, is_textured, 1.0);
    let opacity = unit(opacity(source));
    Ok(Material {
        base_colour: [red, green, blue, opacity],
        emissive: colour(&pbr.emission_color, &pbr.emission_factor, emissive_texture.is_some(), 0.0),
        metallic: scalar(&pbr.metalness).map_or(plain.metallic, unit),
        roughness: scalar(&pbr.roughness).map_or(plain.roughness, unit),
        is_translucent: opacity < 1.0 || has_alpha,
        normal_texture,
        occlusion_texture,
        base_colour_texture,
        emissive_texture,
        ..plain
    })
}

fn scalar(map: &MaterialMap) -> Option<f64> {
    map.has_value.then_some(map.value_vec4.x)
}

/// Exporters disagree on which way round transparency goes, so a material that would be invisible is opaque.
fn opacity(source: &ufbx::Material) -> f64 {
    let property = |name| ufbx::find_prop(&source.element.props, name).map(|property| property.value_vec4.x);
    let from_transparency = || Some(scalar(&source.fbx.transparency_factor)? * scalar(&source.fbx.transparency_color)?);
    let stated = scalar(&source.pbr.opacity).or_else(|| property("Opacity"));
    stated.or_else(|| Some(1.0 - from_transparency()?)).filter(|&opacity| opacity > 0.0).unwrap_or(1.0)
}

/// The first image file behind a map, which may be layered or a shader graph.
fn file_of(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.first().map(|texture| &**texture)
}

/// The images of colour, opacity, emission, normals, bumps and occlusion.
fn carried_files(source: &ufbx::Material) -> [Option<&ufbx::Texture>; 6] {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    // Though the slots are named for transparency, exporters put maps there in which white is opaque.
    let alpha = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor].into_iter().find_map(file_of);
    let normal = file_of(&pbr.normal_map);
    let bump = file_of(&fbx.bump).filter(|_| normal.is_none());
    [file_of(&pbr.base_color), alpha, file_of(&pbr.emission_color), normal, bump, file_of(&pbr.ambient_occlusion)]
}

fn path_of(texture: &ufbx::Texture) -> &str {
    if texture.relative_filename.is_empty() { &texture.absolute_filename } else { &texture.relative_filename }
}

fn image_file(texture: &ufbx::Texture) -> ImageFile<'_> {
    ImageFile { path: path_of(texture), embedded: &texture.content }
}

fn texture(file: &ufbx::Texture, image: Option<usize>, mesh: &ufbx::Mesh) -> Option<Texture> {
    image.map(|image| Texture {
        image,
        uv_set: mesh.uv_sets.iter().position(|set| *set.name == *file.uv_set).unwrap_or(0),
        wraps: [file.wrap_u, file.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
        transform: None,
    })
}

fn tally_lost_maps(source: &ufbx::Material, context: &mut Context) {
    let carried = carried_files(source).into_iter().flatten();
    context.losses.add("texture offset(s) or tiling(s)", carried.clone().filter(|file| file.has_uv_transform).count());
    let carried: Vec<&str> = carried.map(path_of).collect();
    for used in source.textures.iter() {
        let files = (&used.texture.file_textures).into_iter();
        let lost = files.filter(|file| !carried.contains(&path_of(file))).count();
        let is_procedural = used.texture.file_textures.is_empty();
        context.losses.add(&format!("'{}' texture(s)", used.material_prop), lost + usize::from(is_procedural));
    }
}
