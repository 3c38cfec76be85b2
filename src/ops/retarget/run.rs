//! From a character and motions to the character with more animations.

use super::clips::{self, Made};
use super::map::JointMap;
use super::motion::Motion;
use super::options::RetargetOptions;
use super::pairing::{self, Pairing};
use super::report::RetargetReport;
use crate::model::{Character, Instance, Layout, Rig, gather_geometry};
use crate::ops::asset::Asset;
use crate::ops::load;
use crate::ops::new_clips::Adding;
use crate::rigging::retarget::target::Target;
use crate::support::error::{Checked, Error, Fault};

/// Appends the motions' animations to a rigged character, of which nothing else changes.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (skinned, _) = autorig::bind(asset, &Default::default())?;
/// let walk = autorig::Motion::open("fixtures/walk.bvh", &Default::default())?;
/// let (walking, report) = autorig::retarget(skinned, &[walk], &Default::default())?;
/// assert!(report.sources[0].animations[0].loops);
/// walking.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn retarget(asset: Asset, motions: &[Motion], options: &RetargetOptions) -> Result<(Asset, RetargetReport), Error> {
    let warnings = asset.warnings().to_vec();
    let (asset, mut report) = asset.change(|character| add_clips(character, motions, options))?;
    report.warnings.splice(0..0, warnings);
    Ok((asset, report))
}

impl Motion {
    /// The match of a target's joints with this motion's, as a map to edit. It goes as far as it can even for bodies
    /// that [`retarget`] refuses as unlike.
    pub fn map_onto(&self, target: &Asset, options: &RetargetOptions) -> Result<JointMap, Error> {
        let draft = || {
            let (targets, map) = (targets(&target.character, &load::layout(&target.character)?)?, options.map.as_ref());
            let pairing = Pairing::first_fit(&targets, self, map).or_else(|_| Pairing::new(&targets[0], self, map))?;
            Ok(pairing::describe(&pairing.matching(), &self.file).map())
        };
        draft().map_err(|fault| target.error(fault))
    }
}

fn add_clips(character: &mut Character, motions: &[Motion], options: &RetargetOptions) -> Checked<RetargetReport> {
    let targets = targets(character, &load::layout(character)?)?;
    let Made { clips, mut report } = clips::make(&targets, motions, options)?;
    let keys: Vec<usize> = clips.iter().map(|clip| clip.tracks.iter().map(|track| track.times.len()).sum()).collect();
    let adding = Adding { replaces: options.replace, bakes_springs: options.bake_springs, is_generated: false };
    let names = adding.add(character, clips, &mut report.warnings)?;
    let entries = report.sources.iter_mut().flat_map(|source| &mut source.animations);
    entries.zip(names.into_iter().zip(keys)).for_each(|(entry, own)| (entry.name, entry.keys) = own);
    Ok(report)
}

/// The skeletons that move something, the likeliest to be the character's first. There is at least one.
pub fn targets(character: &Character, layout: &Layout) -> Checked<Vec<Target>> {
    let is_skinned = |rig: &Rig| rig.instances.iter().any(Instance::has_weights);
    let mut rigs: Vec<&Rig> = layout.rigs.iter().collect();
    rigs.sort_by_key(|rig| std::cmp::Reverse((is_skinned(rig), rig.skeleton.len())));
    if rigs.is_empty() {
        return Err(Fault::new("", "it has no skeleton to animate", "give it one with `autorig rig`"));
    }
    let target = |rig: &&Rig| {
        let props = rig.instances.iter().filter(|instance| instance.holder.is_some() && !instance.is_flattened());
        // A prop that cannot be read is no reason not to move.
        let props =
            gather_geometry(character, props.cloned().collect()).or_else(|_| gather_geometry(character, Vec::new()));
        Target::new(load::weighted_view(character, layout, rig)?, &props?)
    };
    let is_seen = |rig: &&&Rig| is_skinned(rig) || rig.skeleton.joints.iter().any(|joint| joint.holds_prop);
    let mut targets =
        rigs.iter().take(1).chain(rigs[1..].iter().filter(is_seen)).map(target).collect::<Checked<Vec<_>>>()?;
    targets.sort_by_cached_key(|target| !target.covers_its_skeleton());
    Ok(targets)
}
