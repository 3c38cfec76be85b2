//! From a character and motions to the character with more animations.

use super::map::JointMap;
use super::motion::Motion;
use super::options::RetargetOptions;
use super::pairing;
use super::report::{AnimationReport, RetargetReport, SourceReport};
use crate::animation::deformer::Skinning;
use crate::animation::pose::Pose;
use crate::animation::posed::Posed;
use crate::editing::tracks::insert_clip;
use crate::math::Vec3;
use crate::model::Character;
use crate::model::{CharacterView, Clip, Instance, Layout, Rig};
use crate::ops::asset::Asset;
use crate::ops::correct::bake::bake_drivers;
use crate::ops::load;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::hints;
use crate::rigging::retarget::solver::Retargeter;
use crate::rigging::retarget::source::Source;
use crate::support::error::{Checked, Error, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;
use crate::support::warning::WarningKind;

/// Frames times the joints of both skeletons: twenty minutes at 120 Hz between two bodies with fingers.
const MOST_JOINT_FRAMES: usize = if cfg!(fuzzing) { 20_000 } else { 20_000_000 };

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
    let report = RetargetReport { warnings: asset.warnings().to_vec(), ..RetargetReport::default() };
    asset.change(|character| add_clips(character, motions, options, report))
}

/// A skeleton of the target with its skinned meshes, and where their vertices are in the stored pose.
struct Target {
    character: CharacterView,
    stored: Vec<Vec3>,
}

fn add_clips(
    character: &mut Character,
    motions: &[Motion],
    options: &RetargetOptions,
    mut report: RetargetReport,
) -> Checked<RetargetReport> {
    if options.fps.is_some_and(|fps| !(1.0..=1000.0).contains(&fps)) {
        return Err(Fault::of(Setting("fps"), "is out of range", "give a rate from 1 to 1000"));
    }
    let layout = load::layout(character)?;
    let targets = targets(character, &layout)?;
    let mut names = character.clip_names();
    let first_new = names.len();
    for (motion, clips) in motions.iter().zip(chosen(motions, &options.animations)?).filter(|entry| !entry.1.is_empty())
    {
        report.warnings.extend(
            motion
                .warnings
                .iter()
                .map(|warning| WarningKind::IncompleteInput.saying(format!("{}: {warning}", motion.file))),
        );
        // The largest skeleton must match. Others, such as a second copy for clothes, move along if they do.
        let (mut own, mut made) = convert(&targets[0], motion, &clips, options)?;
        for other in targets[1..].iter().filter_map(|target| {
            convert(target, motion, &clips, &RetargetOptions { map: None, ..options.clone() }).ok()
        }) {
            made.iter_mut().zip(other.1).for_each(|(clip, more)| clip.tracks.extend(more.tracks));
        }
        for (mut clip, entry) in made.into_iter().zip(&mut own.animations) {
            let spellings =
                (1..).map(|count| if count == 1 { clip.name.clone() } else { format!("{} {count}", clip.name) });
            let name = spellings.into_iter().find(|name| !names.contains(name)).unwrap_or_default();
            if name != clip.name {
                report.warnings.push(
                    WarningKind::NameTaken
                        .saying(format!("it has an animation '{}' already, so the new one is '{name}'", clip.name)),
                );
            }
            (entry.name, entry.keys) = (name.clone(), clip.tracks.iter().map(|track| track.times.len()).sum());
            names.push(name.clone());
            clip.name = name;
            insert_clip(character, clip, usize::MAX);
        }
        report.sources.push(own);
    }
    bake_drivers(character, first_new..)?;
    Ok(report)
}

/// The largest first. There is at least one.
fn targets(character: &Character, layout: &Layout) -> Checked<Vec<Target>> {
    let is_skinned = |rig: &&Rig| rig.instances.iter().any(Instance::has_weights);
    let mut rigs: Vec<&Rig> = layout.rigs.iter().collect();
    rigs.sort_by_key(|rig| std::cmp::Reverse((is_skinned(rig), rig.skeleton.len())));
    if rigs.is_empty() {
        return Err(Fault::new("", "it has no skeleton to animate", "give it one with `autorig rig`"));
    }
    let target = |rig: &Rig| {
        let character = load::weighted_view(character, layout, rig)?;
        let stored = Posed::new(&character, &Pose::default(), Skinning::Linear).positions()?;
        Ok(Target { character, stored })
    };
    rigs.iter().take(1).chain(rigs[1..].iter().filter(|rig| is_skinned(rig))).map(|rig| target(rig)).collect()
}

