//! Skeletons and weights. FBX lists only the bones that a mesh follows, each with a matrix of that mesh's own; a skin
//! here lists the whole skeleton, bound to meshes that lie in the world.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::displacement::{BindPoses, is_same_place};
use super::load::{index, matrix};
use super::nodes::Nodes;
use crate::formats::import::{Context, DraftMesh, DraftSkin};
use crate::math::{Mat4, invert};
use crate::model::{Influence, NodeId, Weights, add_scaled, normalize, sort_heaviest_first};
use crate::support::error::Checked;
use crate::support::limits;
use crate::support::sets::DisjointSets;

/// Inverse bind matrices this alike, relative to their size, differ only by the exporter's rounding.
const SAME_MATRIX: f64 = 1e-5;

/// The mesh's skin, if it moves anything.
pub fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&mesh.skin_deformers).into_iter().find(|skin| !skin.weights.is_empty())
}

fn bones_of(skin: &ufbx::SkinDeformer) -> impl Iterator<Item = (&ufbx::Node, &ufbx::SkinCluster)> {
    (&skin.clusters).into_iter().filter_map(|cluster| Some((&**cluster.bone_node.as_ref()?, cluster)))
}

/// All lists are by the nodes' `typed_id`, in which parents come first.
pub struct Skeletons {
    skeleton_of_node: Vec<Option<u32>>,
    /// From each node's space to the world, in the bind pose.
    binds: Vec<Mat4>,
    /// Whether some skeleton has no node above all its joints but the file's root.
    pub needs_root: bool,
    /// Each with its skeleton.
    skins: Vec<(u32, DraftSkin)>,
    /// For each mesh node that was moved after binding, and that its skeleton does not follow: that move.
    displacements: HashMap<usize, Mat4>,
}

impl Skeletons {
    pub fn find(scene: &ufbx::Scene) -> Self {
        let skins: Vec<_> = (&scene.meshes).into_iter().filter_map(skin_of).collect();
        let stated: HashMap<usize, Mat4> = (skins.iter().rev().flat_map(|skin| bones_of(skin)))
            .map(|(bone, cluster)| (index(bone), matrix(&cluster.bind_to_world)))
            .collect();
        let count = scene.nodes.len();
        let (mut binds, mut branches) = (vec![Mat4::identity(); count], vec![0; count]);
        let (mut is_joint, mut top_joints) = (vec![false; count], vec![None; count]);
        for node in &scene.nodes {
            let (at, parent) = (index(node), node.parent.as_deref().map(index));
            let placed = parent.map_or(Mat4::identity(), |parent| binds[parent]) * matrix(&node.node_to_parent);
            binds[at] = stated.get(&at).copied().filter(|bind| invert(bind).is_some()).unwrap_or(placed);
            branches[at] = parent.filter(|_| node.node_depth > 1).map_or(at, |parent| branches[parent]);
            is_joint[at] = node.bone.is_some() || stated.contains_key(&at);
            top_joints[at] = parent.and_then(|parent| top_joints[parent]).or(is_joint[at].then_some(at as u32));
        }
        let mut sets = join_trees(scene, &skins, &top_joints);
        let skeleton_of_node: Vec<Option<u32>> =
            (0..count).map(|at| top_joints[at].filter(|_| is_joint[at]).map(|top| sets.find(top))).collect();
        let needs_root = (0..count).any(|at| {
            skeleton_of_node[at].is_some_and(|set| branches[set as usize] != branches[at] || scene.nodes[at].is_root)
        });
        Self { skeleton_of_node, binds, needs_root, skins: Vec::new(), displacements: HashMap::new() }
    }

