//! A whole FBX file as a draft.

use std::collections::HashMap;

use super::clips::read_clips;
use super::load::{index, load};
use super::losses;
use super::materials::{Materials, note_image_files};
use super::meshes::read_mesh;
use super::morphs::read_morphs;
use super::nodes::{Nodes, name_of};
use super::skins::{Skeletons, skin_of};
use super::visibility::left_out_meshes;
use crate::formats::import::{Context, Draft, DraftMesh};
use crate::math::{Mat4, Transform};
use crate::support::error::Checked;

pub fn read(bytes: &[u8], context: &mut Context) -> Checked<Draft> {
    let scene = load(bytes)?;
    losses::tally(&scene, context);
    note_image_files(&scene, context);
    let left_out = left_out_meshes(&scene, context);
    let is_left_out = |node: &ufbx::Node| left_out[index(node)];
    let mut skeletons = Skeletons::find(&scene);
    // A skinned mesh gets a new node at the top, as glTF ignores the transforms above it.
    let is_dropped = |node: &ufbx::Node| {
        let is_gear = node.camera.is_some() || node.light.is_some();
        let is_switcher = node.attrib_type == ufbx::ElementType::CameraSwitcher;
        let is_skinned = node.mesh.as_deref().and_then(skin_of).is_some();
        !skeletons.is_joint(node) && (is_gear || is_switcher || is_skinned || is_left_out(node))
    };
    let mut nodes = Nodes::read(&scene, skeletons.needs_root, is_dropped);
    skeletons.follow_moved_meshes(&scene, (&scene.nodes).into_iter().filter(|node| !is_left_out(node)), &mut nodes);

    let (mut materials, mut meshes, mut placed) = (Materials::default(), Vec::<DraftMesh>::new(), Vec::new());
    // Nodes share a mesh if they give it the same materials, and neither has moved it off its skeleton.
    let mut known = HashMap::new();
    for node in &scene.nodes {
        let Some(source) = node.mesh.as_deref().filter(|_| !is_left_out(node)) else { continue };
        let material_ids = (&node.materials).into_iter().map(|material| material.element.typed_id);
        let displacement = skeletons.displacement(node).copied();
        let key = (source.element.typed_id, material_ids.collect::<Vec<_>>(), displacement.map(|_| index(node)));
        if !known.contains_key(&key) {
            let mut mesh = read_mesh(source, node, &mut materials, context)?;
            if mesh.parts.is_empty() {
                continue;
            }
            mesh.morphs = read_morphs(source);
            let skin = skin_of(source).and_then(|deformer| skeletons.attach(&mut mesh, deformer, &nodes, context));
            displacement.iter().for_each(|displacement| mesh.transform(displacement));
            known.insert(key.clone(), (meshes.len(), skin));
            meshes.push(mesh);
        }
        let (mesh, skin) = known[&key];
        let id = nodes.id_of(node).filter(|_| skin.is_none()).unwrap_or_else(|| {
            let suffix = if nodes.id_of(node).is_some() { "_mesh" } else { "" };
            nodes.push(name_of(node) + suffix, Transform::from_matrix(&Mat4::identity()))
        });
        (nodes.list[id].mesh, nodes.list[id].skin) = (Some(mesh), skin);
        placed.push((source, id));
    }
    let (skins, clips) = (skeletons.into_skins(&nodes)?, read_clips(&scene, &nodes, &placed)?);
    Ok(Draft { nodes: nodes.list, meshes, skins, materials: materials.into_list(), clips })
}
