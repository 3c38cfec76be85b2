//! Pictures of a character's weights and topology, drawn without a GPU, and the same as a coloured model.

mod camera;
mod canvas;
mod colours;
mod panel;
mod pictures;
mod raster;

use std::collections::HashSet;

pub use camera::View;
use nalgebra::UnitQuaternion;
use rayon::prelude::*;

use crate::asset::{Asset, Instance, Layout, RotationKeys};
use crate::character::{Character, no_weights};
use crate::error::{Checked, Error, Fault};
use crate::geometry::{Aabb, Vec3};
use crate::mesh::{Defect, Findings, NONE, Welded};
use crate::posing::PoseOptions;
use crate::weights::weight_of;
use colours::Colour;
use panel::Marks;
use pictures::Studio;

const SIZES: std::ops::RangeInclusive<usize> = 64..=4096;
/// Props on this many joints are the character itself, as a robot's parts are.
const MADE_OF_PROPS: usize = 8;
const MOST_MARKS: usize = 20_000;
const RANGE_OF_MOTION: f64 = 45.0f64.to_radians();

/// Options for [`preview`] and [`preview_model`]. The default is the sheet that judges a bind.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PreviewOptions {
    /// Patterns of the joints whose weights are shown.
    pub joints: Vec<String>,
    /// Shows islands, non-manifold edges and duplicates in place of weights.
    pub topology: bool,
    /// The pose to show, in place of the bind pose and the test poses.
    pub pose: PoseOptions,
    /// Where to look from; chosen for each panel if empty.
    pub views: Vec<View>,
    /// The side of each panel in pixels: 64 to 4096.
    pub size: usize,
}

impl Default for PreviewOptions {
    fn default() -> Self {
        Self { joints: Vec::new(), topology: false, pose: PoseOptions::default(), views: Vec::new(), size: 512 }
    }
}

/// Draws the asset as a PNG, which is animated for an animation without a time.
pub fn preview(asset: &Asset, options: &PreviewOptions) -> Result<Vec<u8>, Error> {
    let draw = || {
        let character = read_shown(asset, options)?;
        Studio { subject: &Subject::new(asset, &character, options)?, options }.png()
    };
    draw().map_err(|fault| asset.blame(fault))
}

/// Gives the asset the preview's colours as vertex colours, and an animation that bends each joint in
/// turn. If the options have a pose, the result is a static model in that pose.
pub fn preview_model(asset: &Asset, options: &PreviewOptions) -> Result<Asset, Error> {
    let is_posed =
        !options.pose.rotations.is_empty() || (options.pose.animation.is_some() && options.pose.time.is_some());
    let paint = || -> Checked<Asset> {
        let character = read_shown(asset, options)?;
        let subject = Subject::new(asset, &character, options)?;
        let mut painted = asset.clone();
        painted.paint(
            &character.geometry,
            &subject.colours(options).0.into_iter().map(colours::to_linear).collect::<Vec<_>>(),
        );
        if let Some(name) = &options.pose.animation {
            asset.clip(&character.layout.scene, name)?;
        } else if subject.is_skinned && !is_posed {
            painted.prepend_animation(&character.layout.scene, "range of motion", &subject.range_of_motion());
        }
        Ok(painted)
    };
    let painted = paint().map_err(|fault| asset.blame(fault))?;
    if is_posed { crate::pose(painted, &options.pose) } else { Ok(painted) }
}

/// The meshes of the scene that a viewer opens.
fn read_shown(asset: &Asset, options: &PreviewOptions) -> Checked<Character> {
    if !SIZES.contains(&options.size) {
        return Err(Fault::new(
            "",
            format!("--size is {}", options.size),
            format!("give a number from {} to {}", SIZES.start(), SIZES.end()),
        ));
    }
    let layout = Layout::read(asset)?;
    let in_scene = |instance: &Instance, scene: usize| layout.scene.scenes_of(instance.node).contains(&scene);
    let scene = [asset.default_scene()]
        .into_iter()
        .chain(layout.instances().filter_map(|instance| instance.scene))
        .find(|&scene| layout.instances().any(|instance| in_scene(instance, scene)));
    // Shields and helmets would hide the weights, so props appear only where they follow a pose.
    let holders: HashSet<usize> = layout.instances().filter_map(|instance| instance.holder).collect();
    let hides_props = !options.topology
        && !options.pose.is_given()
        && holders.len() < MADE_OF_PROPS
        && layout.instances().any(|instance| asset.has_weights(instance));
    let is_shown = |instance: &&Instance| {
        scene.is_none_or(|scene| in_scene(instance, scene))
            && !instance.is_flattened()
            && !(hides_props && instance.holder.is_some())
    };
    let shown: HashSet<usize> = layout.instances().filter(is_shown).map(|instance| instance.node).collect();
    let character = Character::read(asset, layout, |instance| shown.contains(&instance.node))?;
    if character.positions().is_empty() {
        return Err(Fault::new("", "it has no mesh to show", "give a file with a mesh"));
    }
    Ok(character)
}

