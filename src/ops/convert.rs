//! Says what an opened asset holds, and on request makes an avatar of it or adds chains. Opening a file of another format is what converts it.

use serde::Serialize;

use super::avatar::options::{AvatarOptions, AvatarReport};
use super::avatar::run::make_avatar;
use super::avatar::swinging::add_wanted_chains;
use super::chains::options::AddedChain;
use super::load;
use super::rig::markers::Markers;
use crate::model::gather_geometry;
use crate::ops::asset::Asset;
use crate::support::error::{Checked, Error};
use crate::support::warning::Warning;

/// Options for [`convert_with`]. Start from the default, which changes nothing.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// Makes it a VRM avatar, as [`make_avatar`](crate::make_avatar) does.
    pub avatar: Option<AvatarOptions>,
    /// Whether what hangs gets joints and springs, as from [`add_chains`](crate::add_chains). By default it does when the
    /// asset becomes an avatar, or the markers have chains.
    pub chains: Option<bool>,
    /// Their `chains` add, move and remove chains.
    pub markers: Option<Markers>,
}

/// What [`convert`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConvertReport {
    /// The number of placed meshes.
    pub meshes: usize,
    /// Their vertices, counted again at each seam.
    pub vertices: usize,
    /// Their triangles.
    pub triangles: usize,
    /// Their morph targets.
    pub morph_targets: usize,
    /// The joints of all skeletons.
    pub joints: usize,
    /// The names of the animations.
    pub clips: Vec<String>,
    /// The avatar that it became, if it was to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub avatar: Option<AvatarReport>,
    /// The chains that it got.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chains: Vec<AddedChain>,
    /// What did not carry over.
    pub warnings: Vec<Warning>,
}

/// Checks that an asset's meshes and skeletons can be read, and reports what carried over into it and what did not.
/// [`Asset::save`] then writes it as glTF.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/formats/wedge.obj", &Default::default())?;
/// let (asset, report) = autorig::convert(asset)?;
/// assert_eq!(report.triangles, 8);
/// asset.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn convert(asset: Asset) -> Result<(Asset, ConvertReport), Error> {
    convert_with(asset, &ConvertOptions::default())
}

/// [`convert`], and what the options ask.
///
/// ```
/// let bare = autorig::Asset::open("fixtures/bare.glb", &Default::default())?;
/// let mut options = autorig::ConvertOptions::default();
/// options.avatar = Some(Default::default());
/// let (avatar, _) = autorig::convert_with(autorig::rig(bare, &Default::default())?.0, &options)?;
/// assert!(avatar.is_vrm());
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn convert_with(mut asset: Asset, options: &ConvertOptions) -> Result<(Asset, ConvertReport), Error> {
    let (mut avatar, is_new_avatar) = (None, options.avatar.is_some() && !asset.is_vrm());
    if let Some(options) = &options.avatar {
        (asset, avatar) = make_avatar(asset, options).map(|(asset, report)| (asset, Some(report)))?;
    }
    let mut warnings = Vec::from_iter(avatar.iter().flat_map(|avatar| avatar.warnings.clone()));
    let (asset, chains) =
        add_wanted_chains(asset, options.chains, is_new_avatar, options.markers.as_ref(), &mut warnings)?;
    let mut report = describe(&asset).map_err(|fault| asset.error(fault))?;
    report.warnings.extend(warnings);
    Ok((asset, ConvertReport { avatar, chains, ..report }))
}

fn describe(asset: &Asset) -> Checked<ConvertReport> {
    let character = &asset.character;
    let layout = load::layout(character)?.unflattened();
    let geometry = gather_geometry(character, layout.instances().cloned().collect())?;
    Ok(ConvertReport {
        meshes: geometry.instances.len(),
        vertices: geometry.mesh.positions.len(),
        triangles: geometry.mesh.triangles.len(),
        morph_targets: layout.instances().map(|instance| character.meshes[instance.mesh].morphs.len()).sum(),
        joints: layout.rigs.iter().map(|rig| rig.skeleton.len()).sum(),
        clips: character.clip_names(),
        avatar: None,
        chains: Vec::new(),
        warnings: asset.losses(),
    })
}
