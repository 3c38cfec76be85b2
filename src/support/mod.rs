//! Errors, limits, names and files. Nothing here knows geometry.

pub mod cache;
pub mod error;
pub mod files;
pub mod limits;
pub mod patterns;
pub mod sets;
pub mod setting;
pub mod text;
pub mod versioned_toml;
pub mod warning;
