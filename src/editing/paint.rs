//! Shows colours on a model in any viewer, as vertex colours under a plain material.

use std::collections::BTreeSet;

use crate::model::{Character, Data, Geometry, Material};
use crate::support::error::Checked;

/// `colours` are linear RGB, one for each of the geometry's vertices.
pub fn paint(character: &mut Character, geometry: &Geometry, colours: &[[f32; 3]]) -> Checked<()> {
    let mut all = character.materials.owned()?;
    let material = all.materials.len();
    all.materials.push(Material { roughness: 0.9, ..Material::plain("autorig preview") });
    character.materials = Data::new(all);
    let mut painted = BTreeSet::new();
    for (instance, ranges) in geometry.instances.iter().zip(&geometry.primitives) {
        let mut mesh = instance.mesh;
        if !painted.insert(mesh) {
            character.meshes.push(character.meshes[mesh].clone());
            mesh = character.meshes.len() - 1;
            character.nodes[instance.node].mesh = Some(mesh);
        }
        let primitives = &mut character.meshes[mesh].primitives;
        for (index, vertices) in ranges.iter().enumerate().filter(|(_, vertices)| !vertices.is_empty()) {
            primitives[index].material = Some(material);
            primitives[index].colours = match primitives[index].block {
                block if block < index => primitives[block].colours.clone(),
                _ => Data::new(colours[vertices.clone()].iter().map(|&[r, g, b]| [r, g, b, 1.0]).collect()),
            };
        }
    }
    Ok(())
}
