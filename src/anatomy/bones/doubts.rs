//! Warnings for where the choice of joints may be wrong, each with the option that settles it.

use super::assembly::Bones;
use crate::anatomy::roles::Role;
use crate::anatomy::tolerances::BEYOND_FLESH;
use crate::model::{Skeleton, Surface};
use crate::support::setting::Setting;

/// This many points stand for the surface.
const SAMPLES: usize = 400;
/// A point is far from a bone only beyond this distance, in diagonals.
const REMOTE: f64 = 0.2;
/// Less of the surface than this share is a tip or a prop, and no cause for a warning.
const NOTABLE: f64 = 0.1;

pub fn doubts(skeleton: &Skeleton, surface: &Surface, bones: &Bones) -> Vec<String> {
    close_calls(skeleton, bones).into_iter().chain(far_surface(skeleton, surface, bones)).collect()
}

fn close_calls(skeleton: &Skeleton, bones: &Bones) -> Option<String> {
    let mut joints = (0..skeleton.len()).filter(|&joint| bones.bones[joint].is_close_call);
    let name = &skeleton.joints[joints.next()?].name;
    let others = match joints.count() {
        0 => String::new(),
        count => format!(" (and {count} more)"),
    };
    Some(format!(
        "'{name}'{others} lies in or on the mesh, but was taken for a helper; name it in {} if it should move the mesh, \
         or in {} if not",
        Setting("deform_joints"),
        Setting("exclude_joints")
    ))
}

fn far_surface(skeleton: &Skeleton, surface: &Surface, bones: &Bones) -> Option<String> {
    // Strays lie outside the unit frame, and a lone hat is small beside its skeleton.
    let sampled = (0..surface.points.len()).step_by(surface.points.len() / SAMPLES + 1);
    let sampled = sampled.filter(|&point| surface.points[point].amax() <= 1.0);
    let reach = REMOTE * bones.tree.bounds().diagonal().max(1.0);
    let area = |point: usize| surface.laplacian.areas[point];
    let nearest = sampled.clone().map(|point| (point, bones.nearest(&surface.points[point])));
    let far: Vec<_> = nearest
        .filter(|&(_, (joint, distance))| distance > reach.max(BEYOND_FLESH * bones.bones[joint].enclosure.radius))
        .collect();
    let share = far.iter().map(|&(point, _)| area(point)).sum::<f64>() / sampled.map(area).sum::<f64>();
    let &(point, (joint, distance)) = far.iter().max_by(|a, b| a.1.1.total_cmp(&b.1.1)).filter(|_| share > NOTABLE)?;

    let distance_of = |helper: usize| (bones.bones[helper].head - surface.points[point]).norm();
    let helpers =
        (0..skeleton.len()).filter(|&helper| matches!(bones.bones[helper].role, Role::Control | Role::Socket));
    let fix = match helpers.min_by(|&a, &b| distance_of(a).total_cmp(&distance_of(b))) {
        Some(helper) if distance_of(helper) < distance => {
            format!("if '{}' should move it, name that in {}", skeleton.joints[helper].name, Setting("deform_joints"))
        }
        _ => format!(
            "give it a joint with {}, or leave it out with {}",
            Setting("rigid_meshes"),
            Setting("exclude_meshes")
        ),
    };
    Some(format!(
        "about {:.0}% of the surface is far from every deforming bone, the farthest from '{}'; {fix}",
        100.0 * share,
        skeleton.joints[joint].name
    ))
}
