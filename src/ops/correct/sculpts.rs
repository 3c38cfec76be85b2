//! Reads sculpts, and adds the shapes that they ask for.

use std::collections::HashMap;

use super::options::Sculpt;
use crate::animation::deformer::Skinning;
use crate::animation::driving::drive;
use crate::animation::pose::Pose;
use crate::animation::posed::Posed;
use crate::animation::poser::{PoseOptions, Poser};
use crate::editing::morphs::{add_morphs, make_names_new};
use crate::math::{Mat4, Vec3};
use crate::model::{Character, CharacterView, Drivers, Geometry, PoseSpace};
use crate::ops::load;
use crate::rigging::correct::sculpt::{Fix, fixes, sculpted_offsets, sculpted_shapes};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

const KEEP_TOPOLOGY: &str = "sculpt a copy that `autorig pose` wrote, and keep its vertices and their order";

/// Each shape adds only what the `drivers` so far leave, those of earlier sculpts among them.
pub fn add_sculpts(character: &mut Character, sculpts: &[Sculpt], drivers: &mut Drivers) -> Checked<()> {
    if sculpts.is_empty() {
        return Ok(());
    }
    character.set_drivers(drivers.clone());
    let (mut view, mut fixes) = (load::skinned(character)?, Vec::new());
    for sculpt in sculpts {
        let options = sculpt.pose.clone().unwrap_or_default();
        load::prepare_to_pose(character, &mut view, &options)?;
        let given = Poser::new(&view, &options)?.pose_at(options.time.unwrap_or(0.0));
        fixes.extend(read_fixes(&view, sculpt, given).map_err(|fault| fault.lying_in(sculpt.asset.name()))?);
    }
    let (mut morphs, mut spaces) = sculpted_shapes(&view, fixes).map_err(|joint| {
        let cause = format!("gives '{}' two shapes for nearly the same pose", view.skeleton.joints[joint].name);
        Fault::of(Setting("sculpts"), cause, "put both changes into one sculpt")
    })?;
    make_names_new(character, &mut morphs, &mut spaces);
    add_morphs(character, &view.geometry, &morphs)?;
    drivers.spaces.extend(spaces);
    Ok(())
}

fn read_fixes(character: &CharacterView, sculpt: &Sculpt, given: Pose) -> Checked<Vec<Fix>> {
    let source = &sculpt.asset.character;
    let mut copy = load::whole_view(source, &load::layout(source)?.unflattened(), |_| true)?;
    load::prepare_to_pose(source, &mut copy, &PoseOptions::default())?;
    let positions = Posed::new(&copy, &Pose::default(), Skinning::Linear).positions()?;
    let sculpted = match_vertices(&character.geometry, &copy.geometry, &positions)?;
    let mut pose = if sculpt.pose.is_some() { given } else { pose_of_nodes(character, &copy) };
    drive(&character.drivers, &character.scene, &mut pose);
    let offsets = sculpted_offsets(character, &pose, &sculpted)?;
    let fixes = fixes(character, &pose, &offsets);
    if fixes.is_empty() {
        let fix =
            format!("give the pose that it was made in, with {} or {}", Setting("rotations"), Setting("animation"));
        return Err(Fault::new("", "no joint is turned in the sculpt's pose", fix));
    }
    if offsets.iter().all(|offset| *offset == Vec3::zeros()) {
        // The character has this sculpt from an earlier run.
        if character.drivers.spaces.iter().any(PoseSpace::drives_sculpts) {
            return Ok(Vec::new());
        }
        return Err(Fault::new("", "the sculpt does not differ from the posed mesh", "move some of its vertices"));
    }
    Ok(fixes)
}

/// The pose in which the character's nodes stand where the copy's of the same names do.
fn pose_of_nodes(character: &CharacterView, copy: &CharacterView) -> Pose {
    let theirs: HashMap<&str, Mat4> = copy.scene.nodes.iter().map(|node| (node.name.as_str(), node.world)).collect();
    Pose::placing(&character.scene, |node| {
        let node = &character.scene.nodes[node];
        theirs.get(node.name.as_str()).copied().filter(|_| node.mesh.is_none())
    })
}

/// For each of our vertices, its position in the sculpt, if its mesh is there.
fn match_vertices(ours: &Geometry, theirs: &Geometry, positions: &[Vec3]) -> Checked<Vec<Option<Vec3>>> {
    let count = |geometry: &Geometry, submesh: usize| geometry.mesh.submeshes[submesh].vertices.len();
    let mut free: Vec<usize> = (0..theirs.instances.len()).collect();
    let mut sculpted = vec![None; ours.mesh.positions.len()];
    let is_ours = |other: usize| ours.instances.iter().any(|own| own.name == theirs.instances[other].name);
    for (own, instance) in ours.instances.iter().enumerate() {
        let named = free.iter().position(|&other| theirs.instances[other].name == instance.name);
        let alike = || free.iter().position(|&other| !is_ours(other) && count(theirs, other) == count(ours, own));
        let Some(other) = named.or_else(alike).map(|at| free.remove(at)) else { continue };
        let (name, counts) = (&instance.name, (count(theirs, other), count(ours, own)));
        if counts.0 != counts.1 {
            let cause = format!("the sculpt has other topology: '{name}' has {} vertices, not {}", counts.0, counts.1);
            return Err(Fault::new("", cause, KEEP_TOPOLOGY));
        }
        if faces(ours, own) != faces(theirs, other) {
            let cause = format!("the sculpt has other topology: the triangles of '{name}' join other vertices");
            return Err(Fault::new("", cause, KEEP_TOPOLOGY));
        }
        let pairs = ours.mesh.submeshes[own].vertices.clone().zip(theirs.mesh.submeshes[other].vertices.clone());
        pairs.for_each(|(own, other)| sculpted[own] = Some(positions[other]));
    }
    if sculpted.iter().all(Option::is_none) {
        let cause =
            "the sculpt has other topology: none of its meshes has the name or the vertex count of a skinned one";
        return Err(Fault::new("", cause, KEEP_TOPOLOGY));
    }
    Ok(sculpted)
}

/// A submesh's triangles, whatever their order and winding.
fn faces(geometry: &Geometry, submesh: usize) -> Vec<[u32; 3]> {
    let submesh = &geometry.mesh.submeshes[submesh];
    let mut faces = geometry.mesh.triangles[submesh.triangles.clone()].to_vec();
    for corners in &mut faces {
        *corners = corners.map(|corner| corner - submesh.vertices.start as u32);
        corners.sort_unstable();
    }
    faces.sort_unstable();
    faces
}
