//! Characters that wear other skeletons, crouch, have long tails or are no humanoids.

use serde_json::json;

use super::{assert_walks, floor, folder, leg, reopened};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::{Folder, mannequin_joints, painted};

/// Joints as name, parent, head and tail, with a bound mesh of one capsule for each bone.
fn stick_figure(folder: &Folder, joints: &[(String, String, Vec3, Vec3)]) {
    let (mut model, mut body) = (Model::default(), Shape::default());
    for (name, parent, head, tail) in joints {
        model.joint(name, parent, *head, *tail);
        let above = joints.iter().find(|joint| joint.0 == *parent && joint.0 != "root");
        if let Some(above) = above.filter(|_| !name.contains(['1', '2', '3']) || name.to_lowercase().contains("tail")) {
            body = body.and(&Shape::capsule(above.2, *head, 0.03));
        }
    }
    model.mesh("Body", &body);
    folder.write("sticks.glb", model.glb());
    folder.ok("bind sticks.glb -o sticks.glb");
}

/// Adds a skeleton of its own, and a ball that follows its last joint.
fn with_skeleton(mut model: Model, mesh: &str, joints: &[(&str, Vec3)], centre: Vec3) -> Model {
    model.joints.clear();
    for (place, &(name, at)) in joints.iter().enumerate() {
        model.joint(name, place.checked_sub(1).map_or("", |above| joints[above].0), at, at + Vec3::y());
    }
    let (skin, last) = (model.skin(), joints.len() as u16 - 1);
    let mut model = painted(model, mesh, &Shape::ball(centre, 0.08, 8), |_, _| vec![(last, 1.0)]);
    let node = model.find(mesh);
    model.json["nodes"][node]["skin"] = skin.into();
    model
}

#[test]
fn worn_skeletons_move_along_and_one_that_stands_apart_stays() {
    let folder = folder();
    let man = folder.glb("man.glb");
    let (head, hand, crown) = (man.position("head"), man.position("hand.L"), v(0.0, 1.8, 0.0));
    let mut model = reopened(&man);
    let strands: Vec<String> = (0..80).map(|joint| format!("strand_{joint}")).collect();
    let hair: Vec<(&str, Vec3)> =
        strands.iter().zip(0..).map(|(name, at)| (&**name, v(0.0, 1.73, -0.05 - 0.001 * f64::from(at)))).collect();
    model = with_skeleton(model, "Hat", &[("head", head)], crown);
    model = with_skeleton(model, "Crown", &[("origin", Vec3::zeros()), ("brim", crown)], crown);
    model = with_skeleton(model, "Glove", &[("cuff", hand)], hand);
    // More joints than the body has.
    model = with_skeleton(model, "Hair", &hair, v(0.0, 1.73, -0.09));
    model = with_skeleton(model, "Lamp", &[("post", v(3.0, 0.0, 0.0))], v(3.0, 1.0, 0.0));
    folder.write("dressed.glb", model.glb());
    folder.ok("retarget dressed.glb --from walk.bvh -o out.glb");
    let (before, mut after) = (folder.glb("dressed.glb"), folder.glb("out.glb"));
    after.play(1.3);
    assert!(after.position("hips").z > 1.0);
    let original = folder.glb("man.glb");
    for (mesh, joint) in [("Hat", "head"), ("Crown", "head"), ("Glove", "hand.L"), ("Hair", "head"), ("Lamp", "root")] {
        let node = original.find(joint);
        let moved = after.worlds()[node] * before.worlds()[node].try_inverse().unwrap();
        for (from, to) in before.vertices(mesh).iter().zip(after.vertices(mesh)) {
            let off = ((moved * from.position.push(1.0)).xyz() - to.position).norm();
            assert!(off < 0.005, "{mesh} is {off} from where {joint} takes it");
        }
    }
}

