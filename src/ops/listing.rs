//! Finds the meshes, vertices and joints that a table of weights speaks of.

use std::collections::BTreeMap;

use crate::math::{BoxTree, Vec3, to_f64};
use crate::model::MeshTable;
use crate::model::{Character, CharacterView, Influence, JointId, Layout, NodeId, add_scaled, distance};
use crate::skinning::edit::import::Listed;
use crate::support::error::{Checked, Fault};
use crate::support::patterns::{Named, unique_names};
use crate::support::text;
use crate::support::warning::{Warning, WarningKind};

/// A vertex this near to a listed position, in diagonals, is that one after another export.
const SAME_PLACE: f64 = 2e-4;

pub struct Listing {
    tables: Vec<MeshTable>,
    /// The node of each table's mesh.
    pub nodes: Vec<NodeId>,
}

impl Listing {
    pub fn new(tables: Vec<MeshTable>, layout: &Layout) -> Checked<Self> {
        if tables.iter().all(|table| table.rows.is_empty()) {
            return Err(Fault::new("", "it lists no weights", "export the weights again"));
        }
        let (nodes, names): (Vec<NodeId>, Vec<String>) = mesh_names(layout).into_iter().unzip();
        let named = Named::new("mesh", names.iter().map(|name| vec![name.as_str()]));
        let find = named.lookup();
        let node_of = |table: &MeshTable| Ok(nodes[find(&table.name).map_err(|fault| misnamed(&table.name, fault))?]);
        Ok(Self { nodes: tables.iter().map(node_of).collect::<Checked<_>>()?, tables })
    }

    /// The rows for the character's vertices.
    pub fn rows_for(
        &self,
        character: &Character,
        view: &CharacterView,
        warnings: &mut Vec<Warning>,
    ) -> Checked<Listed> {
        let names = view.skeleton.unique_names();
        let named = Named::new("joint", names.iter().map(|name| vec![name.as_str()]));
        let (joint_of, mut listed) = (named.lookup(), Listed::new());
        for (table, node) in self.tables.iter().zip(&self.nodes) {
            let Some(submesh) = view.geometry.instances.iter().position(|instance| instance.node == *node) else {
                continue;
            };
            for (number, vertex) in find_vertices(character, view, submesh, table, warnings)? {
                let mut row = Vec::new();
                for (name, weight) in &table.rows[&number] {
                    match joint_of(name) {
                        Ok(joint) => {
                            add_scaled(&mut row, &[Influence { joint: JointId::new(joint), weight: *weight }], 1.0)
                        }
                        Err(_) if *weight == 0.0 => {}
                        Err(fault) => return Err(misnamed(name, fault).with_place(place(table, number))),
                    }
                }
                // Primitives that share vertices list them twice, and the edited line counts.
                if !listed.contains_key(&vertex) || distance(&row, view.weights.row(vertex)) > 0.0 {
                    listed.insert(vertex, row);
                }
            }
        }
        Ok(listed)
    }
}

fn misnamed(name: &str, fault: Fault) -> Fault {
    if text::is_garbled(name) { fault.with_fix("the file is not UTF-8; save it as \"CSV UTF-8\"") } else { fault }
}

fn place(table: &MeshTable, number: usize) -> String {
    format!("mesh '{}', vertex {number}", table.name)
}

/// Pairs the table's vertex numbers with the character's vertices.
fn find_vertices(
    character: &Character,
    view: &CharacterView,
    submesh: usize,
    table: &MeshTable,
    warnings: &mut Vec<Warning>,
) -> Checked<Vec<(usize, usize)>> {
    let vertices: Vec<usize> = view.geometry.numbered_vertices(submesh).collect();
    if character.fingerprint(view.geometry.instances[submesh].mesh)?.eq_ignore_ascii_case(&table.fingerprint) {
        let too_high = |number| {
            Fault::new(place(table, number), format!("the mesh has {} vertices", vertices.len()), "count from 0")
        };
        return table
            .rows
            .keys()
            .map(|&number| Ok((number, *vertices.get(number).ok_or_else(|| too_high(number))?)))
            .collect();
    }
    let (numbers, places): (Vec<usize>, Vec<Vec3>) =
        table.positions.iter().map(|(number, &at)| (number, to_f64(at))).unzip();
    let reach = SAME_PLACE * view.diagonal();
    let nearest = |tree: &BoxTree, among: &[Vec3], to: &Vec3| {
        // An exact match ends the search, however many share the place.
        let apart = |item: usize| Some((among[item] - to).norm()).filter(|&apart| apart > 1e-3 * reach).unwrap_or(-1.0);
        tree.nearest(to, reach, apart).map(|found| found.0)
    };
    let own: Vec<Vec3> = vertices.iter().map(|&vertex| view.positions()[vertex]).collect();
    let (listed_tree, own_tree) = (BoxTree::of_points(&places), BoxTree::of_points(&own));
    let pair = |(at, &vertex): (&Vec3, &usize)| Some((numbers[nearest(&listed_tree, &places, at)?], vertex));
    let pairs: Vec<(usize, usize)> = own.iter().zip(&vertices).filter_map(pair).collect();
    if pairs.is_empty() {
        return Err(Fault::new(
            "",
            format!(
                "the vertices of '{}' in {} have changed since these weights were exported",
                table.name, character.name
            ),
            "import into the file that they came from, and carry them over with `autorig transfer`; a CSV export with positions survives a renumbering",
        ));
    }
    let lost = table.rows.len() - places.iter().filter(|at| nearest(&own_tree, &own, at).is_some()).count();
    warnings.extend((lost > 0).then(|| {
        WarningKind::IncompleteInput.saying(format!(
            "'{}' has changed, and {lost} of the listed vertices are no longer where they were",
            table.name
        ))
    }));
    Ok(pairs)
}

/// By node: a name for each mesh that no other has.
pub fn mesh_names(layout: &Layout) -> BTreeMap<NodeId, String> {
    let instances: BTreeMap<NodeId, &str> = layout
        .rigs
        .iter()
        .flat_map(|rig| &rig.instances)
        .map(|instance| (instance.node, instance.name.as_str()))
        .collect();
    instances.keys().copied().zip(unique_names(instances.values().copied())).collect()
}
