//! Stands up a body that was modelled in a pose.

use super::curves::{pitch, yaw};
use crate::anatomy::body::{BodyPlan, LimbChain, LimbKind};
use crate::math::{Quat, Vec3, angle_about, direction, ramp, slerp, swing};
use crate::rigging::retarget::alignment::from_t_pose;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::ik_limb::IkLimb;
use crate::rigging::retarget::mirroring::{reflected, reflected_turn};
use crate::rigging::retarget::posture::stoop;
use crate::rigging::retarget::puppet::Puppet;
use crate::rigging::retarget::take::{Frame, level};

/// A person's foot is turned out or in by at most this many radians (14°).
const SPLAY: f64 = 0.25;
/// A foot whose toes point up by more than this many radians (20°) is not on the floor.
const TOES_UP: f64 = 0.35;
/// A leg is folded if it spans less than this share of its length.
const FOLDED: f64 = 0.62;
/// A leg that does not stand is opened to this share.
const OPENED: f64 = 0.92;
/// A leg that leans by more than this many radians (35°) does not stand.
const LEANS: f64 = 0.6;
/// Two legs are posed differently if some bones of theirs differ by more than this many radians (17°).
const UNEVEN: f64 = 0.3;
/// A leg sprawls if a joint of it is farther to the side of its hip than this share of its length.
pub const SPRAWL: f64 = 0.4;
/// One end of a body is off the floor if its soles are higher than the other's by this share of a leg.
const REARS: f64 = 0.15;
/// A bone of the trunk is turned aside if it points more than this many radians (9°) out of the body's middle.
const ASIDE: f64 = 0.15;

/// The rest pose with the hips at the origin. A humanoid stands straight in a T-pose.
pub fn upright(figure: &Figure, puppet: &Puppet) -> Frame {
    let mut to_rest = vec![None; figure.skeleton.len()];
    if figure.body.plan == BodyPlan::Humanoid {
        to_rest = stoop(figure);
        for limb in figure.body.limbs().filter(|limb| matches!(limb.kind, LimbKind::Arm | LimbKind::Leg)) {
            let [upper, lower] = from_t_pose(figure, limb);
            (to_rest[limb.upper], to_rest[limb.lower]) = (Some(upper), Some(lower));
            if let Some(foot) = limb.end.filter(|_| limb.kind == LimbKind::Leg) {
                to_rest[foot] = Some(from_flat(figure, limb, lower));
            }
        }
    }
    let mut frame = Frame { turns: Vec::new(), at: puppet.parts.iter().map(|part| part.offset).collect() };
    for part in &puppet.parts {
        let carried = part.carrier.map_or_else(Quat::identity, |carrier| frame.turns[carrier]);
        frame.turns.push(to_rest[part.joint].map_or(carried, |turn| turn.inverse()));
    }
    puppet.complete(&mut frame);
    frame
}

/// The turn that takes a person's foot from standing to its rest pose. `shin` is that of the bone above it.
fn from_flat(figure: &Figure, leg: &LimbChain, shin: Quat) -> Quat {
    let Some(toes) = leg.digits.first().map(|toe| direction(figure.rest[toe[0]] - figure.tip(leg))) else {
        return Quat::identity();
    };
    let heading = toes.x.atan2(toes.z);
    match () {
        () if toes.y > TOES_UP.sin() || toes.z < 0.0 && (shin * Vec3::y()).z > 0.5 => shin,
        () if toes.z > 0.3 => yaw(heading - heading.clamp(-SPLAY, SPLAY)),
        () => Quat::identity(),
    }
}

/// Brings a creature on two or four legs from sitting, lying, rearing or mid-stride to standing square. One that stands
/// stays as it is. The `legs` are in pairs, from behind.
pub fn stand_up(figure: &Figure, puppet: &Puppet, legs: &[&IkLimb], frame: &mut Frame) {
    let pairs = legs.as_chunks::<2>().0;
    if !matches!(legs.len(), 2 | 4) || legs.iter().any(|leg| sprawls(&bones(leg, frame))) {
        return;
    }
    let mut turns: Vec<Option<Quat>> = vec![None; puppet.parts.len()];
    pairs.iter().for_each(|pair| square(pair, frame, &mut turns));
    let body = &figure.body;
    let trunk = body.hips.iter().chain(&body.spine).chain(&body.neck).chain(&body.head);
    let trunk: Vec<usize> = trunk.filter_map(|&joint| puppet.part_of[joint]).collect();
    let straightened = straighten(&trunk, frame);
    let tail = body.tail.first().and_then(|&joint| puppet.part_of[joint]);
    // The trunk tilts. The legs, the tail and the head keep their bearings, and the neck shares the difference.
    let pose = |tilt: f64, frame: &mut Frame| {
        let mut turns = turns.clone();
        tail.into_iter().for_each(|tail| turns[tail] = Some(Quat::identity()));
        for (place, (&part, straight)) in trunk.iter().zip(&straightened).enumerate() {
            let share = ramp(place as f64, trunk.len() as f64 - 0.999, body.spine.len() as f64);
            turns[part] = Some(pitch(tilt * share) * straight);
        }
        for (place, part) in puppet.parts.iter().enumerate() {
            frame.turns[place] = turns[place].or(part.carrier.map(|carrier| frame.turns[carrier])).unwrap_or_default();
        }
        puppet.complete(frame);
    };
    pose(0.0, frame);
    let [hind, front] = pairs else { return };
    let rearing = |frame: &Frame| front[0].sole.lowest(frame) - hind[0].sole.lowest(frame);
    let is_changed = turns.iter().flatten().any(|turn| turn.angle() > 0.0);
    if is_changed || rearing(frame).abs() > REARS * length(&bones(hind[0], frame)) {
        let mut tilt = 0.0;
        for _ in 0..8 {
            let trunk = frame.at[front[0].bones[0]] - frame.at[hind[0].bones[0]];
            tilt = (tilt + rearing(frame) / trunk.norm().max(f64::MIN_POSITIVE)).clamp(-1.4, 1.4);
            pose(tilt, frame);
        }
    }
}

