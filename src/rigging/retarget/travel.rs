//! Where a clip's travel over the ground goes, and the finished tracks of a take.

use super::engine_joints::Keying;
use super::figure::Figure;
use super::puppet::Puppet;
use super::take::Take;
use super::tracks::tracks;
use crate::model::{Clip, NodeId, Scene, Track};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

/// Which joint takes the travel over the ground.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Travel {
    OnHips,
    OnRoot { root: NodeId, hips: NodeId },
    None,
}

impl Travel {
    pub fn chosen(in_place: bool, root_motion: bool, figure: &Figure) -> Checked<Self> {
        let refusal = |cause: String, fix: &str| Fault::of(Setting("root_motion"), cause, fix);
        match (root_motion, in_place) {
            (true, true) => {
                Err(refusal(format!("keeps the travel that {} takes out", Setting("in_place")), "choose one"))
            }
            (true, false) => Self::on_root(figure).ok_or_else(|| {
                refusal(
                    "needs a joint above the hips, and the skeleton has none".to_owned(),
                    &format!("add one, or have `autorig rig` fit the skeleton with {}", Setting("root")),
                )
            }),
            (false, true) => Ok(Self::None),
            (false, false) => Ok(Self::OnHips),
        }
    }

    /// The root is the topmost joint above the hips.
    fn on_root(Figure { skeleton, body, .. }: &Figure) -> Option<Self> {
        let root = skeleton.ancestors(body.hips?).last().filter(|&root| Some(root) != body.hips)?;
        Some(Self::OnRoot { root: skeleton.node(root), hips: skeleton.node(body.hips?) })
    }
}

/// A skeleton in its file, to be given keys.
pub struct Keyer<'a> {
    pub scene: &'a Scene,
    pub figure: &'a Figure,
    pub puppet: &'a Puppet,
    /// What tolerances are measured in.
    pub size: f64,
}

impl Keyer<'_> {
    /// The tracks that play a take of the puppet, with those of the joints that only engines read.
    pub fn tracks(&self, take: &Take, travel: Travel, loops: bool) -> Vec<Track> {
        let Self { scene, figure, puppet, size } = *self;
        let clip = Clip { name: String::new(), tracks: tracks(puppet, scene, &figure.skeleton, take, size) };
        let times = (0..take.frames.len()).map(|frame| frame as f64 * take.step).collect();
        let mut keying = Keying { scene, clip, times, size };
        if let Travel::OnRoot { root, hips } = travel {
            keying.move_travel_to(root, hips, &puppet.stage, loops);
        }
        keying.carry_ik_goals(&figure.skeleton);
        keying.clip.tracks
    }
}