#[test]
fn a_mesh_that_crouches_stands_up_to_walk() {
    let folder = folder();
    for (lean, bend) in [(0.4, 0.4), (1.0, 1.0)] {
        let about = |point: Vec3, height: f64, angle: f64| {
            let pivot = v(0.0, height, 0.0);
            pivot + nalgebra::Rotation3::new(Vec3::x() * angle) * (point - pivot)
        };
        let pose = |name: &str, point: Vec3| match name.split('.').next().unwrap() {
            "root" | "hips" | "thigh" => point,
            "shin" => about(point, 0.9, -bend),
            "foot" | "toe" => point + v(0.0, 0.82 * (1.0 - f64::cos(bend)), 0.0),
            _ => about(if point.y > 1.25 { about(point, 1.22, lean / 2.0) } else { point }, 0.93, lean / 2.0),
        };
        let posed = |(name, parent, head, tail): (String, String, Vec3, Vec3)| {
            let [head, tail] = [head, head.lerp(&tail, 0.05)].map(|point| pose(&name, point));
            let tail = if name == "shin.L" || name == "shin.R" { head - Vec3::y() } else { tail };
            (name, parent, head, tail)
        };
        stick_figure(&folder, &mannequin_joints().into_iter().map(posed).collect::<Vec<_>>());
        folder.ok("retarget sticks.glb --from walk.bvh -o out.glb");
        let mut got = folder.glb("out.glb");
        let length = leg(&got);
        assert_walks(&mut got, Vec3::z(), length);
        for (from, to) in [("hips", "chest"), ("chest", "head"), ("head", "head_end")] {
            let off = (got.position(to) - got.position(from)).angle(&Vec3::y());
            assert!(off < 0.15, "from a lean of {lean}, {from} still leans by {off}");
        }
    }
}

#[test]
fn a_long_tail_stays_above_the_floor_and_does_not_lift_the_body() {
    let folder = folder();
    let mut source = crate::generator::mannequin::skeleton();
    source.animation(
        "lean",
        1.0,
        9,
        &[
            ("hips", &|phase| v(-0.6 * phase, 0.0, 0.0)),
            ("thigh.L", &|phase| v(0.6 * phase, 0.0, 0.0)),
            ("thigh.R", &|phase| v(0.6 * phase, 0.0, 0.0)),
        ],
    );
    folder.write("lean.glb", source.glb());
    for stem in ["tail_", "appendage_tail.L_"] {
        let mut joints = mannequin_joints();
        let at = |joint: u32| v(0.0, 0.9, -0.12) + v(0.0, -0.11, -0.22) * f64::from(joint);
        let name = |joint: u32| format!("{stem}{joint}");
        joints
            .extend((0..7u32).map(|joint| {
                (name(joint), joint.checked_sub(1).map_or("hips".into(), name), at(joint), at(joint + 1))
            }));
        stick_figure(&folder, &joints);
        folder.ok("retarget sticks.glb --from lean.glb -o out.glb");
        let mut got = folder.glb("out.glb");
        let (rest, ankle) = (floor(&got), got.position("foot.L").y);
        for time in [0.0, 0.5, 0.75, 1.0] {
            got.play(time);
            assert!(floor(&got) > rest - 0.015, "at {time} it is {} below the floor", rest - floor(&got));
            assert!((got.position("foot.L").y - ankle).abs() < 0.01);
        }
        assert!(got.position(&name(6)).y < 0.2, "the tail is lifted more than it needs");
    }
}

