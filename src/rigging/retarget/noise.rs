//! The jitter of markerless capture, such as a Kinect's: how strong it is, and filters that see through it.

use super::figure::Figure;
use super::pose_samples::mean_rotation;
use super::take::{Take, around};
use crate::anatomy::body::LimbChain;
use crate::math::{Quat, Vec3, median};

/// Noise is measured between frames that are this many seconds apart: the rate of a depth camera.
const SPACING: f64 = 1.0 / 30.0;
/// A clip that is shorter than this many seconds is a keyed cycle, whose sharp turns are meant.
const SHORTEST_CAPTURE: f64 = 1.5;
/// A motion is clean if the standard deviation of its ankles' noise is below this many legs.
const CLEAN: f64 = 0.002;
/// The filters look this many seconds either way.
pub const FILTER_WINDOW: f64 = 0.1;
/// The weights of a fourth difference, which is nearly zero on a smooth path.
const FOURTH_DIFFERENCE: [f64; 5] = [1.0, -4.0, 6.0, -4.0, 1.0];
/// The lower quartile of the length of that difference, for white noise of deviation 1 on each axis: 1.1 × √70.
const QUARTILE_OF_UNIT_NOISE: f64 = 9.2;

/// The standard deviation of the noise in the ankles' positions, in legs; zero for a clean motion. It is taken from
/// the calmest quarter of the frames, since footfalls are abrupt in any motion.
pub fn level(figure: &Figure, legs: &[&LimbChain], take: &Take) -> f64 {
    let (stride, mut lengths) = (take.frames_in(SPACING), Vec::new());
    for ankle in legs.iter().map(|leg| leg.end.unwrap_or(leg.lower)) {
        for frames in take.frames.windows(4 * stride + 1) {
            let terms = frames.iter().step_by(stride).zip(FOURTH_DIFFERENCE);
            lengths.push(terms.map(|(frame, weight)| frame.at[ankle] * weight).sum::<Vec3>().norm());
        }
    }
    lengths.sort_by(f64::total_cmp);
    let deviation =
        lengths.get(lengths.len() / 4).map_or(0.0, |length| length / QUARTILE_OF_UNIT_NOISE / figure.size());
    if deviation > CLEAN && take.step * take.frames.len() as f64 > SHORTEST_CAPTURE { deviation } else { 0.0 }
}

/// A median on each axis, which evens out a standing foot and, unlike a mean, does not blur when it lands or leaves.
pub fn median_filtered(path: &[Vec3], take: &Take) -> Vec<Vec3> {
    let filtered = |place: usize| {
        let radius = take.frames_in(FILTER_WINDOW).min(place).min(path.len() - 1 - place);
        let near = &path[around(place, radius, path.len())];
        Vec3::from_fn(|axis, _| median(near.iter().map(|point| point[axis]).collect()).unwrap_or_default())
    };
    (0..path.len()).map(filtered).collect()
}

/// Averages the turns of the feet and toes. A camera sees them worst, and a long foot magnifies each error.
pub fn steady_feet(legs: &[&LimbChain], take: &mut Take) {
    let (count, radius) = (take.frames.len(), take.frames_in(FILTER_WINDOW / 2.0));
    for joint in legs.iter().flat_map(|leg| leg.digits.iter().flatten().copied().chain(leg.end)) {
        let turns: Vec<Quat> = take.frames.iter().map(|frame| frame.turns[joint]).collect();
        for (place, frame) in take.frames.iter_mut().enumerate() {
            frame.turns[joint] = mean_rotation(turns[around(place, radius, count)].iter().copied());
        }
    }
}
