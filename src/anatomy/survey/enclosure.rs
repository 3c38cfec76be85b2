//! Feels with rays for the surface around a joint. Rays work on open and overlapping pieces, where
//! "inside" has no exact meaning.

use crate::anatomy::tolerances::{FLESH, HAIRLINE, STATIONS};
use crate::math::{Ray, Segment, Vec3, direction, median};
use crate::model::{Hit, Surface};

/// No flesh around a joint is deeper than this, in diagonals.
pub const WIDEST: f64 = 0.6;
/// The number of rays in a ring around a bone.
const RING: usize = 8;
/// A bone is inside a surface that covers more than this share of its rays.
pub const SURROUNDS: f64 = 0.6;
/// A bone whose centring is below this only grazes the skin.
const OFF_CENTRE: f64 = 0.2;
/// A last bone runs on across a gap between pieces, or beside a sheet, within this many lengths of the bone above it.
const WIDEST_GAP: f64 = 0.35;
/// It runs beside a sheet for no more than this many lengths of the bone above it.
const LONGEST_BESIDE: f64 = 3.0;

/// The surface around a point or a bone.
#[derive(Debug, Clone, Default)]
pub struct Enclosure {
    /// The share of rays that start inside some island.
    pub cover: f64,
    /// The median distance that those rays travel before they leave it.
    pub radius: f64,
    /// Each island that rays start inside, most covering first.
    pub wraps: Vec<Wrap>,
}

#[derive(Debug, Clone, Copy)]
pub struct Wrap {
    pub island: usize,
    pub cover: f64,
    /// The most that it covers of one ring.
    pub best_ring: f64,
    pub radius: f64,
    /// Whether the bone is in a cavity of the island, not in its solid.
    pub is_hollow: bool,
    /// The nearest wall's distance over that of the wall across from it: one in the middle, and zero at the skin.
    pub centring: f64,
}

impl Wrap {
    /// Whether the bone runs through the island, and does not just graze its skin.
    pub fn is_deep(&self) -> bool {
        self.cover > SURROUNDS && self.centring > OFF_CENTRE
    }
}

impl Enclosure {
    pub fn is_inside(&self) -> bool {
        self.cover > SURROUNDS
    }

    pub fn is_inside_of(&self, island: usize) -> bool {
        self.surrounding().any(|wrap| wrap.island == island)
    }

    /// The islands that go around most of it.
    pub fn surrounding(&self) -> impl Iterator<Item = &Wrap> {
        self.wraps.iter().filter(|wrap| wrap.cover > SURROUNDS)
    }

    /// The closest of those.
    pub fn innermost(&self) -> Option<usize> {
        self.surrounding().min_by(|a, b| a.radius.total_cmp(&b.radius)).map(|wrap| wrap.island)
    }

    pub fn is_deep(&self) -> bool {
        self.wraps.iter().any(Wrap::is_deep)
    }

    /// Looks along the axes and diagonals of a cube, slightly turned so as not to graze flat models.
    pub fn around_point(surface: &Surface, point: &Vec3) -> Self {
        let signs = [-1.0, 1.0];
        let axes = (0..3).flat_map(|axis| signs.map(|sign| Vec3::ith(axis, sign)));
        let diagonals = (0..8).map(|corner: usize| Vec3::from_fn(|axis, _| signs[corner >> axis & 1]));
        let rays: Vec<Ray> =
            axes.chain(diagonals).map(|way| Ray { origin: *point, direction: direction(way) }).collect();
        Self::from_rings(surface, &[rays])
    }

    /// Looks outward in rings, so that an open sleeve covers its bone as fully as an arm does.
    pub fn around_bone(surface: &Surface, bone: &Segment) -> Self {
        let along = direction(bone.vector());
        if along == Vec3::zeros() {
            return Self::around_point(surface, &bone.from);
        }
        let u = direction(along.cross(&Vec3::ith(along.iamin(), 1.0)));
        let v = along.cross(&u);
        let ring = |station: f64| {
            let angles = (0..RING).map(|k| (k as f64 + 0.5) * std::f64::consts::TAU / RING as f64);
            angles.map(|angle| Ray { origin: bone.at(station), direction: u * angle.cos() + v * angle.sin() }).collect()
        };
        Self::from_rings(surface, &STATIONS.map(ring))
    }

