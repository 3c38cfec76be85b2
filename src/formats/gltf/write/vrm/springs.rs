//! Springs: as `secondaryAnimation` in a VRM 0.x, and as `VRMC_springBone` in any other glTF.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::links::survives;
use super::values::{extension_mut, unity_offset};
use crate::formats::gltf::storage::claims::withdraw;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::vrm::{SPRINGS, VRM_0};
use crate::math::Vec3;
use crate::model::{Character, Collider, Spring, SpringJoint};

/// VRM 0.x has only spheres, and a capsule becomes a row of at most this many.
const MOST_SPHERES: f64 = 8.0;

/// A spring that is as it was read keeps its own text, and with that whatever we do not know of it.
pub fn write_springs<'a>(document: &mut Value, before: &'a Character, after: &'a Character) {
    let bone = |character: &'a Character, node: usize| character.nodes.get(node)?.humanoid.as_ref();
    let is_gone =
        |node: usize| !survives(after, node) && bone(after, node).is_none_or(|own| bone(before, node) != Some(own));
    let is_stale = |spring: &Spring| {
        let nodes = spring.joints.iter().map(|joint| joint.node).chain(spring.colliders.iter().map(|own| own.node));
        nodes.chain(spring.centre).any(is_gone)
    };
    let is_zero = after.is_vrm_zero();
    let extensions = &document["extensions"];
    let old = if is_zero { &extensions[VRM_0]["secondaryAnimation"] } else { &extensions[SPRINGS] }.clone();
    let (list, holders) = if is_zero { ("boneGroups", "colliderGroups") } else { ("springs", "colliders") };
    let holds_stale = json::list(&old, holders)
        .iter()
        .filter_map(|own| json::index(&own["node"]))
        .any(|node| node < before.nodes.len() && is_gone(node));
    if after.springs == before.springs && !holds_stale && !before.springs.iter().any(is_stale) {
        return;
    }
    // The reader lists the springs of 1.0 first.
    let first = if is_zero { json::list(&extensions[SPRINGS], "springs").len() } else { 0 };
    let mut writer = Writer { object: old.clone(), known: HashMap::new() };
    if holds_stale || !after.springs.iter().any(|spring| before.springs.contains(spring)) {
        ["colliders", "colliderGroups"].into_iter().for_each(|key| drop(json::remove(&mut writer.object, key)));
    }
    let mut objects = Vec::new();
    for spring in &after.springs {
        let origin = before.springs.iter().position(|known| known == spring);
        match origin.map(|origin| json::list(&old, list).get(origin.wrapping_sub(first))) {
            // It is in the other version's extension, which stays as it is.
            Some(None) => {}
            Some(Some(text)) if !holds_stale && !is_stale(spring) => objects.push(text.clone()),
            _ => {
                let spring = if origin.is_some() { without(spring, is_gone) } else { spring.clone() };
                let object = if is_zero { writer.bone_group(&spring, after) } else { writer.chain(&spring, &old) };
                objects.extend((!spring.joints.is_empty()).then_some(object));
            }
        }
    }
    let mut object = writer.object;
    if is_zero {
        json::list_mut(&mut object, "colliderGroups");
        object[list] = objects.into();
        json::set(extension_mut(document, VRM_0), "secondaryAnimation", object);
    } else if objects.is_empty() {
        json::remove_extension(document, SPRINGS);
        withdraw(document, SPRINGS);
    } else {
        json::set(&mut object, "specVersion", "1.0".into());
        object[list] = objects.into();
        *extension_mut(document, SPRINGS) = object;
    }
}

fn without(spring: &Spring, is_gone: impl Fn(usize) -> bool) -> Spring {
    let mut spring = Spring { centre: spring.centre.filter(|&node| !is_gone(node)), ..spring.clone() };
    spring.joints.retain(|joint| !is_gone(joint.node));
    spring.colliders.retain(|collider| !is_gone(collider.node));
    spring
}

struct Writer {
    /// The extension.
    object: Value,
    /// The places of the colliders and groups that have been added, by their text.
    known: HashMap<String, usize>,
}

impl Writer {
    /// The place of this item in one of the extension's lists, which equal items share.
    fn shared(&mut self, list: &str, item: Value) -> usize {
        *self.known.entry(item.to_string()).or_insert_with(|| json::push(&mut self.object, list, item))
    }

