//! From a humanoid's surface to the strands of all that hangs from it.

use std::collections::{BTreeMap, HashMap};

use super::chain::{ChainKind, Pull};
use super::figure::Figure;
use super::grip::{Grip, Holder};
use super::kinds::Judge;
use super::net::Net;
use super::pieces::{Fastenings, TOUCH};
use super::skull::Skull;
use super::strands::{Sheet, Strand, looseness};
use crate::math::Vec3;
use crate::support::sets::DisjointSets;

/// A loose piece rides on hair or cloth, as trim and linings do, if this share of it touches that.
const RIDES: f64 = 0.6;
/// A skirt swings from this share of a thigh above the hip joints.
const WAISTBAND: f64 = 0.15;

/// Each strand with its kind, and the joint that it hangs from. Knots that are `taken` are left alone.
pub fn search(net: &Net, figure: &Figure, taken: &[bool], follows_head: &[bool]) -> Vec<(ChainKind, usize, Strand)> {
    let skull = Skull::above(figure.neck.to, net);
    let mut grip = Grip::new(net, figure, &skull, taken);
    let fastenings = &Fastenings::new(net, grip.holders.clone());
    let (pieces, mut kind_of) = (fastenings.pieces(net), vec![None; net.points.len()]);
    let kinds = Judge { net, figure, skull: &skull, fastenings, grip: &grip, follows_head }.kinds(&pieces);
    pieces.iter().zip(kinds).for_each(|(piece, kind)| piece.iter().for_each(|&knot| kind_of[knot] = kind));
    if kind_of.iter().all(Option::is_none) {
        return Vec::new();
    }

    let skirt: Vec<usize> = net.knots().filter(|&knot| kind_of[knot] == Some(ChainKind::Skirt)).collect();
    grip.release_above(net, &skirt, WAISTBAND * figure.thigh);
    let fastenings = &Fastenings::new(net, grip.holders.clone());
    let pieces = fastenings.pieces(net);
    let kinds: Vec<_> = pieces.iter().map(|piece| piece.iter().find_map(|&knot| kind_of[knot])).collect();
    let mut found = Vec::new();
    for (kind, knots) in sheets(net, &pieces, &kinds) {
        let is_on_head = matches!(kind, ChainKind::Hair | ChainKind::Ear);
        let axis = if is_on_head { skull.centre } else { Vec3::zeros() };
        for strand in (Sheet { net, fastenings, kind, knots, axis }).strands() {
            found.push((kind, if is_on_head { figure.head } else { figure.carrier_at(strand.points[0].y) }, strand));
        }
    }
    // Skin and trousers lie close under cloth, and must not ride on it.
    let mut has_limbs = vec![false; net.island_count];
    let is_on_limb = |&knot: &usize| matches!(grip.holders[knot], Some(Holder::Leg | Holder::Other));
    net.knots().filter(is_on_limb).for_each(|knot| has_limbs[net.island(knot)] = true);
    let others = pieces.iter().zip(kinds).filter(|(piece, kind)| kind.is_none() && !has_limbs[net.island(piece[0])]);
    let others = others.map(|(piece, _)| piece);
    add_riders(net, fastenings, others, &mut found);
    found
}

/// Each knot of a piece that rides follows the chains as the nearest knot of its carrier does.
fn add_riders<'a>(
    net: &Net,
    fastenings: &Fastenings,
    pieces: impl Iterator<Item = &'a Vec<usize>>,
    found: &mut [(ChainKind, usize, Strand)],
) {
    let mut pulls = vec![Vec::new(); net.points.len()];
    for (chain, (_, _, strand)) in found.iter().enumerate() {
        strand.pulls.iter().for_each(|&(knot, pull)| pulls[knot].push(Pull { chain, ..pull }));
    }
    let nearest = net.finder(|knot| !pulls[knot].is_empty());
    let carrier = |knot: usize, reach: f64| {
        nearest(&net.points[knot], reach).filter(|&other| fastenings.holder(other) == fastenings.holder(knot))
    };
    let riders = pieces.filter(|piece| net.share(piece, |knot| carrier(knot, TOUCH).is_some()) > RIDES).flatten();
    for (knot, carrier) in riders.filter_map(|&knot| Some((knot, carrier(knot, 6.0 * TOUCH)?))) {
        let [own, its] = [knot, carrier].map(|knot| looseness(fastenings.distance[knot]));
        for pull in &pulls[carrier] {
            found[pull.chain].2.pulls.push((knot, Pull { weight: pull.weight * (own / its).min(1.0), ..*pull }));
        }
    }
}

/// Joins the pieces of one kind that touch, such as the cards of a head of hair.
fn sheets(net: &Net, pieces: &[Vec<usize>], kinds: &[Option<ChainKind>]) -> Vec<(ChainKind, Vec<usize>)> {
    let hanging = || (0..pieces.len()).filter_map(|piece| Some((piece, kinds[piece]?)));
    let (mut sets, mut cells) = (DisjointSets::new(pieces.len()), HashMap::new());
    for (piece, kind) in hanging().filter(|(_, kind)| *kind != ChainKind::Ear) {
        // Two grids, so that a cell's border seldom parts neighbours in both.
        for (&knot, shift) in pieces[piece].iter().flat_map(|knot| [(knot, 0), (knot, 1)]) {
            let cell = net.points[knot].map(|x| (x / (1.5 * TOUCH) + 0.5 * f64::from(shift)).floor() as i32);
            sets.join(piece as u32, *cells.entry((kind, shift, cell)).or_insert(piece as u32));
        }
    }
    let (labels, _) = sets.labels();
    let mut sheets: BTreeMap<(ChainKind, u32), Vec<usize>> = BTreeMap::new();
    hanging().for_each(|(piece, kind)| sheets.entry((kind, labels[piece])).or_default().extend(&pieces[piece]));
    let mut sheets: Vec<_> = sheets.into_iter().map(|((kind, _), knots)| (kind, knots)).collect();
    // From left to right, so that names do not depend on the order of the triangles.
    sheets.sort_by(|a, b| a.0.cmp(&b.0).then(net.centre(&b.1).x.total_cmp(&net.centre(&a.1).x)));
    sheets
}
