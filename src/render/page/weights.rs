//! What each vertex follows: joints as its own skin binds them, or else its node.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde_json::{Value, json};

use super::packed;
use super::poses::Poses;
use crate::math::{Mat4, invert};
use crate::model::{CharacterView, Instance, JointId, Weights, normalize, sort_heaviest_first};
use crate::support::error::Checked;

pub struct Movers<'a> {
    character: &'a CharacterView,
    poses: &'a Poses<'a>,
    list: Vec<Value>,
    /// By a skin and a joint, or by a node alone.
    known: HashMap<(usize, Option<JointId>), u32>,
}

impl<'a> Movers<'a> {
    pub fn new(character: &'a CharacterView, poses: &'a Poses<'a>) -> Self {
        Self { character, poses, list: Vec::new(), known: HashMap::new() }
    }

    pub fn into_data(self) -> Vec<Value> {
        self.list
    }

    /// Rows are normalized, with the heaviest first.
    pub fn figure_data(&mut self, name: &str, weights: &Weights) -> Checked<Value> {
        let geometry = &self.character.geometry;
        let (mut starts, mut movers, mut amounts, mut row) = (vec![0], Vec::new(), Vec::new(), Vec::new());
        for (instance, submesh) in geometry.instances.iter().zip(&geometry.mesh.submeshes) {
            for vertex in submesh.vertices.clone() {
                if instance.skin.is_some() {
                    weights.row(vertex).clone_into(&mut row);
                    normalize(&mut row, 1.0);
                    sort_heaviest_first(&mut row);
                    for influence in &row {
                        movers.push(self.index_of(instance, Some(influence.joint))?);
                        amounts.push(influence.weight);
                    }
                } else {
                    movers.push(self.index_of(instance, None)?);
                    amounts.push(1.0);
                }
                starts.push(movers.len() as u32);
            }
        }
        let (starts, movers) = (packed::integers(starts), packed::integers(movers));
        Ok(json!({"name": name, "starts": starts, "movers": movers, "weights": packed::floats(amounts)}))
    }

    fn index_of(&mut self, instance: &Instance, joint: Option<JointId>) -> Checked<u32> {
        let slot = match self.known.entry((instance.skin.unwrap_or(instance.node.index()), joint)) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(slot) => slot,
        };
        let inverse = |matrix: &Mat4| invert(matrix).unwrap_or_else(Mat4::identity);
        let (node, inverse_bind) = match instance.skin.zip(joint) {
            Some((skin, joint)) => {
                let (skin, joint) = (&self.character.scene.skins[skin], &self.character.skeleton.joints[joint]);
                let stored = skin.inverse_binds.as_ref().map_err(Clone::clone)?;
                // A second file may use a joint that this skin lacks.
                let own = skin.joints.iter().position(|&node| node == joint.node).map(|slot| stored[slot]);
                (joint.node, own.map_or_else(|| inverse(&joint.bind), |own| own * inverse(&instance.to_world)))
            }
            None => (instance.node, inverse(&instance.to_world)),
        };
        let (node, joint) = (self.poses.place_of(node), joint.map(JointId::index));
        self.list.push(json!({"node": node, "joint": joint, "inverseBind": inverse_bind.as_slice()}));
        Ok(*slot.insert(self.list.len() as u32 - 1))
    }
}
