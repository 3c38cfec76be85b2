//! A character from meshes and joints that are plain arrays.

use std::collections::HashSet;

use nalgebra::{Matrix3, Rotation3};

use crate::editing::skeleton::{add_joints, place_joints};
use crate::math::{Mat4, Quat, Vec3, linear_part, swing, to_f64};
use crate::model::{
    Character, Data, Influence, Influences, JointId, NodeId, Placement, Primitive, Shading, StoredMesh, StoredNode,
    WeightFormat, Weights,
};
use crate::ops::asset::Asset;
use crate::support::error::{Checked, Error, Fault};
use crate::support::limits;

/// A child stands on its parent's tail within this share of the bone's length.
const ON_TAIL: f64 = 1e-3;
/// How far axes may be from unit vectors at right angles, by rounding.
const SKEW: f64 = 1e-3;

/// A mesh for [`Asset::from_meshes`], in the world.
#[derive(Debug, Clone, Default)]
pub struct NewMesh {
    /// No other mesh has it.
    pub name: String,
    /// In metres, with Y up.
    pub positions: Vec<[f32; 3]>,
    /// Places among `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// The weights that it has, if any: equally many for each vertex, each after its joint's place. Zero fills a row.
    pub weights: Option<Vec<(u32, f32)>>,
}

/// A joint for [`Asset::from_meshes`], in the world.
#[derive(Debug, Clone, Default)]
pub struct NewJoint {
    /// No other joint has it.
    pub name: String,
    /// The place of an earlier joint.
    pub parent: Option<usize>,
    /// Where it stands.
    pub head: [f32; 3],
    /// Where its bone ends. If no child stands there, an empty node `NAME_end` marks the place.
    pub tail: Option<[f32; 3]>,
    /// Its X, Y and Z axes. By default Y points at the tail, and without a tail they are the world's.
    pub axes: Option<[[f32; 3]; 3]>,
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
        let (positions, triangles) = (positions.to_vec(), triangles.to_vec());
        Self::from_meshes(name, vec![NewMesh { name: name.to_owned(), positions, triangles, weights: None }], &[])
    }

    /// A character of any number of meshes, with a skeleton if there are joints. [`Asset::skin`] keeps the order of
    /// the meshes, of their vertices and of the joints.
    ///
    /// ```
    /// let joint = autorig::NewJoint { name: "stem".into(), tail: Some([0.0, 1.0, 0.0]), ..Default::default() };
    /// let bare = autorig::Asset::from_meshes("flower", Vec::new(), &[joint])?;
    /// assert_eq!(bare.tails()?, [[0.0, 1.0, 0.0]]);
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn from_meshes(name: &str, meshes: Vec<NewMesh>, joints: &[NewJoint]) -> Result<Self, Error> {
        Ok(Self::new(name, build(name, meshes, joints).map_err(|fault| fault.in_file(name))?))
    }

    /// Adds a skeleton to bind to. Each joint has a name, the place of an earlier joint as its parent, and a position
    /// in the world. [`Asset::from_arrays`] has an example.
    pub fn with_skeleton(self, joints: &[(&str, Option<usize>, [f32; 3])]) -> Result<Self, Error> {
        let new =
            |&(name, parent, head): &(&str, _, _)| NewJoint { name: name.into(), parent, head, ..Default::default() };
        let joints: Vec<NewJoint> = joints.iter().map(new).collect();
        Ok(self.change(|character| add_skeleton(character, &joints))?.0)
    }
}

fn build(name: &str, meshes: Vec<NewMesh>, joints: &[NewJoint]) -> Checked<Character> {
    if meshes.is_empty() && joints.is_empty() {
        return Err(Fault::new("", "it has no mesh and no skeleton", "give at least one of them"));
    }
    refuse_namesakes("mesh", meshes.iter().map(|mesh| &mesh.name))?;
    refuse_namesakes("joint", joints.iter().map(|joint| &joint.name))?;
    limits::check("", "joints", joints.len() as u64, limits::JOINTS)?;
    limits::check("", "vertices", meshes.iter().map(|mesh| mesh.positions.len() as u64).sum(), limits::VERTICES)?;
    limits::check("", "triangles", meshes.iter().map(|mesh| mesh.triangles.len() as u64).sum(), limits::TRIANGLES)?;
    let (mut character, mut nodes) = (Character::default(), Vec::new());
    for mesh in meshes {
        let (own_name, skin) = (mesh.name.clone(), mesh.weights.is_some().then_some(0));
        let named = |fault: Fault| if own_name == name { fault } else { fault.during(format!("mesh '{own_name}'")) };
        let node = StoredNode { mesh: Some(character.meshes.len()), ..StoredNode::named(&own_name) };
        character.meshes.push(stored_mesh(mesh, joints.len()).map_err(named)?);
        nodes.push((character.add_node(node), skin));
    }
    character.scenes.push(nodes.iter().map(|&(node, _)| node).collect());
    if !joints.is_empty() {
        add_skeleton(&mut character, joints)?;
        nodes.iter().for_each(|&(node, skin)| character.nodes[node].skin = skin);
    }
    if nodes.is_empty() {
        // A skeleton is shown where its meshes are, so one without any is not shown yet.
        character.scenes = vec![vec![NodeId::new(0)]];
    }
    Ok(character)
}

