//! Morph targets as blend shapes.

use super::container::Record;
use super::meshes::ControlPoints;
use super::objects::{Id, Objects, Properties, UNITS};
use crate::model::{CharacterView, MorphTarget};

/// FBX gives a shape's weight in percent.
pub const FULL_WEIGHT: f64 = 100.0;

/// Returns the channel of each of the submesh's morph targets, which curves drive.
pub fn add_shapes(
    objects: &mut Objects,
    geometry: Id,
    character: &CharacterView,
    submesh: usize,
    points: &ControlPoints,
) -> Vec<Id> {
    let (morphs, first) = (&character.morphs[submesh], character.geometry.mesh.submeshes[submesh].vertices.start);
    if morphs.is_empty() {
        return Vec::new();
    }
    let name = &character.geometry.instances[submesh].name;
    let deformer =
        objects.add_to(geometry, ["Deformer", "Deformer", "BlendShape"], name, vec![Record::leaf("Version", 100)]);
    let add = |morph: &MorphTarget| {
        let content = vec![
            Record::leaf("Version", 100),
            Properties::default().number("DeformPercent", morph.weight * FULL_WEIGHT).record(),
            Record::leaf("DeformPercent", morph.weight * FULL_WEIGHT),
            Record::leaf("FullWeights", vec![FULL_WEIGHT]),
        ];
        let channel = objects.add_to(deformer, ["Deformer", "SubDeformer", "BlendShapeChannel"], &morph.name, content);
        let moved = morph
            .offsets
            .iter()
            .map(|(vertex, offset)| (vertex.index(), points.point_of[vertex.index() - first], offset));
        let moved = moved.filter(|&(vertex, point, _)| points.vertices[point as usize] == vertex);
        let (mut indices, mut offsets): (Vec<i32>, Vec<[f64; 3]>) =
            moved.map(|(_, point, offset)| (point, <[f64; 3]>::from(offset * UNITS))).unzip();
        // Importers drop a shape without points, and clips then lose their tracks for it.
        if indices.is_empty() {
            (indices, offsets) = (vec![0], vec![[0.0; 3]]);
        }
        let content = vec![
            Record::leaf("Version", 100),
            Record::leaf("Indexes", indices),
            Record::leaf("Vertices", offsets.into_flattened()),
        ];
        objects.add_to(channel, ["Geometry", "Geometry", "Shape"], &morph.name, content);
        channel
    };
    morphs.iter().map(add).collect()
}
