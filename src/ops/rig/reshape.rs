//! Changes the mesh itself before it is bound: frees fused limbs, takes it to a stance, and gives it its size.

use std::collections::HashMap;

use super::binding::{add_fitted, bind_fitted};
use super::options::RigOptions;
use crate::anatomy::body::BodyPlan;
use crate::animation::deformer::{Deformer, Skinning};
use crate::editing::bend::bend;
use crate::editing::hierarchy::move_scenes;
use crate::editing::surgery::operate;
use crate::math::{Mat4, Segment, Vec3, apply, linear_part};
use crate::model::{Character, Geometry, Influence, Instance, JointId, NodeId, Weights, gather_geometry};
use crate::ops::avatar::standing::check_height;
use crate::ops::load;
use crate::rigging::fit::{Fitted, FittedJoint};
use crate::rigging::stance::{Stance, stance_motions};
use crate::rigging::webs::{Cuts, Limbs, surgery_for, weights_beside};
use crate::support::error::Checked;

/// Does what the options ask to the character, its body and the fit. Returns the shoulders and hips of the freed limbs,
/// and the body with its cuts but still in its own pose.
pub fn reshape(
    character: &mut Character,
    body: &mut Geometry,
    fitted: &mut Fitted,
    options: &RigOptions,
) -> Checked<(Vec<usize>, Geometry)> {
    let freed = free_limbs(character, body, fitted, options)?;
    let modelled = body.clone();
    if let Some(stance) = options.stance.filter(|_| fitted.plan == BodyPlan::Humanoid) {
        take_stance(character, body, fitted, options, stance)?;
        gather_again(character, body)?;
        // The sides are far apart now, so heat can weigh them.
        fitted.beside_cuts.clear();
    }
    Ok((freed, modelled))
}

/// Scales the scene about the point on the floor, until the body's meshes are this many metres tall.
pub fn resize(character: &mut Character, body: &mut Geometry, fitted: &mut Fitted, height: f64) -> Checked<()> {
    check_height(height)?;
    let heights = || body.mesh.positions.iter().map(|point| point.dot(&fitted.axes.column(1)));
    let scale = height / (heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min));
    let motion = Mat4::new_scaling(scale).append_translation(&(fitted.ground * (1.0 - scale)));
    move_scenes(character, &motion);
    fitted.joints.iter_mut().for_each(|joint| carry(joint, &motion));
    gather_again(character, body)
}

/// The shoulders and hips of the limbs that are fused. `bound` has the fit's joints by these names, and is bound to them.
pub fn fused_limbs(
    bound: &Character,
    body: &Geometry,
    fitted: &Fitted,
    names: &[Option<String>],
) -> Checked<Vec<usize>> {
    let (weights, limbs) = (weights_in(bound, &body.instances, names)?, limbs_of(fitted));
    Ok(Cuts::find(&body.mesh, &weights, &limbs).iter().flat_map(Cuts::fused_limbs).collect())
}

fn free_limbs(
    character: &mut Character,
    body: &mut Geometry,
    fitted: &mut Fitted,
    options: &RigOptions,
) -> Checked<Vec<usize>> {
    let (trial, names) = bind_a_copy(character, body, fitted, options)?;
    let (weights, limbs) = (weights_in(&trial, &body.instances, &names)?, limbs_of(fitted));
    let Some(cuts) = Cuts::find(&body.mesh, &weights, &limbs) else { return Ok(Vec::new()) };
    let (freed, surgery) = (cuts.fused_limbs().into_iter().collect(), surgery_for(&cuts, body));
    let (beside, count) = (weights_beside(&cuts, &surgery, &weights), body.mesh.positions.len());
    let holders: HashMap<u32, usize> = std::mem::take(&mut fitted.rigid).into_iter().collect();
    let regions = std::mem::take(&mut fitted.regions);
    for (vertex, number) in (0..).zip(operate(character, body, &surgery)?) {
        let source = (number as usize).checked_sub(count).map_or(number, |added| surgery.added[added].moves_like);
        fitted.regions.push(regions[source as usize]);
        // A cut between a foot and its base leaves the foot's side free of the base.
        match (beside.get(&number), holders.get(&source)) {
            (Some(row), _) => fitted.beside_cuts.extend(row.iter().map(|&own| (vertex, own))),
            (None, Some(&joint)) => fitted.rigid.push((vertex, joint)),
            (None, None) => {}
        }
    }
    gather_again(character, body)?;
    Ok(freed)
}

