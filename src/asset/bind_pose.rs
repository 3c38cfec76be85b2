//! Where the joints stand when the meshes are undeformed.

use std::collections::HashMap;

use nalgebra::Matrix3;

use super::{Asset, Instance, Scene, json};
use crate::error::{Checked, Fault};
use crate::geometry::{Mat4, Vec3, apply, direction, invert, is_similarity, linear_part, origin_of};

/// How many vertices judge which pose fits a mesh.
const SAMPLES: usize = 500;
/// The node pose is what the user sees, so another must fit this much better to replace it.
const CLEARLY_CLOSER: f64 = 0.8;

pub struct BindPose {
    /// From each joint's space to the world.
    pub joints: Vec<Mat4>,
    /// From the space of each skin's meshes to the world.
    pub skin_to_world: HashMap<usize, Mat4>,
}

impl Asset {
    /// One matrix for each of the skin's `count` joints.
    pub(super) fn inverse_binds(&self, skin: usize, count: usize) -> Checked<Vec<Mat4>> {
        let field = &self.json["skins"][skin]["inverseBindMatrices"];
        if field.is_null() {
            return Ok(vec![Mat4::identity(); count]);
        }
        let place = format!("skins[{skin}].inverseBindMatrices");
        let index = json::index(field).ok_or_else(|| Fault::damaged(&place, "it is not an index"))?;
        let stored = self.accessor(index, &place)?.vectors::<16>()?;
        if stored.len() < count {
            return Err(Fault::damaged(
                format!("accessors[{index}]"),
                format!("it has {} matrices for the {count} joints of skins[{skin}]", stored.len()),
            ));
        }
        let affine = |values: &[f32; 16]| {
            let mut matrix = Mat4::from_column_slice(&values.map(f64::from));
            matrix.set_row(3, &Mat4::identity().row(3));
            matrix
        };
        Ok(stored[..count].iter().map(affine).collect())
    }
}

impl BindPose {
    /// The pose of the inverse bind matrices where a mesh is skinned with them. Otherwise the node
    /// pose, unless a skin's matrices clearly fit the meshes better.
    pub fn find(
        asset: &Asset,
        scene: &Scene,
        nodes: &[usize],
        parents: &[Option<usize>],
        skins: &[usize],
        instances: &[Instance],
    ) -> Checked<Self> {
        let mut used: Vec<usize> = instances.iter().filter_map(|instance| instance.skin).collect();
        used.sort_unstable();
        used.dedup();
        let rig = Joints { asset, scene, nodes, parents };
        if !used.is_empty() {
            let pose = rig.pose_of_skins(used, true)?;
            // A new mesh stands where the root is now. Without one, a posed root would only tilt the character.
            let has_new_mesh = instances.iter().any(|instance| instance.skin.is_none() && instance.stays.is_none());
            return Ok(if has_new_mesh || !pose.differs_from(&rig.node_pose()) { pose } else { pose.squared_up() });
        }
        let mut best = rig.node_pose();
        let with_matrices: Vec<usize> =
            skins.iter().copied().filter(|&skin| !asset.json["skins"][skin]["inverseBindMatrices"].is_null()).collect();
        let mut others: Vec<Self> = [true, false]
            .into_iter()
            .filter_map(|through_root| rig.pose_of_skins(with_matrices.clone(), through_root).ok())
            .collect();
        others.retain(|other| other.differs_from(&best));
        if !others.is_empty() {
            let samples = sample_vertices(asset, instances);
            for other in others {
                if other.distance_to(&samples) < CLEARLY_CLOSER * best.distance_to(&samples) {
                    best = other;
                }
            }
        }
        Ok(best)
    }

    /// Turned the least that lays the first skin's axes along the world's.
    fn squared_up(mut self) -> Self {
        let Some((_, first)) = self.skin_to_world.iter().min_by_key(|entry| *entry.0) else { return self };
        let axes = linear_part(first).column_iter().map(|axis| direction(axis.into_owned())).collect::<Vec<_>>();
        let squared: Vec<Vec3> = axes.iter().map(|axis| Vec3::ith(axis.iamax(), axis[axis.iamax()].signum())).collect();
        let turn = (Matrix3::from_columns(&squared) * Matrix3::from_columns(&axes).transpose()).to_homogeneous();
        if is_similarity(&turn) {
            self.joints.iter_mut().chain(self.skin_to_world.values_mut()).for_each(|matrix| *matrix = turn * *matrix);
        }
        self
    }

