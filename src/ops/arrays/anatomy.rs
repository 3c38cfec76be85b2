//! What each joint is to the body, as plain data, for a program that builds controls on a skeleton.

use serde::Serialize;

use super::listed::ListedJoints;
use crate::anatomy::body::{Body, BodyPart, BodyPlan, Label, LimbChain, LimbKind};
use crate::math::to_f32;
use crate::ops::asset::Asset;
use crate::ops::load;
use crate::support::error::{Error, Fault};

/// A skeleton read as a body. Joints are places in [`SkinArrays::joints`](crate::SkinArrays::joints).
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Anatomy {
    /// The kind of body.
    pub plan: BodyPlan,
    /// The direction in which it stands.
    pub up: [f32; 3],
    /// The direction that it faces.
    pub forward: [f32; 3],
    /// Where the legs and the spine meet.
    pub hips: Option<usize>,
    /// After the hips, up to and including the chest.
    pub spine: Vec<usize>,
    /// Between the chest and the head.
    pub neck: Vec<usize>,
    /// The skull's joint.
    pub head: Option<usize>,
    /// From base to tip.
    pub tail: Vec<usize>,
    /// In pairs, left then right, with the hind legs first.
    pub limbs: Vec<Limb>,
    /// One for each joint.
    pub labels: Vec<Option<JointLabel>>,
}

/// One limb of an [`Anatomy`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Limb {
    /// `arm`, `leg`, `wing` or `fin`.
    pub kind: &'static str,
    /// `left` or `right`.
    pub side: &'static str,
    /// Whether it is anything but a hind leg.
    pub is_front: bool,
    /// The joints between the trunk and the long bones, such as a clavicle.
    pub girdle: Vec<usize>,
    /// The long bones: the upper, the lower, and any more below a hock.
    pub bones: Vec<usize>,
    /// The hand or the foot.
    pub end: Option<usize>,
    /// Whether `end` hangs from something other than the limb, such as an IK control.
    pub is_end_detached: bool,
    /// Where `end` is, or would be.
    pub tip: [f32; 3],
    /// Fingers or toes, each from base to tip, from the thumb's side on.
    pub digits: Vec<Vec<usize>>,
    /// Whether the first of those is a thumb.
    pub has_thumb: bool,
    /// The joints that take a share of a long bone's roll.
    pub twists: Vec<usize>,
}

/// What one joint of an [`Anatomy`] is. Front legs, wings and fins have the parts of arms.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct JointLabel {
    /// Such as `spine`, `upper-arm` or `finger`.
    pub part: &'static str,
    /// `left` or `right`.
    pub side: Option<&'static str>,
    /// Its place in [`Anatomy::limbs`].
    pub limb: Option<usize>,
    /// Which finger or toe. The thumb is 0.
    pub digit: Option<usize>,
    /// Its place in a spine, neck, tail, finger or toe, from 0 outward.
    pub place: Option<usize>,
}

impl Asset {
    /// Reads its largest skeleton as a body, whoever made it.
    ///
    /// ```
    /// let anatomy = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?.anatomy()?;
    /// assert_eq!((anatomy.plan, anatomy.limbs.len()), (autorig::BodyPlan::Humanoid, 4));
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn anatomy(&self) -> Result<Anatomy, Error> {
        let layout = self.ask(load::layout)?;
        let sizes = || layout.rigs.iter().map(|rig| rig.skeleton.len());
        let Some((rig, _)) = sizes().enumerate().rev().max_by_key(|&(_, size)| size) else {
            return Err(self.error(Fault::new("", "it has no skeleton", "fit one with `autorig rig`")));
        };
        let (listed, body) = (ListedJoints::of(&layout), Body::as_named(&layout.rigs[rig].skeleton));
        let places = &listed.places[sizes().take(rig).sum()..];
        let hind = body.legs.iter().map(|chain| limb(chain, false, places));
        let limbs: Vec<Limb> = hind.chain(body.arms.iter().map(|chain| limb(chain, true, places))).collect();

        let mut labels = vec![None; listed.places.len()];
        places.iter().zip(body.labels()).for_each(|(&place, own)| labels[place] = own.map(label));
        for (index, limb) in limbs.iter().enumerate() {
            let lists = [&limb.girdle, &limb.bones, &limb.twists].into_iter().chain(&limb.digits);
            for &joint in lists.flatten().chain(&limb.end) {
                labels[joint].iter_mut().for_each(|label| label.limb = Some(index));
            }
        }
        Ok(Anatomy {
            plan: body.plan,
            up: to_f32(&body.frame.up),
            forward: to_f32(&body.frame.forward),
            hips: body.hips.map(|joint| places[joint]),
            spine: placed(&body.spine, places),
            neck: placed(&body.neck, places),
            head: body.head.map(|joint| places[joint]),
            tail: placed(&body.tail, places),
            limbs,
            labels,
        })
    }
}

fn placed(joints: &[usize], places: &[usize]) -> Vec<usize> {
    joints.iter().map(|&joint| places[joint]).collect()
}

fn limb(chain: &LimbChain, is_front: bool, places: &[usize]) -> Limb {
    Limb {
        kind: match chain.kind {
            LimbKind::Arm => "arm",
            LimbKind::Leg => "leg",
            LimbKind::Wing => "wing",
            LimbKind::Fin => "fin",
        },
        side: chain.side.name(),
        is_front,
        girdle: placed(&chain.girdle, places),
        bones: chain.long_bones().map(|joint| places[joint]).collect(),
        end: chain.end.map(|joint| places[joint]),
        is_end_detached: chain.is_end_detached,
        tip: to_f32(&chain.tip),
        digits: chain.digits.iter().map(|digit| placed(digit, places)).collect(),
        has_thumb: chain.has_thumb,
        twists: chain.twists.iter().map(|twist| places[twist.joint]).collect(),
    }
}

fn label(Label { part, side }: Label) -> JointLabel {
    let (part, digit, place) = match part {
        BodyPart::Hips => ("hips", None, None),
        BodyPart::Spine(place) => ("spine", None, Some(place)),
        BodyPart::Neck(place) => ("neck", None, Some(place)),
        BodyPart::Head => ("head", None, None),
        BodyPart::Tail(place) => ("tail", None, Some(place)),
        BodyPart::Clavicle => ("clavicle", None, None),
        BodyPart::UpperArm => ("upper-arm", None, None),
        BodyPart::LowerArm => ("lower-arm", None, None),
        BodyPart::Hand => ("hand", None, None),
        BodyPart::Finger { digit, bone } => ("finger", Some(digit), Some(bone)),
        BodyPart::UpperLeg => ("upper-leg", None, None),
        BodyPart::LowerLeg => ("lower-leg", None, None),
        BodyPart::Foot => ("foot", None, None),
        BodyPart::Toe { digit, bone } => ("toe", Some(digit), Some(bone)),
        BodyPart::Twist => ("twist", None, None),
        BodyPart::Other => ("other", None, None),
    };
    JointLabel { part, side: side.map(|side| side.name()), limb: None, digit, place }
}
