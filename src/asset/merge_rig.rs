//! Copies a skeleton and its animations from another file.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::scene::{MOVES, channel_target};
use super::skins::set_inverse_binds;
use super::{Asset, Layout, Rig, Scene, empties, json};
use crate::error::{Checked, Error, Fault};
use crate::geometry::invert;

const NODE_KEYS: [&str; 6] = ["name", "matrix", "translation", "rotation", "scale", "extras"];

impl Asset {
    /// Adds the largest skeleton of `donor`, and returns a skin that lists it. A file that has this
    /// skeleton from an earlier run only gains the animations that it lacks.
    pub(crate) fn adopt_skeleton(&mut self, donor: &Asset, warnings: &mut Vec<String>) -> Result<usize, Error> {
        let layout = Layout::read(donor).map_err(|fault| donor.blame(fault))?;
        let rig = layout.rigs.iter().rev().max_by_key(|rig| rig.nodes.len());
        let rig = rig.ok_or_else(|| {
            donor.blame(Fault::new(
                "",
                "it has no skeleton to take",
                "name a glTF file that has a skin or a tree of empty nodes",
            ))
        })?;
        let scene = Scene::read(self).map_err(|fault| self.blame(fault))?;

        let (skin, new_index) = match self.find_copy(&scene, &layout.scene, rig) {
            Some(copy) => copy,
            None => self.copy_skeleton(&scene, donor, &layout.scene, rig),
        };
        let copy_of = |node: usize| new_index.get(&node).copied();
        let known = json::list(&self.json, "animations").to_vec();
        for (index, animation) in json::list(&donor.json, "animations").iter().enumerate() {
            let targets = |animation: &Value, map: &dyn Fn(usize) -> Option<usize>| -> BTreeSet<usize> {
                json::list(animation, "channels").iter().filter_map(|channel| map(channel_target(channel)?.0)).collect()
            };
            let moved = targets(animation, &copy_of);
            let mut namesakes = known
                .iter()
                .filter(|other| other["name"] == animation["name"] && targets(other, &Some).is_superset(&moved))
                .peekable();
            if namesakes.peek().is_none() {
                self.copy_animation(donor, index, &new_index).map_err(|fault| donor.blame(fault))?;
                continue;
            }
            let keys = donor.keys_of(animation, &copy_of);
            if !namesakes.any(|other| self.keys_of(other, &Some).is_superset(&keys)) {
                let name = animation["name"].as_str().map_or(index.to_string(), str::to_owned);
                warnings.push(format!(
                    "it has its own animation '{name}', which is kept; to get the rig's, bind the file that had no skeleton"
                ));
            }
        }
        Ok(skin)
    }

    /// A hash of the keys of each channel that moves a node which `map` knows, with that node and the property.
    fn keys_of(&self, animation: &Value, map: &dyn Fn(usize) -> Option<usize>) -> BTreeSet<(usize, String, [u8; 32])> {
        let keys = |channel: &Value| {
            let (node, path) = channel_target(channel).filter(|(_, path)| MOVES.contains(path))?;
            let (sampler, mut hasher) =
                (&animation["samplers"][json::index(&channel["sampler"])?], blake3::Hasher::new());
            for key in ["input", "output"] {
                for element in self.accessor(json::index(&sampler[key])?, "").ok()?.raw() {
                    hasher.update(element);
                }
            }
            Some((map(node)?, path.to_owned(), hasher.finalize().into()))
        };
        json::list(animation, "channels").iter().filter_map(keys).collect()
    }

    /// A skin whose joints have the rig's names and places, and which node is which.
    fn find_copy(&self, scene: &Scene, donor: &Scene, rig: &Rig) -> Option<(usize, HashMap<usize, usize>)> {
        (0..json::list(&self.json, "skins").len()).find_map(|skin| {
            let joints: BTreeSet<usize> = self.skin_joints(skin).ok()?.into_iter().collect();
            let joints: Vec<usize> = scene.order.iter().copied().filter(|node| joints.contains(node)).collect();
            let alike = |(&ours, &theirs): (&usize, &usize)| {
                let same_name =
                    scene.nodes[ours].name == donor.nodes[theirs].name || self.json["nodes"][ours]["name"].is_null();
                same_name
                    && (scene.nodes[ours].world - donor.nodes[theirs].world).amax()
                        <= 1e-5 * donor.nodes[theirs].world.amax()
            };
            (joints.len() == rig.nodes.len() && joints.iter().zip(&rig.nodes).all(alike)).then(|| {
                let above = donor.ancestors(rig.nodes[0]).zip(scene.ancestors(joints[0]));
                (skin, rig.nodes.iter().copied().zip(joints.iter().copied()).chain(above).collect())
            })
        })
    }

