//! Layers that lie on one another must move together: the two faces of a thin wing, and cards that overlap. Heat does
//! not cross between them, so each is averaged with the other afterward.

use rayon::prelude::*;

use crate::anatomy::parts::{PartKind, Parts};
use crate::anatomy::tolerances::{ALONG, SAME_PLACE, SNUG};
use crate::math::Ray;
use crate::model::{Surface, SurfacePoint, Weights};

/// For each point, the place that it lies on; empty if none has one.
pub fn touching(surface: &Surface, parts: &Parts) -> Vec<Option<SurfacePoint>> {
    let Parts { parts, island_bones, nearest, .. } = parts;
    let may_be_thin = |point: usize| nearest[point].is_aslant;
    let is_card = |island: usize| {
        parts[island].kind == PartKind::Garment && island_bones[island].is_empty() && !surface.islands[island].is_closed
    };
    let has_cards = (0..parts.len()).filter(|&island| is_card(island)).count() > 1;
    let other_layer = |point: usize, may_be_thin: bool| {
        let (island, position, normal) =
            (surface.island_of[point] as usize, surface.points[point], surface.normals[point]);
        let place = if !matches!(parts.get(island)?.kind, PartKind::Body | PartKind::Garment) {
            None
        } else if is_card(island) {
            has_cards.then(|| surface.closest(&position, SNUG, |other| other != island && is_card(other)))?
        } else if may_be_thin {
            let (ray, mut depth) = (Ray { origin: position, direction: -normal }, 0.0);
            let is_thin = surface.any_hit_on(island, &ray, SNUG, |hit| {
                depth = hit.distance;
                !hit.enters && depth > SAME_PLACE
            });
            is_thin.then(|| surface.closest_on(island, &(position - normal * depth), depth))?
        } else {
            None
        };
        place.filter(|place| surface.triangle(place.triangle).area_normal().normalize().dot(&normal).abs() > ALONG)
    };
    let points = (0..surface.points.len()).into_par_iter().with_min_len(256);
    let mut places: Vec<_> = points.map(|point| other_layer(point, may_be_thin(point))).collect();
    // What one face finds must hold for the other too.
    let mut is_tried: Vec<bool> =
        (0..places.len()).map(|point| may_be_thin(point) || places[point].is_some()).collect();
    let across: Vec<u32> = places.iter().flatten().flat_map(|place| surface.triangles[place.triangle]).collect();
    for point in across.into_iter().map(|point| point as usize) {
        if !std::mem::replace(&mut is_tried[point], true) {
            places[point] = other_layer(point, true);
        }
    }
    if places.iter().any(Option::is_some) { places } else { Vec::new() }
}

/// `places` are from [`touching`].
pub fn averaged(surface: &Surface, places: &[Option<SurfacePoint>], weights: Weights) -> Weights {
    if places.is_empty() {
        return weights;
    }
    weights.map(|point, row| {
        if let Some(place) = &places[point] {
            row.iter_mut().for_each(|influence| influence.weight /= 2.0);
            weights.blend_into(row, surface.corners_of(place).map(|(corner, share)| (corner, share / 2.0)));
        }
    })
}
