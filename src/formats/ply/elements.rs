//! The properties of vertices and faces that are read, under the names that programs give them.

use ply_rs_bw::ply::{Header, Property, PropertyAccess, PropertyAccessResult};

use crate::formats::import::Context;

pub const RED: &[&str] = &["red", "diffuse_red", "r"];
pub const U: &[&str] = &["s", "u", "texture_u", "texture_s"];

pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub colour: [f32; 4],
}

pub struct Face {
    pub vertices: Vec<u32>,
    /// Two numbers for each corner, or none.
    pub uvs: Vec<f32>,
    pub colour: [f32; 4],
    pub texture: u32,
}

impl Face {
    /// The triangles of a row of `tristrips`, in which -1 begins another strip.
    pub fn strip_triangles(&self) -> impl Iterator<Item = Self> {
        let strips = self.vertices.split(|&vertex| vertex == u32::MAX);
        strips.flat_map(|strip| strip.windows(3).enumerate()).filter_map(|(step, corners)| {
            // Every second triangle runs the other way round.
            let [a, b, c] = if step % 2 == 0 { [0, 1, 2] } else { [1, 0, 2] }.map(|place| corners[place]);
            // A strip turns a corner by repeating a vertex.
            (a != b && b != c && a != c).then(|| Self { vertices: vec![a, b, c], uvs: Vec::new(), ..*self })
        })
    }
}

/// Any other element.
pub struct Unread;

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self { position: [0.0; 3], normal: [0.0; 3], uv: [0.0; 2], colour: [1.0; 4] }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let field = match name {
            "x" => &mut self.position[0],
            "y" => &mut self.position[1],
            "z" => &mut self.position[2],
            "nx" | "normal_x" => &mut self.normal[0],
            "ny" | "normal_y" => &mut self.normal[1],
            "nz" | "normal_z" => &mut self.normal[2],
            "t" | "v" | "texture_v" | "texture_t" => &mut self.uv[1],
            _ if U.contains(&name) => &mut self.uv[0],
            _ => return set_channel(&mut self.colour, name, &property),
        };
        set(field, property.to_f32_lossy())
    }
}

impl PropertyAccess for Face {
    fn new() -> Self {
        Self { vertices: Vec::new(), uvs: Vec::new(), colour: [1.0; 4], texture: 0 }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (name, property) {
            // A negative index becomes one that is far too large, and is reported as such.
            ("vertex_indices" | "vertex_index", Property::ListInt(list)) => {
                set(&mut self.vertices, Some(list.into_iter().map(i32::cast_unsigned).collect()))
            }
            ("vertex_indices" | "vertex_index", list) => set(&mut self.vertices, list.to_u32_list()),
            ("texcoord", Property::ListFloat(uvs)) => set(&mut self.uvs, Some(uvs)),
            ("texcoord", Property::ListDouble(uvs)) => {
                set(&mut self.uvs, Some(uvs.into_iter().map(|value| value as f32).collect()))
            }
            ("texnumber", number) => set(&mut self.texture, number.to_f32_lossy().map(|number| number as u32)),
            (_, property) => set_channel(&mut self.colour, name, &property),
        }
    }
}

impl PropertyAccess for Unread {
    fn new() -> Self {
        Self
    }
}

fn set<T>(field: &mut T, value: Option<T>) -> PropertyAccessResult {
    value.map_or(PropertyAccessResult::UnsupportedType, |value| {
        *field = value;
        PropertyAccessResult::Set
    })
}

fn set_channel(colour: &mut [f32; 4], name: &str, property: &Property) -> PropertyAccessResult {
    let channel = match name.strip_prefix("diffuse_").unwrap_or(name) {
        "red" | "r" => 0,
        "green" | "g" => 1,
        "blue" | "b" => 2,
        "alpha" | "a" => 3,
        _ => return PropertyAccessResult::Ignored,
    };
    let full = match property {
        Property::Float(_) | Property::Double(_) => 1.0,
        Property::UShort(_) => 65535.0,
        _ => 255.0,
    };
    set(&mut colour[channel], property.to_f32_lossy().map(|value| value / full))
}

pub fn has_property(header: &Header, element: &str, names: &[&str]) -> bool {
    header.elements.get(element).is_some_and(|found| names.iter().any(|&name| found.properties.contains_key(name)))
}

pub fn tally_unread(header: &Header, context: &mut Context) {
    fn ignores<Element: PropertyAccess>(name: &str) -> bool {
        let probe = if name == "texcoord" { Property::ListFloat(Vec::new()) } else { Property::Float(0.0) };
        matches!(Element::new().set_property(name, probe), PropertyAccessResult::Ignored)
    }
    for (kind, element) in &header.elements {
        let is_ignored = match kind.as_str() {
            "vertex" => ignores::<Vertex>,
            "face" | "tristrips" => ignores::<Face>,
            _ => {
                context.losses.add(&format!("'{kind}' element(s)"), element.count);
                continue;
            }
        };
        for name in element.properties.keys().filter(|name| is_ignored(name)) {
            context.losses.add(&format!("value(s) of the {kind} property '{name}'"), element.count);
        }
    }
}
