//! The edits that follow a bind or a fit.
//!
//! A stroke is stored as markers are: in the input's world and pose, and with its joints' default names. So it stays on
//! its piece of the surface when a joint moves, or when the character gets another stance, size or naming scheme.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::asset::Asset;
use super::bind::options::BindOptions;
use super::bind::report::{MeshStatus, Report};
use super::edit::{apply_edit, apply_strokes};
use super::load;
use crate::math::{Aabb, BoxTree, Vec3, triangle_at};
use crate::model::{Character, Geometry, Instance, Mesh, NodeId};
use crate::skinning::edit::editor::Fresh;
use crate::skinning::edit::options::{Edit, Stroke};
use crate::support::error::{Checked, Error};
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// Surfaces closer than this, in diagonals, differ only by rounding.
const SAME_PLACE: f64 = 1e-5;

/// How edits apply to one character. The default is for weights that it came with.
#[derive(Default)]
pub struct Retouch {
    fresh: Option<Fresh>,
    locks: Vec<String>,
    /// Each fitted joint's default name, and its name in the output.
    pub names: Vec<(String, String)>,
    /// The default name of each marker's joint, in the markers' order.
    #[cfg_attr(not(feature = "studio"), allow(dead_code))]
    pub pinned: Vec<String>,
    reshaped: Option<Reshaped>,
}

/// One surface, as it came in and as it was bound.
struct Reshaped {
    modelled: Vec<Vec3>,
    bound: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl fmt::Debug for Retouch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Retouch").finish_non_exhaustive()
    }
}

impl Retouch {
    /// For the meshes that a bind has just solved.
    pub fn after_bind(options: &BindOptions, report: &Report) -> Self {
        let others =
            report.meshes.iter().filter(|mesh| !matches!(mesh.status, MeshStatus::Bound | MeshStatus::Rebound));
        let except = others.map(|mesh| NodeId::new(mesh.node)).collect();
        let fresh = Some(Fresh { except, max_influences: options.max_influences });
        Self { fresh, locks: options.locks.clone(), ..Self::default() }
    }

    /// Finds where the vertices of the `modelled` meshes are in the finished character.
    pub fn follow(&mut self, character: &Character, modelled: Geometry) -> Checked<()> {
        let layout = load::layout(character)?;
        let mut now: HashMap<NodeId, &Instance> = layout.instances().map(|own| (own.node, own)).collect();
        let stayed: Vec<Option<&Instance>> = modelled.instances.iter().map(|own| now.remove(&own.node)).collect();
        // Binding gives a mesh a new node if its own has another job. New nodes come last.
        let moved = |before: &Instance, now: &mut HashMap<NodeId, &Instance>| {
            let name = |own: &Instance| &character.meshes[own.mesh].header.name;
            let node = now.values().filter(|own| own.has_weights() && name(own) == name(before)).map(|own| own.node);
            now.remove(&node.min()?).cloned()
        };
        let pairs = modelled.instances.iter().zip(stayed);
        let instances = pairs.filter_map(|(before, stayed)| stayed.cloned().or_else(|| moved(before, &mut now)));
        let bound = load::whole_view_of(character, &layout, instances.collect())?.geometry.mesh.positions;
        let Mesh { positions: modelled, triangles, .. } = modelled.mesh;
        let least = SAME_PLACE * Aabb::around(&modelled).diagonal();
        let has_moved = modelled.iter().zip(&bound).any(|(before, after)| (before - after).norm() > least);
        self.reshaped = (has_moved && bound.len() == modelled.len()).then_some(Reshaped { modelled, bound, triangles });
        Ok(())
    }

