//! The one way by which the program writes files, so that it destroys none of the user's.

pub mod editable;
pub mod gate;
