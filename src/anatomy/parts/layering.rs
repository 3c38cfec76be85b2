//! Decides which islands may follow which, and links their points in that order.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::classify::classify;
use super::evidence::Evidence;
use super::gear::is_rod;
use super::hair::{holds_only_head, is_beard, is_on_head};
use super::island_bones::{IslandBones, island_bones};
use super::kind::{Part, PartKind, PartRule};
use super::links::{Link, favour_contact, link, pass_by_limbs, share_of_contact};
use super::nearest_bone::{NearestBone, nearest_bones};
use crate::anatomy::bones::Bones;
use crate::anatomy::tolerances::{GOOD_PART, MOST, MOST_SEARCHED, NEAR};
use crate::math::BoxTree;
use crate::model::{Skeleton, Surface};

/// A piece without a bone can carry those with this many times less area.
const LARGER: f64 = 4.0;
/// At most this many layers follow one another: a button on a pocket on a coat on a shirt on a body.
const MOST_LAYERS: usize = 6;
/// This many points tell whether an island lies along another, which spares the rest a search from every point.
const SAMPLES: usize = 20;

/// What each island of a surface is, and what it is attached to.
pub struct Parts {
    /// For each island.
    pub parts: Vec<Part>,
    /// For each island, the bones that may move it.
    pub island_bones: Vec<IslandBones>,
    /// For each point, the nearest of those bones.
    pub nearest: Vec<NearestBone>,
    /// For each point, the place on another island that it follows.
    pub links: Vec<Option<Link>>,
}

impl Parts {
    /// `rules` has one for each island. No weights are needed, and none are solved for.
    pub fn find(surface: &Surface, skeleton: &Skeleton, bones: &Bones, rules: &[PartRule]) -> Self {
        let island_bones = island_bones(surface, skeleton, bones);
        let nearest = nearest_bones(surface, bones, &island_bones);
        let evidence = Evidence { surface, skeleton, bones, island_bones: &island_bones, nearest: &nearest, rules };
        let (parts, links) = classify_in_order(&evidence);
        Self { parts, island_bones, nearest, links }
    }
}

/// The order in which islands lead one another.
struct Ranking {
    order: Vec<usize>,
    /// Each island's place in `order`.
    rank: Vec<usize>,
    /// For each island, the joint whose eyeball it is.
    eyes: Vec<Option<usize>>,
    /// For each island, whether it has no bone and is near none that has, as the blade of an axe.
    floats: Vec<bool>,
    /// For each island, whether it is near the body, or is a shaft, whose vertices may all lie far from its grip.
    may_hold_up: Vec<bool>,
}

fn classify_in_order(evidence: &Evidence) -> (Vec<Part>, Vec<Option<Link>>) {
    let ranking = ranking(evidence);
    let mut links = link_all(evidence, &ranking);
    let mut parts = vec![Part::new(PartKind::Body, ""); ranking.order.len()];
    for &island in &ranking.order {
        let mut part = classify(evidence, island, ranking.eyes[island], &links, &parts);
        let is_hard = |link: &Link| parts[link.place.island].kind == PartKind::Rigid;
        let is_free = part.kind == PartKind::Garment && evidence.rules[island] == PartRule::Automatic;
        if is_free && ranking.floats[island] && share_of_contact(evidence, island, &links, is_hard) > MOST {
            part = Part::rigid(None, "it stands off from the body, and is fixed to a hard piece");
        }
        part.layer = settle_links(evidence, island, &part, &parts, &mut links);
        if evidence.island_bones[island].is_empty() {
            favour_contact(evidence, island, &mut links);
            pass_by_limbs(evidence, island, &mut links);
        }
        part.is_beard = part.kind == PartKind::Hair && is_beard(evidence, island, &links);
        parts[island] = part;
    }
    (parts, links)
}

/// Painted islands lead, then those that hold most of the skeleton most closely, then the nearest to those, then the
/// largest.
fn ranking(evidence: &Evidence) -> Ranking {
    let count = evidence.surface.islands.len();
    let mut eyes = vec![None; count];
    for (joint, bone) in evidence.bones.bones.iter().enumerate() {
        bone.eyeball.iter().for_each(|&island| eyes[island] = Some(joint));
    }
    let gaps = gaps(evidence);
    let floats: Vec<bool> = gaps.iter().map(|&gap| gap > 0.0).collect();
    let may_hold_up: Vec<bool> = (0..count).map(|island| !floats[island] || is_rod(evidence, island)).collect();
    let standing = |island: usize| {
        let own = &evidence.island_bones[island];
        let radius = own.held().map(|bone| bone.radius).sum::<f64>() / own.held().count().max(1) as f64;
        let size = if own.is_empty() { evidence.surface.islands[island].area } else { own.length / (1.0 + radius) };
        (
            evidence.rules[island] == PartRule::Painted,
            !own.is_empty(),
            may_hold_up[island],
            Reverse(gaps[island].to_bits()),
            size.to_bits(),
        )
    };
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|&island| Reverse(standing(island)));
    let mut rank = vec![0; count];
    order.iter().enumerate().for_each(|(at, &island)| rank[island] = at);
    Ranking { order, rank, eyes, floats, may_hold_up }
}