    /// Applies the edits in order, and returns the warnings. Messages count the edits from `first_number`.
    pub fn apply(&self, character: &mut Character, edits: &[Edit], first_number: usize) -> Checked<Vec<Warning>> {
        let mut numbered: Vec<(usize, Edit)> = (first_number..).zip(edits.iter().cloned()).collect();
        let mut warnings = Vec::from_iter(self.name_joints(character, &mut numbered)?);
        numbered.iter_mut().for_each(|(_, edit)| edit.locks.extend(self.locks.iter().cloned()));
        if let Some(Reshaped { modelled, bound, triangles }) = &self.reshaped {
            let strokes = numbered.iter_mut().filter_map(|(_, edit)| edit.selection.stroke.as_mut());
            carry(strokes.collect(), modelled, bound, triangles);
        }
        let is_stroke = |(_, edit): &(usize, Edit)| edit.selection.stroke.is_some();
        for run in numbered.chunk_by(|one, next| is_stroke(one) && is_stroke(next)) {
            let (step, fresh) = (format!("edit {}", run[0].0), self.fresh.as_ref());
            let done = if is_stroke(&run[0]) {
                apply_strokes(character, run, fresh)
            } else {
                let report = apply_edit(character, &run[0].1, fresh).map_err(|fault| fault.during(&step));
                report.map(|report| report.messages().iter().map(|warning| warning.within(&step)).collect())
            };
            warnings.extend(done.map_err(|fault| fault.due_to(Setting("edits")))?);
        }
        Ok(warnings)
    }

    /// The same, for an asset.
    pub fn edit(&self, asset: Asset, edits: &[Edit], first_number: usize) -> Result<(Asset, Vec<Warning>), Error> {
        asset.change(|character| self.apply(character, edits, first_number))
    }

    /// Turns a stroke that was drawn on the output into one to store.
    #[cfg(feature = "studio")]
    pub fn record(&self, stroke: &mut Stroke) {
        if let Some(Reshaped { modelled, bound, triangles }) = &self.reshaped {
            carry(vec![stroke], bound, modelled, triangles);
        }
    }

    /// The name that a joint of the output has in every scheme, if it was fitted.
    #[cfg(feature = "studio")]
    pub fn default_name(&self, name: &str) -> Option<&str> {
        self.names.iter().find(|(_, own)| own == name).map(|(default, _)| default.as_str())
    }

    /// Gives the strokes' joints their names in the output. A fit may lack a joint that an earlier one had, and then
    /// its strokes are left out.
    fn name_joints(&self, character: &Character, edits: &mut Vec<(usize, Edit)>) -> Checked<Option<Warning>> {
        if self.names.is_empty() || edits.iter().all(|(_, edit)| edit.selection.stroke.is_none()) {
            return Ok(None);
        }
        let layout = load::layout(character)?;
        let joints = layout.named_joints();
        let rename = |name: &mut String| {
            if let Some((_, own)) = self.names.iter().find(|(default, _)| default == name) {
                name.clone_from(own);
                return true;
            }
            joints.matching(Setting("joint"), name).is_ok()
        };
        let (mut missing, mut seen) = (Vec::new(), HashSet::new());
        edits.retain_mut(|(_, edit)| {
            if edit.selection.stroke.is_none() {
                return true;
            }
            edit.locks.retain_mut(rename);
            let Some(name) = edit.operation.joint_mut() else { return true };
            let is_known = rename(name);
            missing.extend((!is_known && seen.insert(name.clone())).then(|| name.clone()));
            is_known
        });
        Ok(WarningKind::NothingToDo.listing("the skeleton lacks these joints, so their strokes are skipped", &missing))
    }
}

/// Takes each point to the same place on the other form of the surface. Radii grow as the whole surface does.
fn carry(strokes: Vec<&mut Stroke>, from: &[Vec3], to: &[Vec3], triangles: &[[u32; 3]]) {
    if strokes.is_empty() {
        return;
    }
    let area = |points: &[Vec3]| triangles.iter().map(|&corners| triangle_at(points, corners).area()).sum::<f64>();
    let growth = (area(to) / area(from)).sqrt();
    let tree = BoxTree::new(triangles.iter().map(|&corners| Aabb::around(&triangle_at(from, corners).0)));
    let carried = |point: &[f64; 3], radius: f64| {
        let (point, before) = (Vec3::from(*point), |triangle: usize| triangle_at(from, triangles[triangle]));
        let distance = |triangle: usize| (before(triangle).at(before(triangle).closest_to(&point)) - point).norm();
        let (triangle, _) = tree.nearest(&point, radius, distance)?;
        Some(triangle_at(to, triangles[triangle]).at(before(triangle).closest_to(&point)).into())
    };
    for stroke in strokes {
        stroke.points = stroke.points.iter().filter_map(|point| carried(point, stroke.radius)).collect();
        stroke.radius *= growth;
    }
}
