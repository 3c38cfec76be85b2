//! Matches one skeleton of the target to a source, with the user's map, and describes the match.

use std::collections::HashMap;

use super::map::JointMap;
use super::report::{JointMatch, SourceReport};
use crate::model::Skeleton;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::matching::{Matching, missing_parts};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

const MAP: Setting = Setting("map");

/// Joints of the target, each with the source's.
pub type Pairs = Vec<(usize, Option<usize>)>;

pub fn resolve(map: &JointMap, target: &Skeleton, (source, file): (&Skeleton, &str)) -> Checked<Pairs> {
    let places = |skeleton: &Skeleton| skeleton.unique_names().into_iter().zip(0..).collect::<HashMap<String, usize>>();
    let (targets, sources) = (places(target), places(source));
    let pair = |(own, other): &(String, Option<String>)| {
        let joint = targets.get(own).ok_or_else(|| target.named().unknown(MAP, own).due_to(MAP))?;
        let find = |name: &String| {
            sources
                .get(name)
                .copied()
                .ok_or_else(|| source.named().unknown(MAP, name).during(format!("in {file}")).due_to(MAP))
        };
        Ok((*joint, other.as_ref().map(find).transpose()?))
    };
    map.joints.iter().map(pair).collect()
}

/// With a map that pairs any joints, even unlike bodies are matched as far as they go.
pub fn matching<'a>(target: &'a Figure, source: &'a Figure, file: &str, pairs: &Pairs) -> Checked<Matching<'a>> {
    let is_mapped = pairs.iter().any(|pair| pair.1.is_some()) && target.body.hips.and(source.body.hips).is_some();
    if let Some(missing) = missing_parts(&target.body, &source.body).filter(|_| !is_mapped) {
        let (own, other) = (target.body.plan.name(), source.body.plan.name());
        let cause = format!("its body ({own}) does not match that of {file} ({other}): {missing}");
        return Err(Fault::new("", cause, format!("take a motion of a like body, or pair the joints with {MAP}")));
    }
    Ok(as_far_as_it_goes(target, source, pairs))
}

pub fn as_far_as_it_goes<'a>(target: &'a Figure, source: &'a Figure, pairs: &Pairs) -> Matching<'a> {
    let mut matching = Matching::new(target, source);
    pairs.iter().for_each(|&(joint, from)| matching.overrule(joint, from));
    matching
}

pub fn describe(matching: &Matching, file: &str) -> SourceReport {
    let (targets, sources) = (matching.target.skeleton.unique_names(), matching.source.skeleton.unique_names());
    let mut report = SourceReport { file: file.to_owned(), ..SourceReport::default() };
    for ((joint, target), label) in targets.into_iter().enumerate().zip(matching.target.body.labels()) {
        let part = label.map(|label| label.to_string());
        match matching.source_of(joint) {
            Some(from) => report.joints.push(JointMatch { target, source: sources[from].clone(), part }),
            None => report.unmatched_target.push(target),
        }
    }
    let mut is_used = vec![false; sources.len()];
    matching.used_sources().into_iter().for_each(|joint| is_used[joint] = true);
    report.unmatched_source = sources.into_iter().zip(is_used).filter(|entry| !entry.1).map(|entry| entry.0).collect();
    report
}
