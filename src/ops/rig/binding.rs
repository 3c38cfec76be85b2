//! Binds a character to its new skeleton, so that a base stays still and a prop is rigid in its hand.

use super::options::RigOptions;
use super::template::Template;
use crate::model::{Character, Geometry};
use crate::ops::bind::holds::Holds;
use crate::ops::bind::report::Report;
use crate::ops::bind::run::bind_with_holds;
use crate::rigging::fit::Fitted;
use crate::skinning::request::Method;
use crate::support::error::Checked;

/// `body` is what the skeleton was fitted to.
pub fn bind_fitted(
    character: &mut Character,
    body: &Geometry,
    fitted: &Fitted,
    options: &RigOptions,
    template: Option<&Template>,
) -> Checked<Report> {
    let names: Vec<Option<String>> = match template {
        Some(template) => template.names_of(fitted),
        None => {
            fitted.joints.iter().map(|joint| Some(options.names.name(fitted.plan, joint.side, &joint.part))).collect()
        }
    };
    let (mut bind, base) = (options.bind.clone(), fitted.find(None, "Base"));
    // Where the user has chosen the joints that deform, a prop goes by that choice.
    let has_chosen = !bind.joints.is_empty() || !bind.exclude_joints.is_empty();
    let is_held = |joint: usize| options.bind.method != Method::Empty && (!has_chosen || Some(joint) == base);
    let held = fitted.rigid.iter().filter(|(_, joint)| is_held(*joint));
    let holds = Holds::new(body, held.filter_map(|&(vertex, joint)| Some((vertex as usize, names[joint].as_deref()?))));
    // The base's joint takes no weight but that of its own vertices, so it holds no foot.
    bind.exclude_joints.extend(base.filter(|_| template.is_none()).and_then(|base| names[base].clone()));
    bind_with_holds(character, &bind, &holds)
}
