//! A character as the pictures see it: what is framed, and how it is coloured.

use nalgebra::Matrix3;
use rayon::prelude::*;

use super::camera::upright;
use super::colours;
use super::colours::Colour;
use super::options::PreviewOptions;
use crate::math::{Aabb, Vec3};
use crate::model::{
    CharacterView, Defect, Findings, InWorld, Instance, JointId, Welded, bounds_without_outliers, no_weights, weight_of,
};
use crate::model::{Joint, Skeleton};
use crate::support::error::Checked;
use crate::support::sets::Groups;
use crate::support::sets::NONE;
use crate::support::setting::Setting;

const MOST_MARKS: usize = 20_000;
const MOST_LABELS: usize = 200;

/// A kind of place to point out.
pub struct Marks {
    pub label: String,
    pub colour: Colour,
    pub places: Vec<Vec3>,
}

/// A character, and what every panel needs to know about it.
pub struct Subject<'a> {
    pub character: &'a CharacterView,
    pub is_skinned: bool,
    /// For each vertex: whether its mesh is an unskinned one beside skinned ones.
    pub is_prop: Vec<bool>,
    /// The vertices that a view of the whole character fits.
    pub framed: Vec<usize>,
    pub size: f64,
    /// For each joint: whether it moves some of the skin.
    pub used: Vec<bool>,
    /// The joints whose weights are asked for.
    pub chosen: Vec<usize>,
    /// From the world, in the pose that is shown, to a character that stands along +Y and faces +Z.
    pub upright: Matrix3<f64>,
    /// For each vertex, how strongly it is selected, if a selection is shown.
    pub selected: Option<Vec<f32>>,
    /// The submeshes from this one on are only there to show what the others lie on.
    pub first_backdrop: usize,
}

impl<'a> Subject<'a> {
    pub fn new(character: &'a CharacterView, options: &PreviewOptions) -> Checked<Self> {
        Self::before_backdrop(character, options, character.geometry.instances.len())
    }

    pub fn before_backdrop(
        character: &'a CharacterView,
        options: &PreviewOptions,
        first_backdrop: usize,
    ) -> Checked<Self> {
        let (instances, mesh) = (&character.geometry.instances, &character.geometry.mesh);
        let is_skinned = instances[..first_backdrop].iter().any(Instance::has_weights);
        let chosen = character.skeleton.named().select(Setting("joints"), &options.joints)?;
        if !is_skinned && !options.joints.is_empty() {
            return Err(no_weights());
        }
        let is_prop: Vec<bool> = instances
            .iter()
            .zip(&mesh.submeshes)
            .enumerate()
            .flat_map(|(index, (instance, submesh))| {
                std::iter::repeat_n(
                    index >= first_backdrop || is_skinned && instance.skin.is_none(),
                    submesh.vertices.len(),
                )
            })
            .collect();
        let mut used = vec![!is_skinned; character.skeleton.len()];
        for vertex in (0..is_prop.len()).filter(|&vertex| !is_prop[vertex]) {
            character.weights.row(vertex).iter().for_each(|influence| used[influence.joint] = true);
        }
        // A speck far away must not shrink the character to a dot.
        let near = bounds_without_outliers(&mesh.positions);
        let framed: Vec<usize> = (0..is_prop.len()).filter(|&vertex| near.contains(&mesh.positions[vertex])).collect();
        let bounds = Aabb::around(framed.iter().map(|&vertex| &mesh.positions[vertex]));
        // A pose is in the nodes' space, which may be turned against the bind pose.
        let as_stored =
            |joint: &Joint| Joint { bind: character.scene.nodes[joint.node].world, tip: None, ..joint.clone() };
        let stored =
            options.pose.is_given().then(|| Skeleton::new(character.skeleton.joints.iter().map(as_stored).collect()));
        let upright = upright(stored.as_ref().unwrap_or(&character.skeleton));
        let chosen = (0..chosen.len()).filter(|&joint| chosen[joint]).collect();
        Ok(Self {
            character,
            is_skinned,
            is_prop,
            framed,
            size: bounds.diagonal().max(1e-30),
            used,
            chosen,
            upright,
            selected: None,
            first_backdrop,
        })
    }

    /// The joints that are asked for, or else all that move the skin.
    pub fn shown_joints(&self) -> Vec<usize> {
        let used = || (0..self.used.len()).filter(|&joint| self.used[joint]).collect();
        if self.chosen.is_empty() { used() } else { self.chosen.clone() }
    }

