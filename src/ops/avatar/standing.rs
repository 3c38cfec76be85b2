//! Stands a mapped humanoid as VRM wants it: in a T-pose on the origin, in metres, and with no scale in any node.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::ops::RangeInclusive;

use nalgebra::Matrix3;

use super::reframing::Reframing;
use super::skins::{PosedMeshes, bake_meshes};
use super::subject::Subject;
use crate::animation::sampling::sample_clip;
use crate::math::{Aabb, Mat4, Quat, Vec3, apply, invert, linear_part, median, origin_of};
use crate::model::{Character, Clip, HumanMap, NodeId, Scene, heaviest};
use crate::rigging::avatar::hierarchy::{Anatomy, Hierarchy};
use crate::rigging::avatar::sticks::{axes_of, stick_figure};
use crate::rigging::stance::{Stick, StickFigure, avatar_motions};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// In metres: from an ant to a kaiju.
const HEIGHTS: RangeInclusive<f64> = 0.001..=1000.0;
/// In metres: from a mascot to a giant. A model of any other size was made in other units.
const LIKELY_HEIGHTS: RangeInclusive<f64> = 0.4..=3.0;
/// A model that has one of these heights in centimetres or millimetres is taken to be in those.
const HUMAN_HEIGHTS: RangeInclusive<f64> = 1.0..=2.2;
/// In metres, for want of a better guess.
const USUAL_HEIGHT: f64 = 1.6;
/// Hips within this share of the height of the vertical axis stand on it.
const CENTRED: f64 = 0.03;
/// A hem may reach below the soles by this share of the height, and is on the floor then. A tail that is lower is not.
const HEM: f64 = 0.06;
/// So many moments of each clip show where its floor is.
const FLOOR_SAMPLES: u32 = 8;

/// How an avatar is to stand.
pub struct Standing {
    pub size: Size,
    /// Whether it keeps its pose and its place, as a VRM does.
    pub keeps_pose: bool,
    /// The rotations in the world that some humanoid bones must have.
    pub axes: HashMap<String, Quat>,
}

#[derive(Clone, Copy)]
pub enum Size {
    /// As it is, unless no person is of that size.
    Likely,
    Unchanged,
    Metres(f64),
}

/// Refuses a height in metres that no character is meant to have.
pub fn check_height(height: f64) -> Checked<()> {
    let fix = format!("give metres, from {} to {}", HEIGHTS.start(), HEIGHTS.end());
    if HEIGHTS.contains(&height) { Ok(()) } else { Err(Fault::of(Setting("height"), format!("is {height}"), fix)) }
}

pub struct Stood {
    pub height: f64,
    pub moved_joints: Vec<String>,
    /// The middle of what the head moves, in the head's space.
    pub head_middle: Option<Vec3>,
    pub warnings: Vec<Warning>,
}

