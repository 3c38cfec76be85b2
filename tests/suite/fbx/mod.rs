//! FBX files from our own writer, whose every number is known.

mod showing;
mod takes;

use nalgebra::Matrix4;
use serde_json::json;

use crate::generator::fbx::{Fbx, Field, leaf, properties, text};
use crate::generator::shape::Shape;
use crate::generator::viewer::png_of;
use crate::generator::{Vec3, v};
use crate::support::{Folder, Glb};

/// In centimetres: a capsule up the Y axis, whose vertex 0 is at one of its poles.
fn capsule() -> Shape {
    Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 200.0, 0.0), 20.0).with_smooth_normals()
}

struct Arm {
    fbx: Fbx,
    fore: i64,
    mesh: i64,
    geometry: i64,
}

/// Two bones and an end. `fore` has a pre-rotation that lays its X along the arm.
fn skeleton() -> (Fbx, [i64; 2]) {
    let mut fbx = Fbx::default();
    let bones = add_skeleton(&mut fbx, 0);
    (fbx, bones)
}

fn add_skeleton(fbx: &mut Fbx, parent: i64) -> [i64; 2] {
    let upper = fbx.node("upper", "LimbNode", parent, &[]);
    let elbow =
        [("Lcl Translation", &[0.0, 100.0, 0.0][..]), ("PreRotation", &[0.0, 0.0, 90.0]), ("RotationActive", &[1.0])];
    let fore = fbx.node("fore", "LimbNode", upper, &elbow);
    fbx.node("end", "LimbNode", fore, &[("Lcl Translation", &[100.0, 0.0, 0.0])]);
    [upper, fore]
}

/// The vertices above the elbow follow `fore`, and those from `lowest` up to it follow `upper`.
fn arm_weighted_from(lowest: f64) -> Arm {
    let (mut fbx, bones) = skeleton();
    let mesh = fbx.node("Arm", "Mesh", 0, &[]);
    let geometry = add_skinned_capsule(&mut fbx, mesh, bones, lowest);
    Arm { fbx, fore: bones[1], mesh, geometry }
}

/// It was bound at the origin. Returns its geometry.
fn add_skinned_capsule(fbx: &mut Fbx, mesh: i64, [upper, fore]: [i64; 2], lowest: f64) -> i64 {
    let geometry = fbx.geometry(mesh, &capsule());
    let skin = fbx.child(geometry, ["Deformer", "", "Skin"], Vec::new());
    let elbow = Matrix4::new_rotation(Vec3::z() * 90f64.to_radians()).append_translation(&v(0.0, 100.0, 0.0));
    for (bone, bind, heights) in [(upper, Matrix4::identity(), lowest..100.0), (fore, elbow, 100.0..999.0)] {
        let own = (0..).zip(capsule().positions).filter(|(_, position)| heights.contains(&position.y));
        let vertices: Vec<i64> = own.map(|(vertex, _)| vertex).collect();
        let content = vec![
            leaf("Weights", Field::Numbers(vec![0.5; vertices.len()])),
            leaf("Indexes", Field::Integers(vertices)),
            leaf("Transform", Field::Numbers(bind.try_inverse().unwrap().as_slice().to_vec())),
            leaf("TransformLink", Field::Numbers(bind.as_slice().to_vec())),
        ];
        let cluster = fbx.child(skin, ["Deformer", "", "Cluster"], content);
        fbx.connect(bone, cluster, "");
    }
    geometry
}

fn arm() -> Arm {
    arm_weighted_from(-999.0)
}

/// Converts both encodings, which must agree. Leaves `out.glb` in the folder, and returns it with the warnings.
fn convert_in(folder: &Folder, fbx: &Fbx) -> (Glb, String) {
    folder.write("text/in.fbx", fbx.text());
    folder.write("in.FBX", fbx.binary());
    folder.ok("convert text/in.fbx -o text.glb");
    let warnings = folder.ok("convert in.FBX -o out.glb").stderr;
    let glb = folder.glb("out.glb");
    assert_eq!(glb.json["nodes"], folder.glb("text.glb").json["nodes"]);
    glb.assert_valid_skins();
    (glb, warnings)
}

