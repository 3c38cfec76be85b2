//! Opens the surface along its cuts, and closes each side with a cap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

use super::cuts::Cuts;
use super::surface::next;
use crate::math::{Aabb, Triangle, Vec3, direction};
use crate::model::{AddedVertex, Geometry, Surgery};
use crate::support::sets::DisjointSets;

/// Each side of a cut draws back by this share of the mesh's diagonal, or welding would join them again.
const GAP: f64 = 5e-4;

/// A corner of the opened surface, by one of the half-edges that start there.
type Rim = usize;

pub fn surgery_for(cuts: &Cuts, geometry: &Geometry) -> Surgery {
    let mut opening = Opening::new(cuts);
    let mut surgery = opening.parted();
    let mut charts = DisjointSets::new(geometry.mesh.positions.len());
    geometry.mesh.triangles.iter().for_each(|&[a, b, c]| [b, c].into_iter().for_each(|other| charts.join(a, other)));
    for rim in opening.rims() {
        add_cap(&mut surgery, &mut opening, &rim, geometry, &mut charts);
    }
    surgery
}

struct Opening<'a> {
    cuts: &'a Cuts<'a>,
    /// The triangles' corners that stay joined around a point. A cut through a point leaves it two such fans.
    fans: DisjointSets,
    /// Where each fan of a parted point goes.
    places: HashMap<u32, Vec3>,
}

impl<'a> Opening<'a> {
    fn new(cuts: &'a Cuts<'a>) -> Self {
        let surface = &cuts.surface;
        let mut fans = DisjointSets::new(surface.edge_count());
        for edge in (0..surface.edge_count()).filter(|&edge| !cuts.is_cut[edge]) {
            surface.twin(edge).into_iter().for_each(|twin| fans.join(edge as u32, next(twin) as u32));
        }
        let mut at_point: BTreeMap<u32, BTreeMap<u32, usize>> = BTreeMap::new();
        // Besides the points of the cuts, those part at which a limb only touches the body.
        let mut first_owners = vec![None; surface.welded.points.len()];
        let mut is_pinched = |corner: usize| {
            let (owner, position) = (cuts.owners[corner / 3], || surface.position(corner));
            let first = *first_owners[surface.point(corner) as usize].get_or_insert(owner);
            first != owner && cuts.are_fused_at([first, owner], &position())
        };
        let parts = (0..surface.edge_count()).filter(|&corner| is_pinched(corner) | cuts.is_cut[corner]);
        let parting: BTreeSet<u32> = parts.map(|corner| surface.point(corner)).collect();
        for corner in (0..surface.edge_count()).filter(|&corner| parting.contains(&surface.point(corner))) {
            at_point.entry(surface.point(corner)).or_default().insert(fans.find(corner as u32), corner);
        }
        let gap = GAP * Aabb::around(&surface.mesh.positions).diagonal();
        let drawn_back = |(fan, corner): (u32, usize)| {
            let (position, bone) = (surface.position(corner), &cuts.limbs.bones[cuts.owners[corner / 3]]);
            (fan, position + direction(bone.closest_to(&position) - position) * gap)
        };
        Self {
            cuts,
            fans,
            places: at_point.into_values().filter(|own| own.len() > 1).flatten().map(drawn_back).collect(),
        }
    }

    fn fan(&mut self, corner: usize) -> u32 {
        self.fans.find(corner as u32)
    }

    fn position(&mut self, corner: Rim) -> Vec3 {
        let fan = self.fan(corner);
        self.places.get(&fan).copied().unwrap_or_else(|| self.cuts.surface.position(corner))
    }

    /// The first fan to use a vertex keeps it, and each other gets a copy.
    fn parted(&mut self) -> Surgery {
        let (surface, mesh) = (&self.cuts.surface, self.cuts.surface.mesh);
        let mut surgery = Surgery { triangles: mesh.triangles.clone(), ..Surgery::default() };
        let (mut numbers, mut taken) = (HashMap::new(), BTreeSet::new());
        for corner in 0..surface.edge_count() {
            let fan = self.fan(corner);
            let Some(&position) = self.places.get(&fan) else { continue };
            let vertex = surface.vertex(corner);
            let number = *numbers.entry((vertex, fan)).or_insert_with(|| {
                if taken.insert(vertex) {
                    surgery.moved.push((vertex, position));
                    return vertex;
                }
                surgery.added.push(AddedVertex { moves_like: vertex, looks_like: vertex, position, normal: None });
                (mesh.positions.len() + surgery.added.len() - 1) as u32
            });
            let corners = surgery.triangles[surface.welded.sources[corner / 3] as usize].iter_mut();
            corners.filter(|own| **own == vertex).for_each(|own| *own = number);
        }
        // A triangle without area is on neither side, and would be drawn out between the two.
        let parted: BTreeSet<u32> = taken.iter().map(|&vertex| surface.welded.point_of[vertex as usize]).collect();
        for &triangle in &surface.welded.degenerate {
            let corners = &mut surgery.triangles[triangle as usize];
            if corners.iter().any(|&vertex| parted.contains(&surface.welded.point_of[vertex as usize])) {
                *corners = [corners[0]; 3];
            }
        }
        surgery
    }

