//! Puts a body from another file under a garment.

use crate::anatomy::matching::match_by_name;
use crate::model::{CharacterView, Submesh};

/// Adds the body's meshes as one more submesh, which the garment's first skin moves.
pub fn add_backdrop(garment: &mut CharacterView, body: &CharacterView) {
    let instances = &garment.geometry.instances;
    let Some(host) = instances.iter().find(|instance| instance.has_weights()).or(instances.first()).cloned() else {
        return;
    };
    let counterparts = match_by_name(&body.skeleton, &garment.skeleton);
    let rows = body.weights.reassigned(|joint| counterparts[joint].joint().unwrap_or_default());
    (0..rows.len())
        .for_each(|vertex| garment.weights.push_row(if host.has_weights() { rows.row(vertex) } else { &[] }));

    let (mesh, theirs) = (&mut garment.geometry.mesh, &body.geometry.mesh);
    let (vertex, triangle) = (mesh.positions.len(), mesh.triangles.len());
    mesh.positions.extend(&theirs.positions);
    mesh.looks.extend(&theirs.looks);
    mesh.triangles.extend(theirs.triangles.iter().map(|corners| corners.map(|corner| corner + vertex as u32)));
    mesh.submeshes.push(Submesh { vertices: vertex..mesh.positions.len(), triangles: triangle..mesh.triangles.len() });
    garment.geometry.primitives.push(Vec::new());
    garment.geometry.instances.push(host);
    garment.morphs.push(Vec::new());
}
