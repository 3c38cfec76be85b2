//! Meshes in their own space, as a GPU draws them.

use std::ops::Range;

use rayon::prelude::*;

use super::data::Data;
use crate::math::{Aabb, to_f64};
use crate::model::appearance::Shading;
use crate::model::scene::MeshHeader;
use crate::model::weights::{Influence, WeightFormat, Weights, sort_heaviest_first};

#[derive(Clone, Default)]
pub struct StoredMesh {
    /// The number in the source file of the mesh that it is, or is a copy of.
    pub origin: Option<usize>,
    pub header: MeshHeader,
    pub primitives: Vec<Primitive>,
    pub morphs: Vec<MorphHeader>,
}

/// What all of a mesh's primitives share of one morph target.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MorphHeader {
    /// Its number among the targets of the source file's mesh, if it is from there.
    pub origin: Option<usize>,
    pub name: Option<String>,
    /// In the stored pose.
    pub weight: f64,
}

/// The faces of one material. Each list is empty, or has an entry for every vertex.
#[derive(Clone, Default)]
pub struct Primitive {
    /// The first primitive of the mesh that has the same vertices; its own place if none before it does.
    pub block: usize,
    /// As the file declares it, which need not be true.
    pub vertex_count: usize,
    pub material: Option<usize>,
    pub positions: Data<Vec<[f32; 3]>>,
    pub faces: Data<Faces>,
    /// Equal for vertices that differ in nothing but their position and weights.
    pub looks: Data<Vec<u32>>,
    pub normals: Data<Vec<[f32; 3]>>,
    /// The fourth number is the sign of the bitangent.
    pub tangents: Data<Vec<[f32; 4]>>,
    /// With the origin at an image's top left.
    pub uv_sets: Vec<Data<Vec<[f32; 2]>>>,
    /// Linear RGBA.
    pub colours: Data<Vec<[f32; 4]>>,
    pub influences: Data<Influences>,
    /// One for each of the mesh's morph targets, or fewer in a faulty file.
    pub morphs: Vec<MorphDeltas>,
    /// For each vertex added since it was read, the one that gives it the attributes that only its file knows.
    pub copied_vertices: Vec<u32>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Faces {
    pub triangles: Vec<[u32; 3]>,
    /// The vertices that points and lines use.
    pub points_and_lines: Vec<u32>,
}

/// What one morph target adds to a primitive's attributes at a weight of one.
#[derive(Clone, Default)]
pub struct MorphDeltas {
    pub positions: Option<Data<Deltas>>,
    pub normals: Option<Data<Deltas>>,
    pub tangents: Option<Data<Deltas>>,
}

/// Some vertices in order, each with what is added to it.
pub type Deltas = Vec<(u32, [f32; 3])>;

/// Weights as files and GPUs hold them: in sets of four for each vertex, with zeros in the unused places.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Influences {
    pub sets: Vec<InfluenceSet>,
    /// Whether compression has rounded each weight on its own, so that the sums are a little off.
    pub is_lossy: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InfluenceSet {
    /// Places among the joints of the skin that the mesh is used with.
    pub slots: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
}

impl StoredMesh {
    /// A mesh that no file has yet.
    pub fn new(name: &str, primitives: Vec<Primitive>, morphs: Vec<MorphHeader>) -> Self {
        let header = MeshHeader { name: Some(name.to_owned()), influence_room: 4, ..MeshHeader::default() };
        let mut mesh = Self { origin: None, header, primitives, morphs };
        mesh.measure();
        mesh
    }

    /// Brings the header's boxes up to date with new positions.
    pub fn measure(&mut self) {
        let around = |positions: &[[f32; 3]]| {
            let mut bounds = Aabb::EMPTY;
            positions.iter().for_each(|&position| bounds.include(&to_f64(position)));
            bounds
        };
        let read = self.primitives.iter().filter_map(|primitive| primitive.positions.get().ok());
        self.header.boxes =
            read.filter(|positions| !positions.is_empty()).map(|positions| around(&positions)).collect();
        self.header.is_quantized = false;
    }

