//! Whether `rig` and `convert` add chains, as their last step.

use crate::ops::asset::Asset;
use crate::ops::chains::options::{AddedChain, ChainOptions};
use crate::ops::chains::run::add_chains;
use crate::ops::rig::markers::Markers;
use crate::support::error::Error;
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// Unless the user has `asked` for chains or against them, a new avatar gets them, and so does what markers draw one on.
pub fn add_wanted_chains(
    asset: Asset,
    asked: Option<bool>,
    is_new_avatar: bool,
    markers: Option<&Markers>,
    warnings: &mut Vec<Warning>,
) -> Result<(Asset, Vec<AddedChain>), Error> {
    let are_marked = markers.is_some_and(|markers| !markers.chains.is_empty());
    // A figure of rigid parts has nothing that could bend.
    let mut skinned = asset.character.nodes.iter().filter_map(|node| node.skin.and(node.mesh));
    let can_bend = skinned.any(|mesh| asset.character.meshes[mesh].header.weight_format.is_some());
    if !asked.unwrap_or(are_marked || is_new_avatar && can_bend) {
        return Ok((asset, Vec::new()));
    }
    let (asset, report) = add_chains(asset, &ChainOptions { markers: markers.cloned() })?;
    warnings.extend(report.warnings);
    if asked.is_some() && !are_marked && report.chains.is_empty() {
        let what = if asset.springs().is_empty() {
            "nothing was found to hang from it"
        } else {
            "all that hangs has springs already"
        };
        warnings.push(
            WarningKind::NothingToDo
                .saying(format!("{what}, so it got no chains; {} can draw some", Setting("markers"))),
        );
    }
    Ok((asset, report.chains))
}
