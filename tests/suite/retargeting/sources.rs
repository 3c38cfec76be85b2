//! Motions that lack a bind pose, descend, nearly loop, start late or are noisy.

use std::f64::consts::{FRAC_PI_2, TAU};

use serde_json::{Value, json};

use super::{dwarf, floor, folder, leg, limbs, reopened};
use crate::generator::model::{Model, append};
use crate::generator::walk::{self, CYCLE};
use crate::generator::{Vec3, mannequin, v};
use crate::support::{Folder, Glb};

/// The file without meshes and skins, saved in a frame of its last clip.
fn without_bind_pose(mut glb: Glb, time: f64) -> Model {
    glb.play(time);
    let mut model = reopened(&glb);
    ["meshes", "skins"].iter().for_each(|&kind| drop(model.json.as_object_mut().unwrap().remove(kind)));
    for node in model.json["nodes"].as_array_mut().unwrap() {
        node.as_object_mut().unwrap().retain(|key, _| key != "mesh" && key != "skin");
    }
    model
}

/// Adds to the last clip a straight move of the mannequin's root.
fn move_root(model: &mut Model, times: [f32; 2], from: [f32; 3], to: [f32; 3]) {
    let sampler =
        json!({"input": model.floats(&times.map(|time| [time]), None), "output": model.floats(&[from, to], None)});
    let root = model.find("root");
    let clip = model.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
    let sampler = append(&mut clip["samplers"], sampler);
    append(&mut clip["channels"], json!({"sampler": sampler, "target": {"node": root, "path": "translation"}}));
}

/// A run on the spot of so many cycles, with deeply bent knees and elbows, in one second.
fn run(cycles: f64) -> Model {
    let mut model = mannequin::skeleton();
    let wave = |phase: f64, lag: f64| (TAU * (cycles * phase + lag)).cos();
    model.animation(
        "run",
        1.0,
        31,
        &[
            ("spine", &|phase| v(0.2, 0.3 * wave(phase, 0.0), 0.0)),
            ("thigh.L", &|phase| v(-0.3 - 0.9 * wave(phase, 0.0), 0.0, 0.0)),
            ("thigh.R", &|phase| v(-0.3 + 0.9 * wave(phase, 0.0), 0.0, 0.0)),
            ("shin.L", &|phase| v(0.9 + 0.8 * wave(phase, 0.25), 0.0, 0.0)),
            ("shin.R", &|phase| v(0.9 - 0.8 * wave(phase, 0.25), 0.0, 0.0)),
            ("upper_arm.L", &|phase| v(0.0, 0.7 * wave(phase, 0.0), -1.1)),
            ("upper_arm.R", &|phase| v(0.0, 0.7 * wave(phase, 0.0), 1.1)),
            ("forearm.L", &|_| v(0.0, -1.3, 0.0)),
            ("forearm.R", &|_| v(0.0, 1.3, 0.0)),
            ("index_1.L", &|_| v(0.0, 0.0, -1.2)),
        ],
    );
    model
}

fn retargeted(folder: &Folder, target: &str, source: &Model) -> Glb {
    folder.write("from.glb", source.glb());
    folder.ok(&format!("retarget {target} --from from.glb -o out.glb"));
    folder.glb("out.glb")
}

fn way(glb: &Glb, from: &str, to: &str) -> Vec3 {
    (glb.position(to) - glb.position(from)).normalize()
}

#[test]
fn a_clip_saved_in_mid_stride_plays_as_with_its_bind_pose() {
    let folder = folder();
    let mut wanted = retargeted(&folder, "man.glb", &run(1.0));
    for (time, has_names) in [(0.0, true), (0.2, true), (0.45, true), (0.0, false)] {
        let mut source = without_bind_pose(Glb::parse(run(1.0).glb()), time);
        for node in source.json["nodes"].as_array_mut().unwrap() {
            node.as_object_mut().unwrap().retain(|key, _| has_names || key != "name");
        }
        let mut got = retargeted(&folder, "man.glb", &source);
        for at in [0.1, 0.4, 0.7] {
            let off =
                limbs(&mut got, at).iter().zip(limbs(&mut wanted, at)).map(|(a, b)| a.angle(&b)).fold(0.0, f64::max);
            assert!(off < 0.2, "saved at {time}, a limb is {off} rad off at {at}");
            let parts = [("hips", "neck"), ("upper_arm.L", "upper_arm.R"), ("index_1.L", "index_2.L")];
            for (from, to) in parts.into_iter().take(if has_names { 3 } else { 2 }) {
                let off = way(&got, from, to).angle(&way(&wanted, from, to));
                assert!(off < 0.25, "saved at {time}, {from} is {off} rad off at {at}");
            }
        }
    }
}

