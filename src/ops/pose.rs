//! Writes a pose as a static model.

use rayon::prelude::*;

use super::load;
use crate::animation::finish::Finish;
use crate::animation::posed::Posed;
use crate::animation::poser::{PoseOptions, Poser};
use crate::editing::freeze::{Deformation, freeze};
use crate::math::is_mirrored;
use crate::model::Character;
use crate::ops::asset::Asset;
use crate::rigging::reach::Reacher;
use crate::support::error::{Checked, Error};
use crate::support::warning::{Warning, WarningKind};

/// What [`pose`] has to say.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PoseReport {
    /// One for each goal that is out of reach.
    pub warnings: Vec<Warning>,
}

/// Makes a static model of the asset in a pose: no skins, morph targets or animations are left.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (skinned, _) = autorig::bind(asset, &Default::default())?;
/// let mut options = autorig::PoseOptions::default();
/// options.reaches.push(("hand.L".to_owned(), [0.3, 1.4, 9.0]));
/// let (_, report) = autorig::pose(skinned, &options)?;
/// assert!(report.warnings[0].contains("cannot reach"));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn pose(asset: Asset, options: &PoseOptions) -> Result<(Asset, PoseReport), Error> {
    asset.change(|character| {
        Ok(PoseReport { warnings: WarningKind::OutOfReach.each(apply_pose(character, options)?).collect() })
    })
}

fn apply_pose(character: &mut Character, options: &PoseOptions) -> Checked<Vec<String>> {
    let layout = load::layout(character)?.unflattened();
    let mut view = load::whole_view(character, &layout, |_| true)?;
    load::prepare_to_pose(character, &mut view, options)?;
    let mut pose = Poser::new(&view, options)?.pose_at(options.time.unwrap_or(0.0));
    let warnings = Reacher::new(&view, options)?.map_or_else(Vec::new, |reacher| reacher.apply(&mut pose));
    Finish::new(&view, options)?.apply(&mut pose);
    let (posed, geometry) = (Posed::new(&view, &pose, options.skinning), &view.geometry);
    freeze(character, &layout, geometry, &pose.transforms, |submesh| {
        let instance = &geometry.instances[submesh];
        let matrices = posed.deformer(submesh)?.map(|deformer| {
            let vertices = geometry.mesh.submeshes[submesh].vertices.clone().into_par_iter();
            vertices.map(|vertex| deformer.matrix(view.weights.row(vertex)) * instance.to_world).collect()
        });
        let (is_mirrored, morph_weights) = (is_mirrored(&posed.worlds[instance.node]), posed.morph_weights(submesh));
        Ok(Deformation { matrices, is_mirrored, morph_weights })
    })?;
    Ok(warnings)
}
