//! Nodes, clips and test poses. The page plays a test pose as it does a clip: there and back.

use nalgebra::Matrix3;
use serde_json::{Value, json};

use super::packed;
use crate::animation::sampling::sample_track;
use crate::animation::test_poses::test_poses;
use crate::animation::trials::Trials;
use crate::math::{Mat4, Transform, invert};
use crate::model::{CharacterView, Clip, Instance, Interpolation, NodeId, Property, Track};

/// The page interpolates linearly, so each span of a spline is cut into this many.
const SPLINE_STEPS: usize = 8;
const TEST_POSE_TIMES: [f64; 3] = [0.0, 1.0, 2.0];

pub struct Poses<'a> {
    character: &'a CharacterView,
    /// Each node's place in the page's list, where parents come first.
    places: Vec<usize>,
    bind: Vec<Transform>,
}

impl<'a> Poses<'a> {
    pub fn new(character: &'a CharacterView) -> Self {
        let mut places = vec![0; character.scene.nodes.len()];
        character.scene.order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        Self { character, places, bind: local_transforms(character, &vec![Mat4::identity(); character.skeleton.len()]) }
    }

    pub fn place_of(&self, node: NodeId) -> usize {
        self.places[node]
    }

    pub fn node_data(&self) -> Value {
        let numbers = |transform: &Transform| -> Vec<f64> {
            let parts =
                [transform.translation.as_slice(), transform.rotation.coords.as_slice(), transform.scale.as_slice()];
            parts.concat()
        };
        let scene = &self.character.scene;
        let data = |&id: &NodeId| {
            let (parent, stored) =
                (scene.nodes[id].parent.map(|parent| self.place_of(parent)), &scene.nodes[id].transform);
            json!({"parent": parent, "stored": numbers(stored), "bind": numbers(&self.bind[id])})
        };
        scene.order.iter().map(data).collect()
    }

    pub fn clip_data(&self, clip: &Clip, is_test: bool) -> Value {
        let mut data = json!({"name": clip.name, "isTest": is_test, "duration": clip.duration()});
        data["tracks"] = clip.tracks.iter().map(|track| self.track_data(track)).collect();
        data
    }

    fn track_data(&self, track: &Track) -> Value {
        let property = match track.property {
            Property::Translation => "translation",
            Property::Rotation => "rotation",
            Property::Scale => "scale",
            Property::MorphWeights => "weights",
        };
        let resampled = (track.interpolation == Interpolation::CubicSpline).then(|| as_linear(track));
        let keys = resampled.as_ref().unwrap_or(track);
        json!({
            "node": self.place_of(track.node),
            "property": property,
            "isStepped": track.interpolation == Interpolation::Step,
            "times": packed::doubles(&keys.times),
            "values": packed::doubles(&keys.values),
        })
    }

    /// The rows of `upright` are the character's left, up and forward.
    pub fn test_clips(&self, upright: &Matrix3<f64>) -> Vec<Clip> {
        let character = self.character;
        let moves = |instance: &Instance| instance.has_weights() || instance.holder.is_some();
        if !character.geometry.instances.iter().any(moves) {
            return Vec::new();
        }
        let mut trials = Trials::new(&character.skeleton, character.positions(), &character.weights);
        test_poses(&mut trials, upright).map(|(name, moves)| self.test_clip(name, &moves)).into()
    }

    /// From the bind pose to each joint's move, and back.
    pub fn test_clip(&self, name: &str, moves: &[Mat4]) -> Clip {
        let posed = local_transforms(self.character, moves);
        let tracks = self.character.skeleton.nodes().flat_map(|node| {
            let keys = [self.bind[node], posed[node], self.bind[node]];
            let translations = keys.iter().flat_map(|key| <[f64; 3]>::from(key.translation)).collect();
            [
                Track::linear(node, Property::Translation, TEST_POSE_TIMES.to_vec(), translations),
                Track::of_rotations(node, TEST_POSE_TIMES.into_iter().zip(keys.map(|key| key.rotation))),
            ]
        });
        Clip { name: name.to_owned(), tracks: tracks.collect() }
    }
}

/// For each node, the transform that puts every joint where its move takes it from the bind pose.
fn local_transforms(character: &CharacterView, moves: &[Mat4]) -> Vec<Transform> {
    let scene = &character.scene;
    let mut wanted = vec![None; scene.nodes.len()];
    for (joint, motion) in character.skeleton.joints.iter().zip(moves) {
        wanted[joint.node] = Some(motion * joint.bind);
    }
    let mut locals: Vec<Transform> = scene.nodes.iter().map(|node| node.transform).collect();
    let mut worlds = vec![Mat4::identity(); scene.nodes.len()];
    for &node in &scene.order {
        let above = scene.nodes[node].parent.map_or(Mat4::identity(), |parent| worlds[parent]);
        if let Some((world, back)) = wanted[node].zip(invert(&above)) {
            locals[node] = Transform::from_matrix(&(back * world));
        }
        worlds[node] = above * locals[node].matrix();
    }
    locals
}

fn as_linear(spline: &Track) -> Track {
    let cut = |span: &[f64]| {
        let (start, length) = (span[0], span[1] - span[0]);
        (0..SPLINE_STEPS).map(move |step| start + length * step as f64 / SPLINE_STEPS as f64)
    };
    let times: Vec<f64> = spline.times.windows(2).flat_map(cut).chain(spline.times.last().copied()).collect();
    let values = times.iter().flat_map(|&time| sample_track(spline, time)).collect();
    Track::linear(spline.node, spline.property, times, values)
}
