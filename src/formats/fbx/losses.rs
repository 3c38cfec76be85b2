//! What an FBX scene holds and a `Character` does not.

use std::collections::BTreeSet;

use ufbx::{ElementType, SkinningMethod, WarningType};

use super::clips::{CHANNEL_PERCENT, curved_properties};
use crate::formats::import::Context;

pub fn tally(scene: &ufbx::Scene, context: &mut Context) {
    let meshes = || (&scene.meshes).into_iter();
    let nodes = || (&scene.nodes).into_iter();
    let is_custom = |property: &ufbx::Prop| property.flags.has_any(ufbx::PropFlags::USER_DEFINED);
    let is_dual_quaternion = |skin: &&ufbx::SkinDeformer| {
        matches!(skin.skinning_method, SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear)
    };
    let turns_normals =
        |shape: &&ufbx::BlendShape| shape.normal_offsets.iter().any(|turn| [turn.x, turn.y, turn.z] != [0.0; 3]);
    let counts = [
        ("camera(s)", scene.cameras.len() + scene.stereo_cameras.len()),
        ("light(s)", scene.lights.len()),
        ("constraint(s)", scene.constraints.len()),
        ("NURBS surface(s)", scene.nurbs_surfaces.len() + scene.nurbs_trim_surfaces.len()),
        ("curve(s)", scene.nurbs_curves.len() + scene.line_curves.len()),
        ("procedural mesh object(s)", scene.procedural_geometries.len()),
        ("vertex cache(s)", scene.cache_deformers.len()),
        ("sound(s)", scene.audio_clips.len()),
        ("HumanIK character(s)", scene.characters.len()),
        ("subdivision setting(s)", meshes().filter(|mesh| is_subdivided(mesh)).count()),
        ("further skin(s) on one mesh", meshes().map(|mesh| mesh.skin_deformers.len().saturating_sub(1)).sum()),
        ("set(s) of blend-shape normals", (&scene.blend_shapes).into_iter().filter(turns_normals).count()),
        ("dual-quaternion setting(s)", (&scene.skin_deformers).into_iter().filter(is_dual_quaternion).count()),
        (
            "custom attribute(s)",
            nodes().flat_map(|node| node.element.props.props.iter()).filter(|p| is_custom(p)).count(),
        ),
        ("animated attribute(s) other than transforms and blend shapes", other_animated_properties(scene)),
    ];
    counts.into_iter().for_each(|(what, count)| context.losses.add(what, count));
    let is_damage = |kind| {
        matches!(kind, WarningType::TruncatedArray | WarningType::MissingGeometryData | WarningType::BadBase64Content)
    };
    for warning in scene.metadata.warnings.iter().filter(|warning| is_damage(warning.type_)) {
        context.warn(format!("the file is damaged, and was read as far as it goes: {}", warning.description));
    }
}

fn is_subdivided(mesh: &ufbx::Mesh) -> bool {
    mesh.subdivision_display_mode != ufbx::SubdivisionDisplayMode::Disabled
        && mesh.subdivision_display_mode != ufbx::SubdivisionDisplayMode::Hull
}

fn other_animated_properties(scene: &ufbx::Scene) -> usize {
    let is_carried = |property: &ufbx::AnimProp| match property.element.type_ {
        ElementType::Node => property.prop_name.starts_with("Lcl "),
        _ => property.prop_name == CHANNEL_PERCENT,
    };
    let lost = (&scene.anim_stacks).into_iter().flat_map(curved_properties).filter(|property| !is_carried(property));
    lost.map(|property| (property.element.element_id, &*property.prop_name)).collect::<BTreeSet<_>>().len()
}
