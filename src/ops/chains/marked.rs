//! Applies the `[chains]` of a markers file.

use crate::math::{Aabb, Vec3};
use crate::rigging::chains::{Chain, Plan};
use crate::support::error::{Checked, Fault};
use crate::support::patterns::near_names;
use crate::support::setting::Setting;

const MARKERS: Setting = Setting("markers");
/// A point this far outside the mesh's box, in diagonals, is in other units or in another space.
const FARTHEST: f64 = 0.1;

/// No points remove a chain, or all of a kind. Points move the chain of that name, or else add one.
pub fn apply_markers(plan: &mut Plan, marked: &[(String, Vec<[f64; 3]>)], bounds: &Aabb) -> Checked<()> {
    let names: Vec<String> = plan.chains.iter().map(|chain| chain.name.clone()).collect();
    let is_called = |name: &str, wanted: &str| name.eq_ignore_ascii_case(wanted.trim());
    for (name, _) in marked.iter().filter(|(_, points)| points.is_empty()) {
        let goes = |chain: &Chain| is_called(&chain.name, name) || is_called(chain.kind.name(), name);
        if !plan.chains.iter().any(goes) && !names.iter().any(|known| is_called(known, name)) {
            let near = near_names(name, names.iter().map(String::as_str)).join("', '");
            let fix = if near.is_empty() { "delete that line".to_owned() } else { format!("did you mean '{near}'?") };
            return Err(Fault::of(MARKERS, format!("removes the chain '{name}', and there is none"), fix));
        }
        while let Some(chain) = plan.chains.iter().position(goes) {
            plan.remove(chain);
        }
    }
    for (name, points) in marked.iter().filter(|(_, points)| !points.is_empty()) {
        let points: Vec<Vec3> = points.iter().map(|&point| point.into()).collect();
        let refusal = |cause: &str, fix: &str| Fault::of(MARKERS, format!("has a chain '{name}' {cause}"), fix);
        let (low, high) = (bounds.min.as_slice(), bounds.max.as_slice());
        let space = format!("use the output's own axes and units: it spans {low:.3?} to {high:.3?}");
        if !points.iter().all(|point| bounds.grown(FARTHEST * bounds.diagonal()).contains(point)) {
            return Err(refusal("that runs far outside the mesh", &space));
        }
        match plan.chains.iter_mut().find(|chain| is_called(&chain.name, name)) {
            Some(chain) if chain.joints.is_empty() => chain.points = points,
            Some(_) => return Err(refusal("whose joints are the skeleton's own", "move those under `[joints]`")),
            None => plan.draw(name, points).ok_or_else(|| refusal("that no part of the mesh would follow", &space))?,
        }
    }
    Ok(())
}
