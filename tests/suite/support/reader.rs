//! Reads a GLB as a viewer does. It takes what the tests write, and no compression.

use std::collections::BTreeMap;

use nalgebra::{Matrix4, Quaternion, UnitQuaternion};
use serde_json::Value;

use crate::generator::Vec3;

pub struct Glb {
    pub bytes: Vec<u8>,
    pub json: Value,
    bin_start: usize,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    /// In the world, in the nodes' pose.
    pub position: Vec3,
    pub weights: BTreeMap<String, f64>,
}

impl Vertex {
    /// The total on the joints whose names start or end with `part`.
    pub fn weight(&self, part: &str) -> f64 {
        self.weights
            .iter()
            .filter(|(name, _)| name.starts_with(part) || name.ends_with(part))
            .fold(0.0, |sum, entry| sum + entry.1)
    }

    /// The L1 distance between the weights.
    pub fn distance(&self, other: &Self) -> f64 {
        let shared: f64 =
            self.weights.iter().map(|(name, weight)| weight.min(*other.weights.get(name).unwrap_or(&0.0))).sum();
        self.weights.values().chain(other.weights.values()).sum::<f64>() - 2.0 * shared
    }
}

pub fn mean_distance(a: &[Vertex], b: &[Vertex]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance(b)).sum::<f64>() / a.len().min(b.len()) as f64
}

/// The largest change of weights along an edge.
pub fn largest_step(vertices: &[Vertex], triangles: &[[u32; 3]]) -> f64 {
    let edges = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges.map(|(a, b)| vertices[a as usize].distance(&vertices[b as usize])).fold(0.0, f64::max)
}

