//! From nodes and meshes as a file lists them to a `Character`, whose meshes lie in the world.

use std::collections::HashMap;
use std::sync::Arc;

use super::context::EXPORT_AGAIN;
use super::mesh::DraftMesh;
use super::paths::without_folders;
use crate::math::{Mat4, Transform, Vec3, apply, invert, is_mirrored, linear_part};
use crate::model::{
    Appearance, Character, Clip, Geometry, Image, Influence, Instance, Joint, JointId, Material, MeshHeader,
    MorphTarget, Node, NodeId, PrimitiveAppearance, Scene, Skeleton, Skin, Submesh, SubmeshAppearance, VertexId,
};
use crate::support::error::{Checked, Fault};
use crate::support::limits;

/// A node with a skin is a root and has no transform: its mesh is in the world, in the bind pose.
#[derive(Default)]
pub struct Draft {
    pub nodes: Vec<Node>,
    pub meshes: Vec<DraftMesh>,
    pub skins: Vec<DraftSkin>,
    pub materials: Vec<Material>,
    pub clips: Vec<Clip>,
}

pub struct DraftSkin {
    pub joints: Vec<NodeId>,
    pub inverse_binds: Vec<Mat4>,
}

impl Draft {
    /// Meshes that stand where their vertices say, each on a node of its name.
    pub fn of_meshes(meshes: Vec<DraftMesh>, materials: Vec<Material>) -> Self {
        let node = |(index, mesh): (usize, &DraftMesh)| Node {
            mesh: Some(index),
            ..Node::new(mesh.name.clone(), Transform::from_matrix(&Mat4::identity()))
        };
        Self { nodes: meshes.iter().enumerate().map(node).collect(), meshes, materials, ..Self::default() }
    }

    pub fn into_character(mut self, images: Vec<Image>) -> Checked<Character> {
        self.check()?;
        self.complete_parts();
        let header = |mesh: &DraftMesh| MeshHeader { name: Some(mesh.name.clone()), ..MeshHeader::default() };
        let scene = Arc::new(Scene {
            meshes: self.meshes.iter().map(header).collect(),
            skins: self.skins.iter().map(DraftSkin::finished).collect(),
            ..Scene::new(self.nodes)
        });
        let mut character = Character::new(scene.clone(), skeleton_of(&scene, &self.skins), Geometry::default());
        character.clips = self.clips;
        character.appearance = Appearance { materials: self.materials, images, submeshes: Vec::new() };
        let joint_of_node: HashMap<NodeId, JointId> = character.skeleton.nodes().zip((0..).map(JointId)).collect();
        for mut instance in scene.ids().filter_map(|node| Instance::new(&scene, node)) {
            instance.unflatten();
            let slots = instance.skin.iter().flat_map(|&skin| &self.skins[skin].joints);
            let joint_of_slot: Vec<JointId> = slots.map(|node| joint_of_node[node]).collect();
            let mesh = &self.meshes[instance.mesh];
            add_weights(&mut character, mesh, &joint_of_slot);
            add_morphs(&mut character, mesh, &instance.to_world);
            add_geometry(&mut character, mesh, instance);
        }
        Ok(character)
    }

    pub fn remove_folders_from_names(&mut self) {
        let names = (self.materials.iter_mut().map(|material| &mut material.name))
            .chain(self.meshes.iter_mut().map(|mesh| &mut mesh.name))
            .chain(self.nodes.iter_mut().filter(|node| node.mesh.is_some()).map(|node| &mut node.name));
        names.for_each(|name| *name = without_folders(name).to_owned());
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let morphs = self.meshes.iter().flat_map(|mesh| &mesh.morphs).map(|morph| morph.name.as_str());
        (self.nodes.iter().map(|node| node.name.as_str()))
            .chain(self.materials.iter().map(|material| material.name.as_str()))
            .chain(self.clips.iter().map(|clip| clip.name.as_str()))
            .chain(morphs)
    }

    pub fn refuse_if_empty(self) -> Checked<Self> {
        if self.meshes.is_empty() && self.skins.is_empty() && self.clips.is_empty() {
            let fix = "if it is a point cloud, make a surface from it first; otherwise export it again with its faces";
            return Err(Fault::new("", "it has no faces", fix));
        }
        Ok(self)
    }

    fn check(&self) -> Checked<()> {
        limits::check("", "nodes", self.nodes.len() as u64, limits::NODES)?;
        let parts = self.nodes.iter().filter_map(|node| node.mesh).flat_map(|mesh| &self.meshes[mesh].parts);
        limits::check("", "vertices", parts.clone().map(|part| part.vertices.len() as u64).sum(), limits::VERTICES)?;
        limits::check("", "triangles", parts.map(|part| part.triangles.len() as u64).sum(), limits::TRIANGLES)?;
        let is_storable = |value: &f64| (*value as f32).is_finite();
        let damaged = |place: String| Err(Fault::new(place, "a transform is not a finite number", EXPORT_AGAIN));
        if let Some(node) = self.nodes.iter().find(|node| !node.local.iter().all(is_storable)) {
            return damaged(format!("node '{}'", node.name));
        }
        if !self.skins.iter().flat_map(|skin| &skin.inverse_binds).flatten().all(is_storable) {
            return damaged("bind pose".to_owned());
        }
        let is_sound = |clip: &&Clip| clip.tracks.iter().flat_map(|track| &track.values).all(is_storable);
        if let Some(clip) = self.clips.iter().find(|clip| !is_sound(clip)) {
            return damaged(format!("animation '{}'", clip.name));
        }
        self.meshes.iter().try_for_each(DraftMesh::check_coordinates)
    }

