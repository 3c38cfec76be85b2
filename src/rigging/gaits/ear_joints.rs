//! Finds ears, feelers and an elephant's trunk by their names.

use crate::anatomy::body::BodyPlan;
use crate::anatomy::name_hints::has_word;
use crate::rigging::retarget::figure::Figure;

/// No ear is followed for more joints than this.
const MOST_JOINTS: usize = 12;

/// The joints of each, from its base.
pub fn chains(figure: &Figure) -> Vec<Vec<usize>> {
    let (skeleton, body, labels) = (&figure.skeleton, &figure.body, figure.body.labels());
    let is_ear = |joint: usize| has_word(&skeleton.joints[joint].name, &["ear", "antenna", "antennae", "feeler"]);
    let is_nose = |joint: usize| has_word(&skeleton.joints[joint].name, &["nose", "trunk"]);
    let is_loose = |joint: usize| labels[joint].is_none() && (is_ear(joint) || is_nose(joint));
    let chain = |base: usize| -> Vec<usize> {
        let next = |&joint: &usize| skeleton.children(joint).iter().copied().find(|&child| is_loose(child));
        std::iter::successors(Some(base), next).take(MOST_JOINTS).collect()
    };
    let above = body.neck.first().copied().or(body.head).into_iter().flat_map(|top| skeleton.subtree(top));
    let bases = above.filter(|&joint| is_loose(joint) && !skeleton.parent(joint).is_some_and(is_loose));
    // A person's ear and any face's nose have a joint or two, and are stiff.
    let fewest = |base: usize| if is_nose(base) { 4 } else { 1 + usize::from(body.plan == BodyPlan::Humanoid) };
    bases.map(chain).filter(|joints| joints.len() >= fewest(joints[0])).collect()
}
