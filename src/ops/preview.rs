//! Pictures of a character's weights and topology, drawn without a GPU, and the same as a coloured model.

use std::collections::{HashMap, HashSet};

use super::correct::bake::bake_drivers;
use super::edit::open_editors;
use super::load;
use super::pose::pose;
use crate::animation::poser::PoseOptions;
use crate::animation::range_of_motion::range_of_motion;
use crate::formats::gltf::read::drivers::has_drivers;
use crate::formats::gltf::storage::asset::Asset;
use crate::formats::gltf::write::clips::insert_clip;
use crate::formats::gltf::write::paint::paint;
use crate::model::no_weights;
use crate::model::{Character, Instance, NodeId};
use crate::render::backdrop::add_backdrop;
use crate::render::colours;
use crate::render::options::PreviewOptions;
use crate::render::pictures::Studio;
use crate::render::subject::Subject;
use crate::skinning::edit::editor::Editor;
use crate::skinning::edit::selection;
use crate::support::error::{Checked, Error, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;

/// Props on this many joints are the character itself, as a robot's parts are.
const MADE_OF_PROPS: usize = 8;

/// Draws the asset as a PNG, which is animated for an animation without a time.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// assert!(autorig::preview(&asset, &Default::default())?.starts_with(b"\x89PNG"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn preview(asset: &Asset, options: &PreviewOptions) -> Result<Vec<u8>, Error> {
    draw(asset, None, options).map_err(|fault| asset.error(fault))
}

/// As [`preview`], for a garment that has a file of its own: the `body` is drawn under it in grey, and follows the
/// garment's joints by name.
///
/// ```
/// let open = || autorig::Asset::open("fixtures/mannequin.glb", &Default::default());
/// assert!(autorig::preview_on(&open()?, &open()?, &Default::default())?.starts_with(b"\x89PNG"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn preview_on(garment: &Asset, body: &Asset, options: &PreviewOptions) -> Result<Vec<u8>, Error> {
    let body = read_shown(body, &PreviewOptions::default()).map_err(|fault| body.error(fault))?;
    draw(garment, Some(&body), options).map_err(|fault| garment.error(fault))
}

fn draw(asset: &Asset, body: Option<&Character>, options: &PreviewOptions) -> Checked<Vec<u8>> {
    let mut character = read_shown(asset, options)?;
    if options.pose.is_given() || has_drivers(asset) {
        load::prepare_to_pose(asset, &mut character, &options.pose)?;
    }
    let own_meshes = character.geometry.instances.len();
    body.into_iter().for_each(|body| add_backdrop(&mut character, body));
    let mut subject = Subject::before_backdrop(&character, options, own_meshes)?;
    subject.selected = selected(asset, &subject, options)?;
    Studio { subject: &subject, options }.png()
}

/// How strongly an edit would apply to each of the subject's vertices, if the options have a selection.
fn selected(asset: &Asset, subject: &Subject, options: &PreviewOptions) -> Checked<Option<Vec<f32>>> {
    let Some(wanted) = &options.selection else { return Ok(None) };
    let editors = open_editors(asset, &load::layout(asset)?, Instance::has_weights, wanted, &[])?;
    if editors.is_empty() {
        return Err(no_weights());
    }
    let all = selection::strengths(&editors, wanted)?;
    let mut by_node = HashMap::new();
    for (Editor { character: Character { geometry, .. }, .. }, strengths) in editors.iter().zip(&all) {
        let meshes = geometry.instances.iter().zip(&geometry.mesh.submeshes);
        by_node.extend(meshes.map(|(instance, submesh)| (instance.node, &strengths[submesh.vertices.clone()])));
    }
    let geometry = &subject.character.geometry;
    let mut shown = vec![0.0; geometry.mesh.positions.len()];
    for (instance, submesh) in geometry.instances.iter().zip(&geometry.mesh.submeshes).take(subject.first_backdrop) {
        let strengths = by_node.get(&instance.node).copied().unwrap_or_default();
        shown[submesh.vertices.clone()]
            .iter_mut()
            .zip(strengths)
            .for_each(|(shown, &strength)| *shown = strength as f32);
    }
    Ok(Some(shown))
}

/// Gives the asset the preview's colours as vertex colours, and an animation that bends each joint in
/// turn. If the options have a pose, the result is a static model in that pose.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// autorig::preview_model(&asset, &Default::default())?.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn preview_model(asset: &Asset, options: &PreviewOptions) -> Result<Asset, Error> {
    let is_posed = PoseOptions { animation: None, ..options.pose.clone() }.is_given()
        || (options.pose.animation.is_some() && options.pose.time.is_some());
    let colour = || -> Checked<Asset> {
        let character = read_shown(asset, options)?;
        let mut subject = Subject::new(&character, options)?;
        subject.selected = selected(asset, &subject, options)?;
        let mut painted = asset.clone();
        let linear: Vec<_> = subject.colours(options).0.into_iter().map(colours::to_linear).collect();
        paint(&mut painted, &character.geometry, &linear);
        if let Some(name) = &options.pose.animation {
            load::clip(asset, &character.scene, name)?;
        } else if subject.is_skinned && !is_posed {
            insert_clip(&mut painted, &character.scene, &range_of_motion(&character, &subject.shown_joints()), 0);
            bake_drivers(&mut painted, ..1)?;
        }
        Ok(painted)
    };
    let painted = colour().map_err(|fault| asset.error(fault))?;
    if is_posed { pose(painted, &options.pose) } else { Ok(painted) }
}

/// The meshes of the scene that a viewer opens.
fn read_shown(asset: &Asset, options: &PreviewOptions) -> Checked<Character> {
    options.validate()?;
    let layout = load::layout(asset)?;
    let in_scene = |instance: &Instance, scene: usize| layout.scene.scenes_of(instance.node).contains(&scene);
    let scene = [layout.scene.default_scene]
        .into_iter()
        .chain(layout.instances().filter_map(|instance| instance.scene))
        .find(|&scene| layout.instances().any(|instance| in_scene(instance, scene)));
    // Shields and helmets would hide the weights, so props appear only where they follow a pose.
    let holders: HashSet<NodeId> = layout.instances().filter_map(|instance| instance.holder).collect();
    let hides_props = !options.topology
        && !options.pose.is_given()
        && holders.len() < MADE_OF_PROPS
        && layout.instances().any(Instance::has_weights);
    let is_shown = |instance: &&Instance| {
        scene.is_none_or(|scene| in_scene(instance, scene))
            && !instance.is_flattened()
            && !(hides_props && instance.holder.is_some())
    };
    let hidden = Named::new("mesh", layout.instances().map(Instance::names))
        .select(Setting("hidden_meshes"), &options.hidden_meshes)?;
    let unhidden = layout.instances().zip(hidden).filter(|entry| !entry.1).map(|entry| entry.0);
    let shown: HashSet<NodeId> = unhidden.filter(is_shown).map(|instance| instance.node).collect();
    let character = load::whole_file(asset, &layout, |instance| shown.contains(&instance.node))?;
    if character.positions().is_empty() {
        return Err(Fault::new("", "it has no mesh to show", "give a file with a mesh"));
    }
    Ok(character)
}
