//! One verb a file or folder: options in, a result and a report out. Only this layer joins formats to algorithms.

pub mod adopt;
pub mod animate;
pub mod arrays;
pub mod asset;
pub mod avatar;
pub mod bind;
pub mod chains;
pub mod check;
pub mod clips;
pub mod compare;
pub mod convert;
pub mod correct;

pub mod edit;
pub mod exchange;
mod flatten;
#[cfg(feature = "cli")]
pub mod identity;
pub mod lattice;
pub mod listing;
pub mod load;
mod new_clips;
pub mod open;
pub mod pose;
pub mod preview;
pub mod retarget;
pub mod retouch;
pub mod rig;
mod save;
pub mod targets;
pub mod transfer;
pub mod transfer_morphs;
#[cfg(feature = "viewer")]
pub mod viewer;
