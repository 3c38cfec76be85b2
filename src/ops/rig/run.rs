//! Fits a skeleton, adds it to the character and binds to it.

use super::binding::bind_fitted;
use super::fitting::{fit, markers_of};
use super::options::RigOptions;
use super::replacing::clear_skeleton;
use super::report::{PlacedJoint, RigReport};
use super::template::Template;
use crate::anatomy::body::BodyPlan;
use crate::editing::hierarchy::move_trees;
use crate::editing::skeleton::{add_joints, place_joints};
use crate::math::{Mat4, apply, linear_part, to_f32};
use crate::model::{Character, Geometry, Instance, NodeId, gather_geometry};
use crate::ops::asset::Asset;
use crate::ops::bind::options::BindOptions;
use crate::ops::bind::report::Report;
use crate::ops::load;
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
    let (asset, mut report) = asset.change(|character| rig_character(character, options, template.as_ref()))?;
    report.bind.warnings.extend(asset.losses());
    Ok((asset, report))
}

fn rig_character(character: &mut Character, options: &RigOptions, template: Option<&Template>) -> Checked<RigReport> {
    check_bind_options(&options.bind)?;
    let replaced = clear_skeleton(character, options.replace)?;
    let body = read_body(character, &options.bind)?;
    options.bind.begin(Stage::Fit);
    let (fitted, pinned) = fit(&body.mesh, options, template)?;
    let mut report = add_skeleton(character, &fitted, &pinned, options, template)?;
    let mut bound = bind_fitted(character, &body, &fitted, options, template)?;
    bound.warnings.splice(..0, replaced.finish(character)?.into_iter().chain(report.bind.warnings));
    report.bind = bound;
    Ok(report)
}

fn add_skeleton(
    character: &mut Character,
    fitted: &Fitted,
    pinned: &[String],
    options: &RigOptions,
    template: Option<&Template>,
) -> Checked<RigReport> {
    let mut motion = Mat4::identity();
    if options.upright {
        let turn = fitted.axes.transpose();
        motion = turn.to_homogeneous().append_translation(&-(turn * fitted.ground));
        let scene = character.scene();
        let roots: Vec<NodeId> = scene
            .ids()
            .filter(|&node| scene.nodes[node].parent.is_none() && !scene.scenes_of(node).is_empty())
            .collect();
        move_trees(character, &scene, &roots, &motion, |root| scene.nodes[root].animated);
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
        markers: markers_of(fitted, pinned, options.names),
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

fn add_fitted(character: &mut Character, fitted: &Fitted, options: &RigOptions, motion: &Mat4) -> Vec<PlacedJoint> {
    let named =
        fitted.joints.iter().map(|joint| (options.names.name(fitted.plan, joint.side, &joint.part), joint.parent));
    let named: Vec<(String, Option<usize>)> = named.collect();
    let (skin, nodes) = add_joints(character, &named);
    place_joints(
        character,
        skin,
        &nodes.into_iter().zip(fitted.matrices().iter().map(|matrix| motion * matrix)).collect(),
    );
    let placed = named.into_iter().zip(&fitted.joints).map(|((name, parent), joint)| PlacedJoint {
        name,
        parent,
        position: to_f32(&apply(motion, &joint.position)),
        confidence: joint.confidence as f32,
    });
    placed.collect()
}

fn doubts(fitted: &Fitted) -> Option<String> {
    let kind = if fitted.plan == BodyPlan::Other { "creature" } else { fitted.plan.name() };
    let advice = format!("look at the result, and correct it with {} or {}", Setting("body"), Setting("markers"));
    let is_doubtful = in_hundredths(fitted.confidence as f32) < DOUBTFUL;
    is_doubtful.then(|| format!("the skeleton may be wrong: the mesh is not clearly a {kind}; {advice}"))
}
