//! What each joint is to the body: the body plan, the character's frame, and the chains of trunk and limbs.
//!
//! Limbs come from a humanoid map or from names where those spell out two arms and two legs that the geometry bears
//! out, and otherwise from the branches that mirror each other. Everything else follows from the limbs.

mod branches;
mod chains;
mod digits;
mod fitted;
mod frame;
mod labels;
mod limb;
mod long_limbs;
mod mirror;
mod named;
mod plan;
#[cfg(test)]
pub mod samples;
#[cfg(test)]
mod tests;
mod tree;
mod trunk;
mod vocabulary;

pub use super::name_hints::Side;
pub use chains::Body;
pub use labels::{BodyPart, Label};
pub use limb::{LimbChain, LimbKind};
pub use plan::BodyPlan;
