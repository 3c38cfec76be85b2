//! Making a rigged humanoid into a VRM avatar.

pub mod animation;
pub mod bones;
mod clips;
mod expressions;
mod meta;
pub mod options;
mod reframing;
pub mod run;
mod skins;
pub mod standing;
mod subject;
pub mod swinging;
