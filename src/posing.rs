//! Puts a character in a pose, from joint rotations or an animation.

use nalgebra::UnitQuaternion;
use rayon::prelude::*;

use crate::asset::{Asset, Clip, Instance, Layout, NodePose};
use crate::character::{Character, no_weights};
use crate::error::{Checked, Error, Fault};
use crate::geometry::{Mat4, Vec3, apply, invert};
use crate::pose::{Deformer, Skinning};

/// A pose. The default is the one that the file stores.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PoseOptions {
    /// Joint patterns, each with degrees about the joint's local X, then Y, then Z. They add to the
    /// stored pose, or to the animation's.
    pub rotations: Vec<(String, [f64; 3])>,
    /// An animation's name or index.
    pub animation: Option<String>,
    /// Seconds into the animation. Without it, [`pose`] takes the start and a preview is animated.
    pub time: Option<f64>,
    /// How joints are blended.
    pub skinning: Skinning,
}

impl PoseOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.animation.is_some() || !self.rotations.is_empty()
    }
}

/// Makes a static model of the asset in a pose: no skins, morph targets or animations are left.
pub fn pose(mut asset: Asset, options: &PoseOptions) -> Result<Asset, Error> {
    let source = asset.clone();
    let mut freeze = || -> Checked<()> {
        let character = Character::read(&source, Layout::read(&source)?.unflattened(), |_| true)?;
        let poser = Poser::new(&source, &character, options)?;
        let pose = poser.node_pose(options.time.unwrap_or(0.0));
        let worlds = pose.worlds(&character.layout.scene);
        asset.freeze(&character.layout, &character.geometry, &pose, |submesh| {
            let (instance, vertices) =
                (&character.geometry.instances[submesh], character.geometry.mesh.submeshes[submesh].vertices.clone());
            Ok(poser.deformer(submesh, &worlds)?.map(|deformer| {
                vertices
                    .into_par_iter()
                    .map(|vertex| deformer.matrix(character.weights.row(vertex)) * instance.to_world)
                    .collect()
            }))
        })
    };
    freeze().map_err(|fault| source.blame(fault))?;
    Ok(asset)
}

pub(crate) struct Poser<'a> {
    asset: &'a Asset,
    character: &'a Character,
    pub clip: Option<Clip>,
    turns: Vec<(usize, UnitQuaternion<f64>)>,
    skinning: Skinning,
}

impl<'a> Poser<'a> {
    pub fn new(asset: &'a Asset, character: &'a Character, options: &PoseOptions) -> Checked<Self> {
        if !options.rotations.iter().flat_map(|rotation| rotation.1).chain(options.time).all(f64::is_finite) {
            return Err(Fault::new("", "an angle or the time is not finite", "give plain numbers"));
        }
        let clip = options.animation.as_ref().map(|name| asset.clip(&character.layout.scene, name)).transpose()?;
        let mut turns = Vec::new();
        for (pattern, degrees) in &options.rotations {
            let [x, y, z] = degrees.map(f64::to_radians);
            turns.extend(
                character
                    .skeleton
                    .named()
                    .matching("--rotate", pattern)?
                    .into_iter()
                    .map(|joint| (character.nodes[joint], UnitQuaternion::from_euler_angles(x, y, z))),
            );
        }
        let follows_joints = |instance: &Instance| asset.has_weights(instance) || instance.holder.is_some();
        if !turns.is_empty() && !character.layout.instances().any(follows_joints) {
            return Err(no_weights());
        }
        Ok(Self { asset, character, clip, turns, skinning: options.skinning })
    }

    pub fn node_pose(&self, time: f64) -> NodePose {
        let scene = &self.character.layout.scene;
        let mut pose = self.clip.as_ref().map(|clip| clip.sample(scene, time)).unwrap_or_default();
        for (node, turn) in &self.turns {
            pose.transform_mut(scene, *node).rotation *= turn;
        }
        pose
    }

    /// `None` for a mesh without a skin.
    fn deformer(&self, submesh: usize, worlds: &[Mat4]) -> Checked<Option<Deformer>> {
        let instance = &self.character.geometry.instances[submesh];
        let Some(skin) = instance.skin else { return Ok(None) };
        let moves = self.asset.joint_moves(instance, skin, &self.character.nodes, worlds)?;
        Ok(Some(Deformer::new(moves, self.character.skeleton.joints.iter().map(|joint| joint.bind), self.skinning)))
    }

    /// Where the character's vertices and joints are at a time.
    pub fn positions(&self, time: f64) -> Checked<(Vec<Vec3>, Vec<Mat4>)> {
        let (character, pose) = (self.character, self.node_pose(time));
        let worlds = pose.worlds(&character.layout.scene);
        let mut positions = self.asset.morphed_positions(&character.geometry, &pose)?;
        for (index, (instance, submesh)) in
            character.geometry.instances.iter().zip(&character.geometry.mesh.submeshes).enumerate()
        {
            let (deformer, whole) = (
                self.deformer(index, &worlds)?,
                worlds[instance.node] * invert(&instance.to_world).unwrap_or_else(Mat4::identity),
            );
            positions[submesh.vertices.clone()]
                .par_iter_mut()
                .zip(submesh.vertices.clone())
                .with_min_len(2048)
                .for_each(|(position, vertex)| {
                    *position = deformer.as_ref().map_or_else(
                        || apply(&whole, position),
                        |deformer| deformer.point(position, character.weights.row(vertex)),
                    );
                });
        }
        Ok((positions, character.nodes.iter().map(|&node| worlds[node]).collect()))
    }
}
