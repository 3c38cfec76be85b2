//! Morph targets, as sparse accessors, with their names and the VRM expressions that refer to them.

use std::collections::HashMap;

use gltf::json::accessor::ComponentType;
use serde_json::{Value, json};

use super::drivers::{remove_extra, require_room};
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::{Character, Data, Deltas, MorphDeltas, MorphHeader, StoredMesh};
use crate::support::error::Checked;

const NAMES: &str = "targetNames";

fn attributes(deltas: &MorphDeltas) -> impl Iterator<Item = (&'static str, &Data<Deltas>)> {
    let all = [("POSITION", &deltas.positions), ("NORMAL", &deltas.normals), ("TANGENT", &deltas.tangents)];
    all.into_iter().filter_map(|(name, data)| Some((name, data.as_ref()?)))
}

/// Puts a mesh's targets, names and weights in their new order, without the deltas that are new. Returns whether any
/// old ones were let go.
pub fn arrange_morphs(
    object: &mut Value,
    index: usize,
    source: Option<&StoredMesh>,
    mesh: &StoredMesh,
) -> Checked<bool> {
    let is_rearranged = source.is_none_or(|source| source.morphs != mesh.morphs);
    let origin = |morph: &MorphHeader| morph.origin.filter(|_| source.is_some());
    let mut has_freed = false;
    for (own, primitive) in json::each_mut(object, "primitives").zip(&mesh.primitives) {
        if !is_rearranged && !primitive.morphs.iter().flat_map(attributes).any(|(_, data)| data.is_new()) {
            continue;
        }
        let old = json::list(own, "targets");
        let kept = |(morph, deltas): (&MorphHeader, &MorphDeltas)| {
            let mut target = origin(morph).and_then(|at| old.get(at)).cloned().unwrap_or(json!({}));
            let stays = |name: &str| attributes(deltas).any(|(own, data)| own == name && !data.is_new());
            for name in ["POSITION", "NORMAL", "TANGENT"].into_iter().filter(|name| !stays(name)) {
                json::remove(&mut target, name);
            }
            target
        };
        let targets: Vec<Value> = mesh.morphs.iter().zip(&primitive.morphs).map(kept).collect();
        let accessors = |targets: &[Value]| targets.iter().flat_map(json::entries).count();
        has_freed |= accessors(&targets) < accessors(old);
        json::set_list(own, "targets", targets);
        if is_rearranged && !own["extras"][NAMES].is_null() {
            write_names(own, mesh);
        }
    }
    if is_rearranged {
        if mesh.morphs.iter().any(|morph| morph.name.is_some()) {
            require_room(&object["extras"], format!("meshes[{index}].extras"))?;
        }
        write_names(object, mesh);
        let old = json::list(object, "weights");
        let weight =
            |morph: &MorphHeader| origin(morph).and_then(|at| old.get(at).cloned()).unwrap_or(morph.weight.into());
        if source.is_none() || !old.is_empty() {
            let weights = mesh.morphs.iter().map(weight).collect();
            json::set_list(object, "weights", weights);
        }
    }
    Ok(has_freed)
}

fn write_names(owner: &mut Value, mesh: &StoredMesh) {
    if mesh.morphs.iter().any(|morph| morph.name.is_some()) {
        owner["extras"][NAMES] = mesh.morph_names().into();
    } else {
        remove_extra(owner, NAMES);
    }
}

/// VRM's expressions name targets by their numbers, so they follow those that moved and forget those that are gone.
pub fn follow_in_expressions(document: &mut Value, before: &Character, after: &Character) {
    let follow = |binds: &mut Vec<Value>, mesh_of: &dyn Fn(&Value) -> Option<usize>| {
        binds.retain_mut(|bind| {
            let Some((mesh, old)) = mesh_of(bind).zip(json::index(&bind["index"])) else { return true };
            if before.meshes.get(mesh).is_none_or(|source| source.morphs == after.meshes[mesh].morphs) {
                return true;
            }
            let new = after.meshes[mesh].morphs.iter().position(|morph| morph.origin == Some(old));
            new.inspect(|&new| bind["index"] = new.into()).is_some()
        });
    };
    let master = document.pointer_mut("/extensions/VRM/blendShapeMaster");
    for group in master.into_iter().flat_map(|master| json::each_mut(master, "blendShapeGroups")) {
        if let Some(binds) = group.get_mut("binds").and_then(Value::as_array_mut) {
            follow(binds, &|bind| json::index(&bind["mesh"]));
        }
    }
    for kind in ["preset", "custom"] {
        let expressions = document.pointer_mut(&format!("/extensions/VRMC_vrm/expressions/{kind}"));
        for expression in expressions.and_then(Value::as_object_mut).into_iter().flat_map(|all| all.values_mut()) {
            let mut binds = json::list(expression, "morphTargetBinds").to_vec();
            follow(&mut binds, &|bind| before.nodes.get(json::index(&bind["node"])?)?.mesh);
            json::set_list(expression, "morphTargetBinds", binds);
        }
    }
}

