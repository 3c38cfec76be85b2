//! The steps of a fit, in order.

use super::base::base_under;
use super::confidence::confidence;
use super::draft::{Fitted, Pin};
use super::figure::Figure;
use super::guides::{Guides, plan_of};
use super::limbs::Landmarks;
use super::network::{Cloud, HIPS, Kind};
use super::refusal::{Misfit, extremities_of_character};
use super::regions::label_vertices;
use super::shape::{Extremity, Solid, Surface, View, mirror_plane, mirrored};
use super::standing::{Standing, basis_of, standing};
use super::{creature, humanoid};
use crate::math::Vec3;

/// Enough points that the network's grid has no holes.
const CLOUD_POINTS: usize = 70_000;

/// What is known of a surface before any joint is placed.
struct Study {
    standing: Standing,
    figure: Figure,
    solid: Solid,
    /// A point on the mirror plane.
    middle: Vec3,
    extremities: Result<Vec<Extremity>, Misfit>,
}

/// The result does not depend on how the triangles are connected or wound. A pin on a joint that the skeleton
/// neither has nor can be given is passed over.
pub fn fit_skeleton(positions: &[Vec3], triangles: &[[u32; 3]], guides: &Guides) -> Result<Fitted, Misfit> {
    let mut surface = Surface::new(positions, triangles).ok_or(Misfit::Empty)?;
    let mut study = Study::of(&surface, guides)?;
    let base = base_under(&surface, &study.figure, study.standing.axes.column(1).into_owned());
    if let Some(above) = base.and_then(|level| surface.above(level))
        && let Ok(alone @ Study { extremities: Ok(_), .. }) = Study::of(&above, guides)
    {
        (surface, study) = (above, alone);
    }
    let Study { standing, figure, solid, middle, extremities } = study;
    let middle = if standing.is_symmetric { middle } else { figure.landmarks[HIPS].0 };
    let view = View::new(&solid, &standing.axes, &middle, standing.is_symmetric);
    let extremities = view.adopt(&extremities?);
    let pins = with_twins(&view, &guides.pins);
    let landmarks = Landmarks::new(&view, &figure, &pins);
    let draft = match figure.kind {
        Kind::Humanoid => humanoid::draft(&landmarks, &surface, &extremities, guides.fingers),
        _ => creature::draft(&landmarks, &extremities),
    };
    let plan = guides.plan.unwrap_or(plan_of(figure.kind));
    let mut fitted = draft.finish(&view, plan);
    fitted.graft(&pins);
    fitted.pin(&pins);
    fitted.confidence = confidence(&fitted, &landmarks, &surface, standing.chance);
    label_vertices(&mut fitted, &figure, &surface, triangles);
    Ok(fitted)
}

impl Study {
    fn of(surface: &Surface, guides: &Guides) -> Result<Self, Misfit> {
        let (mirror, cloud) =
            rayon::join(|| mirror_plane(surface), || Cloud::new(&surface.points(CLOUD_POINTS), guides.looks.as_ref()));
        let basis = basis_of(surface, &mirror);
        let shape = || {
            let solid = Solid::new(surface, basis, mirror.point);
            (extremities_of_character(&solid), solid)
        };
        let see = || {
            let standing = standing(&cloud, surface, &mirror, &basis, guides)?;
            Some((Figure::see(&cloud, &standing.axes, guides)?, standing))
        };
        let ((extremities, solid), seen) = rayon::join(shape, see);
        let (figure, standing) = seen.ok_or(Misfit::Flat)?;
        Ok(Self { standing, figure, solid, middle: mirror.point, extremities })
    }
}

/// A pin stands for its twin too, if the mesh is symmetric there and the twin has no pin.
fn with_twins(view: &View, pins: &[Pin]) -> Vec<Pin> {
    let twin_of = |pin: &Pin| {
        let (side, at) = (Some(pin.side?.opposite()), view.seen(&pin.position));
        let is_free = !pins.iter().any(|other| other.side == side && other.part == pin.part);
        let position = view.to_world(&mirrored(&at));
        (is_free && view.is_mirrored_around(&at)).then(|| Pin { side, part: pin.part.clone(), position })
    };
    pins.iter().cloned().chain(pins.iter().filter_map(twin_of)).collect()
}
