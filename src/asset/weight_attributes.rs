//! `JOINTS_n` and `WEIGHTS_n`: reading them into [`Weights`] and encoding [`Weights`] as them.

use std::collections::HashMap;
use std::ops::Range;

use bytes::Bytes;
use gltf::json::accessor::{ComponentType, Type};
use rayon::prelude::*;

use super::accessor::Shape;
use super::{Asset, Geometry, Instance, json};
use crate::error::Checked;
use crate::weights::{Influence, Weights, normalize, sort_heaviest_first, total};

/// Draco rounds each weight on its own, so sums that were one come back off by up to this.
const DRACO_ERROR: f64 = 0.01;

/// How weights are stored in the file. Each format sums to exactly one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum WeightFormat {
    /// 32-bit floats.
    F32,
    /// Normalized 16-bit integers.
    U16,
    /// Normalized 8-bit integers.
    U8,
}

impl WeightFormat {
    /// The integer that stands for a weight of one.
    pub(crate) fn steps(self) -> Option<f64> {
        match self {
            Self::F32 => None,
            Self::U16 => Some(65535.0),
            Self::U8 => Some(255.0),
        }
    }

    fn component(self) -> ComponentType {
        match self {
            Self::F32 => ComponentType::F32,
            Self::U16 => ComponentType::U16,
            Self::U8 => ComponentType::U8,
        }
    }
}

/// The weights in a file, by the rig's joints.
pub struct StoredWeights {
    /// Vertices of unskinned meshes have none.
    pub weights: Weights,
    /// Vertices with a negative or non-finite weight, or one on a joint that the skin lacks or that
    /// the vertex lists twice. Their rows hold what is usable.
    pub invalid: Vec<u32>,
}

/// One attribute's new content.
#[derive(Clone, PartialEq)]
pub(super) struct Attribute {
    pub name: String,
    pub shape: Shape,
    pub bytes: Bytes,
}

impl Asset {
    /// Whether the node is skinned and its mesh has weights.
    pub(crate) fn has_weights(&self, instance: &Instance) -> bool {
        instance.skin.is_some() && self.first_attribute(instance.mesh, "WEIGHTS_0").is_some()
    }

    /// The finest format among the mesh's weights, or floats if it has none.
    pub(crate) fn weight_format(&self, mesh: usize) -> WeightFormat {
        let primitives = json::list(&self.json["meshes"][mesh], "primitives").iter();
        let format = |accessor: usize| match self.accessor_shape(accessor, "").map(|shape| shape.component) {
            Ok(ComponentType::U8) => WeightFormat::U8,
            Ok(ComponentType::U16) => WeightFormat::U16,
            _ => WeightFormat::F32,
        };
        let formats: Vec<_> =
            primitives.filter_map(|primitive| json::index(&primitive["attributes"]["WEIGHTS_0"])).map(format).collect();
        let mut finest_first = [WeightFormat::F32, WeightFormat::U16, WeightFormat::U8].into_iter();
        finest_first.find(|format| formats.contains(format)).unwrap_or(WeightFormat::F32)
    }

    /// How many joints the mesh's attributes hold for each vertex.
    pub(crate) fn influence_room(&self, mesh: usize) -> usize {
        4 * (1..).take_while(|set| self.first_attribute(mesh, &format!("WEIGHTS_{set}")).is_some()).count() + 4
    }

    pub(super) fn first_attribute(&self, mesh: usize, name: &str) -> Option<ComponentType> {
        let accessor = json::list(&self.json["meshes"][mesh], "primitives")
            .iter()
            .find_map(|primitive| json::index(&primitive["attributes"][name]))?;
        Some(self.accessor_shape(accessor, "").map_or(ComponentType::F32, |shape| shape.component))
    }

    /// Reads the weights of the submeshes that are `wanted`; the other vertices get none.
    pub(crate) fn read_weights(
        &self,
        joint_nodes: &[usize],
        geometry: &Geometry,
        wanted: impl Fn(usize) -> bool,
    ) -> Checked<StoredWeights> {
        let joint_of_node: HashMap<usize, u32> = joint_nodes.iter().copied().zip(0..).collect();
        let mut stored = StoredWeights { weights: Weights::default(), invalid: Vec::new() };
        let mut row: Vec<Influence> = Vec::new();
        for (submesh, instance) in geometry.instances.iter().enumerate() {
            let skin = instance.skin.filter(|_| wanted(submesh));
            let joint_of_slot: Vec<u32> = skin
                .map_or(Ok(Vec::new()), |skin| self.skin_joints(skin))?
                .iter()
                .map(|node| joint_of_node[node])
                .collect();
            for (index, vertices) in geometry.blocks(submesh) {
                let sets = if skin.is_some() {
                    self.influence_sets(instance.mesh, index, vertices.len())?
                } else {
                    Vec::new()
                };
                let is_lossy = !sets.is_empty() && self.primitive(instance.mesh, index)?.is_compressed();
                for (i, vertex) in vertices.enumerate() {
                    row.clear();
                    let mut valid = true;
                    for (slot, weight) in sets.iter().flat_map(|(slots, weights)| slots[i].into_iter().zip(weights[i]))
                    {
                        match joint_of_slot.get(slot as usize) {
                            Some(_) if weight == 0.0 => {}
                            Some(&joint) if weight > 0.0 && weight.is_finite() => {
                                match row.iter_mut().find(|known| known.joint == joint) {
                                    Some(known) => (known.weight, valid) = (known.weight + weight, false),
                                    None => row.push(Influence { joint, weight }),
                                }
                            }
                            _ => valid = false,
                        }
                    }
                    if is_lossy && (2e-7..DRACO_ERROR).contains(&(total(&row) - 1.0).abs()) {
                        normalize(&mut row, 1.0);
                    }
                    stored.weights.push_row(&row);
                    stored.invalid.extend((!valid).then_some(vertex as u32));
                }
            }
        }
        Ok(stored)
    }

