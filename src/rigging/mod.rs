//! Skeletons and their motion.

pub mod avatar;
pub mod chains;
pub mod correct;
pub mod fit;
pub mod gaits;
pub mod morph_transfer;
pub mod reach;
pub mod retarget;
pub mod schemes;
pub mod springs;
pub mod stance;
pub mod webs;
