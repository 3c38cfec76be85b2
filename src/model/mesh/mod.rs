//! From the triangles that a file holds to a clean surface that can be solved on.
//! The user's vertices are never changed: all repairs are made on a copy.

mod bins;
mod coarsen;
mod defect;
mod fans;
mod flaws;
mod frame;
mod index;
mod islands;
mod joining;
mod queries;
mod refine;
mod shell;
mod surface;
mod topology;
mod triangles;
mod twins;
mod weld;
mod winding;

pub use coarsen::*;
pub use defect::*;

pub use flaws::*;
pub use frame::*;
pub use queries::*;
pub use refine::*;
pub use shell::*;
pub use surface::*;
pub use topology::*;
pub use triangles::*;
pub use weld::*;
