//! `pose` and `preview`.

use std::f64::consts::FRAC_1_SQRT_2;

use serde_json::json;

use crate::generator::model::{Model, VERTICES, floats};
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

fn posed(model: &Model, flags: &str) -> Glb {
    Glb::parse(Folder::with("in.glb", model.glb()).ok(&format!("pose in.glb -o - {flags}")).bytes)
}

fn blended_arm() -> Model {
    painted(arm_rig(), "Arm", &arm_shape().with_smooth_normals(), |_, position| elbow(position))
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!((found - expected).norm() < 1e-5, "{found:?}, not {expected:?}");
}

#[test]
fn a_twisted_tube_collapses_under_linear_blending_and_not_under_dual_quaternions() {
    let rest = Glb::parse(blended_arm().glb());
    let waist = |glb: &Glb| {
        glb.vertices("Arm")
            .iter()
            .filter(|vertex| (vertex.position.y - 1.0).abs() < 1e-4)
            .map(|vertex| vertex.position.xz().norm())
            .fold(0.0, f64::max)
    };
    let linear = posed(&blended_arm(), "--rotate fore=0,170,0");
    assert!(
        (waist(&linear) - 0.2 * 85f64.to_radians().cos()).abs() < 1e-5
            && linear.volume("Arm") < 0.75 * rest.volume("Arm")
    );
    let dual = posed(&blended_arm(), "--rotate fore=0,170,0 --skinning dual-quaternion");
    assert!((waist(&dual) - 0.2).abs() < 1e-5 && (dual.volume("Arm") / rest.volume("Arm") - 1.0).abs() < 0.03);
}

#[test]
fn rotations_go_about_x_then_y_then_z_and_normals_and_props_follow() {
    let mut model = blended_arm();
    let primitive = model.primitive(&Shape::ball(v(0.0, 1.0, 0.0), 0.1, 4));
    model.mesh_of("Ring", vec![primitive], Some(1));
    let glb = posed(&model, "--rotate fore=90,90,0");
    // X takes the bone from +Y to +Z, and Y takes that to +X.
    let tip = arm_shape().positions.iter().position(|position| position.y > 2.1999).unwrap();
    assert_near(glb.vertices("Arm")[tip].position, v(1.2, 1.0, 0.0));
    assert_near(
        Vec3::from_vec(glb.accessor(&glb.primitives("Arm")[0]["attributes"]["NORMAL"]).swap_remove(tip)),
        Vec3::x(),
    );
    assert!(glb.vertices("Ring").iter().all(|vertex| ((vertex.position - v(1.0, 1.0, 0.0)).norm() - 0.1).abs() < 1e-5));
    assert!(
        glb.json["skins"].is_null()
            && glb.node("Arm")["skin"].is_null()
            && glb.primitives("Arm")[0]["attributes"]["WEIGHTS_0"].is_null()
    );
}

