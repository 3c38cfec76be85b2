//! Moving joints, and moving vertices with them.

pub mod deformer;
pub mod driver_tracks;
pub mod driving;
pub mod finish;
pub mod ik;
pub mod lattice;
pub mod linear_keys;
pub mod pose;
pub mod posed;
pub mod poser;
pub mod range_of_motion;
pub mod reduction;
pub mod sampling;
pub mod strain;
pub mod test_poses;
pub mod trials;
mod winding;
