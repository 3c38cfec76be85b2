//! The steps of `correct`.

use std::collections::{BTreeMap, HashSet};

use super::bake::bake_drivers;
use super::options::{CorrectOptions, CorrectReport, MOST_SHAPES};
use super::plan::{Plan, Request, plan, played_poses};
use super::sculpts::add_sculpts;
use super::undo::{Earlier, take_off_corrections};
use super::weights::{set_corrected_weights, spared_weights};
use crate::checks::target::Target;
use crate::editing::morphs::{add_morphs, make_names_new};
use crate::editing::sub_joints::add_sub_joints;
use crate::math::Mat4;
use crate::model::{
    Character, CharacterView, CorrectionRecord, Data, Drivers, Instance, JointId, Layout, PoseSpace, Recipe, Welded,
    no_weights,
};
use crate::ops::asset::Asset;
use crate::ops::load;
use crate::rigging::correct::shapes::{Budget, fit_shapes};
use crate::rigging::correct::sites::Finder;
use crate::rigging::correct::splits::{NewJoint, new_joints, spread};
use crate::support::error::{Checked, Error, Fault};
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// Four for each joint of four limbs, which leaves room for a face in every engine.
const USUAL_SHAPES: usize = 48;
/// Shapes that were not asked for add at most this share to a file's data, or else these bytes to a small one.
const GROWTH: f64 = 0.6;
const SMALL_GROWTH: usize = 130_000;

/// Adds twist joints and corrective shapes that keep limbs from collapsing under linear blending, and bakes their
/// drivers into every animation. The rest pose stays as it is. Earlier corrections are replaced, and sculpts stay.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (skinned, _) = autorig::bind(asset, &Default::default())?;
/// let (_, report) = autorig::correct(skinned, &Default::default())?;
/// assert!(!report.sub_joints.is_empty() && !report.shapes.is_empty());
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn correct(asset: Asset, options: &CorrectOptions) -> Result<(Asset, CorrectReport), Error> {
    let (asset, earlier) =
        asset.change(|character| options.validate().and_then(|()| take_off_corrections(character)))?;
    let bytes =
        ((asset.stored_bytes().map_err(|fault| asset.error(fault))? as f64 * GROWTH) as usize).max(SMALL_GROWTH);
    let replaced = earlier.is_some();
    let sculpts = earlier.map_or_else(Vec::new, |earlier| earlier.sculpts);
    let (asset, report) = asset.change(|character| add_corrections(character, options, bytes, sculpts))?;
    Ok((asset, CorrectReport { replaced, ..report }))
}

/// Makes corrections again for new weights, as they were asked for before. On a new skeleton, sculpts lose their
/// drivers, which hold the old joints' axes.
pub fn put_back_corrections(
    character: &mut Character,
    Earlier { recipe, shapes, mut sculpts }: Earlier,
    has_new_skeleton: bool,
    warnings: &mut Vec<Warning>,
) -> Checked<()> {
    let Recipe { mut joints, twist, mut bendy } = recipe;
    if has_new_skeleton {
        let names: Vec<String> = sculpts.drain(..).flat_map(|space| space.shapes).map(|shape| shape.name).collect();
        let what = "these sculpts were made for the old joints, and stay as morph targets that nothing drives";
        warnings.extend(WarningKind::Replaced.listing(what, &names));
    }
    let layout = load::layout(character)?;
    let is_known = |pattern: &String| layout.named_joints().matching(Setting("joints"), pattern).is_ok();
    joints.retain(is_known);
    bendy.retain(|(pattern, _)| is_known(pattern));
    let options =
        CorrectOptions { joints, twist, bendy, shapes: Some(shapes.min(MOST_SHAPES)), ..CorrectOptions::default() };
    options.validate()?;
    warnings.extend(add_corrections(character, &options, usize::MAX, sculpts)?.warnings);
    Ok(())
}

/// What has been added so far.
#[derive(Default)]
struct Corrections {
    drivers: Drivers,
    record: CorrectionRecord,
    report: CorrectReport,
}

/// Shapes that were not asked for may take so many `bytes`. `sculpts` drive morph targets that the meshes have already.
fn add_corrections(
    character: &mut Character,
    options: &CorrectOptions,
    bytes: usize,
    sculpts: Vec<PoseSpace>,
) -> Checked<CorrectReport> {
    let Corrections { mut drivers, mut record, mut report } = correct_rigs(character, options, bytes)?;
    drivers.spaces.extend(sculpts);
    add_sculpts(character, &options.sculpts, &mut drivers)?;
    report.shapes = drivers.shapes().map(|shape| shape.name.clone()).collect();
    if drivers.is_empty() && options.shapes != Some(0) {
        report
            .warnings
            .push(WarningKind::NothingToDo.saying("nothing was corrected: no joint has blended weights around it"));
    }
    record.recipe = Recipe { joints: options.joints.clone(), twist: options.twist, bendy: options.bendy.clone() };
    character.correction_record = Data::new((!drivers.is_empty()).then_some(record));
    character.set_drivers(drivers);
    options.target.map_or(Ok(()), |target| check_limits(character, target))?;
    report.animations = bake_drivers(character, ..)?;
    Ok(report)
}

