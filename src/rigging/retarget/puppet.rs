//! The target's driven joints as a tree of their own, in which a loose foot hangs from its shin.

use super::figure::{Figure, rotation_of};
use super::matching::{Copied, Drive, Link, Matching};
use super::take::Frame;
use crate::math::{Quat, Segment, Vec3, origin_of, slerp, swing};
use crate::model::Scene;

/// A driven joint.
pub struct PuppetPart {
    pub joint: usize,
    pub drive: Drive,
    /// The part that carries it, which comes earlier, and the way from there at rest.
    pub carrier: Option<usize>,
    pub offset: Vec3,
    /// Whether the hierarchy does not take it along, so that it needs translation keys.
    pub is_loose: bool,
}

/// The frames of a puppet have one turn and one position for each part.
pub struct Puppet {
    pub parts: Vec<PuppetPart>,
    /// For each joint, its own part, and the nearest part at or above it in the hierarchy.
    pub part_of: Vec<Option<usize>>,
    pub owner_of: Vec<Option<usize>>,
    /// From the world to the axes in which it moves.
    pub stage: Quat,
    /// For each joint, its position in the stored pose, and the turn from that pose to the rest pose.
    pub stored: Vec<Vec3>,
    pub to_rest: Vec<Quat>,
}

impl Puppet {
    /// `is_needed` tells the joints that something visible follows.
    pub fn new(matching: &Matching, scene: &Scene, is_needed: &[bool]) -> Self {
        let (figure, skeleton) = (matching.target, &matching.target.skeleton);
        let stage = figure.stage(scene);
        let worlds = skeleton.nodes().map(|node| &scene.nodes[node].world);
        let to_rest =
            worlds.clone().zip(&figure.rotations).map(|(world, rest)| rest * (stage * rotation_of(world)).inverse());
        let mut puppet = Self {
            parts: Vec::new(),
            part_of: vec![None; skeleton.len()],
            owner_of: Vec::new(),
            stage,
            to_rest: to_rest.collect(),
            stored: worlds.map(|world| stage * origin_of(world)).collect(),
        };
        let links = with_orphans(figure, matching.links.clone(), is_needed);
        let driven_above = driven_above(figure, &links);
        let mut carried = vec![Vec::new(); skeleton.len()];
        let mut pending = Vec::new();
        for (joint, link) in links.iter().enumerate().filter_map(|(joint, link)| Some((joint, link.as_ref()?))) {
            // The hierarchy may put another driven joint in between, such as a neck above a clavicle.
            let holder =
                driven_above[joint].filter(|up| link.above.is_some_and(|above| skeleton.subtree(above).contains(up)));
            holder.or(link.above).map_or(&mut pending, |carrier| &mut carried[carrier]).push((
                joint,
                holder.or(link.above),
                link,
            ));
        }
        while let Some((joint, carrier, link)) = pending.pop() {
            let is_loose = carrier.is_none() || carrier != driven_above[joint];
            let offset = match carrier {
                Some(carrier) if is_loose => figure.rest[joint] - figure.rest[carrier],
                Some(carrier) => puppet.to_rest[carrier] * (puppet.stored[joint] - puppet.stored[carrier]),
                None => puppet.stored[joint] - puppet.stored[figure.body.hips.unwrap_or(joint)],
            };
            let carrier = carrier.and_then(|carrier| puppet.part_of[carrier]);
            puppet.part_of[joint] = Some(puppet.parts.len());
            puppet.parts.push(PuppetPart { joint, drive: link.drive.clone(), carrier, offset, is_loose });
            pending.extend(carried[joint].drain(..).rev());
        }
        for joint in 0..skeleton.len() {
            puppet.owner_of.push(puppet.part_of[joint].or_else(|| puppet.owner_of[skeleton.parent(joint)?]));
        }
        puppet
    }

