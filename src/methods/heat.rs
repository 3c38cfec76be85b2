//! Bone heat (Baran and Popović, "Automatic Rigging and Animation of 3D Characters", 2007).

use rayon::prelude::*;

use super::diffusion::Stiffness;
use crate::geometry::Ray;
use crate::mesh::{NONE, Surface};
use crate::skeleton::Bones;
use crate::tune;
use crate::weights::{Influence, Weights};

pub fn solve(surface: &Surface, bones: &Bones) -> Option<Weights> {
    let c = tune("c", 4.0);
    let next = tune("next", 1.0);
    let source = |point: usize| -> (f64, Vec<Influence>) {
        let (p, n, island) = (surface.points[point], surface.normals[point], surface.island_of[point]);
        if island == NONE {
            return (1.0, Vec::new());
        }
        let mut best = f64::INFINITY;
        let mut found: Vec<(f64, usize, crate::geometry::Vec3)> = Vec::new();
        bones.tree.within(&p, best, |item| {
            let (joint, segment) = bones.segments[item];
            let foot = segment.closest_to(&p);
            let d = (p - foot).norm().max(1e-4);
            let adjusted = d / (0.5 * (1.001 + n.dot(&(p - foot)) / d));
            best = best.min(adjusted);
            found.push((adjusted, joint, foot));
            best * next * 1.001
        });
        found.retain(|f| f.0 <= best * next * 1.001);
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut row: Vec<Influence> = Vec::new();
        let mut first = f64::INFINITY;
        for &(d, joint, foot) in &found {
            if d > first * 1.0005 {
                break;
            }
            if !surface.any_hit_on(island as usize, &Ray { origin: p, direction: foot - p }, 1.0, |hit| {
                hit.enters && hit.distance > 1e-4
            }) && row.iter().all(|i| i.joint as usize != joint)
            {
                first = first.min(d);
                row.push(Influence::whole(joint));
            }
        }
        let area = surface.laplacian.areas[point];
        if row.is_empty() {
            return (1e-4 * area * c / (best * best) + 1e-12, vec![Influence::whole(found[0].1)]);
        }
        crate::weights::normalize(&mut row, 1.0);
        (area * c / (first * first) + 1e-12, row)
    };
    let (stiffness, (pulls, rows)): (_, (Vec<f64>, Vec<Vec<Influence>>)) = rayon::join(
        || Stiffness::new(surface.points.len(), surface.laplacian.edges.iter().copied()),
        || (0..surface.points.len()).into_par_iter().map(source).unzip(),
    );
    let targets = Weights::build(rows.len(), |point, row| row.extend(&rows[point]));
    let mut eye = vec![None; surface.islands.len()];
    for (joint, bone) in bones.bones.iter().enumerate() {
        for &i in &bone.eyeball {
            eye[i] = Some(joint);
        }
    }
    Some(stiffness.with_pulls(pulls)?.solve(&targets, bones.bones.len(), 0.005).map(|point, row| {
        if let Some(Some(joint)) = eye.get(surface.island_of[point] as usize) {
            *row = vec![Influence::whole(*joint)];
        }
    }))
}
