//! The joints of a figure with two arms and two legs.

mod face;
mod hands;
mod skeleton;

pub use skeleton::draft;
