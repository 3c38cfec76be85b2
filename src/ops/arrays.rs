//! Plain arrays in and out, for programs that have their own meshes and no file.

use super::asset::Asset;
use super::load;
use crate::editing::skeleton::{add_joints, place_joints};
use crate::math::{Mat4, Vec3, to_f32};
use crate::model::{Character, Clip, Primitive, Shading, Spring, StoredMesh, StoredNode};
use crate::support::error::{Checked, Error, Fault};
use crate::support::limits;

/// A skeleton and the weights that bind the meshes to it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SkinArrays {
    /// Parents come first.
    pub joints: Vec<SkinJoint>,
    /// The vertices of all meshes, one mesh after the other, in the world and in the bind pose.
    pub positions: Vec<[f32; 3]>,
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
    /// A character of one mesh, in metres and with Y up. Messages call it `name`.
    ///
    /// ```
    /// let positions = [[0.1, 0.0, 0.0], [-0.1, 0.0, 0.1], [-0.1, 0.0, -0.1], [0.0, 2.0, 0.0]];
    /// let spike = autorig::Asset::from_arrays("spike", &positions, &[[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?;
    /// let spike = spike.with_skeleton(&[("base", None, [0.0, 0.0, 0.0]), ("top", Some(0), [0.0, 1.0, 0.0])])?;
    /// let (bound, _) = autorig::bind(spike, &Default::default())?;
    /// assert_eq!(bound.skin()?.weights[0][0].0, 0);
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn from_arrays(name: &str, positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        check_mesh(positions, triangles).map_err(|fault| fault.in_file(name))?;
        let primitive = Primitive::new(0, positions.to_vec(), triangles.to_vec(), Shading::default());
        let mut character = Character::default();
        character.meshes.push(StoredMesh::new(name, vec![primitive], Vec::new()));
        let node = character.add_node(StoredNode { mesh: Some(0), ..StoredNode::named(name) });
        character.scenes.push(vec![node]);
        Ok(Self::new(name, character))
    }

    /// Adds a skeleton to bind to. Each joint has a name, the place of an earlier joint as its parent, and a position
    /// in the world. [`Asset::from_arrays`] has an example.
    pub fn with_skeleton(self, joints: &[(&str, Option<usize>, [f32; 3])]) -> Result<Self, Error> {
        let add = |character: &mut Character| {
            check_joints(joints)?;
            let named: Vec<_> = joints.iter().map(|&(name, parent, _)| (name.to_owned(), parent)).collect();
            let (skin, nodes) = add_joints(character, &named, false);
            let matrices = joints.iter().map(|joint| Mat4::new_translation(&Vec3::from(joint.2.map(f64::from))));
            place_joints(character, skin, &nodes.into_iter().zip(matrices).collect());
            Ok(())
        };
        Ok(self.change(add)?.0)
    }

    /// The joints of all its skeletons, and the weights of all its meshes. A prop has all its weight on the joint that
    /// holds it, and a mesh that is not bound has none.
    pub fn skin(&self) -> Result<SkinArrays, Error> {
        let view =
            self.ask(|character| load::whole_view(character, &load::layout(character)?.unflattened(), |_| true))?;
        let joints = view.skeleton.joints.iter().map(|joint| SkinJoint {
            name: joint.name.clone(),
            parent: joint.parent,
            node: joint.node.index(),
            position: to_f32(&joint.position()),
            bind_matrix: joint.bind.cast::<f32>().into(),
        });
        let row = |vertex| view.weights.row(vertex).iter().map(|own| (own.joint.index(), own.weight)).collect();
        Ok(SkinArrays {
            joints: joints.collect(),
            positions: view.positions().iter().map(to_f32).collect(),
            weights: (0..view.positions().len()).map(row).collect(),
        })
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

fn check_mesh(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Checked<()> {
    limits::check("", "vertices", positions.len() as u64, limits::VERTICES)?;
    limits::check("", "triangles", triangles.len() as u64, limits::TRIANGLES)?;
    if let Some(vertex) = positions.iter().position(|position| !position.iter().all(|x| x.is_finite())) {
        return Err(Fault::new(format!("vertex {vertex}"), "a coordinate is NaN or infinite", "repair or delete it"));
    }
    if let Some(at) = triangles.as_flattened().iter().position(|&corner| corner as usize >= positions.len()) {
        let cause = format!("it has vertex {}, and there are {}", triangles.as_flattened()[at], positions.len());
        return Err(Fault::new(format!("triangle {}", at / 3), cause, "count the vertices from 0"));
    }
    if triangles.is_empty() {
        return Err(Fault::new("", "it has no triangles", "if it is a point cloud, make a surface from it first"));
    }
    Ok(())
}

fn check_joints(joints: &[(&str, Option<usize>, [f32; 3])]) -> Checked<()> {
    if limits::check("", "joints", joints.len() as u64, limits::JOINTS)? == 0 {
        return Err(Fault::new("", "the skeleton has no joints", "give at least one"));
    }
    for (index, (name, parent, position)) in joints.iter().enumerate() {
        if parent.is_some_and(|parent| parent >= index) {
            return Err(Fault::new(
                format!("joint '{name}'"),
                "its parent does not come before it",
                "list parents first",
            ));
        }
        if !position.iter().all(|x| x.is_finite()) {
            return Err(Fault::new(format!("joint '{name}'"), "a coordinate is NaN or infinite", "give it a position"));
        }
    }
    Ok(())
}
