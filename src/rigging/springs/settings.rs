//! Each chain's stiffness, drag, gravity and colliders, chosen so that it rests as it was modelled.

use super::colliders::{Capsule, Region, capsules};
use crate::anatomy::body::Body;
use crate::math::{Segment, Vec3, apply, direction, invert};
use crate::model::{CharacterView, Collider, NodeId, Spring, SpringJoint, Weights};
use crate::rigging::chains::{Chain, ChainKind};

/// The most that gravity turns a joint at rest, in radians.
const SAG: f64 = 0.03;
/// A collider shrinks to this share at most to clear a chain at rest. A chain that lies deeper does without it.
const LEAST_SHRUNK: f64 = 0.6;
/// A shield's radius is at most this many of its leg's.
const SHIELD: f64 = 3.0;

/// How a kind of chain moves.
struct Temper {
    /// The pull back to rest, per metre of bone. The same number gives the same frequency at any size.
    stiffness: f64,
    drag: f64,
    /// The most gravity, as a share of the stiffness.
    gravity: f64,
    /// The most that a joint keeps off a collider, as a share of its bone.
    radius: f64,
    hits: &'static [Region],
}

fn temper_of(kind: ChainKind) -> Temper {
    use Region::{Arm, Head, Leg, Trunk};
    let (stiffness, drag, gravity, radius, hits): (_, _, _, _, &[Region]) = match kind {
        ChainKind::Hair => (9.0, 0.3, 0.8, 0.25, &[Head, Trunk, Arm]),
        ChainKind::Ear => (30.0, 0.35, 0.0, 0.2, &[Head]),
        ChainKind::Skirt => (16.0, 0.3, 0.8, 0.35, &[Leg]),
        ChainKind::Cape => (7.0, 0.28, 0.9, 0.25, &[Trunk, Leg]),
        ChainKind::Tail => (20.0, 0.35, 0.2, 0.25, &[Leg]),
    };
    Temper { stiffness, drag, gravity, radius, hits }
}

/// A spring for each chain. `nodes` are those of each chain's points, and `weights` are the new ones.
pub fn springs_of(
    view: &CharacterView,
    body: &Body,
    chains: &[Chain],
    nodes: &[Vec<NodeId>],
    weights: &Weights,
) -> Vec<Spring> {
    let mut swings: Vec<bool> = view.skeleton.joints.iter().map(|joint| joint.is_spring).collect();
    chains.iter().flat_map(|chain| &chain.joints).for_each(|&joint| swings[joint] = true);
    let capsules = capsules(view, body, weights, &swings);
    let spring = |(chain, nodes): (&Chain, &Vec<NodeId>)| {
        let own = capsules_for(chain, chains, &capsules, body);
        Spring {
            name: chain.name.clone(),
            joints: nodes.iter().enumerate().map(|(place, node)| joint(chain, place, node.index(), &own)).collect(),
            centre: None,
            colliders: own.iter().filter_map(|capsule| collider(view, capsule)).collect(),
        }
    };
    chains.iter().zip(nodes).map(spring).collect()
}

/// Chains of one kind share their colliders, which are as large as they can be without pushing any at rest.
fn capsules_for(chain: &Chain, chains: &[Chain], capsules: &[Capsule], body: &Body) -> Vec<Capsule> {
    let gap = |capsule: &Capsule, chain: &Chain| {
        chain.points[1..].iter().map(|point| capsule.gap_to(point)).fold(f64::INFINITY, f64::min)
    };
    let is_outside = |capsule: &Capsule, chain: &Chain| gap(capsule, chain) > (LEAST_SHRUNK - 1.0) * capsule.radius;
    let hits = temper_of(chain.kind).hits;
    let fitted = |capsule: &Capsule| {
        let peers = || chains.iter().filter(|peer| peer.kind == chain.kind && is_outside(capsule, peer));
        let least = peers().map(|peer| gap(capsule, peer)).fold(0.0, f64::min);
        let capsule = Capsule { radius: 0.98 * (capsule.radius + least), ..*capsule };
        let Some(way) = facing(chain, body).filter(|_| capsule.region == Region::Leg) else { return capsule };
        // Chains slide off a round leg to both sides, and let the knee through. A wider capsule behind it lifts them.
        let shield = |step: u8| {
            let back = (SHIELD - 1.0) * capsule.radius * f64::from(step) / 8.0;
            let axis = Segment::new(capsule.axis.from - way * back, capsule.axis.to - way * back);
            Capsule { axis, radius: capsule.radius + back, ..capsule }
        };
        let is_clear =
            |shield: &Capsule| peers().all(|peer| facing(peer, body) != Some(way) || gap(shield, peer) > 0.0);
        (1..=8).rev().map(shield).find(is_clear).unwrap_or(capsule)
    };
    capsules.iter().filter(|capsule| hits.contains(&capsule.region) && is_outside(capsule, chain)).map(fitted).collect()
}

/// Forward for cloth that hangs in front of the legs, and backward for cloth behind them.
fn facing(chain: &Chain, body: &Body) -> Option<Vec3> {
    let (frame, offset) = (&body.frame, chain.points[chain.bones()] - body.frame.centre);
    let (ahead, aside) = (offset.dot(&frame.forward), offset.dot(&frame.left));
    let is_cloth = matches!(chain.kind, ChainKind::Skirt | ChainKind::Cape);
    (is_cloth && ahead.abs() > 0.55 * aside.abs()).then(|| frame.forward * ahead.signum())
}

/// The end of a chain repeats the settings of its last bone, which nothing reads.
fn joint(chain: &Chain, place: usize, node: usize, capsules: &[Capsule]) -> SpringJoint {
    let (own, place) = (temper_of(chain.kind), place.min(chain.bones() - 1));
    let bone = Segment::new(chain.points[place], chain.points[place + 1]);
    let stiffness = own.stiffness * bone.length();
    let lean = direction(bone.vector()).xz().norm();
    let gravity = stiffness * if bone.vector().y < 0.0 { own.gravity.min(SAG / lean) } else { own.gravity.min(SAG) };
    let room = capsules.iter().map(|capsule| 0.9 * capsule.gap_to(&bone.to)).fold(own.radius * bone.length(), f64::min);
    SpringJoint {
        node,
        radius: rounded(room.max(0.0)),
        stiffness: rounded(stiffness),
        drag: own.drag,
        gravity: [0.0, 0.0 - rounded(gravity), 0.0],
    }
}

fn collider(view: &CharacterView, capsule: &Capsule) -> Option<Collider> {
    let joint = &view.skeleton.joints[capsule.joint];
    let inverse = invert(&joint.bind)?;
    let ends = [capsule.axis.from, capsule.axis.to].map(|end| apply(&inverse, &end).map(rounded).into());
    Some(Collider { node: joint.node.index(), ends, radius: rounded(capsule.radius) })
}

/// To four digits, so that the numbers are the same in memory and in a file, and are pleasant to edit.
fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number) + 0.0
}
