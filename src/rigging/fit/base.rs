//! Finds what a figure stands on.

use super::figure::Figure;
use super::network::Region;
use super::shape::{Level, Surface, cheapest, steps};
use crate::math::{Vec3, median};

/// A base has at least this share of the surface.
const LEAST_SHARE: f64 = 0.06;
/// A level face within this many units of where the network sees the base end is its top.
const LEDGE_REACH: f64 = 0.04;
/// What stands less than this many units above a base's top is part of the base.
const CLEARANCE: f64 = 0.002;

/// The level just above the base, if there is one.
pub fn base_under(surface: &Surface, figure: &Figure, up: Vec3) -> Option<Level> {
    let is_base = |point: &Vec3| figure.regions_at(point).of(Region::Base) > 0.5;
    let samples = surface.samples.iter().step_by(3);
    let mut heights: Vec<(f64, bool)> = samples.map(|sample| (sample.point.dot(&up), is_base(&sample.point))).collect();
    heights.sort_by(|a, b| a.0.total_cmp(&b.0));
    // The height below which the base most outnumbers the rest.
    let leads = heights.iter().scan(0.0, |lead, &(height, is_base)| {
        *lead += if is_base { 1.0 } else { -1.0 };
        Some((height, *lead))
    });
    let (rough, lead) = cheapest(leads, |(_, lead)| -lead)?;
    if lead < LEAST_SHARE * heights.len() as f64 {
        return None;
    }
    let level = surface.samples.iter().filter(|sample| sample.normal.dot(&up).abs() > 0.98);
    let level: Vec<f64> = level.map(|sample| sample.point.dot(&up)).collect();
    let (reach, step) = (LEDGE_REACH * figure.unit, CLEARANCE * figure.unit);
    let ledge = |height: f64| {
        let near: Vec<f64> = level.iter().copied().filter(|other| (other - height).abs() < step).collect();
        (near.len() as f64 > 0.25 * LEAST_SHARE * surface.samples.len() as f64).then(|| median(near)).flatten()
    };
    let top = steps(rough + reach, rough - reach, 40).find_map(ledge).unwrap_or(rough);
    Some(Level { up, height: top + step })
}
