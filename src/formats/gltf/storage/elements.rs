//! What an accessor holds, as numbers of any component type.

use bytes::Bytes;
use gltf::json::accessor::{ComponentType, Type};
use serde_json::{Value, json};

use super::json::damaged;
use crate::support::error::{Checked, Fault};

/// What an accessor holds, apart from where.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shape {
    pub component: ComponentType,
    pub kind: Type,
    pub normalized: bool,
    pub count: usize,
}

impl Shape {
    pub fn new(component: ComponentType, kind: Type, count: usize) -> Self {
        Self { component, kind, normalized: false, count }
    }

    pub fn width(&self) -> usize {
        self.kind.multiplicity()
    }

    pub fn element_bytes(&self) -> usize {
        self.width() * self.component.size()
    }

    /// An accessor of this shape over a whole view.
    pub fn to_json(self, view: usize) -> Value {
        let mut accessor = json!({"bufferView": view, "componentType": self.component.as_gl_enum(), "count": self.count, "type": self.kind});
        if self.normalized {
            accessor["normalized"] = true.into();
        }
        accessor
    }
}

/// An accessor's elements, with every byte known to be in range.
#[derive(Clone)]
pub struct Elements {
    pub shape: Shape,
    pub place: String,
    pub(super) bytes: Bytes,
    pub(super) stride: usize,
}

impl Elements {
    pub fn packed(shape: Shape, bytes: Vec<u8>, place: String) -> Self {
        assert_eq!(bytes.len(), shape.count * shape.element_bytes());
        Self { shape, place, bytes: bytes.into(), stride: shape.element_bytes() }
    }

    pub fn len(&self) -> usize {
        self.shape.count
    }

    pub fn raw(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let size = self.shape.element_bytes();
        (0..self.len()).map(move |i| &self.bytes[i * self.stride..][..size])
    }

    /// The elements as finite vectors of `N` numbers.
    pub fn vectors<const N: usize>(&self) -> Checked<Vec<[f32; N]>> {
        let values = self.unchecked_vectors()?;
        match values.iter().position(|vector: &[f32; N]| !vector.iter().all(|x| x.is_finite())) {
            Some(i) => Err(Fault::at(
                &self.place,
                format!("element {i} is NaN or infinite"),
                "repair or delete it in the source model, and export again",
            )),
            None => Ok(values),
        }
    }

    /// The elements as vectors of `N` numbers, which may be NaN.
    pub fn unchecked_vectors<const N: usize>(&self) -> Checked<Vec<[f32; N]>> {
        self.expect_width(N)?;
        let scaled = |value: f32, most: f32| if self.shape.normalized { (value / most).max(-1.0) } else { value };
        Ok(match self.shape.component {
            ComponentType::F32 => self.convert(f32::from_le_bytes),
            ComponentType::I8 => self.convert(|b| scaled(i8::from_le_bytes(b).into(), 127.0)),
            ComponentType::U8 => self.convert(|b| scaled(u8::from_le_bytes(b).into(), 255.0)),
            ComponentType::I16 => self.convert(|b| scaled(i16::from_le_bytes(b).into(), 32767.0)),
            ComponentType::U16 => self.convert(|b| scaled(u16::from_le_bytes(b).into(), 65535.0)),
            ComponentType::U32 => self.convert(|b| scaled(u32::from_le_bytes(b) as f32, u32::MAX as f32)),
        })
    }

    /// The elements as `N` indices each. A negative or fractional value reads as `u32::MAX`, which
    /// every range check refuses.
    pub fn indices<const N: usize>(&self) -> Checked<Vec<[u32; N]>> {
        self.expect_width(N)?;
        let whole = |x: f32| if x >= 0.0 && x.fract() == 0.0 { x as u32 } else { u32::MAX };
        Ok(match self.shape.component {
            ComponentType::U8 => self.convert(|b| u8::from_le_bytes(b).into()),
            ComponentType::U16 => self.convert(|b| u16::from_le_bytes(b).into()),
            ComponentType::U32 => self.convert(u32::from_le_bytes),
            _ => self.unchecked_vectors()?.into_iter().map(|vector: [f32; N]| vector.map(whole)).collect(),
        })
    }

    fn expect_width(&self, width: usize) -> Checked<()> {
        if self.shape.width() == width {
            return Ok(());
        }
        Err(damaged(
            &self.place,
            format!("its elements have {} components where {width} are needed", self.shape.width()),
        ))
    }

    fn convert<const SIZE: usize, const N: usize, T>(&self, read: impl Fn([u8; SIZE]) -> T) -> Vec<[T; N]> {
        (0..self.len())
            .map(|i| {
                let components = self.bytes[i * self.stride..][..SIZE * N].as_chunks::<SIZE>().0;
                std::array::from_fn(|k| read(components[k]))
            })
            .collect()
    }
}
