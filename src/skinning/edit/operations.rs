//! The operations, row by row.

use super::editor::{Edited, Editor, each_row};
use super::import::{Listed, import_rows};
use super::mirror::mirror;
use super::neighbours::neighbours_weights;
use super::options::Operation;
use crate::model::{
    Influence, JointId, Locks, MOST_INFLUENCES, Outcome, Weights, add_scaled, heaviest, prune, total, weight_of,
};
use crate::support::error::{Checked, Fault};
use crate::support::sets::Groups;
use crate::support::setting::Setting;

/// The most rounds of smoothing that one edit may ask for.
const MOST_ROUNDS: usize = 1000;
/// Smoothing spreads every joint a little; what stays below this would only crowd out real weights.
const SMOOTH_PRUNE: f32 = 0.002;

/// `listed` has the rows that an import or a transfer brings.
pub fn run(editor: &Editor, operation: &Operation, strengths: &[f64], listed: &Listed) -> Checked<Edited> {
    let check = |holds: bool, name: &'static str, range: &str| {
        if holds {
            Ok(())
        } else {
            Err(Fault::of(Setting(name), "is out of range", format!("give a number from {range}")))
        }
    };
    let each = |change: &dyn Fn(Locks, &mut Vec<Influence>, f64) -> Outcome| {
        each_row(editor, |vertex, row| {
            (strengths[vertex] > 0.0).then(|| change(editor.locks(vertex), row, strengths[vertex]))
        })
    };
    Ok(match *operation {
        Operation::Set(ref name, value) => {
            check((0.0..=1.0).contains(&value), "value", "0 to 1")?;
            let joint = unlocked_joint(editor, name)?;
            each(&|locks, row, strength| {
                locks.set(row, joint, value * strength + f64::from(weight_of(row, joint)) * (1.0 - strength))
            })
        }
        Operation::Add(ref name, amount) => {
            check(amount.abs() <= 1.0, "value", "0 to 1")?;
            let joint = unlocked_joint(editor, name)?;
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
            check((1..=MOST_INFLUENCES).contains(&capacity), "max_influences", "1 to 8")?;
            each(&|locks, row, _| {
                if row.len() <= capacity { Outcome::Done } else { Locks { capacity, ..locks }.fill(row, row.clone()) }
            })
        }
        Operation::Prune(threshold) => {
            check((0.0..=1.0).contains(&threshold), "threshold", "0 to 1")?;
            each(&|locks, row, _| {
                let mut unlocked: Vec<Influence> =
                    row.iter().copied().filter(|influence| !locks.is_locked(influence)).collect();
                let (count, top) = (unlocked.len(), heaviest(&unlocked));
                unlocked.retain(|&influence| influence.weight >= threshold as f32 || Some(influence) == top);
                if unlocked.len() == count { Outcome::Done } else { locks.fill(row, unlocked) }
            })
        }
        Operation::Smooth(rounds) => {
            check((1..=MOST_ROUNDS).contains(&rounds), "iterations", "1 to 1000")?;
            let smoothed = smooth(editor, strengths, rounds);
            each_row(editor, |vertex, row| {
                (strengths[vertex] > 0.0).then(|| {
                    editor.locks(vertex).fill(row, smoothed.row(editor.welded.point_of[vertex] as usize).to_vec())
                })
            })
        }
        Operation::Mirror(from) => mirror(editor, from, strengths)?,
        Operation::Move(ref pattern, ref name) => {
            let (givers, taker) =
                (unlocked_joints(editor, Setting("from_joint"), pattern)?, unlocked_joint(editor, name)?);
            each(&|locks, row, strength| {
                let given = take_share(row, &givers, strength as f32);
                hand_over(locks, row, given, &[Influence::whole(taker.index())])
            })
        }
        Operation::Remove(ref pattern) => {
            let removed = unlocked_joints(editor, Setting("joint"), pattern)?;
            let takers = neighbours_weights(editor, &removed)?;
            each_row(editor, |vertex, row| {
                (strengths[vertex] > 0.0).then(|| {
                    let given = take_share(row, &removed, strengths[vertex] as f32);
                    hand_over(editor.locks(vertex), row, given, takers.row(editor.welded.point_of[vertex] as usize))
                })
            })
        }
        Operation::Import(_) | Operation::Transfer(..) => import_rows(editor, listed, strengths),
    })
}

