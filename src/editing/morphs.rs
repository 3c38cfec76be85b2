//! Adds morph targets to meshes, and removes them. Stored weights and animations keep in step.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use nalgebra::UnitQuaternion;

use super::tracks::replace_tracks;
use crate::math::{Mat4, Vec3, direction, invert, linear_part, normal_matrix, to_f32, to_f64};
use crate::model::{
    Character, Data, Deltas, Displacement, Geometry, MorphDeltas, MorphHeader, NewMorph, NodeId, PoseSpace, Primitive,
    Property, Track,
};
use crate::support::error::Checked;

/// For each of a node's morph targets, the place that it had, if its weights carry over.
type Columns = BTreeMap<NodeId, Vec<Option<usize>>>;

/// Gives each morph to the meshes that it moves, with a weight of zero. It takes the place of one with its name.
pub fn add_morphs(character: &mut Character, geometry: &Geometry, morphs: &[NewMorph]) -> Checked<()> {
    let mut columns = Columns::new();
    for (submesh, instance) in geometry.instances.iter().enumerate() {
        let vertices = &geometry.mesh.submeshes[submesh].vertices;
        let own: Vec<&NewMorph> = morphs.iter().filter(|morph| !morph.within(vertices).is_empty()).collect();
        let Some(mesh) = (!own.is_empty()).then(|| own_mesh(character, instance.node)).flatten() else { continue };
        let mesh = &mut character.meshes[mesh];
        let names = mesh.morph_names();
        let mut slot_of = |morph: &&NewMorph| {
            names.iter().position(|name| *name == morph.name).unwrap_or_else(|| {
                mesh.morphs.push(MorphHeader { name: Some(morph.name.clone()), ..MorphHeader::default() });
                mesh.morphs.len() - 1
            })
        };
        let slots: Vec<usize> = own.iter().map(&mut slot_of).collect();
        for (index, vertices) in geometry.primitives[submesh].iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            let deltas = match mesh.primitives[index].block {
                block if block < index => {
                    slots.iter().map(|&slot| mesh.primitives[block].morphs[slot].clone()).collect()
                }
                _ => deltas_of(&mesh.primitives[index], vertices, &instance.to_world, &own)?,
            };
            let targets = &mut mesh.primitives[index].morphs;
            targets.resize(mesh.morphs.len(), MorphDeltas::default());
            slots.iter().zip(deltas).for_each(|(&slot, deltas)| targets[slot] = deltas);
        }
        if mesh.morphs.len() > names.len() {
            let kept = |slot: usize| (slot < names.len()).then_some(slot);
            columns.insert(instance.node, (0..mesh.morphs.len()).map(kept).collect());
        }
    }
    rearrange_weights(character, &columns)
}

/// Removes the targets that `goes` names from all meshes. Those that `is_reset` names stay, at a weight of zero.
pub fn remove_morphs(
    character: &mut Character,
    goes: impl Fn(&str) -> bool,
    is_reset: impl Fn(&str) -> bool,
) -> Checked<()> {
    let mut of_mesh = BTreeMap::new();
    for (index, mesh) in character.meshes.iter_mut().enumerate() {
        let names = mesh.morph_names();
        if !names.iter().any(|name| goes(name) || is_reset(name)) {
            continue;
        }
        let kept: Vec<usize> = (0..names.len()).filter(|&slot| !goes(&names[slot])).collect();
        mesh.morphs = kept.iter().map(|&slot| mesh.morphs[slot].clone()).collect();
        for primitive in &mut mesh.primitives {
            primitive.morphs = kept.iter().filter_map(|&slot| primitive.morphs.get(slot).cloned()).collect();
        }
        of_mesh.insert(index, Vec::from_iter(kept.into_iter().map(|slot| (!is_reset(&names[slot])).then_some(slot))));
    }
    let nodes = character.nodes.iter().enumerate();
    let columns: Columns =
        nodes.filter_map(|(id, node)| Some((NodeId::new(id), of_mesh.get(&node.mesh?)?.clone()))).collect();
    rearrange_weights(character, &columns)?;
    drop_idle_weight_tracks(character, &columns.into_keys().collect())
}

