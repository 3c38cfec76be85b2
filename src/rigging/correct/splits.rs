//! Splits bones into sub-joints that share a twist or follow a curve, and spreads the weights over them.

use super::sites::{Finder, Kind, Site, hinge_between};
use crate::math::{Mat4, Segment, Vec3, apply, direction, invert, ramp, triangle_at};
use crate::model::{
    CharacterView, Follow, Influence, Joint, JointId, NodeId, SubJoint, Weights, Welded, add_scaled, distance, total,
    weight_of,
};

/// Twist is spread between these fractions of a bone, so that it is even where the next bone's weights begin.
const TWISTED_PART: [f64; 2] = [0.1, 0.9];
/// A bone of fewer radii than this has no room to twist in.
const SHORTEST_BONE: f64 = 2.0;
/// Triangles that span more of a bone than this would pinch between their corners instead.
const LONGEST_TRIANGLES: f64 = 0.5;
/// The heaviest weight that a vertex gives up to make room for a sub-joint.
const SPARE_WEIGHT: f32 = 0.1;
/// Two joints whose motions differ by less than this, in diagonals, leave a vertex in the same place.
const SAME_MOTION: f64 = 1e-4;

/// A place along a bone where all its weight goes to one joint.
pub struct Knot {
    pub fraction: f64,
    /// Empty for the bone itself.
    pub follows: Vec<Follow>,
}

pub struct Split {
    pub owner: usize,
    pub bone: Segment,
    /// The joint of the site whose twist it shares; none for a bendy bone.
    pub twists_with: Option<usize>,
    /// In order along the bone.
    pub knots: Vec<Knot>,
}

/// A sub-joint that the file does not have yet.
pub struct NewJoint {
    pub name: String,
    pub parent: NodeId,
    pub translation: Vec3,
    pub driver: SubJoint,
}

impl Split {
    /// Below a shoulder or a hip the bone undoes its own twist; any other joint's twist goes to the bone before it.
    pub fn for_twist(character: &CharacterView, site: &Site, count: usize) -> Option<Self> {
        let (skeleton, undoes) = (&character.skeleton, site.kind == Kind::Ball);
        let (owner, other) = if undoes { (site.follower, site.base) } else { (site.base, site.follower) };
        let bone = if undoes { site.after } else { site.before };
        // Of a bone that the rig has split already, only the piece beside the joint is left.
        let cuts = skeleton.children(owner).iter().chain([&owner]).map(|&joint| skeleton.joints[joint].position());
        let cuts = cuts.filter(|cut| bone.distance_to(cut) < site.radius / 2.0).map(|cut| bone.fraction_of(&cut));
        let bone = match undoes {
            true => Segment::new(bone.from, bone.at(cuts.filter(|&cut| cut > 0.25).fold(1.0, f64::min))),
            false => Segment::new(bone.closest_to(&skeleton.joints[owner].position()), bone.to),
        };
        let hinge = hinge_between(skeleton, owner, other);
        let knot = |step: usize| {
            let along = step as f64 / count as f64;
            let twist = if undoes { 1.0 - along } else { along };
            Knot {
                fraction: TWISTED_PART[0] + (TWISTED_PART[1] - TWISTED_PART[0]) * along,
                follows: (twist > 0.0).then_some(Follow { hinge, twist, swing: 0.0, shift: 0.0 }).into_iter().collect(),
            }
        };
        (count > 0 && bone.length() > 0.0).then(|| Self {
            owner,
            bone,
            twists_with: Some(site.joint),
            knots: (0..=count).map(knot).collect(),
        })
    }

    /// A cubic Hermite curve, whose ends point halfway to the bones before and after it.
    pub fn bendy(finder: &Finder, joint: usize, count: usize) -> Option<Self> {
        let (skeleton, bone) = (&finder.character.skeleton, finder.bone(joint));
        let to_own = invert(&skeleton.joints[joint].bind).filter(|_| bone.length() > 0.0)?;
        let length = to_own.transform_vector(&bone.vector()).norm();
        let ends = [skeleton.parent(joint), finder.next_joint(joint)];
        let knot = |segment: usize| {
            let fraction = (segment as f64 + 0.5) / count as f64;
            let follow = |(other, near, side): (Option<usize>, f64, f64)| {
                Some(Follow {
                    hinge: hinge_between(skeleton, joint, other?),
                    twist: near / 2.0,
                    swing: near * (3.0 * near - 2.0) / 2.0,
                    shift: side * length * near * near * (1.0 - near) / 2.0,
                })
            };
            let follows = [(ends[0], 1.0 - fraction, 1.0), (ends[1], fraction, -1.0)].into_iter().filter_map(follow);
            Knot { fraction, follows: follows.collect() }
        };
        (ends != [None, None]).then(|| Self {
            owner: joint,
            bone,
            twists_with: None,
            knots: (0..count).map(knot).collect(),
        })
    }

    /// Whether the bone is long and finely meshed enough to gain by it.
    pub fn is_worthwhile(&self, character: &CharacterView, site: &Site) -> bool {
        let (mut spans, mut area) = (0.0, 0.0);
        for &corners in &character.geometry.mesh.triangles {
            let owned =
                corners.map(|corner| weight_of(character.weights.row(corner as usize), JointId::new(self.owner)));
            if owned.iter().any(|&weight| weight > 0.5) {
                let triangle = triangle_at(character.positions(), corners);
                let [a, b, c] = triangle.0.map(|corner| self.bone.fraction_of(&corner).clamp(0.0, 1.0));
                spans += triangle.area() * (a.max(b).max(c) - a.min(b).min(c));
                area += triangle.area();
            }
        }
        self.bone.length() >= SHORTEST_BONE * site.radius && spans < LONGEST_TRIANGLES * area
    }

