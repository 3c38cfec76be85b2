//! All that a file holds of a character, whatever its format was.

use std::collections::BTreeMap;

use super::animations::{Animation, Channel};
use super::avatar::{Avatar, VrmKind};
use super::corrections::CorrectionRecord;
use super::data::Data;
use super::human_bones::HumanMap;
use super::meshes::StoredMesh;
use super::nodes::{StoredNode, StoredSkin};
use super::springs::Spring;
use crate::math::{Mat4, invert};
use crate::model::appearance::Materials;
use crate::model::clip::Clip;
use crate::model::drivers::{Drivers, MorphSlots};
use crate::model::ids::NodeId;
use crate::model::scene::{Node, Scene, Skin};
use crate::support::error::{Checked, Fault};

/// What readers make, verbs change and writers store.
///
/// It is its own record of changes: each node, skin, mesh, morph target, animation and channel knows its origin in the
/// source file, and each piece of [`Data`] knows whether it is new. So a writer can patch that file, and keep whatever
/// of it has no place here. Cloning shares the bulk data.
#[derive(Clone, Default)]
pub struct Character {
    /// What messages call it: the path of its file, as a rule.
    pub name: String,
    /// None of the source file's is ever renumbered, because data that we do not understand may refer to it.
    pub nodes: Vec<StoredNode>,
    /// The nodes at the top of each scene. Without scenes, viewers show every node.
    pub scenes: Vec<Vec<NodeId>>,
    /// The scene that a viewer opens.
    pub default_scene: usize,
    pub skins: Vec<StoredSkin>,
    pub meshes: Vec<StoredMesh>,
    /// Those of the source file come first, and never change.
    pub materials: Data<Materials>,
    pub animations: Vec<Animation>,
    /// Without their `slots`, which [`Self::drivers`] fills in.
    pub stored_drivers: Data<Drivers>,
    pub correction_record: Data<Option<CorrectionRecord>>,
    pub springs: Vec<Spring>,
    /// It is a VRM if it has this.
    pub avatar: Option<Avatar>,
    /// Whether the source file has data that may hold the number of any node, such as an unknown extension.
    pub has_hidden_links: bool,
}

impl Character {
    pub fn add_node(&mut self, node: StoredNode) -> NodeId {
        self.nodes.push(node);
        NodeId::new(self.nodes.len() - 1)
    }

    /// The nodes as they stand now, linked and placed in the world.
    pub fn scene(&self) -> Scene {
        let mut scene = Scene::new(self.nodes.iter().enumerate().map(unlinked_node).collect());
        let channels = self.animations.iter().flat_map(|animation| &animation.channels);
        channels.filter_map(Channel::moved_node).for_each(|node| scene.nodes[node].animated = true);
        for joint in self.springs.iter().flat_map(|spring| &spring.joints) {
            scene.nodes.get_mut(joint.node).into_iter().for_each(|node| node.is_spring = true);
        }
        if !self.scenes.is_empty() {
            scene.scenes_of_root.fill(Vec::new());
        }
        for (index, listed) in self.scenes.iter().enumerate() {
            for &node in listed {
                let scenes = &mut scene.scenes_of_root[scene.nodes[node].root];
                scenes.extend((scenes.last() != Some(&index)).then_some(index));
            }
        }
        place_detail_levels(&self.nodes, &mut scene);
        scene.default_scene = self.default_scene;
        scene.meshes = self.meshes.iter().map(|mesh| mesh.header.clone()).collect();
        scene.skins = self.skins.iter().enumerate().map(|(index, skin)| read_skin(index, skin, &scene)).collect();
        scene
    }

    /// The node of each bone that the humanoid map has.
    pub fn human_map(&self) -> HumanMap<NodeId> {
        let nodes = self.nodes.iter().enumerate();
        HumanMap::new(nodes.filter_map(|(index, node)| Some((node.humanoid.as_deref()?, NodeId::new(index)))))
    }

    pub fn is_vrm_zero(&self) -> bool {
        self.avatar.as_ref().is_some_and(|avatar| avatar.kind == VrmKind::Zero)
    }

    pub fn clip_names(&self) -> Vec<String> {
        self.animations.iter().enumerate().map(|(place, animation)| animation.title(place)).collect()
    }

    pub fn clip(&self, place: usize) -> Checked<Clip> {
        self.animations[place].clip(place)
    }

