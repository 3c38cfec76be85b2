//! How curves are baked.

use super::{convert, skeleton};
use crate::generator::fbx::Curve;

/// FBX's number for 60 frames a second.
const TIME_MODE_60: f64 = 3.0;

/// The times and the values in centimetres of the track that a curve along X gives, at 60 frames a second.
fn baked(kind: Curve, [start, end]: [f64; 2], keys: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let (mut fbx, [upper, _]) = skeleton();
    fbx.settings = vec![("TimeMode", TIME_MODE_60)];
    let layer = fbx.take("slide", start, end);
    fbx.curve_of(kind, layer, upper, ["Lcl Translation", "d|X"], keys);
    let (glb, _) = convert(&fbx);
    let clip = &glb.json["animations"][0];
    let channel = clip["channels"].as_array().unwrap().iter().find(|own| own["target"]["path"] == "translation");
    let sampler = &clip["samplers"][channel.unwrap()["sampler"].as_u64().unwrap() as usize];
    let keys = glb.accessor(&sampler["input"]).into_iter().zip(glb.accessor(&sampler["output"]));
    keys.map(|(time, value)| (time[0], 100.0 * value[0])).collect()
}

#[track_caller]
fn assert_key(keys: &[(f64, f64)], time: f64, value: f64) {
    let key = keys.iter().find(|key| (key.0 - time).abs() < 1e-5);
    assert!(key.is_some_and(|key| (key.1 - value).abs() < 1e-2), "{key:?} at {time} is not {value}");
}

#[test]
fn a_curve_is_sampled_at_every_frame_of_the_files_own_rate() {
    // Keys far apart, and keys so close that they might pass for baked ones.
    for frames in [600, 3] {
        let end = f64::from(frames) / 60.0;
        let keys = baked(Curve::Eased, [0.0, end], &[(0.0, 0.0), (end, 100.0)]);
        for share in (0..=frames).map(|frame| f64::from(frame) / f64::from(frames)) {
            assert_key(&keys, share * end, 100.0 * share * share * (3.0 - 2.0 * share));
        }
    }
}

#[test]
fn a_cycled_curve_goes_on_over_the_whole_take() {
    for (mode, before, after) in [(b'R', 25.0, 25.0), (b'M', 75.0, 75.0), (b'A', -75.0, 325.0)] {
        let keys = baked(Curve::Cycled(mode), [0.0, 5.0], &[(1.0, 0.0), (2.0, 100.0)]);
        [(0.25, before), (1.25, 25.0), (4.25, after)].into_iter().for_each(|(time, x)| assert_key(&keys, time, x));
        assert_eq!(keys.last().unwrap().0, 5.0);
    }
}

#[test]
fn a_take_that_starts_before_zero_keeps_its_start() {
    let keys = baked(Curve::Linear, [-1.0, 1.0], &[(-1.0, 0.0), (1.0, 100.0)]);
    assert_key(&keys, 0.0, 0.0);
    assert_key(&keys, 2.0, 100.0);
}
