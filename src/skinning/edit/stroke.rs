//! Brush strokes: their images on the other side, and who takes the weight that they rub off.

use std::cell::OnceCell;

use super::apply::edit_selected;
use super::editor::{Editor, Fresh};
use super::import::Listed;
use super::options::{Edit, Operation, Stroke};
use super::report::EditReport;
use super::selection::strengths;
use crate::anatomy::mirror::{EXACT, Mirror};
use crate::anatomy::sides::find_sides;
use crate::math::{BoxTree, Vec3, swing};
use crate::model::{InWorld, Influence, JointId, add_scaled, heaviest, total, weight_of};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

/// A weight too small to see, which marks a joint as one that may take more.
const SEED: f32 = 1e-6;

/// Paints any number of strokes on the same editors.
pub struct Painter {
    pub editors: Vec<Editor>,
    /// For each editor. A skeleton without two sides has none.
    sides: Vec<OnceCell<Option<Sides>>>,
}

/// A skeleton's two sides, in its editor's unit frame.
struct Sides {
    mirror: Mirror,
    heads: Vec<Vec3>,
    /// The welded points, if the two sides stand differently.
    points: Option<BoxTree>,
}

impl Painter {
    pub fn new(editors: Vec<Editor>) -> Self {
        Self { sides: editors.iter().map(|_| OnceCell::new()).collect(), editors }
    }

    /// A stroke that reaches no vertex is no error: its report has none selected.
    pub fn paint(&mut self, edit: &Edit, fresh: Option<&Fresh>) -> Checked<EditReport> {
        if !matches!(edit.operation, Operation::Set(..) | Operation::Add(..) | Operation::Smooth(_)) {
            let fix = format!("select with {} instead", Setting("sphere"));
            return Err(Fault::of(Setting("stroke"), "is only for set, add, subtract and smooth", fix));
        }
        let (mut report, listed) = (EditReport::default(), vec![Listed::new(); self.editors.len()]);
        for edit in self.with_image(edit) {
            let strengths = strengths(&self.editors, &edit.selection)?;
            if strengths.iter().flatten().any(|&strength| strength > 0.0) {
                for (editor, strengths) in self.editors.iter_mut().zip(&strengths) {
                    seed_takers(editor, &edit.operation, strengths);
                }
                report.add(edit_selected(&mut self.editors, &edit, strengths, &listed, fresh)?);
            }
        }
        Ok(report)
    }

    /// The edit and, if it is mirrored, its image. Where both paint one joint they are one, so that they do not add up
    /// in the middle.
    fn with_image(&self, edit: &Edit) -> Vec<Edit> {
        let mut edits = vec![edit.clone()];
        let Some(stroke) = edit.selection.stroke.as_ref().filter(|stroke| stroke.is_mirrored) else { return edits };
        for (editor, sides) in self.editors.iter().zip(&self.sides) {
            let Some(sides) = sides.get_or_init(|| Sides::of(editor)) else { continue };
            let Some(operation) = sides.counterpart(editor, &edit.operation) else { continue };
            let points = stroke.points.iter().map(|point| sides.image(editor, point));
            if operation == edit.operation {
                edits[0].selection.stroke.iter_mut().for_each(|own| own.points.extend(points.clone()));
            } else {
                let mut image = Edit { operation, ..edit.clone() };
                image.selection.stroke = Some(Stroke { points: points.collect(), ..*stroke });
                edits.push(image);
            }
        }
        edits
    }
}

impl Sides {
    fn of(editor: &Editor) -> Option<Self> {
        let heads = editor.character.skeleton.heads_in(editor.welded.frame);
        let mirror = find_sides(&editor.character.skeleton, &heads).ok()?;
        let is_exact = |(head, other): (&Vec3, &Option<JointId>)| {
            other.is_none_or(|other| (mirror.reflect(head) - heads[other]).norm() < EXACT)
        };
        let is_symmetric = heads.iter().zip(&mirror.counterparts).all(is_exact);
        Some(Self { points: (!is_symmetric).then(|| BoxTree::of_points(&editor.welded.points)), mirror, heads })
    }

