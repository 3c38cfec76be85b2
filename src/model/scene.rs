//! The forest of nodes that carries joints and meshes. Nothing here recurses, so depth is no limit.

use super::ids::NodeId;
use super::weights::WeightFormat;
use crate::math::{Aabb, Mat4, Transform, Vec3, apply};
use crate::support::error::Checked;

#[derive(Debug, Clone)]
pub struct Node {
    /// The node's name, or `node_7` for want of one.
    pub name: String,
    pub is_nameless: bool,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// The top of the node's tree.
    pub root: NodeId,
    pub depth: usize,
    /// The stored pose, relative to the parent.
    pub transform: Transform,
    /// The same as a matrix, with any shear that the file gives it.
    pub local: Mat4,
    pub world: Mat4,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// Its bone in a humanoid map, by VRM's names, such as `leftEye`.
    pub humanoid: Option<String>,
    /// Whether a constraint turns it at run time, as it does a twist bone.
    pub is_constrained: bool,
    /// Whether a spring swings it at run time, as it does hair.
    pub is_spring: bool,
    /// For the top of a coarser level of detail: the node in whose place it is shown.
    pub stands_in_for: Option<NodeId>,
    pub has_camera_or_light: bool,
    pub gpu_instanced: bool,
    /// Whether an animation moves, turns or scales it.
    pub animated: bool,
}

impl Node {
    /// An empty node with no links. [`Scene::new`] fills in what follows from `children`.
    pub fn new(name: String, transform: Transform) -> Self {
        Self {
            name,
            is_nameless: false,
            parent: None,
            children: Vec::new(),
            root: NodeId(0),
            depth: 0,
            transform,
            local: transform.matrix(),
            world: Mat4::identity(),
            mesh: None,
            skin: None,
            humanoid: None,
            is_constrained: false,
            is_spring: false,
            stands_in_for: None,
            has_camera_or_light: false,
            gpu_instanced: false,
            animated: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.mesh.is_none() && !self.has_camera_or_light
    }
}

/// What is known of a mesh without reading its vertices.
#[derive(Debug, Clone, Default)]
pub struct MeshHeader {
    pub name: Option<String>,
    /// The box that the file declares for each primitive, in the mesh's own space.
    pub boxes: Vec<Aabb>,
    /// The finest format among its weights, if it has any.
    pub weight_format: Option<WeightFormat>,
    /// How many joints its attributes hold for each vertex.
    pub influence_room: usize,
    /// Whether its positions are integers, which its node scales.
    pub is_quantized: bool,
}

/// The joints that a mesh's weights refer to. A fault in the matrices counts only once they are needed.
#[derive(Debug, Clone)]
pub struct Skin {
    pub joints: Vec<NodeId>,
    /// Whether the file gives the matrices; otherwise they are the identity.
    pub has_matrices: bool,
    /// From the mesh's space to each joint's.
    pub inverse_binds: Checked<Vec<Mat4>>,
    /// From each joint's space to the mesh's.
    pub binds: Checked<Vec<Mat4>>,
}

#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub nodes: Vec<Node>,
    /// Depth first: each node is followed by all its descendants.
    pub order: Vec<NodeId>,
    pub meshes: Vec<MeshHeader>,
    pub skins: Vec<Skin>,
    /// For each root node, which of the file's scenes show it.
    pub scenes_of_root: Vec<Vec<usize>>,
    /// The scene that a viewer opens.
    pub default_scene: usize,
}

impl Scene {
    /// Links and places nodes of which none is the child of two, all in one scene. Nodes that hang from a cycle
    /// are missing from `order`.
    pub fn new(mut nodes: Vec<Node>) -> Self {
        let ids = (0..nodes.len()).map(NodeId::new);
        for parent in ids.clone() {
            nodes[parent].children.clone().into_iter().for_each(|child| nodes[child].parent = Some(parent));
        }
        let mut order = Vec::with_capacity(nodes.len());
        let mut pending: Vec<NodeId> = ids.rev().filter(|&node| nodes[node].parent.is_none()).collect();
        while let Some(node) = pending.pop() {
            let local = nodes[node].local;
            (nodes[node].root, nodes[node].depth, nodes[node].world) = match nodes[node].parent {
                Some(parent) => (nodes[parent].root, nodes[parent].depth + 1, nodes[parent].world * local),
                None => (node, 0, local),
            };
            order.push(node);
            pending.extend(nodes[node].children.iter().rev());
        }
        Self { scenes_of_root: vec![vec![0]; nodes.len()], nodes, order, ..Self::default() }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    pub fn scenes_of(&self, node: NodeId) -> &[usize] {
        &self.scenes_of_root[self.nodes[node].root]
    }

    /// The node whose place in the scene decides this one's: itself, unless it belongs to a coarser level of detail.
    pub fn placed_as(&self, node: NodeId) -> NodeId {
        self.nodes[self.nodes[node].root].stands_in_for.unwrap_or(node)
    }

    /// The node's parent, its parent, and so on.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes[node].parent, |&above| self.nodes[above].parent)
    }

    /// For each node, the nearest one strictly above it that is `wanted`.
    pub fn nearest_above(&self, wanted: impl Fn(NodeId) -> bool) -> Vec<Option<NodeId>> {
        let mut above = vec![None; self.nodes.len()];
        for &node in &self.order {
            above[node] =
                self.nodes[node].parent.and_then(|parent| if wanted(parent) { Some(parent) } else { above[parent] });
        }
        above
    }

    /// The box around a node's mesh as the file declares it, in the world. Good for rough guesses only.
    pub fn declared_bounds(&self, node: NodeId) -> Aabb {
        let mut bounds = Aabb::EMPTY;
        for declared in self.nodes[node].mesh.iter().flat_map(|&mesh| &self.meshes[mesh].boxes) {
            for corner in 0..8 {
                let point = Vec3::from_fn(|axis, _| [declared.min, declared.max][corner >> axis & 1][axis]);
                bounds.include(&apply(&self.nodes[node].world, &point));
            }
        }
        bounds
    }
}
