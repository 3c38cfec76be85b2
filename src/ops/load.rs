//! From a whole character to its skeletons, and to the views of it that the algorithms work on.

use crate::anatomy::rigs::layout::find_layout;
use crate::animation::poser::PoseOptions;
use crate::model::{
    Character, CharacterView, Clip, Influence, Instance, Layout, Rig, Skeleton, gather_geometry, gather_morphs,
    gather_weights, no_weights,
};
use crate::support::error::{Checked, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;

pub fn layout(character: &Character) -> Checked<Layout> {
    layout_onto(character, None)
}

/// With `only_skin`, every mesh goes to that skin's skeleton, even those skinned to another.
pub fn layout_onto(character: &Character, only_skin: Option<usize>) -> Checked<Layout> {
    // What cannot be read is empty here, and is reported when the mesh is bound.
    let positions = |mesh: usize| {
        let primitives = character.meshes[mesh].primitives.iter();
        primitives.map(|primitive| primitive.positions.owned().unwrap_or_default()).collect()
    };
    find_layout(character.scene(), only_skin, &positions)
}

/// Some meshes of a rig, with the weights of those submeshes that are `weighted`.
pub fn view(
    character: &Character,
    layout: &Layout,
    rig: &Rig,
    instances: Vec<Instance>,
    weighted: impl Fn(usize) -> bool,
) -> Checked<CharacterView> {
    let mut view =
        CharacterView::new(layout.scene.clone(), rig.skeleton.clone(), gather_geometry(character, instances)?);
    if (0..view.geometry.instances.len()).any(&weighted) {
        gather_weights(character, &mut view, weighted)?;
    }
    Ok(view)
}

/// A rig with those of its meshes that have weights.
pub fn weighted_view(character: &Character, layout: &Layout, rig: &Rig) -> Checked<CharacterView> {
    let instances = rig.instances.iter().filter(|instance| instance.has_weights() && !instance.is_flattened());
    view(character, layout, rig, instances.cloned().collect(), |_| true)
}

/// All the skeletons as one, with the meshes that are `wanted`. A prop follows its joint wholly.
pub fn whole_view(
    character: &Character,
    layout: &Layout,
    wanted: impl Fn(&Instance) -> bool,
) -> Checked<CharacterView> {
    let mut instances: Vec<Instance> = layout.instances().filter(|instance| wanted(instance)).cloned().collect();
    instances.sort_by_key(|instance| instance.node);
    whole_view_of(character, layout, instances)
}

/// The same, with these meshes in this order.
pub fn whole_view_of(character: &Character, layout: &Layout, instances: Vec<Instance>) -> Checked<CharacterView> {
    let skeleton = Skeleton::joined(layout.rigs.iter().map(|rig| &rig.skeleton));
    let mut view = CharacterView::new(layout.scene.clone(), skeleton, gather_geometry(character, instances)?);
    gather_weights(character, &mut view, |_| true)?;
    let CharacterView { skeleton, geometry, weights, .. } = &mut view;
    let holder = |instance: &Instance| skeleton.nodes().position(|node| instance.holder == Some(node));
    let holders: Vec<Option<usize>> = geometry.instances.iter().map(holder).collect();
    if holders.iter().any(Option::is_some) {
        *weights =
            weights.map(|vertex, row| row.extend(holders[geometry.mesh.submesh_of(vertex)].map(Influence::whole)));
    }
    Ok(view)
}

/// The meshes that have weights, of which there must be one.
pub fn skinned(character: &Character) -> Checked<CharacterView> {
    let mut layout = layout(character)?;
    // A skeleton that moves nothing must not take the names of one that does.
    layout.rigs.retain(|rig| rig.instances.iter().any(Instance::has_weights));
    let view = whole_view(character, &layout, Instance::has_weights)?;
    if view.positions().is_empty() { Err(no_weights()) } else { Ok(view) }
}

/// Adds what posing needs: the morph targets, the drivers, and the clip that the options name.
pub fn prepare_to_pose(character: &Character, view: &mut CharacterView, options: &PoseOptions) -> Checked<()> {
    view.clips = Vec::from_iter(options.animation.as_ref().map(|name| clip(character, name)).transpose()?);
    add_morphs_and_drivers(character, view)
}

pub fn add_morphs_and_drivers(character: &Character, view: &mut CharacterView) -> Checked<()> {
    view.morphs = gather_morphs(character, &view.geometry)?;
    view.drivers = character.drivers()?;
    Ok(())
}

/// The animation with this name or index, or the one that it matches as a pattern.
pub fn clip(character: &Character, name: &str) -> Checked<Clip> {
    clip_for(Setting("animation"), character, name)
}

/// The same, for a name that another setting gives.
pub fn clip_for(setting: Setting, character: &Character, name: &str) -> Checked<Clip> {
    let names = character.clip_names();
    if names.is_empty() {
        let fix = format!("add some with `autorig animate`, or turn joints with {} instead", Setting("rotations"));
        return Err(Fault::of(setting, format!("'{name}' cannot be played: the file has no animation"), fix));
    }
    let by_index = || name.parse().ok().filter(|&index: &usize| index < names.len());
    // As in `retarget`: Blender puts the armature's name before each clip's, and a lone clip goes by its file's.
    let stem =
        std::path::Path::new(&character.name).file_stem().and_then(|stem| stem.to_str()).filter(|_| names.len() == 1);
    let aliases =
        names.iter().map(|name| [name.as_str()].into_iter().chain(name.rsplit('|').next()).chain(stem).collect());
    let index = match names.iter().position(|known| known == name).or_else(by_index) {
        Some(index) => index,
        None => Named::new("animation", aliases)
            .exactly_one(setting, name)
            .map_err(|fault| fault.with_fix(format!("give one of '{}', or its index", names.join("', '"))))?,
    };
    character.clip(index)
}