/// The row without `share` of the chosen joints' weight, and how much that is.
fn take_share(row: &[Influence], chosen: &[bool], share: f32) -> (Vec<Influence>, f32) {
    let taken = |influence: &Influence| if chosen[influence.joint] { influence.weight * share } else { 0.0 };
    let left = row.iter().map(|influence| Influence { weight: influence.weight - taken(influence), ..*influence });
    (left.collect(), row.iter().map(taken).sum())
}

fn hand_over(
    locks: Locks,
    row: &mut Vec<Influence>,
    (mut left, taken): (Vec<Influence>, f32),
    takers: &[Influence],
) -> Outcome {
    if taken == 0.0 {
        return Outcome::Done;
    }
    add_scaled(&mut left, takers, taken);
    locks.copy(row, left)
}

/// For each joint, whether the pattern matches it and no lock does.
fn unlocked_joints(editor: &Editor, setting: Setting, pattern: &str) -> Checked<Vec<bool>> {
    let mut chosen = editor.character.skeleton.named().select(setting, &[pattern.to_owned()])?;
    chosen.iter_mut().zip(&editor.locked).for_each(|(chosen, locked)| *chosen &= !locked);
    if chosen.contains(&true) { Ok(chosen) } else { Err(is_locked(pattern)) }
}

fn is_locked(name: &str) -> Fault {
    let fix = format!("make the {} pattern narrower", Setting("locks"));
    Fault::new("", format!("'{name}' is locked, so its weight cannot be changed"), fix)
}

fn unlocked_joint(editor: &Editor, name: &str) -> Checked<JointId> {
    let joint = editor.character.skeleton.named().exactly_one(Setting("joint"), name)?;
    if editor.locked[joint] { Err(is_locked(name)) } else { Ok(JointId::new(joint)) }
}

/// Rows for the selected ones of the welded points. Each round moves a point halfway to the mean of its neighbours.
fn smooth(editor: &Editor, strengths: &[f64], rounds: usize) -> Weights {
    let welded = &editor.welded;
    let strength = |point: u32| strengths[welded.vertex_of[point as usize] as usize];
    // A brush touches few points, and only those and their neighbours need rows.
    let touched: Vec<[u32; 3]> =
        welded.triangles.iter().copied().filter(|corners| corners.iter().any(|&point| strength(point) > 0.0)).collect();
    let edges = touched.iter().flat_map(|&[a, b, c]| [(a, b), (b, a), (b, c), (c, b), (c, a), (a, c)]);
    let neighbours = Groups::collect(welded.points.len(), edges);
    let is_needed = |&(point, _): &(u32, u32)| strength(point) > 0.0 || !neighbours.get(point as usize).is_empty();
    let twins = Groups::collect(welded.points.len(), welded.point_of.iter().copied().zip(0u32..).filter(is_needed));
    let mut rows = Weights::build(twins.len(), |point, row| {
        editor
            .character
            .weights
            .blend_into(row, twins.get(point).iter().map(|&vertex| (vertex, 1.0 / twins.get(point).len() as f64)))
    });
    for _ in 0..rounds {
        rows = Weights::build(rows.len(), |point, row| {
            let around = neighbours.get(point);
            let share = if around.is_empty() { 0.0 } else { 0.5 * strength(point as u32) };
            add_scaled(row, rows.row(point), (1.0 - share) as f32);
            if share > 0.0 {
                rows.blend_into(row, around.iter().map(|&other| (other, share / around.len() as f64)));
                row.retain(|influence| influence.weight > 1e-5);
            }
        });
    }
    rows.map(|_, row| prune(row, SMOOTH_PRUNE))
}