    /// The pose that a frame of the source asks for, with the hips at the origin.
    pub fn imitate(&self, source: &Frame) -> Frame {
        let turn = |part: &PuppetPart| {
            if let Drive::Copy(copied) = &part.drive { copy(copied, source) } else { Quat::identity() }
        };
        let mut frame = Frame {
            turns: self.parts.iter().map(turn).collect(),
            at: self.parts.iter().map(|part| part.offset).collect(),
        };
        self.complete(&mut frame);
        frame
    }

    /// Works out the other turns from the copied ones, and the other positions from the root's.
    pub fn complete(&self, frame: &mut Frame) {
        for (place, part) in self.parts.iter().enumerate() {
            let Some(carrier) = part.carrier else { continue };
            let turn_of = |joint: usize| frame.turns[self.part_of[joint].unwrap_or(carrier)];
            frame.turns[place] = match part.drive {
                Drive::Copy(_) => frame.turns[place],
                Drive::Follow => frame.turns[carrier],
                Drive::Roll { bone, other, axis, share } => {
                    turn_of(bone)
                        * Quat::from_scaled_axis(axis * share * roll(turn_of(bone).inverse() * turn_of(other), &axis))
                }
            };
            frame.at[place] = frame.at[carrier] + frame.turns[carrier] * part.offset;
        }
    }
}

fn copy(copied: &Copied, source: &Frame) -> Quat {
    let [first, second] = copied.between.map(|joint| &source.turns[joint]);
    let turn = if copied.share > 0.0 { slerp(first, second, copied.share) } else { *first } * copied.alignment;
    copied.aim.map_or(turn, |(bone, [from, to])| swing(&(turn * bone), &(source.at[to] - source.at[from])) * turn)
}

/// A rotation's angle about an axis. It fades out toward half a turn, where it would jump to the opposite.
fn roll(rotation: Quat, axis: &Vec3) -> f64 {
    let angle = 2.0 * (rotation.imag().dot(axis) * rotation.w.signum()).atan2(rotation.w.abs());
    angle * (4.0 * rotation.w.abs()).min(1.0)
}

/// For each joint, the nearest driven one above it in the hierarchy.
fn driven_above(figure: &Figure, links: &[Option<Link>]) -> Vec<Option<usize>> {
    let mut above = vec![None; links.len()];
    for joint in 0..links.len() {
        above[joint] =
            figure.skeleton.parent(joint).and_then(|up| if links[up].is_some() { Some(up) } else { above[up] });
    }
    above
}

/// Has each needed joint that nothing takes along follow the nearest bone, or the hips if it is above them.
fn with_orphans(figure: &Figure, mut links: Vec<Option<Link>>, is_needed: &[bool]) -> Vec<Option<Link>> {
    /// The search is over this many bones at most, so that it stays linear.
    const BONES: usize = 256;
    let bone = |(joint, link): (usize, &Option<Link>)| link.as_ref().map(|link| (joint, link.above.unwrap_or(joint)));
    let bones: Vec<(usize, usize)> = links.iter().enumerate().filter_map(bone).take(BONES).collect();
    let mut is_taken_along = vec![false; links.len()];
    for joint in 0..links.len() {
        is_taken_along[joint] =
            links[joint].is_some() || figure.skeleton.parent(joint).is_some_and(|up| is_taken_along[up]);
        if is_taken_along[joint] || !is_needed[joint] {
            continue;
        }
        let at = figure.rest[joint];
        let choices = bones.iter().flat_map(|&(end, start)| {
            let along = Segment::new(figure.rest[start], figure.rest[end]).distance_to(&at);
            // A joint that is on the orphan wins over the bone that ends there.
            [(0.9 * (figure.rest[end] - at).norm(), end), (along + 1e-3 * (figure.rest[start] - at).norm(), start)]
        });
        let nearest = choices.min_by(|a, b| a.0.total_cmp(&b.0)).map(|choice| choice.1);
        let above = figure.body.hips.filter(|hips| figure.skeleton.subtree(joint).contains(hips)).or(nearest);
        (links[joint], is_taken_along[joint]) = (Some(Link { above, drive: Drive::Follow }), true);
    }
    links
}
