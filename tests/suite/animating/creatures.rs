//! Bodies that are not people.

use super::{animated, at};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, creatures, v};
use crate::support::{Folder, Glb};

/// Heights and places along Z: of the hips, spine, chest, neck, head and nose, of a hind leg, and of a front leg.
type Stance = ([[f64; 2]; 6], [[f64; 2]; 4], [[f64; 2]; 4]);

const FRONT_LEG: [[f64; 2]; 4] = [[0.56, 0.3], [0.25, 0.305], [0.04, 0.3], [0.03, 0.36]];
const STANDING: Stance = (
    [[0.6, -0.3], [0.6, 0.0], [0.6, 0.3], [0.68, 0.38], [0.8, 0.46], [0.8, 0.62]],
    [[0.56, -0.3], [0.3, -0.2], [0.04, -0.32], [0.03, -0.26]],
    FRONT_LEG,
);
const SITTING: Stance = (
    [[0.2, -0.15], [0.4, 0.075], [0.6, 0.3], [0.7, 0.34], [0.84, 0.38], [0.84, 0.54]],
    [[0.16, -0.15], [0.2, 0.125], [0.04, -0.11], [0.03, -0.05]],
    FRONT_LEG,
);

/// Holds a skinned dog of capsules.
fn dog((trunk, hind, front): Stance) -> Folder {
    let (mut model, mut body) = (Model::default(), Shape::default());
    let mut chain = |names: &[&str], side: &str, parent: &str, x: f64, points: &[[f64; 2]], radius: f64| {
        let points: Vec<Vec3> = points.iter().map(|&[y, z]| v(x, y, z)).collect();
        model.chain(&names.iter().map(|name| format!("{name}{side}")).collect::<Vec<_>>(), parent, &points);
        body = points.windows(2).fold(body.clone(), |body, ends| body.and(&Shape::capsule(ends[0], ends[1], radius)));
    };
    chain(&["Hips", "Spine", "Chest", "Neck", "Head"], "", "", 0.0, &trunk, 0.07);
    let [y, z] = trunk[4];
    for (side, x) in [(".L", 0.09), (".R", -0.09)] {
        chain(&["HindUpperLeg", "HindLowerLeg", "HindFoot"], side, "Hips", x, &hind, 0.03);
        chain(&["FrontUpperLeg", "FrontLowerLeg", "FrontFoot"], side, "Chest", x, &front, 0.03);
        chain(&["Ear1", "Ear2"], side, "Head", x / 2.0, &[0.05, 0.12, 0.19].map(|up| [y + up, z]), 0.015);
    }
    model.mesh("Body", &body);
    let folder = Folder::with("bare.glb", model.glb());
    folder.ok("bind bare.glb -o man.glb");
    folder
}

fn bend(glb: &mut Glb, joints: [&str; 3], time: f64) -> f64 {
    let [first, middle, last] = joints.map(|joint| at(glb, joint, time));
    (middle - first).angle(&(last - middle)).to_degrees()
}

#[test]
fn a_sitting_dog_stands_up() {
    let (mut glb, ..) = animated(&dog(SITTING), "--motion idle");
    let [hips, chest] = ["Hips", "Chest"].map(|joint| at(&mut glb, joint, 0.0).y);
    assert!(hips > 0.5 && (chest - hips).abs() < 0.1, "{hips} {chest}");
    assert!(["HindFoot.L", "FrontFoot.R"].iter().all(|foot| (glb.position(foot).y - 0.04).abs() < 0.01));
}

#[test]
fn a_foreleg_is_straight_under_its_load_and_folds_in_the_air() {
    let (mut glb, seconds, _) = animated(&dog(STANDING), "--motion walk");
    let leg = ["FrontUpperLeg.L", "FrontLowerLeg.L", "FrontFoot.L"];
    let [loaded, swinging] = [0.52, 0.04].map(|phase| bend(&mut glb, leg, phase * seconds));
    assert!(loaded < 22.0 && swinging > 40.0, "{loaded} {swinging}");
}

#[test]
fn ears_flop_in_a_trot() {
    let (mut glb, seconds, _) = animated(&dog(STANDING), "--motion trot");
    let ear = |step| {
        glb.play(seconds * f64::from(step) / 16.0);
        let worlds = glb.worlds();
        (worlds[glb.find("Head")].try_inverse().unwrap() * worlds[glb.find("Ear2.L")]).column(1).xyz()
    };
    let ways: Vec<Vec3> = (0..=16).map(ear).collect();
    let swing = ways.iter().map(|way| way.angle(&ways[0]).to_degrees()).fold(0.0, f64::max);
    assert!((5.0..52.0).contains(&swing) && ways[16].angle(&ways[0]) < 1e-3, "{swing}");
}

#[test]
fn each_bare_animal_gets_the_motions_of_its_kind() {
    let cases = [
        (creatures::fox(), &["idle", "walk", "trot", "run", "jump"][..]),
        (creatures::spider(), &["idle", "walk"]),
        (creatures::bird(), &["idle", "walk", "fly", "glide"]),
    ];
    for (model, motions) in cases {
        let folder = Folder::with("bare.glb", model.glb());
        folder.ok("rig bare.glb --animate -o out.glb");
        let glb = folder.glb("out.glb");
        let names: Vec<_> = (0..glb.count("animations")).map(|clip| &glb.json["animations"][clip]["name"]).collect();
        assert_eq!(names, motions);
    }
}
