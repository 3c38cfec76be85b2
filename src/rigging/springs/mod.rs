//! Springs as VRM has them: settings and colliders for chains, and their swing as keys.

mod bake;
mod colliders;
mod settings;
mod simulation;

pub use bake::spring_tracks;
pub use settings::springs_of;