#[test]
fn samplers_step_blend_and_follow_splines_and_morphs_come_before_skinning() {
    let animated = |path: &str, interpolation: &str, values: &[f32]| {
        let mut model = painted(arm_rig(), "Arm", &arm_shape(), |_, _| vec![(1, 1.0)]);
        let push = model.floats::<3>(&floats(&vec![Vec3::x(); arm_shape().positions.len()]), VERTICES);
        model.json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": push}]);
        let output = match path {
            "rotation" => model.floats::<4>(values.as_chunks().0, None),
            "translation" => model.floats::<3>(values.as_chunks().0, None),
            _ => model.floats::<1>(values.as_chunks().0, None),
        };
        let sampler =
            json!({"input": model.floats(&[[1.0], [3.0]], None), "output": output, "interpolation": interpolation});
        model.json["animations"] = json!([{"name": "clip", "samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": if path == "weights" { 2 } else { 1 }, "path": path}}]}]);
        model
    };
    let start = arm_shape().positions[0];
    let at =
        |model: &Model, flags: &str| posed(model, &format!("--animation clip {flags}")).vertices("Arm")[0].position;
    let slide = [0.0, 1.0, 0.0, 4.0, 1.0, 0.0];
    for (interpolation, time, x) in
        [("STEP", 2.9, 0.0), ("STEP", 3.0, 4.0), ("LINEAR", 1.5, 1.0), ("LINEAR", 0.0, 0.0), ("LINEAR", 9.0, 4.0)]
    {
        assert_near(
            at(&animated("translation", interpolation, &slide), &format!("--time {time}")),
            start + Vec3::x() * x,
        );
    }
    // Halfway, a spline is at the mean of its ends plus an eighth of the span times the tangents' difference.
    let spline = [[0.0; 3], [0.0, 1.0, 0.0], [2.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [4.0, 1.0, 0.0], [0.0; 3]];
    assert_near(
        at(&animated("translation", "CUBICSPLINE", spline.as_flattened()), "--time 2"),
        start + Vec3::x() * 3.0,
    );
    // The second key is a quarter turn written the long way round; a third of it is 30 degrees.
    let turn = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -FRAC_1_SQRT_2 as f32, -FRAC_1_SQRT_2 as f32];
    assert_near(
        at(&animated("rotation", "LINEAR", &turn), "--time 1.66666667"),
        v(0.6, 1.0 - 1.2 * 30f64.to_radians().cos(), 0.0),
    );
    assert_near(
        at(&animated("weights", "LINEAR", &[0.0, 1.0]), "--time 2 --rotate fore=0,90,0"),
        start - Vec3::z() * 0.5,
    );
}

#[test]
fn pose_refuses_what_it_cannot_do() {
    let folder = Folder::with("in.glb", bind(&mannequin::dressed()).bytes);
    folder.fails("pose in.glb -o out.glb --animation wav", &["in.glb", "'wave'"]);
    folder.fails("pose in.glb -o out.glb --rotate thihg.L=1,2,3", &["'thigh.L'"]);
    folder.fails("pose in.glb -o out.glb --rotate head=1,2", &["3 numbers"]);
    folder.fails("pose in.glb -o in.glb", &["would replace"]);
    folder.fails("preview in.glb -o out.jpg", &[".png"]);
    folder.write("bare.glb", arm().glb());
    folder.fails("pose bare.glb -o out.glb --rotate fore=1,2,3", &["bare.glb", "autorig bind"]);
}

#[test]
fn a_prop_that_a_scale_of_zero_hides_still_has_its_morph_applied() {
    let (mut model, ball) = (blended_arm(), Shape::ball(v(0.0, 0.0, 0.0), 0.1, 4));
    let mut primitive = model.primitive(&ball);
    primitive["targets"] = json!([{"POSITION": model.floats(&vec![[0.0, 1.0, 0.0]; ball.positions.len()], None)}]);
    let node = model.mesh_of("Pop", vec![primitive], Some(model.find("fore")));
    (model.json["nodes"][node]["scale"], model.json["nodes"][node]["weights"]) = (json!([0, 0, 0]), json!([1]));
    let glb = posed(&model, "");
    let primitive = &glb.primitives("Pop")[0];
    assert!(primitive["targets"].is_null() && glb.accessor(&primitive["attributes"]["POSITION"])[0][1] > 0.8);
}

struct Picture {
    width: usize,
    height: usize,
    frames: u32,
    pixels: Vec<[u8; 3]>,
}

fn drawn(bytes: &[u8], flags: &str) -> Picture {
    let png = Folder::with("in.glb", bytes).ok(&format!("preview in.glb -o - {flags}")).bytes;
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut data = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut data).unwrap();
    Picture {
        width: frame.width as usize,
        height: frame.height as usize,
        frames: reader.info().animation_control.map_or(1, |control| control.num_frames),
        pixels: data.as_chunks().0.to_vec(),
    }
}

impl Picture {
    /// The pixels of about this hue, apart from the legend at the foot of each 200-pixel panel.
    fn count(&self, colour: [f32; 3]) -> usize {
        let is_alike = |pixel: &[u8; 3]| {
            let most = f32::from(*pixel.iter().max().unwrap());
            most > 90.0 && (0..3).all(|k| (f32::from(pixel[k]) / most - colour[k]).abs() < 0.12)
        };
        self.pixels
            .chunks(self.width)
            .enumerate()
            .filter(|(y, _)| y % 200 < 130)
            .flat_map(|(_, row)| row)
            .filter(|pixel| is_alike(pixel))
            .count()
    }
}

