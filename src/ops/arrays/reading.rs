//! A character's meshes, joints, weights and animations as plain arrays.

use std::ops::Range;

use super::listed::ListedJoints;
use crate::animation::sampling::sample_clip;
use crate::math::to_f32;
use crate::model::{Character, Clip, NodeId, Spring};
use crate::ops::asset::Asset;
use crate::ops::load;
use crate::support::error::{Error, Fault};
use crate::support::limits;

/// A skeleton and the weights that bind the meshes to it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SkinArrays {
    /// Parents come first. They are in the order of their nodes where that allows it, and so as they were given.
    pub joints: Vec<SkinJoint>,
    /// The vertices of all meshes, one mesh after the other, in the world and in the bind pose.
    pub positions: Vec<[f32; 3]>,
    /// Places among `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// Each mesh's node name, and its part of `positions`.
    pub meshes: Vec<(String, Range<usize>)>,
    /// For each vertex, its joints by their places in [`SkinArrays::joints`], each with its weight.
    pub weights: Vec<Vec<(usize, f32)>>,
}

/// One joint of [`SkinArrays`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SkinJoint {
    /// Its name.
    pub name: String,
    /// Its parent's place among the joints.
    pub parent: Option<usize>,
    /// Its node, by which tracks name it.
    pub node: usize,
    /// Where it stands in the world, in the bind pose.
    pub position: [f32; 3],
    /// From its space to the world in the bind pose, by columns.
    pub bind_matrix: [[f32; 4]; 4],
}

impl Asset {
    /// The joints of all its skeletons, and the weights of all its meshes. A prop has all its weight on the joint that
    /// holds it, and a mesh that is not bound has none.
    pub fn skin(&self) -> Result<SkinArrays, Error> {
        let layout = self.ask(load::layout)?.unflattened();
        let (view, listed) =
            (self.ask(|character| load::whole_view(character, &layout, |_| true))?, ListedJoints::of(&layout));
        let joints = listed.in_order().map(|joint| SkinJoint {
            name: joint.name.clone(),
            parent: joint.parent.map(|parent| listed.places[parent]),
            node: joint.node.index(),
            position: to_f32(&joint.position()),
            bind_matrix: joint.bind.cast::<f32>().into(),
        });
        let row = |vertex| {
            view.weights.row(vertex).iter().map(|own| (listed.places[own.joint.index()], own.weight)).collect()
        };
        let meshes = view.geometry.instances.iter().zip(&view.geometry.mesh.submeshes);
        Ok(SkinArrays {
            joints: joints.collect(),
            positions: view.positions().iter().map(to_f32).collect(),
            meshes: meshes.map(|(instance, submesh)| (instance.name.clone(), submesh.vertices.clone())).collect(),
            weights: (0..view.positions().len()).map(row).collect(),
            triangles: view.geometry.mesh.triangles,
        })
    }

    /// At each of these seconds of a clip, the matrix of each of [`SkinArrays::joints`] from its space to the world, by
    /// columns. `clip` is a name or an index. Before its first key and after its last, a clip holds still.
    ///
    /// ```
    /// let bare = autorig::Asset::open("fixtures/bare.glb", &Default::default())?;
    /// let (moving, _) = autorig::animate(autorig::rig(bare, &Default::default())?.0, &Default::default())?;
    /// let frames = moving.sample("walk", &[0.0, 0.3])?;
    /// assert_ne!(frames[0], frames[1]);
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn sample(&self, clip: &str, times: &[f64]) -> Result<Vec<Vec<[[f32; 4]; 4]>>, Error> {
        self.ask(|character| {
            if let Some(time) = times.iter().find(|time| !time.is_finite()) {
                return Err(Fault::new("", format!("it cannot be played at {time} seconds"), "give finite times"));
            }
            let (layout, clip) = (load::layout(character)?, load::clip(character, clip)?);
            let listed = ListedJoints::of(&layout);
            let (count, most) = (listed.places.len().max(1), limits::DECODED_BYTES / size_of::<[f32; 16]>());
            if times.len() > most / count {
                let cause = format!("{} times for {count} joints are over the limit of {most} matrices", times.len());
                return Err(Fault::new("", cause, "ask for fewer at once"));
            }
            let frame = |&time: &f64| {
                let worlds = sample_clip(&clip, &layout.scene, time).worlds(&layout.scene);
                listed.in_order().map(|joint| worlds[joint.node].cast::<f32>().into()).collect()
            };
            Ok(times.iter().map(frame).collect())
        })
    }

    /// What messages call it: its path, or the name that it was given.
    pub fn title(&self) -> &str {
        self.name()
    }

    /// The name of a node that a track drives, if it has one.
    pub fn node_name(&self, node: NodeId) -> Option<&str> {
        self.character.nodes.get(node.index())?.name.as_deref()
    }

    /// Its animations, with all their keys.
    pub fn clips(&self) -> Result<Vec<Clip>, Error> {
        self.ask(Character::clips)
    }

    /// The chains that swing at run time, if it is a VRM.
    pub fn springs(&self) -> &[Spring] {
        &self.character.springs
    }
}
