//! The line segments that stand for each deforming joint. Files hold no bone tails, so they are worked out here.

mod assembly;
mod doubts;
mod head;
mod overrides;
mod regions;
mod segments;
mod sockets;

pub use assembly::{Bone, Bones};
pub use doubts::doubts;
pub use overrides::JointRules;