fn stored_mesh(NewMesh { name, positions, triangles, weights }: NewMesh, joints: usize) -> Checked<StoredMesh> {
    check_mesh(&positions, &triangles)?;
    let influences = weights.map(|weights| influences(&weights, positions.len(), joints)).transpose()?;
    let mut mesh =
        StoredMesh::new(&name, vec![Primitive::new(0, positions, triangles, Shading::default())], Vec::new());
    if let Some(influences) = influences {
        mesh.set_influences(vec![Data::new(influences)], WeightFormat::F32);
    }
    Ok(mesh)
}

fn influences(given: &[(u32, f32)], vertices: usize, joints: usize) -> Checked<Influences> {
    if joints == 0 {
        return Err(Fault::new("", "it has weights, and there is no skeleton", "give the joints that they refer to"));
    }
    if !given.len().is_multiple_of(vertices) {
        let cause = format!("it has {} weights for {vertices} vertices", given.len());
        return Err(Fault::new("", cause, "give equally many for each vertex"));
    }
    let (width, mut weights, mut row) = (given.len() / vertices, Weights::default(), Vec::new());
    for vertex in 0..vertices {
        row.clear();
        for &(joint, weight) in given[vertex * width..][..width].iter().filter(|own| own.1 != 0.0) {
            let refuse = |cause: String, fix: &str| Err(Fault::new(format!("vertex {vertex}"), cause, fix));
            if joint as usize >= joints {
                return refuse(format!("it has weight on joint {joint}, and there are {joints}"), "count them from 0");
            }
            if !(weight.is_finite() && weight > 0.0) {
                return refuse(format!("it has a weight of {weight}"), "give weights from 0 to 1");
            }
            row.push(Influence { joint: JointId(joint), weight });
        }
        weights.push_row(&row);
    }
    Ok(Influences::pack(&weights, 0..vertices, &Vec::from_iter(0..joints as u16), WeightFormat::F32))
}

fn add_skeleton(character: &mut Character, joints: &[NewJoint]) -> Checked<()> {
    if limits::check("", "joints", joints.len() as u64, limits::JOINTS)? == 0 {
        return Err(Fault::new("", "the skeleton has no joints", "give at least one"));
    }
    let matrices: Vec<Mat4> = joints.iter().enumerate().map(bind_matrix).collect::<Checked<_>>()?;
    let named: Vec<_> = joints.iter().map(|joint| (joint.name.clone(), joint.parent)).collect();
    let (skin, nodes) = add_joints(character, &named, false);
    place_joints(character, skin, &nodes.iter().copied().zip(matrices.iter().copied()).collect());

    let mut unmarked: Vec<Option<Vec3>> = joints.iter().map(bone).collect();
    for (child, parent) in joints.iter().filter_map(|child| Some((child, child.parent?))) {
        let offset = to_f64(child.head) - to_f64(joints[parent].head);
        unmarked[parent].take_if(|bone| (*bone - offset).norm() <= ON_TAIL * bone.norm());
    }
    for (joint, bone) in unmarked.into_iter().enumerate().filter_map(|(joint, bone)| Some((joint, bone?))) {
        let translation = Some(linear_part(&matrices[joint]).tr_mul(&bone).into());
        let placement = Placement { translation, ..Placement::default() };
        let marker =
            character.add_node(StoredNode { placement, ..StoredNode::named(&format!("{}_end", joints[joint].name)) });
        character.nodes[nodes[joint]].children.push(marker);
    }
    Ok(())
}

/// From its head to its tail, if they are apart.
fn bone(joint: &NewJoint) -> Option<Vec3> {
    joint.tail.filter(|&tail| tail != joint.head).map(|tail| to_f64(tail) - to_f64(joint.head))
}

fn bind_matrix((place, joint): (usize, &NewJoint)) -> Checked<Mat4> {
    let refuse = |cause: &str, fix: &str| Err(Fault::new(format!("joint '{}'", joint.name), cause, fix));
    if joint.parent.is_some_and(|parent| parent >= place) {
        return refuse("its parent does not come before it", "list parents first");
    }
    if !joint.axes.iter().flatten().chain(&joint.tail).chain([&joint.head]).flatten().all(|x| x.is_finite()) {
        return refuse("a coordinate is NaN or infinite", "give it a position");
    }
    let rotation = match joint.axes.map(|axes| Matrix3::from_columns(&axes.map(to_f64))) {
        Some(axes) if (axes.tr_mul(&axes) - Matrix3::identity()).amax() > SKEW || axes.determinant() < 0.0 => {
            return refuse("its axes are scaled, skewed or mirrored", "give a rotation");
        }
        Some(axes) => Quat::new_normalize(*Quat::from(Rotation3::from_matrix_unchecked(axes))),
        None => bone(joint).map_or_else(Default::default, |bone| swing(&Vec3::y(), &bone.normalize())),
    };
    Ok(rotation.to_homogeneous().append_translation(&to_f64(joint.head)))
}

fn refuse_namesakes<'a>(noun: &str, mut names: impl Iterator<Item = &'a String>) -> Checked<()> {
    let mut seen = HashSet::new();
    match names.find(|&name| !seen.insert(name)) {
        Some(name) => Err(Fault::new("", format!("more than one {noun} is called '{name}'"), "give each its own name")),
        None => Ok(()),
    }
}

fn check_mesh(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Checked<()> {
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
