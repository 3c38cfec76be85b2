//! Applies a mirrored or non-uniform transform to a mesh's vertices, in new accessors.

use std::collections::HashMap;

use nalgebra::Matrix3;

use super::buffers::VERTEX_TARGET;
use super::codecs::draco;
use super::primitive::{Primitive, TRIANGLES, is_skin_attribute};
use super::{Asset, json};
use crate::error::Checked;
use crate::geometry::{Mat4, Vec3, apply, is_mirrored, linear_part, normal_matrix, to_f32, to_f64};

pub fn transform_mesh(asset: &mut Asset, mesh: usize, matrix: &Mat4) -> Checked<()> {
    let source = asset.clone();
    let mut baker = Baker { asset, matrix, made: HashMap::new() };
    for index in 0..source.primitive_count(mesh) {
        let baked = baker.primitive(&source.primitive(mesh, index)?)?;
        baker.asset.json["meshes"][mesh]["primitives"][index] = baked;
    }
    Ok(())
}

struct Baker<'a> {
    asset: &'a mut Asset,
    matrix: &'a Mat4,
    /// New accessors by the attribute's name and old accessor, so that primitives go on sharing them.
    made: HashMap<(&'static str, usize), usize>,
}

impl Baker<'_> {
    fn primitive(&mut self, primitive: &Primitive) -> Checked<serde_json::Value> {
        let mut baked = primitive.json.clone();
        let Some(positions) = primitive.attribute("POSITION")? else { return Ok(baked) };
        let count = positions.len();
        if primitive.is_compressed() {
            self.made.clear();
            self.decompress(primitive, &mut baked)?;
        }
        let (linear, mirrored) = (linear_part(self.matrix), is_mirrored(self.matrix));

        let placed: Vec<[f32; 3]> =
            positions.vectors()?.into_iter().map(|p| to_f32(&apply(self.matrix, &to_f64(p)))).collect();
        baked["attributes"]["POSITION"] = self.store("POSITION", primitive.accessor_of("POSITION"), &placed).into();
        self.morph_targets(primitive, &mut baked, "POSITION", &linear, &vec![1.0; count])?;

        if let Some(normals) = primitive.vertex_attribute("NORMAL", count)? {
            let turn = normal_matrix(self.matrix);
            let (normals, scales): (Vec<_>, Vec<_>) =
                normals.unchecked_vectors()?.into_iter().map(|n| unit(turn * to_f64(n))).unzip();
            baked["attributes"]["NORMAL"] = self.store("NORMAL", primitive.accessor_of("NORMAL"), &normals).into();
            self.morph_targets(primitive, &mut baked, "NORMAL", &turn, &scales)?;
        }
        if let Some(tangents) = primitive.vertex_attribute("TANGENT", count)? {
            let turned = |[x, y, z, side]: [f32; 4]| {
                let ([x, y, z], scale) = unit(linear * to_f64([x, y, z]));
                ([x, y, z, if (side < 0.0) == mirrored { 1.0 } else { -1.0 }], scale)
            };
            let (tangents, scales): (Vec<_>, Vec<_>) = tangents.unchecked_vectors()?.into_iter().map(turned).unzip();
            baked["attributes"]["TANGENT"] = self.store("TANGENT", primitive.accessor_of("TANGENT"), &tangents).into();
            self.morph_targets(primitive, &mut baked, "TANGENT", &linear, &scales)?;
        }

        let triangles = if mirrored || primitive.is_compressed() { primitive.triangles(count)? } else { Vec::new() };
        if !triangles.is_empty() {
            let corners: Vec<u32> =
                triangles.into_iter().flat_map(|[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }).collect();
            baked["indices"] = self.asset.push_indices(&corners).into();
            if let Some(mode) = baked.get_mut("mode") {
                *mode = TRIANGLES.into();
            }
        }
        Ok(baked)
    }

    /// Draco keeps faces and attributes in one stream, so changing one means storing all of them plainly.
    fn decompress(&mut self, primitive: &Primitive, baked: &mut serde_json::Value) -> Checked<()> {
        let is_kept = |name: &&str| !is_skin_attribute(name) && !["POSITION", "NORMAL", "TANGENT"].contains(name);
        for name in primitive.attribute_names().filter(is_kept) {
            if let Some(elements) = primitive.attribute(name)? {
                let bytes = elements.raw().flatten().copied().collect();
                baked["attributes"][name] = self.asset.push_accessor(elements.shape, bytes, Some(VERTEX_TARGET)).into();
            }
        }
        json::remove_extension(baked, draco::NAME);
        Ok(())
    }

    /// Displacements turn like their attribute, and shrink by what made that a unit vector.
    fn morph_targets(
        &mut self,
        primitive: &Primitive,
        baked: &mut serde_json::Value,
        name: &str,
        turn: &Matrix3<f64>,
        scales: &[f64],
    ) -> Checked<()> {
        for target in 0..primitive.morph_target_count() {
            if let Some(deltas) = primitive.morph_attribute(target, name, scales.len())? {
                let turned: Vec<[f32; 3]> = deltas
                    .into_iter()
                    .zip(scales)
                    .map(|(delta, scale)| to_f32(&(turn * to_f64(delta) * *scale)))
                    .collect();
                baked["targets"][target][name] = self.asset.push_bounded_floats(&turned, Some(VERTEX_TARGET)).into();
            }
        }
        Ok(())
    }

    fn store<const N: usize>(&mut self, name: &'static str, old: Option<usize>, values: &[[f32; N]]) -> usize {
        *self.made.entry((name, old.unwrap_or_default())).or_insert_with(|| match name {
            "POSITION" => self.asset.push_bounded_floats(values, Some(VERTEX_TARGET)),
            _ => self.asset.push_floats(values, Some(VERTEX_TARGET)),
        })
    }
}

/// The direction, and the factor that made it a unit vector.
fn unit(vector: Vec3) -> ([f32; 3], f64) {
    let length = vector.norm();
    if length.is_normal() { (to_f32(&(vector / length)), 1.0 / length) } else { ([0.0, 1.0, 0.0], 0.0) }
}