    pub fn clips(&self) -> Checked<Vec<Clip>> {
        (0..self.animations.len()).map(|place| self.clip(place)).collect()
    }

    /// The morph targets of a node's mesh.
    pub fn morph_slots(&self, node: NodeId) -> MorphSlots {
        let node = &self.nodes[node];
        let Some(mesh) = node.mesh.map(|mesh| &self.meshes[mesh]) else { return MorphSlots::default() };
        let weight = |target: usize| match node.morph_weights.as_slice() {
            [] => mesh.morphs[target].weight,
            own => own.get(target).copied().unwrap_or(0.0),
        };
        MorphSlots { names: mesh.morph_names(), stored_weights: (0..mesh.morphs.len()).map(weight).collect() }
    }

    /// Damaged ones count too.
    pub fn has_drivers(&self) -> bool {
        !self.stored_drivers.get().is_ok_and(|drivers| drivers.is_empty())
    }

    pub fn drivers(&self) -> Checked<Drivers> {
        let mut drivers = self.stored_drivers.owned()?;
        let nodes = (0..self.nodes.len()).map(NodeId::new).filter(|_| !drivers.spaces.is_empty());
        let mut slots: BTreeMap<NodeId, MorphSlots> = nodes.map(|node| (node, self.morph_slots(node))).collect();
        slots.retain(|_, slots| slots.names.iter().any(|name| drivers.has_shape(name)));
        drivers.slots = slots;
        Ok(drivers)
    }

    pub fn set_drivers(&mut self, drivers: Drivers) {
        self.stored_drivers = Data::new(drivers);
    }

    /// Changes whenever the mesh's vertices move or are renumbered. It is stored in weight exports, so it must
    /// stay as it is. The leading letter keeps spreadsheets from reading it as a number.
    pub fn fingerprint(&self, mesh: usize) -> Checked<String> {
        let mut hasher = blake3::Hasher::new();
        for primitive in &self.meshes[mesh].primitives {
            let positions = primitive.positions.get()?;
            hasher.update(&positions.as_flattened().iter().flat_map(|x| (x + 0.0).to_le_bytes()).collect::<Vec<_>>());
        }
        Ok(format!("v{}", &hasher.finalize().to_hex()[..12]))
    }
}

fn unlinked_node((index, stored): (usize, &StoredNode)) -> Node {
    let (transform, local) = stored.placement.resolve();
    Node {
        is_nameless: stored.name.is_none(),
        children: stored.children.clone(),
        local,
        mesh: stored.mesh,
        skin: stored.skin,
        humanoid: stored.humanoid.clone(),
        is_constrained: stored.is_constrained,
        has_camera_or_light: stored.has_camera_or_light,
        gpu_instanced: stored.gpu_instanced,
        ..Node::new(stored.name.clone().unwrap_or_else(|| format!("node_{index}")), transform)
    }
}

/// Each coarser level of detail, which is in no scene, is shown in the place of the node that lists it.
fn place_detail_levels(nodes: &[StoredNode], scene: &mut Scene) {
    for (finest, node) in scene.ids().zip(nodes) {
        for &level in node.coarser_levels.iter().flatten().filter(|level| level.index() < nodes.len()) {
            if scene.nodes[level].parent.is_none() && scene.scenes_of_root[level].is_empty() {
                scene.nodes[level].stands_in_for = Some(finest);
            }
        }
    }
    for node in scene.order.clone() {
        let finest = Some(scene.placed_as(node)).filter(|&finest| finest != node);
        if let Some(parent) = finest.and_then(|finest| scene.nodes[finest].parent) {
            scene.nodes[node].world = scene.nodes[parent].world * scene.nodes[node].world;
        }
    }
}

fn read_skin(index: usize, skin: &StoredSkin, scene: &Scene) -> Skin {
    let inverse_binds = skin.inverse_binds();
    let bind = |(inverse, &node): (&Mat4, &NodeId)| {
        let cause = || format!("the matrix of joint '{}' is singular", scene.nodes[node].name);
        let fix = "export the file again, with no joint scaled to zero in its bind pose";
        invert(inverse).ok_or_else(|| Fault::at(format!("skins[{index}].inverseBindMatrices"), cause(), fix))
    };
    let binds = inverse_binds.clone().and_then(|inverses| inverses.iter().zip(&skin.joints).map(bind).collect());
    Skin { has_matrices: skin.matrices.is_some(), joints: skin.joints.clone(), inverse_binds, binds }
}
