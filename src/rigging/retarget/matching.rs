//! Which joint of the source drives each joint of the target.

use super::figure::Figure;
use super::{alignment, posture};
use crate::anatomy::body::{Body, BodyPlan, LimbChain, LimbKind};
use crate::anatomy::name_hints::has_word;
use crate::math::{Quat, Vec3, direction, slerp};

/// A chain that reaches backward from the hips by more than this many legs is a tail, whatever its name.
const TAIL_REACH: f64 = 0.6;

/// How a joint of the target gets its turn.
#[derive(Clone)]
pub enum Drive {
    /// As the joint that it hangs from.
    Follow,
    Copy(Copied),
    /// As `bone`, and about its `axis` by a share of how far `other` is rolled against it.
    Roll {
        bone: usize,
        other: usize,
        axis: Vec3,
        share: f64,
    },
}

#[derive(Clone)]
pub struct Copied {
    /// The turn is `share` of the way from the first source joint's to the second's.
    pub between: [usize; 2],
    pub share: f64,
    /// From the target's rest pose to the source's.
    pub alignment: Quat,
    /// The bone at rest, and the source joints between which it is to point.
    pub aim: Option<(Vec3, [usize; 2])>,
}

impl Copied {
    fn of(source: usize, alignment: Quat) -> Self {
        Self { between: [source; 2], share: 0.0, alignment, aim: None }
    }
}

#[derive(Clone)]
pub(super) struct Link {
    /// The joint that it hangs from in the body, whatever the hierarchy says.
    pub above: Option<usize>,
    pub drive: Drive,
}

pub struct Matching<'a> {
    pub target: &'a Figure,
    pub source: &'a Figure,
    /// For each joint of the target; none for those outside the body's chains.
    pub(super) links: Vec<Option<Link>>,
    /// The legs that the body stands on, each with the source's.
    pub(super) legs: Vec<(&'a LimbChain, &'a LimbChain)>,
    /// The first joint of each of the target's tails.
    pub tails: Vec<usize>,
}

/// The parts that one body needs and the other lacks, such as `the source has no legs and no arms`.
pub fn missing_parts(target: &Body, source: &Body) -> Option<String> {
    let has = |body: &Body, kind: LimbKind, is_front: bool| {
        if is_front { &body.arms } else { &body.legs }.iter().any(|limb| limb.kind == kind)
    };
    let parts = [("legs", LimbKind::Leg, false), ("arms", LimbKind::Arm, true), ("front legs", LimbKind::Leg, true)];
    let lacks = |body: &Body, of: &Body, parts: &[(&str, LimbKind, bool)]| {
        let lacking =
            parts.iter().filter(|&&(_, kind, is_front)| has(of, kind, is_front) && !has(body, kind, is_front));
        let mut names: Vec<&str> = lacking.map(|part| part.0).collect();
        names.extend((of.plan == BodyPlan::Bird && !has(body, LimbKind::Wing, true)).then_some("wings"));
        names.extend(body.hips.is_none().then_some("spine"));
        (!names.is_empty()).then(|| format!("has no {}", names.join(" and no ")))
    };
    if target.plan == source.plan && !matches!(target.plan, BodyPlan::Other) {
        return None;
    }
    // A body without arms can still walk.
    let needed = if target.legs.is_empty() { &parts[..] } else { &parts[2..] };
    // A dinosaur's arms may stay still, unlike a person's.
    let wanted: Vec<_> =
        parts.into_iter().filter(|part| part.1 != LimbKind::Arm || target.plan == BodyPlan::Humanoid).collect();
    let of_source = lacks(source, target, &wanted).map(|lack| format!("the source {lack}"));
    of_source.or_else(|| lacks(target, source, needed).map(|lack| format!("the target {lack}")))
}