#[test]
fn a_clip_that_only_lies_or_crawls_does_so_on_the_target() {
    let folder = folder();
    let (mut lying, mut crawling) = (mannequin::skeleton(), mannequin::skeleton());
    lying.animation(
        "lie",
        1.0,
        5,
        &[("root", &|_| v(-FRAC_PI_2, 0.0, 0.0)), ("head", &|phase| v(0.0, 0.2 * phase, 0.0))],
    );
    move_root(&mut lying, [0.0, 1.0], [0.0, 0.12, 0.0], [0.0, 0.12, 0.0]);
    crawling.animation(
        "crawl",
        1.0,
        5,
        &[
            ("hips", &|_| v(FRAC_PI_2, 0.0, 0.0)),
            ("thigh.L", &|phase| v(-1.2 - 0.5 * phase, 0.0, 0.0)),
            ("thigh.R", &|phase| v(-1.7 + 0.5 * phase, 0.0, 0.0)),
            ("shin.L", &|_| v(1.5, 0.0, 0.0)),
            ("shin.R", &|_| v(1.5, 0.0, 0.0)),
            ("upper_arm.L", &|_| v(0.0, -FRAC_PI_2, 0.0)),
            ("upper_arm.R", &|_| v(0.0, FRAC_PI_2, 0.0)),
        ],
    );
    move_root(&mut crawling, [0.0, 1.0], [0.0, -0.45, 0.0], [0.0, -0.45, 0.0]);
    for (source, trunk) in [(lying, -Vec3::z()), (crawling, Vec3::z())] {
        let mut got = retargeted(&folder, "man.glb", &without_bind_pose(Glb::parse(source.glb()), 0.0));
        got.play(0.5);
        assert!(way(&got, "hips", "neck").angle(&trunk) < 0.2, "{:?}", way(&got, "hips", "neck"));
        assert!(way(&got, "thigh.R", "thigh.L").x > 0.95 && floor(&got).abs() < 0.06, "{}", floor(&got));
    }
}

#[test]
fn climbing_starts_where_the_target_stands_either_way() {
    let folder = folder();
    for height in [-2.0, -0.4, 2.0] {
        let mut source = mannequin::skeleton();
        source.animation("climb", 1.0, 31, &[("shin.L", &|phase| v(0.5 - 0.5 * (2.0 * TAU * phase).cos(), 0.0, 0.0))]);
        move_root(&mut source, [0.0, 1.0], [0.0; 3], [0.0, height, 0.0]);
        let mut got = retargeted(&folder, "man.glb", &source);
        for (time, wanted) in [(0.0, 0.0), (1.0, f64::from(height))] {
            got.play(time);
            assert!((floor(&got) - wanted).abs() < 0.08, "the soles are at {}, not {wanted}", floor(&got));
        }
    }
}

#[test]
fn a_near_loop_ends_no_farther_from_its_start_than_in_the_source() {
    let folder = folder();
    folder.write("dwarf.glb", dwarf().glb());
    folder.ok("bind dwarf.glb -o dwarf.glb");
    // Every way to cut one cycle out of a walk, but for its last frame.
    let whole = walk::bvh(2, 66);
    let (head, frames) = whole.split_at(whole.find("\n0 ").unwrap() + 1);
    for first in (0..66).step_by(6) {
        let cut: Vec<&str> = frames.lines().skip(first).take(66).collect();
        folder.write("cut.bvh", head.replace("Frames: 133", "Frames: 66") + &cut.join("\n"));
        folder.ok("retarget dwarf.glb --from cut.bvh -o out.glb");
        let mut got = folder.glb("out.glb");
        let gap = limbs(&mut got, 0.0).iter().zip(limbs(&mut got, 9.0)).map(|(a, b)| a.angle(&b)).fold(0.0, f64::max);
        let numbers = |line: &str| line.split(' ').skip(3).map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
        let channel = numbers(cut[0]).iter().zip(numbers(cut[65])).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        // A shin or a forearm turns by the sum of two joints.
        let given = 2.0 * channel;
        assert!(
            gap.to_degrees() < given,
            "from frame {first}: {}°, and at most {given}° in the source",
            gap.to_degrees()
        );
    }
}