/// A character, and what every panel needs to know about it.
struct Subject<'a> {
    asset: &'a Asset,
    character: &'a Character,
    is_skinned: bool,
    /// For each vertex: whether its mesh is an unskinned one beside skinned ones.
    is_prop: Vec<bool>,
    /// The vertices that a view of the whole character fits.
    framed: Vec<usize>,
    size: f64,
    /// For each joint: whether it moves some of the skin.
    used: Vec<bool>,
    /// The joints whose weights are asked for.
    chosen: Vec<usize>,
}

impl<'a> Subject<'a> {
    fn new(asset: &'a Asset, character: &'a Character, options: &PreviewOptions) -> Checked<Self> {
        let (instances, mesh) = (&character.geometry.instances, &character.geometry.mesh);
        let is_skinned = instances.iter().any(|instance| asset.has_weights(instance));
        let chosen = character.skeleton.named().select("--joint", &options.joints)?;
        if !is_skinned && !options.joints.is_empty() {
            return Err(no_weights());
        }
        let is_prop: Vec<bool> = instances
            .iter()
            .zip(&mesh.submeshes)
            .flat_map(|(instance, submesh)| {
                std::iter::repeat_n(is_skinned && instance.skin.is_none(), submesh.vertices.len())
            })
            .collect();
        let mut used = vec![!is_skinned; character.skeleton.len()];
        for vertex in (0..is_prop.len()).filter(|&vertex| !is_prop[vertex]) {
            character.weights.row(vertex).iter().for_each(|influence| used[influence.joint as usize] = true);
        }
        // A speck far away must not shrink the character to a dot.
        let near = crate::mesh::bounds_without_outliers(&mesh.positions);
        let framed: Vec<usize> = (0..is_prop.len()).filter(|&vertex| near.contains(&mesh.positions[vertex])).collect();
        let bounds = Aabb::around(framed.iter().map(|&vertex| &mesh.positions[vertex]));
        let chosen = (0..chosen.len()).filter(|&joint| chosen[joint]).collect();
        Ok(Self { asset, character, is_skinned, is_prop, framed, size: bounds.diagonal().max(1e-30), used, chosen })
    }

    /// Each vertex's total weight on the joints.
    fn weights_of(&self, joints: &[usize]) -> Vec<f32> {
        let total = |vertex: usize| {
            joints.iter().map(|&joint| weight_of(self.character.weights.row(vertex), joint as u32)).sum()
        };
        (0..self.is_prop.len()).map(|vertex| if self.is_prop[vertex] { 0.0 } else { total(vertex) }).collect()
    }

    /// A colour for each vertex, and places to mark.
    fn colours(&self, options: &PreviewOptions) -> (Vec<Colour>, Vec<Marks>) {
        if options.topology || !self.is_skinned {
            return self.topology();
        }
        let chosen = self.weights_of(&self.chosen);
        let palette: Vec<Colour> = (0..self.used.len()).map(colours::of_index).collect();
        let colour = |vertex: usize| match self.character.weights.row(vertex) {
            _ if self.is_prop[vertex] => colours::PROP,
            _ if !self.chosen.is_empty() => colours::of_weight(chosen[vertex]),
            row => std::array::from_fn(|channel| {
                row.iter().map(|influence| palette[influence.joint as usize][channel] * influence.weight).sum()
            }),
        };
        ((0..self.is_prop.len()).into_par_iter().with_min_len(4096).map(colour).collect(), Vec::new())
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
            let submeshes = 0..mesh.submeshes.len();
            let places: Vec<Vec3> =
                submeshes.clone().flat_map(|submesh| findings.places(submesh, defect)).copied().collect();
            for point in places.iter().filter_map(|place| welded.point_at(&welded.frame.to_unit(place))) {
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

    /// For each joint in turn, a second's swing both ways about each of two axes across its bone.
    fn range_of_motion(&self) -> Vec<(usize, RotationKeys)> {
        let character = self.character;
        let trials = crate::pose::Trials::new(&character.skeleton, character.positions(), &character.weights);
        let joints: Vec<usize> = if self.chosen.is_empty() {
            (0..self.used.len()).filter(|&joint| self.used[joint]).collect()
        } else {
            self.chosen.clone()
        };
        let track = |(turn, &joint): (usize, &usize)| {
            let along = (crate::geometry::linear_part(&character.skeleton.joints[joint].bind).transpose()
                * trials.bones[joint])
                .iamax();
            let rest = character.layout.scene.nodes[character.nodes[joint]].transform.rotation;
            let swings = [1, 2]
                .into_iter()
                .flat_map(|step| {
                    [0.0, 1.0, 0.0, -1.0].map(|sign| Vec3::ith((along + step) % 3, sign * RANGE_OF_MOTION))
                })
                .chain([Vec3::zeros()]);
            (
                character.nodes[joint],
                swings
                    .zip(0u8..)
                    .map(|(swing, key)| {
                        (2.0 * turn as f32 + 0.25 * f32::from(key), rest * UnitQuaternion::from_scaled_axis(swing))
                    })
                    .collect(),
            )
        };
        joints.iter().enumerate().map(track).collect()
    }
}
