//! Bone heat, with garments, hair and hard pieces told apart.

pub mod cards;
pub mod hair;
pub mod hard;
pub mod homes;
pub mod intruders;
pub mod kinds;
pub mod links;
pub mod loose;
pub mod part;
pub mod parts;
pub mod sorter;
pub mod sources;
pub mod system;
pub mod touching;
