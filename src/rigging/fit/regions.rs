//! Says what each vertex is, and which must follow one joint alone: a base, and what a hand holds.

use std::collections::HashMap;

use rayon::prelude::*;

use super::draft::{Fitted, FittedJoint};
use super::figure::Figure;
use super::network::Region;
use super::shape::{Level, Surface, cheapest};
use crate::anatomy::body::BodyPlan;
use crate::math::{Segment, Vec3, triangle_at};
use crate::support::sets::DisjointSets;

/// A piece with more than this share of its area below the base's top is fused with the base. Less is a sunken foot.
const FUSED_WITH_BASE: f64 = 0.05;
/// A loose piece is a prop if the network says so of this share of it.
const MOSTLY_PROP: f64 = 0.5;
/// Where a prop is fused with the body, its vertices are those with at least this chance.
const SURELY_PROP: f64 = 0.7;
/// A hand holds what comes within this many units of its bone.
const GRIP: f64 = 0.07;
/// What has more than this share of its vertices that near to an arm is worn on the arm.
const WORN: f64 = 0.3;
/// With less confidence in the fit than this, what the network calls a prop may as well be a limb.
const TRUSTED: f64 = 0.5;
/// Pieces of one prop are within this many units of each other.
const SAME_PROP: f64 = 0.04;

pub fn label_vertices(fitted: &mut Fitted, figure: &Figure, surface: &Surface, triangles: &[[u32; 3]]) {
    let positions = surface.positions;
    let label = |position: &Vec3| {
        let chances = figure.regions_at(position);
        match chances.likeliest() {
            Region::Prop if chances.of(Region::Prop) > SURELY_PROP => Region::Prop,
            _ => cheapest(Region::ALL[..Region::Prop as usize].iter().copied(), |&one| -chances.of(one))
                .unwrap_or(Region::Trunk),
        }
    };
    fitted.regions = positions.par_iter().map(label).collect();
    let prop_at = |point: &Vec3| figure.regions_at(point).of(Region::Prop);
    let has_props = surface.samples.iter().step_by(4).filter(|sample| prop_at(&sample.point) > MOSTLY_PROP).count() > 8;
    if surface.floor.is_none() && !has_props {
        return;
    }
    let pieces = Pieces::of(positions, triangles);
    if has_props && fitted.plan == BodyPlan::Humanoid && fitted.confidence > TRUSTED {
        let shares = pieces.shares(prop_at);
        for (region, &piece) in fitted.regions.iter_mut().zip(&pieces.of_vertex) {
            *region = if shares[piece as usize] > MOSTLY_PROP { Region::Prop } else { *region };
        }
        hold_props(fitted, &pieces, figure.unit);
    }
    if let Some(floor) = surface.floor {
        add_base(fitted, &pieces, floor, figure.unit);
    }
}

/// The parts of a mesh that share no corner's position with another.
struct Pieces<'a> {
    positions: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    of_vertex: Vec<u32>,
    count: usize,
}

impl<'a> Pieces<'a> {
    fn of(positions: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        let (mut sets, mut first_at) = (DisjointSets::new(positions.len()), HashMap::new());
        for (position, vertex) in positions.iter().zip(0..) {
            let key: [u64; 3] = position.map(|value| (value + 0.0).to_bits()).into();
            sets.join(*first_at.entry(key).or_insert(vertex), vertex);
        }
        for &[a, b, c] in triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        let (of_vertex, count) = sets.labels();
        Self { positions, triangles, of_vertex, count }
    }

    /// The mean of a value over each piece's area.
    fn shares(&self, value: impl Fn(&Vec3) -> f64 + Sync) -> Vec<f64> {
        let measure = |&corners: &[u32; 3]| {
            let triangle = triangle_at(self.positions, corners);
            (self.of_vertex[corners[0] as usize] as usize, triangle.area(), value(&triangle.centre()))
        };
        let mut sums = vec![(0.0, f64::MIN_POSITIVE); self.count];
        for (piece, area, value) in self.triangles.par_iter().map(measure).collect::<Vec<_>>() {
            sums[piece] = (sums[piece].0 + area * value, sums[piece].1 + area);
        }
        sums.into_iter().map(|(sum, area)| sum / area).collect()
    }
}

