//! How strongly an edit applies to each vertex.

use super::editor::Editor;
use super::options::{Selection, Stroke};
use crate::math::{Aabb, BoxTree, Vec3, ramp};
use crate::model::Welded;
use crate::support::error::{Checked, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;

/// A vertex with this much weight on the chosen joints is wholly selected.
const MOSTLY: f64 = 0.5;

/// For each editor, a strength from 0 to 1 for each vertex. Seam twins get the same.
pub fn strengths(editors: &[Editor], selection: &Selection) -> Checked<Vec<Vec<f64>>> {
    let named = Named::new(
        "mesh with weights",
        editors.iter().flat_map(|editor| &editor.character.geometry.instances).map(|instance| instance.names()),
    );
    let chosen: Vec<bool> = named
        .select(Setting("meshes"), &selection.meshes)?
        .into_iter()
        .map(|chosen| chosen || selection.meshes.is_empty())
        .collect();
    let count = chosen.iter().filter(|&&chosen| chosen).count();
    if count > 1 && (selection.island.is_some() || !selection.vertices.is_empty()) {
        return Err(Fault::new(
            "",
            format!(
                "{} and {} count within one mesh, and {count} are selected",
                Setting("vertices"),
                Setting("island")
            ),
            format!(
                "name one with {}; of meshes with one name, the first is NAME#1 and the second NAME#2",
                Setting("meshes")
            ),
        ));
    }
    if selection.sphere.is_some_and(|(centre, radius)| !(radius > 0.0 && centre.iter().all(|x| x.is_finite()))) {
        return Err(Fault::of(Setting("sphere"), "has no size", "give X,Y,Z,R with R above zero"));
    }
    let brush = selection.stroke.as_ref().map(Brush::new).transpose()?;
    let joints = editors.iter().flat_map(|editor| &editor.character.skeleton.joints);
    let on_joints = Named::new("joint", joints.map(|joint| vec![joint.name.as_str()]))
        .select(Setting("on_joints"), &selection.on_joints)?;
    let (mut chosen, mut on_joints) = (chosen.into_iter(), on_joints.into_iter());
    let of_editor = |editor: &Editor| {
        let on_joints: Vec<bool> = on_joints.by_ref().take(editor.character.skeleton.len()).collect();
        let has_material = with_materials(editor, &selection.materials)?;
        let mut at_points = vec![0.0f64; editor.welded.points.len()];
        for submesh in (0..editor.character.geometry.instances.len()).filter(|_| chosen.next() == Some(true)) {
            for vertex in vertices(editor, submesh, selection)?.into_iter().filter(|&vertex| has_material[vertex]) {
                let point = editor.welded.point_of[vertex] as usize;
                let position = editor.character.positions()[editor.welded.vertex_of[point] as usize];
                let by_brush = brush.as_ref().map_or(1.0, |brush| brush.strength_at(&position));
                if by_brush == 0.0 {
                    continue;
                }
                let held = editor.character.weights.row(vertex).iter().filter(|influence| on_joints[influence.joint]);
                let held = held.map(|influence| f64::from(influence.weight)).sum();
                let by_joints = if selection.on_joints.is_empty() { 1.0 } else { ramp(held, 0.0, MOSTLY) };
                at_points[point] = at_points[point].max(by_joints * by_brush * strength_at(&position, selection));
            }
        }
        Ok(editor.welded.point_of.iter().map(|&point| at_points[point as usize]).collect())
    };
    editors.iter().map(of_editor).collect()
}

fn strength_at(position: &Vec3, selection: &Selection) -> f64 {
    let is_boxed = selection.bounds.is_none_or(|corners| Aabb::around(&corners.map(Vec3::from)).contains(position));
    let by_sphere =
        selection.sphere.map_or(1.0, |(centre, radius)| fade((position - Vec3::from(centre)).norm(), radius));
    f64::from(is_boxed) * by_sphere
}

/// Whole out to half the radius, and nothing from the radius on.
fn fade(distance: f64, radius: f64) -> f64 {
    let share = ramp(distance, radius, radius / 2.0);
    share * share * (3.0 - 2.0 * share)
}

struct Brush<'a> {
    stroke: &'a Stroke,
    points: Vec<Vec3>,
    tree: BoxTree,
    reach: Aabb,
}

