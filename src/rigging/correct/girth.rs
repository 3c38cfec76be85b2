//! Where the skin around one joint should be in a pose, and the offsets that take linear blending there.
//!
//! A vertex turns by the rotation that is nearest to its blended matrix, much as with dual quaternions. It is then
//! held at its distance from the bones, which removes their bulge (Kim and Han 2014). The offset goes back through
//! the blended matrix (Lewis and others 2000).

use std::collections::HashMap;

use nalgebra::{Matrix3, Quaternion, UnitQuaternion};

use super::sites::{RIGID, Site};
use super::splits::{Split, piece_of};
use crate::animation::driving::twist_and_swing;
use crate::math::{Segment, Vec3, direction, ramp};
use crate::model::{CharacterView, Weights, Welded, tilt_between, total};

/// Between these many radii from the bones, the correction fades: capes and skirts are not a limb's girth.
const REACH: [f64; 2] = [2.2, 3.5];
/// A vertex with this much weight on the other bone than the one beside it is no longer held at its distance.
const OTHER_BONE: [f64; 2] = [0.75, 0.95];
/// Where a vertex is nearer to one bone by this share of its distance, that one alone holds it.
const NEARER: f64 = 0.1;
/// Keeps offsets finite where the blended matrix is singular, as halfway through a half turn.
const DAMPING: f64 = 0.003;
/// Power iterations from the blended quaternion to the nearest rotation.
const ITERATIONS: usize = 3;

/// How a joint moves when the site's joint turns. All turn about the site.
#[derive(Clone, Copy, PartialEq)]
struct Motion {
    is_moving: bool,
    /// The share of the twist about the split bone that it adds.
    twist: f64,
}

struct Point {
    /// From the site.
    position: Vec3,
    /// A weight for each of the motions.
    shares: Vec<(usize, f64)>,
    /// How firmly it is held at its distance from each of the two bones.
    holds: [f64; 2],
    strength: f64,
}

/// The skin around a site.
pub struct Patch {
    /// The vertices that may be corrected, in order.
    pub vertices: Vec<usize>,
    /// Those vertices, and then the others of their triangles.
    points: Vec<Point>,
    triangles: Vec<[usize; 3]>,
    /// For each point, the first at its position.
    twins: Vec<usize>,
    motions: Vec<Motion>,
    bones: [Segment; 2],
    twist_axis: Vec3,
}

/// A character with its weights spread over the splits' sub-joints.
pub struct SplitSkin<'a> {
    pub character: &'a CharacterView,
    pub welded: &'a Welded,
    pub splits: &'a [Split],
    pub weights: &'a Weights,
    pub pieces: Vec<Option<Vec3>>,
}

