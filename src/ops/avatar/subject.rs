//! The character that is to become an avatar: its skeleton, and what each joint moves.

use crate::anatomy::body::{Body, BodyPlan};
use crate::math::Vec3;
use crate::model::{Character, CharacterView, Instance, Layout, Rig, Skeleton, no_weights};
use crate::ops::load;
use crate::support::error::{Checked, Fault};

/// A joint with no more weight than this in any vertex moves nothing that shows.
const VISIBLE_WEIGHT: f32 = 0.05;

pub struct Subject {
    /// The body's rig is the first.
    pub layout: Layout,
    /// All meshes, with the joints of all rigs. So the body's joints have the places that they have in its own skeleton.
    pub view: CharacterView,
    /// For each joint, the middle of what it moves in the bind pose, if it moves anything.
    pub flesh: Vec<Option<Vec3>>,
}

impl Subject {
    pub fn of(character: &Character) -> Checked<Self> {
        let mut layout = load::layout(character)?;
        let moves_something = |rig: &Rig| rig.instances.iter().any(|own| own.has_weights() || own.holder.is_some());
        let is_alone = layout.rigs.len() == 1;
        layout.rigs.sort_by_cached_key(|rig| {
            let is_mapped = rig.skeleton.joints.iter().any(|joint| joint.humanoid.is_some());
            let is_humanoid = is_alone || Body::as_named(&rig.skeleton).plan == BodyPlan::Humanoid;
            std::cmp::Reverse((is_mapped, moves_something(rig), is_humanoid, rig.skeleton.len()))
        });
        match layout.rigs.first() {
            None => {
                let fix = "`autorig rig` fits one, and writes a .vrm too";
                return Err(Fault::new("", "it has no skeleton, and an avatar needs one", fix));
            }
            Some(rig) if !moves_something(rig) => return Err(no_weights()),
            Some(_) => {}
        }
        let view = load::whole_view(character, &layout, |instance: &Instance| !instance.is_flattened())?;
        let mut sums = vec![(Vec3::zeros(), 0.0); view.skeleton.len()];
        for (vertex, position) in view.positions().iter().enumerate() {
            for own in view.weights.row(vertex).iter().filter(|own| own.weight > VISIBLE_WEIGHT) {
                sums[own.joint].0 += position * f64::from(own.weight);
                sums[own.joint].1 += f64::from(own.weight);
            }
        }
        let flesh = sums.into_iter().map(|(sum, weight)| (weight > 0.0).then(|| sum / weight)).collect();
        Ok(Self { layout, view, flesh })
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.layout.rigs[0].skeleton
    }
}
