//! `autorig retarget`.

mod sources;
mod targets;

use serde_json::json;

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::walk::{self, CYCLE, STRIDE};
use crate::generator::{Vec3, v};
use crate::support::{Folder, Glb, chain_rig, figure};

const LIMBS: [(&str, &str); 4] = [("upper_arm", "forearm"), ("forearm", "hand"), ("thigh", "shin"), ("shin", "foot")];

/// Holds the skinned mannequin and a walk.
fn folder() -> Folder {
    let folder = Folder::with("bare.glb", figure(&[]).glb());
    folder.write("walk.bvh", walk::bvh(2, 33));
    folder.ok("bind bare.glb -o man.glb");
    folder
}

/// Short legs, long arms that hang, big feet, and the feet on the root. It faces along `-Z`.
fn dwarf() -> Model {
    let (mut model, mut body) = (Model::default(), Shape::capsule(v(0.0, 0.45, 0.0), v(0.0, 1.1, 0.0), 0.12));
    let spine = [0.0, 0.4, 0.6, 1.0, 1.2].map(|y| v(0.0, y, 0.0));
    model.chain(&["root", "hips", "spine", "head"], "", &spine);
    for (side, sign) in [("L", -1.0), ("R", 1.0)] {
        let mut chain = |names: &[&str], parent: &str, points: &[[f64; 3]]| {
            let points: Vec<Vec3> = points.iter().map(|&[x, y, z]| v(x * sign, y, -z)).collect();
            model.chain(&names.iter().map(|name| format!("{name}.{side}")).collect::<Vec<_>>(), parent, &points);
            body = points.windows(2).fold(body.clone(), |body, ends| body.and(&Shape::capsule(ends[0], ends[1], 0.04)));
        };
        chain(
            &["upper_arm", "forearm", "hand"],
            "spine",
            &[[0.2, 0.9, 0.0], [0.4, 0.7, -0.01], [0.6, 0.5, 0.0], [0.66, 0.44, 0.0]],
        );
        chain(&["thigh", "shin"], "hips", &[[0.1, 0.4, 0.0], [0.1, 0.24, 0.01], [0.1, 0.08, 0.0]]);
        chain(&["foot", "toe"], "root", &[[0.1, 0.08, 0.0], [0.1, 0.04, 0.1], [0.1, 0.04, 0.15]]);
    }
    model.mesh("Body", &body);
    model
}

fn limbs(glb: &mut Glb, time: f64) -> Vec<Vec3> {
    glb.play(time);
    let ends = ["L", "R"]
        .into_iter()
        .flat_map(|side| LIMBS.map(|(from, to)| (format!("{from}.{side}"), format!("{to}.{side}"))));
    ends.map(|(from, to)| glb.position(&to) - glb.position(&from)).collect()
}

/// A file as a model to add to.
fn reopened(glb: &Glb) -> Model {
    let bin = glb.span(&json!({"buffer": 0, "byteOffset": 0, "byteLength": glb.json["buffers"][0]["byteLength"]}));
    let mut model = Model { json: glb.json.clone(), bin: bin.to_vec(), joints: Vec::new() };
    model.bin.resize(bin.len().next_multiple_of(4), 0);
    model
}

fn floor(glb: &Glb) -> f64 {
    glb.vertices("Body").iter().map(|vertex| vertex.position.y).fold(f64::MAX, f64::min)
}

/// The left foot is flat from 0.05 to 0.35 of a cycle.
fn assert_walks(glb: &mut Glb, forward: Vec3, leg: f64) {
    let (rest, mut ankles, mut hips) = (floor(glb), Vec::new(), Vec::new());
    for phase in [1.05, 1.15, 1.25, 1.35, 0.35] {
        glb.play(phase * CYCLE);
        assert!((floor(glb) - rest).abs() < 0.02 * leg, "at {phase} the sole is at {}", floor(glb) - rest);
        ankles.push(glb.position("foot.L"));
        hips.push(glb.position("hips"));
    }
    assert!(ankles[..4].iter().all(|ankle| (ankle - ankles[0]).norm() < 0.005 * leg), "{ankles:?}");
    assert!((hips[3] - hips[4] - forward * leg * STRIDE / 84.0).norm() < 0.03 * leg, "{hips:?}");
}

fn leg(glb: &Glb) -> f64 {
    (glb.position("thigh.L") - glb.position("shin.L")).norm() + (glb.position("shin.L") - glb.position("foot.L")).norm()
}

#[test]
fn the_fixture_is_what_the_generator_makes() {
    assert_eq!(std::fs::read_to_string("fixtures/walk.bvh").unwrap().replace('\r', ""), walk::bvh(3, 33));
}

