//! What the user has said about a body, and what follows from that for its kind, heading and landmarks.

use nalgebra::Matrix3;

use super::draft::{Pin, sign_of};
use super::network::{HEAD, Kind, Looks, arm, leg};
use crate::anatomy::body::{BodyPlan, Side};
use crate::math::{Aabb, Vec3};

/// What a pin that is clearly on its own side says for a way to stand, as a logarithm of odds. The network's
/// strongest opinions are worth about half of this.
const PIN_EVIDENCE: f64 = 20.0;
/// A pin is clearly on one side when it is this share of the mesh's size from the middle.
const CLEARLY_ASIDE: f64 = 0.08;

#[derive(Debug, Clone, Default)]
pub struct Guides {
    pub plan: Option<BodyPlan>,
    /// The direction that the character faces, roughly.
    pub forward: Option<Vec3>,
    /// How many chains each hand gets, from 0 to 5.
    pub fingers: Option<usize>,
    pub pins: Vec<Pin>,
    /// What the network saw in earlier fits.
    pub looks: Option<Looks>,
}

impl Guides {
    /// How far the plan and the pins' names allow a kind of body, from 0 to 1.
    pub(super) fn allow(&self, kind: Kind) -> f64 {
        let is_allowed = match (self.plan, kind) {
            (Some(BodyPlan::Other), _) => kind != Kind::Humanoid,
            (Some(plan), _) => plan == plan_of(kind),
            // Dinosaurs have arms too, but those who pin them mostly rig humanoids.
            (None, Kind::Biped) if self.names_any(&["UpperArm", "LowerArm", "Hand"]) => return 0.02,
            (None, _) if self.names_any(&["Arm", "Hand", "Shoulder", "Proximal", "Distal"]) => kind == Kind::Humanoid,
            (None, _) if self.names_any(&["Front", "Hind"]) => kind == Kind::Quadruped,
            (None, _) if self.names_any(&["UpperLeg", "LowerLeg", "Foot", "Toes"]) => {
                kind.has_legs() && kind != Kind::Quadruped
            }
            (None, _) => true,
        };
        f64::from(is_allowed)
    }

    fn names_any(&self, words: &[&str]) -> bool {
        self.pins.iter().any(|pin| words.iter().any(|word| pin.part.contains(word)))
    }

    /// What they say for a body that stands with these axes in this box, as a logarithm of odds.
    pub(super) fn evidence(&self, axes: &Matrix3<f64>, kind: Kind, bounds: &Aabb) -> f64 {
        let along = |offset: Vec3, axis: usize| {
            (offset.dot(&axes.column(axis)) / (CLEARLY_ASIDE * bounds.size().max())).clamp(-1.0, 1.0)
        };
        let of_pin = |pin: &Pin| {
            let (offset, part) = (pin.position - bounds.centre(), pin.part.as_str());
            let twin = self.pins.iter().find(|twin| twin.part == part && twin.side != pin.side);
            let outward = twin.map_or(offset, |twin| (pin.position - twin.position) / 2.0);
            // An arm may reach across the body, so one hand says less than the joints nearer the trunk.
            let trust = if matches!(part, "Hand" | "LowerArm") { 0.6 } else { 1.0 };
            let aside = pin.side.map_or(0.0, |side| sign_of(side) * along(outward, 0) * trust);
            aside
                + match kind {
                    Kind::Humanoid if part == "Head" => along(offset, 1),
                    _ if part.ends_with("Foot") && kind != Kind::Quadruped => -along(offset, 1),
                    Kind::Humanoid | Kind::Snake => 0.0,
                    _ if part == "Head" || part.starts_with("Front") => along(offset, 2),
                    _ if part.starts_with("Tail") || part.starts_with("Hind") => -along(offset, 2),
                    _ => 0.0,
                }
        };
        let facing = self.forward.map_or(0.0, |forward| forward.dot(&axes.column(2)));
        // `forward` overrules any number of pins.
        PIN_EVIDENCE * (self.pins.iter().map(of_pin).sum::<f64>() + facing * (4 * self.pins.len() + 4) as f64)
    }
}

pub fn plan_of(kind: Kind) -> BodyPlan {
    match kind {
        Kind::Humanoid => BodyPlan::Humanoid,
        Kind::Quadruped => BodyPlan::Quadruped,
        Kind::Bird => BodyPlan::Bird,
        Kind::Fish => BodyPlan::Fish,
        Kind::Snake => BodyPlan::Snake,
        Kind::Biped | Kind::Crawler => BodyPlan::Other,
    }
}

/// A limb with landmarks, and the parts that its joints are named for.
pub struct LimbPlan {
    pub landmarks: fn(Side) -> [usize; 5],
    pub parts: &'static [&'static str],
}

pub const ARM: LimbPlan = LimbPlan { landmarks: arm, parts: &["UpperArm", "LowerArm", "Hand"] };
pub const LEG: LimbPlan = LimbPlan { landmarks: leg, parts: &["UpperLeg", "LowerLeg", "Foot", "Toes"] };
pub const FRONT_LEG: LimbPlan =
    LimbPlan { landmarks: arm, parts: &["FrontUpperLeg", "FrontLowerLeg", "FrontFoot", "FrontToes"] };
pub const HIND_LEG: LimbPlan =
    LimbPlan { landmarks: leg, parts: &["HindUpperLeg", "HindLowerLeg", "HindFoot", "HindToes"] };

/// The landmark that a pin places, if any.
pub fn landmark_of(pin: &Pin) -> Option<usize> {
    let Some(side) = pin.side else { return (pin.part == "Head").then_some(HEAD) };
    let in_limb = |limb: &LimbPlan| Some((limb.landmarks)(side)[limb.parts.iter().position(|&part| part == pin.part)?]);
    [ARM, LEG, FRONT_LEG, HIND_LEG].iter().find_map(in_limb)
}
