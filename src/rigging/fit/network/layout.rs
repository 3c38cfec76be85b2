//! What the network is asked about a body. `training/layout.py` lists the same, in the same order.

use crate::anatomy::body::Side;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Humanoid,
    Quadruped,
    /// On two legs with a level back, as a dinosaur is.
    Biped,
    Bird,
    Fish,
    Snake,
    /// With more than four legs, or with tentacles.
    Crawler,
}

impl Kind {
    pub const ALL: [Self; 7] =
        [Self::Humanoid, Self::Quadruped, Self::Biped, Self::Bird, Self::Fish, Self::Snake, Self::Crawler];

    /// Whether it has one pair of legs or hind legs, with landmarks.
    pub fn has_legs(self) -> bool {
        matches!(self, Self::Humanoid | Self::Quadruped | Self::Biped | Self::Bird)
    }
}

/// The network's last answer, after those of [`Kind::ALL`], is that the mesh is no character.
pub const KINDS: usize = Kind::ALL.len() + 1;

/// What a place of a mesh is. A quadruped's front legs are its arms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Trunk,
    Head,
    Tail,
    LeftArm,
    RightArm,
    LeftLeg,
    RightLeg,
    Wing,
    Fin,
    /// One of many legs, or a tentacle.
    Limb,
    /// Something held or carried.
    Prop,
    /// What the character stands on.
    Base,
}

pub const REGIONS: usize = 12;

impl Region {
    pub const ALL: [Self; REGIONS] = {
        use Region::*;
        [Trunk, Head, Tail, LeftArm, RightArm, LeftLeg, RightLeg, Wing, Fin, Limb, Prop, Base]
    };
}

/// The chance of each region at one place.
#[derive(Clone, Copy, Default)]
pub struct Chances(pub [f32; REGIONS]);

impl Chances {
    pub fn of(&self, region: Region) -> f64 {
        self.0[region as usize].into()
    }

    pub fn likeliest(&self) -> Region {
        Region::ALL
            .into_iter()
            .fold(Region::Trunk, |best, next| if self.of(next) > self.of(best) { next } else { best })
    }

    /// The mean of those that are known.
    pub fn mean(all: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let (mut sum, mut count) = ([0.0; REGIONS], 0.0);
        for one in all.into_iter().flatten() {
            sum.iter_mut().zip(one.0).for_each(|(sum, chance)| *sum += chance);
            count += 1.0;
        }
        (count > 0.0).then(|| Self(sum.map(|sum| sum / count)))
    }
}

/// The places that the network finds in a body. Each but the tips starts a bone.
pub const LANDMARKS: usize = 35;
pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
/// A humanoid's crown, or a creature's nose.
pub const HEAD_TIP: usize = 5;
/// Its base, middle and tip.
pub const TAIL: [usize; 3] = [6, 7, 8];

/// The shoulder, elbow, wrist, knuckles and fingertips.
pub fn arm(side: Side) -> [usize; 5] {
    std::array::from_fn(|step| 9 + 5 * side as usize + step)
}

/// The hip, knee, ankle or hock, ball and toe.
pub fn leg(side: Side) -> [usize; 5] {
    std::array::from_fn(|step| 19 + 5 * side as usize + step)
}

/// Its root, middle and tip.
pub fn wing(side: Side) -> [usize; 3] {
    std::array::from_fn(|step| 29 + 3 * side as usize + step)
}

/// The chances that a body has these.
#[derive(Clone, Copy)]
pub struct Has {
    pub tail: f64,
    pub arms: f64,
    pub wings: f64,
}
