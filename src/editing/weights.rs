//! Gives meshes new weights, and skins if they had none.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::skins::{Skins, attach_skins};
use super::vertices::{VertexMotion, move_vertices};
use crate::math::{Mat4, is_mirrored, is_similarity};
use crate::model::{Character, Data, Geometry, Influences, Layout, NodeId, Rig, WeightFormat, Weights};
use crate::support::error::Checked;

/// New weights for some submeshes of a geometry.
pub struct SkinUpdate<'a> {
    pub rig: &'a Rig,
    pub geometry: &'a Geometry,
    /// A row for every vertex of the geometry.
    pub weights: &'a Weights,
    pub submeshes: Vec<usize>,
}

/// What one node is to become.
struct Rewrite {
    node: NodeId,
    mesh: usize,
    /// The skin for a node that had none.
    new_skin: Option<usize>,
    /// A transform that must go into the vertices.
    bake: Option<Mat4>,
    format: WeightFormat,
    /// One for each primitive.
    influences: Vec<Arc<Influences>>,
}

/// Each mesh's weights are rounded for `format`, or else for the format that it had. On an error the character may be
/// half changed.
pub fn set_weights(
    character: &mut Character,
    layout: &Layout,
    updates: &[SkinUpdate],
    format: Option<WeightFormat>,
) -> Checked<()> {
    let (mut skins, mut rewrites) = (Skins::new(&layout.scene), Vec::new());
    for update in updates {
        let has_vertices = |submesh: &&usize| !update.geometry.mesh.submeshes[**submesh].vertices.is_empty();
        for &submesh in update.submeshes.iter().filter(has_vertices) {
            rewrites.push(plan_rewrite(character, update, submesh, &mut skins, format)?);
        }
    }
    separate_shared_meshes(character, &mut rewrites);
    let mut done = BTreeSet::new();
    for rewrite in rewrites.iter().filter(|rewrite| done.insert(rewrite.mesh)) {
        let mesh = &mut character.meshes[rewrite.mesh];
        if let Some(matrix) = rewrite.bake {
            move_vertices(mesh, &VertexMotion { matrix: &|_, _| matrix, flips: is_mirrored(&matrix) })?;
        }
        mesh.set_influences(rewrite.influences.iter().cloned().map(Data::New).collect(), rewrite.format);
    }
    let newly_skinned = rewrites.iter().filter_map(|rewrite| Some((rewrite.node, rewrite.new_skin?)));
    attach_skins(character, layout, &newly_skinned.collect::<Vec<_>>());
    Ok(())
}

fn plan_rewrite(
    character: &mut Character,
    update: &SkinUpdate,
    submesh: usize,
    skins: &mut Skins,
    format: Option<WeightFormat>,
) -> Checked<Rewrite> {
    let SkinUpdate { rig, geometry, weights, .. } = update;
    let instance = &geometry.instances[submesh];
    // Skinning carries normals correctly only through turns and uniform scales.
    let bake = (instance.skin.is_none() && !is_similarity(&instance.to_world)).then_some(instance.to_world);
    let to_world = if bake.is_some() { Mat4::identity() } else { instance.to_world };
    let skin = match instance.skin {
        Some(skin) => skin,
        None => skins.for_transform(character, rig, &to_world)?,
    };
    let mut used = vec![false; rig.skeleton.len()];
    let all = weights.rows(geometry.mesh.submeshes[submesh].vertices.clone());
    all.iter().for_each(|influence| used[influence.joint] = true);
    let slot_of_joint = skins.slots(&mut character.skins[skin], rig, &used, &to_world)?;

    let format = format.or(character.meshes[instance.mesh].header.weight_format).unwrap_or(WeightFormat::F32);
    let pack = |vertices| Arc::new(Influences::pack(weights, vertices, &slot_of_joint, format));
    let packed: HashMap<_, _> =
        geometry.blocks(submesh).map(|(_, vertices)| (vertices.clone(), pack(vertices))).collect();
    let of_primitive = |vertices| packed.get(vertices).cloned().unwrap_or_default();
    Ok(Rewrite {
        node: instance.node,
        mesh: instance.mesh,
        new_skin: instance.skin.is_none().then_some(skin),
        bake,
        format,
        influences: geometry.primitives[submesh].iter().map(of_primitive).collect(),
    })
}

/// Gives a node its own copy of a mesh that another node needs in another form.
fn separate_shared_meshes(character: &mut Character, rewrites: &mut [Rewrite]) {
    let rewritten: BTreeSet<usize> = rewrites.iter().map(|rewrite| rewrite.node.index()).collect();
    let others = character.nodes.iter().enumerate().filter(|(index, _)| !rewritten.contains(index));
    let untouched: BTreeSet<usize> = others.filter_map(|(_, node)| node.mesh).collect();
    let mut first_user: HashMap<usize, usize> = HashMap::new();
    for i in 0..rewrites.len() {
        let first = *first_user.entry(rewrites[i].mesh).or_insert(i);
        let agrees = |a: &Rewrite, b: &Rewrite| a.bake == b.bake && a.influences == b.influences;
        if first != i && agrees(&rewrites[first], &rewrites[i]) {
            rewrites[i].mesh = rewrites[first].mesh;
        } else if first != i || untouched.contains(&rewrites[i].mesh) {
            character.meshes.push(character.meshes[rewrites[i].mesh].clone());
            rewrites[i].mesh = character.meshes.len() - 1;
        }
        character.nodes[rewrites[i].node].mesh = Some(rewrites[i].mesh);
    }
}
