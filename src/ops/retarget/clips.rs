//! The new clips for a file's skeletons, and the report on them. Nothing here knows a format.

use std::collections::HashSet;

use super::motion::Motion;
use super::options::RetargetOptions;
use super::pairing::{self, Pairing};
use super::report::{AnimationReport, RetargetReport, SourceReport};
use crate::model::{Clip, NodeId};
use crate::ops::new_clips::is_finite;
use crate::rigging::retarget::attachment::Attachment;
use crate::rigging::retarget::solver::{Retargeted, Retargeter};
use crate::rigging::retarget::target::Target;
use crate::rigging::retarget::travel::Travel;
use crate::support::error::{Checked, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;
use crate::support::warning::WarningKind;

/// Frames times the joints of both skeletons: twenty minutes at 120 Hz between two bodies with fingers.
const MOST_JOINT_FRAMES: usize = if cfg!(fuzzing) { 20_000 } else { 20_000_000 };
const FPS: Setting = Setting("fps");

pub struct Made {
    pub clips: Vec<Clip>,
    pub report: RetargetReport,
}

pub fn make(targets: &[Target], motions: &[Motion], options: &RetargetOptions) -> Checked<Made> {
    options.edits.validate()?;
    if options.fps.is_some_and(|fps| !(1.0..=1000.0).contains(&fps)) {
        return Err(Fault::of(FPS, "is out of range", "give a rate from 1 to 1000"));
    }
    let (mut clips, mut report) = (Vec::new(), RetargetReport::default());
    for (motion, given) in motions.iter().zip(chosen(motions, &options.animations)?).filter(|entry| !entry.1.is_empty())
    {
        report.warnings.extend(
            motion
                .warnings
                .iter()
                .map(|warning| WarningKind::IncompleteInput.saying(format!("{}: {warning}", motion.file))),
        );
        let (own, made) = convert_all(targets, motion, &given, options)?;
        for entry in own.animations.iter().filter(|entry| entry.is_forced) {
            let (file, name, range) = (&motion.file, &entry.name, Setting("range"));
            let message =
                format!("{file}: '{name}' does not repeat, so its loop is forced; choose a part with {range}");
            report.warnings.push(WarningKind::IncompleteInput.saying(message));
        }
        clips.extend(made);
        report.sources.push(own);
    }
    Ok(Made { clips, report })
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

/// The first skeleton that fits plays the clips, and so does any other whole body that fits. What they wear moves along.
fn convert_all(
    targets: &[Target],
    motion: &Motion,
    given: &[&Clip],
    options: &RetargetOptions,
) -> Checked<(SourceReport, Vec<Clip>)> {
    let main = Pairing::first_fit(targets, motion, options.map.as_ref())?;
    let (report, mut made) = convert(&main, motion, given, options)?;
    let as_body = |target| {
        let pairing = Pairing::new(target, motion, None).and_then(Pairing::checked).ok()?;
        (pairing.figure.body.plan == main.figure.body.plan && pairing.target.covers_its_skeleton()).then_some(pairing)
    };
    let others = targets.iter().filter(|&target| !std::ptr::eq(target, main.target));
    let mut others: Vec<(&Target, Option<Pairing>)> = others.map(|target| (target, as_body(target))).collect();
    others.sort_by_key(|(_, body)| body.is_none());
    let mut wearers = vec![main.target];
    for (other, body) in others {
        let moved: HashSet<NodeId> = made[0].tracks.iter().map(|track| track.node).collect();
        if let Some(worn) = wearers.iter().find_map(|wearer| Attachment::new(wearer, &moved, other, body.is_some())) {
            for (clip, entry) in made.iter_mut().zip(&report.animations) {
                clip.tracks.extend(worn.tracks(clip, entry.frames - 1));
            }
        } else if let Some(body) = body {
            let (_, more) = convert(&body, motion, given, options)?;
            made.iter_mut().zip(more).for_each(|(clip, more)| clip.tracks.extend(more.tracks));
            wearers.push(other);
        }
    }
    Ok((report, made))
}

fn convert(
    pairing: &Pairing,
    motion: &Motion,
    given: &[&Clip],
    options: &RetargetOptions,
) -> Checked<(SourceReport, Vec<Clip>)> {
    let matching = pairing.matching();
    let retargeter = Retargeter::new(pairing.target, &matching, &pairing.source);
    let travel = Travel::chosen(options.in_place, options.root_motion, &pairing.figure)?;
    let (mut report, mut made) = (pairing::describe(&matching, &motion.file), Vec::new());
    for &clip in given {
        let (edits, name) = (&options.edits, motion.title(clip));
        let span = edits.span(&name, clip.duration())?;
        let steps = retargeter.steps(clip, span, options.fps.map(|fps| fps / edits.factor()));
        let refusal =
            |cause: String, fix: String| Fault::new("", format!("animation '{name}' of {} {cause}", motion.file), fix);
        let most = MOST_JOINT_FRAMES / (pairing.figure.skeleton.len() + pairing.source.figure.skeleton.len());
        if steps >= most {
            let cause = format!("would have over {most} frames, the limit for skeletons of this size");
            let rate = (most.saturating_sub(1) as f64 * edits.factor() / (span[1] - span[0])).floor();
            let or_lower = if rate >= 1.0 { format!(", or give {FPS} {rate} or less") } else { String::new() };
            return Err(refusal(cause, format!("split it into shorter clips{or_lower}")));
        }
        let Retargeted { tracks, frames, range, loops, is_forced, contacts } =
            retargeter.retarget(clip, span, steps, travel, edits);
        let clip = Clip { name: edits.title(&name), tracks };
        if !is_finite(&clip) {
            return Err(refusal(
                "gives numbers that are not finite".into(),
                "look for joints with a scale of zero".into(),
            ));
        }
        let (name, seconds) = (clip.name.clone(), (range[1] - range[0]) / edits.factor());
        report.animations.push(AnimationReport { name, seconds, range, frames, keys: 0, loops, is_forced, contacts });
        made.push(clip);
    }
    Ok((report, made))
}
