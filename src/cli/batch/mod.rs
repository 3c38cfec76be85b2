//! Works on one file or on folders of them.

pub mod inputs;
pub mod outputs;
pub mod replacing;
pub mod run;
pub mod single;
pub mod stamp;
pub mod verb;
pub mod workers;
