//! Fingers are the extremities of a finer solid around the hand.

use nalgebra::{Rotation3, Similarity3};

use crate::anatomy::naming::{FINGER_NAMES, finger_parts};
use crate::math::{Aabb, Vec3, direction};
use crate::rigging::fit::draft::{Chain, Draft, FittedJoint, sign_of};
use crate::rigging::fit::shape::{Curve, Extremity, Solid, Surface, View, cheapest, extremities, steps};

/// Cells from the wrist to the fingertips: the gap between two fingers is then about one.
const LENGTH: f64 = 56.0;
/// Less than this stands out of a hand as a knuckle or a cuff does.
const SHORTEST_FINGER: f64 = 0.11 * LENGTH;
/// What ends nearer to the wrist than this, and is no thumb, is a fold of a sleeve.
const SHORTEST_REACH: f64 = 0.45 * LENGTH;
/// Two fingers that are this many times as far apart as the other two have one between them.
const WIDE_GAP: f64 = 1.4;

/// With a `count`, the hand gets that many chains, whatever the mesh shows. Its joint must flex toward the thumb's usual
/// side, as the elbow does.
pub fn add_fingers(draft: &mut Draft, view: &View, surface: &Surface, hand: usize, count: Option<usize>) {
    let joint = draft.joints[hand].clone();
    let (wrist, along, front) =
        (joint.position, joint.axes().column(1).into_owned(), joint.axes().column(2).into_owned());
    let Some(solid) = solid_around(view, surface, &joint) else { return };
    let seen = |point: &Vec3| view.seen(&solid.to_world.transform_point(&(*point).into()).coords);
    let mut found = digits(&solid);
    let thumb = take_thumb(&mut found);
    found.retain(|finger| finger.path.start().y > SHORTEST_REACH);
    found.truncate(4);
    // Without a thumb to tell, the index finger is the foremost.
    let thumb_side = thumb.as_ref().map_or(Vec3::z() * LENGTH, |thumb| thumb.path.start());
    let from_thumb =
        |finger: &Extremity| (finger.path.at(finger.prominence.min(0.25 * LENGTH)) - thumb_side).xz().norm();
    found.sort_by(|a, b| from_thumb(a).total_cmp(&from_thumb(b)));
    let mut fingers: Vec<Curve> = if found.len() > 1 {
        found.iter().map(|finger| finger_line(finger, &found).map(seen)).collect()
    } else {
        vec![mitten_line(view, wrist, joint.end)]
    };
    if thumb.is_some() {
        add_hidden_finger(&solid, view, &mut fingers);
    }
    let mut thumb = thumb.map(|thumb| thumb_line(&thumb).map(seen));

    let breadth = match &fingers[..] {
        [first, .., last] => direction(first.end() - last.end()),
        _ => front,
    };
    // The palm faces down when the arm is held out with the thumb forward, and forward when the thumb is up.
    let (usual, normal) = (along.cross(&front) * joint.side.map_or(1.0, sign_of), direction(along.cross(&breadth)));
    let palm = normal * normal.dot(if normal.dot(&usual).abs() > 0.3 { &usual } else { &front }).signum();
    draft.joints[hand].flexes_toward = palm;
    draft.joints[hand].end = fingers.iter().map(Curve::start).sum::<Vec3>() / fingers.len() as f64;
    if let Some(count) = count {
        let usual_thumb = || {
            let [base, tip] = [(0.15, 0.1), (0.55, 0.3)]
                .map(|(out, aside)| wrist.lerp(&joint.end, out) + breadth * (aside * (joint.end - wrist).norm()));
            Curve::new([base, tip].map(|point| view.pulled_inside(&point, (tip - base).norm())).into())
        };
        thumb = (count > 1).then(|| thumb.unwrap_or_else(usual_thumb));
        fingers = respaced(view, fingers, count - usize::from(count > 1), &breadth);
    }
    let chain =
        Chain { side: joint.side, parent: Some(hand), flexes_toward: palm, confidence: joint.confidence.min(0.8) };
    if let Some(line) = thumb {
        let chain = Chain { flexes_toward: palm - direction(line.end() - joint.end), ..chain };
        draft.add(chain, finger_parts("Thumb"), &[0.0, 0.4, 0.72, 1.0].map(|share| line.at_share(share)));
    }
    for (name, line) in FINGER_NAMES[if fingers.len() == 1 { 2 } else { 1 }..].iter().zip(&fingers) {
        draft.add(chain, finger_parts(name), &[0.0, 0.44, 0.74, 1.0].map(|share| line.at_share(share)));
    }
}

