//! Adds other skeletons' animations to a character.

mod clips;
pub mod map;
pub mod motion;
pub mod options;
mod pairing;
pub mod report;
pub mod run;
