//! The skeleton of another asset, as a template.

use crate::anatomy::body::{Body, BodyPlan};
use crate::editing::copy_rig::copy_skeleton;
use crate::editing::hierarchy::move_trees;
use crate::editing::skeleton::place_joints;
use crate::math::{Mat4, origin_of, to_f32};
use crate::model::{Character, Layout, NodeId, Rig};
use crate::ops::asset::Asset;
use crate::ops::load;
use crate::rigging::fit::{Fitted, Overlay, overlay};
use crate::support::error::{Checked, Error, Fault};
use crate::support::setting::Setting;

use super::report::PlacedJoint;

pub struct Template<'a> {
    donor: &'a Asset,
    layout: Layout,
    body: Body,
}

impl<'a> Template<'a> {
    /// Takes the donor's largest skeleton.
    pub fn read(donor: &'a Asset) -> Result<Self, Error> {
        let mut layout = donor.ask(load::layout)?;
        layout.rigs.sort_by_key(|rig| std::cmp::Reverse(rig.skeleton.len()));
        let body = layout.rigs.first().map(|rig| Body::as_named(&rig.skeleton)).filter(|body| body.hips.is_some());
        let fix = "name a glTF file with the skeleton of a character";
        let body = body.ok_or_else(|| donor.error(Fault::new("", "it has no skeleton with a spine to fit", fix)))?;
        Ok(Self { donor, layout, body })
    }

    fn rig(&self) -> &Rig {
        &self.layout.rigs[0]
    }

    pub fn plan(&self) -> BodyPlan {
        self.body.plan
    }

    fn over(&self, fitted: &Fitted) -> Checked<Overlay> {
        overlay(&self.rig().skeleton, &self.body, fitted).ok_or_else(|| {
            let cause = "has a skeleton that cannot be laid over this mesh";
            Fault::of(Setting("template"), cause, "give the skeleton of a similar body, or none")
        })
    }

    /// The names of its joints, each with the default name of the fitted joint that it stands for.
    pub fn aliases(&self, fitted: &Fitted) -> Vec<(String, String)> {
        let names =
            |(own, twin): (usize, usize)| (self.rig().skeleton.joints[own].name.clone(), fitted.joints[twin].name());
        self.over(fitted).into_iter().flat_map(|overlay| overlay.twins).map(names).collect()
    }

    /// For each fitted joint, the name of its own joint that stands for it. A root above the hips stands for a base.
    pub fn names_of(&self, fitted: &Fitted) -> Vec<Option<String>> {
        let (joints, mut names) = (&self.rig().skeleton.joints, vec![None; fitted.joints.len()]);
        let root = self
            .body
            .hips
            .and_then(|hips| std::iter::successors(joints[hips].parent, |&joint| joints[joint].parent).last());
        let twins = self.over(fitted).into_iter().flat_map(|overlay| overlay.twins);
        twins
            .chain(root.zip(fitted.find(None, "Base")))
            .for_each(|(own, twin)| names[twin] = Some(joints[own].name.clone()));
        names
    }

    /// Copies the skeleton into the character, laid over the fit and then moved by `motion`.
    pub fn add(&self, character: &mut Character, fitted: &Fitted, motion: &Mat4) -> Checked<Vec<PlacedJoint>> {
        let (overlay, skeleton) = (self.over(fitted)?, &self.rig().skeleton);
        let (skin, copies) = copy_skeleton(character, &self.donor.character, &self.layout.scene, self.rig());
        let (scene, nodes): (_, Vec<NodeId>) =
            (character.scene(), skeleton.nodes().map(|node| copies[&node]).collect());
        let mut roots: Vec<NodeId> = nodes.iter().map(|&node| scene.nodes[node].root).collect();
        roots.sort();
        roots.dedup();
        move_trees(character, &scene, &roots, &(motion * overlay.placement), |root| nodes.contains(&root));
        let matrices = overlay.joints.iter().map(|(matrix, _)| motion * matrix);
        place_joints(character, skin, &nodes.iter().copied().zip(matrices).collect());
        let placed = skeleton.joints.iter().zip(&overlay.joints).map(|(joint, (matrix, confidence))| PlacedJoint {
            name: joint.name.clone(),
            parent: joint.parent,
            position: to_f32(&origin_of(&(motion * matrix))),
            confidence: *confidence as f32,
        });
        Ok(placed.collect())
    }
}
