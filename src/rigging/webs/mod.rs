//! Frees limbs that a scanner or a generator has fused to the body, such as a hand on a hip. The web between them is cut
//! along its crease, and both sides are closed.

mod caps;
mod cuts;
mod limbs;
mod sides;
mod surface;

pub use caps::surgery_for;
pub use cuts::Cuts;
pub use limbs::Limbs;
pub use sides::weights_beside;