/// A track that only repeats the stored weights came with the removed targets.
fn drop_idle_weight_tracks(character: &mut Character, nodes: &BTreeSet<NodeId>) -> Checked<()> {
    /// Weights this close are the same to a file.
    const SAME_WEIGHT: f64 = 1e-6;
    for place in 0..character.animations.len() {
        let mut kept = Vec::new();
        for channel in &character.animations[place].channels {
            let is_concerned = |(node, property)| property == Property::MorphWeights && nodes.contains(&node);
            let track = if channel.target().is_some_and(is_concerned) { channel.track()? } else { None };
            let is_idle = track.is_some_and(|track| {
                let stored = character.morph_slots(track.node).stored_weights.into_iter().cycle();
                let is_alone = character.animations[place].channels.len() == 1 && track.width > 0;
                !is_alone && track.values.iter().zip(stored).all(|(a, b)| (a - b).abs() <= SAME_WEIGHT)
            });
            kept.extend((!is_idle).then(|| channel.clone()));
        }
        character.animations[place].channels = kept;
    }
    character.animations.retain(|animation| !animation.channels.is_empty());
    Ok(())
}

/// The node's mesh, copied first if another node shows it too.
pub(super) fn own_mesh(character: &mut Character, node: NodeId) -> Option<usize> {
    let mesh = character.nodes[node].mesh?;
    if character.nodes.iter().filter(|other| other.mesh == Some(mesh)).count() > 1 {
        character.nodes[node].mesh = Some(character.meshes.len());
        character.meshes.push(character.meshes[mesh].clone());
    }
    character.nodes[node].mesh
}

/// Puts the nodes' own weights and their tracks in the new order. New places get zero.
fn rearrange_weights(character: &mut Character, columns: &Columns) -> Checked<()> {
    let rearranged = |old: &[f64], columns: &[Option<usize>]| -> Vec<f64> {
        columns.iter().map(|&column| column.and_then(|at| old.get(at).copied()).unwrap_or(0.0)).collect()
    };
    for (&node, columns) in columns {
        let weights = &mut character.nodes[node].morph_weights;
        if !weights.is_empty() {
            *weights = rearranged(weights, columns);
        }
    }
    for place in 0..character.animations.len() {
        let mut tracks = Vec::new();
        for channel in &character.animations[place].channels {
            let node = channel.target().filter(|target| target.1 == Property::MorphWeights).map(|target| target.0);
            let Some(columns) = node.and_then(|node| columns.get(&node)) else { continue };
            tracks.extend(channel.track()?.map(|track| {
                let values = track.values.chunks(track.width).flat_map(|key| rearranged(key, columns)).collect();
                Track { values, width: columns.len(), ..track }
            }));
        }
        replace_tracks(character, place, tracks);
    }
    Ok(())
}

/// What each morph does to one primitive, in the mesh's own space.
fn deltas_of(
    primitive: &Primitive,
    vertices: &Range<usize>,
    to_world: &Mat4,
    morphs: &[&NewMorph],
) -> Checked<Vec<MorphDeltas>> {
    let (normals, to_mesh) = (primitive.normals.get()?, invert(to_world).unwrap_or_else(Mat4::identity));
    let (normal_to_world, normal_to_mesh) = (normal_matrix(to_world), normal_matrix(&to_mesh));
    let place = |own: &Displacement| own.vertex.index() - vertices.start;
    let offset = |own: &Displacement| linear_part(&to_mesh) * own.offset;
    let turn = |own: &Displacement| {
        let normal = direction(to_f64(normals[place(own)]));
        direction(normal_to_mesh * (UnitQuaternion::from_scaled_axis(own.tilt) * (normal_to_world * normal))) - normal
    };
    let deltas = |morph: &NewMorph, delta: &dyn Fn(&Displacement) -> Vec3| {
        let finite = |own: &Displacement| to_f32(&delta(own)).map(|x| if x.is_finite() { x } else { 0.0 });
        Data::<Deltas>::new(morph.within(vertices).iter().map(|own| (place(own) as u32, finite(own))).collect())
    };
    let of_morph = |morph: &&NewMorph| MorphDeltas {
        positions: Some(deltas(morph, &offset)),
        normals: (!normals.is_empty()).then(|| deltas(morph, &turn)),
        tangents: None,
    };
    Ok(morphs.iter().map(of_morph).collect())
}

/// The names of the morph targets of all meshes.
pub fn morph_names(character: &Character) -> BTreeSet<String> {
    character.meshes.iter().flat_map(|mesh| &mesh.morphs).filter_map(|morph| morph.name.clone()).collect()
}

/// Renames the morphs whose names the character has already, and the shapes that drive them, which are in the same order.
pub fn make_names_new(character: &Character, morphs: &mut [NewMorph], spaces: &mut [PoseSpace]) {
    let mut taken = morph_names(character);
    for (morph, shape) in morphs.iter_mut().zip(spaces.iter_mut().flat_map(|space| &mut space.shapes)) {
        while !taken.insert(morph.name.clone()) {
            morph.name.push('_');
        }
        shape.name.clone_from(&morph.name);
    }
}
