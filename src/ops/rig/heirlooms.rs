//! What a new skeleton takes over from the one that it replaces: the joints that springs, constraints and a gaze move,
//! with their weights; the colliders; and the viewpoint. Those joints keep their numbers, and so all that a file says of them.

use std::collections::{BTreeSet, HashMap};

use crate::editing::hierarchy::{Attachment, attach, unlink};
use crate::editing::skeleton::list_beside;
use crate::editing::weights::{SkinUpdate, set_weights};
use crate::math::{Mat4, Quat, apply, invert, origin_of};
use crate::model::{
    Character, Influence, Instance, JointId, Layout, NodeId, Placement, Rig, Scene, StoredNode, add_scaled, limit,
    normalize, total,
};
use crate::ops::load;
use crate::rigging::retarget::figure::rotation_of;
use crate::support::error::Checked;
use crate::support::warning::{Warning, WarningKind};

/// The humanoid bones that are kept unless a marker moves them: a gaze is tuned to them, and a fit often finds none.
pub const FACE_BONES: [&str; 3] = ["leftEye", "rightEye", "jaw"];

pub struct Heirlooms {
    /// The character with its old skeleton.
    old: Character,
    layout: Layout,
    /// Each old node's matrix in the world where the meshes stand now.
    worlds: Vec<Mat4>,
    kept: BTreeSet<NodeId>,
}

impl Heirlooms {
    /// `motion_of` gives the motion of a rig's bind pose. `None` if there is nothing to take over.
    pub fn find(character: &Character, motion_of: impl Fn(&Rig) -> Mat4) -> Checked<Option<Self>> {
        let has_constraints = character.nodes.iter().any(|node| node.is_constrained);
        if character.avatar.is_none() && character.springs.is_empty() && !has_constraints {
            return Ok(None);
        }
        let layout = load::layout(character)?;
        let (scene, rigs) = (&layout.scene, layout.rigs.iter().map(|rig| (rig, motion_of(rig))));
        let binds =
            rigs.flat_map(|(rig, motion)| rig.skeleton.joints.iter().map(move |own| (own.node, motion * own.bind)));
        let (binds, mut worlds): (HashMap<_, _>, _) = (binds.collect(), vec![Mat4::identity(); scene.nodes.len()]);
        for &id in &scene.order {
            let node = &scene.nodes[id];
            worlds[id] =
                binds.get(&id).copied().unwrap_or(node.parent.map_or(node.local, |own| worlds[own] * node.local));
        }
        Ok(Some(Self { old: character.clone(), layout, worlds, kept: BTreeSet::new() }))
    }

    pub fn has_bone(&self, bone: &str) -> bool {
        self.old.human_map().get(bone).is_some()
    }

    /// Puts the nodes that are kept back under their numbers, before new nodes can take those. They hang from nothing yet.
    pub fn reserve(&mut self, character: &mut Character, face_bones: &[&str]) {
        let scene = self.layout.scene.clone();
        let is_of_face =
            |id: NodeId| scene.nodes[id].humanoid.as_deref().is_some_and(|bone| face_bones.contains(&bone));
        let mut holds_a_limb = vec![false; scene.nodes.len()];
        for &id in scene.order.iter().rev() {
            let node = &scene.nodes[id];
            holds_a_limb[id] =
                node.humanoid.is_some() && !is_of_face(id) || node.children.iter().any(|&own| holds_a_limb[own]);
        }
        for &id in scene.order.iter().filter(|&&id| !holds_a_limb[id] && scene.nodes[id].is_empty()) {
            let node = &scene.nodes[id];
            let is_below_one = node.parent.is_some_and(|parent| self.kept.contains(&parent));
            self.kept.extend((node.is_spring || node.is_constrained || is_of_face(id) || is_below_one).then_some(id));
        }
        unlink(character, self.kept.iter().copied());
        for &id in &self.kept {
            character.nodes.resize(character.nodes.len().max(id.index() + 1), StoredNode::default());
            // A node that was no joint is still there, and may hold more than kept nodes.
            let children = std::mem::take(&mut character.nodes[id].children);
            character.nodes[id] = StoredNode { children, humanoid: None, ..self.old.nodes[id].clone() };
        }
    }