/// For each motion, the clips that the patterns name. Each pattern must name one somewhere.
fn chosen<'a>(motions: &'a [Motion], patterns: &[String]) -> Checked<Vec<Vec<&'a Clip>>> {
    let titles: Vec<String> =
        motions.iter().flat_map(|motion| motion.clips.iter().map(|clip| motion.title(clip))).collect();
    let all: Vec<&str> = motions.iter().flat_map(Motion::animations).collect();
    // Blender puts the armature's name before each clip's.
    let names =
        all.iter().zip(&titles).map(|(&name, title)| vec![name, title, name.rsplit('|').next().unwrap_or(name)]);
    let is_named = Named::new("animation of the sources", names).select(Setting("animations"), patterns);
    let mut is_named =
        is_named.map_err(|fault| fault.with_fix(format!("give one of '{}'", all.join("', '"))))?.into_iter();
    let mut own = |motion: &'a Motion| {
        motion.clips.iter().filter(|_| is_named.next() == Some(true) || patterns.is_empty()).collect()
    };
    Ok(motions.iter().map(&mut own).collect())
}

fn read_bodies<'a>(
    target: &Target,
    motion: &'a Motion,
    options: &RetargetOptions,
) -> Checked<(Figure, Source<'a>, pairing::Pairs)> {
    let (mut figure, mut source) = (Figure::new(target.character.skeleton.clone()), motion.source());
    let resolve = |map| pairing::resolve(map, &figure.skeleton, (&source.figure.skeleton, &motion.file));
    let pairs = options.map.as_ref().map(resolve).transpose()?.unwrap_or_default();
    if !pairs.is_empty() {
        let both = pairs.iter().filter_map(|&(own, other)| Some((own, other?)));
        figure = hints::informed(&figure, &source.figure, both.clone()).unwrap_or(figure);
        source.figure =
            hints::informed(&source.figure, &figure, both.map(|(own, other)| (other, own))).unwrap_or(source.figure);
    }
    Ok((figure.sized_as_in(&target.character.scene), source, pairs))
}

fn convert(
    target: &Target,
    motion: &Motion,
    clips: &[&Clip],
    options: &RetargetOptions,
) -> Checked<(SourceReport, Vec<Clip>)> {
    let (figure, source, pairs) = read_bodies(target, motion, options)?;
    let matching = pairing::matching(&figure, &source.figure, &motion.file, &pairs)?;
    let retargeter = Retargeter::new(&target.character, &target.stored, &matching, &source);
    let (mut report, mut made) = (pairing::describe(&matching, &motion.file), Vec::new());
    for &clip in clips {
        let (steps, name) = (retargeter.steps(clip, options.fps), motion.title(clip));
        let refusal =
            |cause: String, fix: String| Fault::new("", format!("animation '{name}' of {} {cause}", motion.file), fix);
        let most = MOST_JOINT_FRAMES / (figure.skeleton.len() + source.figure.skeleton.len());
        if steps >= most {
            let cause = format!("would have over {most} frames, the limit for skeletons of this size");
            return Err(refusal(cause, format!("split it, or lower the rate with {}", Setting("fps"))));
        }
        let result = retargeter.retarget(clip, steps, options.in_place);
        if !result.tracks.iter().flat_map(|track| &track.values).all(|&value| (value as f32).is_finite()) {
            return Err(refusal(
                "gives numbers that are not finite".into(),
                "look for joints with a scale of zero".into(),
            ));
        }
        let (seconds, frames, loops, contacts) = (clip.duration(), steps + 1, result.loops, result.contacts);
        report.animations.push(AnimationReport { seconds, frames, loops, contacts, ..AnimationReport::default() });
        made.push(Clip { name, tracks: result.tracks });
    }
    Ok((report, made))
}
impl Motion {
    /// The match of a target's joints with this motion's, as a map to edit. It goes as far as it can even for bodies
    /// that [`retarget`] refuses as unlike.
    pub fn map_onto(&self, target: &Asset, options: &RetargetOptions) -> Result<JointMap, Error> {
        let draft = || {
            let targets = targets(&target.character, &load::layout(&target.character)?)?;
            let (figure, source, pairs) = read_bodies(&targets[0], self, options)?;
            Ok(pairing::describe(&pairing::as_far_as_it_goes(&figure, &source.figure, &pairs), &self.file).map())
        };
        draft().map_err(|fault| target.error(fault))
    }
}
