//! Adds the fitted skeleton, and binds the character to it so that a base stays still and a prop is rigid in its hand.

use super::options::RigOptions;
use super::report::PlacedJoint;
use super::template::Template;
use crate::editing::skeleton::{add_joints, place_joints};
use crate::math::{Mat4, apply, to_f32};
use crate::model::{Character, Geometry, Influence};
use crate::ops::bind::holds::Holds;
use crate::ops::bind::report::Report;
use crate::ops::bind::run::bind_with_holds;
use crate::rigging::fit::Fitted;
use crate::rigging::schemes::{SchemeJoint, in_scheme};
use crate::skinning::request::Method;
use crate::support::error::Checked;

/// The skeleton of the options' scheme, moved by `motion`.
pub fn add_fitted(character: &mut Character, fitted: &Fitted, options: &RigOptions, motion: &Mat4) -> Vec<PlacedJoint> {
    let joints = in_scheme(fitted, options.names, options.root);
    let named: Vec<(String, Option<usize>)> = joints.iter().map(|joint| (joint.name.clone(), joint.parent)).collect();
    let (skin, nodes) = add_joints(character, &named, !joints[0].deforms);
    place_joints(character, skin, &nodes.into_iter().zip(joints.iter().map(|joint| motion * joint.matrix())).collect());
    let placed = |joint: SchemeJoint| PlacedJoint {
        position: to_f32(&apply(motion, &joint.position)),
        confidence: joint.confidence as f32,
        parent: joint.parent,
        name: joint.name,
    };
    joints.into_iter().map(placed).collect()
}

/// `body` is what the skeleton was fitted to.
pub fn bind_fitted(
    character: &mut Character,
    body: &Geometry,
    fitted: &Fitted,
    options: &RigOptions,
    template: Option<&Template>,
) -> Checked<Report> {
    let names = joint_names(fitted, options, template);
    let (mut bind, base) = (options.bind.clone(), fitted.find(None, "Base"));
    // They wait until the character has all its joints.
    bind.edits.clear();
    // Where the user has chosen the joints that deform, a prop goes by that choice.
    let has_chosen = !bind.joints.is_empty() || !bind.exclude_joints.is_empty();
    let is_held = |joint: usize| options.bind.method != Method::Empty && (!has_chosen || Some(joint) == base);
    let rigid = fitted.rigid.iter().map(|&(vertex, joint)| (vertex, Influence::whole(joint)));
    let held = rigid.chain(fitted.beside_cuts.iter().copied()).filter(|(_, own)| is_held(own.joint.index()));
    let holds = Holds::new(
        body,
        held.filter_map(|(vertex, own)| Some((vertex as usize, names[own.joint].as_deref()?, own.weight))),
    );
    if template.is_none() {
        // The base's joint takes no weight but that of its own vertices, so it holds no foot.
        let is_idle = |joint: &SchemeJoint| !joint.deforms || joint.source.is_some() && joint.source == base;
        bind.exclude_joints
            .extend(in_scheme(fitted, options.names, options.root).into_iter().filter(is_idle).map(|joint| joint.name));
    }
    bind_with_holds(character, &bind, &holds)
}

/// For each fitted joint, the name of the output's joint that stands for it.
pub fn joint_names(fitted: &Fitted, options: &RigOptions, template: Option<&Template>) -> Vec<Option<String>> {
    let own = || in_scheme(fitted, options.names, options.root).into_iter().filter(|joint| joint.source.is_some());
    template.map_or_else(|| own().map(|joint| Some(joint.name)).collect(), |template| template.names_of(fitted))
}
