//! The learned part of a fit. `training/` makes its weights.

mod layout;
mod look;
mod memory;
mod patches;
mod transformer;

pub use layout::*;
pub use look::{Cloud, Look, Looks, Sight};