/// Puts each prop that a hand touches on that hand.
fn hold_props(fitted: &mut Fitted, pieces: &Pieces, unit: f64) {
    let is_prop = |vertex: u32| fitted.regions[vertex as usize] == Region::Prop;
    let at = |vertex: u32| pieces.positions[vertex as usize];
    let (mut sets, mut first_in) = (DisjointSets::new(pieces.positions.len()), HashMap::new());
    let vertices = (0..pieces.positions.len() as u32).filter(|&vertex| is_prop(vertex));
    for vertex in vertices.clone() {
        let cell: [i64; 3] = at(vertex).map(|value| (value / (SAME_PROP * unit)).floor() as i64).into();
        sets.join(*first_in.entry(cell).or_insert(vertex), vertex);
    }
    // The fist hides the grip, so an edge with one end in a prop counts as part of it.
    let edges = pieces.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|edge| is_prop(edge.0));
    edges.clone().filter(|edge| is_prop(edge.1)).for_each(|(a, b)| sets.join(a, b));
    let hands: Vec<usize> = (0..fitted.joints.len()).filter(|&joint| fitted.joints[joint].part == "Hand").collect();
    let mut grips: HashMap<u32, (f64, usize)> = HashMap::new();
    for (from, to) in edges {
        for &hand in &hands {
            let gap = Segment::new(at(from), at(to)).distance_to(&fitted.joints[hand].end);
            let grip = grips.entry(sets.find(from)).or_insert((gap, hand));
            *grip = if gap < grip.0 { (gap, hand) } else { *grip };
        }
    }
    let arms = fitted.joints.iter().filter(|joint| joint.part.ends_with("Arm"));
    // The end of a forearm is near whatever the hand holds.
    let arms: Vec<Segment> =
        arms.map(|joint| Segment::new(joint.position, joint.position.lerp(&joint.end, 0.6))).collect();
    let mut worn: HashMap<u32, f64> = HashMap::new();
    for vertex in vertices.clone() {
        let is_near = arms.iter().any(|arm| arm.distance_to(&at(vertex)) < GRIP * unit);
        *worn.entry(sets.find(vertex)).or_default() += f64::from(is_near) - WORN;
    }
    grips.retain(|prop, _| worn[prop] < 0.0);
    let holder =
        |vertex: u32| grips.get(&sets.find(vertex)).filter(|grip| grip.0 < GRIP * unit).map(|grip| (vertex, grip.1));
    fitted.rigid = vertices.filter_map(holder).collect();
}

/// Gives what lies below the `floor` a joint of its own, beside the hips, so that no motion of theirs moves it.
fn add_base(fitted: &mut Fitted, pieces: &Pieces, floor: Level, unit: f64) {
    let shares = pieces.shares(|point| f64::from(!floor.is_below(point)));
    let is_base = |&vertex: &usize| {
        let share = shares[pieces.of_vertex[vertex] as usize];
        share > FUSED_WITH_BASE && !floor.is_below(&pieces.positions[vertex])
    };
    let (vertices, joint) = (Vec::from_iter((0..pieces.positions.len()).filter(is_base)), fitted.joints.len());
    if vertices.is_empty() {
        return;
    }
    // The joint lies at the bottom of the base, where no foot is near it.
    let depth =
        vertices.iter().map(|&vertex| (fitted.ground - pieces.positions[vertex]).dot(&floor.up)).fold(0.0, f64::max);
    let position = fitted.ground - floor.up * depth;
    vertices.iter().for_each(|&vertex| fitted.regions[vertex] = Region::Base);
    fitted.rigid.retain(|&(vertex, _)| fitted.regions[vertex as usize] != Region::Base);
    fitted.rigid.extend(vertices.into_iter().map(|vertex| (vertex as u32, joint)));
    fitted.joints.push(FittedJoint {
        side: None,
        part: "Base".to_owned(),
        parent: None,
        position,
        end: position + floor.up * (0.05 * unit),
        flexes_toward: fitted.axes.column(2).into_owned(),
        confidence: 1.0,
    });
}
