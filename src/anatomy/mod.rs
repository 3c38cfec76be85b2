//! What each joint and each piece of mesh is. Files hold neither bone tails nor a deform flag.
//!
//! The stages run in this order: `body` reads the skeleton alone as a trunk and limbs; `survey` measures each joint
//! against the mesh; `roles` decides which joints deform; `bones` gives those their segments; and `parts` tells body,
//! garments, hair and props apart.
//!
//! Lengths are in diagonals of the character's bounding box, so nothing depends on units. A bone's radius is its
//! usual distance from the skin around it.

pub mod body;
pub mod bones;
pub mod matching;
pub mod mirror;
pub mod misfit;
pub mod name_hints;
pub mod naming;
pub mod parts;
pub mod rigs;
pub mod roles;
pub mod sides;
pub mod survey;
pub mod tolerances;
pub mod tree_distance;
