//! Adds animations that are generated from the character's own body.

pub mod options;
pub mod run;
mod style_file;
