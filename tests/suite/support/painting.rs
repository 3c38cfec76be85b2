//! Models with weights that a test chooses.

use crate::generator::Vec3;
use crate::generator::model::{Model, VERTICES};
use crate::generator::shape::Shape;

/// Adds a mesh that is skinned to skin 0. `paint` gives each vertex's slots and weights.
pub fn painted(mut model: Model, name: &str, shape: &Shape, paint: impl Fn(usize, Vec3) -> Vec<(u16, f32)>) -> Model {
    let rows: Vec<_> = shape.positions.iter().enumerate().map(|(vertex, &position)| paint(vertex, position)).collect();
    let mut primitive = model.primitive(shape);
    for set in 0..rows.iter().map(Vec::len).max().unwrap().div_ceil(4) {
        let slots = rows.iter().map(|row| [0, 1, 2, 3].map(|k| row.get(4 * set + k).copied().unwrap_or((0, 0.0))));
        let joints: Vec<u8> = slots.clone().flatten().flat_map(|slot| slot.0.to_le_bytes()).collect();
        primitive["attributes"][format!("JOINTS_{set}")] =
            model.accessor(&joints, 5123, "VEC4", rows.len(), VERTICES).into();
        primitive["attributes"][format!("WEIGHTS_{set}")] =
            model.floats(&slots.map(|row| row.map(|slot| slot.1)).collect::<Vec<_>>(), VERTICES).into();
    }
    let node = model.mesh_of(name, vec![primitive], None);
    model.json["nodes"][node]["skin"] = 0.into();
    model
}

/// For the arm's rig: an even blend from `upper` at y = 0.5 to `fore` at y = 1.5.
pub fn elbow(position: Vec3) -> Vec<(u16, f32)> {
    let fore = (position.y as f32 - 0.5).clamp(0.0, 1.0);
    [(0, 1.0 - fore), (1, fore)].into_iter().filter(|slot| slot.1 > 0.0).collect()
}

/// Bones `j0`, `j1` and so on, that share the arm's length, with a skin.
pub fn chain_rig(joints: usize) -> Model {
    let mut model = Model::default();
    let points: Vec<Vec3> = (0..=joints).map(|joint| Vec3::y() * 2.0 * joint as f64 / joints as f64).collect();
    model.chain(&(0..joints).map(|joint| format!("j{joint}")).collect::<Vec<_>>(), "", &points);
    model.skin();
    model
}
