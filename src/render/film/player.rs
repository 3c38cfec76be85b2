//! One character that plays one clip, as a camera that follows it sees it.

use nalgebra::Matrix3;

use super::dye::Dye;
use super::floor::{BACKDROP, Floor, cast, draw_shadow};
use crate::animation::deformer::Skinning;
use crate::animation::pose::Pose;
use crate::animation::posed::Posed;
use crate::animation::sampling::sample_clip;
use crate::math::{Aabb, Quat, Vec3};
use crate::model::CharacterView;
use crate::render::camera::{Camera, Viewpoint};
use crate::render::canvas::Canvas;
use crate::render::options::PreviewOptions;
use crate::render::raster;
use crate::render::subject::Subject;
use crate::support::error::Checked;

/// The path and the outline of a clip are measured this many times a second, and within these counts.
const PROBE_RATE: f64 = 20.0;
const PROBES: [usize; 2] = [24, 240];
/// They are measured on at most this many vertices.
const MOST_PROBED: usize = 4000;
/// The camera follows the path averaged over this many seconds either way, so that it does not sway with the steps.
const STEADY: f64 = 0.8;
/// The floor reaches this share of the body's length, or of its height, from its middle.
const FLOOR_REACH: [f64; 2] = [0.6, 0.42];
/// The brightness without light.
const AMBIENT: f32 = 0.5;

pub struct Player<'a> {
    character: &'a CharacterView,
    dye: Dye<'a>,
    /// Turns it about the vertical, to face +Z.
    pub facing: Matrix3<f64>,
    /// The point of the floor below it, at even times from the clip's start to its end.
    path: Vec<Vec3>,
    floor: Floor,
    /// Points of all its poses, of their shadows and of the floor's rim, relative to the path.
    pub outline: Vec<Vec3>,
}

impl<'a> Player<'a> {
    /// The character has its appearance and morph targets, and the clip as its first.
    pub fn new(character: &'a CharacterView) -> Checked<Self> {
        let mut options = PreviewOptions::default();
        options.pose.animation = Some(String::new());
        let Subject { framed, upright, .. } = Subject::new(character, &options)?;
        let probed = |positions: Vec<Vec3>| -> Vec<Vec3> {
            framed.iter().step_by(framed.len() / MOST_PROBED + 1).map(|&vertex| positions[vertex]).collect()
        };
        let stored = Posed::new(character, &Pose::default(), Skinning::Linear).positions()?;
        let bounds = Aabb::around(framed.iter().map(|&vertex| &stored[vertex]));
        let seconds = character.clips[0].duration();
        let count = ((seconds * PROBE_RATE) as usize).clamp(PROBES[0], PROBES[1]);
        let poses = (0..=count).map(|probe| Ok(probed(positions_at(character, probe as f64 / count as f64)?)));
        let poses: Vec<Vec<Vec3>> = poses.collect::<Checked<_>>()?;
        let middles: Vec<Vec3> = poses.iter().map(|pose| cast(&pose.iter().sum()) / pose.len() as f64).collect();
        let mut path = steadied(&middles, (STEADY / seconds * count as f64) as usize);
        path.iter_mut().for_each(|point| point.y = bounds.min.y);

        let relative = poses.iter().zip(&path).flat_map(|(pose, followed)| pose.iter().map(move |at| at - followed));
        let mut outline: Vec<Vec3> = relative.flat_map(|point| [point, cast(&point)]).collect();
        let size = Aabb::around(&outline).size();
        let radius = (FLOOR_REACH[0] * size.x.max(size.z)).max(FLOOR_REACH[1] * size.y).max(f64::MIN_POSITIVE);
        let floor = Floor::new(radius, path[count] - path[0]);
        let turned = |angle: f64| Quat::from_scaled_axis(Vec3::y() * angle);
        outline.extend((0..16).map(|spoke| turned(f64::from(spoke) * 0.4) * Vec3::z() * 0.85 * floor.radius));
        let facing = turned(-upright[(2, 0)].atan2(upright[(2, 2)])).to_rotation_matrix().into_inner();
        Ok(Self { character, dye: Dye::new(character), facing, path, floor, outline })
    }

    pub fn seconds(&self) -> f64 {
        self.character.clips[0].duration()
    }

    /// The moment at a `phase` from 0 to 1, with the point that is followed at the camera's origin.
    pub fn draw(&self, view: Viewpoint, centre: Vec3, scale: f64, side: usize, phase: f64) -> Checked<Canvas> {
        let place = phase * (self.path.len() - 1) as f64;
        let before = (place as usize).min(self.path.len() - 2);
        let followed = self.path[before].lerp(&self.path[before + 1], place - before as f64);
        let mut positions = positions_at(self.character, phase)?;
        positions.iter_mut().for_each(|position| *position -= followed);
        let (camera, triangles) = (Camera::at(view, centre, scale, side), &self.character.geometry.mesh.triangles);
        let mut canvas = Canvas::filled(side, side, BACKDROP);
        self.floor.draw_dots(&mut canvas, &camera, followed);
        draw_shadow(&mut canvas, &camera, &positions, triangles);
        let colour = |triangle, shares| self.dye.colour(triangle, shares);
        let is_solid = |triangle, shares| self.dye.is_solid(triangle, shares);
        raster::draw_over(&mut canvas, &camera, &positions, triangles, AMBIENT, colour, is_solid);
        Ok(canvas)
    }
}

fn positions_at(character: &CharacterView, phase: f64) -> Checked<Vec<Vec3>> {
    let clip = &character.clips[0];
    Posed::new(character, &sample_clip(clip, &character.scene, phase * clip.duration()), Skinning::Linear).positions()
}

/// A path as a line from its start to its end, with its detours averaged over `radius` points either way.
fn steadied(path: &[Vec3], radius: usize) -> Vec<Vec3> {
    let count = path.len() - 1;
    let line = |place: usize| (path[count] - path[0]) * place as f64 / count as f64;
    let width = radius.saturating_mul(2).saturating_add(1).min(count);
    let steady = |place: usize| {
        let near = (0..width).map(|step| (place + count + step - width / 2) % count);
        line(place) + near.map(|other| path[other] - line(other)).sum::<Vec3>() / width as f64
    };
    (0..=count).map(steady).collect()
}