    pub fn keeps(&self, node: NodeId) -> bool {
        self.kept.contains(&node)
    }

    /// Constraints are stated in the axes of their sources, so the new bones need those of the old ones.
    pub fn axes_of_bones(&self) -> HashMap<String, Quat> {
        let (map, has_constraints) =
            (self.old.human_map(), self.kept.iter().any(|&id| self.old.nodes[id].is_constrained));
        map.iter()
            .filter(|_| has_constraints)
            .map(|(bone, id)| (bone.name.clone(), rotation_of(&self.worlds[id])))
            .collect()
    }

    /// To be called once the meshes are bound to the new skeleton, and that has its humanoid map.
    pub fn hand_down(&self, character: &mut Character) -> Checked<Vec<Warning>> {
        let layout = load::layout(character)?;
        let joints: Vec<NodeId> = layout.rigs.iter().take(1).flat_map(|rig| rig.skeleton.nodes()).collect();
        let heirs = Heirs { of: self, scene: &layout.scene, joints: &joints };
        for &id in self.layout.scene.order.iter().filter(|id| self.kept.contains(id)) {
            self.hang(character, id, &heirs)?;
        }
        if !self.kept.is_empty() {
            self.restore_weights(character)?;
        }
        if let (Some(old), Some(avatar)) = (self.old.human_map().get("head"), &mut character.avatar) {
            avatar.viewpoint = avatar.viewpoint.and_then(|point| Some(heirs.carry(old, [point])?.1[0]));
        }
        let stays = |node: usize| character.nodes.get(node).is_some_and(|own| own.is_original);
        let (mut springs, mut lost) = (self.old.springs.clone(), Vec::new());
        for spring in &mut springs {
            let is_lost = |node: usize| !self.kept.contains(&NodeId::new(node));
            lost.extend(spring.joints.extract_if(.., |joint| is_lost(joint.node)).map(|joint| NodeId::new(joint.node)));
            for collider in spring.colliders.iter_mut().filter(|collider| !stays(collider.node)) {
                let carried = heirs.carry(NodeId::new(collider.node), collider.ends);
                carried.into_iter().for_each(|(heir, ends)| (collider.node, collider.ends) = (heir.index(), ends));
            }
            let top = || joints.first().map(|&joint| layout.scene.nodes[joint].root);
            let heir = |node: usize| heirs.namesake(NodeId::new(node)).or_else(top).map(NodeId::index);
            spring.centre = spring.centre.and_then(|node| if stays(node) { Some(node) } else { heir(node) });
        }
        let old = &self.layout.scene;
        lost.extend(old.ids().filter(|&id| old.nodes[id].is_constrained && !stays(id.index())));
        character.springs = springs.into_iter().filter(|spring| !spring.joints.is_empty()).collect();
        let names: Vec<String> = lost.iter().map(|&id| old.nodes[id].name.clone()).collect();
        let what = "these joints went with the old skeleton, and so did their springs or constraints";
        Ok(Vec::from_iter(WarningKind::Replaced.listing(what, &names)))
    }

    fn hang(&self, character: &mut Character, id: NodeId, heirs: &Heirs) -> Checked<()> {
        let (old, world) = (&self.layout.scene, self.worlds[id]);
        let Some(heir) = heirs.of(id) else { return Ok(()) };
        match old.nodes[id].parent.filter(|parent| self.kept.contains(parent)) {
            Some(parent) => {
                let local = invert(&self.worlds[parent]).unwrap_or_default() * world;
                character.nodes[id].placement = Placement::of_matrix(&local);
                character.nodes[parent].children.push(id);
            }
            None => attach(character, heirs.scene, id, &world, Attachment { parent: Some(heir), scenes: &[] }),
        }
        character.nodes[id].humanoid.clone_from(&old.nodes[id].humanoid);
        let relative = invert(&heirs.scene.nodes[heir].world).unwrap_or_default() * world;
        let was_joint = old.skins.iter().any(|skin| skin.joints.contains(&id));
        if was_joint { list_beside(character, id, heir, &relative) } else { Ok(()) }
    }