/// Every mesh that will be bound moves, also those of other scenes.
fn take_stance(
    character: &mut Character,
    body: &Geometry,
    fitted: &mut Fitted,
    options: &RigOptions,
    stance: Stance,
) -> Checked<()> {
    let (trial, names) = bind_a_copy(character, body, fitted, options)?;
    let bound: Vec<NodeId> =
        load::layout(&trial)?.instances().filter(|own| own.has_weights()).map(|own| own.node).collect();
    let geometry = gather_geometry(character, instances_now(character, bound.into_iter())?)?;
    let (weights, is_apart) = (weights_in(&trial, &geometry.instances, &names)?, limbs_of(fitted).is_apart);
    let deformer =
        |motions: &[Mat4]| Deformer::new(motions.into(), fitted.matrices().into_iter(), Skinning::DualQuaternion);

    // Legs that straighten would go through the floor, so the body rises until its lowest point is as high as it was.
    let (mut motions, up) = (stance_motions(fitted, stance), fitted.axes.column(1).into_owned());
    let is_of_body = |vertex: &usize| weights.row(*vertex).iter().any(|own| !is_apart[own.joint]);
    let lowest =
        |points: &[Vec3]| (0..points.len()).filter(is_of_body).map(|vertex| points[vertex].dot(&up)).reduce(f64::min);
    let posed = deformer(&motions).points(&geometry.mesh.positions, &weights);
    let rise = lowest(&geometry.mesh.positions).zip(lowest(&posed)).map_or(0.0, |(before, after)| before - after);
    motions.iter_mut().zip(&is_apart).filter(|own| !own.1).for_each(|own| own.0.append_translation_mut(&(up * rise)));

    let deformer = deformer(&motions);
    bend(character, &geometry, |vertex| deformer.matrix(weights.row(vertex)))?;
    fitted.joints.iter_mut().zip(&motions).for_each(|(joint, motion)| carry(joint, motion));
    Ok(())
}

fn carry(joint: &mut FittedJoint, motion: &Mat4) {
    (joint.position, joint.end) = (apply(motion, &joint.position), apply(motion, &joint.end));
    joint.flexes_toward = linear_part(motion) * joint.flexes_toward;
}

fn gather_again(character: &Character, body: &mut Geometry) -> Checked<()> {
    *body = gather_geometry(character, instances_now(character, body.instances.iter().map(|own| own.node))?)?;
    Ok(())
}

/// A copy with the plain skeleton and default weights, and the names of its joints. What the user asks of the final
/// weights, such as leaving a joint out, must not change the mesh's shape.
fn bind_a_copy(
    character: &Character,
    body: &Geometry,
    fitted: &Fitted,
    options: &RigOptions,
) -> Checked<(Character, Vec<Option<String>>)> {
    let (mut copy, mut plain) = (character.clone(), RigOptions::default());
    (plain.bind.meshes, plain.bind.exclude_meshes) = (options.bind.meshes.clone(), options.bind.exclude_meshes.clone());
    plain.bind.progress.clone_from(&options.bind.progress);
    let names =
        add_fitted(&mut copy, fitted, &plain, &Mat4::identity()).into_iter().map(|joint| Some(joint.name)).collect();
    bind_fitted(&mut copy, body, fitted, &plain, None)?;
    Ok((copy, names))
}

fn instances_now(character: &Character, nodes: impl Iterator<Item = NodeId>) -> Checked<Vec<Instance>> {
    let layout = load::layout(character)?;
    let by_node: HashMap<NodeId, &Instance> = layout.instances().map(|instance| (instance.node, instance)).collect();
    Ok(nodes.filter_map(|node| by_node.get(&node).copied().cloned()).collect())
}

/// The weights of these meshes in a bound character, on the fit's joints. Any other joint counts as the nearest one above.
fn weights_in(bound: &Character, meshes: &[Instance], names: &[Option<String>]) -> Checked<Weights> {
    let view =
        load::whole_view_of(bound, &load::layout(bound)?, instances_now(bound, meshes.iter().map(|own| own.node))?)?;
    let place_of =
        |joint: usize| names.iter().position(|name| name.as_ref() == Some(&view.skeleton.joints[joint].name));
    let line = |joint: usize| std::iter::successors(Some(joint), |&own| view.skeleton.parent(own));
    let places: Vec<usize> =
        (0..view.skeleton.len()).map(|joint| line(joint).find_map(place_of).unwrap_or(0)).collect();
    Ok(view
        .weights
        .map(|_, row| row.iter_mut().for_each(|own: &mut Influence| own.joint = JointId::new(places[own.joint]))))
}

fn limbs_of(fitted: &Fitted) -> Limbs {
    // An animal's upper legs lie in its trunk, so its limbs are free only from the elbow and the knee on.
    let roots = if fitted.plan == BodyPlan::Humanoid { ["UpperArm", "UpperLeg"] } else { ["LowerArm", "LowerLeg"] };
    let is_root = |part: &str| roots.iter().any(|root| part.ends_with(root));
    Limbs::new(fitted.joints.iter().map(|own| (own.parent, Segment::new(own.position, own.end), is_root(&own.part))))
}
