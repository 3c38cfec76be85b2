//! Arrays cross as bytes in the machine's order. Those cannot change while the GIL is released, and they tie the wheel
//! to no version of numpy.

use autorig::{Clip, Interpolation, NewMesh, Property, SkinArrays, Track};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use pyo3::pybacked::PyBackedBytes;
use serde_json::json;

/// A name, positions, triangles, and perhaps the joints and the values of weights.
pub type PackedMesh = (String, PyBackedBytes, PyBackedBytes, Option<(PyBackedBytes, PyBackedBytes)>);
/// A node's index and name, a property, an interpolation, times and values.
pub type PackedTrack = (usize, String, &'static str, &'static str, Vec<u8>, Vec<u8>);
pub type PackedClip = (String, f64, Vec<PackedTrack>);

pub fn bytes<T: Pod>(values: &[T]) -> Vec<u8> {
    cast_slice(values).to_vec()
}

pub fn mesh((name, positions, triangles, weights): &PackedMesh) -> NewMesh {
    let pairs = |(joints, values): &(PyBackedBytes, PyBackedBytes)| {
        pod_collect_to_vec::<u8, u32>(joints).into_iter().zip(pod_collect_to_vec::<u8, f32>(values)).collect()
    };
    NewMesh {
        name: name.clone(),
        positions: pod_collect_to_vec::<u8, _>(positions),
        triangles: pod_collect_to_vec::<u8, _>(triangles),
        weights: weights.as_ref().map(pairs),
    }
}

/// What is small as JSON, and then the joints' matrices, positions, triangles, and the joints and values of weights.
pub fn skin(mut skin: SkinArrays) -> (String, [Vec<u8>; 5]) {
    let width = skin.weights.iter().map(Vec::len).max().unwrap_or(0);
    let (mut joints, mut values) = (Vec::new(), Vec::new());
    for row in &mut skin.weights {
        row.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (joint, value) in row.iter().copied().chain(std::iter::repeat((0, 0.0))).take(width) {
            joints.push(joint as i32);
            values.push(value);
        }
    }
    let header = json!({
        "names": Vec::from_iter(skin.joints.iter().map(|joint| &joint.name)),
        "nodes": Vec::from_iter(skin.joints.iter().map(|joint| joint.node)),
        "parents": Vec::from_iter(skin.joints.iter().map(|joint| joint.parent.map_or(-1, |parent| parent as i64))),
        "meshes": Vec::from_iter(skin.meshes.iter().map(|(name, vertices)| (name, vertices.start, vertices.end))),
        "width": width,
    });
    let matrices: Vec<_> = skin.joints.iter().map(|joint| joint.bind_matrix).collect();
    (
        header.to_string(),
        [bytes(&matrices), bytes(&skin.positions), bytes(&skin.triangles), bytes(&joints), bytes(&values)],
    )
}

pub fn clip(asset: &autorig::Asset, clip: &Clip) -> PackedClip {
    let track = |track: &Track| {
        let property = match track.property {
            Property::Translation => "translation",
            Property::Rotation => "rotation",
            Property::Scale => "scale",
            Property::MorphWeights => "weights",
        };
        let interpolation = match track.interpolation {
            Interpolation::Step => "step",
            Interpolation::Linear => "linear",
            Interpolation::CubicSpline => "cubic",
        };
        let name = asset.node_name(track.node).unwrap_or_default().to_owned();
        (track.node.index(), name, property, interpolation, bytes(&track.times), bytes(&track.values))
    };
    (clip.name.clone(), clip.duration(), clip.tracks.iter().map(track).collect())
}
