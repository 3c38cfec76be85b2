//! The underside of a foot as its skin moves it. A heel often follows the shin in part, and then dips below the foot.

use crate::math::Vec3;
use crate::model::CharacterView;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::hull::Hull;
use crate::rigging::retarget::puppet::Puppet;
use crate::rigging::retarget::take::Frame;

/// A vertex belongs to a foot if one of the foot's parts has more than this weight in it.
const ON_FOOT: f32 = 0.2;
/// The sole is as thick as this share of the leg's height.
const THICKNESS: f64 = 0.03;
/// At most this many of its vertices are followed.
const MOST_VERTICES: usize = 96;

/// For each vertex, the parts that move it, each with its weight and the way from its joint at rest.
#[derive(Default)]
pub struct Sole(Vec<Vec<(usize, f64, Vec3)>>);

impl Sole {
    pub fn new(character: &CharacterView, figure: &Figure, puppet: &Puppet, foot: &Hull, height: f64) -> Self {
        let mut is_foot = vec![false; puppet.parts.len()];
        foot.0.iter().for_each(|(part, _)| is_foot[*part] = true);
        let owners = |vertex: usize| {
            let row = character.weights.row(vertex).iter();
            row.filter_map(|influence| Some((puppet.owner_of[influence.joint]?, influence.weight)))
        };
        let vertices = character.positions().iter().enumerate();
        let on_foot =
            vertices.filter(|(vertex, _)| owners(*vertex).any(|(part, weight)| is_foot[part] && weight > ON_FOOT));
        let mut points: Vec<(usize, Vec3)> =
            on_foot.map(|(vertex, position)| (vertex, figure.place(position))).collect();
        let bottom = points.iter().map(|(_, point)| point.y).fold(f64::INFINITY, f64::min);
        points.retain(|(_, point)| point.y < bottom + THICKNESS * height);
        points.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
        let blend = |&(vertex, point): &(usize, Vec3)| -> Vec<(usize, f64, Vec3)> {
            let total: f32 = owners(vertex).map(|(_, weight)| weight).sum();
            let from = |part: usize| point - figure.rest[puppet.parts[part].joint];
            owners(vertex).map(|(part, weight)| (part, f64::from(weight / total), from(part))).collect()
        };
        Self(points.iter().step_by(points.len().div_ceil(MOST_VERTICES).max(1)).map(blend).collect())
    }

    /// The height of the lowest vertex; infinite if there is none.
    pub fn lowest(&self, frame: &Frame) -> f64 {
        let share = |&(part, weight, way): &(usize, f64, Vec3)| weight * (frame.at[part] + frame.turns[part] * way).y;
        self.0.iter().map(|blend| blend.iter().map(share).sum::<f64>()).fold(f64::INFINITY, f64::min)
    }
}