/// Stores the deltas that [`arrange_morphs`] left out.
pub fn write_morphs(document: &mut Document, character: &Character) -> Checked<()> {
    for (index, mesh) in character.meshes.iter().enumerate() {
        // Primitives that share their vertices share their targets too, and so do targets that move nothing.
        let mut written: HashMap<(usize, blake3::Hash), Vec<usize>> = HashMap::new();
        for (place, primitive) in mesh.primitives.iter().enumerate() {
            let mut count = None;
            for (slot, deltas) in primitive.morphs.iter().enumerate() {
                let target = &document.json["meshes"][index]["primitives"][place]["targets"][slot];
                let missing: Vec<_> = attributes(deltas).filter(|(name, _)| target[name].is_null()).collect();
                if missing.is_empty() {
                    continue;
                }
                let count = match count {
                    Some(count) => count,
                    None => *count.insert(primitive.positions.get()?.len()),
                };
                let lists: Vec<Deltas> = missing.iter().map(|(_, data)| data.owned()).collect::<Checked<_>>()?;
                let accessors =
                    written.entry((primitive.block, digest(&lists))).or_insert_with(|| store(document, count, lists));
                let target = &mut document.json["meshes"][index]["primitives"][place]["targets"][slot];
                missing.iter().zip(accessors.iter()).for_each(|((name, _), &accessor)| target[name] = accessor.into());
            }
        }
    }
    Ok(())
}

fn digest(lists: &[Deltas]) -> blake3::Hash {
    let words = lists.iter().flat_map(|list| {
        let entries = list.iter().flat_map(|&(vertex, [x, y, z])| [vertex, x.to_bits(), y.to_bits(), z.to_bits()]);
        entries.chain([u32::MAX])
    });
    blake3::hash(bytemuck::cast_slice(&words.collect::<Vec<u32>>()))
}

/// A sparse accessor for each attribute of one target, since most move a small part of their mesh.
fn store(document: &mut Document, count: usize, lists: Vec<Deltas>) -> Vec<usize> {
    let mut last: Option<(Vec<u32>, Value)> = None;
    let accessor = |list: Deltas| {
        // A sparse accessor cannot be empty, and some importers fail on one with no data at all.
        let (vertices, values): (Vec<u32>, Vec<[f32; 3]>) =
            if list.is_empty() { (vec![0], vec![[0.0; 3]]) } else { list.into_iter().unzip() };
        let indices = match last.take().filter(|last| last.0 == vertices) {
            Some((_, shared)) => shared,
            None => store_indices(document, count, &vertices),
        };
        let zero = (values.len() < count).then_some([0.0; 3]);
        let [min, max] = [f32::min, f32::max].map(|pick| {
            [0, 1, 2].map(|axis| values.iter().chain(&zero).map(|value| value[axis]).reduce(pick).unwrap_or(0.0))
        });
        let bytes: Vec<u8> = values.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
        let view = document.put_view(None, bytes.into(), None, None);
        let sparse = json!({"count": values.len(), "indices": indices, "values": {"bufferView": view}});
        last = Some((vertices, indices));
        let float = ComponentType::F32.as_gl_enum();
        let object =
            json!({"componentType": float, "count": count, "type": "VEC3", "min": min, "max": max, "sparse": sparse});
        json::push(&mut document.json, "accessors", object)
    };
    lists.into_iter().map(accessor).collect()
}

fn store_indices(document: &mut Document, count: usize, vertices: &[u32]) -> Value {
    let (component, bytes): (_, Vec<u8>) = match count <= usize::from(u16::MAX) {
        true => (ComponentType::U16, vertices.iter().flat_map(|&vertex| (vertex as u16).to_le_bytes()).collect()),
        false => (ComponentType::U32, vertices.iter().flat_map(|vertex| vertex.to_le_bytes()).collect()),
    };
    json!({"bufferView": document.put_view(None, bytes.into(), None, None), "componentType": component.as_gl_enum()})
}