/// A rearing creature with long wings, named as `rig` names one.
fn griffin() -> Vec<(String, String, Vec3, Vec3)> {
    let mut joints = Vec::new();
    let mut chain = |side: &str, names: &[&str], parent: &str, points: &[[f64; 3]]| {
        let (mut parent, sign) = (parent.to_owned(), if side == "Right" { -1.0 } else { 1.0 });
        for (name, &[x, y, z]) in names.iter().zip(points) {
            let (name, at) = (format!("{side}{name}"), v(x * sign, y, z));
            joints.push((name.clone(), std::mem::replace(&mut parent, name), at, at + Vec3::y()));
        }
    };
    let spine = [[0.0, 1.2, -0.65], [0.0, 1.2, -0.1], [0.0, 1.25, 0.35], [0.0, 1.45, 0.7], [0.0, 1.6, 0.9]];
    chain("", &["Hips", "Spine", "Chest", "Neck", "Head"], "", &spine);
    chain("", &["Tail1", "Tail2"], "Hips", &[[0.0, 1.2, -0.8], [0.0, 1.0, -1.2]]);
    for side in ["Left", "Right"] {
        let wing = [[0.08, 1.5, 0.4], [0.3, 2.0, -0.05], [0.45, 2.7, -0.2], [0.6, 3.6, -1.25]];
        chain(side, &["Wing1", "Wing2", "Wing3", "Wing4"], "Chest", &wing);
        let hind = [[0.08, 1.07, -0.65], [0.2, 0.77, -0.9], [0.25, 0.37, -1.33], [0.3, 0.08, -1.07]];
        chain(side, &["HindUpperLeg", "HindLowerLeg", "HindFoot", "HindToes"], "Hips", &hind);
        let front = [[0.26, 1.13, 0.44], [0.29, 0.6, 0.46], [0.34, 0.22, 0.75], [0.46, 0.08, 0.94]];
        chain(side, &["FrontUpperLeg", "FrontLowerLeg", "FrontFoot", "FrontToes"], "Chest", &front);
    }
    joints
}

#[test]
fn a_fitted_griffin_walks_on_four_legs_and_a_refusal_leaves_a_map_that_works() {
    let folder = folder();
    stick_figure(&folder, &griffin());
    let mut dog = Model::default();
    for (name, parent, head, _) in griffin().into_iter().filter(|joint| !joint.0.contains("Wing")) {
        let head = if name.contains("Hind") { v(head.x, head.y, -0.65 + 0.2 * (head.z + 0.65)) } else { head };
        dog.joint(&name, &parent, head, head + Vec3::y());
    }
    dog.skin();
    dog.animation("paw", 1.0, 3, &[("LeftFrontUpperLeg", &|phase| v(-phase, 0.0, 0.0))]);
    folder.write("dog.glb", dog.glb());
    let report = folder.ok("retarget sticks.glb --from dog.glb -o out.glb --format json").json();
    for joint in ["LeftFrontUpperLeg", "RightHindUpperLeg", "Head"] {
        let found = report["sources"][0]["joints"].as_array().unwrap().iter().find(|entry| entry["target"] == joint);
        assert_eq!(found.map(|entry| &entry["source"]), Some(&json!(joint)), "{report}");
    }
    // The same dog with no rest pose, in a clip that holds both front legs up and out.
    let mut leaping = Model::default();
    for (name, parent, head, _) in griffin().into_iter().filter(|joint| !joint.0.contains("Wing")) {
        let raised = if name.contains("Front") { v(head.x, 1.13, 0.44 + 1.13 - head.y) } else { head };
        leaping.joint(&name.replace("Chest", "Ribs"), &parent.replace("Chest", "Ribs"), raised, raised + Vec3::y());
    }
    leaping.animation("leap", 1.0, 3, &[("Head", &|phase| v(0.1 * phase, 0.0, 0.0))]);
    folder.write("leap.glb", leaping.glb());
    folder.ok("retarget dog.glb --from leap.glb -o out.glb");
    folder.fails("retarget sticks.glb --from walk.bvh -o out.glb", &["its body (quadruped)", "front legs", "--map"]);
    let asset = autorig::Asset::open(folder.path("sticks.glb"), &Default::default()).unwrap();
    let walk = autorig::Motion::open(folder.path("walk.bvh"), &Default::default()).unwrap();
    assert_eq!(walk.joints()[..2], [("Hips".to_owned(), None), ("Spine".to_owned(), Some(0))]);
    folder.write("map.toml", walk.map_onto(&asset, &Default::default()).unwrap().to_toml());
    folder.ok("retarget sticks.glb --from walk.bvh --map map.toml -o out.glb");
}