/// Of four fingers, one that touches its neighbour all along has no tip of its own in the solid.
fn add_hidden_finger(solid: &Solid, view: &View, fingers: &mut Vec<Curve>) {
    let [first, second, third] = &fingers[..] else { return };
    let gaps = [(first, second), (second, third)].map(|(a, b)| (a.start() - b.start()).norm());
    let wide = usize::from(gaps[1] > gaps[0]);
    let line = between(&fingers[wide], &fingers[wide + 1], 0.5);
    let middle = solid.to_world.inverse_transform_point(&view.to_world(&line.at_share(0.6)).into());
    if gaps[wide] > WIDE_GAP * gaps[1 - wide] && solid.depth(&middle.coords) > 0.0 {
        fingers.insert(wide + 1, line);
    }
}

/// The line that is a `share` of the way from one finger to another.
fn between(from: &Curve, to: &Curve, share: f64) -> Curve {
    Curve::new(steps(0.0, 1.0, 6).map(|along| from.at_share(along).lerp(&to.at_share(along), share)).collect())
}

/// So many lines, spread evenly from the first finger to the last, or across a mitten.
fn respaced(view: &View, mut lines: Vec<Curve>, count: usize, breadth: &Vec3) -> Vec<Curve> {
    if let [mitten] = &lines[..]
        && count > 1
    {
        let edge = |way: Vec3| way * (0.7 * view.reach(&mitten.at_share(0.3), &way, mitten.length() / 2.0));
        lines = [edge(*breadth), edge(-breadth)].map(|offset| mitten.map(|point| point + offset)).into();
    }
    if lines.len() == count {
        return lines;
    }
    let line = |index: usize| {
        let place = (lines.len() - 1) as f64 * if count == 1 { 0.5 } else { index as f64 / (count - 1) as f64 };
        between(&lines[place as usize], &lines[place.ceil() as usize], place.fract())
    };
    (0..count).map(line).collect()
}

/// From the thumb's root near the wrist to its tip.
fn thumb_line(thumb: &Extremity) -> Curve {
    let base = thumb.path.at(thumb.prominence.min(0.3 * LENGTH) + 0.1 * LENGTH);
    Curve::new(vec![base * 0.35]).then(&thumb.path.part(thumb.path.nearest(&base).0, 0.0))
}

/// Its space has the hand's axes, and the wrist as its origin.
fn solid_around(view: &View, surface: &Surface, hand: &FittedJoint) -> Option<Solid> {
    let (origin, tip) = (view.to_world(&hand.position), view.to_world(&hand.end));
    let cell = ((hand.end - hand.position).norm() > 1.0).then(|| (tip - origin).norm() / LENGTH)?;
    let axes = Rotation3::from_matrix_unchecked(view.world_axes() * hand.axes());
    let to_world = Similarity3::from_parts(origin.into(), axes.into(), cell);
    let bounds = Aabb { min: Vec3::new(-0.55, -0.15, -0.7) * LENGTH, max: Vec3::new(0.55, 1.25, 0.7) * LENGTH };
    let centre = origin.lerp(&tip, 0.55);
    let near = surface.iter().filter(|triangle| Aabb::around(&triangle.0).grown(LENGTH * cell).contains(&centre));
    Some(Solid::within(near.collect::<Vec<_>>().into_iter(), to_world, bounds, Some(Vec3::y() * (0.3 * LENGTH))))
}