impl<'a> Matching<'a> {
    pub fn new(target: &'a Figure, source: &'a Figure) -> Self {
        let mut matching = Self {
            target,
            source,
            links: vec![None; target.skeleton.len()],
            legs: Vec::new(),
            tails: target.body.tail.first().copied().into_iter().collect(),
        };
        let (own, other) = (&target.body, &source.body);
        let (Some(hips), Some(from)) = (own.hips, other.hips) else { return matching };
        matching.link(hips, None, Some(Copied::of(from, Quat::identity())));
        let (chest, other_chest) =
            (own.spine.last().copied().unwrap_or(hips), other.spine.last().copied().unwrap_or(from));
        matching.spread((hips, &own.spine), (from, &other.spine), Quat::identity());
        matching.spread((chest, &own.neck), (other_chest, &other.neck), Quat::identity());
        if let (true, Some(head)) = (other.neck.is_empty(), other.head) {
            for &joint in &own.neck {
                let halfway = Copied { between: [other_chest, head], share: 0.5, ..Copied::of(head, Quat::identity()) };
                matching.set(joint, Drive::Copy(halfway));
            }
        }
        if let Some(head) = own.head {
            let copied = other.head.or(other.neck.last().copied()).map(|from| Copied::of(from, Quat::identity()));
            matching.link(head, Some(own.neck.last().copied().unwrap_or(chest)), copied);
        }
        matching.spread((hips, &own.tail), (from, &other.tail), Quat::identity());
        for tail in further_tails(target, hips) {
            matching.spread((hips, &tail), (from, &other.tail), Quat::identity());
            matching.tails.push(tail[0]);
        }
        matching.limbs(hips, &own.legs, &other.legs);
        matching.limbs(chest, &own.arms, &other.arms);
        if matching.are_people() {
            matching.align_trunks();
        }
        matching
    }

    fn are_people(&self) -> bool {
        [self.target, self.source].iter().all(|figure| figure.body.plan == BodyPlan::Humanoid)
    }

    /// Has the target's trunk start from the source's posture, if either stoops at rest.
    fn align_trunks(&mut self) {
        let others = posture::stoop(self.source);
        for (link, own) in self.links.iter_mut().zip(posture::stoop(self.target)) {
            if let (Some(Link { drive: Drive::Copy(copied), .. }), Some(own)) = (link, own) {
                let [first, second] = copied.between.map(|joint| others[joint].unwrap_or_default());
                copied.alignment = slerp(&first, &second, copied.share) * own.inverse();
            }
        }
    }

    /// The source joint that has the most say in a joint of the target.
    pub fn source_of(&self, joint: usize) -> Option<usize> {
        match &self.links[joint].as_ref()?.drive {
            Drive::Copy(copied) => Some(copied.between[usize::from(copied.share >= 0.5)]),
            _ => None,
        }
    }

    /// All the source joints that have a say.
    pub fn used_sources(&self) -> Vec<usize> {
        let used = |link: &Link| if let Drive::Copy(copied) = &link.drive { Some(copied.between) } else { None };
        self.links.iter().flatten().filter_map(used).flatten().collect()
    }

    /// Has a joint copy another source joint than anatomy suggests, or none.
    pub fn overrule(&mut self, joint: usize, source: Option<usize>) {
        if self.source_of(joint) == source {
            return;
        }
        let (above, alignment) = match &self.links[joint] {
            Some(Link { above, drive: Drive::Copy(copied) }) => (*above, copied.alignment),
            Some(link) => (link.above, Quat::identity()),
            None => (self.target.skeleton.ancestors(joint).find(|&up| self.links[up].is_some()), Quat::identity()),
        };
        let drive = source.map_or(Drive::Follow, |source| Drive::Copy(Copied::of(source, alignment)));
        self.links[joint] = Some(Link { above, drive });
        self.legs.retain(|(leg, _)| source.is_some() || leg.long_bones().all(|bone| bone != joint));
    }

