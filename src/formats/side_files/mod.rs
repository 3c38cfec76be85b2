//! The files that a model refers to. Readers get them from a resolver, and so never touch a disk themselves.

mod addresses;
mod folder;
mod given;
mod resolver;

pub use addresses::*;
pub use folder::*;
pub use given::*;
pub use resolver::*;
