//! The hierarchy: bones, empties, and the nodes that show meshes.

use super::container::Record;
use super::euler::angles_of;
use super::objects::{Id, Objects, Properties, ROOT, UNITS};
use crate::math::{Mat4, Transform};
use crate::model::{CharacterView, Instance, NodeId};

/// A child's world matrix is its parent's times its own, as in glTF. FBX's default applies the scales apart.
const INHERIT_AS_MATRIX: i32 = 1;

/// The models that stand for a character's nodes.
pub struct Models {
    /// `None` for a node that is left out.
    pub of_node: Vec<Option<Id>>,
    /// The model that shows each submesh.
    pub of_submesh: Vec<Id>,
}

/// Adds the nodes that are `shown`, and those that skins need. A skinned mesh stands at the root, where its vertices are.
pub fn add_models(objects: &mut Objects, character: &CharacterView, hidden: &[NodeId]) -> Models {
    let CharacterView { scene, geometry, .. } = character;
    let (is_bone, mut is_needed) = (bones(character), vec![false; scene.nodes.len()]);
    let mut shows = vec![None; scene.nodes.len()];
    geometry.instances.iter().for_each(|instance| shows[instance.node] = Some(instance));
    for &id in scene.order.iter().rev() {
        let node = &scene.nodes[id];
        let is_plain = node.mesh.is_none() && scene.scenes_of(id).contains(&scene.default_scene) && !node.is_nameless;
        let holds_mesh = shows[id].is_some_and(|instance| !instance.has_weights());
        is_needed[id] = is_bone[id] || is_plain || holds_mesh || node.children.iter().any(|&child| is_needed[child]);
    }
    let mut of_node: Vec<Option<Id>> = vec![None; scene.nodes.len()];
    let is_own_model = |instance: &Instance| !instance.has_weights() && !is_bone[instance.node];
    for &id in scene.order.iter().filter(|&&id| is_needed[id]) {
        let node = &scene.nodes[id];
        let kind = match shows[id] {
            Some(instance) if is_own_model(instance) => "Mesh",
            _ if is_bone[id] => "LimbNode",
            _ => "Null",
        };
        let parent = node.parent.and_then(|parent| of_node[parent]).unwrap_or(ROOT);
        of_node[id] = Some(add_model(objects, parent, (&node.name, kind), &node.transform, hidden.contains(&id)));
    }
    let model_of = |instance: &Instance| match of_node[instance.node] {
        Some(model) if is_own_model(instance) => model,
        own => {
            let name = if own.is_some() { format!("{}_mesh", instance.name) } else { instance.name.clone() };
            let parent = own.filter(|_| !instance.has_weights()).unwrap_or(ROOT);
            add_model(
                objects,
                parent,
                (&name, "Mesh"),
                &Transform::from_matrix(&Mat4::identity()),
                hidden.contains(&instance.node),
            )
        }
    };
    Models { of_submesh: geometry.instances.iter().map(model_of).collect(), of_node }
}

/// The joints, and the nodes between them, since importers end a skeleton at the first node that is no bone.
pub fn bones(character: &CharacterView) -> Vec<bool> {
    let (scene, mut is_bone) = (&character.scene, vec![false; character.scene.nodes.len()]);
    character.skeleton.nodes().for_each(|node| is_bone[node] = true);
    let joint_above = scene.nearest_above(|node| is_bone[node]);
    for &node in scene.order.iter().rev() {
        is_bone[node] |= joint_above[node].is_some() && scene.nodes[node].children.iter().any(|&child| is_bone[child]);
    }
    is_bone
}

fn add_model(
    objects: &mut Objects,
    parent: Id,
    (name, kind): (&str, &'static str),
    place: &Transform,
    is_hidden: bool,
) -> Id {
    let properties = Properties::default()
        .choice("InheritType", INHERIT_AS_MATRIX)
        .int("DefaultAttributeIndex", 0)
        .local("Lcl Translation", place.translation * UNITS)
        .local("Lcl Rotation", angles_of(&place.rotation))
        .local("Lcl Scaling", place.scale)
        .with(["Visibility", "Visibility", "", "A"], [f64::from(!is_hidden)]);
    let content = vec![
        Record::leaf("Version", 232),
        properties.record(),
        Record::leaf("Shading", true),
        Record::leaf("Culling", "CullingOff"),
    ];
    let model = objects.add_to(parent, ["Model", "Model", kind], name, content);
    if kind != "Mesh" {
        let flags = Record::leaf("TypeFlags", if kind == "Null" { "Null" } else { "Skeleton" });
        objects.add_to(model, ["NodeAttribute", "NodeAttribute", kind], name, vec![flags]);
    }
    model
}