/// How far each piece without a bone is from those with bones; zero if it is near one.
fn gaps(evidence: &Evidence) -> Vec<f64> {
    let (surface, count) = (evidence.surface, evidence.surface.islands.len());
    // They have a tree of their own, so that no search wades through thousands of hair cards.
    let hosts: Vec<usize> = (0..count).filter(|&island| evidence.is_host(island)).collect();
    let tree = BoxTree::new(hosts.iter().map(|&host| surface.islands[host].bounds));
    let nearer = |mut least: f64, point: usize| {
        let mut budget = MOST_SEARCHED;
        tree.within(&surface.points[point], least, |host| {
            least = surface.closest_on(hosts[host], &surface.points[point], least).map_or(least, |at| at.distance);
            budget -= 1;
            if budget == 0 || least < NEAR { -1.0 } else { least }
        });
        (least >= NEAR).then_some(least)
    };
    let gap = |island: usize| {
        let gap = samples(evidence, island).try_fold(f64::INFINITY, nearer);
        gap.filter(|gap| gap.is_finite()).unwrap_or(0.0)
    };
    (0..count).into_par_iter().map(|island| if evidence.is_host(island) { 0.0 } else { gap(island) }).collect()
}

fn samples(evidence: &Evidence, island: usize) -> impl Iterator<Item = usize> {
    let points = &evidence.surface.islands[island].points;
    points.iter().step_by(points.len() / SAMPLES + 1).map(|&point| point as usize)
}

fn link_all(evidence: &Evidence, ranking: &Ranking) -> Vec<Option<Link>> {
    let islands = (0..evidence.surface.islands.len()).into_par_iter();
    let is_linked: Vec<bool> = islands.map(|island| is_worth_linking(evidence, island, ranking)).collect();
    let link = |point: usize| {
        let island = evidence.surface.island_of[point] as usize;
        (is_linked.get(island) == Some(&true)).then(|| link_to_leader(evidence, point, island, ranking))?
    };
    (0..evidence.surface.points.len()).into_par_iter().with_min_len(128).map(link).collect()
}

fn link_to_leader(evidence: &Evidence, point: usize, follower: usize, ranking: &Ranking) -> Option<Link> {
    link(evidence, point, follower, &|leader| {
        // What floats is held up by something, however thin that is.
        let holds_up = ranking.floats[follower] && ranking.may_hold_up[leader];
        ranking.rank[leader] < ranking.rank[follower]
            && ranking.eyes[leader].is_none()
            && (evidence.is_host(leader)
                || holds_up
                || evidence.surface.islands[leader].area > LARGER * evidence.surface.islands[follower].area)
    })
}

fn is_worth_linking(evidence: &Evidence, island: usize, ranking: &Ranking) -> bool {
    if ranking.rank[island] == 0 || evidence.rules[island] == PartRule::Painted || ranking.eyes[island].is_some() {
        return false;
    }
    if evidence.island_bones[island].is_empty()
        || evidence.rules[island] == PartRule::Soft
        || holds_only_head(evidence, island)
    {
        return true;
    }
    let (mut held, mut area) = (0.0, 0.0);
    for point in samples(evidence, island) {
        let hold = link_to_leader(evidence, point, island, ranking).map_or(0.0, |link| link.hold);
        held += evidence.surface.laplacian.areas[point] * hold;
        area += evidence.surface.laplacian.areas[point];
    }
    held > 0.5 * GOOD_PART * area
}

/// Drops the island's links that its kind has no use for, and returns its layer.
fn settle_links(evidence: &Evidence, island: usize, part: &Part, parts: &[Part], links: &mut [Option<Link>]) -> usize {
    let is_independent = part.joint.is_some() || part.kind == PartKind::Body;
    let is_off_head = |link: &Link| part.kind == PartKind::Hair && !is_on_head(evidence, &link.place, parts);
    let mut layer = 0;
    for &point in &evidence.surface.islands[island].points {
        let link = &mut links[point as usize];
        link.take_if(|link| is_independent || parts[link.place.island].layer + 1 >= MOST_LAYERS || is_off_head(link));
        layer = layer.max(link.map_or(0, |link| parts[link.place.island].layer + 1));
    }
    layer
}