    fn from_rings(surface: &Surface, rings: &[Vec<Ray>]) -> Self {
        let mut walls: Vec<Wall> = Vec::new();
        for (ring, rays) in rings.iter().enumerate() {
            let mut found = Vec::new();
            for (ray, hits) in rays.iter().map(|ray| surface.hits(ray, WIDEST)).enumerate() {
                let start = found.len();
                for hit in hits {
                    if found[start..].iter().all(|wall: &Wall| wall.hit.island != hit.island) {
                        found.push(Wall { ring, ray, hit });
                    }
                }
            }
            // Meeting an island from the front counts only when it is all around, as a thick hood is.
            found.sort_by_key(|wall| wall.hit.island);
            for island in found.chunk_by(|a, b| a.hit.island == b.hit.island) {
                walls.extend(island.iter().filter(|wall| !wall.hit.enters || 4 * island.len() >= 3 * rays.len()));
            }
        }
        let rays = rings.iter().map(Vec::len).sum::<usize>() as f64;
        walls.sort_by_key(|wall| wall.hit.island);
        let wrap = |walls: &[Wall]| Wrap {
            island: walls[0].hit.island,
            cover: walls.len() as f64 / rays,
            best_ring: walls.chunk_by(|a, b| a.ring == b.ring).map(<[_]>::len).max().unwrap_or(0) as f64
                / rings[0].len() as f64,
            radius: median(walls.iter().map(|wall| wall.hit.distance).collect()).unwrap_or(0.0),
            centring: median(walls.chunk_by(|a, b| a.ring == b.ring).map(centring).collect()).unwrap_or(0.0),
            is_hollow: 2 * walls.iter().filter(|wall| wall.hit.enters).count() > walls.len(),
        };
        let mut wraps: Vec<Wrap> = walls.chunk_by(|a, b| a.hit.island == b.hit.island).map(wrap).collect();
        wraps.sort_by(|a, b| b.cover.total_cmp(&a.cover));

        walls.sort_by(|a, b| (a.ring, a.ray).cmp(&(b.ring, b.ray)).then(a.hit.distance.total_cmp(&b.hit.distance)));
        walls.dedup_by_key(|wall| (wall.ring, wall.ray));
        Self {
            cover: walls.len() as f64 / rays,
            radius: median(walls.iter().map(|wall| wall.hit.distance).collect()).unwrap_or(0.0),
            wraps,
        }
    }
}

/// Where a ray first meets an island.
#[derive(Clone, Copy)]
struct Wall {
    ring: usize,
    ray: usize,
    hit: Hit,
}

fn centring(ring: &[Wall]) -> f64 {
    let nearest = ring.iter().min_by(|a, b| a.hit.distance.total_cmp(&b.hit.distance));
    let across = |near: &Wall| ring.iter().find(|wall| wall.ray == (near.ray + RING / 2) % RING);
    nearest.and_then(|near| Some(near.hit.distance / across(near)?.hit.distance)).unwrap_or(0.0)
}

/// How far the body goes on from `origin` in the unit direction `way`. `scale` is the length of a
/// nearby bone, and the `ignored` islands are no part of the body.
pub fn reach(surface: &Surface, origin: &Vec3, way: &Vec3, scale: f64, around: &Enclosure, ignored: &[usize]) -> f64 {
    let (ray, step) = (Ray { origin: *origin, direction: *way }, HAIRLINE.max(WIDEST_GAP * scale));
    let through =
        reach_through_volume(surface, &ray, if around.is_inside() { f64::INFINITY } else { step }, step, ignored);
    if around.is_inside() && through > 0.0 {
        return through;
    }
    // A ray leaves an open tube without meeting it, but its wall runs alongside.
    let wall = if around.cover > SURROUNDS / 2.0 { FLESH * around.radius } else { 0.0 };
    through.max(reach_along_sheet(surface, origin, way, scale, wall.max(WIDEST_GAP * scale)))
}

/// To the far side of the first island within `gap`, and of those that follow within a `step` of one another, as the
/// pieces of a robot's limb do.
fn reach_through_volume(surface: &Surface, ray: &Ray, gap: f64, step: f64, ignored: &[usize]) -> f64 {
    let mut hits = surface.hits(ray, f64::INFINITY);
    hits.retain(|hit| !ignored.contains(&hit.island));
    hits.sort_by_key(|hit| hit.island);
    let mut spans: Vec<(f64, f64)> = Vec::new();
    for island in hits.chunk_by(|a, b| a.island == b.island) {
        let before = |i: usize| i.checked_sub(1).map_or(0.0, |i| island[i].distance);
        let exits = island.iter().enumerate().filter(|(_, hit): &(usize, &Hit)| !hit.enters);
        spans.extend(exits.map(|(i, hit)| (before(i), hit.distance)));
    }
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let start = spans.first().map_or(0.0, |span| span.0).min(gap);
    spans
        .into_iter()
        .fold(0.0, |end: f64, (enter, exit)| if enter <= end.max(start) + step { exit.max(end) } else { end })
}

/// For a bone beside a wing or a feather: walks on while that surface keeps abreast.
fn reach_along_sheet(surface: &Surface, origin: &Vec3, way: &Vec3, scale: f64, width: f64) -> f64 {
    /// The walk takes this many steps for each length of the bone above.
    const STEPS_PER_SCALE: f64 = 6.0;
    let step = scale / STEPS_PER_SCALE;
    let Some(start) = surface.closest(&(origin + way * step), width, |_| true) else { return 0.0 };
    let mut reached: f64 = 0.0;
    for k in 1..=(LONGEST_BESIDE * STEPS_PER_SCALE) as usize {
        let travelled = step * k as f64;
        let Some(beside) = surface.closest_on(start.island, &(origin + way * travelled), width) else { break };
        let abreast = (surface.position_of(&beside) - origin).dot(way);
        reached = reached.max(abreast.min(travelled));
        if abreast < travelled - step {
            break;
        }
    }
    reached
}