fn correct_rigs(character: &mut Character, options: &CorrectOptions, bytes: usize) -> Checked<Corrections> {
    let mut layout = load::layout(character)?;
    if !layout.instances().any(Instance::has_weights) {
        return Err(no_weights());
    }
    let requests = requests(&layout, options)?;
    let (played, mut corrections) = (played_poses(&layout.scene, &character.clips()?), Corrections::default());
    for (rig, request) in requests.iter().enumerate() {
        let view = load::weighted_view(character, &layout, &layout.rigs[rig])?;
        if !view.positions().is_empty() {
            let budget = budget(character, &view, options, bytes / requests.len());
            correct_rig(character, &view, (request, &budget), &played, &mut corrections)?;
            layout = load::layout(character)?;
        }
    }
    Ok(corrections)
}

/// One for each rig.
fn requests(layout: &Layout, options: &CorrectOptions) -> Checked<Vec<Request>> {
    let named = layout.named_joints();
    let chosen = named.select(Setting("joints"), &options.joints)?;
    let mut bendy = BTreeMap::new();
    for (pattern, count) in &options.bendy {
        bendy.extend(named.matching(Setting("bendy"), pattern)?.into_iter().map(|joint| (joint, *count)));
    }
    let request = |joints: Vec<usize>| Request {
        joints: (!options.joints.is_empty()).then(|| (0..joints.len()).filter(|&own| chosen[joints[own]]).collect()),
        twist: options.twist,
        bendy: joints.iter().enumerate().filter_map(|(own, joint)| Some((own, *bendy.get(joint)?))).collect(),
    };
    Ok(layout.by_rig(&(0..chosen.len()).collect::<Vec<_>>()).into_iter().map(request).collect())
}

fn budget(character: &Character, view: &CharacterView, options: &CorrectOptions, bytes: usize) -> Budget {
    let existing = view.geometry.instances.iter().map(|instance| character.meshes[instance.mesh].morphs.len());
    let taken = existing.max().unwrap_or(0) + options.sculpts.len();
    let room =
        options.target.and_then(Target::most_morph_targets).map_or(USUAL_SHAPES, |most| most.saturating_sub(taken));
    options
        .shapes
        .map_or(Budget { shapes: room.min(USUAL_SHAPES), bytes }, |shapes| Budget { shapes, bytes: usize::MAX })
}

fn correct_rig(
    character: &mut Character,
    view: &CharacterView,
    (request, budget): (&Request, &Budget),
    played: &[Vec<Mat4>],
    Corrections { drivers, record, report }: &mut Corrections,
) -> Checked<()> {
    let (finder, welded) = (Finder::new(view), Welded::new(&view.geometry.mesh));
    let Plan { sites, splits } = plan(&finder, request, played, &mut report.warnings);
    let weights = spread(view, &welded, &splits);
    let (mut morphs, mut spaces) = fit_shapes(&finder, (&welded, &splits, &weights), &sites, played, budget);

    let mut joints = new_joints(view, &splits);
    let mut taken: HashSet<String> = view.scene.nodes.iter().map(|node| node.name.clone()).collect();
    for NewJoint { name, .. } in &mut joints {
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
    if !joints.is_empty() {
        let placed = joints.iter().map(|joint| (joint.name.as_str(), joint.parent, joint.translation));
        add_sub_joints(character, &placed.collect::<Vec<_>>())?;
        let nodes: Vec<_> = view.skeleton.nodes().chain(joints.iter().map(|joint| joint.driver.node)).collect();
        set_corrected_weights(character, view, &weights, &nodes)?;
        let bone_of = |joint: &NewJoint| view.skeleton.nodes().position(|node| node == joint.parent).unwrap_or(0);
        let owners: Vec<JointId> =
            (0..view.skeleton.len()).chain(joints.iter().map(bone_of)).map(JointId::new).collect();
        record.spared_weights.extend(spared_weights(character, view, &weights.reassigned(|joint| owners[joint]))?);
    }
    make_names_new(character, &mut morphs, &mut spaces);
    add_morphs(character, &view.geometry, &morphs)?;
    report.sub_joints.extend(joints.iter().map(|joint| joint.name.clone()));
    drivers.sub_joints.extend(joints.into_iter().map(|joint| joint.driver));
    drivers.spaces.extend(spaces);
    Ok(())
}

fn check_limits(character: &Character, target: Target) -> Checked<()> {
    let scene = character.scene();
    let refuse = |what: String, most: usize, fix: String| {
        Err(Fault::of(Setting("target"), format!("allows {most} {what}"), fix))
    };
    for (id, node) in scene.ids().zip(&scene.nodes) {
        let joints = node.skin.map_or(0, |skin| scene.skins[skin].joints.len());
        if joints > target.most_joints() {
            let fix = format!(
                "ask for fewer with {} and {}, or treat fewer with {}",
                Setting("twist"),
                Setting("bendy"),
                Setting("joints")
            );
            return refuse(
                format!("joints in a skin, and '{}' would have {joints}", node.name),
                target.most_joints(),
                fix,
            );
        }
        let (targets, most) =
            (character.morph_slots(id).names.len(), target.most_morph_targets().unwrap_or(usize::MAX));
        if targets > most {
            let fix = format!("ask for fewer with {}, or remove some of the mesh's own", Setting("shapes"));
            return refuse(format!("morph targets, and '{}' would have {targets}", node.name), most, fix);
        }
    }
    Ok(())
}
