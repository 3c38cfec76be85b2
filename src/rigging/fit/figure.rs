//! What several close looks agree on: the kind of body, its landmarks and its regions.

use nalgebra::Matrix3;
use rayon::prelude::*;

use super::guides::Guides;
use super::network::{
    CHEST, Chances, Cloud, HEAD, HEAD_TIP, HIPS, Has, Kind, LANDMARKS, Look, NECK, Region, Sight, TAIL, arm, leg,
};
use super::shape::{cheapest, mean};
use crate::anatomy::body::Side::{Left, Right};
use crate::math::Vec3;

/// How many looks are averaged. More make the fit steadier, and slower.
const LOOKS: usize = 6;
/// A look that is further than about this from the others, in units, has seen something else.
const OUTLIER: f64 = 0.04;

/// In the world.
pub struct Figure {
    pub kind: Kind,
    /// The chance that it is of that kind.
    pub chance: f64,
    pub has: Has,
    /// Each landmark's place, and the error to expect.
    pub landmarks: [(Vec3, f64); LANDMARKS],
    /// The network's unit of length, which is about a person's height.
    pub unit: f64,
    looks: Vec<Look>,
}

impl Figure {
    /// Of a body with these axes. `None` if the surface encloses nothing.
    pub fn see(cloud: &Cloud, axes: &Matrix3<f64>, guides: &Guides) -> Option<Self> {
        let look = |variant: usize| cloud.look(Sight { axes: *axes, is_close: true, variant });
        let mut looks: Vec<Look> = (0..LOOKS).into_par_iter().map(look).collect::<Option<_>>()?;
        let (kind, chance) = likeliest_kind(looks.iter(), guides);
        looks.iter_mut().for_each(|look| face_forward(look, kind, axes));
        let of_all = |value: fn(&Look) -> f64| mean(looks.iter().map(value));
        let (tail, arms, wings) =
            (of_all(|look| look.has.tail), of_all(|look| look.has.arms), of_all(|look| look.has.wings));
        let unit = of_all(|look| look.unit);
        let landmarks =
            std::array::from_fn(|index| agreed(&Vec::from_iter(looks.iter().map(|look| look.landmarks[index])), unit));
        Some(Self { kind, chance, has: Has { tail, arms, wings }, landmarks, unit, looks })
    }

    /// All zero away from the surface.
    pub fn regions_at(&self, point: &Vec3) -> Chances {
        Chances::mean(self.looks.iter().map(|look| look.regions_at(point))).unwrap_or_default()
    }
}

/// Among those that the guides allow, with the chance that the network gives it.
pub fn likeliest_kind<'a>(looks: impl Iterator<Item = &'a Look> + Clone, guides: &Guides) -> (Kind, f64) {
    let chance = |kind: Kind| mean(looks.clone().map(|look| look.kinds[kind as usize].exp())).max(1e-9);
    let kind = cheapest(Kind::ALL, |&kind| -chance(kind) * guides.allow(kind)).unwrap_or(Kind::Crawler);
    (kind, chance(kind))
}

/// Turns a look's answers round if it took the back for the front, as it may when the user has chosen the heading.
fn face_forward(look: &mut Look, kind: Kind, axes: &Matrix3<f64>) {
    let along =
        |from: usize, to: usize, axis: usize| (look.landmarks[to].0 - look.landmarks[from].0).dot(&axes.column(axis));
    match kind {
        Kind::Humanoid | Kind::Biped | Kind::Bird if along(leg(Right)[0], leg(Left)[0], 0) < 0.0 => look.swap_sides(),
        Kind::Quadruped | Kind::Fish | Kind::Crawler if along(HIPS, HEAD, 2) < 0.0 => {
            let front = [&[CHEST, NECK, HEAD, HEAD_TIP][..], &arm(Left), &arm(Right)].concat();
            let rear = [&[HIPS][..], &TAIL, &leg(Right), &leg(Left)].concat();
            let limbs = [(Region::LeftArm, Region::RightLeg), (Region::RightArm, Region::LeftLeg)];
            look.swap(&front, &rear, &[(Region::Head, Region::Tail), limbs[0], limbs[1]]);
        }
        _ => {}
    }
}

/// The mean of the places that agree, and the looks' own doubt together with their spread.
fn agreed(found: &[(Vec3, f64)], unit: f64) -> (Vec3, f64) {
    let spread = |centre: &Vec3| mean(found.iter().map(|(place, _)| (place - centre).norm()));
    let mut centre = cheapest(found.iter().map(|(place, _)| *place), spread).unwrap_or_default();
    for _ in 0..3 {
        let weight =
            |(place, doubt): &(Vec3, f64)| unit / doubt / (1.0 + ((place - centre).norm() / (OUTLIER * unit)).powi(2));
        centre = found.iter().map(|one| one.0 * weight(one)).sum::<Vec3>() / found.iter().map(weight).sum::<f64>();
    }
    (centre, mean(found.iter().map(|(_, doubt)| *doubt)).hypot(spread(&centre)))
}