    /// Each vertex gets its old weights on the kept joints, and its new ones share the rest.
    fn restore_weights(&self, character: &mut Character) -> Checked<()> {
        let (old, layout) =
            (load::whole_view(&self.old, &self.layout, Instance::has_weights)?, load::layout(character)?);
        let Some(rig) = layout.rigs.first() else { return Ok(()) };
        let new = load::weighted_view(character, &layout, rig)?;
        let places: HashMap<NodeId, usize> =
            rig.skeleton.nodes().zip(0..).filter(|own| self.kept.contains(&own.0)).collect();
        let places: Vec<Option<JointId>> =
            old.skeleton.nodes().map(|node| places.get(&node).copied().map(JointId::new)).collect();
        let first_vertex = |instance: &Instance| {
            let before = || old.geometry.instances.iter().zip(&old.geometry.mesh.submeshes);
            let same =
                before().find(|own| own.0.node == instance.node).or(before().find(|own| own.0.mesh == instance.mesh));
            same.map(|(_, submesh)| submesh.vertices.start)
        };
        let (firsts, mesh): (Vec<_>, _) =
            (new.geometry.instances.iter().map(first_vertex).collect(), &new.geometry.mesh);
        let most = new.weights.widest(0..new.weights.len()).max(4);
        let weights = new.weights.map(|vertex, row| {
            let submesh = mesh.submesh_of(vertex);
            let Some(first) = firsts[submesh] else { return };
            let before = old.weights.row(first + vertex - mesh.submeshes[submesh].vertices.start);
            let carried = |own: &Influence| Some(Influence { joint: places[own.joint]?, ..*own });
            let kept: Vec<Influence> = before.iter().filter_map(carried).collect();
            if !kept.is_empty() {
                normalize(row, (1.0 - total(&kept) / total(before)).max(0.0));
                add_scaled(row, &kept, 1.0 / total(before) as f32);
                limit(row, most, 0.0);
                normalize(row, 1.0);
            }
        });
        let submeshes = (0..firsts.len()).collect();
        set_weights(
            character,
            &layout,
            &[SkinUpdate { rig, geometry: &new.geometry, weights: &weights, submeshes }],
            None,
        )
    }
}

/// Finds the new joint that takes an old node's place.
struct Heirs<'a> {
    of: &'a Heirlooms,
    scene: &'a Scene,
    joints: &'a [NodeId],
}

impl Heirs<'_> {
    /// The same humanoid bone, or else the joint of the same name.
    fn namesake(&self, old: NodeId) -> Option<NodeId> {
        let (old, mut joints) = (&self.of.layout.scene.nodes[old], self.joints.iter().copied());
        match old.humanoid {
            Some(_) => joints.find(|&own| self.scene.nodes[own].humanoid == old.humanoid),
            None => joints.find(|&own| self.scene.nodes[own].name == old.name),
        }
    }

    /// The namesake of the nearest node at or above it that has one, or else the joint nearest to what held it.
    fn of(&self, old: NodeId) -> Option<NodeId> {
        let line =
            || std::iter::once(old).chain(self.of.layout.scene.ancestors(old)).filter(|&own| !self.of.keeps(own));
        let holder = origin_of(&self.of.worlds[line().next().unwrap_or(old)]);
        let distance = |joint: &NodeId| (origin_of(&self.scene.nodes[*joint].world) - holder).norm();
        let nearest = || self.joints.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let is_mapped = |&own: &NodeId| self.of.layout.scene.nodes[own].humanoid.is_some();
        let candidates = line().take(1).chain(line().filter(is_mapped));
        candidates.filter_map(|own| self.namesake(own)).next().or_else(nearest)
    }

    /// The old node's heir, and these points of its space in the heir's.
    fn carry<const N: usize>(&self, old: NodeId, points: [[f64; 3]; N]) -> Option<(NodeId, [[f64; 3]; N])> {
        let heir = self.of(old)?;
        let to_heir = invert(&self.scene.nodes[heir].world)? * self.of.worlds[old];
        Some((heir, points.map(|point| apply(&to_heir, &point.into()).into())))
    }
}
