//! The few points of the surface that can touch the floor.

use super::figure::Figure;
use super::puppet::Puppet;
use super::take::Frame;
use crate::math::Vec3;
use crate::model::CharacterView;

/// A vertex moves with one part closely enough if that has this much of its weight.
const RIGID: f32 = 0.6;

/// Points that move with parts, each relative to its part's joint at rest.
#[derive(Default)]
pub struct Hull(pub Vec<(usize, Vec<Vec3>)>);

impl Hull {
    /// Each part's outermost vertices toward the faces, edges and corners of a cube.
    pub fn new(character: &CharacterView, figure: &Figure, puppet: &Puppet) -> Self {
        let mut outermost: Vec<Vec<Vec3>> = vec![Vec::new(); puppet.parts.len()];
        for (vertex, position) in character.positions().iter().enumerate() {
            let row = character.weights.row(vertex);
            let owners = row.iter().filter_map(|influence| Some((puppet.owner_of[influence.joint]?, influence.weight)));
            let share = |part: usize| owners.clone().filter(|owner| owner.0 == part).map(|owner| owner.1).sum::<f32>();
            let Some((part, _)) = owners.clone().find(|owner| share(owner.0) >= RIGID) else { continue };
            let point = figure.place(position) - figure.rest[puppet.parts[part].joint];
            extend(&mut outermost[part], point);
        }
        for points in &mut outermost {
            points.sort_by_key(|point| point.map(f64::to_bits).data.0);
            points.dedup();
        }
        Self(outermost.into_iter().enumerate().filter(|(_, points)| !points.is_empty()).collect())
    }

    /// Adds rigid meshes, each with its joint and its vertices in the bind pose.
    pub fn add_props(&mut self, props: &[(usize, Vec<Vec3>)], figure: &Figure, puppet: &Puppet) {
        for (part, positions) in props.iter().filter_map(|(joint, points)| Some((puppet.owner_of[*joint]?, points))) {
            let (mut outermost, joint) = (Vec::new(), figure.rest[puppet.parts[part].joint]);
            positions.iter().for_each(|position| extend(&mut outermost, figure.place(position) - joint));
            self.0.push((part, outermost));
        }
    }

    /// Moves the points of some parts into a hull of their own.
    pub fn split_off(&mut self, is_wanted: impl Fn(usize) -> bool) -> Self {
        Self(self.0.extract_if(.., |(part, _)| is_wanted(*part)).collect())
    }

    /// The height of the lowest point; infinite if there is none.
    pub fn lowest(&self, frame: &Frame) -> f64 {
        let lowest = |(part, points): &(usize, Vec<Vec3>)| {
            let up = frame.turns[*part].inverse() * Vec3::y();
            frame.at[*part].y + points.iter().map(|point| point.dot(&up)).fold(f64::INFINITY, f64::min)
        };
        self.0.iter().map(lowest).fold(f64::INFINITY, f64::min)
    }
}

/// Keeps the point for each of the cube's directions in which it is the outermost so far.
fn extend(outermost: &mut Vec<Vec3>, point: Vec3) {
    outermost.resize(27, point);
    for (best, way) in outermost.iter_mut().zip(0..) {
        let way = Vec3::new(f64::from(way % 3 - 1), f64::from(way / 3 % 3 - 1), f64::from(way / 9 - 1));
        *best = if point.dot(&way) > best.dot(&way) { point } else { *best };
    }
}
