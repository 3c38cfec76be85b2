//! Fits a skeleton, adds it to the character and binds to it.

use std::collections::HashMap;
use std::sync::Arc;

use super::avatar::{follow_in_report, map_fitted, options_for};
use super::binding::{add_fitted, bind_fitted, joint_names};
use super::fitting::{fit, markers_of};
use super::markers::Markers;
use super::options::RigOptions;
use super::record::FirstFit;
use super::replacing::clear_skeleton;
use super::report::RigReport;
use super::reshape::{fused_limbs, reshape, resize};
use super::template::Template;
use crate::anatomy::body::BodyPlan;
use crate::editing::hierarchy::move_scenes;
use crate::math::{Mat4, Quat, linear_part, to_f32};
use crate::model::{Character, Geometry, Instance, gather_geometry};
use crate::ops::asset::Asset;
use crate::ops::avatar::bones::no_humanoid;
use crate::ops::avatar::run::finish_avatar;
use crate::ops::avatar::standing::{Size, Standing};
use crate::ops::avatar::swinging::add_wanted_chains;
use crate::ops::bind::options::BindOptions;
use crate::ops::bind::report::Report;
use crate::ops::load;
use crate::ops::retouch::Retouch;
use crate::rigging::fit::Fitted;
use crate::skinning::request::Stage;
use crate::support::error::{Checked, Error, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;
use crate::support::warning::WarningKind;

/// Below this confidence, a joint or a whole fit is worth a look.
const DOUBTFUL: f32 = 0.5;

/// Fits a skeleton to the asset's meshes and binds them to it. All else in the asset stays as it is.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/bare.glb", &Default::default())?;
/// let (rigged, report) = autorig::rig(asset, &Default::default())?;
/// assert_eq!(report.body, autorig::BodyPlan::Humanoid);
/// assert!(report.joints.iter().any(|joint| joint.name == "LeftUpperArm"));
/// rigged.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn rig(asset: Asset, options: &RigOptions) -> Result<(Asset, RigReport), Error> {
    options.bind.begin(Stage::Load);
    let template = options.template.as_deref().map(Template::read).transpose()?;
    let (adapted, was_vrm) = (options_for(&asset.character, options), asset.is_vrm());
    let (mut asset, Bound { mut report, axes, mut retouch, modelled }) =
        asset.change(|character| rig_character(character, &adapted, template.as_ref()))?;
    if let Some(avatar) = &adapted.avatar {
        let size = match avatar.height.or(options.height) {
            Some(height) => Size::Metres(height),
            None if was_vrm => Size::Unchanged,
            None => Size::Likely,
        };
        let (finished, made) = finish_avatar(asset, avatar, Some(Standing { size, keeps_pose: was_vrm, axes }))?;
        follow_in_report(&finished.character, &mut report);
        report.bind.warnings.extend(made.warnings.clone());
        (asset, report.avatar) = (finished, Some(made));
    }
    let (markers, warnings) = (options.markers.as_ref(), &mut report.bind.warnings);
    (asset, report.chains) = add_wanted_chains(asset, options.chains, adapted.avatar.is_some(), markers, warnings)?;
    report.markers.chains = markers.map(|markers| markers.chains.clone()).unwrap_or_default();
    asset.ask(|character| retouch.follow(character, modelled))?;
    let (asset, warnings) = retouch.edit(asset, &options.bind.edits, 1)?;
    report.retouch = Arc::new(retouch);
    report.bind.warnings.extend(warnings.into_iter().chain(asset.losses()));
    Ok((asset, report))
}

/// What the steps after the bind need to know.
struct Bound {
    report: RigReport,
    /// The rotations in the world that humanoid bones must take over from a replaced skeleton.
    axes: HashMap<String, Quat>,
    retouch: Retouch,
    /// The bound meshes, in the input's world and pose.
    modelled: Geometry,
}

fn rig_character(character: &mut Character, options: &RigOptions, template: Option<&Template>) -> Checked<Bound> {
    check_bind_options(&options.bind)?;
    if options.root && template.is_some() {
        let cause = format!("adds a joint, and {} keeps its skeleton as it is", Setting("template"));
        return Err(Fault::of(Setting("root"), cause, "leave it out, or give a template with a root"));
    }
    let mut replaced = clear_skeleton(character, options.replace)?;
    let mut body = read_body(character, &options.bind)?;
    options.bind.begin(Stage::Fit);
    let (mut fitted, pinned) = fit(&body.mesh, options, template)?;
    if options.avatar.is_some() && fitted.plan != BodyPlan::Humanoid {
        return Err(no_humanoid(fitted.plan, &format!("if it is one, say so with {}", Setting("body"))));
    }
    let reshapes = options.free_limbs || options.stance.is_some() && fitted.plan == BodyPlan::Humanoid;
    if !reshapes && !options.upright && options.height.is_none() {
        replaced.keep_heirlooms(character, &mut fitted, &pinned);
    }
    let (markers, names) = (markers_of(&fitted, &pinned, options.names), joint_names(&fitted, options, template));
    let first_fit = FirstFit::new(&fitted, options, &pinned, &names);
    let (freed, modelled) =
        if reshapes { reshape(character, &mut body, &mut fitted, options)? } else { (Vec::new(), body.clone()) };
    if let Some(height) = options.height {
        resize(character, &mut body, &mut fitted, height)?;
    }
    let mut report = add_skeleton(character, &fitted, markers, options, template)?;
    first_fit.record(character, &fitted, options, &names);
    let mut bound = bind_fitted(character, &body, &fitted, options, template)?;
    let fused = if reshapes { Vec::new() } else { fused_limbs(character, &body, &fitted, &names)? };
    [report.freed_limbs, report.fused_limbs] =
        [freed, fused].map(|limbs| limbs.into_iter().filter_map(|joint| names[joint].clone()).collect());
    if options.avatar.is_some() {
        map_fitted(character, &fitted, &names);
    }
    let axes = replaced.axes_of_bones();
    bound.warnings.splice(..0, replaced.finish(character)?.into_iter().chain(report.bind.warnings));
    let mut retouch = Retouch::after_bind(&options.bind, &bound);
    retouch.names = fitted.joints.iter().zip(names).filter_map(|(joint, name)| Some((joint.name(), name?))).collect();
    (retouch.pinned, report.bind) = (pinned, bound);
    Ok(Bound { report, axes, retouch, modelled })
}

