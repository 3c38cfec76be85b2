//! Nodes and meshes as a file lists them: what the reader of a format other than glTF fills in.

use super::context::EXPORT_AGAIN;
use super::mesh::DraftMesh;
use super::paths::without_folders;
use crate::math::{Mat4, Transform};
use crate::model::{Clip, Material, Node, NodeId};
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

    /// Checks it, and fills in what a viewer needs and the file left out.
    pub fn completed(mut self) -> Checked<Self> {
        self.check()?;
        self.complete_parts();
        Ok(self)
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