    /// Gives each primitive its weights, which are multiples of the steps of `format`.
    pub fn set_influences(&mut self, influences: Vec<Data<Influences>>, format: WeightFormat) {
        let sets = influences.iter().filter_map(|own| Some(own.get().ok()?.sets.len())).max().unwrap_or(0);
        self.header.weight_format = (sets > 0).then_some(format);
        self.header.influence_room = 4 * sets.max(1);
        self.primitives.iter_mut().zip(influences).for_each(|(primitive, own)| primitive.influences = own);
    }

    pub fn remove_influences(&mut self) {
        self.set_influences(vec![Data::default(); self.primitives.len()], WeightFormat::F32);
    }

    /// The names of its morph targets. One without a name goes by its number.
    pub fn morph_names(&self) -> Vec<String> {
        let name = |(index, morph): (usize, &MorphHeader)| morph.name.clone().unwrap_or_else(|| index.to_string());
        self.morphs.iter().enumerate().map(name).collect()
    }
}

impl Primitive {
    /// One that no file has yet, at the place `block` in its mesh.
    pub fn new(block: usize, positions: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>, shading: Shading) -> Self {
        let mut looks = vec![0; positions.len()];
        mix_attribute(&mut looks, &shading.normals);
        mix_attribute(&mut looks, &shading.tangents);
        mix_attribute(&mut looks, &shading.colours);
        shading.uv_sets.iter().for_each(|uvs| mix_attribute(&mut looks, uvs));
        Self {
            block,
            vertex_count: positions.len(),
            positions: Data::new(positions),
            faces: Data::new(Faces { triangles, points_and_lines: Vec::new() }),
            looks: Data::new(looks),
            normals: Data::new(shading.normals),
            tangents: Data::new(shading.tangents),
            uv_sets: shading.uv_sets.into_iter().map(Data::new).collect(),
            colours: Data::new(shading.colours),
            ..Self::default()
        }
    }
}

fn mix_attribute<const N: usize>(looks: &mut [u32], values: &[[f32; N]]) {
    for (look, value) in looks.iter_mut().zip(values) {
        *look = value.iter().fold(*look, |look, number| mix_look(look, number.to_bits()));
    }
}

/// One step of the hash in [`Primitive::looks`].
#[inline]
pub fn mix_look(look: u32, word: u32) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let mixed = (u64::from(look) << 32 | u64::from(word)).wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
    ((mixed ^ mixed >> 29).wrapping_mul(GOLDEN_RATIO) >> 32) as u32
}

impl Influences {
    /// The rows of some vertices, heaviest first, and rounded as `format` will round them.
    pub fn pack(weights: &Weights, vertices: Range<usize>, slot_of_joint: &[u16], format: WeightFormat) -> Self {
        /// So many vertices are worth a thread.
        const CHUNK: usize = 4096;
        let set = |set: usize| {
            let mut packed =
                InfluenceSet { slots: vec![[0; 4]; vertices.len()], weights: vec![[0.0; 4]; vertices.len()] };
            let places = packed.slots.par_iter_mut().zip(&mut packed.weights).zip(vertices.clone());
            places.with_min_len(CHUNK).for_each_init(Vec::new, |row, ((slots, amounts), vertex)| {
                weights.row(vertex).clone_into(row);
                format.steps().into_iter().for_each(|steps| quantize(row, steps));
                sort_heaviest_first(row);
                for (place, influence) in row.iter().skip(4 * set).take(4).enumerate() {
                    (slots[place], amounts[place]) = (slot_of_joint[influence.joint], influence.weight);
                }
            });
            packed
        };
        Self { sets: (0..weights.widest(vertices.clone()).div_ceil(4).max(1)).map(set).collect(), is_lossy: false }
    }
}

/// Rounds weights to whole steps with the same total. Those that rounding moved most absorb the difference, so a
/// weight that was already whole stays as it is.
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
        let whole = influence.weight.round() + if (k as f64) < missing.abs() { direction } else { 0.0 };
        influence.weight = whole.min(steps as f32) / steps as f32;
    }
    row.retain(|influence| influence.weight > 0.0);
}
