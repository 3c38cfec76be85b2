//! Characters built in code, for the unit tests of the layers above.

use std::sync::Arc;

use super::geometry::Geometry;
use super::ids::{JointId, NodeId};
use super::layout::Instance;
use super::mesh::Submesh;
use super::scene::{MeshHeader, Node, Scene, Skin};
use super::skeleton::{Joint, Skeleton};
use super::view::CharacterView;
use super::weights::{Influence, WeightFormat, Weights};
use crate::generator::shape::Shape;
use crate::math::{Mat4, Transform, Vec3, invert};

/// `joints` have a name, a parent and a place in the world; each shape is a mesh. `paint` gives a position's row.
pub fn character(
    joints: &[(&str, Option<usize>, Vec3)],
    shapes: &[Shape],
    paint: impl Fn(Vec3) -> Vec<(u32, f32)> + Sync,
) -> CharacterView {
    let node = |name: &str, at: Vec3| Node::new(name.to_owned(), Transform::from_matrix(&Mat4::new_translation(&at)));
    let mut nodes: Vec<Node> = Vec::new();
    for (joint, &(name, parent, at)) in joints.iter().enumerate() {
        nodes.push(node(name, at - parent.map_or(Vec3::zeros(), |parent| joints[parent].2)));
        parent.into_iter().for_each(|parent| nodes[parent].children.push(NodeId::new(joint)));
    }
    nodes.extend((0..shapes.len()).map(|mesh| Node { mesh: Some(mesh), skin: Some(0), ..node("Mesh", Vec3::zeros()) }));
    let mut scene = Scene::new(nodes);
    let header = MeshHeader { weight_format: Some(WeightFormat::F32), influence_room: 4, ..MeshHeader::default() };
    scene.meshes = vec![header; shapes.len()];
    let joint = |(&(name, parent, _), node): (&(&str, Option<usize>, Vec3), NodeId)| Joint {
        name: name.to_owned(),
        parent,
        node,
        rest: scene.nodes[node].transform,
        bind: scene.nodes[node].world,
        tip: None,
        humanoid: None,
        holds_prop: false,
        has_placeholder_bind: false,
        is_constrained: false,
        is_spring: false,
    };
    let skeleton = Skeleton::new(joints.iter().zip(scene.ids()).map(joint).collect());
    let binds: Vec<Mat4> = skeleton.joints.iter().map(|joint| joint.bind).collect();
    scene.skins.push(Skin {
        joints: skeleton.nodes().collect(),
        has_matrices: true,
        inverse_binds: Ok(binds.iter().filter_map(invert).collect()),
        binds: Ok(binds),
    });
    let instances = scene.ids().filter_map(|node| Instance::new(&scene, node)).collect();
    let mut character = CharacterView::new(Arc::new(scene), skeleton, Geometry { instances, ..geometry(shapes) });
    character.weights = Weights::build(character.positions().len(), |vertex, row| {
        let painted = paint(character.positions()[vertex]).into_iter().filter(|entry| entry.1 > 0.0);
        row.extend(painted.map(|(joint, weight)| Influence { joint: JointId(joint), weight }));
    });
    character
}

pub const ARM_JOINTS: [(&str, Option<usize>, Vec3); 2] =
    [("upper", None, Vec3::new(0.0, 0.0, 0.0)), ("fore", Some(0), Vec3::new(0.0, 1.0, 0.0))];

/// A capsule of radius 0.2 around two bones up the Y axis.
pub fn arm_shape() -> Shape {
    Shape::capsule(Vec3::zeros(), Vec3::y() * 2.0, 0.2)
}

/// The arm, with an even blend from `upper` at y = 0.5 to `fore` at y = 1.5.
pub fn arm() -> CharacterView {
    character(&ARM_JOINTS, &[arm_shape()], |position| {
        let fore = (position.y as f32 - 0.5).clamp(0.0, 1.0);
        vec![(0, 1.0 - fore), (1, fore)]
    })
}

fn geometry(shapes: &[Shape]) -> Geometry {
    let Geometry { mut mesh, mut primitives, instances } = Geometry::default();
    for shape in shapes {
        let (vertex, triangle) = (mesh.positions.len(), mesh.triangles.len());
        mesh.positions.extend(&shape.positions);
        mesh.triangles.extend(shape.triangles.iter().map(|corners| corners.map(|corner| corner + vertex as u32)));
        let vertices = vertex..mesh.positions.len();
        primitives.push(Vec::from([vertices.clone()]));
        mesh.submeshes.push(Submesh { vertices, triangles: triangle..mesh.triangles.len() });
    }
    mesh.looks = (0..mesh.positions.len() as u32).collect();
    Geometry { mesh, instances, primitives }
}