/// Fingers that touch are still parted by their skin, so the cells within it are tried too. Alone they would not do,
/// as a glove or a ring cuts them up.
fn digits(solid: &Solid) -> Vec<Extremity> {
    let among = |keep: &(dyn Fn(&Vec3) -> bool + Sync), root: Vec3| {
        let mut found = extremities(solid, &root, SHORTEST_FINGER, |point| point.y > -2.0 && keep(point));
        found.retain(|finger| is_finger(solid, finger));
        found
    };
    let (mut whole, inner) = rayon::join(
        || among(&|_| true, Vec3::zeros()),
        || among(&|point| !solid.has_surface_at(point), Vec3::y() * (0.1 * LENGTH)),
    );
    // The corners of a mitten have no gap between them.
    let inward = |finger: &Extremity| finger.path.at(0.1 * LENGTH);
    let is_joined = |a: &Extremity, b: &Extremity| {
        let mut across = steps(0.1, 0.9, 16).map(|share| inward(a).lerp(&inward(b), share));
        across.all(|point| solid.depth(&point) > 1.0 && !solid.has_surface_at(&point))
    };
    let all = whole.clone();
    whole.retain(|finger| !all.iter().any(|other| other.prominence > finger.prominence && is_joined(finger, other)));
    whole.truncate(5);
    let reaches = inner.iter().filter(|finger| finger.path.start().y > 0.7 * LENGTH).count() >= 3;
    if reaches && (whole.len() + 1..=5).contains(&inner.len()) { inner } else { whole }
}

/// What leaves the box is the body, or something held.
fn is_finger(solid: &Solid, finger: &Extremity) -> bool {
    let tip = finger.path.start() / LENGTH;
    let is_within = tip.x.abs() < 0.52 && tip.z.abs() < 0.67 && (0.15..1.22).contains(&tip.y);
    is_within && solid.depth(&finger.path.at(0.1 * LENGTH)) >= 0.5
}

/// The thumb ends well before the fingers do.
fn take_thumb(found: &mut Vec<Extremity>) -> Option<Extremity> {
    let reach = |index: &usize| found[*index].path.start().y;
    // A little finger may be as short, but it is further back.
    let shortest = cheapest(0..found.len(), |index| reach(index) - 0.35 * found[*index].path.start().z)
        .filter(|_| found.len() > 1)?;
    let longest = (0..found.len()).map(|index| reach(&index)).fold(0.0, f64::max);
    (found.len() == 5 || reach(&shortest) < 0.78 * longest).then(|| found.remove(shortest))
}

/// From the knuckle, which lies in the palm a little before the finger parts from its neighbours.
fn finger_line(finger: &Extremity, all: &[Extremity]) -> Curve {
    let mut free: Vec<f64> = all.iter().map(|other| other.prominence).collect();
    free.sort_by(f64::total_cmp);
    // The longest finger's prominence is that of the whole hand.
    let free = finger.prominence.min(free[free.len() - 2]).min(0.45 * LENGTH);
    let web = finger.path.at(0.85 * free);
    let back = direction(direction(web - finger.path.start()) - Vec3::y() + direction(-web));
    let whole = (1.25 * free).max(0.42 * finger.path.start().norm());
    Curve::new(vec![web + back * (whole - 0.85 * free)]).then(&finger.path.part(0.85 * free, 0.0))
}

fn mitten_line(view: &View, wrist: Vec3, tip: Vec3) -> Curve {
    let (along, length) = (direction(tip - wrist), (tip - wrist).norm());
    let centred = |share: f64| {
        let near = view.pulled_inside(&wrist.lerp(&tip, share), 0.3 * length);
        near + (view.section(&near, &along, 0.4 * length, false).centre - near).cap_magnitude(0.15 * length)
    };
    Curve::new(vec![centred(0.5), centred(0.7), centred(0.85), tip])
}