impl SplitSkin<'_> {
    /// The distinct motions, and each joint's place among them.
    fn motions(&self, site: &Site) -> (Vec<Motion>, Vec<usize>) {
        let mut of_joints: Vec<Motion> =
            site.moving.iter().map(|&is_moving| Motion { is_moving, twist: 0.0 }).collect();
        for split in self.splits {
            let is_moving = site.moving[split.owner];
            let sign = f64::from(split.twists_with == Some(site.joint)) * if is_moving { -1.0 } else { 1.0 };
            of_joints
                .extend(split.driven_knots().map(|knot| Motion { is_moving, twist: sign * knot.follows[0].twist }));
        }
        let mut motions = Vec::new();
        let mut place_of = |motion: Motion| {
            motions.iter().position(|known| *known == motion).unwrap_or_else(|| {
                motions.push(motion);
                motions.len() - 1
            })
        };
        let places = of_joints.into_iter().map(&mut place_of).collect();
        (motions, places)
    }

    fn point(&self, site: &Site, places: &[usize], vertex: usize) -> Point {
        let (row, position) = (self.weights.row(vertex), self.character.positions()[vertex]);
        let mut shares: Vec<(usize, f64)> = Vec::new();
        for influence in row {
            let (place, share) = (places[influence.joint], f64::from(influence.weight) / total(row));
            match shares.iter_mut().find(|known| known.0 == place) {
                Some(known) => known.1 += share,
                None => shares.push((place, share)),
            }
        }
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let [before, after] = [&site.before, &site.after].map(|bone| bone.distance_to(&position));
        let is_after = ramp((before - after) / before.max(f64::MIN_POSITIVE), -NEARER, NEARER);
        let moved = site.moving_share(self.character.weights.row(vertex));
        let is_soft = f64::from(piece_of(&self.pieces, self.welded, vertex).is_none());
        let holds = [(1.0 - is_after, moved), (is_after, 1.0 - moved)]
            .map(|(nearness, other)| is_soft * nearness * ramp(other, OTHER_BONE[1], OTHER_BONE[0]));
        let strength = ramp(before.min(after) / site.radius, REACH[1], REACH[0]);
        Point { position: position - site.after.from, shares, holds, strength }
    }

    pub fn patch(&self, site: &Site) -> Patch {
        let (motions, places) = self.motions(site);
        let is_blended = |vertex: &usize| {
            let mut row = self.weights.row(*vertex).iter().filter(|influence| f64::from(influence.weight) > RIGID);
            row.next().is_some_and(|first| row.any(|other| places[other.joint] != places[first.joint]))
        };
        let blended =
            (0..self.weights.len()).filter(is_blended).map(|vertex| (vertex, self.point(site, &places, vertex)));
        let (vertices, mut points): (Vec<usize>, Vec<Point>) = blended.filter(|entry| entry.1.strength > 0.0).unzip();

        let (mut slot_of, mut all) = (vec![None; self.weights.len()], vertices.clone());
        let mut is_inside = vec![false; self.welded.points.len()];
        let point_of = |vertex: usize| self.welded.point_of[vertex] as usize;
        for (slot, &vertex) in vertices.iter().enumerate() {
            (slot_of[vertex], is_inside[point_of(vertex)]) = (Some(slot), true);
        }
        let mut slot = |corner: u32| {
            *slot_of[corner as usize].get_or_insert_with(|| {
                all.push(corner as usize);
                all.len() - 1
            })
        };
        let touches = |corners: &&[u32; 3]| corners.iter().any(|&corner| is_inside[point_of(corner as usize)]);
        let triangles =
            self.character.geometry.mesh.triangles.iter().filter(touches).map(|corners| corners.map(&mut slot));
        let triangles = triangles.collect();
        points.extend(all[vertices.len()..].iter().map(|&vertex| self.point(site, &places, vertex)));
        let mut firsts = HashMap::new();
        let twins =
            all.iter().enumerate().map(|(slot, &vertex)| *firsts.entry(point_of(vertex)).or_insert(slot)).collect();

        let split = self.splits.iter().find(|split| split.twists_with == Some(site.joint));
        let twist_axis = direction(split.map_or(&site.after, |split| &split.bone).vector());
        let bones = [&site.before, &site.after]
            .map(|bone| Segment::new(bone.from - site.after.from, bone.to - site.after.from));
        Patch { vertices, points, triangles, twins, motions, bones, twist_axis }
    }
}

/// A patch with its joint turned.
pub struct Turned<'a> {
    patch: &'a Patch,
    rotation: UnitQuaternion<f64>,
    /// For each motion.
    turns: Vec<(Quaternion<f64>, Matrix3<f64>)>,
    far_bone: Segment,
}

struct Correction {
    wanted: Vec3,
    /// Before skinning.
    offset: Vec3,
    rotation: UnitQuaternion<f64>,
}

impl Patch {
    /// `rotation` is in the world's bind pose.
    pub fn turned(&self, rotation: UnitQuaternion<f64>) -> Turned<'_> {
        let twist = twist_and_swing(&rotation, &self.twist_axis).0;
        let turn = |motion: &Motion| {
            let own = UnitQuaternion::from_scaled_axis(self.twist_axis * twist * motion.twist);
            let turn = if motion.is_moving { rotation * own } else { own };
            (turn.into_inner(), turn.to_rotation_matrix().into_inner())
        };
        let far_bone = Segment::new(Vec3::zeros(), rotation * self.bones[1].to);
        Turned { patch: self, rotation, turns: self.motions.iter().map(turn).collect(), far_bone }
    }

    /// For each point, weighted by area.
    fn normals(&self, position: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
        let mut sums = vec![Vec3::zeros(); self.points.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(&position);
            corners.iter().for_each(|&corner| sums[self.twins[corner]] += (b - a).cross(&(c - a)));
        }
        self.twins.iter().map(|&twin| sums[twin]).collect()
    }

    pub fn rest_normals(&self) -> Vec<Vec3> {
        self.normals(|slot| self.points[slot].position)
    }
}