fn add_skeleton(
    character: &mut Character,
    fitted: &Fitted,
    markers: Markers,
    options: &RigOptions,
    template: Option<&Template>,
) -> Checked<RigReport> {
    let mut motion = Mat4::identity();
    if options.upright {
        let turn = fitted.axes.transpose();
        motion = turn.to_homogeneous().append_translation(&-(turn * fitted.ground));
        move_scenes(character, &motion);
    }
    let mut joints = match template {
        Some(template) => template.add(character, fitted, &motion)?,
        None => add_fitted(character, fitted, options, &motion),
    };
    joints.iter_mut().for_each(|joint| joint.confidence = in_hundredths(joint.confidence));
    let doubtful: Vec<String> =
        joints.iter().filter(|joint| joint.confidence < DOUBTFUL).map(|joint| joint.name.clone()).collect();
    let warnings = WarningKind::DoubtfulFit.each(doubts(fitted)).collect();
    let axis = |column: usize| {
        to_f32(&(linear_part(&motion) * fitted.axes.column(column)).map(|x| (x * 1e6).round() / 1e6 + 0.0))
    };
    Ok(RigReport {
        body: fitted.plan,
        confidence: in_hundredths(fitted.confidence as f32),
        up: axis(1),
        forward: axis(2),
        joints,
        doubtful,
        stance: options.stance.filter(|_| fitted.plan == BodyPlan::Humanoid),
        freed_limbs: Vec::new(),
        fused_limbs: Vec::new(),
        avatar: None,
        chains: Vec::new(),
        markers,
        retouch: Arc::default(),
        bind: Report { warnings, ..Report::default() },
    })
}

fn in_hundredths(confidence: f32) -> f32 {
    (confidence * 100.0).round() / 100.0
}

fn check_bind_options(options: &BindOptions) -> Checked<()> {
    if options.skeleton.is_some() {
        let fix =
            format!("give that file as {} to have its skeleton fitted, or use `autorig bind`", Setting("template"));
        return Err(Fault::of(Setting("skeleton"), "takes a skeleton as it is, which leaves nothing to fit", fix));
    }
    let kept = [("keep_weights", options.keep_weights), ("locks", !options.locks.is_empty())];
    match kept.into_iter().find(|(_, is_set)| *is_set) {
        Some((name, _)) => Err(Fault::of(Setting(name), "keeps weights, and a new skeleton has none", "leave it out")),
        None => Ok(()),
    }
}

/// The meshes that will be bound, of the scene that a viewer opens if it has any.
fn read_body(character: &Character, options: &BindOptions) -> Checked<Geometry> {
    let layout = load::layout(character)?;
    let all: Vec<&Instance> = layout.instances().collect();
    let named = Named::new("mesh", all.iter().map(|instance| instance.names()));
    let mut excluded = named.select(Setting("exclude_meshes"), &options.exclude_meshes)?;
    named.overrule(&mut excluded, &options.exclude_meshes, &options.meshes);
    let listed = named.select(Setting("meshes"), &options.meshes)?;
    // What hangs from a locator is no prop once there is a skeleton.
    let is_bound = |instance: &Instance| instance.stays.is_none() || instance.holder.is_some();
    let is_chosen = |&i: &usize| !excluded[i] && if options.meshes.is_empty() { is_bound(all[i]) } else { listed[i] };
    let mut chosen: Vec<Instance> = (0..all.len()).filter(is_chosen).map(|i| all[i].clone()).collect();
    chosen.retain(|instance| !instance.is_flattened());
    let Some(first) = chosen.first() else {
        let left_out = all.first().map(|first| first.stays.as_deref().unwrap_or("left out"));
        return Err(match left_out.map(|reason| format!("no mesh is left to rig ('{}': {reason})", all[0].name)) {
            Some(cause) => Fault::new("", cause, format!("name the meshes to rig with {}", Setting("meshes"))),
            None => Fault::new("", "it has no mesh to rig", "give the file with the character's mesh"),
        });
    };
    let shows = |scene: usize, instance: &Instance| layout.scene.scenes_of(instance.node).contains(&scene);
    let default = Some(layout.scene.default_scene).filter(|&scene| chosen.iter().any(|mesh| shows(scene, mesh)));
    if let Some(scene) = default.or(first.scene) {
        chosen.retain(|instance| shows(scene, instance));
    }
    gather_geometry(character, chosen)
}

fn doubts(fitted: &Fitted) -> Option<String> {
    let kind = if fitted.plan == BodyPlan::Other { "creature" } else { fitted.plan.name() };
    let advice = format!("look at the result, and correct it with {} or {}", Setting("body"), Setting("markers"));
    let is_doubtful = in_hundredths(fitted.confidence as f32) < DOUBTFUL;
    is_doubtful.then(|| format!("the skeleton may be wrong: the mesh is not clearly a {kind}; {advice}"))
}
