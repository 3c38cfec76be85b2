//! A page that shows a character in a browser, offline.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::check::check;
use super::load;
use crate::checks::compare::compare_vertices;
use crate::checks::options::CheckOptions;
use crate::model::{Character, CharacterView, Instance, NodeId, gather_appearance, gather_morphs};
use crate::ops::asset::Asset;
use crate::render::page::{Figure, Page};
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

/// Makes one HTML page that needs no other file and no network, in which the character can be turned, posed and
/// played, and its weights seen.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// assert!(autorig::viewer(&asset, &Default::default())?.starts_with("<!doctype html>"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn viewer(asset: &Asset, options: &ViewerOptions) -> Result<String, Error> {
    let other = options.other.as_deref();
    let shown = if other.is_some() { load::skinned } else { shown_meshes };
    let character = asset.ask(|whole| complete(whole, shown(whole)?))?;
    let compare =
        |other: &Asset| other.ask(|second| compare_vertices(&character, &load::skinned(second)?, asset.name()));
    let compared = other.map(compare).transpose()?;

    let assets: Vec<&Asset> = std::iter::once(asset).chain(other).collect();
    let weights = std::iter::once(&character.weights).chain(compared.iter().map(|found| &found.posable));
    let figure = |((own, name), weights)| Figure { name, weights, findings: check(own, &options.check) };
    let page = Page {
        character: &character,
        figures: assets.iter().copied().zip(short_names(&assets)).zip(weights).map(figure).collect(),
        differences: compared.as_ref().map(|found| &found.gaps[..]),
    };
    page.html().and_then(refuse_if_huge).map_err(|fault| asset.error(fault))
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