    pub fn driven_knots(&self) -> impl Iterator<Item = &Knot> {
        self.knots.iter().filter(|knot| !knot.follows.is_empty())
    }
}

/// The sub-joints of the splits, in order. They follow the scene's nodes, as they follow the skeleton's joints in weights.
pub fn new_joints(character: &CharacterView, splits: &[Split]) -> Vec<NewJoint> {
    let mut joints = Vec::new();
    for split in splits {
        let owner = &character.skeleton.joints[split.owner];
        let to_own = invert(&owner.bind).unwrap_or_else(Mat4::identity);
        for (knot, number) in split.driven_knots().zip(1..) {
            joints.push(NewJoint {
                name: format!("{}_{}{number}", owner.name, if split.twists_with.is_some() { "twist" } else { "bend" }),
                parent: owner.node,
                translation: apply(&to_own, &split.bone.at(knot.fraction)),
                driver: SubJoint {
                    node: NodeId::new(character.scene.nodes.len() + joints.len()),
                    axis: direction(to_own.transform_vector(&split.bone.vector())),
                    follows: knot.follows.clone(),
                },
            });
        }
    }
    joints
}

/// For each island whose weights are the same all over, its centre. Such a hard piece must keep its form.
pub fn hard_pieces(character: &CharacterView, welded: &Welded) -> Vec<Option<Vec3>> {
    /// The L1 distance below which two rows are the same.
    const SAME_ROW: f64 = 0.02;
    let mut islands = vec![(None, Vec3::zeros(), 0.0, true); welded.island_count];
    for (vertex, position) in character.positions().iter().enumerate() {
        let island = welded.island_of[welded.point_of[vertex] as usize];
        if let Some((first, sum, count, is_hard)) = islands.get_mut(island as usize) {
            let rows = [*first.get_or_insert(vertex), vertex].map(|vertex| character.weights.row(vertex));
            *is_hard = *is_hard && distance(rows[0], rows[1]) < SAME_ROW;
            (*sum, *count) = (*sum + position, *count + 1.0);
        }
    }
    islands.into_iter().map(|(_, sum, count, is_hard)| is_hard.then(|| sum / count)).collect()
}

/// The centre of the hard piece that a vertex is in.
pub fn piece_of(pieces: &[Option<Vec3>], welded: &Welded, vertex: usize) -> Option<Vec3> {
    *pieces.get(welded.island_of[welded.point_of[vertex] as usize] as usize)?
}

/// The weights with each split bone's shared between the two knots around each vertex. No row outgrows its sets of four.
pub fn spread(character: &CharacterView, welded: &Welded, splits: &[Split]) -> Weights {
    let CharacterView { skeleton, scene, weights, .. } = character;
    let mut numbers = skeleton.len()..;
    let mut joint_of = |split: &Split, knot: &Knot| match knot.follows.is_empty() {
        true => JointId::new(split.owner),
        false => JointId::new(numbers.next().unwrap_or_default()),
    };
    let joints: Vec<Vec<JointId>> =
        splits.iter().map(|split| split.knots.iter().map(|knot| joint_of(split, knot)).collect()).collect();
    let stored = |joint: &Joint| scene.nodes[joint.node].world * invert(&joint.bind).unwrap_or_default();
    let (stored, pieces): (Vec<Mat4>, _) =
        (skeleton.joints.iter().map(stored).collect(), hard_pieces(character, welded));
    let tolerance = SAME_MOTION * character.diagonal();
    weights.map(|vertex, row| {
        let (room, piece) = (row.len().next_multiple_of(4), piece_of(&pieces, welded, vertex));
        let position = character.positions()[vertex];
        for (split, joints) in splits.iter().zip(&joints) {
            let Some(at) = row.iter().position(|influence| influence.joint.index() == split.owner) else { continue };
            let mut owned = row.remove(at).weight;
            let fraction = split.bone.fraction_of(&piece.unwrap_or(position));
            let high = split.knots.partition_point(|knot| knot.fraction < fraction).min(joints.len() - 1);
            let low = high.saturating_sub(1);
            let ends = [low, high].map(|knot| split.knots[knot].fraction);
            let mut share = if low == high { 0.0 } else { ramp(fraction, ends[0], ends[1]) as f32 };
            if piece.is_none() && row.len() + 2 > room {
                let stays = |joint: usize| {
                    let motion = stored.get(joint).map(|motion| motion - stored[split.owner]);
                    motion.is_some_and(|motion| apply(&motion, &position).norm() < tolerance)
                };
                let limit = (owned * share.min(1.0 - share)).min(SPARE_WEIGHT * (total(row) as f32 + owned));
                owned += give_up_lightest(row, limit, stays);
            }
            if piece.is_some() || row.len() + 2 > room {
                share = share.round();
            }
            for (knot, share) in [(low, 1.0 - share), (high, share)] {
                add_scaled(row, &[Influence { joint: joints[knot], weight: owned }], share);
            }
        }
    })
}

/// Removes the lightest weight below `limit` among the joints that are `free`, and returns it.
fn give_up_lightest(row: &mut Vec<Influence>, limit: f32, free: impl Fn(usize) -> bool) -> f32 {
    let spare = (0..row.len()).filter(|&at| row[at].weight < limit && free(row[at].joint.index()));
    spare.min_by(|&a, &b| row[a].weight.total_cmp(&row[b].weight)).map_or(0.0, |at| row.remove(at).weight)
}
