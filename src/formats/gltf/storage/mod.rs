//! The JSON and the bytes of a file: containers, side files, views and accessors.

pub mod accessor;

pub mod buffers;
pub mod channels;
pub mod claims;
pub mod container;
pub mod document;
pub mod elements;
pub mod json;
pub mod primitive;
pub mod samplers;
pub mod save;
pub mod uri;
pub mod vrm;
