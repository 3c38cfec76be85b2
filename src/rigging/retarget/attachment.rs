//! A further skeleton that the character wears or carries, such as a hat's or a garment's, and its tracks.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::target::Target;
use super::tracks::{ANGLE_TOLERANCE, DISTANCE_TOLERANCE};
use crate::anatomy::matching::{Counterpart, match_by_name};
use crate::animation::reduction::{rotation_track, translation_track};
use crate::animation::sampling::sample_clip;
use crate::math::{Aabb, Mat4, Transform, Vec3, invert, linear_part};
use crate::model::{Clip, NodeId, Scene, Track};

/// A joint is a copy of the wearer's joint of the same name if it is within this share of the wearer's diagonal of it.
const NAMED_COPY: f64 = 0.03;
/// A joint of another name is a copy if it is within this share of the diagonal.
const UNNAMED_COPY: f64 = 0.003;
/// A whole body is a second layer of the wearer if this share of its visible joints are copies.
const COPIED_SHARE: f64 = 0.8;
/// Meshes touch if they come within this share of the wearer's diagonal of each other.
const TOUCHING: f64 = 0.04;
/// Contact is sought among this many of the wearer's vertices.
const WEARER_SAMPLES: usize = 8192;
/// Contact is sought from this many of the attachment's vertices.
const OWN_SAMPLES: usize = 256;

pub struct Attachment<'a> {
    scene: &'a Scene,
    /// For each node that gets tracks, the wearer's node that leads it and its place in that node's space.
    leaders: BTreeMap<NodeId, (NodeId, Mat4)>,
    /// The diagonal of the box around the wearer.
    size: f64,
}

impl<'a> Attachment<'a> {
    /// None if `own` is no part of the wearer. `is_body` says that it could play the motion itself; then it must be
    /// a copy, and not merely touch. `moved` has the nodes that the wearer's clips move.
    pub fn new(wearer: &'a Target, moved: &HashSet<NodeId>, own: &Target, is_body: bool) -> Option<Self> {
        let (scene, skeleton) = (&*wearer.character.scene, &own.character.skeleton);
        let joints: Vec<Vec3> = (0..wearer.character.skeleton.len()).map(|joint| wearer.stored_joint(joint)).collect();
        let size = wearer.bounds.union(&Aabb::around(&joints)).diagonal();
        let moves = |node: NodeId| [node].into_iter().chain(scene.ancestors(node)).any(|node| moved.contains(&node));
        let copies = copies(wearer, &joints, own, size, is_body, moves);
        let needed = || (0..skeleton.len()).filter(|&joint| own.is_needed[joint]);
        let copied = needed().filter(|&joint| copies[joint].is_some()).count();
        let is_copy = copied > 0 && copied as f64 >= COPIED_SHARE * needed().count() as f64;
        let points: Vec<Vec3> = match own.stored.is_empty() {
            true => needed().map(|joint| own.stored_joint(joint)).take(OWN_SAMPLES).collect(),
            false => own.stored.iter().step_by(own.stored.len().div_ceil(OWN_SAMPLES)).copied().collect(),
        };
        let reach = wearer.bounds.grown(TOUCHING * size);
        let near = points.iter().filter(|point| !is_body && reach.contains(point));
        let contact = near.filter_map(|point| nearest_skin(wearer, point)).min_by(|a, b| a.0.total_cmp(&b.0));
        let contact = contact.filter(|contact| contact.0 < TOUCHING * size).map(|contact| contact.1);
        if !is_copy && (is_body || contact.is_none() && copied == 0) {
            return None;
        }
        let (mut leaders, mut is_carried) = (BTreeMap::new(), vec![false; skeleton.len()]);
        for (joint, node) in skeleton.nodes().enumerate() {
            is_carried[joint] = skeleton.parent(joint).map_or_else(|| moves(node), |parent| is_carried[parent]);
            // A root at the origin says nothing of where the mesh is worn.
            let at = own.stored_joint(joint);
            let is_in_mesh = own.covers(&at);
            let anchor = || is_in_mesh.then(|| nearest_skin(wearer, &at)).flatten().map(|skin| skin.1).or(contact);
            let is_anchor = !is_carried[joint] && (own.is_needed[joint] || is_in_mesh);
            let led = copies[joint].or_else(|| {
                let leader = wearer.character.skeleton.node(is_anchor.then(anchor)??);
                Some((leader, invert(&scene.nodes[leader].world)? * scene.nodes[node].world))
            });
            is_carried[joint] |= led.is_some();
            leaders.extend(led.map(|led| (node, led)));
        }
        Some(Self { scene, leaders, size })
    }

