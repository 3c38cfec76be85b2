//! Which loose pieces hang, and as what. A doubtful one is left alone, since armour that swings is the worse mistake.

use std::f64::consts::TAU;

use nalgebra::Matrix3;

use super::chain::ChainKind;
use super::figure::Figure;
use super::grip::{Grip, Holder};
use super::net::{CELL, Net, widest_gap};
use super::pieces::Fastenings;
use super::skull::Skull;
use crate::math::Vec3;

/// Hair and ears are long from this many of the head's radii on, counted from where they leave the head.
const LONG_HAIR: f64 = 0.8;
/// An ear is this many times as wide as it is thick. A horn is round.
const FLAT: f64 = 1.5;
/// A skirt's hem is this share of a thigh below the hip joints, or more. A shirt's is higher.
const SKIRT: f64 = 0.45;
/// A skirt that flares may be this short.
const FLARED_SKIRT: f64 = 0.3;
/// A flared hem is this many times as far from the body's axis as the waist.
const FLARE: f64 = 1.3;
/// A hem that is closed underneath is this many times as far from the legs' bones as their skin is.
const OVERHANG: f64 = 1.3;
/// A flap that does not go round the body counts from this share of a thigh on. Plates and pouches are shorter.
const FLAP: f64 = 0.8;
/// A cape is fastened above this share of the trunk, and falls by as much.
const CAPE: f64 = 0.55;
/// The least length of a tail, in heights.
const TAIL: f64 = 0.12;

pub struct Judge<'a> {
    pub net: &'a Net,
    pub figure: &'a Figure,
    pub skull: &'a Skull,
    pub fastenings: &'a Fastenings,
    pub grip: &'a Grip,
    /// For each knot, whether its present weights move it with the head or the neck.
    pub follows_head: &'a [bool],
}