    /// Keeps meshes at the place to which they were moved after binding. A skeleton goes along if all its meshes
    /// moved alike, which keeps every pose right. Otherwise each mesh moves over the joints.
    pub fn follow_moved_meshes<'a>(
        &mut self,
        scene: &ufbx::Scene,
        shown: impl Iterator<Item = &'a ufbx::Node>,
        nodes: &mut Nodes,
    ) {
        let mut meshes_of_skeleton: BTreeMap<u32, Vec<_>> = BTreeMap::new();
        for (node, skin) in shown.filter_map(|node| Some((node, skin_of(node.mesh.as_deref()?)?))) {
            let skeleton = bones_of(skin).next().and_then(|(bone, _)| self.skeleton_of_node[index(bone)]);
            skeleton
                .into_iter()
                .for_each(|skeleton| meshes_of_skeleton.entry(skeleton).or_default().push((node, skin)));
        }
        let poses = BindPoses::of(scene);
        for (skeleton, meshes) in meshes_of_skeleton {
            let is_member = |node: &ufbx::Node| self.skeleton_of_node[index(node)] == Some(skeleton);
            let joints: Vec<&ufbx::Node> = (&scene.nodes).into_iter().filter(|node| is_member(node)).collect();
            let (mut above_joints, mut tops) = (HashSet::new(), Vec::new());
            for &joint in &joints {
                let mut ancestors = std::iter::successors(joint.parent.as_deref(), |node| node.parent.as_deref());
                let joint_above = ancestors.find(|node| {
                    above_joints.insert(index(node));
                    is_member(node)
                });
                above_joints.insert(index(joint));
                tops.extend(joint_above.is_none().then_some(joint));
            }
            let moves: Vec<Option<Mat4>> = (meshes.iter())
                .map(|(node, skin)| poses.displacement(node, skin, |node| above_joints.contains(&index(node))))
                .collect();
            let is_common = |first: &Mat4| moves.iter().all(|own| own.is_some_and(|own| is_same_place(first, &own)));
            if let Some(common) = moves[0].filter(is_common) {
                for top in tops {
                    nodes.displace(top, &common);
                }
                joints.into_iter().map(index).for_each(|at| self.binds[at] = common * self.binds[at]);
            } else {
                let moved = meshes.iter().zip(moves).filter_map(|((node, _), own)| Some((index(node), own?)));
                self.displacements.extend(moved);
            }
        }
    }

    pub fn displacement(&self, node: &ufbx::Node) -> Option<&Mat4> {
        self.displacements.get(&index(node))
    }

    pub fn is_joint(&self, node: &ufbx::Node) -> bool {
        self.skeleton_of_node[index(node)].is_some()
    }

    /// Moves the mesh into the world and gives it its weights. Returns its skin.
    pub fn attach(
        &mut self,
        mesh: &mut DraftMesh,
        deformer: &ufbx::SkinDeformer,
        nodes: &Nodes,
        context: &mut Context,
    ) -> Option<usize> {
        let (first_bone, first_cluster) = bones_of(deformer).next()?;
        let skeleton = self.skeleton_of_node[index(first_bone)]?;
        let to_world = self.binds[index(first_bone)] * matrix(&first_cluster.geometry_to_bone);
        let (to_world, to_mesh) =
            invert(&to_world).map_or((Mat4::identity(), Mat4::identity()), |back| (to_world, back));
        mesh.transform(&to_world);

        let mut skin = self.whole_skin(skeleton, nodes);
        let slot_of_node: HashMap<_, usize> = skin.joints.iter().copied().zip(0..).collect();
        let mut slot_of_cluster = Vec::new();
        for cluster in &deformer.clusters {
            let slot = *slot_of_node.get(&nodes.id_of(cluster.bone_node.as_ref()?)?)?;
            skin.inverse_binds[slot] = matrix(&cluster.geometry_to_bone) * to_mesh;
            slot_of_cluster.push(slot);
        }
        let (weights, unweighted) = weights_of(deformer, &slot_of_cluster, mesh);
        if unweighted > 0 {
            let vertices = if unweighted == 1 { "vertex" } else { "vertices" };
            context.warn(format!(
                "'{}' has {unweighted} {vertices} without weights, which glTF forbids, so '{}' moves them; bind it again",
                mesh.name, nodes.list[skin.joints[0]].name
            ));
        }
        mesh.weights = Some(weights);
        let is_alike = |(a, b): (&Mat4, &Mat4)| (a - b).amax() <= SAME_MATRIX * a.amax();
        let known = self.skins.iter().position(|(other, known)| {
            *other == skeleton && known.inverse_binds.iter().zip(&skin.inverse_binds).all(is_alike)
        });
        Some(known.unwrap_or_else(|| {
            self.skins.push((skeleton, skin));
            self.skins.len() - 1
        }))
    }

    /// A skeleton without a mesh gets a skin too, which is how glTF tells joints from other nodes.
    pub fn into_skins(mut self, nodes: &Nodes) -> Checked<Vec<DraftSkin>> {
        let mut unskinned: BTreeMap<u32, Vec<_>> = BTreeMap::new();
        for &(node, id) in &nodes.kept {
            if let Some(skeleton) = self.skeleton_of_node[index(node)] {
                unskinned.entry(skeleton).or_default().push((node, id));
            }
        }
        self.skins.iter().for_each(|(skeleton, _)| drop(unskinned.remove(skeleton)));
        let mut skins: Vec<_> = self.skins.drain(..).map(|(_, skin)| skin).collect();
        skins.extend(unskinned.into_values().map(|joints| self.skin_with(joints)));
        for skin in &skins {
            limits::check("", "joints", skin.joints.len() as u64, limits::JOINTS)?;
        }
        Ok(skins)
    }

    fn whole_skin(&self, skeleton: u32, nodes: &Nodes) -> DraftSkin {
        let is_member = |(node, _): &(&ufbx::Node, _)| self.skeleton_of_node[index(node)] == Some(skeleton);
        self.skin_with(nodes.kept.iter().copied().filter(is_member).collect())
    }

    fn skin_with(&self, joints: Vec<(&ufbx::Node, NodeId)>) -> DraftSkin {
        let inverse_bind = |node| invert(&self.binds[index(node)]).unwrap_or_else(Mat4::identity);
        let (joints, inverse_binds) = joints.into_iter().map(|(node, id)| (id, inverse_bind(node))).unzip();
        DraftSkin { joints, inverse_binds }
    }
}

