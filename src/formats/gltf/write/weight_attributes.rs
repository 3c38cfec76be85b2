//! Encodes weights as `JOINTS_n` and `WEIGHTS_n`.

use bytes::Bytes;
use gltf::json::accessor::{ComponentType, Type};

use crate::formats::gltf::storage::elements::Shape;
use crate::model::{Influences, WeightFormat};

/// One attribute's new content.
#[derive(Clone, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub shape: Shape,
    pub bytes: Bytes,
}

/// Joints take 16 bits if they are `wide`, and otherwise 8.
pub fn encode(influences: &Influences, wide: bool, format: WeightFormat) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    for (number, set) in influences.sets.iter().enumerate() {
        let (slots, weights) = (set.slots.as_flattened().iter(), set.weights.as_flattened().iter());
        let (component, bytes): (_, Vec<u8>) = match wide {
            true => (ComponentType::U16, slots.flat_map(|slot| slot.to_le_bytes()).collect()),
            false => (ComponentType::U8, slots.map(|&slot| slot as u8).collect()),
        };
        let shape = Shape::new(component, Type::Vec4, set.slots.len());
        attributes.push(Attribute { name: format!("JOINTS_{number}"), shape, bytes: bytes.into() });
        let whole = |weight: &f32| (f64::from(*weight) * format.steps().unwrap_or(1.0)).round();
        let (component, bytes): (_, Vec<u8>) = match format {
            WeightFormat::F32 => (ComponentType::F32, weights.flat_map(|weight| weight.to_le_bytes()).collect()),
            WeightFormat::U16 => {
                (ComponentType::U16, weights.flat_map(|weight| (whole(weight) as u16).to_le_bytes()).collect())
            }
            WeightFormat::U8 => (ComponentType::U8, weights.map(|weight| whole(weight) as u8).collect()),
        };
        let shape = Shape { component, normalized: format != WeightFormat::F32, ..shape };
        attributes.push(Attribute { name: format!("WEIGHTS_{number}"), shape, bytes: bytes.into() });
    }
    attributes
}
