//! Plain arrays in and out, for programs that have their own meshes and no file.

pub mod anatomy;
pub mod building;
mod listed;
pub mod reading;
mod tails;
