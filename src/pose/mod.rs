//! Moving vertices with joints. Nothing here knows glTF.

mod skinning;
mod strain;
mod trials;

pub use skinning::{Deformer, Skinning};
pub use strain::strains;
pub use trials::Trials;
