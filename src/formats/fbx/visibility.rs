//! Which meshes show. Engines draw every mesh of a glTF, so hidden ones and coarser levels of detail are left out.

use std::collections::HashSet;

use super::load::index;
use crate::formats::import::Context;

/// How many of the meshes that are left out a warning names.
const MOST_NAMED: usize = 5;

/// For each node, by its `typed_id`, whether it has a mesh that is left out. A file whose meshes are all hidden keeps
/// those of the finest level.
pub fn left_out_meshes(scene: &ufbx::Scene, context: &mut Context) -> Vec<bool> {
    let (is_coarse, is_hidden) = (coarse_levels(scene), hidden_nodes(scene));
    let meshes = || (&scene.nodes).into_iter().filter(|node| node.mesh.is_some());
    let any_shows = meshes().any(|node| !is_coarse[index(node)] && !is_hidden[index(node)]);
    let (mut is_left_out, mut coarse, mut hidden) = (vec![false; scene.nodes.len()], Vec::new(), Vec::new());
    for node in meshes().filter(|node| is_coarse[index(node)] || (any_shows && is_hidden[index(node)])) {
        is_left_out[index(node)] = true;
        if is_coarse[index(node)] { &mut coarse } else { &mut hidden }.push(format!("'{}'", node.element.name));
    }
    let kinds = [
        (coarse, "coarser levels of detail", "export each level as a file of its own"),
        (hidden, "hidden meshes", "show them and export the file again"),
    ];
    for (mut names, kind, fix) in kinds.into_iter().filter(|(names, ..)| !names.is_empty()) {
        let more = names.len().saturating_sub(MOST_NAMED);
        names.truncate(MOST_NAMED);
        names.extend((more > 0).then(|| format!("{more} more")));
        context.warn(format!("{kind} are left out: {}; to keep them, {fix}", names.join(", ")));
    }
    is_left_out
}

fn is_in_lod_group(node: &ufbx::Node) -> bool {
    node.parent.as_ref().is_some_and(|parent| parent.attrib_type == ufbx::ElementType::LodGroup)
}

/// The later children of a level-of-detail group, and `Body_LOD1` where there is a `Body_LOD0`, as Unity takes them.
fn coarse_levels(scene: &ufbx::Scene) -> Vec<bool> {
    let level_by_name = |node: &ufbx::Node| {
        let name = node.element.name.to_lowercase();
        let (stem, level) = name.rsplit_once("lod").filter(|(stem, _)| !stem.ends_with(char::is_alphabetic))?;
        Some((stem.to_owned(), level.parse::<u32>().ok()?))
    };
    let levels = (&scene.nodes).into_iter().filter_map(level_by_name);
    let finest: HashSet<String> = levels.filter(|(_, level)| *level == 0).map(|(stem, _)| stem).collect();
    let mut is_coarse = vec![false; scene.nodes.len()];
    for node in &scene.nodes {
        let Some(parent) = node.parent.as_deref() else { continue };
        let is_later_level = if is_in_lod_group(node) {
            parent.children.first().is_some_and(|first| index(first) != index(node))
        } else {
            level_by_name(node).is_some_and(|(stem, level)| level > 0 && finest.contains(&stem))
        };
        is_coarse[index(node)] = is_coarse[index(parent)] || is_later_level;
    }
    is_coarse
}

fn hidden_nodes(scene: &ufbx::Scene) -> Vec<bool> {
    let mut is_hidden = vec![false; scene.nodes.len()];
    for layer in (&scene.display_layers).into_iter().filter(|layer| !layer.visible) {
        (&layer.nodes).into_iter().for_each(|node| is_hidden[index(node)] = true);
    }
    let is_off =
        |node: &ufbx::Node, name| ufbx::find_prop(&node.element.props, name).is_some_and(|flag| flag.value_int == 0);
    // Blender hides an object without its children, though its files do not say so.
    let is_blender = matches!(scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii);
    for node in &scene.nodes {
        // Artists hide a skeleton to see the character, whose props hang on its bones.
        let parent = node.parent.as_deref().filter(|parent| parent.bone.is_none());
        let inherits = !is_blender && !is_off(node, "Visibility Inheritance");
        // A group of levels hides all but the one that suited the artist's camera.
        let is_switched_off = (!node.visible || is_off(node, "Show")) && !is_in_lod_group(node);
        is_hidden[index(node)] |=
            is_switched_off || (inherits && parent.is_some_and(|parent| is_hidden[index(parent)]));
    }
    is_hidden
}