pub fn stand(character: &mut Character, subject: &Subject, standing: &Standing) -> Checked<Stood> {
    let (scene, map, clips) = (&*subject.layout.scene, character.human_map(), character.clips()?);
    let mut start = Start::new(subject, &map)?;
    let at: Vec<Vec3> = start.worlds.iter().map(origin_of).collect();
    let (figure, namesakes) = (stick_figure(&map, scene, &at), namesakes(subject));
    let anatomy = Anatomy { scene, map: &map, figure: &figure, at: &at, flesh: &start.flesh, namesakes: &namesakes };
    let hierarchy = Hierarchy::repaired(&anatomy);
    start.follow(scene, &hierarchy);

    let of_bones = avatar_motions(&figure);
    let motion =
        |bone: &Option<usize>| bone.filter(|_| !standing.keeps_pose).map_or(Mat4::identity(), |bone| of_bones[bone]);
    let motions: Vec<Mat4> = hierarchy.bones.iter().map(motion).collect();
    let meshes = PosedMeshes::new(subject, &start.worlds, &motions)?;
    let [floor, top] = extent(subject, &meshes.points, &hierarchy, &figure)?;
    let (scale, guess) = scale_for(top - floor, standing.size);

    let seat = middle(&map, "UpperLeg", |node| at[node]);
    let aside = |offset: f64| if offset.abs() < CENTRED * (top - floor) { 0.0 } else { offset };
    let ground = Vec3::new(aside(seat.x), floor, aside(seat.z));
    let ankle = middle(&map, "Foot", |node| apply(&motions[node], &at[node])).y - floor;
    let is_zero = character.is_vrm_zero();
    let sized = Mat4::from_scaled_axis(Vec3::y() * if is_zero { PI } else { 0.0 }) * Mat4::new_scaling(scale);
    let from = |origin: Vec3| if standing.keeps_pose { sized } else { sized * Mat4::new_translation(&-origin) };
    let placing = from(ground);
    let stage = from(ground_of_clips(scene, &clips, &map, &start.stage, seat - ground, ankle)) * start.stage;

    let world = |node: NodeId| match start.is_of_skeleton[node] {
        true => placing * motions[node] * start.worlds[node],
        false => stage * scene.nodes[node].world,
    };
    let worlds: Vec<Mat4> = scene.ids().map(world).collect();
    let prescribed = |node: NodeId| standing.axes.get(character.nodes[node].humanoid.as_ref()?).copied();
    let axes = |node: NodeId| if is_zero { Some(Quat::identity()) } else { prescribed(node) };
    let reframing = Reframing::new(scene, hierarchy, &worlds, stage, &axes);
    bake_meshes(character, subject, &meshes, &placing, &worlds, &reframing)?;
    let moved_joints = reframing.apply(character, scene, &clips)?;
    let head_middle = map.get("head").and_then(|head| {
        Some(apply(&(invert(&reframing.rests[head])? * placing * motions[head]), &start.flesh[head]?))
    });
    let warnings = guess.into_iter().chain(left_behind(subject, &reframing.hierarchy)).collect();
    Ok(Stood { height: (top - floor) * scale, moved_joints, head_middle, warnings })
}

/// The bind pose in the body's axes, at the size that the scene shows. Each list has an entry for every node.
struct Start {
    worlds: Vec<Mat4>,
    flesh: Vec<Option<Vec3>>,
    /// Whether it is a joint of the body's skeleton.
    is_joint: Vec<bool>,
    /// Whether it is one, or hangs from one.
    is_of_skeleton: Vec<bool>,
    /// Turns the scene's world, in which the clips play, to the body's axes.
    stage: Mat4,
}

impl Start {
    fn new(subject: &Subject, map: &HumanMap<NodeId>) -> Checked<Self> {
        let (scene, joints) = (&*subject.layout.scene, &subject.skeleton().joints);
        let mut binds = vec![None; scene.nodes.len()];
        joints.iter().for_each(|joint| binds[joint.node] = Some(joint.bind));
        let mut worlds: Vec<Mat4> = scene.nodes.iter().map(|node| node.world).collect();
        for &id in &scene.order {
            let (node, bind) = (&scene.nodes[id], binds[id]);
            worlds[id] = bind.or(node.parent.map(|parent| worlds[parent] * node.local)).unwrap_or(node.world);
        }
        let collapsed = || Fault::new("", "the joints of its limbs fall together", "look for a scale of zero");
        let bound = axes_of(map, |node| origin_of(&worlds[node])).ok_or_else(collapsed)?;
        // A file may bind it lying down, and stand it up in a joint.
        let stands = |axes: &Matrix3<f64>| axes.column(1) == Vec3::y();
        let shown =
            axes_of(map, |node| origin_of(&scene.nodes[node].world)).filter(|own| stands(own) && !stands(&bound));
        let size = |hips: NodeId| linear_part(&scene.nodes[hips].world).norm() / linear_part(&worlds[hips]).norm();
        let size = map.get("hips").map(size).filter(|size| size.is_normal()).unwrap_or(1.0);
        let to_body = (bound.transpose() * size).to_homogeneous();
        let mut flesh = vec![None; scene.nodes.len()];
        for (joint, middle) in joints.iter().zip(&subject.flesh) {
            flesh[joint.node] = middle.map(|middle| apply(&to_body, &middle));
        }
        let is_joint: Vec<bool> = binds.iter().map(Option::is_some).collect();
        Ok(Self {
            worlds: worlds.iter().map(|world| to_body * world).collect(),
            flesh,
            is_of_skeleton: is_joint.clone(),
            is_joint,
            stage: shown.unwrap_or(bound).transpose().to_homogeneous(),
        })
    }

