//! The Verlet step of `VRMC_springBone` 1.0.

use crate::animation::pose::Pose;
use crate::math::{Mat4, Quat, Segment, Transform, Vec3, apply, direction, invert, origin_of, swing};
use crate::model::{NodeId, Scene, Spring, SpringJoint};

/// A joint that swings, with the moving point that it aims at.
struct Swinger<'a> {
    spring: usize,
    joint: &'a SpringJoint,
    /// Its bone's end, in its own space.
    end: Vec3,
    /// Where that end is and was, in the space of the spring's centre.
    tails: [Vec3; 2],
    rotation: Quat,
}

pub struct Simulation<'a> {
    scene: &'a Scene,
    springs: &'a [Spring],
    /// For each node.
    swingers: Vec<Option<Swinger<'a>>>,
}

impl<'a> Simulation<'a> {
    /// At rest in a pose. The last joint of a row swings only in VRM 0.x, which `swings_last` says.
    pub fn new(scene: &'a Scene, springs: &'a [Spring], swings_last: bool, pose: &Pose) -> Self {
        let (worlds, mut swingers) = (pose.worlds(scene), Vec::from_iter(scene.ids().map(|_| None)));
        for (index, spring) in springs.iter().enumerate() {
            for (joint, end) in spring.bones(scene, swings_last) {
                let tail = apply(&centre_of(spring, &worlds)[1], &apply(&worlds[joint.node], &end));
                let rotation = scene.nodes[joint.node].transform.rotation;
                swingers[joint.node] = Some(Swinger { spring: index, joint, end, tails: [tail; 2], rotation });
            }
        }
        Self { scene, springs, swingers }
    }

    /// Each swinging node with its present rotation, always in the same order.
    pub fn rotations(&self) -> impl Iterator<Item = (NodeId, Quat)> {
        self.scene.ids().zip(&self.swingers).filter_map(|(node, swinger)| Some((node, swinger.as_ref()?.rotation)))
    }

    /// Takes all that is in motion to another place in the world, as when a clip that travels starts again.
    pub fn carry(&mut self, motion: &Mat4) {
        for swinger in self.swingers.iter_mut().flatten().filter(|own| self.springs[own.spring].centre.is_none()) {
            swinger.tails = swinger.tails.map(|tail| apply(motion, &tail));
        }
    }

    /// Goes on by some seconds, to a new pose of the body.
    pub fn step(&mut self, pose: &Pose, seconds: f64) {
        let mut worlds = pose.worlds(self.scene);
        let capsules = |spring: &Spring| -> Vec<(Segment, f64)> {
            let placed = spring.colliders.iter().map(|own| {
                let [from, to] = own.ends.map(|end| apply(&worlds[own.node], &end.into()));
                (Segment::new(from, to), own.radius)
            });
            placed.collect()
        };
        let settings: Vec<_> = self.springs.iter().map(|own| (centre_of(own, &worlds), capsules(own))).collect();
        for &id in &self.scene.order {
            let node = &self.scene.nodes[id];
            let (above, posed) =
                (node.parent.map_or(Mat4::identity(), |parent| worlds[parent]), pose.transforms.get(&id));
            worlds[id] = above
                * match &mut self.swingers[id] {
                    Some(swinger) => {
                        let rest = Transform { rotation: node.transform.rotation, ..*posed.unwrap_or(&node.transform) };
                        let (centre, capsules) = &settings[swinger.spring];
                        swinger.rotation =
                            rest.rotation * swinger.advance(&(above * rest.matrix()), centre, capsules, seconds);
                        Transform { rotation: swinger.rotation, ..rest }.matrix()
                    }
                    None => posed.map_or(node.local, Transform::matrix),
                };
        }
    }
}

impl Swinger<'_> {
    /// Returns the turn from its rest, which is `unswung` in the world.
    fn advance(&mut self, unswung: &Mat4, centre: &[Mat4; 2], capsules: &[(Segment, f64)], seconds: f64) -> Quat {
        let Some(inverse) = invert(unswung) else { return Quat::identity() };
        let (head, joint, [now, before]) = (origin_of(unswung), self.joint, self.tails);
        let bone = apply(unswung, &self.end) - head;
        let on_bone = |tail: Vec3| head + direction(tail - head) * bone.norm();
        let coasted = apply(&centre[0], &(now + (now - before) * (1.0 - joint.drag)));
        let mut tail = on_bone(coasted + (direction(bone) * joint.stiffness + Vec3::from(joint.gravity)) * seconds);
        for (axis, radius) in capsules {
            let away = tail - axis.closest_to(&tail);
            let depth = radius + joint.radius - away.norm();
            if depth > 0.0 {
                tail = on_bone(tail + direction(away) * depth);
            }
        }
        self.tails = [apply(&centre[1], &tail), now];
        swing(&self.end, &apply(&inverse, &tail))
    }
}

/// From the space of a spring's centre to the world, and back.
fn centre_of(spring: &Spring, worlds: &[Mat4]) -> [Mat4; 2] {
    let both = spring.centre.and_then(|centre| Some([worlds[centre], invert(&worlds[centre])?]));
    both.unwrap_or([Mat4::identity(); 2])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Collider, Node};

    /// Where the end of a level bone of 1 m comes to rest.
    fn rest(gravity: f64, colliders: Vec<Collider>) -> Vec3 {
        let node = |x: f64, children: Vec<NodeId>| {
            let transform = Transform::from_matrix(&Mat4::new_translation(&(Vec3::x() * x)));
            Node { children, ..Node::new(String::new(), transform) }
        };
        let scene = Scene::new(vec![node(0.0, vec![NodeId(1)]), node(1.0, vec![]), node(0.0, vec![])]);
        let joint = |node| SpringJoint { node, radius: 0.1, stiffness: 2.0, drag: 0.2, gravity: [0.0, -gravity, 0.0] };
        let springs = [Spring { joints: vec![joint(0), joint(1)], colliders, ..Spring::default() }];
        assert_eq!(Simulation::new(&scene, &springs, true, &Pose::default()).rotations().count(), 2);
        let mut simulation = Simulation::new(&scene, &springs, false, &Pose::default());
        (0..600).for_each(|_| simulation.step(&Pose::default(), 1.0 / 60.0));
        let [(_, rotation)] = simulation.rotations().collect::<Vec<_>>()[..] else { panic!("only the first swings") };
        rotation * Vec3::x()
    }

    #[test]
    fn a_bone_rests_between_its_stiffness_and_gravity_or_on_a_collider() {
        assert!((rest(1.5, Vec::new()) - Vec3::new(0.8, -0.6, 0.0)).norm() < 1e-6);
        let rail = Collider { node: 2, ends: [[0.9, -0.5, -1.0], [0.9, -0.5, 1.0]], radius: 0.2 };
        assert!(((rest(1.5, vec![rail]) - Vec3::new(0.9, -0.5, 0.0)).norm() - 0.3).abs() < 2e-3);
    }
}
