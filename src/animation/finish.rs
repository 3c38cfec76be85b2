//! What follows once a pose's joints are set: drivers, the user's morph weights and the blend of each joint.

use std::collections::HashMap;

use super::deformer::Skinning;
use super::driving::drive;
use super::pose::Pose;
use super::posed::Posed;
use super::poser::PoseOptions;
use crate::math::{Mat4, Vec3};
use crate::model::{CharacterView, NodeId};
use crate::support::error::{Checked, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;

pub struct Finish<'a> {
    character: &'a CharacterView,
    /// A submesh, one of its targets and its weight.
    morphs: Vec<(usize, usize, f64)>,
    /// For each joint; empty for linear blending throughout.
    dual_shares: Vec<f64>,
}

impl<'a> Finish<'a> {
    pub fn new(character: &'a CharacterView, options: &PoseOptions) -> Checked<Self> {
        let dual_shares = dual_shares(character, options.skinning, &options.dual_quaternion)?;
        Ok(Self { character, morphs: morph_weights(character, &options.morphs)?, dual_shares })
    }

    pub fn apply(&self, pose: &mut Pose) {
        let CharacterView { drivers, scene, geometry, morphs, .. } = self.character;
        drive(drivers, scene, pose);
        if !self.dual_shares.is_empty() {
            self.fade_shapes(pose);
            pose.dual_shares.clone_from(&self.dual_shares);
        }
        for &(submesh, target, weight) in &self.morphs {
            let weights = pose.morph_weights.entry(geometry.instances[submesh].node).or_default();
            weights.extend(morphs[submesh].iter().skip(weights.len()).map(|target| target.weight));
            weights[target] = weight;
        }
    }

    /// The vertices and joints once each joint has made its move from the bind pose. Sub-joints obey their drivers.
    pub fn moved(&self, moves: &[Mat4], skinning: Skinning) -> Checked<(Vec<Vec3>, Vec<Mat4>)> {
        let CharacterView { drivers, scene, skeleton, .. } = self.character;
        let free = skeleton.joints.iter().zip(moves).filter(|(joint, _)| !drivers.has_sub_joint(joint.node));
        let worlds: HashMap<NodeId, Mat4> = free.map(|(joint, motion)| (joint.node, motion * joint.bind)).collect();
        let mut pose = Pose::placing(scene, |node| worlds.get(&node).copied());
        self.apply(&mut pose);
        let posed = Posed::new(self.character, &pose, skinning);
        Ok((posed.positions()?, posed.joints()))
    }

    /// Whether it changes more than the joints' own moves do.
    pub fn matters(&self) -> bool {
        !self.character.drivers.is_empty() || !self.dual_shares.is_empty()
    }

    /// Shapes make up for linear blending, and would swell a joint that does not use it.
    fn fade_shapes(&self, pose: &mut Pose) {
        let CharacterView { drivers, skeleton, .. } = self.character;
        let share =
            |node: NodeId| skeleton.nodes().position(|own| own == node).map_or(0.0, |joint| self.dual_shares[joint]);
        for space in &drivers.spaces {
            let linear = 1.0 - (share(space.hinge.joint) + share(space.hinge.base)) / 2.0;
            for (node, slots) in &drivers.slots {
                let weights = pose.morph_weights.get_mut(node).into_iter().flatten().zip(&slots.names);
                let own = weights.filter(|(_, name)| space.shapes.iter().any(|shape| shape.name == **name));
                own.for_each(|(weight, _)| *weight *= linear);
            }
        }
    }
}

fn morph_weights(character: &CharacterView, wanted: &[(String, f64)]) -> Checked<Vec<(usize, usize, f64)>> {
    let (setting, mut weights) = (Setting("morphs"), Vec::new());
    let morphs = &character.morphs;
    let places = morphs.iter().enumerate().flat_map(|(submesh, own)| (0..own.len()).map(move |at| (submesh, at)));
    let places: Vec<(usize, usize)> = places.collect();
    let named = Named::new("morph target", places.iter().map(|&(submesh, at)| vec![morphs[submesh][at].name.as_str()]));
    for (pattern, weight) in wanted {
        if !(*weight as f32).is_finite() {
            return Err(Fault::of(
                setting,
                format!("gives '{pattern}' a weight that is not finite"),
                "give a plain number",
            ));
        }
        if places.is_empty() {
            let cause = format!("'{pattern}' cannot be set: the file has no morph target");
            return Err(Fault::of(setting, cause, "leave it out, or give a file with blend shapes"));
        }
        weights.extend(named.matching(setting, pattern)?.into_iter().map(|at| (places[at].0, places[at].1, *weight)));
    }
    Ok(weights)
}

/// A later pattern overrules an earlier one. Sub-joints go with their bone.
fn dual_shares(character: &CharacterView, skinning: Skinning, wanted: &[(String, f64)]) -> Checked<Vec<f64>> {
    let (skeleton, setting) = (&character.skeleton, Setting("dual_quaternion"));
    if wanted.is_empty() && (skinning == Skinning::Linear || character.drivers.is_empty()) {
        return Ok(Vec::new());
    }
    let mut shares = vec![f64::from(skinning == Skinning::DualQuaternion); skeleton.len()];
    for (pattern, share) in wanted {
        if !(0.0..=1.0).contains(share) {
            return Err(Fault::of(
                setting,
                format!("gives '{pattern}' a share of {share}"),
                "give a number from 0 to 1",
            ));
        }
        skeleton.named().matching(setting, pattern)?.into_iter().for_each(|joint| shares[joint] = *share);
    }
    for joint in 0..skeleton.len() {
        let is_sub_joint = character.drivers.has_sub_joint(skeleton.node(joint));
        shares[joint] = shares[skeleton.parent(joint).filter(|_| is_sub_joint).unwrap_or(joint)];
    }
    Ok(shares)
}
