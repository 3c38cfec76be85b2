//! The studio: a page on this machine, and the server that does its work.
//!
//! Its whole state is a [`project::Project`]: the given files, a markers file and a config. A download runs the
//! commands that the page shows on those files, so that the two cannot differ.

mod changes;
mod commands;
mod dropping;
mod limbs;
mod preview;
mod project;
mod reopening;
mod saving;
mod scratch;
pub mod server;
pub mod session;
mod status;
mod strokes;
mod upload;