    /// The operation for the other side. There is none if its joint has no counterpart, or a locked one.
    fn counterpart(&self, editor: &Editor, operation: &Operation) -> Option<Operation> {
        let (skeleton, mut operation) = (&editor.character.skeleton, operation.clone());
        if let Some(name) = operation.joint_mut() {
            let joint = skeleton.named().exactly_one(Setting("joint"), name).ok()?;
            let other = self.mirror.counterparts[joint].filter(|&other| !editor.locked[other])?.index();
            if other != joint {
                *name = skeleton.unique_names().swap_remove(other);
            }
        }
        Some(operation)
    }

    fn image(&self, editor: &Editor, point: &[f64; 3]) -> [f64; 3] {
        let point = editor.welded.frame.to_unit(InWorld(Vec3::from(*point)));
        let image = self.on_other_bone(editor, &point).unwrap_or_else(|| self.mirror.reflect(&point));
        editor.welded.frame.to_world(&image).0.into()
    }

    /// Where one arm is raised and the other hangs, the image lies by the other bone as the point lies by its own.
    fn on_other_bone(&self, editor: &Editor, point: &Vec3) -> Option<Vec3> {
        let (welded, skeleton) = (&editor.welded, &editor.character.skeleton);
        let distance = |other: usize| (welded.points[other] - point).norm();
        let (nearest, _) = self.points.as_ref()?.nearest(point, f64::INFINITY, distance)?;
        let joint = heaviest(editor.character.weights.row(welded.vertex_of[nearest] as usize))?.joint.index();
        let next = skeleton.children(joint).first().copied().or(skeleton.parent(joint))?;
        let [head, tail] = [joint, next].map(|own| self.mirror.reflect(&self.heads[own]));
        let other_head = self.heads[self.mirror.counterparts[joint]?];
        let other_tail = self.heads[self.mirror.counterparts[next]?];
        Some(other_head + swing(&(tail - head), &(other_tail - other_head)) * (self.mirror.reflect(point) - head))
    }
}

/// A vertex that follows the painted joint alone has nobody to give weight to. It is given a trace of the joints that
/// share the nearest vertex with that joint, or else of the joint above.
fn seed_takers(editor: &mut Editor, operation: &Operation, strengths: &[f64]) {
    let (Operation::Set(name, ..1.0) | Operation::Add(name, ..0.0)) = operation else { return };
    let (skeleton, weights) = (&editor.character.skeleton, &editor.character.weights);
    let Ok(joint) = skeleton.named().exactly_one(Setting("joint"), name).map(JointId::new) else { return };
    let can_take = |own: &Influence| own.joint != joint && !editor.locked[own.joint];
    let follows = |vertex: &usize| weight_of(weights.row(*vertex), joint) > 0.0;
    let is_shared = |vertex: &usize| weights.row(*vertex).iter().any(can_take);
    let is_alone = |vertex: usize| strengths[vertex] > 0.0 && follows(&vertex) && !is_shared(&vertex);
    if !(0..weights.len()).any(is_alone) {
        return;
    }
    let positions = editor.character.positions();
    let shared: Vec<usize> = (0..weights.len()).filter(follows).filter(is_shared).collect();
    let tree = BoxTree::of_points(&shared.iter().map(|&vertex| positions[vertex]).collect::<Vec<_>>());
    let takers = |vertex: usize| -> Vec<Influence> {
        let distance = |other: usize| (positions[shared[other]] - positions[vertex]).norm();
        match tree.nearest(&positions[vertex], f64::INFINITY, distance) {
            Some((nearest, _)) => weights.row(shared[nearest]).iter().copied().filter(can_take).collect(),
            None => skeleton.ancestors(joint.index()).map(Influence::whole).filter(can_take).take(1).collect(),
        }
    };
    editor.character.weights = weights.map(|vertex, row| {
        if is_alone(vertex) {
            let mut takers = takers(vertex);
            takers.truncate(editor.locks(vertex).capacity.saturating_sub(row.len()));
            add_scaled(row, &takers, SEED / total(&takers) as f32);
        }
    });
}
