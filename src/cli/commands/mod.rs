//! One subcommand a file.

pub mod animate;
pub mod avatar;
pub mod bind;
pub mod check;
mod clip_flags;
pub mod compare;
pub mod convert;
pub mod correct;
pub mod explain;
pub mod inspect;
pub mod manual;
pub mod pose;
pub mod preview;
pub mod retarget;
pub mod rig;
pub mod studio;
pub mod transfer;
pub mod weights;
