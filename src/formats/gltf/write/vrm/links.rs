//! Keeps the node numbers in VRM's extensions true, where a mesh has gone to another node or a node is gone.

use serde_json::Value;

use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::vrm::CONSTRAINT;
use crate::model::{Character, NodeId};

/// Whether the source file's node is still there under its number.
pub fn survives(after: &Character, node: usize) -> bool {
    after.nodes.get(node).is_some_and(|own| own.is_original)
}

/// To be called before anything new is written, since all numbers are taken for the source file's.
pub fn follow_nodes(document: &mut Value, before: &Character, after: &Character) {
    if after.nodes != before.nodes {
        follow_meshes(document, before, after);
        follow_joints(document, before, after);
    }
}

fn follow_meshes(document: &mut Value, before: &Character, after: &Character) {
    let Some(avatar) = document.pointer_mut("/extensions/VRMC_vrm") else { return };
    let follow = |entry: &mut Value| {
        let Some((old, mesh)) = json::index(&entry["node"]).and_then(|old| Some((old, before.nodes.get(old)?.mesh?)))
        else {
            return;
        };
        let shows_it = |node: &usize| after.nodes[*node].mesh.is_some_and(|own| after.meshes[own].origin == Some(mesh));
        if !(survives(after, old) && shows_it(&old)) {
            let holder = (0..after.nodes.len()).filter(|&node| !survives(after, node)).find(shows_it);
            holder.into_iter().for_each(|holder| entry["node"] = holder.into());
        }
    };
    avatar.get_mut("firstPerson").into_iter().flat_map(|view| json::each_mut(view, "meshAnnotations")).for_each(follow);
    for group in ["/expressions/preset", "/expressions/custom"] {
        let expressions = avatar.pointer_mut(group).and_then(Value::as_object_mut).into_iter();
        let binds =
            expressions.flat_map(|all| all.values_mut()).flat_map(|own| json::each_mut(own, "morphTargetBinds"));
        binds.for_each(follow);
    }
}

/// A reference to a joint that is gone goes to the joint that has its place in the humanoid map, or else goes too.
fn follow_joints(document: &mut Value, before: &Character, after: &Character) {
    let map = after.human_map();
    let follow = |link: &mut Value| match json::index(link).filter(|&old| old < before.nodes.len()) {
        Some(old) if !survives(after, old) => {
            let heir = before.nodes[old].humanoid.as_deref().and_then(|bone| map.get(bone));
            heir.map(NodeId::index).inspect(|&heir| *link = heir.into()).is_some()
        }
        _ => true,
    };
    if let Some(link) = document.pointer_mut("/extensions/VRM/firstPerson/firstPersonBone")
        && !follow(link)
    {
        *link = map.get("head").map_or(-1, |head| head.index() as i64).into();
    }
    for node in json::each_mut(document, "nodes") {
        let kinds = node.pointer_mut(&format!("/extensions/{CONSTRAINT}/constraint")).and_then(Value::as_object_mut);
        let mut sources = kinds.into_iter().flat_map(|all| all.values_mut()).filter_map(|own| own.get_mut("source"));
        if !sources.all(follow) {
            json::remove_extension(node, CONSTRAINT);
        }
    }
}
