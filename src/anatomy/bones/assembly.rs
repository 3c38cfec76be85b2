//! The skeleton as the solver sees it: the guessed roles and segments, with the user's rules applied.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::head::{joints_beside_skull, joints_in_head};
use super::overrides::{JointRules, overrule};
use super::regions::Regions;
use super::segments::Shaper;
use super::sockets::{Host, Socket, hosts, sockets};
use crate::anatomy::mirror::Mirror;
use crate::anatomy::roles::{Drift, Role, Verdict, assign_roles};
use crate::anatomy::sides::ROUGHLY;
use crate::anatomy::survey::{Enclosure, Survey};
use crate::anatomy::tree_distance::TreeDistance;
use crate::math::{BoxTree, Segment, Vec3};
use crate::model::{CharacterView, Frame, JointId, Skeleton, Surface};
use crate::support::setting::Setting;

/// A twist joint within this share of its limb's length stands at its start.
const LIMB_START: f64 = 0.1;

/// A joint as the solver sees it, in the unit frame.
#[derive(Debug, Clone)]
pub struct Bone {
    pub role: Role,
    pub reason: Cow<'static, str>,
    /// Whether it takes no weight, but might as well.
    pub is_close_call: bool,
    pub head: Vec3,
    /// The main one first. Joints that take no weight, and eyes, have none.
    pub segments: Vec<Segment>,
    /// The surface around the main segment.
    pub enclosure: Enclosure,
    /// The islands that it moves alone and whole.
    pub eyeball: Vec<usize>,
    /// For a skull, the joint of its jaw.
    pub jaw: Option<usize>,
    /// From the joint to the nearest surface, or zero if it is inside the mesh.
    pub outside_by: f64,
}

pub struct Bones {
    pub bones: Vec<Bone>,
    /// Every segment with its joint.
    pub segments: Vec<(usize, Segment)>,
    pub tree: BoxTree,
    pub regions: Regions,
    /// For each joint, whether it is the head's or a part of the face.
    pub is_in_head: Vec<bool>,
    /// The jaw and the joints below it; empty if there is none.
    pub jaw: Range<usize>,
    /// For each joint, whether it belongs to an ear, a lid or another feature at one side of the skull.
    pub is_beside_skull: Vec<bool>,
    /// For each joint, the socket at which its bone leaves the trunk or the skull.
    pub sockets: Vec<Option<Socket>>,
    /// For each joint, which of those two it is a part of.
    pub hosts: Vec<Option<Host>>,
    /// `None` unless the skeleton is about symmetric.
    pub mirror: Option<Mirror>,
    /// For each joint, whether it would deform without the user's rules.
    pub is_guessed_deforming: Vec<bool>,
    /// Among the joints that take weight. A helper in between may hide that two bones are neighbours.
    pub tree_distance: TreeDistance,
}

impl Bones {
    /// The character's clips, where it has any, help to tell helpers from bones.
    pub fn new(character: &CharacterView, surface: &Surface, frame: Frame, rules: &JointRules) -> Self {
        let skeleton = &character.skeleton;
        let survey = Survey::new(skeleton, surface, skeleton.heads_in(frame));
        let guessed = assign_roles(&survey, &Drift::new(character, frame));
        let verdicts = overrule(guessed.clone(), rules, &character.weights);
        let regions = Regions::new(skeleton, survey.body.clone(), |joint| verdicts[joint].role == Role::Deform);
        let shaper = Shaper::new(&survey, &guessed, &regions, frame);
        let (mut segments, enclosures): (Vec<Vec<Segment>>, Vec<Enclosure>) =
            (0..skeleton.len()).into_par_iter().map(|joint| shaper.shape(joint)).unzip();
        let jaw_of = |joint: usize| {
            let (jaw, _) = shaper.skull.as_ref().filter(|skull| skull.joint == joint)?.jaw?;
            (verdicts[jaw].role == Role::Deform).then_some(jaw)
        };
        let jaws: Vec<_> = (0..skeleton.len()).map(jaw_of).collect();
        let is_in_head = joints_in_head(&survey, &guessed, &regions);
        let is_beside_skull = joints_beside_skull(&survey, &regions, &is_in_head);
        share_limbs(&survey, &verdicts, &mut segments);
        hand_over_segments(skeleton, &guessed, &verdicts, &mut segments);

        let all: Vec<(usize, Segment)> = (segments.iter().enumerate())
            .flat_map(|(joint, own)| own.iter().map(move |&segment| (joint, segment)))
            .collect();
        let bone = |(joint, ((verdict, segments), enclosure)): (usize, ((Verdict, _), _))| Bone {
            role: verdict.role,
            reason: verdict.reason,
            is_close_call: verdict.is_close_call,
            head: survey.heads[joint],
            segments,
            enclosure,
            eyeball: verdict.eyeball,
            jaw: jaws[joint],
            outside_by: if survey.at_head[joint].is_inside() { 0.0 } else { survey.gaps[joint] },
        };
        let parents =
            (0..skeleton.len()).map(|joint| skeleton.parent(joint).filter(|&parent| guessed[parent].role.deforms()));
        Self {
            sockets: sockets(&survey, &regions),
            hosts: hosts(&regions, skeleton.len()),
            jaw: jaws.iter().flatten().next().map_or(0..0, |&jaw| skeleton.subtree(jaw)),
            mirror: Mirror::find(skeleton, &survey.body, &survey.heads, ROUGHLY),
            is_in_head,
            is_beside_skull,
            is_guessed_deforming: guessed.iter().map(|verdict| verdict.role.deforms()).collect(),
            regions,
            tree_distance: TreeDistance::new(parents.collect(), &survey.heads),
            bones: verdicts.into_iter().zip(segments).zip(enclosures).enumerate().map(bone).collect(),
            tree: BoxTree::new(all.iter().map(|(_, segment)| segment.bounds())),
            segments: all,
        }
    }

