//! Gives the nodes new parents, a new rest pose and new spaces, and carries along all that is stated in the old ones.

use super::clips::{Change, converted_clip};
use crate::editing::hierarchy::{show_in, unlink};
use crate::editing::tracks::replace_tracks;
use crate::math::{Mat4, Quat, Transform, Vec3, apply, invert, linear_part, origin_of};
use crate::model::{Character, Clip, NodeId, Placement, Scene};
use crate::rigging::avatar::hierarchy::Hierarchy;
use crate::rigging::retarget::figure::rotation_of;
use crate::support::error::Checked;

/// A difference below this is an exporter's rounding.
const ROUNDING: f64 = 1e-6;

/// Whenever a clip gave a node the matrix W in the world, it now gives it `stage` × W × the node's correction.
pub struct Reframing {
    pub hierarchy: Hierarchy,
    /// Each node's new matrix in the world.
    pub rests: Vec<Mat4>,
    /// From each node's new space to its old one.
    pub corrections: Vec<Mat4>,
    /// The nodes that keep their scale, since it hides them or sizes their instances.
    keeps_scale: Vec<bool>,
    stage: Mat4,
}

impl Reframing {
    /// `worlds` has each node's new matrix, still with its scale. `axes` may prescribe a node's rotation in the world.
    pub fn new(
        scene: &Scene,
        hierarchy: Hierarchy,
        worlds: &[Mat4],
        stage: Mat4,
        axes: &dyn Fn(NodeId) -> Option<Quat>,
    ) -> Self {
        let (mut rests, mut corrections) = (worlds.to_vec(), vec![Mat4::identity(); worlds.len()]);
        let (mut keeps_scale, mut is_plain) = (vec![false; worlds.len()], vec![true; worlds.len()]);
        scene.skins.iter().flat_map(|skin| &skin.joints).for_each(|&joint| is_plain[joint] = false);
        for &id in &hierarchy.order {
            let node = &scene.nodes[id];
            // What merely wraps the skeleton or shows a skinned mesh needs no transform at all.
            is_plain[id] &= !node.animated
                && node.humanoid.is_none()
                && (node.skin.is_some() || node.is_empty() && !node.children.is_empty())
                && hierarchy.parents[id].is_none_or(|parent| is_plain[parent]);
            let Some(inverse) = invert(&worlds[id]).filter(|_| !node.gpu_instanced) else {
                keeps_scale[id] = true;
                continue;
            };
            // A camera or a light points along its node's axes.
            let rotation = axes(id).filter(|_| !node.has_camera_or_light).unwrap_or_else(|| rotation_of(&worlds[id]));
            let rigid = rotation.to_homogeneous().append_translation(&origin_of(&worlds[id]));
            rests[id] = if is_plain[id] { Mat4::identity() } else { rigid };
            corrections[id] =
                Some(inverse * rests[id]).filter(|own| !own.is_identity(ROUNDING)).unwrap_or(Mat4::identity());
        }
        Self { hierarchy, rests, corrections, keeps_scale, stage }
    }

    /// `scene` and `clips` are the character's until now. Returns the names of the joints that get another parent.
    pub fn apply(&self, character: &mut Character, scene: &Scene, clips: &[Clip]) -> Checked<Vec<String>> {
        let changes: Vec<Change> = scene.ids().map(|node| self.change(scene, node)).collect();
        for (node, change) in character.nodes.iter_mut().zip(&changes) {
            if !(change.rest.matrix() - node.placement.resolve().1).iter().all(|x| x.abs() < ROUNDING) {
                node.placement = spelled_out(&change.rest);
            }
        }
        for (place, clip) in clips.iter().enumerate() {
            replace_tracks(character, place, converted_clip(clip, scene, &changes));
        }
        self.carry_attachments(character)?;
        Ok(self.relink(character, scene))
    }

    fn change(&self, scene: &Scene, node: NodeId) -> Change {
        let parent = self.hierarchy.parents[node];
        let inverse = |matrix: &Mat4| invert(matrix).unwrap_or_else(Mat4::identity);
        let mut change = Change {
            parent,
            before: parent.map_or(self.stage, |parent| inverse(&self.corrections[parent])),
            after: self.corrections[node],
            rest: Transform::from_matrix(
                &(parent.map_or(Mat4::identity(), |own| inverse(&self.rests[own])) * self.rests[node]),
            ),
        };
        if self.keeps_scale[node] {
            change.rest = change.of_transform(&scene.nodes[node].transform);
        }
        change
    }

    fn relink(&self, character: &mut Character, scene: &Scene) -> Vec<String> {
        let parents = &self.hierarchy.parents;
        let moved: Vec<NodeId> = scene.ids().filter(|&node| parents[node] != scene.nodes[node].parent).collect();
        unlink(character, moved.iter().copied());
        for &node in &moved {
            match parents[node] {
                Some(parent) => character.nodes[parent].children.push(node),
                None => show_in(character, scene.scenes_of(node), node),
            }
        }
        for skin in character.skins.iter_mut().filter(|_| !moved.is_empty()) {
            let holds =
                |top: NodeId, joint| std::iter::successors(Some(joint), |&own| parents[own]).any(|own| own == top);
            skin.top = skin.top.filter(|&top| skin.joints.iter().all(|&joint| holds(top, joint)));
        }
        moved.iter().map(|&node| scene.nodes[node].name.clone()).collect()
    }

    /// Springs, the viewpoint and the drivers of corrections hold lengths, and points in the spaces of nodes.
    fn carry_attachments(&self, character: &mut Character) -> Checked<()> {
        let to_new = |node: usize| invert(&self.corrections[node]).unwrap_or_else(Mat4::identity);
        let carried = |node: usize, point: [f64; 3]| <[f64; 3]>::from(apply(&to_new(node), &point.into()));
        let scale = Some(self.stage.column(0).norm()).filter(|own| (own - 1.0).abs() > ROUNDING).unwrap_or(1.0);
        for spring in &mut character.springs {
            for joint in &mut spring.joints {
                (joint.radius, joint.stiffness) = (joint.radius * scale, joint.stiffness * scale);
                joint.gravity = joint.gravity.map(|pull| pull * scale);
            }
            for own in &mut spring.colliders {
                (own.ends, own.radius) = (own.ends.map(|end| carried(own.node, end)), own.radius * scale);
            }
        }
        if let (Some(head), Some(avatar)) = (character.human_map().get("head"), &mut character.avatar) {
            avatar.viewpoint = avatar.viewpoint.map(|point| carried(head.index(), point));
        }
        if character.has_drivers() {
            let mut drivers = character.stored_drivers.owned()?;
            for follow in drivers.sub_joints.iter_mut().flat_map(|own| &mut own.follows) {
                follow.shift *= linear_part(&to_new(follow.hinge.base.index())).column(0).norm();
            }
            character.set_drivers(drivers);
        }
        Ok(())
    }
}

/// Without the parts that do nothing.
fn spelled_out(transform: &Transform) -> Placement {
    let all = Placement::of(transform);
    Placement {
        matrix: None,
        translation: all.translation.filter(|_| transform.translation.amax() > ROUNDING / 10.0),
        rotation: all.rotation.filter(|_| transform.rotation.imag().amax() > ROUNDING / 10.0),
        scale: all.scale.filter(|_| (transform.scale - Vec3::repeat(1.0)).amax() > 10.0 * ROUNDING),
    }
}