fn convert(fbx: &Fbx) -> (Glb, String) {
    convert_in(&Folder::new(), fbx)
}

fn place(glb: &Glb, name: &str) -> Vec3 {
    glb.worlds()[glb.find(name)].column(3).xyz()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!((found - expected).norm() < 1e-5, "{found:?} is not {expected:?}");
}

fn farthest(glb: &Glb, name: &str, way: Vec3) -> Vec3 {
    let positions = glb.vertices(name).into_iter().map(|vertex| vertex.position);
    positions.max_by(|a, b| a.dot(&way).total_cmp(&b.dot(&way))).unwrap()
}

#[test]
fn a_skinned_mesh_comes_out_in_metres_with_its_joints_and_weights() {
    let (glb, warnings) = convert(&arm().fbx);
    assert_eq!(warnings, "");
    assert_near(place(&glb, "end"), v(0.0, 2.0, 0.0));
    assert_near(farthest(&glb, "Arm", Vec3::y()), v(0.0, 2.2, 0.0));
    assert_eq!(glb.node("upper")["scale"], json!(null));
    assert_eq!(glb.json["skins"][0]["joints"].as_array().unwrap().len(), 3);
    for vertex in glb.vertices("Arm").iter().filter(|vertex| (vertex.position.y - 1.0).abs() > 1e-4) {
        assert_eq!(vertex.weight(if vertex.position.y > 1.0 { "fore" } else { "upper" }), 1.0);
    }
}

#[test]
fn inches_with_z_up_become_metres_with_y_up() {
    let Arm { mut fbx, .. } = arm();
    fbx.settings = vec![
        ("UnitScaleFactor", 2.54),
        ("UpAxis", 2.0),
        ("CoordAxis", 0.0),
        ("FrontAxis", 1.0),
        ("FrontAxisSign", -1.0),
    ];
    let (glb, _) = convert(&fbx);
    assert_near(place(&glb, "end"), v(0.0, 0.0, -5.08));
    assert_near(farthest(&glb, "Arm", -Vec3::z()), v(0.0, 0.0, -5.588));
    assert!(glb.volume("Arm") > 0.0);
}

#[test]
fn a_mesh_turns_about_its_pivot_and_its_geometric_transform_spares_its_children() {
    let mut fbx = Fbx::default();
    let values = [
        ("Lcl Rotation", &[0.0, 0.0, -90.0][..]),
        ("RotationPivot", &[0.0, 100.0, 0.0]),
        ("ScalingPivot", &[0.0, 100.0, 0.0]),
        ("GeometricTranslation", &[0.0, 0.0, 50.0]),
    ];
    let mesh = fbx.node("Lever", "Mesh", 0, &values);
    fbx.geometry(mesh, &capsule());
    fbx.node("tip", "Null", mesh, &[("Lcl Translation", &[0.0, 200.0, 0.0])]);
    let (glb, _) = convert(&fbx);
    assert_near(place(&glb, "Lever"), v(0.0, 1.0, 0.0));
    assert_near(farthest(&glb, "Lever", Vec3::x()), v(1.2, 1.0, 0.5));
    assert_near(place(&glb, "tip"), v(1.0, 1.0, 0.0));
}

#[test]
fn instances_share_a_mesh_and_a_mirrored_one_stays_right_side_out() {
    let mut fbx = Fbx::default();
    let mirrored = fbx.node("Right", "Mesh", 0, &[("Lcl Scaling", &[-1.0, 1.0, 1.0])]);
    let (geometry, plain) = (fbx.geometry(mirrored, &capsule()), fbx.node("Left", "Mesh", 0, &[]));
    fbx.connect(geometry, plain, "");
    let (glb, _) = convert(&fbx);
    assert_eq!(glb.count("meshes"), 1);
    assert!(glb.volume("Left") > 0.0 && (glb.volume("Left") - glb.volume("Right")).abs() < 1e-6);
}

