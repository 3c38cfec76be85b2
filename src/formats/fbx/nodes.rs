//! The node tree.

use super::load::{index, matrix, transform};
use crate::math::{Mat4, Transform, invert};
use crate::model::{Node, NodeId};

pub struct Nodes<'a> {
    pub list: Vec<Node>,
    /// The file's nodes, parents first, each with its place in `list`.
    pub kept: Vec<(&'a ufbx::Node, NodeId)>,
    /// By `typed_id`.
    ids: Vec<Option<NodeId>>,
}

impl<'a> Nodes<'a> {
    /// `keeps_root` is for joints that would otherwise have no node above them all. Only leaves are dropped.
    pub fn read(scene: &'a ufbx::Scene, keeps_root: bool, is_dropped: impl Fn(&ufbx::Node) -> bool) -> Self {
        let mut nodes = Self { list: Vec::new(), kept: Vec::new(), ids: vec![None; scene.nodes.len()] };
        let mut pending = vec![&*scene.root_node];
        while let Some(source) = pending.pop() {
            pending.extend(source.children.iter().rev().map(|child| &**child));
            let local = transform(&source.local_transform);
            let is_idle_root = source.is_root && !keeps_root && local.matrix() == Mat4::identity();
            if is_idle_root || (source.children.is_empty() && is_dropped(source)) {
                continue;
            }
            let id = nodes.push(name_of(source), local);
            if let Some(parent) = source.parent.as_ref().and_then(|parent| nodes.id_of(parent)) {
                nodes.list[parent].children.push(id);
            }
            nodes.ids[index(source)] = Some(id);
            nodes.kept.push((source, id));
        }
        nodes
    }

    pub fn push(&mut self, name: String, transform: Transform) -> NodeId {
        self.list.push(Node::new(name, transform));
        NodeId::new(self.list.len() - 1)
    }

    /// Moves a node and all below it in the world, through a new parent, since takes may key its own transform.
    pub fn displace(&mut self, source: &ufbx::Node, displacement: &Mat4) -> Option<()> {
        let (id, parent) = (self.id_of(source)?, source.parent.as_deref()?);
        let to_world = matrix(&parent.node_to_world);
        let local = Transform::from_matrix(&(invert(&to_world)? * displacement * to_world));
        let carrier = self.push(format!("{}_offset", name_of(source)), local);
        self.list[carrier].children.push(id);
        if let Some(parent) = self.id_of(parent) {
            *self.list[parent].children.iter_mut().find(|child| **child == id)? = carrier;
        }
        Some(())
    }

    pub fn id_of(&self, source: &ufbx::Node) -> Option<NodeId> {
        self.ids[index(source)]
    }
}

/// The library adds nameless nodes where a scale or a mesh's offset must not reach the children.
pub fn name_of(node: &ufbx::Node) -> String {
    let parent = node.parent.as_ref().map_or("", |parent| &parent.element.name);
    match () {
        () if node.is_root => "Root".to_owned(),
        () if node.is_scale_helper => format!("{parent}_scale"),
        () if node.is_geometry_transform_helper => format!("{parent}_geometry"),
        () if node.element.name.is_empty() => format!("node_{}", node.element.typed_id),
        () => node.element.name.to_string(),
    }
}