    /// The tracks that keep it on the wearer through a clip of `steps` + 1 frames.
    pub fn tracks(&self, clip: &Clip, steps: usize) -> Vec<Track> {
        let times: Vec<f64> = (0..=steps).map(|frame| clip.duration() * frame as f64 / steps.max(1) as f64).collect();
        let frames: Vec<Vec<Transform>> = times.par_iter().map(|&time| self.transforms(clip, time)).collect();
        let own = |(place, &node): (usize, &NodeId)| {
            let (points, rotations): (Vec<_>, Vec<_>) =
                frames.iter().map(|frame| (frame[place].translation, frame[place].rotation)).unzip();
            let parent =
                self.scene.nodes[node].parent.map_or_else(Mat4::identity, |parent| self.scene.nodes[parent].world);
            let tolerance = DISTANCE_TOLERANCE * self.size / linear_part(&parent).norm();
            let is_still =
                points.iter().all(|point| (point - self.scene.nodes[node].transform.translation).norm() < tolerance);
            let translations = (!is_still).then(|| translation_track(node, &times, &points, tolerance));
            translations.into_iter().chain([rotation_track(node, &times, &rotations, ANGLE_TOLERANCE)])
        };
        self.leaders.keys().enumerate().flat_map(own).collect()
    }

    /// The transform of each led node, relative to its parent.
    fn transforms(&self, clip: &Clip, time: f64) -> Vec<Transform> {
        let mut pose = sample_clip(clip, self.scene, time);
        let (worn, mut worlds) = (pose.worlds(self.scene), vec![Mat4::identity(); self.scene.nodes.len()]);
        for &id in &self.scene.order {
            let node = &self.scene.nodes[id];
            let above = node.parent.map_or_else(Mat4::identity, |parent| worlds[parent]);
            if let Some(((leader, offset), from_world)) =
                self.leaders.get(&id).and_then(|led| Some((led, invert(&above)?)))
            {
                // Scale has no track, so the node's own is taken out first; it may be a mirror.
                let local = from_world * worn[*leader] * offset;
                let unscaled = local.prepend_nonuniform_scaling(&node.transform.scale.map(f64::signum));
                pose.transforms
                    .insert(id, Transform { scale: node.transform.scale, ..Transform::from_matrix(&unscaled) });
            }
            worlds[id] = above * pose.transforms.get(&id).map_or(node.local, Transform::matrix);
        }
        self.leaders.keys().map(|&node| *pose.transform_mut(self.scene, node)).collect()
    }
}

/// For each joint of `own` that is a copy of a moving joint of the wearer, that joint's node and its place in it.
fn copies(
    wearer: &Target,
    joints: &[Vec3],
    own: &Target,
    size: f64,
    is_body: bool,
    moves: impl Fn(NodeId) -> bool,
) -> Vec<Option<(NodeId, Mat4)>> {
    let (scene, theirs) = (&wearer.character.scene, &wearer.character.skeleton);
    let copy = |(joint, counterpart): (usize, Counterpart)| {
        let (copy, at) = (&own.character.skeleton.joints[joint], own.stored_joint(joint));
        let namesake = if let Counterpart::Same(namesake) = counterpart { Some(namesake.index()) } else { None };
        let in_stored_pose = namesake.filter(|&other| (joints[other] - at).norm() < NAMED_COPY * size);
        // The wearer may be saved in a pose, and a garment at rest.
        let is_bound_alike =
            |&other: &usize| (theirs.joints[other].position() - copy.position()).norm() < UNNAMED_COPY * size;
        let in_bind_pose = namesake.filter(|_| !is_body && in_stored_pose.is_none()).filter(is_bound_alike);
        let (other, from, to) = match (in_bind_pose, in_stored_pose) {
            (Some(other), _) => (other, theirs.joints[other].bind, copy.bind),
            (None, found) => {
                let is_there =
                    |&other: &usize| wearer.is_needed[other] && (joints[other] - at).norm() < UNNAMED_COPY * size;
                let other = found.or_else(|| (0..joints.len()).rfind(is_there))?;
                (other, scene.nodes[theirs.node(other)].world, scene.nodes[copy.node].world)
            }
        };
        Some((theirs.node(other), invert(&from)? * to)).filter(|(node, _)| moves(*node))
    };
    match_by_name(&own.character.skeleton, theirs).into_iter().enumerate().map(copy).collect()
}

/// The distance from a point to the wearer's skin, and the joint that has the most weight there.
fn nearest_skin(wearer: &Target, point: &Vec3) -> Option<(f64, usize)> {
    let vertices = (0..wearer.stored.len()).step_by(wearer.stored.len().div_ceil(WEARER_SAMPLES).max(1));
    let distances = vertices.map(|vertex| ((wearer.stored[vertex] - point).norm(), vertex));
    let (distance, vertex) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let heaviest = wearer.character.weights.row(vertex).iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?;
    Some((distance, heaviest.joint.index()))
}