#[test]
fn a_take_starts_at_zero_ends_with_its_span_and_turns_after_the_pre_rotation() {
    let Arm { mut fbx, fore, .. } = arm();
    let layer = fbx.take("bend", 1.0, 3.0);
    fbx.curve(layer, fore, ["Lcl Rotation", "d|Y"], &[(1.0, 0.0), (4.0, 135.0)]);
    fbx.take("empty", 0.0, 1.0);
    let folder = Folder::new();
    assert_eq!(convert_in(&folder, &fbx).0.count("animations"), 1);
    for (time, angle) in [(0.0, 0f64), (1.0, 45.0), (9.0, 90.0)] {
        folder.ok(&format!("pose in.FBX -o posed.glb --animation bend --time {time}"));
        let along = v(0.0, angle.to_radians().cos(), -angle.to_radians().sin());
        assert_near(farthest(&folder.glb("posed.glb"), "Arm", along), Vec3::y() + along * 1.2);
    }
}

#[test]
fn an_animated_blend_shape_passes_through_its_in_between() {
    let Arm { mut fbx, geometry, .. } = arm();
    let tip = capsule().positions.iter().position(|position| position.y > 219.9).unwrap();
    let deformer = fbx.child(geometry, ["Deformer", "shapes", "BlendShape"], Vec::new());
    let stops = vec![leaf("FullWeights", Field::Numbers(vec![50.0, 100.0]))];
    let channel = fbx.child(deformer, ["Deformer", "shapes.grow", "BlendShapeChannel"], stops);
    for rise in [80.0, 100.0] {
        let indices = leaf("Indexes", Field::Integers(vec![tip as i64]));
        fbx.child(
            channel,
            ["Geometry", "", "Shape"],
            vec![indices, leaf("Vertices", Field::Numbers(vec![0.0, rise, 0.0]))],
        );
    }
    let layer = fbx.take("grow", 0.0, 4.0);
    fbx.curve(layer, channel, ["DeformPercent", "d|DeformPercent"], &[(0.0, 0.0), (4.0, 100.0)]);
    let folder = Folder::new();
    assert_eq!(convert_in(&folder, &fbx).0.json["meshes"][0]["extras"]["targetNames"], json!(["grow_50", "grow"]));
    for (time, height) in [(1, 2.6), (2, 3.0), (3, 3.1), (4, 3.2)] {
        folder.ok(&format!("pose out.glb -o posed.glb --animation grow --time {time}"));
        assert_near(farthest(&folder.glb("posed.glb"), "Arm", Vec3::y()), v(0.0, height, 0.0));
    }
}

#[test]
fn blend_shape_normals_are_named_as_lost_unless_they_are_zero() {
    for turn in [0.0, 0.5] {
        let Arm { mut fbx, geometry, .. } = arm();
        let deformer = fbx.child(geometry, ["Deformer", "shapes", "BlendShape"], Vec::new());
        let channel = fbx.child(deformer, ["Deformer", "grow", "BlendShapeChannel"], Vec::new());
        let fields = vec![
            leaf("Indexes", Field::Integers(vec![0])),
            leaf("Vertices", Field::Numbers(vec![0.0, 1.0, 0.0])),
            leaf("Normals", Field::Numbers(vec![turn, 0.0, 0.0])),
        ];
        fbx.child(channel, ["Geometry", "", "Shape"], fields);
        let (_, warnings) = convert_in(&Folder::new(), &fbx);
        assert_eq!(warnings.contains("blend-shape normals"), turn != 0.0, "{warnings}");
    }
}

