//! Reads any humanoid skeleton as VRM's, and finds what must change for it to be that.

pub mod hierarchy;
pub mod map;
pub mod sticks;