#[test]
fn a_capture_is_appended_with_planted_feet_and_nothing_else_changes() {
    let folder = folder();
    let report = folder.ok("retarget man.glb --from walk.bvh -o out.glb --format json").json();
    let source = &report["sources"][0];
    assert!(
        source["joints"]
            .as_array()
            .unwrap()
            .contains(&json!({"target": "shin.R", "source": "RightLeg", "part": "right lower leg"}))
    );
    assert_eq!((&source["animations"][0]["name"], &source["animations"][0]["contacts"]), (&json!("walk"), &json!(4)));
    let (before, mut after) = (folder.glb("man.glb"), folder.glb("out.glb"));
    ["nodes", "meshes", "skins"].iter().for_each(|&kind| assert_eq!(before.json[kind], after.json[kind]));
    assert_eq!(after.count("animations"), before.count("animations") + 1);
    assert_walks(&mut after, Vec3::z(), leg(&before));
    folder.ok("retarget man.glb --from walk.bvh -o one.glb --threads 1");
    assert!(folder.read("one.glb") == folder.read("out.glb"));
}

#[test]
fn another_build_stance_and_heading_gets_the_same_limb_directions_without_stretching() {
    let folder = folder();
    folder.write("dwarf.glb", dwarf().glb());
    folder.ok("bind dwarf.glb -o dwarf.glb");
    folder.ok("retarget man.glb --from walk.bvh -o man.glb");
    folder.ok("retarget dwarf.glb --from man.glb -o out.glb");
    let (mut man, mut dwarf) = (folder.glb("man.glb"), folder.glb("out.glb"));
    let length = leg(&dwarf);
    assert_walks(&mut dwarf, -Vec3::z(), length);
    let (first, mut legs) = (limbs(&mut dwarf, 0.0), 0.0);
    for time in (0..10).map(|step| f64::from(step) * CYCLE / 10.0) {
        for (place, (own, other)) in limbs(&mut dwarf, time).into_iter().zip(limbs(&mut man, time)).enumerate() {
            let degrees = own.angle(&v(-other.x, other.y, -other.z)).to_degrees();
            assert!((own.norm() / first[place].norm() - 1.0).abs() < 0.01, "limb {place} stretches");
            assert!(place % 4 > 1 || degrees < 0.5, "limb {place} is {degrees}° off");
            legs += degrees / 40.0;
        }
    }
    assert!(legs < 10.0, "{legs}");
}

#[test]
fn a_loop_in_place_ends_where_it_starts() {
    let folder = folder();
    folder.ok("retarget man.glb --from walk.bvh --in-place --fps 60 -o out.glb");
    let mut out = folder.glb("out.glb");
    let home = out.position("hips");
    let [first, middle, last] = [0.0, 0.77, 9.0].map(|time| {
        out.play(time);
        ["hips", "foot.L", "toe.R", "hand.R"].map(|name| out.position(name))
    });
    assert!(first.iter().zip(last).all(|(first, last)| (first - last).norm() < 1e-5));
    assert!((middle[0] - home).xz().norm() < 0.05 && (middle[1] - first[1]).norm() > 0.3);
}

#[test]
fn nameless_joints_another_up_axis_and_a_zero_pose_that_is_no_stance_give_the_same_motion() {
    let (folder, clean) = (folder(), walk::bvh(2, 33));
    let nameless: Vec<String> = clean
        .lines()
        .map(|line| line.split_once("JOINT").map_or(line.into(), |(tabs, _)| format!("{tabs}JOINT j")))
        .collect();
    folder.write("nameless.bvh", nameless.join("\n"));
    // The thighs point up in the zero pose, and half a turn about Z brings them down again.
    let (head, frames) = clean.split_at(clean.find("\n0 ").unwrap() + 1);
    let folded = head.replace("OFFSET 0 -42 0", "OFFSET 0 42 0");
    let unfold = |line: &str| {
        let mut numbers: Vec<f64> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        for thigh in [42, 54] {
            numbers[thigh + 1] += 180.0;
            numbers[thigh + 7] -= 180.0;
        }
        numbers.iter().map(|number| format!("{number} ")).collect::<String>() + "\n"
    };
    folder.write("folded.bvh", folded + &frames.lines().map(unfold).collect::<String>());
    // The zero pose stands along Y, and the motion along Z.
    let tip_over = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        format!("0 -{} {} 0 90 0 {}\n", words[2], words[1], words[6..].join(" "))
    };
    folder.write("z-up.bvh", head.to_owned() + &frames.lines().map(tip_over).collect::<String>());
    let [clean, others @ ..] = ["walk", "nameless", "folded", "z-up"].map(|name| {
        folder.ok(&format!("retarget man.glb --from {name}.bvh -o out.glb"));
        limbs(&mut folder.glb("out.glb"), 0.8)
    });
    for other in others {
        assert!(clean.iter().zip(&other).all(|(a, b)| a.angle(b) < 0.06), "{clean:?}\n{other:?}");
    }
}

