//! Moves weights between two states of a skeleton: with its sub-joints, and without.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::editing::weights::{SkinUpdate, set_weights};
use crate::model::{
    Character, CharacterView, Influence, JointId, NodeId, SparedWeights, Weights, add_scaled, weight_of,
};
use crate::ops::load;
use crate::support::error::Checked;

/// A smaller change of a weight comes from splitting it and adding it up again.
const ROUNDING: f32 = 1e-6;

/// Changes the meshes whose weights differ from the view's, after joints have come or gone. `nodes` are those of the
/// joints that `weights` name.
pub fn set_corrected_weights(
    character: &mut Character,
    view: &CharacterView,
    weights: &Weights,
    nodes: &[NodeId],
) -> Checked<()> {
    let (layout, geometry) = (load::layout(character)?, &view.geometry);
    let first = geometry.instances.first().map(|instance| instance.node);
    let Some(rig) = layout.rigs.iter().find(|rig| rig.instances.iter().any(|own| Some(own.node) == first)) else {
        return Ok(());
    };
    let joint_of: HashMap<NodeId, JointId> = rig.skeleton.nodes().zip((0..).map(JointId)).collect();
    let joints: Vec<JointId> = nodes.iter().map(|node| joint_of.get(node).copied().unwrap_or_default()).collect();
    let has_changed = |submesh: &usize| {
        let (vertices, skin) = (&geometry.mesh.submeshes[*submesh].vertices, geometry.instances[*submesh].skin);
        let slots_stay = skin.is_some_and(|skin| {
            let [old, new] = [&view.scene, &layout.scene].map(|scene| &scene.skins[skin].joints);
            old.iter().zip(new).all(|(old, new)| old == new)
        });
        !slots_stay || weights.rows(vertices.clone()) != view.weights.rows(vertices.clone())
    };
    let submeshes = (0..geometry.instances.len()).filter(has_changed).collect();
    let weights = &weights.reassigned(|joint| joints[joint]);
    set_weights(character, &layout, &[SkinUpdate { rig, geometry, weights, submeshes }], None)
}

/// What `folded`, the corrected weights with each sub-joint's given back to its bone, lacks of the view's own.
pub fn spared_weights(character: &Character, view: &CharacterView, folded: &Weights) -> Checked<Vec<SparedWeights>> {
    let (names, mut seen, mut all) = (view.skeleton.unique_names(), BTreeSet::new(), Vec::new());
    for (instance, submesh) in view.geometry.instances.iter().zip(&view.geometry.mesh.submeshes) {
        let mesh = character.fingerprint(instance.mesh)?;
        if !seen.insert(mesh.clone()) {
            continue;
        }
        let mut by_joints: BTreeMap<[JointId; 2], (Vec<u32>, Vec<f32>)> = BTreeMap::new();
        for (number, vertex) in (0..).zip(submesh.vertices.clone()) {
            for (joints, weight) in moves_between(view.weights.row(vertex), folded.row(vertex)) {
                by_joints.entry(joints).or_default().extend([(number, weight)]);
            }
        }
        all.extend(by_joints.into_iter().map(|([from, to], (vertices, weights))| SparedWeights {
            mesh: mesh.clone(),
            from: names[from].clone(),
            to: names[to].clone(),
            vertices,
            weights,
        }));
    }
    Ok(all)
}

/// Amounts that, moved from one joint to another, turn one row into the other.
fn moves_between(before: &[Influence], after: &[Influence]) -> Vec<([JointId; 2], f32)> {
    let excess = |row: &[Influence], over: &[Influence]| -> Vec<(JointId, f32)> {
        let differences = row.iter().map(|own| (own.joint, own.weight - weight_of(over, own.joint)));
        differences.filter(|entry| entry.1 > ROUNDING).collect()
    };
    let (mut gains, mut moves) = (excess(after, before), Vec::new());
    for (from, mut lost) in excess(before, after) {
        for (to, gained) in &mut gains {
            let moved = lost.min(*gained);
            (lost, *gained) = (lost - moved, *gained - moved);
            moves.extend((moved > ROUNDING).then_some(([from, *to], moved)));
        }
    }
    moves
}

/// Moves the spared weights back. A vertex that has been painted since, so that there is no such weight or no room for
/// it, stays as it is.
pub fn with_spared_weights(
    character: &Character,
    view: &CharacterView,
    folded: Weights,
    spared: &[SparedWeights],
) -> Checked<Weights> {
    if spared.is_empty() {
        return Ok(folded);
    }
    let joint_of: HashMap<String, JointId> = view.skeleton.unique_names().into_iter().zip((0..).map(JointId)).collect();
    let mut moves: HashMap<usize, Vec<(JointId, JointId, f32)>> = HashMap::new();
    for (instance, submesh) in view.geometry.instances.iter().zip(&view.geometry.mesh.submeshes) {
        let mesh = character.fingerprint(instance.mesh)?;
        for entry in spared.iter().filter(|entry| entry.mesh == mesh) {
            let Some((&from, &to)) = joint_of.get(&entry.from).zip(joint_of.get(&entry.to)) else { continue };
            for (&number, &weight) in entry.vertices.iter().zip(&entry.weights).filter(|entry| *entry.1 > 0.0) {
                let vertex = submesh.vertices.clone().nth(number as usize);
                vertex.into_iter().for_each(|vertex| moves.entry(vertex).or_default().push((from, to, weight)));
            }
        }
    }
    Ok(folded.map(|vertex, row| {
        let room = view.weights.row(vertex).len().next_multiple_of(4);
        for &(from, to, weight) in moves.get(&vertex).into_iter().flatten() {
            let has_room = row.len() < room || weight_of(row, from) > 0.0;
            if let Some(holder) = row.iter_mut().find(|own| own.joint == to && own.weight > weight && has_room) {
                holder.weight -= weight;
                add_scaled(row, &[Influence { joint: from, weight }], 1.0);
            }
        }
    }))
}
