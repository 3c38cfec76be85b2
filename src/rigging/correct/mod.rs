//! Sub-joints and corrective shapes that keep a limb's volume under linear blending.

mod basis;
mod girth;
mod lift;
mod poses;
pub mod sculpt;
pub mod shapes;
pub mod sites;
pub mod splits;
