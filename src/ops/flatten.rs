//! A character as one scene of triangles with linear keys, which is what FBX holds, and what that leaves out.

use std::collections::HashSet;

use super::load;
use crate::animation::linear_keys::with_linear_keys;
use crate::math::Mat4;
use crate::model::{
    Character, CharacterView, Clip, Driven, Instance, Layout, Material, Node, NodeId, Wrap, gather_appearance,
    gather_morphs,
};
use crate::support::error::Checked;
use crate::support::warning::{Warning, WarningKind};

/// A matrix that differs from its parts by more than this share of its size is sheared.
const SHEAR: f64 = 1e-3;

/// The scene that a viewer opens, with its skinned meshes in the world and the others in their own spaces; and its
/// nodes that are hidden.
pub fn flattened(character: &Character) -> Checked<(CharacterView, Vec<NodeId>)> {
    let mut layout = load::layout(character)?.unflattened();
    // Without a skin, a tree of empties is just that.
    let bare = layout.rigs.extract_if(.., |rig| rig.skins.is_empty() && !rig.instances.is_empty());
    layout.unattached.extend(bare.flat_map(|rig| rig.instances).collect::<Vec<_>>());
    let all = layout.rigs.iter_mut().flat_map(|rig| &mut rig.instances).chain(&mut layout.unattached);
    all.filter(|instance| !instance.has_weights())
        .for_each(|instance| (instance.to_world, instance.holder) = (Mat4::identity(), None));
    let shown = shown_nodes(character, &layout)?;
    let mut view = load::whole_view(character, &layout, |instance| shown.contains(&instance.node))?;
    view.morphs = gather_morphs(character, &view.geometry)?;
    view.appearance = gather_appearance(character, &view.geometry)?;
    let linear = |clip: Clip| Clip { tracks: clip.tracks.into_iter().map(with_linear_keys).collect(), ..clip };
    view.clips = character.clips()?.into_iter().map(linear).collect();
    let is_off = |node: NodeId| character.nodes[node].is_visible == Some(false);
    let off_above = layout.scene.nearest_above(is_off);
    Ok((view, layout.scene.ids().filter(|&node| is_off(node) || off_above[node].is_some()).collect()))
}

/// The nodes with triangles in the scene that a viewer opens, or in any if that has none.
fn shown_nodes(character: &Character, layout: &Layout) -> Checked<HashSet<NodeId>> {
    let is_opened = |instance: &Instance| layout.scene.scenes_of(instance.node).contains(&layout.scene.default_scene);
    let (takes_all, mut shown) = (!layout.instances().any(is_opened), HashSet::new());
    for instance in layout.instances().filter(|instance| takes_all || is_opened(instance)) {
        for primitive in &character.meshes[instance.mesh].primitives {
            if !shown.contains(&instance.node)
                && primitive.vertex_count > 0
                && !primitive.faces.get()?.triangles.is_empty()
            {
                shown.insert(instance.node);
            }
        }
    }
    Ok(shown)
}

/// A warning that names all that an FBX of the character lacks.
pub fn lost_in_fbx(character: &Character) -> Checked<Option<Warning>> {
    let (layout, all) = (load::layout(character)?, character.materials.get()?);
    let shown = shown_nodes(character, &layout)?;
    let primitives = || {
        shown.iter().filter_map(|&node| character.nodes[node].mesh).flat_map(|mesh| &character.meshes[mesh].primitives)
    };
    let materials: Vec<&Material> =
        primitives().filter_map(|primitive| primitive.material).map(|own| &all.materials[own]).collect();
    let textures = || materials.iter().flat_map(|material| material.textures());
    let has_two_transforms = |own: &&Material| {
        own.textures().any(|a| own.textures().any(|b| a.uv_set == b.uv_set && a.transform != b.transform))
    };
    let mut channels = character.animations.iter().flat_map(|animation| &animation.channels);
    let (nodes, is_sheared) = (&character.nodes, |own: &Node| {
        (own.local - own.transform.matrix()).amax() > SHEAR * own.transform.scale.amax()
    });
    let kinds = [
        (
            "meshes of other scenes, of coarser levels of detail, or without triangles",
            layout.instances().count() > shown.len(),
        ),
        (
            "points and lines",
            primitives().any(|own| own.faces.get().is_ok_and(|faces| !faces.points_and_lines.is_empty())),
        ),
        ("the normals of morph targets", primitives().flat_map(|own| &own.morphs).any(|morph| morph.normals.is_some())),
        (
            "metal, roughness and occlusion textures",
            materials.iter().any(|own| own.metallic_roughness_texture.or(own.occlusion_texture).is_some()),
        ),
        ("unlit and cut-out shading", materials.iter().any(|own| own.is_unlit || own.alpha_cutoff.is_some())),
        ("textures that are neither PNG nor JPEG", textures().any(|own| all.images[own.image].media_type().is_none())),
        ("mirrored wrapping", textures().any(|own| own.wraps.contains(&Wrap::Mirror))),
        ("texture transforms that differ within a material", materials.iter().any(has_two_transforms)),
        ("cameras and lights", nodes.iter().any(|node| node.has_camera_or_light)),
        ("GPU instances", nodes.iter().any(|node| node.gpu_instanced)),
        ("the shear of nodes", layout.scene.nodes.iter().any(is_sheared)),
        ("custom properties", nodes.iter().any(|node| !node.properties.is_null())),
        (
            "VRM data",
            !character.springs.is_empty() || nodes.iter().any(|node| node.humanoid.is_some() || node.is_constrained),
        ),
        (
            "animations of materials, of visibility or of single morph targets",
            channels.any(|own| !matches!(own.drives, Driven::Property(..))),
        ),
        ("the drivers of corrections, whose baked tracks stay", character.has_drivers()),
        ("glTF extensions", character.has_hidden_links),
    ];
    let lost: Vec<&str> = kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0).collect();
    Ok((!lost.is_empty())
        .then(|| WarningKind::IncompleteInput.saying(format!("the FBX leaves out {}", lost.join("; ")))))
}
