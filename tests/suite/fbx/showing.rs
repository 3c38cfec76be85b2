//! Which meshes show, where, and with what opacity.

use nalgebra::Matrix4;

use super::{
    Arm, add_skeleton, add_skinned_capsule, arm, assert_near, capsule, convert, convert_in, farthest, skeleton,
};
use crate::generator::fbx::{Fbx, Field, group, leaf, properties, text};
use crate::generator::viewer::png_of;
use crate::generator::{Vec3, v};
use crate::mesh_formats::textures::only_image;
use crate::support::{Folder, Glb};

const HIDDEN: &[(&str, &[f64])] = &[("Visibility", &[0.0])];
const MOVED: &[(&str, &[f64])] = &[("Lcl Translation", &[300.0, 0.0, 0.0])];

fn add_mesh(fbx: &mut Fbx, name: &'static str, parent: i64, values: &[(&str, &[f64])]) -> i64 {
    let node = fbx.node(name, "Mesh", parent, values);
    fbx.geometry(node, &capsule());
    node
}

fn shown(glb: &Glb) -> Vec<&str> {
    let nodes = glb.json["nodes"].as_array().unwrap().iter().filter(|node| node["mesh"].is_u64());
    let mut names: Vec<&str> = nodes.map(|node| node["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn hidden_meshes_are_left_out_by_name_unless_all_are_hidden() {
    let mut fbx = Fbx::default();
    add_mesh(&mut fbx, "Proxy", 0, HIDDEN);
    assert_eq!(shown(&convert(&fbx).0), ["Proxy"]);
    let (group, bone) = (fbx.node("Shapes", "Null", 0, HIDDEN), fbx.node("hand", "LimbNode", 0, HIDDEN));
    add_mesh(&mut fbx, "Smile", group, &[]);
    add_mesh(&mut fbx, "Free", group, &[("Visibility Inheritance", &[0.0])]);
    add_mesh(&mut fbx, "Sword", bone, &[]);
    let layer = fbx.object("CollectionExclusive", "Spare", "DisplayLayer", vec![properties(&[("Show", &[0.0])])]);
    let coat = add_mesh(&mut fbx, "Coat", 0, &[]);
    fbx.connect(coat, layer, "");
    let (glb, warnings) = convert(&fbx);
    assert_eq!(shown(&glb), ["Free", "Sword"]);
    assert!(warnings.contains("hidden meshes are left out: 'Proxy', 'Coat', 'Smile'"), "{warnings}");
}

#[test]
fn only_the_finest_level_of_detail_shows() {
    let mut fbx = Fbx::default();
    let group = fbx.node("Levels", "LodGroup", 0, &[]);
    add_mesh(&mut fbx, "Near", group, HIDDEN);
    let far = fbx.node("Far", "Null", group, &[]);
    add_mesh(&mut fbx, "Blob", far, &[]);
    for name in ["Hat_LOD1", "Hat_LOD0", "Belt_LOD2"] {
        add_mesh(&mut fbx, name, 0, &[]);
    }
    let (glb, warnings) = convert(&fbx);
    assert_eq!(shown(&glb), ["Belt_LOD2", "Hat_LOD0", "Near"]);
    assert!(warnings.contains("levels of detail are left out: 'Hat_LOD1', 'Blob'"), "{warnings}");
}

/// The mesh's point that is farthest along `way` once the elbow has turned by `degrees` toward -Z.
fn posed_tip(mut fbx: Fbx, fore: i64, mesh: &str, degrees: f64, way: Vec3) -> Vec3 {
    let layer = fbx.take("bend", 0.0, 1.0);
    fbx.curve(layer, fore, ["Lcl Rotation", "d|Y"], &[(0.0, 0.0), (1.0, degrees)]);
    let folder = Folder::new();
    convert_in(&folder, &fbx);
    folder.ok("pose out.glb -o posed.glb --animation bend --time 1");
    farthest(&folder.glb("posed.glb"), mesh, way)
}

#[test]
fn a_mesh_that_was_moved_after_binding_stays_moved_in_every_pose() {
    let (mut fbx, bones) = skeleton();
    let turned = [MOVED[0], ("Lcl Rotation", &[0.0, 90.0, 0.0])];
    let mesh = fbx.node("Arm", "Mesh", 0, &turned);
    add_skinned_capsule(&mut fbx, mesh, bones, -999.0);
    assert_near(farthest(&convert(&fbx).0, "Arm", Vec3::y()), v(3.0, 2.2, 0.0));
    assert_near(posed_tip(fbx, bones[1], "Arm", 90.0, -Vec3::x()), v(1.8, 1.0, 0.0));
}

#[test]
fn a_move_counts_only_if_the_bind_pose_agrees_with_the_skin() {
    for (posed, x) in [(Matrix4::identity(), 3.0), (Matrix4::new_rotation(Vec3::x()), 0.0)] {
        let (mut fbx, bones) = skeleton();
        let mesh = fbx.node("Arm", "Mesh", 0, MOVED);
        add_skinned_capsule(&mut fbx, mesh, bones, -999.0);
        let entry = vec![leaf("Node", Field::Integer(mesh)), leaf("Matrix", Field::Numbers(posed.as_slice().to_vec()))];
        fbx.object("Pose", "Bind", "BindPose", vec![leaf("Type", text("BindPose")), group("PoseNode", entry)]);
        assert_near(farthest(&convert(&fbx).0, "Arm", Vec3::y()), v(x, 2.2, 0.0));
    }
}

#[test]
fn one_mesh_of_two_moves_alone() {
    let (mut fbx, bones) = skeleton();
    for (name, values) in [("Arm", &[][..]), ("Sleeve", MOVED)] {
        let mesh = fbx.node(name, "Mesh", 0, values);
        add_skinned_capsule(&mut fbx, mesh, bones, -999.0);
    }
    for (name, x) in [("Arm", 0.0), ("Sleeve", 3.0)] {
        assert_near(posed_tip(fbx.clone(), bones[1], name, 0.0, Vec3::y()), v(x, 2.2, 0.0));
    }
}

#[test]
fn a_mesh_that_was_moved_with_its_skeleton_moves_once() {
    let mut fbx = Fbx::default();
    let group = fbx.node("Hero", "Null", 0, MOVED);
    let (bones, mesh) = (add_skeleton(&mut fbx, group), fbx.node("Arm", "Mesh", group, &[]));
    add_skinned_capsule(&mut fbx, mesh, bones, -999.0);
    assert_near(posed_tip(fbx, bones[1], "Arm", 0.0, Vec3::y()), v(3.0, 2.2, 0.0));
}

#[test]
fn an_embedded_opacity_map_becomes_the_alpha_of_the_colour_texture() {
    let Arm { mut fbx, mesh, .. } = arm();
    let material = fbx.child(mesh, ["Material", "hair", ""], vec![leaf("ShadingModel", text("phong"))]);
    for (slot, colour) in [("DiffuseColor", [255, 0, 0]), ("TransparentColor", [60; 3])] {
        let texture = fbx.object("Texture", "", "", vec![leaf("RelativeFilename", text(slot))]);
        fbx.connect(texture, material, slot);
        fbx.child(texture, ["Video", "", "Clip"], vec![leaf("Content", Field::Raw(png_of(colour)))]);
    }
    let (glb, warnings) = convert(&fbx);
    assert_eq!((only_image(&glb), warnings.as_str()), (vec![[255, 0, 0, 60]], ""));
    assert_eq!(glb.json["materials"][0]["alphaMode"], "BLEND");
}
