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
/// The radius of a shield's capsules and how far they are to each side, in radii of its leg. The best come first.
const SHIELDS: [(f64, f64); 7] = [(3.0, 1.3), (3.0, 1.0), (3.0, 0.7), (2.0, 0.7), (3.0, 0.0), (2.0, 0.0), (1.5, 0.0)];

/// How a kind of chain moves.
struct Temper {
    /// The pull back to rest, per metre of the character's diagonal, so that it swings alike at any size.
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
        ChainKind::Hair => (0.8, 0.22, 0.8, 0.25, &[Head, Trunk, Arm]),
        ChainKind::Ear => (1.5, 0.3, 0.0, 0.2, &[Head]),
        ChainKind::Skirt => (1.2, 0.22, 0.8, 0.35, &[Leg]),
        ChainKind::Cape => (0.65, 0.22, 0.9, 0.25, &[Trunk, Leg]),
        ChainKind::Tail => (1.0, 0.28, 0.2, 0.25, &[Leg]),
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
    let (capsules, size) = (capsules(view, body, weights, &swings), view.diagonal());
    let spring = |(chain, nodes): (&Chain, &Vec<NodeId>)| {
        let own = capsules_for(chain, chains, &capsules, body);
        Spring {
            name: chain.name.clone(),
            joints: nodes
                .iter()
                .enumerate()
                .map(|(place, node)| joint(chain, place, node.index(), &own, size))
                .collect(),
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
        let Some(side) = facing(chain, body).filter(|_| capsule.region == Region::Leg) else { return vec![capsule] };
        let is_clear = |own: &Capsule| peers().all(|peer| facing(peer, body) != Some(side) || gap(own, peer) > 0.0);
        // A chain toward the side must stay there, to cover the outside of the leg.
        let shapes = SHIELDS.iter().filter(|shape| side.is_central || shape.1 == 0.0);
        let mut shields = shapes.map(|&shape| shield(&capsule, shape, side.way, body.frame.left));
        shields.find(|shield| shield.iter().all(is_clear)).unwrap_or(vec![capsule])
    };
    capsules
        .iter()
        .filter(|capsule| hits.contains(&capsule.region) && is_outside(capsule, chain))
        .flat_map(fitted)
        .collect()
}

/// Chains slide off a round leg to both sides, and let the knee through. So two wider capsules stand behind it, and
/// the groove between them, which meets the leg's skin, keeps the cloth on top.
fn shield(leg: &Capsule, (radius, spread): (f64, f64), way: Vec3, left: Vec3) -> Vec<Capsule> {
    let back = way * ((radius * radius - spread * spread).sqrt() - 1.0);
    let side = |sign: &f64| {
        let shift = (left * spread * *sign - back) * leg.radius;
        Capsule { axis: Segment::new(leg.axis.from + shift, leg.axis.to + shift), radius: radius * leg.radius, ..*leg }
    };
    [1.0, -1.0].iter().take(if spread > 0.0 { 2 } else { 1 }).map(side).collect()
}

/// Where cloth hangs that is in front of the legs or behind them.
#[derive(Clone, Copy, PartialEq)]
struct Facing {
    /// Forward or backward.
    way: Vec3,
    is_central: bool,
}

fn facing(chain: &Chain, body: &Body) -> Option<Facing> {
    let (frame, offset) = (&body.frame, chain.points[chain.bones()] - body.frame.centre);
    let (ahead, aside) = (offset.dot(&frame.forward), offset.dot(&frame.left));
    let is_cloth = matches!(chain.kind, ChainKind::Skirt | ChainKind::Cape);
    let facing = Facing { way: frame.forward * ahead.signum(), is_central: aside.abs() < 0.6 * ahead.abs() };
    (is_cloth && ahead.abs() > 0.55 * aside.abs()).then_some(facing)
}

/// The end of a chain repeats the settings of its last bone, which nothing reads.
fn joint(chain: &Chain, place: usize, node: usize, capsules: &[Capsule], size: f64) -> SpringJoint {
    let (own, place) = (temper_of(chain.kind), place.min(chain.bones() - 1));
    let bone = Segment::new(chain.points[place], chain.points[place + 1]);
    let stiffness = own.stiffness * size;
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