    /// Has all that is no joint of the body's skeleton keep its stored place beside its new parent.
    fn follow(&mut self, scene: &Scene, hierarchy: &Hierarchy) {
        for &id in hierarchy.order.iter().filter(|&&id| !self.is_joint[id]) {
            let (node, parent) = (&scene.nodes[id], hierarchy.parents[id].filter(|&own| self.is_of_skeleton[own]));
            self.is_of_skeleton[id] = parent.is_some();
            self.worlds[id] = match parent {
                Some(parent) if node.parent == Some(parent) => self.worlds[parent] * node.local,
                Some(parent) => {
                    self.worlds[parent] * invert(&scene.nodes[parent].world).unwrap_or_default() * node.world
                }
                None => self.stage * node.world,
            };
        }
    }
}

/// For each joint of another skeleton, the body's joint of its name.
fn namesakes(subject: &Subject) -> Vec<Option<NodeId>> {
    let by_name: HashMap<&String, NodeId> = subject.skeleton().joints.iter().map(|own| (&own.name, own.node)).collect();
    let (nodes, others) = (&subject.layout.scene.nodes, &subject.view.skeleton.joints[subject.skeleton().len()..]);
    let near = Aabb::around(&Vec::from_iter(by_name.values().map(|&own| origin_of(&nodes[own].world))));
    let mut namesakes = vec![None; nodes.len()];
    for joint in others
        .iter()
        .filter(|joint| near.grown(CENTRED * near.diagonal()).contains(&origin_of(&nodes[joint.node].world)))
    {
        namesakes[joint.node] = by_name.get(&joint.name).copied();
    }
    namesakes
}

fn middle(map: &HumanMap<NodeId>, part: &str, at: impl Fn(NodeId) -> Vec3) -> Vec3 {
    map.iter().filter(|(bone, _)| bone.part == part).map(|(_, node)| at(node)).sum::<Vec3>() / 2.0
}

/// The floor and the top of the posed points. What the arms hold does not count, nor what no joint moves.
fn extent(subject: &Subject, points: &[Vec3], hierarchy: &Hierarchy, figure: &StickFigure) -> Checked<[f64; 2]> {
    let (view, stick) = (&subject.view, |node: NodeId| hierarchy.bones[node].map(|bone| &figure.joints[bone]));
    let is_leg = |stick: &Stick| ["UpperLeg", "LowerLeg", "Foot", "Toes"].contains(&stick.part.as_str());
    let span = |counts: Vec<bool>| {
        let is_counted = |&vertex: &usize| heaviest(view.weights.row(vertex)).is_some_and(|top| counts[top.joint]);
        let heights = (0..points.len()).filter(is_counted).map(|vertex| points[vertex].y);
        heights.fold([f64::MAX, f64::MIN], |[floor, top], y| [floor.min(y), top.max(y)])
    };
    let is_of_body = |(joint, node)| {
        stick(node).map_or(joint < subject.skeleton().len(), |stick| stick.side.is_none() || is_leg(stick))
    };
    let [lowest, top] = span(view.skeleton.nodes().enumerate().map(is_of_body).collect());
    let [soles, _] = span(view.skeleton.nodes().map(|node| stick(node).is_some_and(is_leg)).collect());
    let ankles =
        figure.joints.iter().filter(|own| own.part == "Foot").map(|own| own.position.y).fold(f64::MIN, f64::max);
    let stands_on_soles = soles <= ankles && soles - lowest > HEM * (top - lowest);
    let bodiless = || Fault::new("", "no mesh follows its trunk or its legs", "give a file with the whole character");
    (top > lowest).then_some([if stands_on_soles { soles } else { lowest }, top]).ok_or_else(bodiless)
}

