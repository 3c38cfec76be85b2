//! Shared by the tests: a reader that is independent of autorig's, a folder to run the program in, and
//! a few stock models.

mod folder;
mod imports;
mod painting;
mod playing;
mod reader;

use std::sync::LazyLock;

use autorig::{Asset, BindOptions, ReadOptions, Report};
pub use folder::Folder;
pub use imports::assert_survives_damage;
pub use painting::{chain_rig, elbow, painted};
pub use reader::{Glb, Vertex, largest_step, mean_distance};

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};

pub const BARE: &[u8] = include_bytes!("../../../fixtures/bare.glb");
pub static BODY: LazyLock<Shape> = LazyLock::new(|| mannequin::body(1.0));

pub fn asset(bytes: &[u8]) -> Asset {
    Asset::from_reader("test.glb", bytes, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

pub fn written(asset: &Asset) -> Glb {
    let mut bytes = Vec::new();
    asset.write_glb(&mut bytes).unwrap();
    Glb::parse(bytes)
}

pub fn options(set: impl FnOnce(&mut BindOptions)) -> BindOptions {
    let mut options = BindOptions::default();
    set(&mut options);
    options
}

/// Binds, and checks what every output must satisfy.
pub fn bind_bytes(bytes: &[u8], options: &BindOptions) -> (Glb, Report) {
    let (bound, report) = autorig::bind(asset(bytes), options).unwrap_or_else(|error| panic!("{error}"));
    let glb = written(&bound);
    glb.assert_valid_skins();
    (glb, report)
}

pub fn bind(model: &Model) -> Glb {
    bind_with(model, |_| {})
}

pub fn bind_with(model: &Model, set: impl FnOnce(&mut BindOptions)) -> Glb {
    bind_bytes(&model.glb(), &options(set)).0
}

pub fn inspect(model: &Model) -> Report {
    autorig::inspect(&asset(&model.glb()), &BindOptions::default()).unwrap()
}

pub fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// Two bones up the Y axis, `upper` from 0 to 1 and `fore` from 1 to 2, with a skin and no mesh.
pub fn arm_rig() -> Model {
    let mut model = Model::default();
    model.chain(&["upper", "fore"], "", &[v(0.0, 0.0, 0.0), v(0.0, 1.0, 0.0), v(0.0, 2.0, 0.0)]);
    model.skin();
    model
}

pub fn arm_shape() -> Shape {
    Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.2)
}

/// The arm's rig in a capsule named `Arm`.
pub fn arm() -> Model {
    let mut model = arm_rig();
    model.mesh("Arm", &arm_shape().with_smooth_normals());
    model
}

/// The mannequin's skeleton and body, with more meshes.
pub fn figure(meshes: &[(&str, &Shape)]) -> Model {
    let mut model = mannequin::skeleton();
    model.skin();
    model.mesh("Body", &BODY);
    for (name, shape) in meshes {
        model.mesh(name, shape);
    }
    model
}

/// The name, parent, head and tail of each of the mannequin's joints, to build a variant from.
pub fn mannequin_joints() -> Vec<(String, String, Vec3, Vec3)> {
    let model = mannequin::skeleton();
    let nodes = model.json["nodes"].as_array().unwrap();
    let name = |node: &serde_json::Value| node["name"].as_str().unwrap().to_owned();
    let parent = |node: usize| {
        nodes.iter().find(|other| other["children"].as_array().is_some_and(|all| all.contains(&node.into())))
    };
    let joints = model.joints.iter().map(|(node, place)| {
        let head = place.translation.vector;
        (name(&nodes[*node]), parent(*node).map(name).unwrap_or_default(), head, head + place * Vec3::y())
    });
    joints.collect()
}
