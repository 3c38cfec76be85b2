//! The swing of springs during a clip, as keys.

use super::simulation::Simulation;
use crate::animation::reduction::rotation_track;
use crate::animation::sampling::sample_clip;
use crate::math::{Mat4, Quat, Transform, Vec3, invert};
use crate::model::{Clip, NodeId, Property, Scene, Spring, Track};

/// Drag is per step, so springs move as they do at run time only at the usual frame rate.
const RATE: f64 = 60.0;
/// The steps that springs get to settle, or to fall into a loop's rhythm.
const WARM_UP: usize = 180;
/// Half an hour. A longer clip takes longer steps.
const MOST_STEPS: f64 = 108_000.0;
/// How far the keys may stray from the simulation, in radians.
const TOLERANCE: f64 = 0.004;
/// A clip loops if every node ends within this many radians of its start, but for the travel of the whole.
const LOOPS: f64 = 0.03;

/// A rotation track for each joint that swings. If the clip loops, so do they.
pub fn spring_tracks(scene: &Scene, springs: &[Spring], swings_last: bool, clip: &Clip) -> Vec<Track> {
    let (duration, driving) = (clip.duration(), driving_tracks(scene, springs, clip));
    if driving.tracks.is_empty() || duration <= 0.0 {
        return Vec::new();
    }
    let steps = (duration * RATE).round().clamp(1.0, MOST_STEPS) as usize;
    let times: Vec<f64> = (0..=steps).map(|step| duration * step as f64 / steps as f64).collect();
    let (pose, seconds) = (|time: f64| sample_clip(&driving, scene, time), duration / steps as f64);
    let way_back = way_back(scene, springs, &driving, duration);
    // A loop warms up on the steps before its end, and another clip on its first pose.
    let step_before_start = |left: usize| if way_back.is_some() { steps - left % steps } else { 0 };
    let mut simulation = Simulation::new(scene, springs, swings_last, &pose(times[step_before_start(WARM_UP) % steps]));
    for step in (0..WARM_UP).rev().map(step_before_start) {
        simulation.step(&pose(times[step]), seconds);
        way_back.iter().filter(|_| step == steps).for_each(|way_back| simulation.carry(way_back));
    }
    let mut samples: Vec<(NodeId, Vec<Quat>)> = simulation.rotations().map(|(node, own)| (node, vec![own])).collect();
    for &time in &times[1..] {
        simulation.step(&pose(time), seconds);
        samples.iter_mut().zip(simulation.rotations()).for_each(|(own, (_, rotation))| own.1.push(rotation));
    }
    let track = |(node, mut rotations): (NodeId, Vec<Quat>)| {
        if way_back.is_some() {
            // What has not quite come round is made up over the whole cycle.
            let gap = (rotations[0] * rotations[steps].inverse()).scaled_axis();
            let closed = |(own, time): (&mut Quat, &f64)| *own = Quat::from_scaled_axis(gap * (time / duration)) * *own;
            rotations.iter_mut().zip(&times).for_each(closed);
        }
        rotation_track(node, &times, &rotations, TOLERANCE)
    };
    samples.into_iter().map(track).collect()
}

/// The tracks that move a spring or a collider from above.
fn driving_tracks(scene: &Scene, springs: &[Spring], clip: &Clip) -> Clip {
    let mut drives = vec![false; scene.nodes.len()];
    for spring in springs {
        let above = spring.joints.iter().filter_map(|joint| scene.nodes[joint.node].parent);
        let others = spring.colliders.iter().map(|collider| collider.node).chain(spring.centre);
        above.map(NodeId::index).chain(others).for_each(|node| drives[node] = true);
    }
    for &node in scene.order.iter().rev() {
        scene.nodes[node].parent.into_iter().for_each(|parent| drives[parent] |= drives[node]);
    }
    let matters = |track: &&Track| match track.property {
        Property::MorphWeights => false,
        Property::Rotation if scene.nodes[track.node].is_spring => false,
        _ => drives[track.node],
    };
    Clip { name: String::new(), tracks: clip.tracks.iter().filter(matters).cloned().collect() }
}

/// If the clip loops, the motion that takes the body from where it ends to where it starts.
fn way_back(scene: &Scene, springs: &[Spring], clip: &Clip, duration: f64) -> Option<Mat4> {
    let [start, end] = [0.0, duration].map(|time| sample_clip(clip, scene, time).worlds(scene));
    let tops = springs.iter().filter_map(|spring| scene.nodes[spring.joints.first()?.node].parent).map(NodeId::index);
    let nodes = tops.chain(springs.iter().flat_map(|spring| &spring.colliders).map(|collider| collider.node));
    let motions: Vec<Mat4> = nodes.map(|node| Some(start[node] * invert(&end[node])?)).collect::<Option<_>>()?;
    let (first, turn) = (*motions.first()?, |motion: &Mat4| Transform::from_matrix(motion).rotation);
    let stays_upright = (turn(&first) * Vec3::y()).y > LOOPS.cos();
    (stays_upright && motions.iter().all(|motion| turn(motion).angle_to(&turn(&first)) < LOOPS)).then_some(first)
}
