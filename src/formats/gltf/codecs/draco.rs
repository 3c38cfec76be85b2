//! `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use gltf::json::accessor::ComponentType;

use crate::formats::gltf::storage::elements::{Elements, Shape};
use crate::formats::gltf::storage::json::damaged;
use crate::support::error::Checked;
use crate::support::limits;

pub const NAME: &str = "KHR_draco_mesh_compression";

pub struct Decoded(Mesh);

pub fn decode(source: &[u8], place: &str) -> Checked<Decoded> {
    let limits = DecodeLimits::default()
        .with_max_points(limits::VERTICES as u64)
        .with_max_faces(limits::TRIANGLES as u64)
        .with_max_decoded_bytes(limits::DECODED_BYTES as u64);
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(source).with_limits(limits), &mut mesh)
        .map_err(|error| damaged(place, format!("its Draco data is corrupt: {error}")))?;
    limits::check(place, "vertices", mesh.num_points() as u64, limits::VERTICES)?;
    Ok(Decoded(mesh))
}

impl Decoded {
    pub fn vertex_count(&self) -> usize {
        self.0.num_points()
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|corner| corner.0).collect()
    }

    /// The attribute `id`, which its accessor declares to have `shape`. The stream's own count and
    /// component type win, as they do in viewers.
    pub fn attribute(&self, id: u32, shape: Shape, place: String) -> Checked<Elements> {
        let mismatch = |what: &str| damaged(&place, format!("Draco attribute {id} {what}"));
        let attribute = self.0.attribute_by_unique_id(id).ok_or_else(|| mismatch("is missing"))?;
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            _ => return Err(mismatch("has a type that glTF lacks")),
        };
        if usize::from(attribute.num_components()) != shape.width() {
            return Err(mismatch("does not have the accessor's type"));
        }
        let shape = Shape { component, count: self.0.num_points(), ..shape };
        let (size, stride) = (shape.element_bytes(), attribute.byte_stride() as usize);
        let mut bytes = Vec::with_capacity(shape.count * size);
        for point in 0..shape.count as u32 {
            let start = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
            let value = attribute.buffer().data().get(start..start.saturating_add(size));
            bytes.extend_from_slice(value.ok_or_else(|| mismatch("is cut short"))?);
        }
        Ok(Elements::packed(shape, bytes, place))
    }
}
