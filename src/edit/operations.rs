//! The operations, row by row.

use super::{Board, Operation, mirror};
use crate::bind::MOST_INFLUENCES;
use crate::error::{Checked, Fault};
use crate::sets::Groups;
use crate::weights::{Influence, Locks, Outcome, Weights, add_scaled, heaviest, prune, total, weight_of};

const MOST_ROUNDS: usize = 1000;
/// Smoothing spreads every joint a little; what stays below this would only crowd out real weights.
const SMOOTH_PRUNE: f32 = 0.002;

/// The new weights, and an outcome for each selected vertex.
pub type Edited = (Weights, Vec<Option<Outcome>>);

pub fn run(board: &Board, operation: &Operation, strengths: &[f64]) -> Checked<Edited> {
    let check = |holds: bool, what: &str, range: &str| {
        if holds {
            Ok(())
        } else {
            Err(Fault::new("", format!("{what} is out of range"), format!("give a number from {range}")))
        }
    };
    let each = |change: &dyn Fn(Locks, &mut Vec<Influence>, f64) -> Outcome| {
        each_row(board, |vertex, row| {
            (strengths[vertex] > 0.0).then(|| change(board.locks(vertex), row, strengths[vertex]))
        })
    };
    Ok(match *operation {
        Operation::Set(ref name, value) => {
            check((0.0..=1.0).contains(&value), "--value", "0 to 1")?;
            let joint = unlocked_joint(board, name)?;
            each(&|locks, row, strength| {
                locks.set(row, joint, value * strength + f64::from(weight_of(row, joint)) * (1.0 - strength))
            })
        }
        Operation::Add(ref name, amount) => {
            check(amount.abs() <= 1.0, "--value", "0 to 1")?;
            let joint = unlocked_joint(board, name)?;
            each(&|locks, row, strength| locks.set(row, joint, f64::from(weight_of(row, joint)) + amount * strength))
        }
        Operation::Normalize => each(&|locks, row, _| {
            if (total(row) - 1.0).abs() <= 1e-7 * row.len() as f64 {
                Outcome::Done
            } else {
                locks.copy(row, row.clone())
            }
        }),
        Operation::Limit(capacity) => {
            check((1..=MOST_INFLUENCES).contains(&capacity), "--max-influences", "1 to 8")?;
            each(&|locks, row, _| {
                if row.len() <= capacity { Outcome::Done } else { Locks { capacity, ..locks }.fill(row, row.clone()) }
            })
        }
        Operation::Prune(threshold) => {
            check((0.0..=1.0).contains(&threshold), "--threshold", "0 to 1")?;
            each(&|locks, row, _| {
                let mut unlocked: Vec<Influence> =
                    row.iter().copied().filter(|influence| !locks.is_locked(influence)).collect();
                let (count, top) = (unlocked.len(), heaviest(&unlocked));
                unlocked.retain(|&influence| influence.weight >= threshold as f32 || Some(influence) == top);
                if unlocked.len() == count { Outcome::Done } else { locks.fill(row, unlocked) }
            })
        }
        Operation::Smooth(rounds) => {
            check((1..=MOST_ROUNDS).contains(&rounds), "--iterations", "1 to 1000")?;
            let smoothed = smooth(board, strengths, rounds);
            each_row(board, |vertex, row| {
                (strengths[vertex] > 0.0).then(|| {
                    board.locks(vertex).fill(row, smoothed.row(board.welded.point_of[vertex] as usize).to_vec())
                })
            })
        }
        Operation::Mirror(from) => mirror::run(board, from, strengths)?,
    })
}

/// Has `change` edit a copy of each row. One that moves by no more than rounding stays exactly as it was.
pub fn each_row(board: &Board, change: impl Fn(usize, &mut Vec<Influence>) -> Option<Outcome>) -> Edited {
    let (mut weights, mut row) = (Weights::default(), Vec::new());
    let outcomes = (0..board.weights.len()).map(|vertex| {
        let old = board.weights.row(vertex);
        old.clone_into(&mut row);
        let outcome = change(vertex, &mut row);
        weights.push_row(if row.len() == old.len() && crate::weights::distance(old, &row) < 1e-7 { old } else { &row });
        outcome
    });
    let outcomes = outcomes.collect();
    (weights, outcomes)
}

fn unlocked_joint(board: &Board, name: &str) -> Checked<u32> {
    let joint = board.rig.skeleton.named().exactly_one("--joint", name)?;
    if board.locked[joint] {
        return Err(Fault::new(
            "",
            format!("'{name}' is locked, so its weight cannot be changed"),
            "make the --lock pattern narrower",
        ));
    }
    Ok(joint as u32)
}

/// Rows for the welded points. Each round moves a point halfway to the mean of its neighbours.
fn smooth(board: &Board, strengths: &[f64], rounds: usize) -> Weights {
    let welded = &board.welded;
    let edges = welded.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, a), (b, c), (c, b), (c, a), (a, c)]);
    let neighbours = Groups::collect(welded.points.len(), edges);
    let twins = Groups::collect(welded.points.len(), welded.point_of.iter().copied().zip(0u32..));
    let mut rows = Weights::build(twins.len(), |point, row| {
        board
            .weights
            .blend_into(row, twins.get(point).iter().map(|&vertex| (vertex, 1.0 / twins.get(point).len() as f64)))
    });
    for _ in 0..rounds {
        rows = Weights::build(rows.len(), |point, row| {
            let around = neighbours.get(point);
            let share = if around.is_empty() { 0.0 } else { 0.5 * strengths[welded.vertex_of[point] as usize] };
            add_scaled(row, rows.row(point), (1.0 - share) as f32);
            if share > 0.0 {
                rows.blend_into(row, around.iter().map(|&other| (other, share / around.len() as f64)));
                row.retain(|influence| influence.weight > 1e-5);
            }
        });
    }
    rows.map(|_, row| prune(row, SMOOTH_PRUNE))
}