fn bones(leg: &IkLimb, frame: &Frame) -> Vec<Vec3> {
    let points: Vec<Vec3> = leg.bones.iter().map(|&bone| frame.at[bone]).chain([leg.ankle(frame)]).collect();
    points.windows(2).map(|ends| ends[1] - ends[0]).collect()
}

fn length(bones: &[Vec3]) -> f64 {
    bones.iter().map(Vec3::norm).sum()
}

fn sprawls(bones: &[Vec3]) -> bool {
    (1..=bones.len()).any(|count| bones[..count].iter().sum::<Vec3>().x.abs() > SPRAWL * length(bones))
}

/// Has the leg that stands better stand, and the other one stand as its mirror image.
fn square(pair: &[&IkLimb; 2], frame: &Frame, turns: &mut [Option<Quat>]) {
    let standing = |leg: &IkLimb| -bones(leg, frame).iter().sum::<Vec3>().y / length(&bones(leg, frame));
    let [model, other] = if standing(pair[0]) >= standing(pair[1]) { *pair } else { [pair[1], pair[0]] };
    let (own, others) = (bones(model, frame), bones(other, frame));
    let is_uneven = own.iter().zip(&others).any(|(a, b)| reflected(a).angle(b) > UNEVEN);
    let span: Vec3 = own.iter().sum();
    let is_folded = span.norm() < FOLDED * length(&own);
    let stands = !is_folded && span.angle(&-Vec3::y()) < LEANS;
    // Unfolding turns each bone toward the leg's line.
    let opened = |share: f64| own.iter().map(|bone| slerp(&Quat::identity(), &swing(bone, &span), share)).collect();
    let span_of = |turns: &Vec<Quat>| turns.iter().zip(&own).map(|(turn, bone)| turn * bone).sum::<Vec3>();
    let mut choices = (0..=20).map(|step| opened(f64::from(step) / 20.0));
    let is_open = |turns: &Vec<Quat>| stands || span_of(turns).norm() >= OPENED * length(&own);
    let unfolded = choices.find(is_open).unwrap_or_else(|| opened(1.0));
    let plumb = if stands && !is_uneven { Quat::identity() } else { swing(&span_of(&unfolded), &-Vec3::y()) };
    // A foot that lies on the floor stays so, as a stretching cat's does. One in the air follows its leg.
    let is_down = model.sole.lowest(frame) < 0.15 * length(&own);
    let foot = if stands || is_down { Quat::identity() } else { plumb * unfolded[own.len() - 1] };
    turns[model.foot.0] = Some(foot);
    let mut last = Quat::identity();
    for (place, turn) in unfolded.iter().map(|turn| plumb * turn).enumerate() {
        turns[model.bones[place]] = Some(turn);
        if let Some((&bone, way)) = other.bones.get(place).zip(others.get(place)) {
            last = if is_uneven { swing(way, &reflected(&own[place])) } else { Quat::identity() };
            turns[bone] = Some(reflected_turn(&turn) * last);
        }
    }
    if !other.bones.contains(&other.foot.0) {
        let is_level = (other.sole.lowest(frame) - model.sole.lowest(frame)).abs() < 0.05 * length(&own);
        turns[other.foot.0] = Some(reflected_turn(&foot) * if is_level { Quat::identity() } else { last });
    }
}

/// For each joint from the hips to the head, the turn that brings its bone back into the body's middle.
fn straighten(trunk: &[usize], frame: &Frame) -> Vec<Quat> {
    let mut last = Quat::identity();
    let whole = trunk.last().map_or(0.0, |&head| (frame.at[head] - frame.at[trunk[0]]).norm());
    let turn = |place: usize| {
        let bone = trunk.get(place + 1).map(|&next| frame.at[next] - frame.at[trunk[place]]);
        // A bone that is short or steep shows no heading.
        if let Some(bone) = bone.filter(|bone| level(*bone).norm() > (0.5 * bone.norm()).max(0.05 * whole)) {
            let heading = angle_about(&Vec3::y(), &Vec3::z(), &bone);
            last = yaw(if (ASIDE..2.0).contains(&heading.abs()) { -heading } else { 0.0 });
        }
        last
    };
    (0..trunk.len()).map(turn).collect()
}
