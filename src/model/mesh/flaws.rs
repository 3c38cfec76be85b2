//! The defects of a [`Shell`], without building all of it. Edges are paired only around irregular points; the
//! flawless rest is wound a region at a time.

use super::bins::for_each_triangle;
use super::defect::Defect;
use super::islands::find_islands;
use super::shell::Shell;
use super::winding::{Extent, Regions, Winding};
use crate::math::Vec3;
use crate::support::sets::{Groups, NONE};

/// Each defect with the triangle that shows it. `is_regular` is from [`super::fans::Fans::regular_points`].
pub fn defects(points: &[Vec3], triangles: &[[u32; 3]], is_regular: &[bool]) -> Vec<(Defect, u32)> {
    let is_flawless = |corners: &[u32; 3]| corners.iter().fold(true, |all, &corner| all & is_regular[corner as usize]);
    let mut doubtful: Vec<u32> = Vec::new();
    let flawless = triangles.iter().zip(0..).filter_map(|(corners, triangle)| {
        is_flawless(corners).then_some(corners).or_else(|| {
            doubtful.push(triangle);
            None
        })
    });
    let (region_of, count) = find_islands(points.len(), flawless);
    let mut extents = vec![Extent::default(); count];
    for_each_triangle(points, triangles, |index, triangle| {
        if is_flawless(&triangles[index]) {
            extents[region_of[triangles[index][0] as usize] as usize] += Extent::of(triangle);
        }
    });

    let corners: Vec<[u32; 3]> = doubtful.iter().map(|&triangle| triangles[triangle as usize]).collect();
    let (mut shell, sources) = Shell::paired(points.len(), &corners);
    let rims = join_to_regions(&mut shell, &sources, is_regular, &region_of);
    let regions = Regions { rims: Groups::collect(count, rims.iter().copied()), extents };
    let mut defects = std::mem::take(&mut shell.defects);
    let mut of_region = vec![None; count];
    for (defect, face) in Winding::new(&shell.triangles, &shell.mates, points, &regions).defects {
        match sources.get(face as usize) {
            Some(&source) => defects.push((defect, source)),
            None => of_region[face as usize - sources.len()] = Some(defect),
        }
    }
    defects.iter_mut().for_each(|defect| defect.1 = doubtful[defect.1 as usize]);
    if of_region.iter().any(Option::is_some) {
        let flawless = triangles.iter().zip(0..).filter(|(corners, _)| is_flawless(corners));
        let defect_of = |corners: &[u32; 3]| of_region[region_of[corners[0] as usize] as usize];
        defects.extend(flawless.filter_map(|(corners, triangle)| Some((defect_of(corners)?, triangle))));
    }
    defects
}

/// An edge at a regular point only seems open, where a region goes on. Returns each such region and triangle.
fn join_to_regions(shell: &mut Shell, sources: &[u32], is_regular: &[bool], region_of: &[u32]) -> Vec<(u32, u32)> {
    let mut rims = Vec::new();
    let mut seeming = vec![0u8; sources.last().map_or(0, |&last| last as usize + 1)];
    for half_edge in 0..shell.mates.len() {
        let start = shell.triangles[half_edge / 3][half_edge % 3] as usize;
        if shell.mates[half_edge] == NONE && is_regular[start] {
            shell.mates[half_edge] = 3 * (sources.len() as u32 + region_of[start]);
            rims.push((region_of[start], half_edge as u32 / 3));
            seeming[sources[half_edge / 3] as usize] += 1;
        }
    }
    shell.defects.retain(|&(defect, triangle)| {
        let left = seeming.get_mut(triangle as usize).filter(|left| defect == Defect::OpenEdge && **left > 0);
        left.map(|left| *left -= 1).is_none()
    });
    rims
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::shape::Shape;
    use crate::model::mesh::fans::Fans;

    #[test]
    fn they_are_those_of_the_whole_shell() {
        let mut kinds = std::collections::BTreeSet::new();
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut points, mut triangles) = (Vec::new(), Vec::new());
            for ball in 0..3 {
                let (shape, first) = (Shape::ball(Vec3::x() * f64::from(ball), 0.5, 12), points.len() as u32);
                let (inside_out, touches) = (rng.bool(), rng.bool());
                // Balls that touch in one point are two patches of one island.
                let placed = |corner: u32| if touches && corner == 0 { 0 } else { first + corner };
                let wound = |&[a, b, c]: &[u32; 3]| if inside_out { [a, c, b] } else { [a, b, c] }.map(placed);
                triangles.extend(shape.triangles.iter().map(wound));
                points.extend(shape.positions);
            }
            for _ in 0..rng.usize(0..6) {
                let at = rng.usize(..triangles.len());
                let [a, b, c] = triangles[at];
                match rng.u8(0..4) {
                    0 => drop(triangles.remove(at)),
                    1 => triangles[at..].iter_mut().take(rng.usize(1..90)).for_each(|corners| corners.swap(1, 2)),
                    2 => triangles.push(if rng.bool() { [a, b, c] } else { [a, c, b] }),
                    _ => {
                        triangles.push([a, b, points.len() as u32]);
                        points.push(Vec3::from_fn(|_, _| rng.f64()));
                    }
                }
            }
            let sorted = |mut defects: Vec<(Defect, u32)>| {
                defects.sort_by_key(|&(defect, triangle)| (defect as usize, triangle));
                defects
            };
            let found = sorted(defects(&points, &triangles, &Fans::new(points.len(), &triangles).regular_points()));
            assert_eq!(found, sorted(Shell::new(&points, &triangles).defects), "seed {seed}");
            kinds.extend(found.iter().map(|defect| defect.0 as usize));
        }
        assert_eq!(kinds.len(), 5);
    }
}
