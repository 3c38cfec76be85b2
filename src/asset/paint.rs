//! Shows colours on a model in any viewer, as vertex colours under a plain material.

use serde_json::json;

use super::buffers::VERTEX_TARGET;
use super::codecs::draco;
use super::{Asset, Geometry, json};

impl Asset {
    /// `colours` are linear RGB, one for each of the geometry's vertices.
    pub(crate) fn paint(&mut self, geometry: &Geometry, colours: &[[f32; 3]]) {
        let material = json!({"name": "autorig preview", "doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}});
        let material = json::push(&mut self.json, "materials", material);
        let mut painted = std::collections::BTreeSet::new();
        for (submesh, instance) in geometry.instances.iter().enumerate() {
            let mut mesh = instance.mesh;
            if !painted.insert(mesh) {
                let copy = self.json["meshes"][mesh].clone();
                mesh = json::push(&mut self.json, "meshes", copy);
                self.json["nodes"][instance.node]["mesh"] = mesh.into();
            }
            let accessors: std::collections::HashMap<_, _> = geometry
                .blocks(submesh)
                .map(|(_, vertices)| (vertices.clone(), self.push_floats(&colours[vertices], Some(VERTEX_TARGET))))
                .collect();
            for (primitive, vertices) in
                json::each_mut(&mut self.json["meshes"][mesh], "primitives").zip(&geometry.primitives[submesh])
            {
                let Some(&accessor) = accessors.get(vertices) else { continue };
                primitive["attributes"]["COLOR_0"] = accessor.into();
                primitive["material"] = material.into();
                json::remove_extension(primitive, "KHR_materials_variants");
                primitive
                    .pointer_mut(&format!("/extensions/{}/attributes", draco::NAME))
                    .map(|compressed| json::remove(compressed, "COLOR_0"));
            }
        }
    }
}
