//! Matches one skeleton of the target to a source, with the user's map, and describes the match.

use std::collections::HashMap;

use super::map::JointMap;
use super::motion::Motion;
use super::report::{JointMatch, SourceReport};
use crate::anatomy::body::BodyPlan;
use crate::model::Skeleton;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::hints;
use crate::rigging::retarget::matching::{Matching, missing_parts};
use crate::rigging::retarget::source::Source;
use crate::rigging::retarget::target::Target;
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

const MAP: Setting = Setting("map");

/// Joints of the target, each with the source's.
type Pairs = Vec<(usize, Option<usize>)>;

/// A skeleton of the target and a source, both read as bodies, and the joints that the user has paired.
pub struct Pairing<'a> {
    pub target: &'a Target,
    pub figure: Figure,
    pub source: Source<'a>,
    pairs: Pairs,
    file: &'a str,
}

impl<'a> Pairing<'a> {
    pub fn new(target: &'a Target, motion: &'a Motion, map: Option<&JointMap>) -> Checked<Self> {
        let is_humanoid = |figure: &Figure| figure.body.plan == BodyPlan::Humanoid;
        let mut figure = Figure::new(target.character.skeleton.clone());
        let mut source = motion.source(&motion.skeleton, figure.body.plan);
        let pairs = map.map(|map| resolve(map, &figure.skeleton, (&motion.skeleton, &motion.file)));
        let pairs = pairs.transpose()?.unwrap_or_default();
        if !pairs.is_empty() {
            let both = pairs.iter().filter_map(|&(own, other)| Some((own, other?)));
            let informed = hints::informed(&figure.skeleton, &figure, &source.figure, both.clone());
            figure = informed.map(Figure::new).filter(is_humanoid).unwrap_or(figure);
            let informed =
                hints::informed(&motion.skeleton, &source.figure, &figure, both.map(|(own, other)| (other, own)));
            let informed = informed.map(|skeleton| motion.source(&skeleton, BodyPlan::Humanoid));
            source = informed.filter(|source| is_humanoid(&source.figure)).unwrap_or(source);
        }
        Ok(Self { target, figure: figure.shown_in(&target.character.scene), source, pairs, file: &motion.file })
    }

    /// The first of the skeletons that fits the motion, or else the first one's refusal.
    pub fn first_fit(targets: &'a [Target], motion: &'a Motion, map: Option<&JointMap>) -> Checked<Self> {
        let fit = |target| Self::new(target, motion, map).and_then(Self::checked);
        fit(&targets[0]).or_else(|refusal| targets[1..].iter().find_map(|target| fit(target).ok()).ok_or(refusal))
    }

    /// Refuses unlike bodies, unless a map pairs some of their joints.
    pub fn checked(self) -> Checked<Self> {
        let (target, source) = (&self.figure.body, &self.source.figure.body);
        let can_be_mapped = target.hips.and(source.hips).is_some();
        let is_mapped = can_be_mapped && self.pairs.iter().any(|pair| pair.1.is_some());
        let Some(missing) = missing_parts(target, source).filter(|_| !is_mapped) else { return Ok(self) };
        let (own, other) = (target.plan.name(), source.plan.name());
        let cause = format!("its body ({own}) does not match that of {} ({other}): {missing}", self.file);
        let or_map = if can_be_mapped { format!(", or pair the joints with {MAP}") } else { String::new() };
        Err(Fault::new("", cause, format!("take a motion of a like body{or_map}")))
    }

    /// Even unlike bodies are matched as far as they go.
    pub fn matching(&self) -> Matching<'_> {
        let mut matching = Matching::new(&self.figure, &self.source.figure);
        self.pairs.iter().for_each(|&(joint, from)| matching.overrule(joint, from));
        matching
    }
}

fn resolve(map: &JointMap, target: &Skeleton, (source, file): (&Skeleton, &str)) -> Checked<Pairs> {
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