    /// The first link of a joint holds, so that no two hang from each other.
    fn link(&mut self, joint: usize, above: Option<usize>, copied: Option<Copied>) {
        self.links[joint].get_or_insert(Link { above, drive: copied.map_or(Drive::Follow, Drive::Copy) });
    }

    fn set(&mut self, joint: usize, drive: Drive) {
        if let Some(link) = &mut self.links[joint] {
            link.drive = drive;
        }
    }

    /// Matches two chains, each after the joint that it hangs from: one to one, or else by the share of their length.
    fn spread(&mut self, (mut above, own): (usize, &[usize]), (before, other): (usize, &[usize]), alignment: Quat) {
        let (places, other_places) = (bone_ends(self.target, own), bone_ends(self.source, other));
        for (index, (&joint, place)) in own.iter().zip(places).enumerate() {
            let copied = || {
                if own.len() == other.len() {
                    return Copied::of(other[index], alignment);
                }
                let next = other_places.partition_point(|&end| end < place).min(other.len() - 1);
                let (first, start) =
                    next.checked_sub(1).map_or((before, 0.0), |last| (other[last], other_places[last]));
                let share = ((place - start) / (other_places[next] - start)).clamp(0.0, 1.0);
                Copied { between: [first, other[next]], share, alignment, aim: None }
            };
            self.link(joint, Some(above), (!other.is_empty()).then(copied));
            above = joint;
        }
    }

    /// Limbs match by kind, side and order. If the target has more, they share the source's last.
    fn limbs(&mut self, trunk: usize, own: &'a [LimbChain], others: &'a [LimbChain]) {
        for (place, limb) in own.iter().enumerate() {
            let is_alike = |other: &&LimbChain| other.kind == limb.kind && other.side == limb.side;
            let rank = own[..place].iter().filter(is_alike).count();
            if let Some(other) = others.iter().filter(is_alike).take(rank + 1).last() {
                self.limb(trunk, limb, other);
                self.legs.extend((limb.kind == LimbKind::Leg).then_some((limb, other)));
            }
        }
    }

    fn limb(&mut self, trunk: usize, own: &LimbChain, other: &LimbChain) {
        let mut above = trunk;
        if let Some(clavicle) = own.clavicle() {
            let copied =
                other.clavicle().filter(|_| own.kind != LimbKind::Leg || self.target.body.plan != BodyPlan::Humanoid);
            self.link(clavicle, Some(above), copied.map(|from| Copied::of(from, Quat::identity())));
            above = clavicle;
        }
        // Creatures keep their own stance: a fox's leg is not to be as straight as a horse's. So do two avatars.
        let is_aligned = self.are_people() && ![self.target, self.source].into_iter().all(alignment::has_vrm_t_pose);
        let (bones, other_bones): (Vec<usize>, Vec<usize>) = (own.long_bones().collect(), other.long_bones().collect());
        let alignments =
            if is_aligned { alignment::limb((self.target, own), (self.source, other)) } else { [Quat::identity(); 3] };
        let ways = self.target.bones(own);
        for (place, &joint) in bones.iter().enumerate() {
            let from = if place + 1 == bones.len() { other_bones.len() - 1 } else { place.min(other_bones.len() - 1) };
            let to = other_bones.get(from + 1).copied().or(other.end).filter(|_| is_aligned);
            let aim = to.map(|to| (ways[place], [other_bones[from], to]));
            self.link(
                joint,
                Some(above),
                Some(Copied { aim, ..Copied::of(other_bones[from], alignments[place.min(1)]) }),
            );
            above = joint;
        }
        if let Some(end) = own.end {
            let copied = match other.end {
                // A source without feet says nothing against keeping them flat.
                None if own.kind == LimbKind::Leg => {
                    self.source.body.hips.map(|hips| Copied::of(hips, Quat::identity()))
                }
                from => from.map(|from| Copied::of(from, alignments[2])),
            };
            self.link(end, Some(above), copied);
            self.digits((end, own), other, alignments[2]);
        }
        self.twists(own, &ways);
    }

