//! Pictures of a character's weights and topology, drawn without a GPU, and the same as a coloured model.

use std::collections::{HashMap, HashSet};

use super::correct::bake::bake_drivers;
use super::edit::open_editors;
use super::load;
use super::pose::pose;
use crate::animation::poser::PoseOptions;
use crate::animation::range_of_motion::range_of_motion;
use crate::editing::paint::paint;
use crate::editing::tracks::insert_clip;
use crate::model::Character;
use crate::model::no_weights;
use crate::model::{CharacterView, Instance, NodeId, gather_appearance, gather_morphs};
use crate::ops::asset::Asset;
use crate::render::backdrop::add_backdrop;
use crate::render::colours;
use crate::render::film::options::FilmOptions;
use crate::render::film::player::Player;
use crate::render::film::reel;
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
/// If the asset is a garment with a file of its own, its `body` is drawn under it in grey, and follows the garment's
/// joints by name.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// assert!(autorig::preview(&asset, None, &Default::default())?.starts_with(b"\x89PNG"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn preview(asset: &Asset, body: Option<&Asset>, options: &PreviewOptions) -> Result<Vec<u8>, Error> {
    let body = body.map(|body| body.ask(|character| read_shown(character, &PreviewOptions::default()))).transpose()?;
    asset.ask(|character| draw(character, body.as_ref(), options))
}

fn draw(character: &Character, body: Option<&CharacterView>, options: &PreviewOptions) -> Checked<Vec<u8>> {
    let mut view = read_shown(character, options)?;
    if options.pose.is_given() || character.has_drivers() {
        load::prepare_to_pose(character, &mut view, &options.pose)?;
    }
    let own_meshes = view.geometry.instances.len();
    body.into_iter().for_each(|body| add_backdrop(&mut view, body));
    let mut subject = Subject::before_backdrop(&view, options, own_meshes)?;
    subject.selected = selected(character, &subject, options)?;
    Studio { subject: &subject, options }.png()
}

/// Draws characters in their own colours, side by side, as an animated PNG that loops. Each comes with the name,
/// pattern or index of the animation that it plays.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let mut options = autorig::FilmOptions::default();
/// options.size = 64;
/// assert!(autorig::film(&[(&asset, "wave")], &options)?.starts_with(b"\x89PNG"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn film(cast: &[(&Asset, &str)], options: &FilmOptions) -> Result<Vec<u8>, Error> {
    let Some((first, _)) = cast.first() else {
        return Err(Fault::new("", "it has no character", "give at least one").in_file("the film"));
    };
    let read = |&(asset, animation): &(&Asset, &str)| {
        let (size, hidden_meshes) = (options.size, options.hidden_meshes.clone());
        let pose = PoseOptions { animation: Some(animation.to_owned()), ..PoseOptions::default() };
        let shown = PreviewOptions { size, hidden_meshes, pose, ..PreviewOptions::default() };
        asset.ask(|character| {
            let mut view = read_shown(character, &shown)?;
            view.clips = vec![load::clip_for(Setting("play"), character, animation)?];
            view.morphs = gather_morphs(character, &view.geometry)?;
            view.appearance = gather_appearance(character, &view.geometry)?;
            Ok(view)
        })
    };
    let views = cast.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let players = views.iter().zip(cast).map(|(view, (asset, _))| asset.ask(|_| Player::new(view)));
    reel::png(&players.collect::<Result<Vec<_>, _>>()?, options).map_err(|fault| first.error(fault))
}

/// How strongly an edit would apply to each of the subject's vertices, if the options have a selection.
fn selected(character: &Character, subject: &Subject, options: &PreviewOptions) -> Checked<Option<Vec<f32>>> {
    let Some(wanted) = &options.selection else { return Ok(None) };
    let editors = open_editors(character, &load::layout(character)?, Instance::has_weights, wanted, &[])?;
    if editors.is_empty() {
        return Err(no_weights());
    }
    let all = selection::strengths(&editors, wanted)?;
    let mut by_node = HashMap::new();
    for (Editor { character: CharacterView { geometry, .. }, .. }, strengths) in editors.iter().zip(&all) {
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
    let colour = |character: &mut Character| {
        let view = read_shown(character, options)?;
        let mut subject = Subject::new(&view, options)?;
        subject.selected = selected(character, &subject, options)?;
        let linear: Vec<_> = subject.colours(options).0.into_iter().map(colours::to_linear).collect();
        paint(character, &view.geometry, &linear)?;
        if let Some(name) = &options.pose.animation {
            load::clip(character, name)?;
        } else if subject.is_skinned && !is_posed {
            insert_clip(character, range_of_motion(&view, &subject.shown_joints()), 0);
            bake_drivers(character, ..1)?;
        }
        Ok(())
    };
    let (painted, ()) = asset.clone().change(colour)?;
    Ok(if is_posed { pose(painted, &options.pose)?.0 } else { painted })
}

/// The meshes of the scene that a viewer opens.
fn read_shown(character: &Character, options: &PreviewOptions) -> Checked<CharacterView> {
    options.validate()?;
    let layout = load::layout(character)?;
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
    let view = load::whole_view(character, &layout, |instance| shown.contains(&instance.node))?;
    if view.positions().is_empty() {
        return Err(Fault::new("", "it has no mesh to show", "give a file with a mesh"));
    }
    Ok(view)
}
