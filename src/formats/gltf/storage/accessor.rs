//! The one checked reader of accessors: every component type, strided, sparse or normalized.

use gltf::json::accessor::{Accessor, ComponentType, Type};
use gltf::json::validation::Checked::Valid;

use super::buffers::{INDEX_TARGET, VERTEX_TARGET};
use super::document::Document;
use super::elements::{Elements, Shape};
use super::json;
use super::json::damaged;
use crate::support::error::Checked;
use crate::support::limits;

impl Document {
    fn parse_accessor(&self, index: usize, referrer: &str) -> Checked<(Accessor, Shape, String)> {
        const KEYS: &[&str] = &["bufferView", "byteOffset", "componentType", "count", "type", "normalized", "sparse"];
        let place = format!("accessors[{index}]");
        let object = json::item(&self.json, "accessors", index, referrer)?;
        self.refuse_unknown_required(object, &place)?;
        let accessor: Accessor = json::typed(object, KEYS, &place)?;
        let (Valid(component), Valid(kind)) = (accessor.component_type, accessor.type_) else {
            return Err(damaged(place, "its type or componentType is not one that glTF has"));
        };
        let count = limits::check(&place, "elements", accessor.count.0, 3 * limits::TRIANGLES)?;
        let shape = Shape { component: component.0, kind, normalized: accessor.normalized, count };
        limits::check(&place, "bytes", count as u64 * shape.element_bytes() as u64, limits::DECODED_BYTES)?;
        Ok((accessor, shape, place))
    }

    pub(crate) fn accessor_shape(&self, index: usize, referrer: &str) -> Checked<Shape> {
        Ok(self.parse_accessor(index, referrer)?.1)
    }

    pub(crate) fn accessor(&self, index: usize, referrer: &str) -> Checked<Elements> {
        let (accessor, shape, place) = self.parse_accessor(index, referrer)?;
        let dense = match accessor.buffer_view {
            Some(view) => {
                self.elements_in(view.value(), accessor.byte_offset.map_or(0, |offset| offset.0), shape, &place)?
            }
            None => Elements::packed(shape, vec![0; shape.count * shape.element_bytes()], place.clone()),
        };
        let Some(sparse) = accessor.sparse else { return Ok(dense) };

        let sparse_place = format!("{place}.sparse");
        let (Valid(component), true) = (sparse.indices.component_type, sparse.count.0 <= shape.count as u64) else {
            return Err(damaged(sparse_place, "its count or index type is invalid"));
        };
        let count = sparse.count.0 as usize;
        let rows = self.elements_in(
            sparse.indices.buffer_view.value(),
            sparse.indices.byte_offset.0,
            Shape::new(component.0, Type::Scalar, count),
            &sparse_place,
        )?;
        let values = self.elements_in(
            sparse.values.buffer_view.value(),
            sparse.values.byte_offset.0,
            Shape { count, ..shape },
            &sparse_place,
        )?;
        let mut bytes: Vec<u8> = dense.raw().flatten().copied().collect();
        for ([row], value) in rows.indices()?.into_iter().zip(values.raw()) {
            if row as usize >= shape.count {
                return Err(damaged(sparse_place, format!("index {row} is past its {} elements", shape.count)));
            }
            bytes[row as usize * value.len()..][..value.len()].copy_from_slice(value);
        }
        Ok(Elements::packed(shape, bytes, place))
    }

    fn elements_in(&self, view: usize, offset: u64, shape: Shape, place: &str) -> Checked<Elements> {
        let (bytes, stride) = self.view(view, place)?;
        let size = shape.element_bytes();
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(damaged(
                place,
                format!("its elements take {size} bytes, and the stride of bufferViews[{view}] is {stride}"),
            ));
        }
        let end = u128::from(offset)
            + shape.count.checked_sub(1).map_or(0, |last| last as u128 * stride as u128 + size as u128);
        if end > bytes.len() as u128 {
            return Err(damaged(
                place,
                format!(
                    "its {} elements end at byte {end}, and bufferViews[{view}] holds {}",
                    shape.count,
                    bytes.len()
                ),
            ));
        }
        Ok(Elements { shape, place: place.to_owned(), bytes: bytes.slice(offset as usize..), stride })
    }

    /// Appends an accessor with a view of its own.
    pub(crate) fn push_accessor(&mut self, shape: Shape, bytes: Vec<u8>, target: Option<u32>) -> usize {
        let size = shape.element_bytes();
        // Vertex attributes start on whole words.
        let stride = (target == Some(VERTEX_TARGET) && !size.is_multiple_of(4)).then(|| size.next_multiple_of(4));
        let bytes = match stride {
            Some(stride) => bytes
                .chunks(size)
                .flat_map(|element| element.iter().copied().chain(std::iter::repeat_n(0, stride - size)))
                .collect(),
            None => bytes,
        };
        let view = self.put_view(None, bytes.into(), target, stride);
        json::push(&mut self.json, "accessors", shape.to_json(view))
    }

    pub(crate) fn push_floats<const N: usize>(&mut self, values: &[[f32; N]], target: Option<u32>) -> usize {
        let kind = match N {
            1 => Type::Scalar,
            2 => Type::Vec2,
            3 => Type::Vec3,
            4 => Type::Vec4,
            _ => Type::Mat4,
        };
        let bytes = values.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
        self.push_accessor(Shape::new(ComponentType::F32, kind, values.len()), bytes, target)
    }

    /// Appends floats with their `min` and `max`, as positions and key times must have.
    pub(crate) fn push_bounded_floats<const N: usize>(&mut self, values: &[[f32; N]], target: Option<u32>) -> usize {
        let index = self.push_floats(values, target);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bounds: Vec<f32> =
                (0..N).map(|k| values.iter().map(|value| value[k]).reduce(pick).unwrap_or(0.0)).collect();
            self.json["accessors"][index][key] = bounds.into();
        }
        index
    }

    pub(crate) fn push_indices(&mut self, indices: &[u32]) -> usize {
        // The largest value of a type restarts a primitive, so it cannot be an index.
        let (component, bytes) = if indices.iter().all(|&i| i < u16::MAX.into()) {
            (ComponentType::U16, indices.iter().flat_map(|&i| (i as u16).to_le_bytes()).collect())
        } else {
            (ComponentType::U32, indices.iter().flat_map(|i| i.to_le_bytes()).collect())
        };
        self.push_accessor(Shape::new(component, Type::Scalar, indices.len()), bytes, Some(INDEX_TARGET))
    }
}