impl Judge<'_> {
    /// The kind of each piece that hangs.
    pub fn kinds(&self, pieces: &[Vec<usize>]) -> Vec<Option<ChainKind>> {
        let mut kinds: Vec<_> = pieces.iter().map(|piece| self.kind(piece)).collect();
        // One flat thing on a head is a feather or a crest, and many are spiky hair.
        let ears = (0..pieces.len()).filter(|&piece| kinds[piece] == Some(ChainKind::Ear));
        let ears: Vec<(usize, Vec3)> =
            ears.map(|ear| (ear, self.skull.place(&self.net.centre(&pieces[ear])))).collect();
        for (ear, place) in &ears {
            let is_twin = |other: &Vec3| other.x * place.x < 0.0 && (other.abs() - place.abs()).norm() < 0.6;
            kinds[*ear] = kinds[*ear].filter(|_| ears.len() <= 4 && ears.iter().any(|other| is_twin(&other.1)));
        }
        kinds
    }

    fn kind(&self, piece: &[usize]) -> Option<ChainKind> {
        let held_by = |holder| self.net.share(piece, |knot| self.fastenings.holder(knot) == Some(holder));
        if held_by(Holder::Head) > 0.6 {
            return self.on_the_head(piece);
        }
        let is_tail = held_by(Holder::Trunk) + held_by(Holder::Leg) > 0.8 && self.is_tail(piece);
        match () {
            () if is_tail => Some(ChainKind::Tail),
            () if held_by(Holder::Trunk) < 0.15 => None,
            () if self.is_cape(piece) => Some(ChainKind::Cape),
            () => self.is_skirt(piece, held_by(Holder::Leg) > 0.15).then_some(ChainKind::Skirt),
        }
    }

    fn on_the_head(&self, piece: &[usize]) -> Option<ChainKind> {
        let (net, tip) = (self.net, self.fastenings.tip(piece));
        let length = self.fastenings.distance[tip];
        let (end, root) = (net.points[tip], net.points[self.fastenings.root[tip]]);
        // A collar or a shoulder plate may touch the head, but does not grow from the scalp.
        let grows = self.skull.place(&root).y > -0.3 || self.grip.is_on_scalp[net.island(self.fastenings.root[tip])];
        // Nor does a sack on the back start by moving with the head.
        let start = Vec::from_iter(piece.iter().copied().filter(|&knot| self.fastenings.distance[knot] < 0.4 * length));
        if length < LONG_HAIR * self.skull.radius || !grows || net.share(&start, |knot| self.follows_head[knot]) < 0.4 {
            return None;
        }
        let (_, top) = net.range(piece, |point| point.y);
        if end.y < root.y && top.max(root.y) - end.y > 0.55 * length && self.skull.place(&end).y < 0.0 {
            return Some(ChainKind::Hair);
        }
        let is_aside = net.share(piece, |knot| self.skull.place(&net.points[knot]).x * self.skull.place(&end).x > 0.0);
        let [thickness, width] = self.section(piece, length / 2.0);
        (is_aside > 0.95 && width > FLAT * thickness && width < length).then_some(ChainKind::Ear)
    }

    /// Roughly the thickness and the width of a long piece, at a distance from its root.
    fn section(&self, piece: &[usize], distance: f64) -> [f64; 2] {
        let net = self.net;
        let band = |at: f64| -> Vec<usize> {
            piece.iter().copied().filter(|&knot| (self.fastenings.distance[knot] - at).abs() < CELL).collect()
        };
        let (middle, centre) = (band(distance), net.centre(&band(distance)));
        let along = net.centre(&band(distance + CELL)) - net.centre(&band(distance - CELL));
        let along = along.try_normalize(0.0).unwrap_or(Vec3::y());
        let offset = |knot: usize| (net.points[knot] - centre) - along * along.dot(&(net.points[knot] - centre));
        let spread = Matrix3::from_fn(|row, column| net.mean(&middle, |knot| offset(knot)[row] * offset(knot)[column]));
        // The spread along the piece is zero, so the other two follow from their sum and their product.
        let (half, squares) = (spread.trace() / 2.0, spread.norm_squared());
        let apart = (squares / 2.0 - half * half).max(0.0).sqrt();
        [half - apart, half + apart].map(|variance| (8.0 * variance.max(0.0)).sqrt())
    }

    /// It leaves the middle of the seat backward, and is slender.
    fn is_tail(&self, piece: &[usize]) -> bool {
        let (net, figure, tip) = (self.net, self.figure, self.fastenings.tip(piece));
        let (length, root) = (self.fastenings.distance[tip], net.points[self.fastenings.root[tip]]);
        let is_on_seat = root.z < 0.0
            && root.x.abs() < 0.5 * figure.pelvis()
            && (-0.5 * figure.thigh..0.35 * figure.trunk.to.y).contains(&root.y);
        if length < TAIL || !is_on_seat || root.z - net.range(piece, |point| point.z).0 < 0.4 * length {
            return false;
        }
        let [thickness, width] = self.section(piece, length / 2.0);
        width < 0.7 * length && width < 3.0 * thickness + CELL
    }

    fn is_cape(&self, piece: &[usize]) -> bool {
        let (net, figure) = (self.net, self.figure);
        let on_trunk = self.on_trunk(piece);
        let fastened = net.mean(&on_trunk, |knot| net.points[self.fastenings.root[knot]].y);
        let ((bottom, top), (right, left)) = (net.range(piece, |point| point.y), net.range(piece, |point| point.x));
        let (trunk, width) = (figure.trunk.to.y, left - right);
        // Wings spread and packs are deep. Cloth has at most a front and a lining.
        let (back, _) = net.range(piece, |point| point.z);
        fastened > CAPE * trunk
            && fastened - bottom > CAPE * trunk
            && top < 1.15 * trunk
            && net.share(piece, |knot| net.points[knot].z < 0.0) > 0.7
            && left.min(-right) > 0.25 * figure.shoulders
            && width < 1.6 * (top - bottom)
            && -back < top - bottom
            && self.bridge(piece).is_some_and(|lowest| lowest < bottom + 0.5 * (top - bottom))
    }

    /// `is_closed` says that its lower edge joins the legs, as the seat of trousers does too.
    fn is_skirt(&self, piece: &[usize], is_closed: bool) -> bool {
        let (net, figure) = (self.net, self.figure);
        let (hem, top) = net.range(piece, |point| point.y);
        let fall = -hem / figure.thigh;
        let low: Vec<usize> = piece.iter().copied().filter(|&knot| net.points[knot].y < 0.5 * hem).collect();
        if fall < FLARED_SKIRT {
            return false;
        }
        let (gap, _) = widest_gap(low.iter().map(|&knot| net.points[knot].x.atan2(net.points[knot].z)).collect());
        let goes_round = gap < 0.45 * TAU && self.bridge(piece).is_some_and(|lowest| lowest < 0.6 * hem);
        let on_trunk = self.on_trunk(piece);
        let waist = net.mean(&on_trunk, |knot| net.points[self.fastenings.root[knot]].xz().norm());
        let flare = self.girth(piece, hem + 0.15 * (top - hem)) / waist;
        if goes_round {
            // A belly curves in toward the legs.
            let is_hemmed = !is_closed || flare > 1.05 && fall > SKIRT && self.overhang(piece, hem) > OVERHANG;
            return is_hemmed && (fall > SKIRT || flare > FLARE);
        }
        let [_, width] = self.section(piece, 0.6 * self.fastenings.distance[self.fastenings.tip(piece)]);
        let is_over_a_leg = net.share(&low, |knot| self.grip.lines_a_leg[knot]) < 0.5;
        !is_closed && fall > FLAP && width > 0.45 * figure.pelvis() && is_over_a_leg && top < figure.trunk.to.y
    }

    /// How many times as far from the legs' bones a piece is just above its hem as the legs are just below.
    fn overhang(&self, piece: &[usize], hem: f64) -> f64 {
        let (net, figure) = (self.net, self.figure);
        let around = |knots: &mut dyn Iterator<Item = usize>, height: f64| {
            let band = Vec::from_iter(knots.filter(|&knot| (net.points[knot].y - height).abs() < CELL));
            net.mean(&band, |knot| {
                figure.distance_to_leg(0, &net.points[knot]).min(figure.distance_to_leg(1, &net.points[knot]))
            })
        };
        let mut legs = net.knots().filter(|&knot| self.grip.holders[knot] == Some(Holder::Leg));
        around(&mut piece.iter().copied(), hem + 2.0 * CELL) / around(&mut legs, hem - 2.0 * CELL)
    }

    fn on_trunk(&self, piece: &[usize]) -> Vec<usize> {
        piece.iter().copied().filter(|&knot| self.fastenings.holder(knot) == Some(Holder::Trunk)).collect()
    }

    /// The lowest height at which the piece crosses the body's middle.
    fn bridge(&self, piece: &[usize]) -> Option<f64> {
        let points = piece.iter().map(|&knot| self.net.points[knot]);
        points.filter(|point| point.x.abs() < 0.75 * CELL).map(|point| point.y).min_by(f64::total_cmp)
    }

    /// The mean distance from the body's axis of the piece's outside, around a height.
    fn girth(&self, piece: &[usize], height: f64) -> f64 {
        let mut outer = [0.0f64; 12];
        for point in piece.iter().map(|&knot| self.net.points[knot]).filter(|point| (point.y - height).abs() < CELL) {
            let sector = ((point.x.atan2(point.z) / TAU + 0.5) * outer.len() as f64) as usize % outer.len();
            outer[sector] = outer[sector].max(point.xz().norm());
        }
        outer.iter().sum::<f64>() / outer.iter().filter(|&&radius| radius > 0.0).count().max(1) as f64
    }
}
