//! From an asset to its layout, its characters and its clips.

use crate::anatomy::rigs::layout::find_layout;
use crate::animation::poser::PoseOptions;
use crate::formats::gltf::read::clips::{clip_names, read_clip};
use crate::formats::gltf::read::drivers::read_drivers;
use crate::formats::gltf::read::geometry::{read_geometry, readable_positions};
use crate::formats::gltf::read::morphs::{morph_slots, read_morphs};
use crate::formats::gltf::read::scene::read_scene;
use crate::formats::gltf::read::weights::read_weights;
use crate::formats::gltf::storage::asset::Asset;
use crate::model::{Character, Clip, Influence, Instance, Layout, Rig, Scene, Skeleton, SubmeshAppearance, no_weights};
use crate::support::error::{Checked, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;

pub fn layout(asset: &Asset) -> Checked<Layout> {
    layout_onto(asset, None)
}

/// With `only_skin`, every mesh goes to that skin's skeleton, even those skinned to another.
pub fn layout_onto(asset: &Asset, only_skin: Option<usize>) -> Checked<Layout> {
    find_layout(read_scene(asset)?, only_skin, &|mesh| readable_positions(asset, mesh))
}

/// Some meshes of a rig, with the weights of those submeshes that are `weighted`.
pub fn character(
    asset: &Asset,
    layout: &Layout,
    rig: &Rig,
    instances: Vec<Instance>,
    weighted: impl Fn(usize) -> bool,
) -> Checked<Character> {
    let mut character = Character::new(layout.scene.clone(), rig.skeleton.clone(), read_geometry(asset, instances)?);
    if (0..character.geometry.instances.len()).any(&weighted) {
        read_weights(asset, &mut character, weighted)?;
    }
    Ok(character)
}

/// All the file's skeletons as one, with the meshes that are `wanted`. A prop follows its joint wholly.
pub fn whole_file(asset: &Asset, layout: &Layout, wanted: impl Fn(&Instance) -> bool) -> Checked<Character> {
    let skeleton = Skeleton::joined(layout.rigs.iter().map(|rig| &rig.skeleton));
    let mut instances: Vec<Instance> = layout.instances().filter(|instance| wanted(instance)).cloned().collect();
    instances.sort_by_key(|instance| instance.node);
    let mut character = Character::new(layout.scene.clone(), skeleton, read_geometry(asset, instances)?);
    read_weights(asset, &mut character, |_| true)?;
    let Character { skeleton, geometry, weights, .. } = &mut character;
    let holder = |instance: &Instance| skeleton.nodes().position(|node| instance.holder == Some(node));
    let holders: Vec<Option<usize>> = geometry.instances.iter().map(holder).collect();
    if holders.iter().any(Option::is_some) {
        *weights =
            weights.map(|vertex, row| row.extend(holders[geometry.mesh.submesh_of(vertex)].map(Influence::whole)));
    }
    Ok(character)
}

/// The meshes that have weights, of which there must be one.
pub fn skinned(asset: &Asset) -> Checked<Character> {
    let mut layout = layout(asset)?;
    // A skeleton that moves nothing must not take the names of one that does.
    layout.rigs.retain(|rig| rig.instances.iter().any(Instance::has_weights));
    let character = whole_file(asset, &layout, Instance::has_weights)?;
    if character.positions().is_empty() { Err(no_weights()) } else { Ok(character) }
}

/// Adds what posing needs: the morph targets, the drivers, and the clip that the options name.
pub fn prepare_to_pose(asset: &Asset, character: &mut Character, options: &PoseOptions) -> Checked<()> {
    let clip = options.animation.as_ref().map(|name| clip(asset, &character.scene, name)).transpose()?;
    character.clips = clip.into_iter().collect();
    add_morphs_and_drivers(asset, character)
}

pub fn add_morphs_and_drivers(asset: &Asset, character: &mut Character) -> Checked<()> {
    character.morphs = read_morphs(asset, &character.geometry)?;
    let names = |instance: &Instance| SubmeshAppearance {
        morph_names: morph_slots(asset, instance.node).names,
        ..Default::default()
    };
    character.appearance.submeshes = character.geometry.instances.iter().map(names).collect();
    character.drivers = read_drivers(asset, &character.scene)?;
    Ok(())
}

/// The animation with this name or index, or the one that it matches as a pattern.
pub fn clip(asset: &Asset, scene: &Scene, name: &str) -> Checked<Clip> {
    let (names, setting) = (clip_names(asset), Setting("animation"));
    if names.is_empty() {
        let fix = format!("turn joints with {} instead", Setting("rotations"));
        return Err(Fault::of(setting, format!("'{name}' cannot be played: the file has no animation"), fix));
    }
    let by_index = || name.parse().ok().filter(|&index: &usize| index < names.len());
    // As in `retarget`: Blender puts the armature's name before each clip's, and a lone clip goes by its file's.
    let stem =
        std::path::Path::new(asset.name()).file_stem().and_then(|stem| stem.to_str()).filter(|_| names.len() == 1);
    let aliases =
        names.iter().map(|name| [name.as_str()].into_iter().chain(name.rsplit('|').next()).chain(stem).collect());
    let index = match names.iter().position(|known| known == name).or_else(by_index) {
        Some(index) => index,
        None => Named::new("animation", aliases)
            .exactly_one(setting, name)
            .map_err(|fault| fault.with_fix(format!("give one of '{}', or its index", names.join("', '"))))?,
    };
    read_clip(asset, scene, index, &names[index])
}