fn at(value: &Value) -> usize {
    value.as_f64().unwrap_or(0.0) as usize
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn numbers(value: &Value) -> Vec<f64> {
    items(value).iter().map(|x| x.as_f64().unwrap()).collect()
}

impl Glb {
    pub fn parse(bytes: Vec<u8>) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&bytes[..4], word(8), bytes.len() % 4), (b"glTF".as_slice(), bytes.len(), 0));
        Self { json: serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap(), bin_start: 28 + word(12), bytes }
    }

    pub fn count(&self, kind: &str) -> usize {
        items(&self.json[kind]).len()
    }

    /// The bytes that a view, or its compression extension, points at.
    pub fn span(&self, object: &Value) -> &[u8] {
        assert_eq!(at(&object["buffer"]), 0);
        &self.bytes[self.bin_start + at(&object["byteOffset"])..][..at(&object["byteLength"])]
    }

    pub fn accessor(&self, index: &Value) -> Vec<Vec<f64>> {
        let accessor = &self.json["accessors"][at(index)];
        let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
            .iter()
            .find(|kind| accessor["type"] == kind.0)
            .unwrap()
            .1;
        let read = |place: &Value, component: &Value, count: usize, width: usize, normalized: bool| -> Vec<Vec<f64>> {
            if place["bufferView"].is_null() {
                return vec![vec![0.0; width]; count];
            }
            let view = &self.json["bufferViews"][at(&place["bufferView"])];
            type Decode = fn(&[u8]) -> f64;
            let (size, most, decode): (usize, f64, Decode) = match at(component) {
                5120 => (1, 127.0, |b| (b[0] as i8).into()),
                5121 => (1, 255.0, |b| b[0].into()),
                5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
                5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
                5125 => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
                _ => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            };
            assert_eq!((at(&view["byteOffset"]) + at(&place["byteOffset"])) % size, 0, "{place} is misaligned");
            let (bytes, stride) =
                (&self.span(view)[at(&place["byteOffset"])..], at(&view["byteStride"]).max(size * width));
            (0..count)
                .map(|i| {
                    (0..width)
                        .map(|k| decode(&bytes[i * stride + k * size..]) / if normalized { most } else { 1.0 })
                        .collect()
                })
                .collect()
        };
        let (normalized, sparse) = (accessor["normalized"] == true, &accessor["sparse"]);
        let mut rows = read(accessor, &accessor["componentType"], at(&accessor["count"]), width, normalized);
        let changed = read(&sparse["indices"], &sparse["indices"]["componentType"], at(&sparse["count"]), 1, false);
        for (row, value) in
            changed.iter().zip(read(&sparse["values"], &accessor["componentType"], changed.len(), width, normalized))
        {
            rows[row[0] as usize] = value;
        }
        rows
    }

    pub fn find(&self, name: &str) -> usize {
        items(&self.json["nodes"])
            .iter()
            .position(|node| node["name"] == name)
            .unwrap_or_else(|| panic!("no node is named {name}"))
    }

    pub fn node(&self, name: &str) -> &Value {
        &self.json["nodes"][self.find(name)]
    }

    pub fn primitives(&self, name: &str) -> &[Value] {
        items(&self.json["meshes"][at(&self.node(name)["mesh"])]["primitives"])
    }

    fn parents(&self) -> BTreeMap<usize, usize> {
        items(&self.json["nodes"])
            .iter()
            .enumerate()
            .flat_map(|(parent, node)| items(&node["children"]).iter().map(move |child| (at(child), parent)))
            .collect()
    }

    pub fn worlds(&self) -> Vec<Matrix4<f64>> {
        let parents = self.parents();
        let mut worlds = vec![Matrix4::identity(); self.count("nodes")];
        let mut pending: Vec<usize> = (0..worlds.len()).filter(|node| !parents.contains_key(node)).collect();
        while let Some(index) = pending.pop() {
            let node = &self.json["nodes"][index];
            let field =
                |key: &str, default: &[f64]| if node[key].is_null() { default.to_vec() } else { numbers(&node[key]) };
            let q = field("rotation", &[0.0, 0.0, 0.0, 1.0]);
            let turn = UnitQuaternion::from_quaternion(Quaternion::new(q[3], q[0], q[1], q[2])).to_homogeneous();
            let local = turn
                .prepend_nonuniform_scaling(&Vec3::from_vec(field("scale", &[1.0; 3])))
                .append_translation(&Vec3::from_vec(field("translation", &[0.0; 3])));
            worlds[index] = parents.get(&index).map_or(Matrix4::identity(), |&parent| worlds[parent])
                * Matrix4::from_vec(field("matrix", local.as_slice()));
            pending.extend(items(&node["children"]).iter().map(at));
        }
        worlds
    }

    /// Each vertex's slots and weights, as stored.
    fn influences(&self, attributes: &Value) -> Vec<Vec<(usize, f64)>> {
        let mut rows = vec![Vec::new(); at(&self.json["accessors"][at(&attributes["POSITION"])]["count"])];
        for set in (0..).take_while(|set| !attributes[format!("JOINTS_{set}")].is_null()) {
            let (slots, weights) = (
                self.accessor(&attributes[format!("JOINTS_{set}")]),
                self.accessor(&attributes[format!("WEIGHTS_{set}")]),
            );
            assert_eq!((slots.len(), weights.len()), (rows.len(), rows.len()));
            for (row, (slots, weights)) in rows.iter_mut().zip(slots.iter().zip(weights)) {
                row.extend(slots.iter().map(|&slot| slot as usize).zip(weights));
            }
        }
        rows
    }

    /// The vertices of a node's primitives, end to end.
    pub fn vertices(&self, name: &str) -> Vec<Vertex> {
        let (worlds, node) = (self.worlds(), self.node(name));
        let skin = &self.json["skins"][at(&node["skin"])];
        let inverses = if node["skin"].is_null() { Vec::new() } else { self.accessor(&skin["inverseBindMatrices"]) };
        let joints: Vec<usize> = items(&skin["joints"]).iter().map(at).collect();
        let mut vertices = Vec::new();
        for attributes in self.primitives(name).iter().map(|primitive| &primitive["attributes"]) {
            for (position, mut row) in
                self.accessor(&attributes["POSITION"]).into_iter().zip(self.influences(attributes))
            {
                row.retain(|entry| entry.1 != 0.0 && !node["skin"].is_null());
                let skinned = row
                    .iter()
                    .map(|&(slot, weight)| worlds[joints[slot]] * Matrix4::from_column_slice(&inverses[slot]) * weight);
                let matrix = skinned.reduce(|a, b| a + b).unwrap_or_else(|| worlds[self.find(name)]);
                let name_of =
                    |joint: usize| self.json["nodes"][joint]["name"].as_str().map_or(joint.to_string(), str::to_owned);
                let weights = row.iter().map(|&(slot, weight)| (name_of(joints[slot]), weight)).collect();
                vertices.push(Vertex { position: (matrix * Vec3::from_vec(position).push(1.0)).xyz(), weights });
            }
        }
        vertices
    }

    /// The volume that a node's triangle lists enclose as a viewer draws them; negative if inside out.
    pub fn volume(&self, name: &str) -> f64 {
        let mirrored = self.worlds()[self.find(name)].determinant() < 0.0;
        let (vertices, primitive) = (self.vertices(name), &self.primitives(name)[0]);
        let corners: Vec<usize> = if primitive["indices"].is_null() {
            (0..vertices.len()).collect()
        } else {
            self.accessor(&primitive["indices"]).iter().map(|corner| corner[0] as usize).collect()
        };
        let cone = |corners: &[usize]| {
            let [a, b, c] = [0, 1, 2].map(|k| vertices[corners[k]].position - vertices[0].position);
            a.dot(&b.cross(&c)) / 6.0
        };
        corners.chunks(3).map(cone).sum::<f64>() * if mirrored { -1.0 } else { 1.0 }
    }

    /// What the Khronos validator and the engines ask of skins and weights.
    pub fn assert_valid_skins(&self) {
        let parents = self.parents();
        for node in items(&self.json["nodes"]).iter().filter(|node| !node["skin"].is_null()) {
            let joints = items(&self.json["skins"][at(&node["skin"])]["joints"]);
            let root_of =
                |joint: &Value| std::iter::successors(Some(at(joint)), |node| parents.get(node).copied()).last();
            assert!(
                joints.iter().step_by(joints.len() / 300 + 1).all(|joint| root_of(joint) == root_of(&joints[0])),
                "the joints have no common root"
            );
            for attributes in items(&self.json["meshes"][at(&node["mesh"])]["primitives"])
                .iter()
                .map(|primitive| &primitive["attributes"])
            {
                let is_float = self.json["accessors"][at(&attributes["WEIGHTS_0"])]["componentType"] == 5126;
                for row in self.influences(attributes) {
                    let used: Vec<_> = row.iter().filter(|entry| entry.1 != 0.0).collect();
                    let sum = if is_float {
                        used.iter().map(|entry| entry.1 as f32).sum::<f32>().into()
                    } else {
                        used.iter().map(|entry| entry.1).sum::<f64>()
                    };
                    assert!((sum - 1.0).abs() <= 2e-7 * used.len() as f64, "{row:?} sums to {sum}");
                    assert!(row.is_sorted_by(|a, b| a.1 >= b.1), "{row:?} is not heaviest first");
                    assert!(
                        row.iter()
                            .all(|&(slot, weight)| weight >= 0.0 && slot < joints.len() && (weight > 0.0 || slot == 0)),
                        "{row:?}"
                    );
                    assert!(
                        (1..used.len()).all(|k| used[..k].iter().all(|other| other.0 != used[k].0)),
                        "{row:?} repeats a joint"
                    );
                }
            }
        }
    }

    #[track_caller]
    pub fn assert_looks_like(&self, before: &Self, name: &str) {
        let (old, new) = (before.vertices(name), self.vertices(name));
        let size = old.iter().map(|vertex| vertex.position.norm()).fold(0.0, f64::max);
        assert_eq!(old.len(), new.len());
        for (old, new) in old.iter().zip(&new) {
            assert!(
                (old.position - new.position).norm() <= 2e-5 * size,
                "{name} moved from {:?} to {:?}",
                old.position,
                new.position
            );
        }
    }
}