/// Trees of joints, each known by its top, are one skeleton if they share a skin. A tree that no skin uses, such as
/// an IK target, joins a tree beside it.
fn join_trees(scene: &ufbx::Scene, skins: &[&ufbx::SkinDeformer], top_joints: &[Option<u32>]) -> DisjointSets {
    let mut sets = DisjointSets::new(top_joints.len());
    let mut is_skinned = vec![false; top_joints.len()];
    for skin in skins {
        let tops: Vec<u32> = bones_of(skin).filter_map(|(bone, _)| top_joints[index(bone)]).collect();
        for &top in &tops {
            sets.join(tops[0], top);
            is_skinned[top as usize] = true;
        }
    }
    for parent in &scene.nodes {
        let children = (&parent.children).into_iter().map(|child| index(child) as u32);
        let tops: Vec<u32> = children.filter(|&child| top_joints[child as usize] == Some(child)).collect();
        let host = tops.iter().find(|&&top| is_skinned[top as usize]).or(tops.first());
        for (&top, &host) in tops.iter().filter(|&&top| !is_skinned[top as usize]).zip(host.into_iter().cycle()) {
            sets.join(host, top);
        }
    }
    sets
}

/// Normalized rows, and how many of the positions in use had none.
fn weights_of(deformer: &ufbx::SkinDeformer, slot_of_cluster: &[usize], mesh: &DraftMesh) -> (Weights, usize) {
    let mut is_used = vec![false; mesh.positions.len()];
    mesh.parts.iter().flat_map(|part| &part.vertices).for_each(|&position| is_used[position as usize] = true);
    let (mut weights, mut unweighted, mut row) = (Weights::default(), 0, Vec::new());
    for (position, is_used) in is_used.into_iter().enumerate() {
        let stored = deformer.vertices.get(position).and_then(|vertex| {
            deformer.weights.get(vertex.weight_begin as usize..)?.get(..vertex.num_weights as usize)
        });
        row.clear();
        for stored in stored.into_iter().flatten().filter(|stored| (stored.weight as f32).is_finite()) {
            let whole = Influence::whole(slot_of_cluster[stored.cluster_index as usize]);
            add_scaled(&mut row, &[whole], stored.weight as f32);
        }
        normalize(&mut row, 1.0);
        sort_heaviest_first(&mut row);
        if row.is_empty() {
            row.push(Influence::whole(0));
            unweighted += usize::from(is_used);
        }
        weights.push_row(&row);
    }
    (weights, unweighted)
}
