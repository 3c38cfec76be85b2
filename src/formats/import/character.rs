//! From a draft to a character.

use super::draft::{Draft, DraftSkin};
use super::mesh::{DraftMesh, DraftMorph};
use super::part::Part;
use crate::math::{Mat4, Vec3, to_f32};
use crate::model::{
    Animation, Character, Data, Image, Influences, Materials, MorphDeltas, MorphHeader, Node, NodeId, Placement,
    Primitive, StoredMesh, StoredNode, StoredSkin, WeightFormat, Weights,
};

pub fn character_of(draft: Draft, images: Vec<Image>) -> Character {
    let mut is_root = vec![true; draft.nodes.len()];
    draft.nodes.iter().flat_map(|node| &node.children).for_each(|&child| is_root[child] = false);
    let clips = draft.clips.into_iter().filter(|clip| !clip.tracks.is_empty());
    Character {
        scenes: vec![(0..is_root.len()).filter(|&node| is_root[node]).map(NodeId::new).collect()],
        nodes: draft.nodes.into_iter().map(stored_node).collect(),
        skins: draft.skins.into_iter().map(stored_skin).collect(),
        meshes: draft.meshes.into_iter().map(stored_mesh).collect(),
        materials: Data::new(Materials { materials: draft.materials, images }),
        animations: clips.map(Animation::new).collect(),
        ..Character::default()
    }
}

fn stored_node(node: Node) -> StoredNode {
    StoredNode {
        name: Some(node.name).filter(|name| !name.is_empty()),
        placement: if node.local == Mat4::identity() { Placement::default() } else { Placement::of(&node.transform) },
        children: node.children,
        mesh: node.mesh,
        skin: node.skin,
        ..StoredNode::default()
    }
}

fn stored_skin(draft: DraftSkin) -> StoredSkin {
    let mut skin = StoredSkin::of_joints(draft.joints);
    skin.set_inverse_binds(&draft.inverse_binds);
    skin
}

fn stored_mesh(draft: DraftMesh) -> StoredMesh {
    let DraftMesh { name, positions, parts, weights, morphs } = draft;
    let influences = weights.map(|weights| parts.iter().map(|part| Data::new(influences_of(part, &weights))).collect());
    let mut deltas = vec![Vec::new(); parts.len()];
    for morph in &morphs {
        deltas.iter_mut().zip(deltas_of(morph, positions.len(), &parts)).for_each(|(all, own)| all.push(own));
    }
    let primitive = |(place, (part, morphs)): (usize, (Part, Vec<MorphDeltas>))| {
        let positions = part.vertices.iter().map(|&at| to_f32(&positions[at as usize])).collect();
        Primitive { material: part.material, morphs, ..Primitive::new(place, positions, part.triangles, part.shading) }
    };
    let header =
        |morph: &DraftMorph| MorphHeader { origin: None, name: Some(morph.name.clone()), weight: morph.weight };
    let primitives = parts.into_iter().zip(deltas).enumerate().map(primitive).collect();
    let mut mesh = StoredMesh::new(&name, primitives, morphs.iter().map(header).collect());
    influences.into_iter().for_each(|influences| mesh.set_influences(influences, WeightFormat::F32));
    mesh
}

fn influences_of(part: &Part, weights: &Weights) -> Influences {
    let rows =
        Weights::build(part.vertices.len(), |vertex, row| row.extend(weights.row(part.vertices[vertex] as usize)));
    // A draft's weights name the places in the skin already.
    let highest = rows.rows(0..rows.len()).iter().map(|influence| influence.joint.0 as u16).max().unwrap_or(0);
    Influences::pack(&rows, 0..rows.len(), &Vec::from_iter(0..=highest), WeightFormat::F32)
}

/// One for each part.
fn deltas_of(morph: &DraftMorph, position_count: usize, parts: &[Part]) -> Vec<MorphDeltas> {
    let mut dense = vec![Vec3::zeros(); position_count];
    morph.offsets.iter().for_each(|&(position, offset)| dense[position as usize] = offset);
    let of_part = |part: &Part| {
        let offsets = (0..).zip(&part.vertices).map(|(vertex, &position)| (vertex, to_f32(&dense[position as usize])));
        let moved = offsets.filter(|(_, offset)| *offset != [0.0; 3]).collect();
        MorphDeltas { positions: Some(Data::new(moved)), ..MorphDeltas::default() }
    };
    parts.iter().map(of_part).collect()
}
