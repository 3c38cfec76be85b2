//! What each connected piece of a mesh (an island) is: body, garment, hair or a rigid prop.
//!
//! [`Parts::find`] finds the bones of each island (`island_bones`), then the nearest of them for each point
//! (`nearest_bone`), then the surface that each point lies on (`links`), and from those the kinds (`classify`).

mod cards;
mod classify;
mod evidence;
mod gear;
mod hair;
mod island_bones;
mod kind;
mod layering;
mod links;
mod loose;
mod nearest_bone;
mod penetrations;

pub use kind::{Part, PartKind, PartRule};
pub use layering::Parts;