const RAMP: [(f32, [f32; 3]); 5] = [
    (0.0, [0.0, 0.0, 1.0]),
    (0.25, [0.0, 1.0, 1.0]),
    (0.5, [0.0, 1.0, 0.0]),
    (0.75, [1.0, 1.0, 0.0]),
    (1.0, [1.0, 0.0, 0.0]),
];

#[test]
fn weights_have_the_weight_paint_colours_in_pictures_and_on_models() {
    for (weight, colour) in RAMP {
        let bytes = painted(arm_rig(), "Arm", &arm_shape(), |_, _| vec![(1, weight), (0, 1.0 - weight)]).glb();
        let picture = drawn(&bytes, "--joint fore --size 200");
        assert_eq!((picture.width, picture.height), (200, 200));
        assert!(RAMP.iter().all(|other| (picture.count(other.1) > 1000) == (other.1 == colour)), "weight {weight}");

        let folder = Folder::with("in.glb", bytes);
        folder.ok("preview in.glb -o out.glb --joint fore");
        let glb = folder.glb("out.glb");
        assert!(
            glb.accessor(&glb.primitives("Arm")[0]["attributes"]["COLOR_0"])
                .iter()
                .all(|found| found[..3] == colour.map(f64::from))
        );
    }
}

#[test]
fn a_weight_map_looks_from_where_its_joint_is_not_hidden() {
    assert!(drawn(&bind(&figure(&[])).bytes, "--joint little_3.L --size 200").count([1.0, 0.0, 0.0]) > 100);
}

#[test]
fn the_default_sheet_marks_a_bad_bind_and_not_a_good_one() {
    let good = drawn(&bind(&arm()).bytes, "--size 200");
    let spiked = painted(arm_rig(), "Arm", &arm_shape(), |vertex, position| {
        if position.y > 1.4 && vertex % 7 == 0 { vec![(0, 1.0)] } else { elbow(position) }
    });
    assert_eq!((good.width, good.height), (600, 400));
    let red = |picture: &Picture| {
        Picture { pixels: picture.pixels[600 * 200..].to_vec(), ..*picture }.count([1.0, 0.12, 0.08])
    };
    assert!(red(&drawn(&spiked.glb(), "--size 200")) > 100 + 4 * red(&good));
}

#[test]
fn topology_is_shown_on_an_unbound_file() {
    let with = |shape: &Shape| {
        let mut model = Model::default();
        model.mesh("Arm", shape);
        drawn(&model.glb(), "--topology --size 200 --view front").count([1.0, 0.85, 0.1])
    };
    assert_eq!(with(&arm_shape()), 0);
    assert!(with(&arm_shape().regroup(|corners| Some(usize::from(corners.iter().any(|p| p.y > 1.01))))) > 30);
}

#[test]
fn an_animation_without_a_time_gives_an_animated_picture() {
    let bytes = bind(&mannequin::dressed()).bytes;
    assert_eq!(
        ["", "--time 1"].map(|time| drawn(&bytes, &format!("--animation wave --size 64 --view front {time}")).frames),
        [48, 1]
    );
}

#[test]
fn the_preview_model_bends_each_joint_in_turn() {
    let folder = Folder::with("in.glb", blended_arm().glb());
    folder.ok("preview in.glb -o rom.glb");
    let moved = |time: f64, joint: &str| {
        let glb = Glb::parse(folder.ok(&format!("pose rom.glb -o - --animation 0 --time {time}")).bytes);
        (glb.node(joint)["rotation"][3].as_f64().unwrap().acos() * 2.0).to_degrees().round()
    };
    assert_eq!(
        [moved(0.25, "upper"), moved(0.25, "fore"), moved(2.25, "upper"), moved(2.25, "fore")],
        [45.0, 0.0, 0.0, 45.0]
    );
}
