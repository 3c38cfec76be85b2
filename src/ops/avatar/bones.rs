//! Gives a skeleton its humanoid map, and the bones that VRM requires and it lacks.

use super::subject::Subject;
use crate::anatomy::body::{Body, BodyPlan};
use crate::editing::skeleton::list_beside;
use crate::math::{Mat4, Vec3, apply, invert};
use crate::model::{Character, HUMAN_BONES, NodeId, Placement, StoredNode};
use crate::rigging::avatar::map::{map_body, place_for};
use crate::support::error::{Checked, Fault};

/// `fix` is for a user who knows that it is a humanoid.
pub fn no_humanoid(plan: BodyPlan, fix: &str) -> Fault {
    let found = match plan {
        BodyPlan::Humanoid | BodyPlan::Other => "it does not stand upright with two arms and two legs that bend".into(),
        _ => format!("it is a {}", plan.name()),
    };
    Fault::new("", format!("a VRM must be a humanoid, and {found}"), format!("end the output in .glb; {fix}"))
}

/// A map that the nodes have already is kept. Returns the names of the bones that had to be added.
pub fn map_bones(character: &mut Character, subject: &Subject) -> Checked<Vec<String>> {
    if character.human_map().missing().is_empty() {
        return Ok(Vec::new());
    }
    let (skeleton, body) = (subject.skeleton(), Body::as_named(subject.skeleton()));
    let refusal =
        || no_humanoid(body.plan, "if it is one, `autorig rig --replace --body humanoid` fits a new skeleton");
    if body.plan != BodyPlan::Humanoid {
        return Err(refusal());
    }
    if character.human_map().get("hips").is_none() {
        let moves_flesh: Vec<bool> = subject.flesh.iter().map(Option::is_some).collect();
        character.nodes.iter_mut().for_each(|node| node.humanoid = None);
        for (bone, joint) in map_body(skeleton, &body, &moves_flesh).iter() {
            character.nodes[skeleton.node(joint)].humanoid = Some(bone.name.clone());
        }
    }
    let map = character.human_map();
    let missing = map.missing();
    for bone in HUMAN_BONES.iter().filter(|bone| missing.contains(&bone.name)) {
        let holder = map.above(bone).and_then(|node| skeleton.joints.iter().find(|joint| joint.node == node));
        let (holder, place) = holder.zip(place_for(&bone.name, skeleton, &body)).ok_or_else(refusal)?;
        let offset = apply(&invert(&holder.bind).ok_or_else(refusal)?, &place);
        add_bone(character, &bone.name, holder.node, offset)?;
    }
    Ok(missing)
}

fn add_bone(character: &mut Character, bone: &str, holder: NodeId, offset: Vec3) -> Checked<()> {
    let placement = Placement { translation: Some(offset.into()), ..Placement::default() };
    let node = character.add_node(StoredNode { placement, humanoid: Some(bone.into()), ..StoredNode::named(bone) });
    character.nodes[holder].children.push(node);
    list_beside(character, node, holder, &Mat4::new_translation(&offset))
}