    /// Copies the joints, the nodes above them and the empties on them.
    fn copy_skeleton(
        &mut self,
        scene: &Scene,
        donor: &Asset,
        donor_scene: &Scene,
        rig: &Rig,
    ) -> (usize, HashMap<usize, usize>) {
        let mut taken: BTreeSet<usize> = rig.nodes.iter().copied().collect();
        for &joint in &rig.nodes {
            let markers = donor_scene.nodes[joint].children.iter().filter(|&&child| {
                empties::is_empty(&donor_scene.nodes[child]) && donor_scene.nodes[child].children.is_empty()
            });
            taken.extend(markers);
            donor_scene.ancestors(joint).take_while(|&above| taken.insert(above)).for_each(drop);
        }
        let new_index: HashMap<usize, usize> = taken.iter().copied().zip(scene.nodes.len()..).collect();
        let scenes: BTreeSet<usize> = (0..scene.nodes.len())
            .filter(|&node| scene.nodes[node].mesh.is_some())
            .flat_map(|node| scene.scenes_of(node))
            .copied()
            .collect();
        let scenes: Vec<usize> = scenes.into_iter().collect();
        for &old in &taken {
            let mut node = copy_keys(&donor.json["nodes"][old], &NODE_KEYS);
            let children: Vec<usize> =
                donor_scene.nodes[old].children.iter().filter_map(|child| new_index.get(child).copied()).collect();
            if !children.is_empty() {
                node["children"] = children.into();
            }
            let new = json::push(&mut self.json, "nodes", node);
            if donor_scene.nodes[old].parent.is_none() {
                self.show_in(&scenes, new);
            }
        }

        // The donor's joint order is kept where it has one, as engines may rely on it.
        let listed = rig.skins.iter().find_map(|&skin| {
            Some((skin, donor.skin_joints(skin).ok().filter(|nodes| nodes.len() == rig.nodes.len())?))
        });
        let (mut skin, nodes) = match &listed {
            Some((skin, nodes)) => (copy_keys(&donor.json["skins"][skin], &["name", "extras"]), nodes),
            None => (json!({}), &rig.nodes),
        };
        skin["joints"] = nodes.iter().map(|node| new_index[node]).collect();
        let skin = json::push(&mut self.json, "skins", skin);
        let stored = listed.as_ref().and_then(|(skin, nodes)| donor.inverse_binds(*skin, nodes.len()).ok());
        if let Some(matrices) = stored.or_else(|| rig.skeleton.joints.iter().map(|joint| invert(&joint.bind)).collect())
        {
            set_inverse_binds(self, skin, &matrices);
        }
        (skin, new_index)
    }

    fn copy_animation(&mut self, donor: &Asset, index: usize, new_index: &HashMap<usize, usize>) -> Checked<()> {
        let animation = &donor.json["animations"][index];
        let mut copy = copy_keys(animation, &["name", "extras"]);
        let mut copied: HashMap<usize, usize> = HashMap::new();
        for channel in json::list(animation, "channels") {
            let moves_joint = |(node, path): (usize, &str)| {
                Some((*new_index.get(&node)?, MOVES.into_iter().find(|&known| known == path)?))
            };
            let Some((node, path)) = channel_target(channel).and_then(moves_joint) else { continue };
            let place = format!("animations[{index}]");
            let old =
                json::item(animation, "samplers", json::index(&channel["sampler"]).unwrap_or(usize::MAX), &place)?;
            let mut sampler = copy_keys(old, &["interpolation", "extras"]);
            for key in ["input", "output"] {
                let accessor =
                    json::index(&old[key]).ok_or_else(|| Fault::damaged(&place, format!("a sampler has no {key}")))?;
                if let Entry::Vacant(slot) = copied.entry(accessor) {
                    let elements = donor.accessor(accessor, &place)?;
                    let new = match key {
                        "input" => self.push_bounded_floats::<1>(&elements.vectors()?, None),
                        _ => self.push_accessor(elements.shape, elements.raw().flatten().copied().collect(), None),
                    };
                    slot.insert(new);
                }
                sampler[key] = copied[&accessor].into();
            }
            let sampler = json::push(&mut copy, "samplers", sampler);
            json::push(&mut copy, "channels", json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        }
        if !copy["channels"].is_null() {
            json::push(&mut self.json, "animations", copy);
        }
        Ok(())
    }
}

fn copy_keys(object: &Value, keys: &[&str]) -> Value {
    Value::Object(
        json::entries(object)
            .filter(|(key, _)| keys.contains(&key.as_str()))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect(),
    )
}
