//! Finds the joints that turn an eyeball, and the islands that make it up.

use crate::anatomy::name_hints::Hint;
use crate::anatomy::survey::Survey;
use crate::anatomy::tolerances::{NEAR, SMALL};
use crate::model::Island;

/// With a joint that is named as an eye it may be this large, in diagonals, as a cartoon's is.
const LARGEST_NAMED: f64 = 0.2;
/// The narrowest side of a ball's or a disc's box is at least this share of the widest.
const ROUND: f64 = 0.45;
/// An eyeball's centre lies within this share of its width from the joint.
const CENTRED: f64 = 0.3;
/// A cornea reaches this many of the ball's radii.
const CORNEA: f64 = 1.25;

/// The islands that `joint` should move alone and whole; none if it is no eye.
pub fn eyeball(survey: &Survey, joint: usize) -> Vec<usize> {
    let head = survey.heads[joint];
    let named = survey.hints[joint] == Hint::Eye;
    let Some(parent) = survey.skeleton.parent(joint) else { return Vec::new() };
    if !named
        && (survey.aims[parent].next == Some(joint)
            || !survey.at_head[parent].is_inside() && !survey.along[parent].is_inside())
    {
        return Vec::new();
    }
    let islands = &survey.surface.islands;
    let offset = |island: &Island| (island.bounds.centre() - head).norm();
    let is_ball_around = |island: &Island| {
        let size = island.bounds.size();
        let is_ball = island.bounds.diagonal() < SMALL
            && size.min() > ROUND * size.max()
            && offset(island) < CENTRED * size.max();
        // A knuckle is a ball too, but a finger goes on from it, and it is not sunk in a much larger head.
        let leads_on = |other: usize| {
            survey.at_head[other].is_inside() && !island.bounds.grown(0.5 * size.max()).contains(&survey.heads[other])
        };
        is_ball && (named || size.max() < survey.along[parent].radius && !survey.skeleton.subtree(joint).any(leads_on))
    };
    // Stylized eyes are discs that stand in front of their joint.
    let is_disc_near = |island: &Island| {
        let mut sides: [f64; 3] = island.bounds.size().into();
        sides.sort_by(f64::total_cmp);
        let is_round = sides[1] > ROUND * sides[2] && island.bounds.diagonal() < LARGEST_NAMED;
        named
            && is_round
            && offset(island) < NEAR.max(CENTRED * sides[2])
            && !island.bounds.contains(&survey.heads[parent])
    };
    let nearest = |fits: &dyn Fn(&Island) -> bool| {
        (0..islands.len())
            .filter(|&i| fits(&islands[i]))
            .min_by(|&a, &b| offset(&islands[a]).total_cmp(&offset(&islands[b])))
    };
    let Some(ball) = nearest(&is_ball_around).or_else(|| nearest(&is_disc_near)) else { return Vec::new() };

    // The iris, pupil and cornea lie within the ball or wrap it closely.
    let (centre, width) = (islands[ball].bounds.centre(), islands[ball].bounds.size().max());
    let radius = |island: &Island| {
        island.points.iter().map(|&point| (survey.surface.points[point as usize] - centre).norm()).fold(0.0, f64::max)
    };
    let most = CORNEA * radius(&islands[ball]);
    (0..islands.len())
        .filter(|&i| (islands[i].bounds.centre() - centre).norm() < width && radius(&islands[i]) <= most)
        .collect()
}
