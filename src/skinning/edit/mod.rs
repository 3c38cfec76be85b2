//! Repeatable corrections to existing weights.

pub mod apply;
pub mod editor;
pub mod import;
pub mod mirror;
pub mod neighbours;
pub mod operations;
pub mod options;
pub mod report;
pub mod selection;
pub mod stroke;
