//! An avatar's humanoid map, gaze and expressions.

use serde_json::{Map, Value, json};

use super::meta::write_meta;
use super::values::{extension_mut, unity_offset};
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::vrm::{ANIMATION, VRM_0, VRM_1, bone_to_0};
use crate::model::{Avatar, Character, Expression, HumanMap, MorphBind, NodeId, PRESET_EXPRESSIONS, VrmKind};

/// The eyes are at their limit when their target is this many degrees off.
const GAZE_RANGE: f64 = 90.0;
/// Eye bones turn by this many degrees then, as is usual: more, and large painted eyes leave their sockets.
const EYE_TURN: f64 = 10.0;

pub fn write_avatar(document: &mut Value, before: &Character, after: &Character) {
    let Some(new) = &after.avatar else { return };
    let (map, blank) = (after.human_map(), Avatar::new(new.kind));
    let known = before.avatar.as_ref().filter(|old| old.kind == new.kind);
    let is_remapped = known.is_none() || map != before.human_map();
    if !is_remapped && before.avatar == after.avatar {
        return;
    }
    let name = match new.kind {
        VrmKind::Zero => VRM_0,
        VrmKind::One => VRM_1,
        VrmKind::Animation => ANIMATION,
    };
    let (object, old) = (extension_mut(document, name), known.unwrap_or(&blank));
    if known.is_none() {
        json::set(object, "specVersion", "1.0".into());
    }
    if old.meta != new.meta {
        write_meta(json::child_mut(object, "meta"), new.kind, &old.meta, &new.meta);
    }
    if is_remapped {
        write_map(json::child_mut(object, "humanoid"), new.kind, &map);
    }
    match new.viewpoint.filter(|_| new.viewpoint != old.viewpoint) {
        Some(point) if new.kind == VrmKind::Zero => {
            let view = json::child_mut(object, "firstPerson");
            json::set(view, "firstPersonBone", json!(map.get("head").map(NodeId::index)));
            json::set(view, "firstPersonBoneOffset", unity_offset(point));
        }
        Some(point) => write_gaze(json::child_mut(object, "lookAt"), point, new.looks_by_expressions),
        None => {}
    }
    for expression in &new.new_expressions {
        let group = if PRESET_EXPRESSIONS.contains(&expression.name.as_str()) { "preset" } else { "custom" };
        let group = json::child_mut(json::child_mut(object, "expressions"), group);
        json::set(group, &expression.name, expression_object(expression, new.kind));
    }
}

/// What the file says of a bone besides its node stays.
fn write_map(humanoid: &mut Value, kind: VrmKind, map: &HumanMap<NodeId>) {
    let old = json::child_mut(humanoid, "humanBones").take();
    let with_node = |mut entry: Value, node: NodeId| {
        json::set(&mut entry, "node", node.index().into());
        entry
    };
    humanoid["humanBones"] = if kind == VrmKind::Zero {
        let entry = |name: String| {
            let known = old.as_array().into_iter().flatten().find(|entry| entry["bone"] == name);
            known.cloned().unwrap_or_else(|| json!({"bone": name, "useDefaultValues": true}))
        };
        map.iter().map(|(bone, node)| with_node(entry(bone_to_0(&bone.name)), node)).collect()
    } else {
        let entries = map.iter().map(|(bone, node)| (bone.name.clone(), with_node(old[&bone.name].clone(), node)));
        entries.collect::<Map<_, _>>().into()
    };
}

fn write_gaze(gaze: &mut Value, viewpoint: [f64; 3], by_expressions: bool) {
    if gaze.is_null() {
        let (kind, output) = if by_expressions { ("expression", 1.0) } else { ("bone", EYE_TURN) };
        *gaze = json!({"type": kind});
        for way in ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"] {
            gaze[format!("rangeMap{way}")] = json!({"inputMaxValue": GAZE_RANGE, "outputScale": output});
        }
    }
    json::set(gaze, "offsetFromHeadBone", json!(viewpoint));
}

/// In an animation, the node of its one bind carries the expression's weight.
fn expression_object(expression: &Expression, kind: VrmKind) -> Value {
    if kind == VrmKind::Animation {
        return json!({"node": expression.binds.first().map(|bind| bind.node.index())});
    }
    let bind = |bind: &MorphBind| json!({"node": bind.node.index(), "index": bind.target, "weight": bind.weight});
    let mut object = json!({"morphTargetBinds": expression.binds.iter().map(bind).collect::<Vec<_>>()});
    if expression.takes_whole_face {
        (object["overrideBlink"], object["overrideMouth"]) = ("blend".into(), "blend".into());
    }
    object
}