#[test]
fn textures_are_embedded_or_found_near_the_model_and_all_else_is_named() {
    let Arm { mut fbx, mesh, .. } = arm();
    let material = fbx.child(mesh, ["Material", "skin", ""], vec![leaf("ShadingModel", text("phong"))]);
    let mut texture = |slot, path: &str| {
        let texture = fbx.object("Texture", "", "", vec![leaf("RelativeFilename", text(path))]);
        fbx.connect(texture, material, slot)
    };
    let colour = texture("DiffuseColor", "colour.png");
    texture("NormalMap", r"C:\Users\artist\maps\Bumps.PNG");
    texture("EmissiveColor", r"..\..\gone.png");
    texture("SpecularColor", "shine.png");
    fbx.child(colour, ["Video", "", "Clip"], vec![leaf("Content", Field::Raw(png_of([255, 0, 0])))]);
    fbx.node("Camera", "Camera", 0, &[]);
    fbx.object("Constraint", "aim", "Aim", vec![leaf("Type", text("Aim")), properties(&[])]);
    let folder = Folder::with("Textures/bumps.png", png_of([128, 128, 255]));
    let (glb, warnings) = convert_in(&folder, &fbx);

    let image = |reference: &serde_json::Value| {
        let at = |value: &serde_json::Value| value.as_u64().unwrap() as usize;
        let image = &glb.json["images"][at(&glb.json["textures"][at(&reference["index"])]["source"])];
        glb.span(&glb.json["bufferViews"][at(&image["bufferView"])]).to_vec()
    };
    let material = &glb.json["materials"][0];
    assert_eq!(image(&material["pbrMetallicRoughness"]["baseColorTexture"]), png_of([255, 0, 0]));
    assert_eq!(image(&material["normalTexture"]), png_of([128, 128, 255]));
    assert!(["TEXCOORD_0", "TANGENT"].iter().all(|name| glb.primitives("Arm")[0]["attributes"][name].is_u64()));
    for words in [r"'..\..\gone.png' is missing", "1 camera, 1 constraint, 1 'SpecularColor' texture"] {
        assert!(warnings.contains(words), "{warnings}");
    }
    for command in ["bind in.FBX -o bound.glb", "inspect in.FBX", "preview in.FBX -o a.png --size 64", "check in.FBX"] {
        assert_eq!(folder.run(command).stderr.matches("1 camera").count(), 1, "{command}");
    }
    let report = folder.ok("bind in.FBX -o bound.glb --format json").json();
    assert!(report["warnings"].to_string().contains("1 camera"));
}

#[test]
fn vertices_without_weights_follow_the_root_with_a_warning() {
    let (glb, warnings) = convert(&arm_weighted_from(-19.9).fbx);
    assert!(warnings.contains("'Arm' has 1 vertex without weights"), "{warnings}");
    assert!(glb.vertices("Arm").iter().all(|vertex| vertex.weights.len() == 1));
}

#[test]
fn a_file_without_a_mesh_gives_its_skeleton_and_takes_to_an_obj() {
    let (mut fbx, [_, fore]) = skeleton();
    let layer = fbx.take("bend", 0.0, 1.0);
    fbx.curve(layer, fore, ["Lcl Rotation", "d|Y"], &[(0.0, 0.0), (1.0, 90.0)]);
    let folder = Folder::with("rig.fbx", fbx.binary());
    folder.write("Arm.obj", capsule().obj());
    folder.ok("bind Arm.obj --scale 0.01 --skeleton rig.fbx -o out.glb");
    let glb = folder.glb("out.glb");
    assert_eq!(glb.json["animations"][0]["name"], "bend");
    assert!(glb.vertices("Arm").iter().all(|vertex| vertex.position.y > 0.5 || vertex.weight("upper") > 0.9));
    assert!(glb.vertices("Arm").iter().all(|vertex| vertex.position.y < 1.5 || vertex.weight("upper") < 0.1));
}

#[test]
fn a_cut_off_file_is_refused_and_so_is_fbx_under_another_name() {
    let (folder, fbx) = (Folder::new(), arm().fbx);
    let (binary, text) = (fbx.binary(), fbx.text().into_bytes());
    for bytes in
        [&binary[..binary.len() / 2], &binary[..binary.len() - 40], &text[..text.len() / 2], &text[..text.len() - 40]]
    {
        folder.write("cut.fbx", bytes);
        folder.fails("convert cut.fbx -o out.glb", &["cut.fbx", "truncated"]);
    }
    for name in ["hero.glb", "hero.obj"] {
        folder.write(name, &binary);
        folder.fails(&format!("convert {name} -o out.glb"), &[name, "this is an FBX file", ".fbx"]);
    }
    assert!(!folder.path("out.glb").exists());
}

#[test]
fn damaged_bytes_give_an_error_or_a_file_that_opens() {
    let Arm { mut fbx, fore, .. } = arm();
    let layer = fbx.take("bend", 0.0, 1.0);
    fbx.curve(layer, fore, ["Lcl Rotation", "d|Y"], &[(0.0, 0.0), (1.0, 90.0)]);
    crate::support::assert_survives_damage("in.fbx", &fbx.binary());
}