    /// Parts without a material get a plain one, since glTF's default is a dark metal.
    fn complete_parts(&mut self) {
        let plain = self.materials.len();
        for mesh in &mut self.meshes {
            for part in &mut mesh.parts {
                let material = *part.material.get_or_insert(plain);
                if material == self.materials.len() {
                    self.materials.push(Material::plain("Default"));
                }
                part.complete(&mesh.positions, &self.materials[material]);
            }
        }
    }
}

impl DraftSkin {
    fn finished(&self) -> Skin {
        Skin {
            joints: self.joints.clone(),
            has_matrices: true,
            inverse_binds: Ok(self.inverse_binds.clone()),
            binds: Ok(self.inverse_binds.iter().map(bind_of).collect()),
        }
    }
}

fn bind_of(inverse_bind: &Mat4) -> Mat4 {
    invert(inverse_bind).unwrap_or_else(Mat4::identity)
}

/// The joints of all skins.
fn skeleton_of(scene: &Scene, skins: &[DraftSkin]) -> Skeleton {
    let inverse_binds: HashMap<&NodeId, &Mat4> =
        skins.iter().rev().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds)).collect();
    let nodes: Vec<NodeId> = scene.order.iter().copied().filter(|node| inverse_binds.contains_key(node)).collect();
    let joint_of_node: HashMap<NodeId, usize> = nodes.iter().copied().zip(0..).collect();
    let above = scene.nearest_above(|node| joint_of_node.contains_key(&node));
    let joint = |&node: &NodeId| Joint {
        name: scene.nodes[node].name.clone(),
        parent: above[node].map(|parent| joint_of_node[&parent]),
        node,
        rest: scene.nodes[node].transform,
        bind: bind_of(inverse_binds[&node]),
        tip: None,
        humanoid: None,
        holds_prop: false,
        has_placeholder_bind: false,
        is_constrained: false,
    };
    Skeleton::new(nodes.iter().map(joint).collect())
}

fn add_weights(character: &mut Character, mesh: &DraftMesh, joint_of_slot: &[JointId]) {
    let mut row = Vec::new();
    for &position in mesh.parts.iter().flat_map(|part| &part.vertices) {
        let stored = mesh.weights.iter().flat_map(|weights| weights.row(position as usize));
        row.clear();
        row.extend(stored.map(|influence| Influence { joint: joint_of_slot[influence.joint], ..*influence }));
        character.weights.push_row(&row);
    }
}

/// To be called before the mesh's vertices are added.
fn add_morphs(character: &mut Character, mesh: &DraftMesh, to_world: &Mat4) {
    let first = character.positions().len();
    let targets = mesh.morphs.iter().map(|morph| {
        let mut dense = vec![Vec3::zeros(); mesh.positions.len()];
        morph.offsets.iter().for_each(|&(position, offset)| dense[position as usize] = offset);
        let offsets = mesh.parts.iter().flat_map(|part| &part.vertices).map(|&position| dense[position as usize]);
        let moved = (first..).zip(offsets).filter(|(_, offset)| *offset != Vec3::zeros());
        let offsets = moved.map(|(vertex, offset)| (VertexId::new(vertex), linear_part(to_world) * offset)).collect();
        MorphTarget { weight: morph.weight, offsets }
    });
    character.morphs.push(targets.collect());
}

fn add_geometry(character: &mut Character, mesh: &DraftMesh, instance: Instance) {
    let whole = &mut character.geometry.mesh;
    let (first_vertex, first_triangle) = (whole.positions.len(), whole.triangles.len());
    let flips = is_mirrored(&instance.to_world);
    let (mut ranges, mut primitives) = (Vec::new(), Vec::new());
    for part in &mesh.parts {
        let (start, triangles) = (whole.positions.len(), whole.triangles.len());
        let placed = |&[a, b, c]: &[u32; 3]| if flips { [a, c, b] } else { [a, b, c] }.map(|at| at + start as u32);
        whole.positions.extend(part.vertices.iter().map(|&at| apply(&instance.to_world, &mesh.positions[at as usize])));
        whole.triangles.extend(part.triangles.iter().map(placed));
        ranges.push(start..whole.positions.len());
        primitives.push(PrimitiveAppearance {
            triangles: triangles..whole.triangles.len(),
            material: part.material.unwrap_or_default(),
            shading: part.shading.clone(),
        });
    }
    // Equal vertices are merged already, so each has a look of its own.
    whole.looks.extend(first_vertex as u32..whole.positions.len() as u32);
    let (vertices, triangles) = (first_vertex..whole.positions.len(), first_triangle..whole.triangles.len());
    whole.submeshes.push(Submesh { vertices, triangles });
    character.geometry.primitives.push(ranges);
    character.geometry.instances.push(Instance { stores_weights: mesh.weights.is_some(), ..instance });
    let morph_names = mesh.morphs.iter().map(|morph| morph.name.clone()).collect();
    character.appearance.submeshes.push(SubmeshAppearance { primitives, morph_names });
}