/// The factor that gives metres, and a warning if it is a guess.
fn scale_for(height: f64, size: Size) -> (f64, Option<Warning>) {
    let scale = match size {
        Size::Metres(wanted) => return (wanted / height, None),
        Size::Likely if !LIKELY_HEIGHTS.contains(&height) => [0.01, 0.001]
            .into_iter()
            .find(|unit| HUMAN_HEIGHTS.contains(&(height * unit)))
            .unwrap_or(USUAL_HEIGHT / height),
        Size::Likely | Size::Unchanged => return (1.0, None),
    };
    let message = format!(
        "it was {height:.2} units tall, and VRM is in metres, so it is {:.2} m now; {} gives it another size",
        height * scale,
        Setting("height")
    );
    (scale, Some(WarningKind::Replaced.saying(message)))
}

/// The point of the stage that becomes the origin. Clips play either around the origin or around the stored pose, and
/// each axis takes what they are nearer to. At rest the seat is at `seat`, and the ankles are `ankle` above the floor.
fn ground_of_clips(
    scene: &Scene,
    clips: &[Clip],
    map: &HumanMap<NodeId>,
    stage: &Mat4,
    seat: Vec3,
    ankle: f64,
) -> Vec3 {
    let ground = |worlds: &[Mat4]| {
        let at = |node: NodeId| apply(stage, &origin_of(&worlds[node]));
        let feet = map.iter().filter(|(bone, _)| bone.part == "Foot").map(|(_, node)| at(node).y);
        let below = middle(map, "UpperLeg", at) - seat;
        Vec3::new(below.x, feet.fold(f64::MAX, f64::min) - ankle, below.z)
    };
    let stored = ground(&Vec::from_iter(scene.nodes.iter().map(|node| node.world)));
    let of_clip = |clip: &Clip| {
        let time = |step: u32| clip.duration() * f64::from(step) / f64::from(FLOOR_SAMPLES);
        let moments = (0..FLOOR_SAMPLES).map(|step| ground(&sample_clip(clip, scene, time(step)).worlds(scene)));
        moments.reduce(|first, later| Vec3::new(first.x, first.y.min(later.y), first.z))
    };
    let grounds: Vec<Vec3> = clips.iter().filter_map(of_clip).collect();
    Vec3::from_fn(|axis, _| match median(grounds.iter().map(|own| own[axis]).collect()) {
        Some(played) if played.abs() <= (played - stored[axis]).abs() => 0.0,
        _ => stored[axis],
    })
}

/// Names the meshes that no humanoid bone moves.
fn left_behind(subject: &Subject, hierarchy: &Hierarchy) -> Option<Warning> {
    let (view, geometry) = (&subject.view, &subject.view.geometry);
    let follows = |vertex| {
        view.weights.row(vertex).iter().any(|own| hierarchy.bones[view.skeleton.node(own.joint.index())].is_some())
    };
    let meshes = geometry.instances.iter().zip(&geometry.mesh.submeshes);
    let still = meshes.filter(|(own, mesh)| hierarchy.bones[own.node].is_none() && !mesh.vertices.clone().any(follows));
    let names: Vec<String> = still.filter(|(own, _)| own.scene.is_some()).map(|(own, _)| own.name.clone()).collect();
    WarningKind::DoubtfulSkeleton.listing("these meshes follow no humanoid bone, and stay behind when it moves", &names)
}