    fn differs_from(&self, other: &Self) -> bool {
        let reach = other
            .joints
            .iter()
            .map(|joint| (origin_of(joint) - origin_of(&other.joints[0])).norm())
            .fold(0.0, f64::max);
        self.joints.iter().zip(&other.joints).any(|(a, b)| (origin_of(a) - origin_of(b)).norm() > 1e-3 * reach)
    }

    fn distance_to(&self, samples: &[Vec3]) -> f64 {
        samples
            .iter()
            .map(|point| {
                self.joints.iter().map(|joint| (origin_of(joint) - point).norm()).fold(f64::INFINITY, f64::min)
            })
            .sum()
    }
}

struct Joints<'a> {
    asset: &'a Asset,
    scene: &'a Scene,
    nodes: &'a [usize],
    parents: &'a [Option<usize>],
}

impl Joints<'_> {
    fn node_pose(&self) -> BindPose {
        BindPose {
            joints: self.nodes.iter().map(|&node| self.scene.nodes[node].world).collect(),
            skin_to_world: HashMap::new(),
        }
    }

    /// Places the first skin in the world through its top joint, and each other one through a joint
    /// that it shares with those before it.
    fn pose_of_skins(&self, skins: Vec<usize>, through_root: bool) -> Checked<BindPose> {
        let mut pending =
            skins.into_iter().map(|skin| Ok((skin, self.asset.skin_joints(skin)?))).collect::<Checked<Vec<_>>>()?;
        let mut known: HashMap<usize, Mat4> = HashMap::new();
        let mut skin_to_world = HashMap::new();
        while !pending.is_empty() {
            let next =
                pending.iter().position(|(_, joints)| joints.iter().any(|node| known.contains_key(node))).unwrap_or(0);
            let (skin, joints) = pending.remove(next);
            let inverses = self.asset.inverse_binds(skin, joints.len())?;
            let anchor = (0..joints.len())
                .min_by_key(|&slot| (!known.contains_key(&joints[slot]), self.scene.nodes[joints[slot]].depth))
                .unwrap_or(0);
            let anchor_world =
                known.get(&joints[anchor]).or(through_root.then_some(&self.scene.nodes[joints[anchor]].world));
            // A character may be hidden by a scale of zero; its weights are the same anywhere.
            let to_world = anchor_world
                .map(|world| world * inverses[anchor])
                .filter(|matrix| invert(matrix).is_some())
                .unwrap_or_else(Mat4::identity);
            for (&node, inverse) in joints.iter().zip(&inverses) {
                let singular = || {
                    Fault::damaged(
                        format!("skins[{skin}].inverseBindMatrices"),
                        format!("the matrix of joint '{}' is singular", self.scene.nodes[node].name),
                    )
                };
                let bind = to_world * invert(inverse).ok_or_else(singular)?;
                known.entry(node).or_insert(bind);
            }
            skin_to_world.insert(skin, to_world);
        }
        let mut joints: Vec<Mat4> = Vec::with_capacity(self.nodes.len());
        for (&node, parent) in self.nodes.iter().zip(self.parents) {
            let world = self.scene.nodes[node].world;
            let below_parent = || {
                parent.and_then(|parent| {
                    Some(joints[parent] * invert(&self.scene.nodes[self.nodes[parent]].world)? * world)
                })
            };
            joints.push(known.get(&node).copied().or_else(below_parent).unwrap_or(world));
        }
        Ok(BindPose { joints, skin_to_world })
    }
}

/// Meshes that cannot be read are skipped here, and reported when they are bound.
fn sample_vertices(asset: &Asset, instances: &[Instance]) -> Vec<Vec3> {
    let mut points = Vec::new();
    for instance in instances.iter().filter(|instance| instance.stays.is_none()).take(SAMPLES) {
        for primitive in 0..asset.primitive_count(instance.mesh) {
            let read =
                || asset.primitive(instance.mesh, primitive).ok()?.attribute("POSITION").ok()??.vectors::<3>().ok();
            let positions = read().unwrap_or_default();
            let picked = positions.iter().step_by(positions.len() / SAMPLES + 1);
            points.extend(picked.map(|position| apply(&instance.to_world, &position.map(f64::from).into())));
        }
    }
    points.iter().step_by(points.len() / SAMPLES + 1).copied().collect()
}
