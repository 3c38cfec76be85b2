//! Says what an opened asset holds. Opening a file of another format is what converts it.

use serde::Serialize;

use super::load;
use crate::model::gather_geometry;
use crate::ops::asset::Asset;
use crate::support::error::{Checked, Error};
use crate::support::warning::Warning;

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
    let report = describe(&asset).map_err(|fault| asset.error(fault))?;
    Ok((asset, report))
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
        warnings: asset.losses(),
    })
}