    /// Each vertex's total weight on the joints.
    pub fn weights_of(&self, joints: &[usize]) -> Vec<f32> {
        let total = |vertex: usize| {
            joints.iter().map(|&joint| weight_of(self.character.weights.row(vertex), JointId::new(joint))).sum()
        };
        (0..self.is_prop.len()).map(|vertex| if self.is_prop[vertex] { 0.0 } else { total(vertex) }).collect()
    }

    /// A colour for each vertex, and places to mark.
    pub fn colours(&self, options: &PreviewOptions) -> (Vec<Colour>, Vec<Marks>) {
        if options.topology || !self.is_skinned {
            return self.topology();
        }
        let chosen = self.selected.clone().unwrap_or_else(|| self.weights_of(&self.chosen));
        let palette: Vec<Colour> = (0..self.used.len()).map(colours::of_index).collect();
        let colour = |vertex: usize| match self.character.weights.row(vertex) {
            _ if self.is_prop[vertex] => colours::PROP,
            _ if !self.chosen.is_empty() || self.selected.is_some() => colours::of_weight(chosen[vertex]),
            row => std::array::from_fn(|channel| {
                row.iter().map(|influence| palette[influence.joint][channel] * influence.weight).sum()
            }),
        };
        ((0..self.is_prop.len()).into_par_iter().with_min_len(4096).map(colour).collect(), Vec::new())
    }

    /// The numbers of the largest islands, each with a vertex near the island's middle. Every mesh counts from 0.
    pub fn island_labels(&self) -> Vec<(String, usize)> {
        let (geometry, welded) = (&self.character.geometry, Welded::new(&self.character.geometry.mesh));
        let mut labels = Vec::new();
        for (instance, submesh) in geometry.instances.iter().zip(&geometry.mesh.submeshes).take(self.first_backdrop) {
            let (numbers, islands) = welded.number_islands(submesh.vertices.clone());
            let on_islands = numbers.into_iter().zip(submesh.vertices.clone()).filter(|entry| entry.0 != NONE);
            for (number, members) in Groups::collect(islands.len(), on_islands).iter().enumerate() {
                let at = |vertex: &usize| &geometry.mesh.positions[*vertex];
                let bounds = Aabb::around(members.iter().map(at));
                let middle = members.iter().min_by_key(|vertex| (at(vertex) - bounds.centre()).norm().to_bits());
                let text =
                    if self.first_backdrop > 1 { format!("{} {number}", instance.name) } else { number.to_string() };
                labels.extend(middle.map(|&vertex| (bounds.diagonal().to_bits(), text, vertex)));
            }
        }
        labels.sort_by_key(|label| std::cmp::Reverse(label.0));
        labels.into_iter().take(MOST_LABELS).map(|(_, text, vertex)| (text, vertex)).collect()
    }

    fn topology(&self) -> (Vec<Colour>, Vec<Marks>) {
        let mesh = &self.character.geometry.mesh;
        let welded = Welded::new(mesh);
        let findings = Findings::of(mesh, &welded, MOST_MARKS);
        // Pale, so that the marks stand out.
        let colour = |&point: &u32| match welded.island_of[point as usize] {
            NONE => colours::CLAY,
            island => colours::mix(colours::of_index(island as usize + 4), colours::PROP, 0.45),
        };
        let mut colours: Vec<Colour> = welded.point_of.iter().map(colour).collect();
        let backdrop = mesh.submeshes.get(self.first_backdrop).map_or(colours.len(), |submesh| submesh.vertices.start);
        colours[backdrop..].fill(colours::PROP);
        let kinds = [
            (Defect::DuplicateVertex, "duplicate vertices", colours::YELLOW),
            (Defect::LooseVertex, "loose vertices", colours::MAGENTA),
            (Defect::NonManifoldEdge, "non-manifold edges", colours::RED),
        ];
        let mut marks = vec![Marks {
            label: format!("islands: {}", welded.island_count),
            colour: colour(&welded.point_of[0]),
            places: Vec::new(),
        }];
        for (defect, label, colour) in kinds {
            let submeshes = 0..self.first_backdrop;
            let places: Vec<Vec3> =
                submeshes.clone().flat_map(|submesh| findings.places(submesh, defect)).copied().collect();
            for point in places.iter().filter_map(|place| welded.point_at(&welded.frame.to_unit(InWorld(*place)))) {
                colours[welded.vertex_of[point as usize] as usize] = colour;
            }
            marks.push(Marks {
                label: format!("{label}: {}", submeshes.map(|submesh| findings.count(submesh, defect)).sum::<usize>()),
                colour,
                places,
            });
        }
        (colours, marks)
    }
}