impl<'a> Brush<'a> {
    fn new(stroke: &'a Stroke) -> Checked<Self> {
        if !(stroke.radius > 0.0 && stroke.radius.is_finite()) {
            return Err(Fault::of(Setting("radius"), format!("is {}", stroke.radius), "give a length above zero"));
        }
        if !(0.0..=1.0).contains(&stroke.strength) {
            return Err(Fault::of(Setting("strength"), "is out of range", "give a number from 0 to 1"));
        }
        if !stroke.points.as_flattened().iter().all(|x| x.is_finite()) {
            return Err(Fault::of(Setting("stroke"), "has a point that is not finite", "give X,Y,Z for each point"));
        }
        let points: Vec<Vec3> = stroke.points.iter().copied().map(Vec3::from).collect();
        let (tree, reach) = (BoxTree::of_points(&points), Aabb::around(&points).grown(stroke.radius));
        Ok(Self { stroke, points, tree, reach })
    }

    fn strength_at(&self, position: &Vec3) -> f64 {
        if !self.reach.contains(position) {
            return 0.0;
        }
        let nearest = self.tree.nearest(position, self.stroke.radius, |point| (self.points[point] - position).norm());
        nearest.map_or(0.0, |(_, distance)| self.stroke.strength * fade(distance, self.stroke.radius))
    }
}

/// For each vertex, whether one of the materials is on it. No patterns stand for all.
fn with_materials(editor: &Editor, patterns: &[String]) -> Checked<Vec<bool>> {
    let names = || editor.materials.iter().map(|material| material.name.as_str());
    let chosen = Named::new("material", names().map(|name| vec![name]))
        .select(Setting("materials"), patterns)
        .map_err(|fault| {
            let known: Vec<&str> = names().collect();
            fault.with_fix(if known.is_empty() {
                "select otherwise; the file has none".to_owned()
            } else {
                format!("give one of '{}'", known.join("', '"))
            })
        })?;
    let mut has_one = vec![patterns.is_empty(); editor.character.positions().len()];
    for (material, _) in editor.materials.iter().zip(chosen).filter(|entry| entry.1) {
        material.vertices.iter().for_each(|&vertex| has_one[vertex] = true);
    }
    Ok(has_one)
}

pub fn nothing_selected() -> Fault {
    let fix = "`autorig preview` with the same selection draws it, with axes to read positions from";
    Fault::new("", "the selection holds no vertex", fix)
}

/// The submesh's vertices that the numbers and the island pick.
fn vertices(editor: &Editor, submesh: usize, selection: &Selection) -> Checked<Vec<usize>> {
    let (all, name) = (
        editor.character.geometry.mesh.submeshes[submesh].vertices.clone(),
        &editor.character.geometry.instances[submesh].name,
    );
    let too_high = |what: String, count: usize| {
        Fault::new("", format!("{what} is out of range: '{name}' has {count}"), "count from 0")
    };
    let mut picked: Vec<usize> = editor.character.geometry.numbered_vertices(submesh).collect();
    if !selection.vertices.is_empty() {
        let range = |range: &std::ops::RangeInclusive<usize>| {
            picked.get(range.clone()).ok_or_else(|| too_high(format!("vertex {}", range.end()), picked.len()))
        };
        picked = selection.vertices.iter().map(range).collect::<Checked<Vec<_>>>()?.concat();
    }
    if let Some(island) = selection.island {
        // As `inspect` numbers them, which knows nothing of parted twins.
        let (numbers, islands) = Welded::new(&editor.character.geometry.mesh).number_islands(all.clone());
        if island >= islands.len() {
            return Err(too_high(format!("island {island}"), islands.len()));
        }
        picked.retain(|&vertex| numbers[vertex - all.start] as usize == island);
    }
    Ok(picked)
}