    /// Records that all the weight goes to the first joint, whatever the roles were.
    pub fn leave_to_first_joint(&mut self) {
        for (joint, bone) in self.bones.iter_mut().enumerate() {
            let (role, share) = if joint == 0 { (Role::Deform, "all the") } else { (Role::Excluded, "no") };
            (bone.role, bone.reason) = (role, format!("{} empty gives it {share} weight", Setting("method")).into());
        }
    }

    /// Whether the point lies across the mirror plane from a bone that has a counterpart on the point's side.
    pub fn is_across(&self, joint: usize, bone: &Segment, point: &Vec3) -> bool {
        self.mirror.as_ref().is_some_and(|mirror| {
            let is_paired = |other: JointId| other.index() != joint && !self.bones[other].segments.is_empty();
            mirror.counterparts[joint].is_some_and(is_paired)
                && [bone.from, bone.to].iter().all(|end| mirror.height(end) * mirror.height(point) < 0.0)
        })
    }

    /// The joint of the nearest segment, and its distance.
    pub fn nearest(&self, point: &Vec3) -> (usize, f64) {
        let found = self.tree.nearest(point, f64::INFINITY, |item| self.segments[item].1.distance_to(point));
        found.map_or((self.segments.first().map_or(0, |first| first.0), f64::MAX), |(item, distance)| {
            (self.segments[item].0, distance)
        })
    }
}

/// Takes the segments from the joints that do not radiate. Those of a bone that the user rules out go to the nearest
/// bone above it.
fn hand_over_segments(skeleton: &Skeleton, guessed: &[Verdict], verdicts: &[Verdict], segments: &mut [Vec<Segment>]) {
    let mut substitutes: Vec<Option<usize>> = Vec::new();
    for (joint, verdict) in verdicts.iter().enumerate() {
        if matches!(verdict.role, Role::Deform | Role::Twist) {
            substitutes.push(Some(joint));
            continue;
        }
        substitutes.push(skeleton.parent(joint).and_then(|parent| substitutes[parent]));
        let own = std::mem::take(&mut segments[joint]);
        if let Some(substitute) = substitutes[joint].filter(|_| guessed[joint].role == Role::Deform) {
            segments[substitute].extend(own);
        }
    }
}

/// Cuts a limb into equal lengths for its own joint and its twist joints, in their order along it.
fn share_limbs(survey: &Survey, verdicts: &[Verdict], segments: &mut [Vec<Segment>]) {
    let mut twists: Vec<(usize, usize)> =
        verdicts.iter().enumerate().filter_map(|(joint, verdict)| Some((verdict.limb?, joint))).collect();
    twists.sort_unstable();
    for group in twists.chunk_by(|a, b| a.0 == b.0) {
        let limb = group[0].0;
        let whole = segments[limb][0];
        let mut owners: Vec<(f64, usize)> =
            group.iter().map(|&(_, joint)| (whole.fraction_of(&survey.heads[joint]), joint)).collect();
        // A twist joint at the shoulder holds the skin still there, and the limb's own joint takes the far end.
        let limb_place = if owners.iter().any(|owner| owner.0 < LIMB_START) { 2.0 } else { -1.0 };
        owners.extend(verdicts[limb].role.deforms().then_some((limb_place, limb)));
        owners.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (k, &(_, joint)) in owners.iter().enumerate() {
            let share =
                Segment::new(whole.at(k as f64 / owners.len() as f64), whole.at((k + 1) as f64 / owners.len() as f64));
            segments[joint] = vec![share];
        }
    }
}