    fn influence_sets(&self, mesh: usize, index: usize, count: usize) -> Checked<Vec<InfluenceSet>> {
        let primitive = self.primitive(mesh, index)?;
        let mut sets = Vec::new();
        while let (Some(slots), Some(weights)) = (
            primitive.vertex_attribute(&format!("JOINTS_{}", sets.len()), count)?,
            primitive.vertex_attribute(&format!("WEIGHTS_{}", sets.len()), count)?,
        ) {
            sets.push((slots.indices()?, weights.unchecked_vectors()?));
        }
        Ok(sets)
    }
}

type InfluenceSet = (Vec<[u32; 4]>, Vec<[f32; 4]>);

/// How one mesh's weights are to be stored.
pub(super) struct Encoding<'a> {
    pub slot_of_joint: &'a [u32],
    pub wide_joints: bool,
    pub format: WeightFormat,
}

impl Encoding<'_> {
    /// The attributes for some vertices: heaviest first, with joint 0 in the unused slots.
    pub fn encode(&self, weights: &Weights, vertices: Range<usize>) -> Vec<Attribute> {
        const CHUNK: usize = 4096;
        let sets = weights.widest(vertices.clone()).div_ceil(4).max(1);
        let joints = Shape::new(
            if self.wide_joints { ComponentType::U16 } else { ComponentType::U8 },
            Type::Vec4,
            vertices.len(),
        );
        let amounts =
            Shape { component: self.format.component(), normalized: self.format != WeightFormat::F32, ..joints };
        let (joint_size, amount_size) = (joints.element_bytes(), amounts.element_bytes());
        let mut attributes = Vec::new();
        for set in 0..sets {
            let mut joint_bytes = vec![0; vertices.len() * joint_size];
            let mut amount_bytes = vec![0; vertices.len() * amount_size];
            let chunks =
                joint_bytes.par_chunks_mut(CHUNK * joint_size).zip(amount_bytes.par_chunks_mut(CHUNK * amount_size));
            chunks.enumerate().for_each(|(chunk, (joint_bytes, amount_bytes))| {
                let mut row = Vec::new();
                for (i, (joints, amounts)) in
                    joint_bytes.chunks_mut(joint_size).zip(amount_bytes.chunks_mut(amount_size)).enumerate()
                {
                    weights.row(vertices.start + chunk * CHUNK + i).clone_into(&mut row);
                    self.store(&mut row, set, joints, amounts);
                }
            });
            attributes.push(Attribute { name: format!("JOINTS_{set}"), shape: joints, bytes: joint_bytes.into() });
            attributes.push(Attribute { name: format!("WEIGHTS_{set}"), shape: amounts, bytes: amount_bytes.into() });
        }
        attributes
    }

    fn store(&self, row: &mut Vec<Influence>, set: usize, joints: &mut [u8], amounts: &mut [u8]) {
        if let Some(steps) = self.format.steps() {
            quantize(row, steps);
        }
        sort_heaviest_first(row);
        for (k, influence) in row.iter().skip(4 * set).take(4).enumerate() {
            let slot = self.slot_of_joint[influence.joint as usize];
            if self.wide_joints {
                joints[2 * k..][..2].copy_from_slice(&(slot as u16).to_le_bytes());
            } else {
                joints[k] = slot as u8;
            }
            match self.format {
                WeightFormat::F32 => amounts[4 * k..][..4].copy_from_slice(&influence.weight.to_le_bytes()),
                WeightFormat::U16 => amounts[2 * k..][..2].copy_from_slice(&(influence.weight as u16).to_le_bytes()),
                WeightFormat::U8 => amounts[k] = influence.weight as u8,
            }
        }
    }
}

/// Turns weights into whole steps with the same total. Those that rounding moved most absorb the
/// difference, so a weight that was already whole stays as it is.
fn quantize(row: &mut Vec<Influence>, steps: f64) {
    let total: f64 = row.iter().map(|influence| f64::from(influence.weight) * steps).sum();
    row.iter_mut().for_each(|influence| influence.weight = (f64::from(influence.weight) * steps) as f32);
    let missing = total.round() - row.iter().map(|influence| f64::from(influence.weight.round())).sum::<f64>();
    let direction = missing.signum() as f32;
    if missing != 0.0 {
        let slack = |influence: &Influence| (influence.weight - influence.weight.round()) * direction;
        row.sort_by(|a, b| slack(b).total_cmp(&slack(a)));
    }
    for (k, influence) in row.iter_mut().enumerate() {
        influence.weight = influence.weight.round() + if (k as f64) < missing.abs() { direction } else { 0.0 };
    }
    row.retain(|influence| influence.weight > 0.0);
}
