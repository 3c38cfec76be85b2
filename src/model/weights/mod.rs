//! Skin weights, and changes to one vertex's.

mod format;
mod limit;
mod locks;
mod rows;
mod table;

pub use format::*;
pub use limit::*;
pub use locks::*;
pub use rows::*;
pub use table::*;
