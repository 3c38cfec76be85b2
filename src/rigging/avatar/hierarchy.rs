//! The parents that an avatar's joints need. Applications turn only the humanoid bones, so each of those must hang from
//! the one before it, and all flesh from one of them. Artists' rigs often hang feet from controls, or thighs from the spine.

use crate::anatomy::name_hints::words;
use crate::math::{Segment, Vec3};
use crate::model::{HumanMap, NodeId, Scene};
use crate::rigging::stance::StickFigure;

/// A joint belongs to a long bone if it lies within this share of that bone's length of it.
const ON_BONE: f64 = 0.05;

pub struct Hierarchy {
    pub parents: Vec<Option<NodeId>>,
    /// Parents come first.
    pub order: Vec<NodeId>,
    /// For each node, the place in the map of the nearest humanoid bone at or above it.
    pub bones: Vec<Option<usize>>,
}

/// A humanoid in its own axes, with Y up. The lists have an entry for each node.
pub struct Anatomy<'a> {
    pub scene: &'a Scene,
    pub map: &'a HumanMap<NodeId>,
    pub figure: &'a StickFigure,
    pub at: &'a [Vec3],
    /// The middle of what a joint of the body's skeleton moves, if it moves anything.
    pub flesh: &'a [Option<Vec3>],
    /// For a joint of a garment's copy of the skeleton, the body's joint of its name.
    pub namesakes: &'a [Option<NodeId>],
}

impl Hierarchy {
    pub fn repaired(anatomy: &Anatomy) -> Self {
        let Anatomy { scene, map, .. } = anatomy;
        let nodes: Vec<NodeId> = map.iter().map(|(_, node)| node).collect();
        let mut parents: Vec<Option<NodeId>> = scene.nodes.iter().map(|node| node.parent).collect();
        let line = |parents: &[Option<NodeId>], node: NodeId| -> Vec<NodeId> {
            std::iter::successors(parents[node], |&above| parents[above]).collect()
        };
        // The hips go above any bone or flesh of the trunk that held them. A root or a base on the floor stays.
        let knee = map.get("leftLowerLeg").map_or(f64::MAX, |knee| anatomy.at[knee].y);
        let is_raised =
            |node: NodeId| anatomy.flesh[node].is_some_and(|middle| middle.y.min(anatomy.at[node].y) > knee);
        for (bone, node) in map.iter() {
            let above = line(&parents, node);
            parents[node] = match map.above(bone) {
                Some(wanted) if above.iter().find(|own| nodes.contains(own)) != Some(&wanted) => Some(wanted),
                Some(_) => parents[node],
                None => {
                    let top = above.into_iter().rfind(|&own| nodes.contains(&own) || is_raised(own));
                    parents[top.unwrap_or(node)]
                }
            };
        }
        let mut holds_a_bone = vec![false; parents.len()];
        nodes
            .iter()
            .flat_map(|&node| line(&parents, node))
            .chain(nodes.clone())
            .for_each(|own| holds_a_bone[own] = true);
        let mut hierarchy = Self::of(parents, &nodes);
        for node in hierarchy.order.clone().into_iter().filter(|&node| !holds_a_bone[node]) {
            let held_by = hierarchy.parents[node].and_then(|parent| hierarchy.bones[parent]);
            let better = anatomy.better_bone(node, held_by);
            hierarchy.bones[node] = better.or(held_by);
            hierarchy.parents[node] = better.map(|bone| nodes[bone]).or(hierarchy.parents[node]);
        }
        let mut parents = hierarchy.parents;
        for node in scene.ids().filter(|&node| !holds_a_bone[node] && hierarchy.bones[node].is_none()) {
            let namesake = anatomy.namesakes[node].filter(|&own| hierarchy.bones[own].is_some());
            parents[node] = namesake.or(parents[node]);
        }
        Self::of(parents, &nodes)
    }

    fn of(parents: Vec<Option<NodeId>>, mapped: &[NodeId]) -> Self {
        let (mut children, mut pending) = (vec![Vec::new(); parents.len()], Vec::new());
        for (node, parent) in parents.iter().enumerate().rev() {
            parent.map_or(&mut pending, |parent| &mut children[parent]).push(NodeId::new(node));
        }
        let (mut order, mut bones) = (Vec::new(), vec![None; parents.len()]);
        while let Some(node) = pending.pop() {
            bones[node] = mapped.iter().position(|&own| own == node).or(parents[node].and_then(|parent| bones[parent]));
            order.push(node);
            pending.append(&mut children[node]);
        }
        Self { parents, order, bones }
    }
}

impl Anatomy<'_> {
    /// The bone that a joint must follow, unless it is `held_by` the right one: the long bone that it lies on, as a twist
    /// joint does, or for a joint outside the body's hierarchy the one nearest to its flesh.
    fn better_bone(&self, node: NodeId, held_by: Option<usize>) -> Option<usize> {
        let (sticks, middle) = (&self.figure.joints, self.flesh[node]?);
        let segment = |bone: usize| Segment::new(sticks[bone].position, sticks[bone].end);
        let distance = |bone: usize| segment(bone).distance_to(&middle);
        let is_of_face = |bone: usize| ["Eye", "Jaw"].contains(&sticks[bone].part.as_str());
        let candidates = (0..sticks.len()).filter(|&bone| !is_of_face(bone));
        let nearest = candidates.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
        let (own, part) = (&self.scene.nodes[node], &sticks[nearest].part);
        let lies_on_it = (part.ends_with("Arm") || part.ends_with("Leg"))
            && segment(nearest).distance_to(&self.at[node]) < ON_BONE * segment(nearest).length()
            && segment(nearest).fraction_of(&self.at[node]) < 1.0 - ON_BONE
            && !own.is_spring
            && !own.is_constrained;
        match held_by {
            Some(bone) => (bone != nearest && lies_on_it).then_some(nearest),
            // What a statue stands on stays where it is.
            None => (words(&own.name) != ["base"]).then_some(nearest),
        }
    }
}
