//! Characters in their own colours, playing clips side by side on a floor.

mod dye;
mod floor;
pub mod options;
mod palette;
pub mod player;
pub mod reel;