#[test]
fn a_vrm_animation_needs_no_mesh() {
    let folder = folder();
    folder.ok("retarget man.glb --from walk.bvh -o walking.glb");
    folder.ok("retarget man.glb --from walk.bvh -o walking.gltf");
    let mut document: serde_json::Value = serde_json::from_slice(&folder.read("walking.gltf")).unwrap();
    ["meshes", "skins"].iter().for_each(|&kind| drop(document.as_object_mut().unwrap().remove(kind)));
    let walking = folder.glb("walking.glb");
    for node in document["nodes"].as_array_mut().unwrap() {
        node.as_object_mut().unwrap().retain(|key, _| !["mesh", "skin", "name"].contains(&key.as_str()));
    }
    document["extensions"] =
        json!({"VRMC_vrm_animation": {"humanoid": {"humanBones": {"head": {"node": walking.find("neck")}}}}});
    folder.write("walk.vrma", document.to_string());
    let report = folder.ok("retarget man.glb --from walk.vrma -o out.glb --format json").json();
    let head = json!({"target": "head", "source": format!("node_{}", walking.find("neck")), "part": "head"});
    assert!(report["sources"][0]["joints"].as_array().unwrap().contains(&head), "{report}");
    assert_walks(&mut folder.glb("out.glb"), Vec3::z(), leg(&walking));
}

#[test]
fn a_written_map_changes_nothing_and_an_edited_one_rules() {
    let folder = folder();
    folder.ok("retarget man.glb --from walk.bvh -o plain.glb --write-map map.toml");
    folder.ok("retarget man.glb --from walk.bvh -o mapped.glb --map map.toml");
    assert!(folder.read("plain.glb") == folder.read("mapped.glb"));
    folder.write("map.toml", include_str!("../../fixtures/formats/map-1.toml"));
    let report = folder.ok("retarget man.glb --from walk.bvh -o out.glb --map map.toml --format json").json();
    let source = &report["sources"][0];
    assert!(source["unmatched_target"].as_array().unwrap().contains(&json!("neck")));
    assert_eq!(source["unmatched_source"], json!(["Neck", "LeftHand"]));
    folder.write("map.toml", "version = 1\n[joints]\nhead = \"Haed\"");
    folder.fails("retarget man.glb --from walk.bvh -o out.glb --map map.toml", &["--map 'Haed'", "walk.bvh", "'Head'"]);
}

#[test]
fn several_sources_go_onto_a_folder_and_a_changed_one_is_noticed() {
    let folder = folder();
    folder.write("cast/a.glb", folder.read("man.glb"));
    folder.write("cast/b.glb", folder.read("man.glb"));
    folder.write("stroll.bvh", walk::bvh(1, 20));
    let line = "retarget cast --from walk.bvh --from stroll.bvh --from walk.bvh --out-dir out --incremental";
    assert!(folder.ok(line).stderr.contains("the new one is 'walk 2'"));
    let names: Vec<_> = (0..3).map(|clip| folder.glb("out/b.glb").json["animations"][clip]["name"].clone()).collect();
    assert_eq!(names, ["walk", "stroll", "walk 2"]);
    assert!(folder.ok(line).stdout.contains("2 up to date"));
    folder.write("stroll.bvh", walk::bvh(1, 21));
    assert!(folder.ok(line).stdout.contains("0 up to date"));
}

#[test]
fn the_rate_that_a_refusal_suggests_is_the_highest_that_fits() {
    let folder = folder();
    folder.write("slow.bvh", walk::bvh(1, 4).replace("Time: 0.275", "Time: 9999.275"));
    folder.fails("retarget man.glb --from slow.bvh -o out.glb", &["slow.bvh", "--fps 6 or less"]);
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    let folder = folder();
    let mut fish = chain_rig(9);
    let first = fish.json["nodes"][0]["name"].as_str().unwrap().to_owned();
    fish.animation("swim", 1.0, 4, &[(&first, &|phase| v(phase, 0.0, 0.0))]);
    folder.write("fish.glb", fish.glb());
    folder.write("slow.bvh", walk::bvh(1, 4).replace("Time: 0.275", "Time: 99999.275"));
    std::fs::File::create(folder.path("huge.bvh")).unwrap().set_len(257 << 20).unwrap();
    let cases: [(&str, &[&str]); 7] = [
        ("man.glb --from fish.glb", &["man.glb", "fish.glb", "the source has no legs and no arms"]),
        ("fish.glb --from walk.bvh", &["the target has no legs and no arms"]),
        ("man.glb --from bare.glb", &["bare.glb: it has no animation"]),
        ("man.glb --from walk.bvh --animation run", &["--animation 'run'", "'walk'"]),
        ("man.glb --from walk.bvh --fps 0", &["--fps is out of range"]),
        ("man.glb --from slow.bvh", &["slow.bvh", "the limit"]),
        ("man.glb --from huge.bvh", &["huge.bvh", "256 MB"]),
    ];
    cases.iter().for_each(|(line, words)| drop(folder.fails(&format!("retarget {line} -o out.glb"), words)));
    assert!(!folder.path("out.glb").exists());
}