    /// The polygons to close. A slit is one hole, but its two sides part at its ends, so each gets a polygon of its own.
    fn rims(&mut self) -> Vec<Vec<Rim>> {
        let cuts = self.cuts;
        let mut leaving: BTreeMap<u32, usize> = cuts.cut_edges().map(|edge| (self.fan(edge), edge)).collect();
        let arriving: BTreeSet<u32> = cuts.cut_edges().map(|edge| self.fan(next(edge))).collect();
        // A cut that runs into a hole of the mesh has a first edge; the others may start anywhere.
        let mut starts: Vec<u32> = leaving.keys().copied().collect();
        starts.sort_by_key(|fan| (arriving.contains(fan), self.places.contains_key(fan)));
        let mut rims = Vec::new();
        for start in starts {
            let (mut fan, mut side, mut ends) = (start, Vec::new(), Vec::new());
            while let Some(edge) = leaving.remove(&fan) {
                side.push(edge);
                fan = self.fan(next(edge));
                if !self.places.contains_key(&fan) || fan != start && !leaving.contains_key(&fan) {
                    side.extend((self.fan(side[0]) != fan).then_some(next(edge)));
                    ends.push(next(edge));
                    rims.push(std::mem::take(&mut side));
                }
            }
            rims.extend([side, ends]);
        }
        rims.retain(|rim| rim.len() >= 3);
        rims
    }
}

fn add_cap(surgery: &mut Surgery, opening: &mut Opening, rim: &[Rim], geometry: &Geometry, charts: &mut DisjointSets) {
    let surface = &opening.cuts.surface;
    let points: Vec<Vec3> = rim.iter().map(|&corner| opening.position(corner)).collect();
    let (triangles, mut normals) = (span(&points), vec![Vec3::zeros(); rim.len()]);
    for corners in &triangles {
        let normal = Triangle(corners.map(|at| points[at])).area_normal();
        corners.iter().for_each(|&at| normals[at] += normal);
    }
    let mut numbers = HashMap::new();
    for corners in triangles {
        let (host, vertices) =
            (surface.welded.sources[rim[corners[0]] / 3] as usize, corners.map(|at| surface.vertex(rim[at])));
        // Between two charts of a texture lies anything, so a triangle that would span them takes one corner's colour.
        let is_in_one_chart = vertices.iter().all(|&vertex| charts.find(vertex) == charts.find(vertices[0]));
        let mut blocks = geometry.blocks(geometry.mesh.submesh_of(vertices[0] as usize));
        let block = blocks.find(|block| block.1.contains(&(vertices[0] as usize))).map_or(0..0, |block| block.1);
        let added = [0, 1, 2].map(|corner| {
            let (at, own) = (corners[corner], vertices[corner]);
            let looks_like = if is_in_one_chart { own } else { vertices[0] };
            *numbers.entry((at, looks_like)).or_insert_with(|| {
                let moves_like = if block.contains(&(own as usize)) { own } else { looks_like };
                let normal = Some(normals[at].try_normalize(0.0).unwrap_or_else(Vec3::y));
                surgery.added.push(AddedVertex { moves_like, looks_like, position: points[at], normal });
                (geometry.mesh.positions.len() + surgery.added.len() - 1) as u32
            })
        });
        surgery.added_triangles.push((host, added));
    }
}

/// Triangles across a polygon in space, wound against it. Clipping the ear with the shortest diagonal each time
/// smooths a jagged rim first, and then zips a long, narrow hole shut.
fn span(points: &[Vec3]) -> Vec<[usize; 3]> {
    let count = points.len();
    let mut links: Vec<Option<[usize; 2]>> =
        (0..count).map(|at| Some([(at + count - 1) % count, (at + 1) % count])).collect();
    let ear = |at: usize, [before, after]: [usize; 2]| {
        Reverse(((points[before] - points[after]).norm().to_bits(), at, [before, after]))
    };
    let mut ears: BinaryHeap<_> = links.iter().flatten().enumerate().map(|(at, &own)| ear(at, own)).collect();
    let mut triangles = Vec::new();
    while let Some(Reverse((_, at, [before, after]))) = ears.pop().filter(|_| triangles.len() + 2 < count) {
        if links[at].take_if(|own| *own == [before, after]).is_some() {
            triangles.push([after, at, before]);
            for (neighbour, side, new) in [(before, 1, after), (after, 0, before)] {
                if let Some(own) = &mut links[neighbour] {
                    own[side] = new;
                    ears.push(ear(neighbour, *own));
                }
            }
        }
    }
    triangles
}
