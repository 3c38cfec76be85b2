//! The steps from a rigged humanoid to an avatar.

use super::bones::map_bones;
use super::expressions::{SPEECH_AND_BLINK, find_expressions};
use super::meta::{set_meta, strictest_meta};
use super::options::{AvatarOptions, AvatarReport};
use super::skins::limit_influences;
use super::standing::{Size, Standing, check_height, stand};
use super::subject::Subject;
use crate::editing::hierarchy::lift_to_root;
use crate::math::{Vec3, apply, invert, is_mirrored, origin_of};
use crate::model::{Avatar, Character, NodeId, VrmKind};
use crate::ops::asset::{Asset, decompress};
use crate::ops::load;
use crate::support::error::{Checked, Error};
use crate::support::warning::{Warning, WarningKind};

/// Makes a rigged humanoid a VRM 1.0: with a humanoid map, in a T-pose that faces +Z on the floor, in metres, and with
/// the gaze and the expressions that its joints and morph targets allow. Its clips play as they did. A VRM stays as it
/// is, but for what the options give. Save the result as `.vrm`.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (skinned, _) = autorig::bind(asset, &Default::default())?;
/// let mut options = autorig::AvatarOptions::default();
/// options.authors = vec!["Our studio".to_owned()];
/// let (avatar, report) = autorig::make_avatar(skinned, &options)?;
/// assert!(avatar.is_vrm() && report.bones.contains_key("leftUpperArm"));
/// avatar.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn make_avatar(asset: Asset, options: &AvatarOptions) -> Result<(Asset, AvatarReport), Error> {
    let size = options.height.map(Size::Metres).or((!asset.is_vrm()).then_some(Size::Likely));
    let standing = size.map(|size| Standing { size, keeps_pose: asset.is_vrm(), axes: Default::default() });
    finish_avatar(asset, options, standing)
}

/// Without a `standing`, its nodes and meshes stay as they are.
pub fn finish_avatar(
    asset: Asset,
    options: &AvatarOptions,
    standing: Option<Standing>,
) -> Result<(Asset, AvatarReport), Error> {
    // Applications read no compressed meshes.
    let asset = if asset.is_vrm() { asset } else { decompress(asset)? };
    asset.change(|character| convert(character, options, standing))
}

fn convert(character: &mut Character, options: &AvatarOptions, standing: Option<Standing>) -> Checked<AvatarReport> {
    if let Some(Standing { size: Size::Metres(height), .. }) = standing {
        check_height(height)?;
    }
    let known = character.avatar.take().filter(|avatar| avatar.kind != VrmKind::Animation);
    let is_new = known.is_none();
    let mut avatar = known.unwrap_or(Avatar { meta: strictest_meta(&character.name), ..Avatar::new(VrmKind::One) });
    set_meta(&mut avatar, options)?;
    character.avatar = Some(avatar);
    let (mut report, mut head_middle) = (AvatarReport::default(), None);
    if let Some(standing) = standing {
        report.warnings.extend(limit_influences(character)?);
        lift_skinned_meshes(character)?;
        let mut subject = Subject::of(character)?;
        report.added_bones = map_bones(character, &subject)?;
        if !report.added_bones.is_empty() {
            subject = Subject::of(character)?;
        }
        let stood = stand(character, &subject, &standing)?;
        (report.height, report.moved_joints) = (Some((stood.height * 1e3).round() / 1e3), stood.moved_joints);
        report.warnings.extend(stood.warnings);
        head_middle = stood.head_middle;
    }
    if is_new {
        report.warnings.extend(add_face(character, head_middle));
    }
    Ok(described(character, report))
}

/// Puts them at the top of their scenes, where viewers expect them. Levels of detail must stay in their groups, and
/// a mesh under a mirror stays there until its winding has been turned.
fn lift_skinned_meshes(character: &mut Character) -> Checked<()> {
    if character.nodes.iter().all(|node| node.coarser_levels.is_none()) {
        let layout = load::layout(character)?;
        let skinned = layout.instances().filter(|own| own.has_weights()).map(|own| own.node);
        let is_entangled = |&node: &NodeId| {
            let node = &layout.scene.nodes[node];
            (node.parent.is_some() || node.animated) && !is_mirrored(&node.world)
        };
        lift_to_root(character, &layout, &skinned.filter(is_entangled).collect::<Vec<_>>());
    }
    Ok(())
}

/// Gives a new avatar its expressions and its gaze, and says what a face with a jaw lacks.
fn add_face(character: &mut Character, head_middle: Option<Vec3>) -> Option<Warning> {
    let (scene, map, mut expressions) = (character.scene(), character.human_map(), find_expressions(character));
    let eyes = map.get("leftEye").zip(map.get("rightEye"));
    // Both ways at once would turn the eyes twice.
    expressions.retain(|expression| eyes.is_none() || !expression.name.starts_with("look"));
    let between = eyes.and_then(|(left, right)| {
        let middle = (origin_of(&scene.nodes[left].world) + origin_of(&scene.nodes[right].world)) / 2.0;
        Some(apply(&invert(&scene.nodes[map.get("head")?].world)?, &middle))
    });
    let missing: Vec<&str> =
        SPEECH_AND_BLINK.into_iter().filter(|name| expressions.iter().all(|own| own.name != *name)).collect();
    let avatar = character.avatar.as_mut()?;
    avatar.viewpoint = Some(between.or(head_middle).unwrap_or_default().into());
    avatar.looks_by_expressions = expressions.iter().any(|expression| expression.name.starts_with("look"));
    avatar.new_expressions = expressions;
    let message = format!(
        "it has a jaw, but applications move a face by expressions alone, and it has no morph targets for {}; \
        sculpt some with those names, or with VRoid's or ARKit's",
        missing.join(", ")
    );
    (map.get("jaw").is_some() && !missing.is_empty()).then(|| WarningKind::IncompleteInput.saying(message))
}

fn described(character: &Character, report: AvatarReport) -> AvatarReport {
    let (Some(avatar), map) = (&character.avatar, character.human_map()) else { return report };
    let name = |node: NodeId| character.nodes[node].name.clone().unwrap_or_else(|| format!("node_{node}"));
    AvatarReport {
        version: if avatar.kind == VrmKind::Zero { "0.x" } else { "1.0" },
        name: avatar.meta.name.clone(),
        authors: avatar.meta.authors.clone(),
        allows: avatar.meta.permissions.as_ref().map(|allowed| allowed.iter().copied().collect()),
        bones: map.iter().map(|(bone, node)| (bone.name.clone(), name(node))).collect(),
        expressions: avatar.new_expressions.iter().map(|expression| expression.name.clone()).collect(),
        gaze: if avatar.looks_by_expressions { Some("expressions") } else { map.get("leftEye").map(|_| "bones") },
        ..report
    }
}
