//! Moves newly skinned nodes to the scene root, where viewers expect them, and leaves all else in place.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::scene::{channel_target, retarget_channel};
use super::{Asset, Layout, Scene, json};
use crate::error::Checked;

const TRANSFORM_KEYS: [&str; 4] = ["matrix", "translation", "rotation", "scale"];

impl Asset {
    /// Gives each `(node, skin)` its skin.
    pub(super) fn attach_skins(&mut self, layout: &Layout, newly_skinned: &[(usize, usize)]) -> Checked<()> {
        if newly_skinned.is_empty() {
            return Ok(());
        }
        let nodes: Vec<usize> = newly_skinned.iter().map(|entry| entry.0).collect();
        for (holder, &(_, skin)) in self.lift_to_root(layout, &nodes).into_iter().zip(newly_skinned) {
            self.json["nodes"][holder]["skin"] = skin.into();
        }
        self.give_common_roots(&newly_skinned.iter().map(|entry| entry.1).collect())
    }

    /// Puts the nodes' meshes at the top of their scenes, untransformed. Returns the node that holds each.
    pub(super) fn lift_to_root(&mut self, layout: &Layout, nodes: &[usize]) -> Vec<usize> {
        let scene = &layout.scene;
        let joints: BTreeSet<usize> = layout.rigs.iter().flat_map(|rig| rig.nodes.iter().copied()).collect();
        // What takes each lifted node's place among its parent's children.
        let mut successors: HashMap<usize, Option<usize>> = HashMap::new();
        let mut new_roots = Vec::new();
        let (mut inherited, switches) = (Vec::new(), self.switches());
        let switch_above = scene.nearest_above(|node| self.has_visibility(node));
        for &index in nodes {
            let node = &scene.nodes[index];
            // A node's own switch would overrule what it inherits.
            let has_two_switches = switches.contains_key(&index) && switch_above[index].is_some();
            let holder = if joints.contains(&index) || node.animated || node.has_camera_or_light || has_two_switches {
                self.move_mesh_to_new_node(index)
            } else {
                successors.insert(index, (!node.children.is_empty()).then_some(0));
                index
            };
            let deciders = std::iter::successors(Some(index), |&above| switch_above[above]);
            inherited.push((holder, self.visibility(deciders, &switches)));
            new_roots.push((holder, scene.scenes_of(index)));
        }
        for &index in nodes {
            if let Some(successor) = successors.get_mut(&index) {
                let taken = take_keys(&mut self.json["nodes"][index], TRANSFORM_KEYS.into_iter().chain(["children"]));
                *successor = successor.map(|_| json::push(&mut self.json, "nodes", taken));
                inherited
                    .extend(successor.map(|successor| (successor, self.visibility([index].into_iter(), &switches))));
            }
        }
        inherited.into_iter().for_each(|(node, visibility)| self.set_visibility(node, &visibility, &switches));
        self.replace_links(&successors);
        for &(node, scenes) in &new_roots {
            self.show_in(scenes, node);
        }
        new_roots.into_iter().map(|root| root.0).collect()
    }

    /// For a node that has another job as well, and so has to stay.
    fn move_mesh_to_new_node(&mut self, node: usize) -> usize {
        let old = &mut self.json["nodes"][node];
        let mut new = take_keys(old, ["mesh", "skin", "weights"]);
        if let Some(name) = old["name"].as_str() {
            new["name"] = format!("{name}_skinned").into();
        }
        let holder = json::push(&mut self.json, "nodes", new);
        for channel in
            json::each_mut(&mut self.json, "animations").flat_map(|animation| json::each_mut(animation, "channels"))
        {
            if channel_target(channel).is_some_and(|(target, path)| target == node && path.starts_with("weights")) {
                retarget_channel(channel, holder);
            }
        }
        holder
    }

    /// Replaces or drops nodes wherever a parent, a scene or a skin's `skeleton` lists them.
    fn replace_links(&mut self, successors: &HashMap<usize, Option<usize>>) {
        let successor_of = |entry: &Value| json::index(entry).and_then(|node| successors.get(&node));
        for (kind, key) in [("nodes", "children"), ("scenes", "nodes")] {
            for object in json::each_mut(&mut self.json, kind)
                .filter(|object| json::list(object, key).iter().any(|entry| successor_of(entry).is_some()))
            {
                let mut seen = BTreeSet::new();
                let links = json::list(object, key)
                    .iter()
                    .filter_map(|entry| successor_of(entry).map_or(json::index(entry), |&successor| successor));
                let links: Vec<usize> = links.filter(|&node| seen.insert(node)).collect();
                if links.is_empty() {
                    json::remove(object, key);
                } else {
                    object[key] = links.into();
                }
            }
        }
        for skin in json::each_mut(&mut self.json, "skins") {
            if let Some(&Some(successor)) = successor_of(&skin["skeleton"]) {
                skin["skeleton"] = successor.into();
            }
        }
    }

    pub(super) fn show_in(&mut self, scenes: &[usize], node: usize) {
        for &index in scenes {
            if let Some(scene) = self.json.get_mut("scenes").and_then(|scenes| scenes.get_mut(index)) {
                json::push(scene, "nodes", node.into());
            }
        }
    }

    /// glTF wants one node above all the joints of a skin.
    fn give_common_roots(&mut self, skins: &BTreeSet<usize>) -> Checked<()> {
        let mut scene = Scene::read(self)?;
        for &skin in skins {
            let roots: BTreeSet<usize> = self.skin_joints(skin)?.iter().map(|&joint| scene.nodes[joint].root).collect();
            if roots.len() > 1 {
                let common = json::list(&self.json, "nodes").len();
                self.replace_links(&roots.iter().map(|&root| (root, Some(common))).collect());
                json::push(&mut self.json, "nodes", json!({"name": "Skeleton", "children": roots}));
                scene = Scene::read(self)?;
            }
        }
        Ok(())
    }
}

fn take_keys<'a>(object: &mut Value, keys: impl IntoIterator<Item = &'a str>) -> Value {
    Value::Object(keys.into_iter().filter_map(|key| Some((key.to_owned(), json::remove(object, key)?))).collect())
}