    /// Fingers match from the thumb's side to the other, however many there are.
    fn digits(&mut self, (end, own): (usize, &LimbChain), other: &LimbChain, alignment: Quat) {
        let (thumbs, fingers) = own.digits.split_at(usize::from(own.has_thumb));
        let (other_thumbs, others) = other.digits.split_at(usize::from(other.has_thumb));
        let stride = (others.len() as f64 - 1.0) / (fingers.len() as f64 - 1.0).max(1.0);
        let finger = |place: usize| others.get((place as f64 * stride).round() as usize);
        // A thumb of one joint is a marker that motion capture uses for the roll of the hand.
        let thumb = thumbs.iter().map(|thumb| (thumb, other_thumbs.first().filter(|thumb| thumb.len() > 1)));
        for (digit, from) in thumb.chain(fingers.iter().enumerate().map(|(place, digit)| (digit, finger(place)))) {
            let mut above = end;
            for (bone, &joint) in digit.iter().enumerate() {
                self.link(
                    joint,
                    Some(above),
                    from.and_then(|from| from.get(bone)).map(|&from| Copied::of(from, alignment)),
                );
                above = joint;
            }
        }
    }

    /// A forearm's twist joints roll toward the hand, and an upper arm's lag behind toward the shoulder.
    fn twists(&mut self, limb: &LimbChain, ways: &[Vec3]) {
        for twist in &limb.twists {
            let shoulder = self.links[limb.upper].as_ref().and_then(|link| link.above);
            let (other, way, share) = if twist.bone == limb.upper {
                (shoulder, ways[0], 1.0 - twist.along)
            } else {
                (limb.end, ways[1], twist.along)
            };
            if let Some(other) =
                other.filter(|&other| self.links[twist.joint].is_none() && self.source_of(other).is_some())
            {
                let drive = Drive::Roll { bone: twist.bone, other, axis: direction(way), share };
                self.links[twist.joint] = Some(Link { above: Some(twist.bone), drive });
            }
        }
    }
}

/// Chains on the hips, beside the body's own tail, that are named as tails or reach far backward as one does.
fn further_tails(figure: &Figure, hips: usize) -> Vec<Vec<usize>> {
    let (skeleton, labels) = (&figure.skeleton, figure.body.labels());
    let tail = |&base: &usize| {
        let joints = skeleton.subtree(base);
        let from_base = |joint: &usize| figure.rest[*joint] - figure.rest[base];
        let tip = joints.clone().max_by(|a, b| from_base(a).norm().total_cmp(&from_base(b).norm()))?;
        let is_tail =
            has_word(&skeleton.joints[base].name, &["tail"]) || -from_base(&tip).z > TAIL_REACH * figure.leg()?;
        let mut chain: Vec<usize> =
            [tip].into_iter().chain(skeleton.ancestors(tip)).take_while(|&joint| joint != hips).collect();
        chain.reverse();
        (is_tail && labels[joints].iter().all(Option::is_none)).then_some(chain)
    };
    skeleton.children(hips).iter().filter_map(tail).collect()
}

/// Where each joint's bone ends, as a share of the chain's length. The last is as long as the others on average.
fn bone_ends(figure: &Figure, chain: &[usize]) -> Vec<f64> {
    let lengths: Vec<f64> = chain.windows(2).map(|ends| (figure.rest[ends[1]] - figure.rest[ends[0]]).norm()).collect();
    let mean = Some(lengths.iter().sum::<f64>() / lengths.len() as f64).filter(|&mean| mean > 0.0).unwrap_or(1.0);
    let mut total = 0.0;
    let mut add = |bone: usize| {
        total += lengths.get(bone).unwrap_or(&mean) + 1e-3 * mean;
        total
    };
    let ends: Vec<f64> = (0..chain.len()).map(&mut add).collect();
    ends.iter().map(|end| end / total).collect()
}
