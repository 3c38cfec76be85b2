//! From a rigged character to the character with generated animations.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::options::{AnimateOptions, AnimateReport, GeneratedClip};
use crate::anatomy::body::BodyPlan;
use crate::model::{Character, NodeId};
use crate::ops::asset::Asset;
use crate::ops::load;
use crate::ops::new_clips::{Adding, is_finite};
use crate::ops::retarget::run::targets;
use crate::rigging::gaits::action::Action;
use crate::rigging::gaits::animator::{Animator, Generated, Request};
use crate::rigging::retarget::attachment::Attachment;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::target::Target;
use crate::rigging::retarget::travel::Travel;
use crate::support::error::{Checked, Error, Fault};
use crate::support::setting::Setting;

/// A gait is still itself within these factors of its usual speed.
const PACES: RangeInclusive<f64> = 0.2..=2.5;
const SPEED: Setting = Setting("speed");

/// Appends generated animations to a rigged character, of which nothing else changes.
///
/// ```
/// let bare = autorig::Asset::open("fixtures/bare.glb", &Default::default())?;
/// let (rigged, _) = autorig::rig(bare, &Default::default())?;
/// let (moving, report) = autorig::animate(rigged, &Default::default())?;
/// assert_eq!(report.animations[1].name, "walk");
/// moving.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn animate(asset: Asset, options: &AnimateOptions) -> Result<(Asset, AnimateReport), Error> {
    let warnings = asset.warnings().to_vec();
    let (asset, mut report) = asset.change(|character| add_clips(character, options))?;
    report.warnings.splice(0..0, warnings);
    Ok((asset, report))
}

fn add_clips(character: &mut Character, options: &AnimateOptions) -> Checked<AnimateReport> {
    options.edits.validate()?;
    let targets = targets(character, &load::layout(character)?)?;
    let (body, mut made) = generate(&targets[0], options)?;
    move_others(&targets, body, &mut made, options);
    let (mut report, mut clips) = (AnimateReport { body, animations: Vec::new(), warnings: Vec::new() }, Vec::new());
    for (motion, Generated { clip, speed, loops, .. }) in made {
        if !is_finite(&clip) {
            let cause = format!("its {} gives numbers that are not finite", motion.name());
            return Err(Fault::new("", cause, "look for joints with a scale of zero"));
        }
        report.animations.push(GeneratedClip { name: String::new(), motion, seconds: clip.duration(), speed, loops });
        clips.push(clip);
    }
    let names = Adding { replaces: options.replace, bakes_springs: options.bake_springs, is_generated: true }.add(
        character,
        clips,
        &mut report.warnings,
    )?;
    report.animations.iter_mut().zip(names).for_each(|(entry, name)| entry.name = name);
    Ok(report)
}

fn generate(target: &Target, options: &AnimateOptions) -> Checked<(BodyPlan, Vec<(Action, Generated)>)> {
    let figure = Figure::new(target.character.skeleton.clone()).shown_in(&target.character.scene);
    let animator = Animator::new(target, &figure, options.style.checked()?);
    let Some(animator) = animator.filter(|animator| animator.can(Action::Idle)) else {
        let fix = "fit a new skeleton with `autorig rig --replace`";
        return Err(Fault::new("", "its skeleton has no legs, wings or spine to move", fix));
    };
    let actions = chosen(&animator, figure.body.plan, &options.motions)?;
    let request = Request {
        pace: pace(&animator, &actions, options.speed)?,
        keeps_speed: options.speed.is_some(),
        travel: Travel::chosen(options.in_place, options.root_motion, &figure)?,
        edits: options.edits,
    };
    let made = actions.into_iter().map(|action| Ok((action, animator.generate(action, &request)?)));
    Ok((figure.body.plan, made.collect::<Checked<_>>()?))
}

/// What the character wears moves along, and another whole body of its kind moves by itself.
fn move_others(targets: &[Target], body: BodyPlan, made: &mut [(Action, Generated)], options: &AnimateOptions) {
    let mut wearers = vec![&targets[0]];
    for other in &targets[1..] {
        let moved: HashSet<NodeId> = made[0].1.clip.tracks.iter().map(|track| track.node).collect();
        let own = other.covers_its_skeleton().then(|| generate(other, options).ok()).flatten();
        let own = own.filter(|(plan, clips)| *plan == body && clips.len() == made.len());
        if let Some(worn) = wearers.iter().find_map(|wearer| Attachment::new(wearer, &moved, other, own.is_some())) {
            for (_, Generated { clip, frames, .. }) in made.iter_mut() {
                clip.tracks.extend(worn.tracks(clip, *frames - 1));
            }
        } else if let Some((_, clips)) = own {
            for ((_, Generated { clip, .. }), (_, mut more)) in made.iter_mut().zip(clips) {
                // Both must end together, or the clip would not loop.
                let stretch = clip.duration() / more.clip.duration();
                more.clip.tracks.iter_mut().flat_map(|track| &mut track.times).for_each(|time| *time *= stretch);
                clip.tracks.extend(more.clip.tracks);
            }
            wearers.push(other);
        }
    }
}

fn chosen(animator: &Animator, body: BodyPlan, wanted: &[Action]) -> Checked<Vec<Action>> {
    let possible: Vec<Action> = Action::ALL.iter().copied().filter(|&action| animator.can(action)).collect();
    if let Some(action) = wanted.iter().find(|action| !possible.contains(action)) {
        let names: Vec<&str> = possible.iter().map(|action| action.name()).collect();
        let cause = format!("its body ({}) has no motion '{}'", body.name(), action.name());
        return Err(Fault::new("", cause, format!("choose from {}", names.join(", "))).due_to(Setting("motions")));
    }
    let firsts = wanted.iter().enumerate().filter(|(place, action)| !wanted[..*place].contains(action));
    Ok(if wanted.is_empty() { possible } else { firsts.map(|(_, &action)| action).collect() })
}

/// The factor on each motion's usual speed.
fn pace(animator: &Animator, actions: &[Action], speed: Option<f64>) -> Checked<f64> {
    let Some(speed) = speed else { return Ok(1.0) };
    let mut speeds = actions.iter().map(|&action| (action.name(), animator.usual_speed(action)));
    let Some((name, usual)) = speeds.find(|(_, usual)| *usual > 0.0) else {
        return Err(Fault::of(SPEED, "is given, and none of the motions travels", "leave it out"));
    };
    if !PACES.contains(&(speed / usual)) {
        let (least, most) =
            ((PACES.start() * usual * 100.0).ceil() / 100.0, (PACES.end() * usual * 100.0).floor() / 100.0);
        let fix = format!("give {least} to {most} metres a second, or choose another motion");
        return Err(Fault::of(SPEED, format!("is out of range for this body's {name}"), fix));
    }
    Ok(speed / usual)
}