    /// `old` is the source file's extension. What that says of a joint besides our settings, such as a limit, stays.
    fn chain(&mut self, spring: &Spring, old: &Value) -> Value {
        let joint = |joint: &SpringJoint| {
            let mut known = json::list(old, "springs").iter().flat_map(|own| json::list(own, "joints"));
            let known = known.find(|own| json::index(&own["node"]) == Some(joint.node));
            let (power, way) = pull(joint.gravity.into());
            let mut object = json!({
                "node": joint.node, "hitRadius": joint.radius, "stiffness": joint.stiffness,
                "gravityPower": power, "gravityDir": way, "dragForce": joint.drag,
            });
            for key in ["extensions", "extras"] {
                json::set(&mut object, key, known.map_or(Value::Null, |own| own[key].clone()));
            }
            object
        };
        let mut object = json!({});
        json::set(&mut object, "name", json!(Some(&spring.name).filter(|name| !name.is_empty())));
        object["joints"] = spring.joints.iter().map(joint).collect();
        json::set(&mut object, "center", json!(spring.centre));
        if !spring.colliders.is_empty() {
            let members: Vec<usize> = spring.colliders.iter().map(|own| self.shared("colliders", shape(own))).collect();
            object["colliderGroups"] = json!([self.shared("colliderGroups", json!({"colliders": members}))]);
        }
        object
    }

    /// A group has one set of settings, for the whole trees below its bones: the mean of the joints that turn.
    fn bone_group(&mut self, spring: &Spring, character: &Character) -> Value {
        let children = |joint: &SpringJoint| &character.nodes[joint.node].children;
        let below: HashSet<usize> = spring.joints.iter().flat_map(children).map(|child| child.index()).collect();
        let tops: Vec<usize> = spring.joints.iter().map(|own| own.node).filter(|node| !below.contains(node)).collect();
        let turning = &spring.joints[..spring.joints.len().saturating_sub(1).max(1).min(spring.joints.len())];
        let mean = |value: &dyn Fn(&SpringJoint) -> f64| {
            let first = turning.first().map_or(0.0, value);
            first + turning.iter().map(|joint| value(joint) - first).sum::<f64>() / turning.len().max(1) as f64
        };
        let (power, [x, y, z]) = pull(Vec3::from_fn(|axis, _| mean(&|joint| joint.gravity[axis])));
        let group = |same: &[Collider]| json!({"node": same[0].node, "colliders": Vec::from_iter(same.iter().flat_map(spheres))});
        let groups = spring.colliders.chunk_by(|a, b| a.node == b.node);
        let groups: Vec<usize> = groups.map(|same| self.shared("colliderGroups", group(same))).collect();
        json!({
            "comment": spring.name, "stiffiness": mean(&|joint| joint.stiffness),
            "gravityPower": power, "gravityDir": {"x": x, "y": y, "z": z}, "dragForce": mean(&|joint| joint.drag),
            "center": spring.centre.map_or(-1, |node| node as i64), "hitRadius": mean(&|joint| joint.radius),
            "bones": tops, "colliderGroups": groups,
        })
    }
}

/// Gravity as a strength and a direction.
fn pull(gravity: Vec3) -> (f64, [f64; 3]) {
    (gravity.norm(), gravity.try_normalize(0.0).map_or([0.0, -1.0, 0.0], Into::into))
}

fn shape(&Collider { node, ends: [offset, tail], radius }: &Collider) -> Value {
    match offset == tail {
        true => json!({"node": node, "shape": {"sphere": {"offset": offset, "radius": radius}}}),
        false => json!({"node": node, "shape": {"capsule": {"offset": offset, "radius": radius, "tail": tail}}}),
    }
}

/// They lie a radius apart, so that little slips between them.
fn spheres(collider: &Collider) -> impl Iterator<Item = Value> {
    let ([from, to], radius) = (collider.ends.map(Vec3::from), collider.radius);
    let gaps = ((to - from).norm() / radius.max(f64::MIN_POSITIVE)).ceil().min(MOST_SPHERES - 1.0);
    let centre = move |step: u32| from.lerp(&to, f64::from(step) / gaps.max(1.0));
    (0..=gaps as u32).map(move |step| json!({"offset": unity_offset(centre(step).into()), "radius": radius}))
}