impl Turned<'_> {
    /// The offset of the patch's vertex at `slot`.
    pub fn offset(&self, slot: usize) -> Vec3 {
        self.correction(&self.patch.points[slot]).offset
    }

    /// The offset of each of the patch's vertices, and the tilt that its normal needs before skinning.
    pub fn offsets_and_tilts(&self, rest_normals: &[Vec3]) -> Vec<[Vec3; 2]> {
        let corrections: Vec<Correction> = self.patch.points.iter().map(|point| self.correction(point)).collect();
        let normals = self.patch.normals(|slot| corrections[slot].wanted);
        let of_slot = |slot: usize| {
            let Correction { offset, rotation, .. } = corrections[slot];
            // In a fold the normal may flip, which a morph cannot follow; the sine fades that out.
            let tilt = tilt_between(&rest_normals[slot], &rotation.inverse_transform_vector(&normals[slot]));
            [offset, direction(tilt) * tilt.norm().sin() * self.patch.points[slot].strength]
        };
        (0..self.patch.vertices.len()).map(of_slot).collect()
    }

    fn correction(&self, point: &Point) -> Correction {
        let Some(&(heaviest, _)) = point.shares.first() else {
            return Correction { wanted: point.position, offset: Vec3::zeros(), rotation: UnitQuaternion::identity() };
        };
        let parts = || point.shares.iter().map(|&(motion, share)| (&self.turns[motion], share));
        let blend = |pull: &dyn Fn(&Quaternion<f64>) -> f64| -> Quaternion<f64> {
            Quaternion::from_vector(parts().map(|(turn, share)| turn.0.coords * (share * pull(&turn.0))).sum())
        };
        let mut nearest = blend(&|turn| turn.dot(&self.turns[heaviest].0).signum());
        for _ in 0..ITERATIONS {
            nearest = blend(&|turn| turn.dot(&nearest));
        }
        let rotation = UnitQuaternion::try_new(nearest, 0.0).unwrap_or_default();
        let blended: Matrix3<f64> = parts().map(|(turn, share)| turn.1 * share).sum();
        let linear = blended * point.position;
        let shortfall = (self.held(point, &rotation) - linear) * point.strength;
        Correction { wanted: linear + shortfall, offset: before_skinning(&blended, &shortfall, DAMPING), rotation }
    }

    /// The turned point, no farther from the bones than at rest, and no nearer to its own place on them.
    fn held(&self, point: &Point, rotation: &UnitQuaternion<f64>) -> Vec3 {
        let (bones, turned) = (&self.patch.bones, rotation * point.position);
        let [a, b] = [&bones[0], &self.far_bone].map(|bone| bone.closest_to(&turned));
        let nearest = if (turned - a).norm_squared() < (turned - b).norm_squared() { a } else { b };
        let mut held = turned;
        for (side, &hold) in point.holds.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
            let foot = bones[side].closest_to(&point.position);
            let (outward, radius) = (direction(rotation * (point.position - foot)), (point.position - foot).norm());
            let foot = if side == 0 { foot } else { self.rotation * foot };
            let away = nearest + (turned - nearest).cap_magnitude(radius) - foot;
            // Soft weights can sweep a vertex right through its bone; it goes back to its own side.
            let lack = (radius - away.norm()).max(0.0) + 2.0 * (-away.dot(&outward)).max(0.0);
            held += (foot + direction(away + outward * lack) * away.norm().max(radius) - turned) * hold;
        }
        held
    }
}

/// The offset that `blended` turns into `offset`, by damped least squares.
pub fn before_skinning(blended: &Matrix3<f64>, offset: &Vec3, damping: f64) -> Vec3 {
    let normal = blended.tr_mul(blended) + Matrix3::identity() * damping;
    normal.try_inverse().map_or(Vec3::zeros(), |inverse| inverse * blended.tr_mul(offset))
}
