//! What each vertex follows: its weights, and the matrices with which its skin binds the joints.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::packed;
use crate::math::{Mat4, invert};
use crate::model::{CharacterView, NodeId, Weights, sort_heaviest_first};
use crate::support::error::Checked;

/// Matrices this alike, relative to their size, differ only by rounding.
const SAME_MATRIX: f64 = 1e-6;

/// Rows are as stored, so that the page can show what is wrong with them, with the heaviest first.
pub fn weight_data(weights: &Weights) -> Value {
    let (mut starts, mut all) = (vec![0], Vec::new());
    for vertex in 0..weights.len() {
        let start = all.len();
        all.extend_from_slice(weights.row(vertex));
        sort_heaviest_first(&mut all[start..]);
        starts.push(all.len() as u32);
    }
    json!({
        "starts": packed::integers(starts),
        "joints": packed::integers(all.iter().map(|influence| influence.joint.0)),
        "weights": packed::floats(all.iter().map(|influence| influence.weight)),
    })
}

pub fn inverse(matrix: &Mat4) -> Mat4 {
    invert(matrix).unwrap_or_else(Mat4::identity)
}

/// Most files have a skin for each mesh, and all of them bind the joints alike. The page gets each way once.
pub struct Skins {
    /// Each has a matrix for every joint, from the world to the joint's space.
    tables: Vec<Vec<Mat4>>,
    pub of_submesh: Vec<Option<usize>>,
}

impl Skins {
    pub fn new(character: &CharacterView) -> Checked<Self> {
        let joint_of: HashMap<NodeId, usize> = character.skeleton.nodes().zip(0..).collect();
        // A second file may use a joint that a skin lacks, so the tables have them all.
        let plain: Vec<Mat4> = character.skeleton.joints.iter().map(|joint| inverse(&joint.bind)).collect();
        let (mut tables, mut of_submesh) = (Vec::<Vec<Mat4>>::new(), Vec::new());
        for instance in &character.geometry.instances {
            let Some(skin) = instance.skin.map(|skin| &character.scene.skins[skin]) else {
                of_submesh.push(None);
                continue;
            };
            let (stored, to_mesh) = (skin.inverse_binds.as_ref().map_err(Clone::clone)?, inverse(&instance.to_world));
            let own = |(node, matrix): (&NodeId, &Mat4)| Some((*joint_of.get(node)?, matrix * to_mesh));
            let own: Vec<(usize, Mat4)> = skin.joints.iter().zip(stored).filter_map(own).collect();
            let fits = |table: &Vec<Mat4>| {
                own.iter().all(|(joint, matrix)| (table[*joint] - matrix).norm() <= SAME_MATRIX * matrix.norm())
            };
            of_submesh.push(Some(tables.iter().position(fits).unwrap_or_else(|| {
                let mut table = plain.clone();
                own.iter().for_each(|&(joint, matrix)| table[joint] = matrix);
                tables.push(table);
                tables.len() - 1
            })));
        }
        Ok(Self { tables, of_submesh })
    }

    pub fn data(&self) -> Vec<String> {
        self.tables.iter().map(|table| packed::floats(table.iter().flatten().map(|&number| number as f32))).collect()
    }
}
