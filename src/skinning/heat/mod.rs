//! Bone heat, which treats each kind of part in its own way.

pub mod system;
mod touching;
