//! A page that shows a character in a browser, offline.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::check::check;
use super::load;
use super::rig::record::FitRecord;
use crate::checks::compare::compare_vertices;
use crate::checks::options::CheckOptions;
use crate::model::{Character, CharacterView, Instance, NodeId, gather_appearance, gather_morphs};
use crate::ops::asset::Asset;
use crate::render::page::{EarlierFit, Figure, Page, html_of, weight_data};
use crate::support::error::{Checked, Error, Fault};

/// Browsers hold a page's data as one string, and Chromium's end at 512 MiB.
const MOST_PAGE_BYTES: usize = 500 << 20;

/// Options for [`viewer`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ViewerOptions {
    /// Another skinning of the same mesh, shown beside the first and matched to it as by [`compare`](crate::compare).
    pub other: Option<Arc<Asset>>,
    /// The rules whose findings the page lists.
    pub check: CheckOptions,
}

/// Options for [`page_data`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PageOptions {
    /// Another skinning of the same mesh, as in [`ViewerOptions`].
    pub other: Option<Arc<Asset>>,
    /// The rules whose findings are listed. By default none are run.
    pub check: Option<CheckOptions>,
    /// Whether the textures are included, as they are by default. Without them, a page keeps those that it has.
    pub images: bool,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self { other: None, check: None, images: true }
    }
}

/// Makes one HTML page that needs no other file and no network, in which the character can be turned, posed and
/// played, and its weights seen.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// assert!(autorig::viewer(&asset, &Default::default())?.starts_with("<!doctype html>"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn viewer(asset: &Asset, options: &ViewerOptions) -> Result<String, Error> {
    let options = PageOptions { other: options.other.clone(), check: Some(options.check.clone()), images: true };
    refuse_if_huge(html_of(&gather(asset, &options)?)).map_err(|fault| asset.error(fault))
}

/// What [`viewer`] puts into its page, as JSON, for a page that is open already. Its form belongs to this release's
/// `viewer/src/data.ts`, and changes with it.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// assert!(autorig::page_data(&asset, &Default::default())?.contains("left lower arm"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn page_data(asset: &Asset, options: &PageOptions) -> Result<String, Error> {
    refuse_if_huge(gather(asset, options)?.to_string()).map_err(|fault| asset.error(fault))
}

/// The weights alone of [`page_data`], for a page that has the rest.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// assert!(autorig::page_weights(&asset)?.starts_with("{\"starts\":"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn page_weights(asset: &Asset) -> Result<String, Error> {
    Ok(weight_data(&asset.ask(shown_meshes)?.weights).to_string())
}

fn gather(asset: &Asset, options: &PageOptions) -> Result<Value, Error> {
    let other = options.other.as_deref();
    let view = asset.ask(if other.is_some() { load::skinned } else { shown_meshes })?;
    // This comes before the view has its clips, in which it would be compared in place of the test poses.
    let compare = |second: &Character| {
        let second = load::skinned(second)?;
        Ok((compare_vertices(&view, &second, asset.name())?, second.skeleton))
    };
    let compared = other.map(|other| other.ask(compare)).transpose()?;
    let (character, record) = (asset.ask(|whole| complete(whole, view))?, asset.ask(FitRecord::of)?);

    let assets: Vec<&Asset> = std::iter::once(asset).chain(other).collect();
    let second = compared.iter().map(|(found, skeleton)| (&found.posable, skeleton));
    let skinnings = std::iter::once((&character.weights, &character.skeleton)).chain(second);
    let figure = |((own, name), (weights, skeleton))| {
        let findings = options.check.as_ref().map(|rules| check(own, rules)).unwrap_or_default();
        Figure { name, weights, skeleton, findings }
    };
    let page = Page {
        character: &character,
        whole: &asset.character,
        fit: EarlierFit { markers: &record.markers, joints: &record.joints },
        figures: assets.iter().copied().zip(short_names(&assets)).zip(skinnings).map(figure).collect(),
        differences: compared.as_ref().map(|(found, _)| &found.gaps[..]),
        has_images: options.images,
    };
    page.data().map_err(|fault| asset.error(fault))
}

/// The meshes of the scene that viewers open, or else all, with those that only a clip scales up from nothing.
fn shown_meshes(character: &Character) -> Checked<CharacterView> {
    let layout = load::layout(character)?.unflattened();
    let is_opened = |instance: &&Instance| layout.scene.scenes_of(instance.node).contains(&layout.scene.default_scene);
    let opened: HashSet<NodeId> = layout.instances().filter(is_opened).map(|instance| instance.node).collect();
    let view = load::whole_view(character, &layout, |instance| opened.is_empty() || opened.contains(&instance.node))?;
    if view.positions().is_empty() && view.skeleton.joints.is_empty() {
        return Err(Fault::new("", "it has no mesh or skeleton to show", "give a file with a mesh"));
    }
    Ok(view)
}

fn complete(character: &Character, mut view: CharacterView) -> Checked<CharacterView> {
    view.clips = character.clips()?;
    view.morphs = gather_morphs(character, &view.geometry)?;
    view.appearance = gather_appearance(character, &view.geometry)?;
    Ok(view)
}

/// A page gets passed on, so it shows no more of the paths than tells the files apart.
fn short_names(assets: &[&Asset]) -> Vec<String> {
    let last = |parts: usize| -> Vec<String> {
        let tail = |asset: &&Asset| {
            let all: Vec<_> = Path::new(asset.name()).iter().map(|part| part.to_string_lossy()).collect();
            all[all.len().saturating_sub(parts)..].join("/")
        };
        assets.iter().map(tail).collect()
    };
    Some(last(1)).filter(|names| names.first() != names.get(1)).unwrap_or_else(|| last(2))
}

fn refuse_if_huge(page: String) -> Checked<String> {
    if page.len() > MOST_PAGE_BYTES {
        let cause = format!("its page would take {} MiB, more than a browser can open", page.len() >> 20);
        return Err(Fault::new("", cause, "draw a .png instead, or reduce its meshes or textures"));
    }
    Ok(page)
}
