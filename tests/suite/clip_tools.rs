//! What `animate` and `retarget` do to the clips that they add, and what those are called.

use serde_json::{Value, json};

use crate::generator::shape::Shape;
use crate::generator::walk::{self, CYCLE};
use crate::generator::{Vec3, mannequin, v};
use crate::support::{Folder, Glb, figure};

/// Holds the skinned mannequin, and four strides of a walk.
fn folder() -> Folder {
    let folder = Folder::with("bare.glb", figure(&[]).glb());
    folder.write("walk.bvh", walk::bvh(4, 33));
    folder.ok("bind bare.glb -o man.glb");
    folder
}

/// The file with one more clip, and the report on that.
fn added(folder: &Folder, line: &str) -> (Glb, Value) {
    let report = folder.ok(&format!("{line} -o out.glb --format json")).json();
    let owner = if report["sources"].is_null() { &report } else { &report["sources"][0] };
    (folder.glb("out.glb"), owner["animations"][0].clone())
}

/// From the hips.
fn at(glb: &mut Glb, joint: &str, time: f64) -> Vec3 {
    glb.play(time);
    glb.position(joint) - glb.position("hips")
}

fn names(glb: &Glb) -> Vec<&str> {
    (0..glb.count("animations")).map(|clip| glb.json["animations"][clip]["name"].as_str().unwrap()).collect()
}

const BOTH: [&str; 2] = ["retarget man.glb --from walk.bvh", "animate man.glb --motion walk"];

#[test]
fn a_range_at_twice_the_rate_shows_those_moments_in_half_the_time() {
    let folder = folder();
    for line in BOTH {
        let (mut whole, _) = added(&folder, line);
        let (mut cut, report) = added(&folder, &format!("{line} --range 0.3,0.9 --rate 2"));
        assert!((report["seconds"].as_f64().unwrap() - 0.3).abs() < 1e-3 && report["loops"] == false, "{report}");
        for time in [0.0, 0.1, 0.3] {
            let gap = at(&mut cut, "foot.L", time) - at(&mut whole, "foot.L", 0.3 + 2.0 * time);
            assert!(gap.norm() < 0.03, "{line} at {time}: {gap}");
        }
        cut.play(0.0);
        assert!(cut.position("hips").z.abs() < 0.1, "{line}");
        folder.fails(&format!("{line} -o no.glb --range 9,10"), &["--range", "'walk' ends"]);
        folder.fails(&format!("{line} -o no.glb --range 1,0.5"), &["--range", "earlier first"]);
        folder.fails(&format!("{line} -o no.glb --rate 0"), &["--rate", "0.05 to 20"]);
    }
}

#[test]
fn a_mirrored_clip_swaps_the_sides() {
    let folder = folder();
    for line in BOTH.into_iter().chain(["animate man.glb --motion wave"]) {
        let ((mut plain, _), (mut mirrored, report)) =
            (added(&folder, line), added(&folder, &format!("{line} --mirror")));
        assert!(report["name"].as_str().unwrap().ends_with("-mirrored"));
        for (left, right) in [("foot.L", "foot.R"), ("hand.R", "hand.L")] {
            let image = at(&mut plain, left, 0.7).component_mul(&v(-1.0, 1.0, 1.0));
            assert!((at(&mut mirrored, right, 0.7) - image).norm() < 0.005, "{line}: {right}");
        }
    }
}

#[test]
fn one_stride_is_found_in_a_capture_and_closed() {
    let folder = folder();
    let (mut glb, report) = added(&folder, "retarget man.glb --from walk.bvh --range 0.4,3.2 --cycle");
    let seconds = report["seconds"].as_f64().unwrap();
    assert!((seconds - CYCLE).abs() < 0.02 && report["loops"] == true && report["forced"] == false, "{report}");
    assert!((at(&mut glb, "hand.L", 0.0) - at(&mut glb, "hand.L", seconds)).norm() < 1e-3);
    assert!(glb.position("hips").z > 0.9 && glb.position("hips").x.abs() < 0.05);
    let half = folder.ok("retarget man.glb --from walk.bvh --range 0,0.5 --cycle -o half.glb");
    assert!(half.stderr.contains("does not repeat"), "{}", half.stderr);
}

#[test]
fn arms_are_turned_out_of_a_wide_body_when_asked() {
    let (folder, mut stout) = (folder(), mannequin::skeleton());
    let (middle, radius) = (v(0.0, 1.0, 0.0), 0.36);
    stout.mesh("Body", &mannequin::body(0.5));
    stout.mesh("Belly", &Shape::ball(middle, radius, 24));
    folder.write("stout.glb", stout.glb());
    folder.ok("bind stout.glb -o man.glb --rigid-mesh Belly=hips");
    let nearest = |flags: &str| {
        let (mut glb, _) = added(&folder, &format!("{} {flags}", BOTH[0]));
        let hands = (0..11).map(|step| at(&mut glb, "hand.L", 0.1 * f64::from(step)));
        hands.map(|hand| (hand - v(0.0, 0.07, 0.0)).norm()).fold(f64::MAX, f64::min)
    };
    let [plain, clear] = ["", "--clear-arms"].map(nearest);
    assert!(plain < radius && (radius..radius + 0.15).contains(&clear), "{plain} {clear}");
}

#[test]
fn a_second_animate_replaces_its_own_clips_and_no_others() {
    let folder = folder();
    folder.ok("animate man.glb -o a.glb --motion walk,run");
    let again = folder.ok("animate a.glb -o b.glb --motion walk --speed 0.7");
    assert_eq!((names(&folder.glb("b.glb")), again.stderr.as_str()), (vec!["walk", "run"], ""));
    assert_ne!(folder.read("a.glb"), folder.read("b.glb"));
    folder.ok("retarget man.glb --from walk.bvh -o captured.glb");
    for _ in 0..2 {
        folder.ok("animate captured.glb -o captured.glb --motion walk");
        assert_eq!(names(&folder.glb("captured.glb")), ["walk", "walk 2"]);
    }
    folder.ok("retarget a.glb --from walk.bvh --replace -o c.glb");
    assert_eq!(names(&folder.glb("c.glb")), ["walk", "run"]);
}

#[test]
fn a_stored_generated_clip_is_known_again_unless_it_was_edited() {
    let stored: Value = serde_json::from_str(include_str!("../../fixtures/formats/generated-1.json")).unwrap();
    for (edit, expected) in [(1.0, &["walk"][..]), (-1.0, &["walk", "walk 2"])] {
        let mut model = figure(&[]);
        let times: Vec<[f32; 1]> = serde_json::from_value(stored["times"].clone()).unwrap();
        let mut rotations: Vec<[f32; 4]> = serde_json::from_value(stored["rotations"].clone()).unwrap();
        rotations[1][1] *= edit;
        let sampler = json!({"input": model.floats(&times, None), "output": model.floats(&rotations, None)});
        let channel = json!({"sampler": 0, "target": {"node": model.find("head"), "path": "rotation"}});
        let clip = json!({"name": "walk", "samplers": [sampler], "channels": [channel], "extras": stored["extras"]});
        model.push("animations", clip);
        let folder = Folder::with("bare.glb", model.glb());
        folder.ok("bind bare.glb -o man.glb");
        assert_eq!(names(&added(&folder, BOTH[1]).0), expected);
    }
}
