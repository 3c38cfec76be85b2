//! Skins, with a cluster for each joint, and the bind pose.

use std::collections::HashMap;

use super::container::Record;
use super::meshes::ControlPoints;
use super::nodes::{Models, bones};
use super::objects::{Id, Objects, matrix_in_units};
use crate::math::{Mat4, invert};
use crate::model::{CharacterView, NodeId, total};
use crate::support::error::Checked;

pub fn add_skin(
    objects: &mut Objects,
    geometry: Id,
    character: &CharacterView,
    submesh: usize,
    points: &ControlPoints,
    models: &Models,
) -> Checked<()> {
    let (instance, skeleton) = (&character.geometry.instances[submesh], &character.skeleton);
    let Some(skin) = instance.skin.filter(|_| instance.has_weights()).map(|skin| &character.scene.skins[skin]) else {
        return Ok(());
    };
    let mut shares = vec![(Vec::<i32>::new(), Vec::<f64>::new()); skeleton.len()];
    for (point, row) in (0..).zip(points.vertices.iter().map(|&vertex| character.weights.row(vertex))) {
        row.iter().for_each(|own| shares[own.joint].extend([(point, f64::from(own.weight) / total(row))]));
    }
    let head = vec![Record::leaf("Version", 101), Record::leaf("Link_DeformAcuracy", 50.0)];
    let deformer = objects.add_to(geometry, ["Deformer", "Deformer", "Skin"], &instance.name, head);
    // Each mesh has its own skin's matrices, which may differ from another's.
    let binds: HashMap<NodeId, Mat4> = skin.joints.iter().copied().zip(skin.binds.clone()?).collect();
    let is_bone = bones(character);
    let armatures = character.scene.nearest_above(|node| !is_bone[node]);
    for (joint, (points, weights)) in skeleton.joints.iter().zip(shares) {
        let Some((own, model)) = binds.get(&joint.node).zip(models.of_node[joint.node]) else { continue };
        let bind = if weights.is_empty() { joint.bind } else { instance.to_world * own };
        let mut content = vec![
            Record::leaf("Version", 100),
            Record { name: "UserData", fields: vec!["".into(); 2], children: Vec::new() },
        ];
        if !weights.is_empty() {
            content.extend([Record::leaf("Indexes", points), Record::leaf("Weights", weights)]);
        }
        // The file holds the mesh's matrix in the joint's space, and the mesh's own is the identity.
        content.push(Record::leaf("Transform", matrix_in_units(&invert(&bind).unwrap_or_else(Mat4::identity))));
        content.push(Record::leaf("TransformLink", matrix_in_units(&bind)));
        // Blender makes the node above the bones an armature, and reads here where that stood at the bind.
        let armature = armatures[joint.node].map_or(Mat4::identity(), |node| character.scene.nodes[node].world);
        content.push(Record::leaf("TransformAssociateModel", matrix_in_units(&armature)));
        let cluster = objects.add_to(deformer, ["Deformer", "SubDeformer", "Cluster"], &joint.name, content);
        objects.connect(model, cluster);
    }
    Ok(())
}

/// Unreal and Maya want the skinned meshes, all bones and all that is above those in it.
pub fn add_bind_pose(objects: &mut Objects, character: &CharacterView, models: &Models) {
    let (scene, mut is_listed) = (&character.scene, bones(character));
    for &node in scene.order.iter().rev() {
        is_listed[node] |= scene.nodes[node].children.iter().any(|&child| is_listed[child]);
    }
    let mut binds: HashMap<NodeId, Mat4> =
        character.skeleton.joints.iter().map(|joint| (joint.node, joint.bind)).collect();
    let skinned = character.geometry.instances.iter().zip(&models.of_submesh).filter(|entry| entry.0.has_weights());
    let mut entries: Vec<(Id, Mat4)> = skinned.map(|entry| (*entry.1, Mat4::identity())).collect();
    if entries.is_empty() {
        return;
    }
    for &node in scene.order.iter().filter(|&&node| is_listed[node]) {
        let above = scene.nodes[node].parent.map_or(Mat4::identity(), |parent| binds[&parent]);
        let bind = *binds.entry(node).or_insert(above * scene.nodes[node].local);
        entries.extend(models.of_node[node].map(|model| (model, bind)));
    }
    let head = [
        Record::leaf("Type", "BindPose"),
        Record::leaf("Version", 100),
        Record::leaf("NbPoseNodes", entries.len() as i32),
    ];
    let entry = |(model, bind): (Id, Mat4)| {
        Record::group("PoseNode", vec![Record::leaf("Node", model), Record::leaf("Matrix", matrix_in_units(&bind))])
    };
    objects.add(
        ["Pose", "Pose", "BindPose"],
        "BindPose",
        head.into_iter().chain(entries.into_iter().map(entry)).collect(),
    );
}