#[test]
fn keys_that_start_an_hour_in_give_the_same_clip() {
    let folder = folder();
    let [(early, _), (late, report)] = [0.0, 3600.0].map(|start| {
        let mut source = mannequin::skeleton();
        source.push("animations", json!({"name": "slide"}));
        // A still track with a key at zero, as exporters write for every joint.
        move_root(&mut source, [0.0, start + 1.0], [0.0; 3], [0.0; 3]);
        source.json["animations"][0]["channels"][0]["target"]["node"] = source.find("head_end").into();
        move_root(&mut source, [start, start + 1.0], [0.0; 3], [0.0, 0.0, 1.0]);
        folder.write("from.glb", source.glb());
        let report = folder.ok("retarget man.glb --from from.glb -o out.glb --format json").json();
        (folder.read("out.glb"), report)
    });
    assert_eq!(report["sources"][0]["animations"][0]["seconds"], 1.0);
    assert!(early == late);
}

#[test]
fn an_identity_vrm_pose_leaves_an_avatar_as_it_is_and_turns_no_hand() {
    let folder = folder();
    let bones = |model: &Model| -> Value {
        let parts = [
            ("UpperArm", "upper_arm"),
            ("LowerArm", "forearm"),
            ("Hand", "hand"),
            ("UpperLeg", "thigh"),
            ("LowerLeg", "shin"),
            ("Foot", "foot"),
        ];
        let entry = |side: &str, end: &str| {
            parts.map(|(bone, name)| (format!("{side}{bone}"), json!({"node": model.find(&format!("{name}.{end}"))})))
        };
        json!({"humanoid": {"humanBones": entry("left", "L").into_iter().chain(entry("right", "R")).collect::<serde_json::Map<_, _>>()}})
    };
    // Another build: its knuckles and its wrists lie a little farther forward.
    let mut source = Model::default();
    for (name, parent, head, _) in crate::support::mannequin_joints() {
        let head = head + v(0.0, 0.0, 0.06 * (head.x.abs() - 0.45).max(0.0) + 0.1 * (head.x.abs() - 0.7).max(0.0));
        source.joint(&name, &parent, head, head + Vec3::y());
    }
    source.animation("rest", 1.0, 2, &[("hips", &|_| Vec3::zeros())]);
    source.json["extensions"] = json!({"VRMC_vrm_animation": bones(&source)});
    let man = folder.glb("man.glb");
    let mut avatar = reopened(&man);
    avatar.json["extensions"] = json!({"VRMC_vrm": bones(&avatar)});
    folder.write("avatar.glb", avatar.glb());
    for (target, joints) in [("avatar.glb", &["hand.L", "forearm.R", "shin.L"][..]), ("man.glb", &["hand.L", "hand.R"])]
    {
        let mut got = retargeted(&folder, target, &source);
        got.play(0.5);
        for joint in joints {
            let [before, after] =
                [&man, &got].map(|glb| glb.worlds()[glb.find(joint)].fixed_view::<3, 3>(0, 0).into_owned());
            assert!((before - after).amax() < 0.005, "{joint} of {target} turns by {}", (before - after).amax());
        }
    }
}

#[test]
fn short_legs_keep_their_feet_planted_through_a_noisy_capture() {
    let folder = folder();
    folder.write("dwarf.glb", dwarf().glb());
    folder.ok("bind dwarf.glb -o dwarf.glb");
    let (clean, mut random) = (walk::bvh(4, 33), fastrand::Rng::with_seed(3));
    let (head, frames) = clean.split_at(clean.find("\n0 ").unwrap() + 1);
    // Up to two degrees on each rotation, and two centimetres on the position.
    let mut shake = |word: &str| format!("{} ", word.parse::<f64>().unwrap() + 4.0 * (random.f64() - 0.5));
    let noisy: String = frames.lines().map(|line| line.split(' ').map(&mut shake).collect::<String>() + "\n").collect();
    folder.write("noisy.bvh", head.to_owned() + &noisy);
    folder.ok("retarget dwarf.glb --from noisy.bvh -o out.glb");
    let mut got = folder.glb("out.glb");
    let (length, mut slid) = (leg(&got), 0.0);
    // The left foot is flat from the second frame of a cycle to the eleventh.
    for frame in (0..4).flat_map(|cycle| (2..11).map(move |frame| 33 * cycle + frame)) {
        let [from, to] = [frame, frame + 1].map(|frame| {
            got.play(f64::from(frame) * CYCLE / 33.0);
            got.position("foot.L")
        });
        slid += (to - from).norm() / length / 4.0;
    }
    assert!(slid < 0.02, "a planted foot travels {slid} legs");
}
